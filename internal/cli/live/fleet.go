package live

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/cluster-api/util/contract"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/manifest"
)

// Fleet reads the Clusters of a namespace, or of all if it is empty, with those that the changes hold, and everything
// that they refer to before or after the changes.
func (c *Client) Fleet(ctx context.Context, namespace string, changes *fleet.Fleet) (*fleet.Fleet, error) {
	r := &fleetReader{Client: c, fleet: fleet.New(), requested: map[string]bool{}}
	r.fleet.Live = true
	var err error
	if changes.Empty() || changes.HasShared() {
		err = c.list(ctx, hub(kinds.Cluster), namespace, "", r.add)
	}
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%w; is this a management cluster with Cluster API's %s?", err, clusterv1.GroupVersion.Version)
	} else if err != nil {
		return nil, err
	}
	for _, key := range fleet.Sorted(changes.Clusters) {
		if r.fleet.Clusters[key] == nil {
			r.read(ctx, hub(kinds.Cluster), key)
		}
	}

	sides := []*fleet.Fleet{r.fleet, changes}
	for _, side := range sides {
		for _, cluster := range side.Clusters {
			if cluster.Value != nil && cluster.Value.GetClassKey().Name != "" {
				r.read(ctx, hub(kinds.ClusterClass), cluster.Value.GetClassKey())
			}
		}
	}
	for key := range changes.Classes {
		r.read(ctx, hub(kinds.ClusterClass), key)
	}
	for _, side := range sides {
		for _, class := range side.Classes {
			if class.Value != nil {
				r.readReferences(ctx, class.Value)
			}
		}
	}
	for _, kind := range []schema.GroupKind{kinds.Cluster, kinds.ClusterClass, kinds.MachineDeployment, kinds.MachinePool, kinds.MachineHealthCheck} {
		r.readDefinition(ctx, kind)
	}
	r.readRollouts(ctx, changes)
	r.readPacks(ctx, changes)
	r.readSelectedNamespaces(ctx, r.fleet.With(changes))
	return r.fleet, r.err
}

func hub(kind schema.GroupKind) schema.GroupVersionKind { return kind.WithVersion(kinds.HubVersion) }

// fleetReader does nothing more after its first error.
type fleetReader struct {
	*Client
	fleet     *fleet.Fleet
	requested map[string]bool
	err       error
}

func (r *fleetReader) add(object *unstructured.Unstructured) error {
	if object.GetKind() != kinds.Cluster.Kind {
		r.fleet.Managers[fleet.Name{Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}] = object.GetManagedFields()
	}
	return r.fleet.Add(manifest.Object{Unstructured: object}, "")
}

// read asks for each object once, in the first version that is wanted.
func (r *fleetReader) read(ctx context.Context, gvk schema.GroupVersionKind, key types.NamespacedName) {
	id := gvk.GroupKind().String() + " " + key.String()
	if r.err != nil || r.requested[id] || key.Name == "" {
		return
	}
	r.requested[id] = true
	var object *unstructured.Unstructured
	object, r.err = r.get(ctx, gvk, key)
	if object != nil {
		r.err = r.add(object)
	}
}

// readIfAllowed is for cluster-scoped objects that only make a plan more exact, and that a tenant may not read.
func (r *fleetReader) readIfAllowed(ctx context.Context, gvk schema.GroupVersionKind, name string) {
	if r.err == nil {
		r.read(ctx, gvk, types.NamespacedName{Name: name})
		if apierrors.IsForbidden(r.err) {
			r.err = nil
			r.fleet.Forbidden[fleet.Name{Kind: gvk.Kind, Name: name}] = true
		}
	}
}

func (r *fleetReader) readDefinition(ctx context.Context, kind schema.GroupKind) {
	r.readIfAllowed(ctx, kinds.Definition.WithVersion("v1"), contract.CalculateCRDName(kind.Group, kind.Kind))
}

func (r *fleetReader) readReferences(ctx context.Context, class *clusterv1.ClusterClass) {
	for _, ref := range fleet.References(class) {
		if kind, isTemplate := strings.CutSuffix(ref.Kind, clusterv1.TemplateSuffix); isTemplate && ref.Group != "" {
			r.read(ctx, ref.WithVersion(ref.Version), ref.NamespacedName)
			r.readDefinition(ctx, ref.GroupKind)
			r.readDefinition(ctx, schema.GroupKind{Group: ref.Group, Kind: kind})
		}
	}
	for _, name := range fleet.ExtensionNames(class) {
		r.read(ctx, hub(kinds.ExtensionConfig), types.NamespacedName{Name: name})
	}
}

// readSelectedNamespaces reads the labels of Namespaces if an ExtensionConfig selects by them.
func (r *fleetReader) readSelectedNamespaces(ctx context.Context, all *fleet.Fleet) {
	selectsByLabel := func(config *fleet.Entry[*runtimev1.ExtensionConfig]) bool {
		return config.Value != nil && metav1.FormatLabelSelector(config.Value.Spec.NamespaceSelector) != "<none>"
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(all.Extensions)), selectsByLabel) {
		return
	}
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(all.Clusters)), maps.Keys(all.Classes)) {
		r.readIfAllowed(ctx, kinds.Namespace.WithVersion("v1"), key.Namespace)
	}
}
