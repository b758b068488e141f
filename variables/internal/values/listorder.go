package values

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"capivara.dev/capivara/internal/jsonvalue"
)

// arrange orders the lists of a merged value. In each list that merges, the packs' items come first and in the packs'
// order. So neither enforcing an entry nor repeating its items in a Cluster moves an item, which would roll machines.
// Without an enforced layer, the lists are in order already.
func (r *MergeRules) arrange(merged any, layers []layer) any {
	if len(layers) < 2 || !slices.ContainsFunc(layers, layer.isEnforced) {
		return merged
	}
	for i, l := range slices.Backward(layers) {
		if !l.isEnforced() && isOptOut(l.Plain) {
			layers = layers[i+1:]
			break
		}
	}
	if list, _ := merged.([]any); len(list) > 0 && r.mergesItems() {
		return r.arrangeItems(list, layers)
	}
	object, isObject := merged.(map[string]any)
	if !isObject || !r.MergesKeys() {
		return merged
	}
	arranged := maps.Clone(object)
	for name, field := range object {
		var below []layer
		for _, l := range layers {
			if fields, _ := l.Plain.(map[string]any); fields[name] != nil {
				l.Value = &Value{Plain: fields[name]}
				below = append(below, l)
			}
		}
		arranged[name] = r.Field(name).arrange(field, below)
	}
	return arranged
}

func (r *MergeRules) arrangeItems(merged []any, layers []layer) []any {
	places := r.indexByName(merged)
	arranged := make([]any, 0, len(merged))
	for _, name := range r.orderOfPacks(layers) {
		if i, found := places[name]; found {
			arranged = append(arranged, merged[i])
		}
	}
	return append(arranged, jsonvalue.Without(merged, arranged)...)
}

// orderOfPacks returns the names of the items that the packs give to a list. An item stands where it is first given,
// unless that would break the order of the first enforced entry that has it.
func (r *MergeRules) orderOfPacks(layers []layer) []string {
	var order, enforced []string
	for _, l := range slices.SortedFunc(slices.Values(layers), func(a, b layer) int { return cmp.Compare(a.position, b.position) }) {
		if l.position == 0 {
			continue
		}
		list, _ := l.Plain.([]any)
		names := make([]string, len(list))
		for i, item := range list {
			names[i] = r.nameOf(item)
		}
		order = append(order, without(names, order)...)
		if l.isEnforced() {
			names = without(names, enforced)
			enforced = append(enforced, names...)
			if !hasInOrder(order, names) {
				order = append(without(order, names), names...)
			}
		}
	}
	return order
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), sets.New(others...).Has)
}

func hasInOrder(list, names []string) bool {
	for _, name := range list {
		if len(names) > 0 && names[0] == name {
			names = names[1:]
		}
	}
	return len(names) == 0
}
