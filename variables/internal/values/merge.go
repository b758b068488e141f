package values

import (
	"maps"
	"slices"

	"capivara.dev/capivara/internal/jsonvalue"
)

// mergeLayers merges layers, which come with the weakest first. Like all merging, it changes none of its arguments.
func (r *MergeRules) mergeLayers(layers []layer) (merged any) {
	for _, l := range layers {
		merged = r.merge(merged, l.Plain, !l.isEnforced())
	}
	return r.arrange(merged, layers)
}

// merge lays stronger over weaker. If emptyOptsOut is true, nothing of weaker is kept wherever stronger has {} or [].
func (r *MergeRules) merge(weaker, stronger any, emptyOptsOut bool) any {
	if emptyOptsOut && isOptOut(stronger) {
		return stronger
	}
	switch stronger := stronger.(type) {
	case map[string]any:
		if object, isObject := weaker.(map[string]any); isObject && r.MergesKeys() {
			merged := maps.Clone(object)
			for name, field := range stronger {
				merged[name] = r.Field(name).merge(object[name], field, emptyOptsOut)
			}
			return merged
		}
	case []any:
		if list, isList := weaker.([]any); isList && r.mergesItems() {
			return r.mergeItems(list, stronger)
		}
	}
	return stronger
}

// mergeItems keeps an item that one list repeats, since a command may be meant to run twice.
func (r *MergeRules) mergeItems(weaker, stronger []any) []any {
	if r.Append {
		return slices.Concat(weaker, jsonvalue.Without(stronger, weaker))
	}
	merged := slices.Clone(weaker)
	places := r.indexByName(weaker)
	for _, item := range stronger {
		if i, found := places[r.nameOf(item)]; found {
			merged[i] = item
		} else {
			merged = append(merged, item)
		}
	}
	return merged
}

func (r *MergeRules) indexByName(list []any) map[string]int {
	places := make(map[string]int, len(list))
	for i, item := range list {
		places[r.nameOf(item)] = i
	}
	return places
}

// isOptOut reports whether a value is {} or [].
func isOptOut(value any) bool {
	object, isObject := value.(map[string]any)
	list, isList := value.([]any)
	return isObject && len(object) == 0 || isList && len(list) == 0
}

// Conflicts returns the fields of a value that an enforced layer would change, in order.
func (r *MergeRules) Conflicts(value, enforced any) []Field {
	return r.conflicts(Field{Value: value}, enforced)
}

func (r *MergeRules) conflicts(at Field, enforced any) []Field {
	var found []Field
	enforcedObject, isObject := enforced.(map[string]any)
	enforcedList, isList := enforced.([]any)
	if object, ok := at.Value.(map[string]any); ok && isObject && r.MergesKeys() {
		for _, name := range slices.Sorted(maps.Keys(object)) {
			if field, isEnforced := enforcedObject[name]; isEnforced {
				found = append(found, r.Field(name).conflicts(at.key(name, object[name]), field)...)
			}
		}
	} else if list, ok := at.Value.([]any); ok && isList && r.mergesItems() {
		places := r.indexByName(enforcedList)
		for i, item := range list {
			if j, isEnforced := places[r.nameOf(item)]; isEnforced && !jsonvalue.Equal(item, enforcedList[j]) {
				found = append(found, at.item(r, i, item))
			}
		}
	} else if !jsonvalue.Equal(at.Value, enforced) {
		found = append(found, at)
	}
	return found
}
