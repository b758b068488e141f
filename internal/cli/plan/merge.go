package plan

import (
	"cmp"
	_ "embed"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"capivara.dev/capivara/internal/cli/diff"
)

// setByClusterAPI are the labels and annotations that its controllers keep on a Cluster.
var setByClusterAPI = []string{
	clusterv1.ClusterNameLabel, clusterv1.ClusterTopologyOwnedLabel,
	clusterv1.ClusterTopologyUpgradeStepAnnotation, runtimev1.PendingHooksAnnotation,
}

// clusterSchemaYAML says how server-side apply merges a Cluster. It is built in, because files come with no definition.
//
//go:embed clusterschema.yaml
var clusterSchemaYAML string

var clusterSchema = sync.OnceValue(func() typed.ParseableType {
	parser, err := typed.NewParser(typed.YAMLObject(clusterSchemaYAML))
	utilruntime.Must(err) // It is generated.
	return parser.Type(clusterv1.ClusterKind)
})

// fieldsIn returns the fields that a manager owns once it has applied the Cluster, or none if the server would refuse it.
func fieldsIn(cluster *clusterv1.Cluster) *smdpath.Set {
	object, _ := withSchema(clusterSchema(), contentOf(cluster))
	return cmp.Or(object.fields, smdpath.NewSet())
}

// ownershipOf takes an old Cluster without managers, such as one from a file, to have been applied server-side as it is.
func ownershipOf(old, given *clusterv1.Cluster) (assumed, serverSide ownership) {
	if !slices.ContainsFunc(old.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "" }) {
		only := ownedBy(fieldsIn(old))
		return only, only
	}
	wanted := fieldsIn(given).Leaves()
	return divideManagers(old.ManagedFields, func(fields *smdpath.Set) int { return fields.Intersection(wanted).Size() })
}

// merge returns the stored Cluster as it is after the given one is applied, and before it is defaulted again.
func merge(stored, given *clusterv1.Cluster, owners ownership) *clusterv1.Cluster {
	content, err := applyCluster(stored, given, owners)
	if err != nil {
		// A list has the same item twice, or one with no name. Admission has the better message for that.
		content = contentOf(given)
	}
	merged := withContent(given, content)
	merged.UID = stored.UID

	// A file that was dumped from a server has these without owning them.
	merged.Spec.InfrastructureRef = cmp.Or(merged.Spec.InfrastructureRef, stored.Spec.InfrastructureRef)
	merged.Spec.ControlPlaneRef = cmp.Or(merged.Spec.ControlPlaneRef, stored.Spec.ControlPlaneRef)
	merged.Spec.ControlPlaneEndpoint = cmp.Or(merged.Spec.ControlPlaneEndpoint, stored.Spec.ControlPlaneEndpoint)
	merged.Labels = withKeysOfClusterAPI(merged.Labels, stored.Labels)
	merged.Annotations = withKeysOfClusterAPI(merged.Annotations, stored.Annotations)
	return merged
}

func applyCluster(stored, given *clusterv1.Cluster, owners ownership) (map[string]any, error) {
	current, err := withSchema(clusterSchema(), contentOf(stored))
	if err != nil {
		return nil, err
	}
	manifest, err := withSchema(clusterSchema(), contentOf(given))
	if err != nil {
		return nil, err
	}
	// Webhooks add variables and metadata.
	fromWebhooks := smdpath.NewSet()
	for path := range current.fields.All() {
		if slices.ContainsFunc(path, func(step smdpath.PathElement) bool {
			return step.FieldName != nil && (*step.FieldName == "variables" || *step.FieldName == "metadata")
		}) {
			fromWebhooks.Insert(path)
		}
	}
	return owners.apply(current, manifest, fromWebhooks)
}

// contentOf returns the fields of a Cluster that a user writes.
func contentOf(cluster *clusterv1.Cluster) map[string]any {
	written := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Labels: cluster.Labels, Annotations: cluster.Annotations}, Spec: cluster.Spec}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(written)
	utilruntime.Must(err) // The Cluster came from JSON.
	return content
}

// withContent is the reverse of contentOf. The other fields are those of the given Cluster.
func withContent(cluster *clusterv1.Cluster, content map[string]any) *clusterv1.Cluster {
	written := &clusterv1.Cluster{}
	utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(content, written)) // The content came from Clusters.
	result := &clusterv1.Cluster{TypeMeta: cluster.TypeMeta, ObjectMeta: *cluster.ObjectMeta.DeepCopy(), Spec: written.Spec}
	result.Labels = written.Labels
	result.Annotations = written.Annotations
	return result
}

func withKeysOfClusterAPI(merged, stored map[string]string) map[string]string {
	for _, key := range setByClusterAPI {
		value, wasSet := stored[key]
		if _, isSet := merged[key]; wasSet && !isSet {
			if merged == nil {
				merged = map[string]string{}
			}
			merged[key] = value
		}
	}
	return merged
}

func clusterChanges(before, after *clusterv1.Cluster) []diff.Change {
	if before == after {
		return nil
	}
	return diff.Values(clusterTarget, nil, withSortedVariables(before), withSortedVariables(after))
}

// withSortedVariables returns the content of a Cluster for a comparison, in which the order of the variables has no effect.
func withSortedVariables(cluster *clusterv1.Cluster) map[string]any {
	sorted := *cluster
	sorted.Spec.Topology.Variables = slices.SortedFunc(slices.Values(cluster.Spec.Topology.Variables), func(a, b clusterv1.ClusterVariable) int {
		return cmp.Compare(a.Name, b.Name)
	})
	return contentOf(&sorted)
}
