// Package merge lays one value of a variable over another, and compares values field by field. It works on decoded
// JSON, and never changes its arguments.
package merge

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// Rules say how a value merges, and how its fields do. With nil rules, an object merges by key and anything else is replaced.
type Rules struct {
	// Replace is true for an object that is replaced as a whole.
	Replace bool `json:"replace,omitempty"`
	// Append is true for a list that gets the stronger list's new items at its end.
	Append bool `json:"append,omitempty"`
	// Keys are the fields that name the items of a list. An item replaces the whole of the weaker item with its name.
	Keys   []string          `json:"keys,omitempty"`
	Fields map[string]*Rules `json:"fields,omitempty"`

	// namedItem is the type of the items, if it is a namer.
	namedItem reflect.Type
	// isPointer is true for a field of a built-in variable whose Go type tells an empty value from none.
	isPointer bool
}

// namer is an item whose name is more than its key fields as they are written, for example because they have defaults.
type namer interface{ MergeKey() string }

// ForType reads the rules of a built-in variable from the struct tags of its type.
//
// A list is appended to, unless fields of its items have the tag `merge:"key"`. Outside a list, a struct with such
// fields is a reference to something else, and is replaced as a whole. So is a field with the tag `merge:"replace"`.
func ForType(t reflect.Type) *Rules {
	switch t.Kind() {
	case reflect.Pointer:
		rules := ForType(t.Elem())
		if rules != nil {
			rules.isPointer = true
		}
		return rules
	case reflect.Slice:
		rules := &Rules{Keys: keysOf(t.Elem())}
		rules.Append = len(rules.Keys) == 0
		if t.Elem().Implements(reflect.TypeFor[namer]()) {
			rules.namedItem = t.Elem()
		}
		return rules
	case reflect.Struct:
		if len(keysOf(t)) > 0 {
			return &Rules{Replace: true}
		}
		rules := &Rules{Fields: map[string]*Rules{}}
		for _, f := range reflect.VisibleFields(t) {
			if name := jsonName(f); name != "" && f.Tag.Get("merge") == "replace" {
				rules.Fields[name] = &Rules{Replace: true}
			} else if name != "" {
				rules.Fields[name] = ForType(f.Type)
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
func (r *Rules) Field(name string) *Rules {
	if r == nil {
		return nil
	}
	return r.Fields[name]
}

// MergesKeys reports whether an object here is merged key by key.
func (r *Rules) MergesKeys() bool { return r == nil || !r.Replace }

// MergesItems reports whether a list here keeps the weaker list's items.
func (r *Rules) MergesItems() bool { return r != nil && (r.Append || len(r.Keys) > 0) }

// EmptyDiffersFromUnset reports whether {} here, in a built-in variable, means something else than no value.
func (r *Rules) EmptyDiffersFromUnset() bool { return r != nil && r.isPointer }

// NameOf returns what tells an item of a list from the others: its key fields with colons between them, or else the item in JSON.
func (r *Rules) NameOf(item any) string {
	if r.Append {
		return string(Encode(item))
	}
	if r.namedItem != nil {
		typed := reflect.New(r.namedItem).Interface()
		_ = json.Unmarshal(Encode(item), typed) // An item of the wrong type is refused when the value is validated.
		return typed.(namer).MergeKey()
	}
	object, _ := item.(map[string]any)
	parts := make([]string, len(r.Keys))
	for i, key := range r.Keys {
		parts[i] = fmt.Sprint(object[key])
	}
	return strings.Join(parts, ":")
}

// Encode returns decoded JSON as text. Equal values give equal text, even if one has 1 where the other has 1.0.
func Encode(value any) []byte {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("a %T is not decoded JSON", value))
	}
	return raw
}
