package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// listKeys are the lists of a Cluster that server-side apply merges item by item, with the fields that identify an item.
var listKeys = map[string][]string{
	"variables": {"name"}, "overrides": {"name"}, "machineDeployments": {"name"}, "machinePools": {"name"},
	"availabilityGates": {"conditionType"}, "readinessGates": {"conditionType"}, "taints": {"effect", "key"},
}

// place is a position in a Cluster, as far as it matters to server-side apply.
type place struct {
	field string
	// variable is the name of the variable or override that the position lies in.
	variable   string
	inMetadata bool
}

func (p place) child(field string) place {
	return place{field: field, variable: p.variable, inMetadata: p.inMetadata || field == "metadata"}
}

// mergesItems reports whether a list at this place is merged. One in a variable's value is always replaced.
func (p place) mergesItems() bool { return p.variable == "" && listKeys[p.field] != nil }

// item returns how managed fields name an item of the list at this place, and the item's place.
func (p place) item(item any) (fieldpath.PathElement, place) {
	object, _ := item.(map[string]any)
	var key []any
	for _, name := range listKeys[p.field] {
		key = append(key, name, object[name])
	}
	var inner place
	if p.field == "variables" || p.field == "overrides" {
		inner.variable, _ = object["name"].(string)
	}
	return fieldpath.KeyElementByFields(key...), inner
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
	result.Labels, result.Annotations = written.Labels, written.Annotations
	return result
}

// fieldsIn returns the fields that a manager owns once it has applied the Cluster.
func fieldsIn(cluster *clusterv1.Cluster) fieldSet {
	var fields fieldSet
	addFields(&fields.Set, contentOf(cluster), place{})
	return fields
}

func addFields(fields *fieldpath.Set, value any, at place) {
	add := func(element fieldpath.PathElement, value any, at place) {
		fields.Members.Insert(element)
		var below fieldpath.Set
		addFields(&below, value, at)
		if !below.Empty() {
			*fields.Children.Descend(element) = below
		}
	}
	if object, ok := value.(map[string]any); ok {
		for name, value := range object {
			add(fieldpath.FieldNameElement(name), value, at.child(name))
		}
	} else if list, ok := value.([]any); ok && at.mergesItems() {
		for _, item := range list {
			element, inner := at.item(item)
			add(element, item, inner)
		}
	}
}

// ownership divides the fields of a stored object between whoever applies its manifest and all other field managers.
// Defaults belong to neither.
type ownership struct {
	applier, others fieldSet
	// clientSide is set if the applier sends whole lists, as kubectl apply does without --server-side.
	clientSide bool
}

func (o ownership) below(element fieldpath.PathElement) ownership {
	return ownership{o.applier.below(element), o.others.below(element), o.clientSide}
}

func (o ownership) child(name string) ownership { return o.below(fieldpath.FieldNameElement(name)) }

// ownershipOf takes an old Cluster without managers, such as one from a file, to have been applied server-side as it is.
func ownershipOf(old, given *clusterv1.Cluster) (assumed, serverSide ownership) {
	if !slices.ContainsFunc(old.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "" }) {
		only := ownership{applier: fieldsIn(old)}
		return only, only
	}
	manifest := fieldsIn(given)
	wanted := manifest.Leaves()
	return divideManagers(old.ManagedFields, func(fields fieldSet) int { return fields.Intersection(wanted).Size() })
}

type manager struct {
	metav1.ManagedFieldsEntry
	fields fieldSet
	// share is how much of the manifest it owns.
	share int
}

func (m manager) isServerSide() bool { return m.Operation == metav1.ManagedFieldsOperationApply }

// isClientSideApply reports whether the manager records what it applied in an annotation, as kubectl does.
func (m manager) isClientSideApply() bool {
	return !m.isServerSide() && m.fields.child("metadata").child("annotations").owns(corev1.LastAppliedConfigAnnotation)
}

// divideManagers returns the ownership under the way of applying that was last used, and under server-side apply. The
// applier is the manager with the largest share of the manifest, or all such managers in a tie.
func divideManagers(entries []metav1.ManagedFieldsEntry, shareOf func(fieldSet) int) (assumed, serverSide ownership) {
	var managers []manager
	largest := 0
	for _, entry := range entries {
		if entry.Subresource == "" {
			fields := fieldsOf(entry)
			managers = append(managers, manager{entry, fields, shareOf(fields)})
			largest = max(largest, managers[len(managers)-1].share)
		}
	}
	serverSide = divide(managers, func(m manager) bool { return m.share == largest })

	var lastClientSide *metav1.Time
	if i := slices.IndexFunc(managers, manager.isClientSideApply); i >= 0 {
		lastClientSide = managers[i].Time
	}
	if slices.ContainsFunc(managers, func(m manager) bool {
		return m.share == largest && m.isServerSide() && (lastClientSide == nil || lastClientSide.Before(m.Time))
	}) {
		return serverSide, serverSide
	}
	// A client-side tool owns only the fields that it has changed, which are few after a move or a restore. Without the
	// annotation, as under Helm, any manager that has changed the spec that way may be the tool.
	assumed = divide(managers, func(m manager) bool {
		return m.share == largest || m.isClientSideApply() || lastClientSide == nil && !m.isServerSide() && m.fields.owns("spec")
	})
	assumed.clientSide = true
	return assumed, serverSide
}

func divide(managers []manager, isApplier func(manager) bool) ownership {
	var o ownership
	for _, m := range managers {
		if isApplier(m) {
			o.applier = fieldSet{*o.applier.Union(&m.fields.Set)}
		} else {
			o.others = fieldSet{*o.others.Union(&m.fields.Set)}
		}
	}
	return o
}
