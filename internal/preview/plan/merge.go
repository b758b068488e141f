package plan

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"

	"capivara.dev/capivara/internal/preview/diff"
)

// setByClusterAPI are the labels and annotations that its controllers keep on a Cluster.
var setByClusterAPI = []string{
	clusterv1.ClusterNameLabel, clusterv1.ClusterTopologyOwnedLabel,
	clusterv1.ClusterTopologyUpgradeStepAnnotation, runtimev1.PendingHooksAnnotation,
}

// merge returns the old Cluster as it is after the given one is applied. Fields that controllers and other tools set are kept.
func merge(old, given *clusterv1.Cluster) *clusterv1.Cluster {
	merged := given.DeepCopy()
	merged.UID = old.UID
	merged.Spec.InfrastructureRef = cmp.Or(given.Spec.InfrastructureRef, old.Spec.InfrastructureRef)
	merged.Spec.ControlPlaneRef = cmp.Or(given.Spec.ControlPlaneRef, old.Spec.ControlPlaneRef)
	merged.Spec.ControlPlaneEndpoint = cmp.Or(given.Spec.ControlPlaneEndpoint, old.Spec.ControlPlaneEndpoint)

	applied, hasApplier := appliedFields(old)
	keptByOthers := func(field string, old, given map[string]string) map[string]string {
		kept := maps.Clone(given)
		for key, value := range old {
			_, replaced := given[key]
			if !replaced && (slices.Contains(setByClusterAPI, key) || hasApplier && !applied.child("metadata").child(field).owns(key)) {
				if kept == nil {
					kept = map[string]string{}
				}
				kept[key] = value
			}
		}
		return kept
	}
	merged.Labels = keptByOthers("labels", old.Labels, given.Labels)
	merged.Annotations = keptByOthers("annotations", old.Annotations, given.Annotations)
	if given.Spec.Paused == nil && hasApplier && !applied.child("spec").owns("paused") {
		merged.Spec.Paused = old.Spec.Paused
	}
	return merged
}

// appliedFields returns the fields of whoever applies a live Cluster's manifest: the manager that set its class.
func appliedFields(cluster *clusterv1.Cluster) (fieldSet, bool) {
	for _, entry := range cluster.ManagedFields {
		fields := fieldsOf(entry)
		if topology := fields.child("spec").child("topology"); topology.owns("classRef") || topology.owns("class") {
			return fields, true
		}
	}
	return fieldSet{}, false
}

func clusterChanges(before, after *clusterv1.Cluster) []diff.Change {
	if before == after {
		return nil
	}
	return diff.Values(clusterTarget, "", manifestFields(before), manifestFields(after))
}

// manifestFields returns the fields of a Cluster that a user writes. It sorts the variables, because their order has no effect.
func manifestFields(cluster *clusterv1.Cluster) map[string]any {
	shown := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Labels: cluster.Labels, Annotations: cluster.Annotations}, Spec: cluster.Spec}
	shown.Spec.Topology.Variables = slices.SortedFunc(slices.Values(cluster.Spec.Topology.Variables), func(a, b clusterv1.ClusterVariable) int {
		return cmp.Compare(a.Name, b.Name)
	})
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(shown)
	utilruntime.Must(err) // The Cluster came from JSON.
	return content
}
