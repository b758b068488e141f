package merge

import (
	"bytes"
	"maps"
	"slices"
)

// merge lays stronger over weaker. If emptyOptsOut is true, nothing of weaker is kept wherever stronger has {} or [].
func (r *Rules) merge(weaker, stronger any, emptyOptsOut bool) any {
	if emptyOptsOut && IsOptOut(stronger) {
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
		if list, isList := weaker.([]any); isList && r.MergesItems() {
			return r.mergeItems(list, stronger)
		}
	}
	return stronger
}

// mergeItems keeps an item that one list repeats, since a command may be meant to run twice.
func (r *Rules) mergeItems(weaker, stronger []any) []any {
	if r.Append {
		return slices.Concat(weaker, Without(stronger, weaker))
	}
	merged, places := slices.Clone(weaker), r.indexByName(weaker)
	for _, item := range stronger {
		if i, found := places[r.NameOf(item)]; found {
			merged[i] = item
		} else {
			merged = append(merged, item)
		}
	}
	return merged
}

// Without returns the items that a list lacks. Each of the list's items stands for one that is equal to it, so two
// equal disks stay two.
func Without(items, list []any) []any {
	present := map[string]int{}
	for _, item := range list {
		present[string(Encode(item))]++
	}
	return slices.DeleteFunc(slices.Clone(items), func(item any) bool {
		key := string(Encode(item))
		present[key]--
		return present[key] >= 0
	})
}

func (r *Rules) indexByName(list []any) map[string]int {
	places := make(map[string]int, len(list))
	for i, item := range list {
		places[r.NameOf(item)] = i
	}
	return places
}

// IsOptOut reports whether a value is {} or [].
func IsOptOut(value any) bool {
	object, isObject := value.(map[string]any)
	list, isList := value.([]any)
	return isObject && len(object) == 0 || isList && len(list) == 0
}

// Equal reports whether two values are the same JSON.
func Equal(a, b any) bool { return bytes.Equal(Encode(a), Encode(b)) }

// Conflicts returns the fields of a value that an enforced layer would change, in order.
func (r *Rules) Conflicts(value, enforced any) []Field {
	return r.conflicts(Field{Value: value}, enforced)
}

func (r *Rules) conflicts(at Field, enforced any) []Field {
	var found []Field
	enforcedObject, isObject := enforced.(map[string]any)
	enforcedList, isList := enforced.([]any)
	if object, ok := at.Value.(map[string]any); ok && isObject && r.MergesKeys() {
		for _, name := range slices.Sorted(maps.Keys(object)) {
			if field, isEnforced := enforcedObject[name]; isEnforced {
				found = append(found, r.Field(name).conflicts(at.key(name, object[name]), field)...)
			}
		}
	} else if list, ok := at.Value.([]any); ok && isList && r.MergesItems() {
		places := r.indexByName(enforcedList)
		for i, item := range list {
			if j, isEnforced := places[r.NameOf(item)]; isEnforced && !Equal(item, enforcedList[j]) {
				found = append(found, at.item(r, i, item))
			}
		}
	} else if !Equal(at.Value, enforced) {
		found = append(found, at)
	}
	return found
}
