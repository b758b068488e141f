package engine

import (
	"maps"
	"slices"
	"strings"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/schema"
	"capivara.dev/capivara/variables/internal/values"
)

// Write is a part of a value, or a result that was computed from it, at its place in a template.
type Write struct {
	Value *values.Value
	// Field leads to the part within the value, and Path to its place in the template's spec.
	Field, Path fieldpath.Path
	// Target is the pack's name for the template. It is empty for a patch.
	Target string
	// Literals are the parts of the Content that the pack's author wrote, and that so hold nothing of the value.
	Content, Literals any
	// IsComputed is false if the part was copied.
	IsComputed bool
	// IsOnlyEnabled is true if the value only turned on a patch, whose author chose what to write.
	IsOnlyEnabled bool

	writer        *Writer
	overwrittenBy string
}

// Split returns one write for each field of the content. A list counts as one field. Literals count only if the
// value has no other effect.
func (w Write) Split() []*Write {
	if writes := w.withoutLiterals(); len(writes) > 0 {
		return writes
	}
	w.Literals = nil
	w.IsOnlyEnabled = true
	return w.withoutLiterals()
}

func (w Write) withoutLiterals() []*Write {
	literals, _ := w.Literals.(map[string]any)
	object, _ := w.Content.(map[string]any)
	if len(object) == 0 {
		return []*Write{&w}
	}
	var writes []*Write
	for _, name := range slices.Sorted(maps.Keys(object)) {
		field := w
		field.Content = object[name]
		field.Literals = literals[name]
		field.Path = w.Path.Child(name)
		if !w.IsComputed {
			field.Field = w.Field.Child(name)
		}
		if field.Literals == nil || !jsonvalue.Equal(field.Literals, field.Content) {
			writes = append(writes, field.withoutLiterals()...)
		}
	}
	return writes
}

// destination names the place in a message.
func (w *Write) destination() string { return strings.TrimPrefix(w.Target+"."+w.Path.String(), ".") }

// isIn reports whether a template's spec has what was written.
func (w *Write) isIn(spec any) bool { return holds(w.Path.Get(spec), w.Content) }

// isReplaced reports whether a scalar has another value now. The built-in variables merge with lists, with their items,
// and with flags that list several things, so a change of those says nothing.
func (w *Write) isReplaced(spec any) bool {
	switch w.Content.(type) {
	case []any, map[string]any:
		return false
	}
	got := w.Path.Get(spec)
	text, _ := got.(string)
	return !holds(got, w.Content) && !strings.Contains(text, ",") && !strings.Contains(w.Path.String(), "[")
}

// isDefault reports whether the part is what the default of the variable, or of a field on the way, gives it.
// Cluster API writes that into a Cluster, where it looks like any value.
func (w *Write) isDefault() bool {
	for depth := range len(w.Field) + 1 {
		fallback := w.Field[depth:].Get(values.DefaultOf(schema.At(w.Value.Schema(), w.Field[:depth])))
		if fallback != nil && jsonvalue.Equal(fallback, w.Field.Get(w.Value.Plain)) {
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
