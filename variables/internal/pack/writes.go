package pack

import (
	"maps"
	"slices"
	"strings"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/merge"
)

// written is a part of a value, or a result that was computed from it, at its place in a template.
type written struct {
	value *definition.Value
	// from leads to the part within the value.
	from path
	// isComputed is false if the part was copied.
	isComputed, isOnlyEnabled bool
	// literals are the parts of the content that the pack's author wrote, and that so hold nothing of the value.
	content, literals any
	to                path
	// target is empty for a patch.
	target string
}

// writes returns one write for each field of the content. A list counts as one field. Literals count only if the
// value has no other effect.
func (w written) writes() []*engine.Write {
	if writes := w.withoutLiterals(); len(writes) > 0 {
		return writes
	}
	w.literals, w.isOnlyEnabled = nil, true
	return w.withoutLiterals()
}

func (w written) withoutLiterals() []*engine.Write {
	literals, _ := w.literals.(map[string]any)
	object, _ := w.content.(map[string]any)
	if len(object) == 0 {
		return []*engine.Write{w.write()}
	}
	var writes []*engine.Write
	for _, name := range slices.Sorted(maps.Keys(object)) {
		field := w
		field.content, field.literals, field.to = object[name], literals[name], slices.Concat(w.to, path{{key: name}})
		if !w.isComputed {
			field.from = slices.Concat(w.from, path{{key: name}})
		}
		if field.literals == nil || !merge.Equal(field.literals, field.content) {
			writes = append(writes, field.withoutLiterals()...)
		}
	}
	return writes
}

func (w written) write() *engine.Write {
	write := &engine.Write{
		Value: w.value, IsDefault: w.isDefault, Destination: strings.TrimPrefix(w.target+"."+w.to.String(), "."),
		Holds:      func(spec any) bool { return holds(w.to.get(spec), w.content) },
		IsReplaced: w.isReplaced, IsOnlyEnabled: w.isOnlyEnabled,
	}
	for _, s := range w.from {
		write.Field += merge.KeyName(s.key)
	}
	for _, s := range w.to {
		write.Path += merge.KeyName(path{s}.String())
	}
	return write
}

// isReplaced reports whether a scalar has another value now. The built-in variables merge with lists, with their items,
// and with flags that list several things, so a change of those says nothing.
func (w written) isReplaced(spec any) bool {
	switch w.content.(type) {
	case []any, map[string]any:
		return false
	}
	got := w.to.get(spec)
	text, _ := got.(string)
	return !holds(got, w.content) && !strings.Contains(text, ",") && !strings.Contains(w.to.String(), "[")
}

// isDefault reports whether the part is what the default of the variable, or of a field on the way, gives it.
func (w written) isDefault() bool {
	for depth := range len(w.from) + 1 {
		fallback := w.from[depth:].get(definition.DefaultOf(propertyAt(w.value.Schema(), w.from[:depth])))
		if fallback != nil && merge.Equal(fallback, w.from.get(w.value.Plain)) {
			return true
		}
	}
	return false
}

// holds reports whether got has all of want. Others may have added fields and items.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, isObject := got.(map[string]any)
		for name, field := range want {
			if !holds(object[name], field) {
				return false
			}
		}
		return isObject
	case []any:
		list, isList := got.([]any)
		missing := want
		for _, item := range list {
			if len(missing) > 0 && holds(item, missing[0]) {
				missing = missing[1:]
			}
		}
		// An appended item that the template had already is not in the value's order.
		return isList && (len(missing) == 0 || len(merge.Without(want, list)) == 0)
	}
	return got == want || merge.Equal(got, want)
}
