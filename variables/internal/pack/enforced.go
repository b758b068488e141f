package pack

import (
	"slices"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/merge"
)

// enforcedPart is an enforced field that an entry writes.
type enforcedPart struct {
	definition.Enforced
	// at leads from the entry's value to the field, or to its list if the field is an item.
	at path
}

// enforcedParts returns those of a variable's enforced fields that the entry writes.
func (e *entry) enforcedParts(v *definition.Value) []enforcedPart {
	if len(v.Enforced) == 0 {
		return nil
	}
	var parts []enforcedPart
	fields := e.fieldsOf(e.within.get(v.Plain))
	for _, enforced := range v.Enforced {
		at := keysOf(enforced.Field)
		if at.startsWith(e.within) && slices.ContainsFunc(fields, at[len(e.within):].startsWith) {
			parts = append(parts, enforcedPart{enforced, at[len(e.within):]})
		}
	}
	return parts
}

func keysOf(f merge.Field) path {
	var keys path
	for _, key := range f.Keys() {
		keys = append(keys, step{key: key})
	}
	return keys
}

// protect has the engine keep what the enforced parts of a value wrote to a destination. spec is the template after that.
func (e *entry) protect(enforcement *engine.Enforcement, parts []enforcedPart, to destination, value, spec any) {
	if len(parts) == 0 {
		return
	}
	if e.value != nil {
		// Nothing says which part of an expression's result comes from which field, so all of it counts as enforced.
		first := parts[0].Enforced
		parts = nil
		for _, first.Field = range (&merge.Rules{Append: e.Append}).Split(value) {
			parts = append(parts, enforcedPart{first, keysOf(first.Field)})
		}
	}
	// items has the enforced items of each list in JSON.
	items := map[string]map[string]bool{}
	for _, part := range parts {
		if list := part.at.String(); part.Field.IsItem() {
			if items[list] == nil {
				items[list] = map[string]bool{}
			}
			items[list][string(merge.Encode(part.Field.Value))] = true
		}
	}
	done := map[string]bool{}
	for _, part := range parts {
		at, own := to.child(part.at), items[part.at.String()]
		if done[at.String()] || e.Append && own == nil {
			continue
		}
		done[at.String()] = true
		want := enforcedContent(at.path.get(spec), own)
		enforcement.Wrote(part.Enforced, at.String(), func(doc *document.Document) bool {
			got := enforcedContent(at.path.get(document.Read[any](doc, nil)), own)
			if object, isObject := want.(map[string]any); isObject && len(object) == 0 {
				// An empty object only has to be there, since fields may stand beside the enforced ones.
				_, isObject = got.(map[string]any)
				return isObject
			}
			return merge.Equal(got, want)
		})
	}
}

// enforcedContent returns a field's content. Of a list that others may add to, it returns only these items, in their order.
func enforcedContent(content any, items map[string]bool) any {
	if items == nil {
		return content
	}
	list, _ := content.([]any)
	return slices.DeleteFunc(slices.Clone(list), func(item any) bool { return !items[string(merge.Encode(item))] })
}
