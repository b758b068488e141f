package plan

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/topology"
	"capivara.dev/capivara/internal/jsonvalue"
)

// lastApplied returns what the topology controller last applied of a live object, as far as that can be told without a
// dry run: the object without what servers and other controllers added.
//
// generated is what this binary makes of the live class and Cluster, and wanted what it makes of the change; either
// may be nil. If generatedWasApplied is set, any difference between generated and live was made by a webhook, except in
// what comes from editedSpec. That is the spec of the object's template, if it may have been edited since.
func lastApplied(live, generated, wanted *unstructured.Unstructured, generatedWasApplied bool, editedSpec any) *unstructured.Unstructured {
	owned := smdpath.NewSet()
	for _, entry := range live.GetManagedFields() {
		if entry.Manager == topology.FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.APIVersion == live.GetAPIVersion() {
			owned = fieldsOf(entry)
		}
	}
	field := func(object *unstructured.Unstructured, name string) any {
		if object == nil {
			return nil
		}
		return object.Object[name]
	}
	intent := topology.Intent(live)
	known := kinds.IsClusterAPI(live.GroupVersionKind().GroupKind())
	metadata := extraction{}.value(intent["metadata"], field(generated, "metadata"), field(wanted, "metadata"), below(owned, "metadata"))
	spec := extraction{defaultsKnown: known, generatedWasApplied: generatedWasApplied && !known, edited: editedSpec}.
		value(intent["spec"], field(generated, "spec"), field(wanted, "spec"), below(owned, "spec"))

	object := &unstructured.Unstructured{Object: map[string]any{"metadata": metadata, "spec": spec}}
	object.SetGroupVersionKind(live.GroupVersionKind())
	object.SetNamespace(live.GetNamespace())
	object.SetName(live.GetName())
	return object
}

// extraction walks a live object beside the generated and the wanted one. apimachinery's ExtractInto would keep the
// defaults inside a list that is owned whole, and all that a webhook has rewritten, and so would report them as changes.
type extraction struct {
	// defaultsKnown says that both sides are defaulted before they are compared, so defaulted fields can stay.
	defaultsKnown       bool
	generatedWasApplied bool
	// edited is what an edited template has at this place.
	edited any
}

// wasApplied reports whether a generated value is known to have been sent. Of an edited template, only what a patch sets is.
func (e extraction) wasApplied(generated any) bool {
	switch generated.(type) {
	case map[string]any, []any:
		return e.generatedWasApplied && e.edited == nil
	}
	return e.generatedWasApplied && !diff.Equal(e.edited, generated)
}

// value returns the applied part of a live value. owned is empty where managed fields give no detail, as in an atomic list.
func (e extraction) value(live, generated, wanted any, owned *smdpath.Set) any {
	// Mutating webhooks drop empty values.
	if !e.defaultsKnown && generated != nil && diff.Equal(generated, wanted) && (e.wasApplied(generated) || live == nil && jsonvalue.IsZero(wanted)) {
		return wanted
	}
	switch live := live.(type) {
	case map[string]any:
		generated, _ := generated.(map[string]any)
		wanted, _ := wanted.(map[string]any)
		return e.object(live, generated, wanted, owned)
	case []any:
		generated, _ := generated.([]any)
		wanted, _ := wanted.([]any)
		return e.list(live, generated, wanted, owned)
	}
	return live
}

func (e extraction) object(live, generated, wanted map[string]any, owned *smdpath.Set) map[string]any {
	out := map[string]any{}
	edited, _ := e.edited.(map[string]any)
	keep := func(key string) {
		e.edited = edited[key]
		if value := e.value(live[key], generated[key], wanted[key], below(owned, key)); value != nil {
			out[key] = value
		}
	}
	for key := range wanted {
		keep(key)
	}
	for key := range live {
		wasApplied := owns(owned, key) || owned.Empty() && (e.defaultsKnown || generated[key] != nil)
		if _, done := wanted[key]; !done && wasApplied {
			keep(key)
		}
	}
	return out
}

func (e extraction) list(live, generated, wanted []any, owned *smdpath.Set) []any {
	out := []any{}
	// A patch may have moved the items of an edited template, so that they cannot be told from its own.
	e.generatedWasApplied = e.generatedWasApplied && e.edited == nil
	e.edited = nil
	for _, item := range live {
		fields, wasApplied := belowItem(owned, item)
		if wasApplied || owned.Empty() {
			out = append(out, e.value(item, at(generated, len(out)), at(wanted, len(out)), fields))
		}
	}
	return out
}

func at(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return nil
}
