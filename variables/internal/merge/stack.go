package merge

import (
	"cmp"
	"maps"
	"slices"
)

// Layer is one of the values that [Rules.Stack] merges.
type Layer struct {
	Value    any
	Enforced bool
	// Position counts the packs' entries in their order from 1, enforced or not. It is 0 for any other layer.
	Position int
}

// Stack merges layers, which come with the weakest first. In each list that merges, the packs' items come first and in
// the packs' order. So neither enforcing an entry nor repeating its items in a Cluster moves an item, which would roll machines.
func (r *Rules) Stack(layers []Layer) (merged any) {
	for _, l := range layers {
		merged = r.merge(merged, l.Value, !l.Enforced)
	}
	return r.arrange(merged, layers)
}

// arrange orders the lists of a merged value. Without an enforced layer, they are in order already.
func (r *Rules) arrange(merged any, layers []Layer) any {
	if len(layers) < 2 || !slices.ContainsFunc(layers, func(l Layer) bool { return l.Enforced }) {
		return merged
	}
	for i, l := range slices.Backward(layers) {
		if !l.Enforced && IsOptOut(l.Value) {
			layers = layers[i+1:]
			break
		}
	}
	if list, _ := merged.([]any); len(list) > 0 && r.MergesItems() {
		return r.arrangeItems(list, layers)
	}
	object, isObject := merged.(map[string]any)
	if !isObject || !r.MergesKeys() {
		return merged
	}
	arranged := maps.Clone(object)
	for name, field := range object {
		var below []Layer
		for _, l := range layers {
			if fields, _ := l.Value.(map[string]any); fields[name] != nil {
				l.Value = fields[name]
				below = append(below, l)
			}
		}
		arranged[name] = r.Field(name).arrange(field, below)
	}
	return arranged
}

func (r *Rules) arrangeItems(merged []any, layers []Layer) []any {
	order, places := r.orderOfPacks(layers), r.indexByName(merged)
	arranged := make([]any, 0, len(merged))
	for _, name := range order {
		if i, found := places[name]; found {
			arranged = append(arranged, merged[i])
		}
	}
	return append(arranged, Without(merged, arranged)...)
}

// orderOfPacks returns the names of the items that the packs give to a list. An item stands where it is first given,
// unless that would break the order of the first enforced entry that has it.
func (r *Rules) orderOfPacks(layers []Layer) []string {
	var order, enforced []string
	for _, l := range slices.SortedFunc(slices.Values(layers), func(a, b Layer) int { return cmp.Compare(a.Position, b.Position) }) {
		if l.Position == 0 {
			continue
		}
		list, _ := l.Value.([]any)
		names := make([]string, len(list))
		for i, item := range list {
			names[i] = r.NameOf(item)
		}
		order = append(order, without(names, order)...)
		if l.Enforced {
			names = without(names, enforced)
			enforced = append(enforced, names...)
			if !hasInOrder(order, names) {
				order = append(without(order, names), names...)
			}
		}
	}
	return order
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func without(names, others []string) []string {
	set := setOf(others)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return set[name] })
}

func hasInOrder(list, names []string) bool {
	for _, name := range list {
		if len(names) > 0 && names[0] == name {
			names = names[1:]
		}
	}
	return len(names) == 0
}
