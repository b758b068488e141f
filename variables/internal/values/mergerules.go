package values

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"capivara.dev/capivara/internal/jsonvalue"
)

// MergeRules say how a value merges, and how its fields do. With nil rules, an object merges by key and anything else is replaced.
type MergeRules struct {
	// Replace is true for an object that is replaced as a whole.
	Replace bool `json:"replace,omitempty"`
	// Append is true for a list that gets the stronger list's new items at its end.
	Append bool `json:"append,omitempty"`
	// Keys are the fields that name the items of a list. An item replaces the whole of the weaker item with its name.
	Keys   []string               `json:"keys,omitempty"`
	Fields map[string]*MergeRules `json:"fields,omitempty"`

	// namedItem is the type of the items, if it is a namer.
	namedItem reflect.Type
	// isPointer is true for a field of a built-in variable whose Go type tells an empty value from none.
	isPointer bool
}

// namer is an item whose name is more than its key fields as they are written, for example because they have defaults.
type namer interface{ MergeKey() string }

// MergeRulesOf reads the rules of a built-in variable from the struct tags of its type.
//
// A list is appended to, unless fields of its items have the tag `merge:"key"`. Outside a list, a struct with such
// fields is a reference to something else, and is replaced as a whole. So is a field with the tag `merge:"replace"`.
func MergeRulesOf(t reflect.Type) *MergeRules {
	switch t.Kind() {
	case reflect.Pointer:
		rules := MergeRulesOf(t.Elem())
		if rules != nil {
			rules.isPointer = true
		}
		return rules
	case reflect.Slice:
		rules := &MergeRules{Keys: keysOf(t.Elem())}
		rules.Append = len(rules.Keys) == 0
		if t.Elem().Implements(reflect.TypeFor[namer]()) {
			rules.namedItem = t.Elem()
		}
		return rules
	case reflect.Struct:
		if len(keysOf(t)) > 0 {
			return &MergeRules{Replace: true}
		}
		rules := &MergeRules{Fields: map[string]*MergeRules{}}
		for _, f := range reflect.VisibleFields(t) {
			if name := jsonName(f); name != "" && f.Tag.Get("merge") == "replace" {
				rules.Fields[name] = &MergeRules{Replace: true}
			} else if name != "" {
				rules.Fields[name] = MergeRulesOf(f.Type)
			}
		}
		return rules
	default:
		return nil
	}
}

func keysOf(t reflect.Type) []string {
	if t.Kind() != reflect.Struct {
		return nil
	}
	var keys []string
	for _, f := range reflect.VisibleFields(t) {
		if f.Tag.Get("merge") == "key" {
			keys = append(keys, jsonName(f))
		}
	}
	return keys
}

func jsonName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return name
}

// Field returns the rules of one field of an object.
func (r *MergeRules) Field(name string) *MergeRules {
	if r == nil {
		return nil
	}
	return r.Fields[name]
}

// MergesKeys reports whether an object here is merged key by key.
func (r *MergeRules) MergesKeys() bool { return r == nil || !r.Replace }

// mergesItems reports whether a list here keeps the weaker list's items.
func (r *MergeRules) mergesItems() bool { return r != nil && (r.Append || len(r.Keys) > 0) }

// nameOf returns what tells an item of a list from the others: its key fields with colons between them, or else the item in JSON.
func (r *MergeRules) nameOf(item any) string {
	if r.Append {
		return string(jsonvalue.Encode(item))
	}
	if r.namedItem != nil {
		typed := reflect.New(r.namedItem).Interface()
		_ = json.Unmarshal(jsonvalue.Encode(item), typed) // An item of the wrong type is refused when the value is validated.
		return typed.(namer).MergeKey()
	}
	object, _ := item.(map[string]any)
	parts := make([]string, len(r.Keys))
	for i, key := range r.Keys {
		parts[i] = fmt.Sprint(object[key])
	}
	return strings.Join(parts, ":")
}
