package plan

import (
	"slices"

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

// ownership divides the fields of a stored Cluster between whoever applies its manifest and all other field managers.
// Defaults belong to neither.
type ownership struct {
	applier, others fieldSet
	// clientSide is set if the applier sends whole lists, as kubectl apply does without --server-side.
	clientSide bool
}

func (o ownership) below(element fieldpath.PathElement) ownership {
	return ownership{o.applier.below(element), o.others.below(element), o.clientSide}
}

// ownershipOf takes the applier to be the manager that owns most of what the given manifest sets, or all such managers
// in a tie. An old Cluster without managers, such as one from a file, is taken to have been applied server-side as it is.
func ownershipOf(old, given *clusterv1.Cluster) ownership {
	managers := slices.DeleteFunc(slices.Clone(old.ManagedFields), func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource != "" })
	if len(managers) == 0 {
		return ownership{applier: fieldsIn(old)}
	}
	manifest := fieldsIn(given)
	wanted := manifest.Leaves()
	fields, shares := make([]fieldSet, len(managers)), make([]int, len(managers))
	for i, entry := range managers {
		fields[i] = fieldsOf(entry)
		shares[i] = fields[i].Intersection(wanted).Size()
	}
	o := ownership{clientSide: true}
	for i, entry := range managers {
		if shares[i] == slices.Max(shares) {
			o.applier = fieldSet{*o.applier.Union(&fields[i].Set)}
			o.clientSide = o.clientSide && entry.Operation != metav1.ManagedFieldsOperationApply
		} else {
			o.others = fieldSet{*o.others.Union(&fields[i].Set)}
		}
	}
	return o
}
