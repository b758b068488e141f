package pack

import (
	"maps"
	"slices"
	"strings"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/schema"
	"capivara.dev/capivara/variables/internal/values"
)

// written is a part of a value, or a result that was computed from it, at its place in a template.
type written struct {
	value *values.Value
	// from leads to the part within the value.
	from fieldpath.Path
	// isComputed is false if the part was copied.
	isComputed, isOnlyEnabled bool
	// literals are the parts of the content that the pack's author wrote, and that so hold nothing of the value.
	content, literals any
	to                fieldpath.Path
	// target is empty for a patch.
	target string
}

// writes returns one write for each field of the content. A list counts as one field. Literals count only if the
// value has no other effect.
func (w written) writes() []*engine.Write {
	if writes := w.withoutLiterals(); len(writes) > 0 {
		return writes
	}
	w.literals = nil
	w.isOnlyEnabled = true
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
		field.content = object[name]
		field.literals = literals[name]
		field.to = w.to.Child(name)
		if !w.isComputed {
			field.from = w.from.Child(name)
		}
		if field.literals == nil || !jsonvalue.Equal(field.literals, field.content) {
			writes = append(writes, field.withoutLiterals()...)
		}
	}
	return writes
}

func (w written) write() *engine.Write {
	return &engine.Write{
		Value: w.value, Field: w.from, IsDefault: w.isDefault, IsOnlyEnabled: w.isOnlyEnabled,
		Path: w.to, Destination: strings.TrimPrefix(w.target+"."+w.to.String(), "."),
		Holds:      func(spec any) bool { return holds(w.to.Get(spec), w.content) },
		IsReplaced: w.isReplaced,
	}
}

// isReplaced reports whether a scalar has another value now. The built-in variables merge with lists, with their items,
// and with flags that list several things, so a change of those says nothing.
func (w written) isReplaced(spec any) bool {
	switch w.content.(type) {
	case []any, map[string]any:
		return false
	}
	got := w.to.Get(spec)
	text, _ := got.(string)
	return !holds(got, w.content) && !strings.Contains(text, ",") && !strings.Contains(w.to.String(), "[")
}

// isDefault reports whether the part is what the default of the variable, or of a field on the way, gives it.
func (w written) isDefault() bool {
	for depth := range len(w.from) + 1 {
		fallback := w.from[depth:].Get(values.DefaultOf(schema.At(w.value.Schema(), w.from[:depth])))
		if fallback != nil && jsonvalue.Equal(fallback, w.from.Get(w.value.Plain)) {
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
		return isList && (len(missing) == 0 || len(jsonvalue.Without(want, list)) == 0)
	}
	return got == want || jsonvalue.Equal(got, want)
}
