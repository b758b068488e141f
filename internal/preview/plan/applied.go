package plan

import (
	"encoding/json"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"capivara.dev/capivara/internal/preview/diff"
	"capivara.dev/capivara/internal/preview/kinds"
	"capivara.dev/capivara/internal/preview/topology"
)

// applied returns what the topology controller last applied of a live object, as far as that can be told without a
// dry run: the object less what servers and other controllers added.
//
// generated is what this binary makes of the live class and Cluster, and wanted what it makes of the change; either
// may be nil. If trusted, generated is known to be what was applied, so that any difference is a webhook's doing.
func applied(live, generated, wanted *unstructured.Unstructured, trusted bool) *unstructured.Unstructured {
	if live == nil {
		return nil
	}
	var owned fieldSet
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
	known := kinds.Known(live.GroupVersionKind().GroupKind())
	metadata := extraction{}.value(intent["metadata"], field(generated, "metadata"), field(wanted, "metadata"), owned.child("metadata"))
	spec := extraction{defaultsKnown: known, trusted: trusted && !known}.value(intent["spec"], field(generated, "spec"), field(wanted, "spec"), owned.child("spec"))

	object := &unstructured.Unstructured{Object: map[string]any{"metadata": metadata, "spec": spec}}
	object.SetGroupVersionKind(live.GroupVersionKind())
	object.SetNamespace(live.GetNamespace())
	object.SetName(live.GetName())
	return object
}

type extraction struct {
	// defaultsKnown says that both sides are defaulted before they are compared, so no field needs to be explained away.
	defaultsKnown bool
	trusted       bool
}

// value is given an empty set of owned fields where ownership does not tell, as inside an atomic list.
func (e extraction) value(live, generated, wanted any, owned fieldSet) any {
	// Mutating webhooks drop empty values.
	if !e.defaultsKnown && generated != nil && diff.Equal(generated, wanted) && (e.trusted || live == nil && isEmpty(wanted)) {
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

func (e extraction) object(live, generated, wanted map[string]any, owned fieldSet) map[string]any {
	out := map[string]any{}
	keep := func(key string) {
		if value := e.value(live[key], generated[key], wanted[key], owned.child(key)); value != nil {
			out[key] = value
		}
	}
	for key := range wanted {
		keep(key)
	}
	for key := range live {
		ours := owned.child(key) != nil || len(owned) == 0 && (e.defaultsKnown || generated[key] != nil)
		if _, done := wanted[key]; !done && ours {
			keep(key)
		}
	}
	return out
}

func (e extraction) list(live, generated, wanted []any, owned fieldSet) []any {
	out := []any{}
	for _, item := range live {
		fields, ours := owned.item(item)
		if ours || len(owned) == 0 {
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

// item finds an item of a list whose items have managers of their own, by its keys or by its value.
func (s fieldSet) item(item any) (fieldSet, bool) {
	for element, fields := range s {
		kind, encoded, _ := strings.Cut(element, ":")
		var identity any
		if json.Unmarshal([]byte(encoded), &identity) != nil {
			continue
		}
		keys, _ := identity.(map[string]any)
		object, _ := item.(map[string]any)
		matches := kind == "k" || diff.Equal(identity, item)
		for key, value := range keys {
			matches = matches && diff.Equal(value, object[key])
		}
		if matches {
			return fields, true
		}
	}
	return nil, false
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, item := range value {
			if !isEmpty(item) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}
