package pack

import (
	"slices"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/values"
)

// enforcedPart is an enforced field that an entry writes.
type enforcedPart struct {
	values.Enforced
	// at leads from the entry's value to the field, or to its list if the field is an item.
	at fieldpath.Path
}

// enforcedParts returns those of a variable's enforced fields that the entry writes.
func (e *entry) enforcedParts(v *values.Value) []enforcedPart {
	if len(v.Enforced) == 0 {
		return nil
	}
	var parts []enforcedPart
	fields := e.fieldsOf(e.within.Get(v.Plain))
	for _, enforced := range v.Enforced {
		at := enforced.Field.KeyPath()
		if at.HasPrefix(e.within) && slices.ContainsFunc(fields, at[len(e.within):].HasPrefix) {
			parts = append(parts, enforcedPart{enforced, at[len(e.within):]})
		}
	}
	return parts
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
		for _, first.Field = range (&values.MergeRules{Append: e.Append}).Split(value) {
			parts = append(parts, enforcedPart{first, first.Field.KeyPath()})
		}
	}
	// items has the enforced items of each list in JSON.
	items := map[string]map[string]bool{}
	for _, part := range parts {
		if list := part.at.String(); part.Field.IsItem() {
			if items[list] == nil {
				items[list] = map[string]bool{}
			}
			items[list][string(jsonvalue.Encode(part.Field.Value))] = true
		}
	}
	done := map[string]bool{}
	for _, part := range parts {
		at := to.child(part.at)
		own := items[part.at.String()]
		if done[at.String()] || e.Append && own == nil {
			continue
		}
		done[at.String()] = true
		want := enforcedContent(at.path.Get(spec), own)
		enforcement.Wrote(part.Enforced, at.String(), func(doc *document.Document) bool {
			got := enforcedContent(at.path.Get(document.Read[any](doc, nil)), own)
			if object, isObject := want.(map[string]any); isObject && len(object) == 0 {
				// An empty object only has to be there, since fields may stand beside the enforced ones.
				_, isObject = got.(map[string]any)
				return isObject
			}
			return jsonvalue.Equal(got, want)
		})
	}
}

// enforcedContent returns a field's content. Of a list that others may add to, it returns only these items, in their order.
func enforcedContent(content any, items map[string]bool) any {
	if items == nil {
		return content
	}
	list, _ := content.([]any)
	return slices.DeleteFunc(slices.Clone(list), func(item any) bool { return !items[string(jsonvalue.Encode(item))] })
}
