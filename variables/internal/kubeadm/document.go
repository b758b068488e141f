package kubeadm

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// object is a JSON object. The editor works on plain JSON, so that fields which it does not know survive.
type object = map[string]any

// location is a path in a template's spec.
type location []string

func (l location) child(names ...string) location { return slices.Concat(l, names) }

func (l location) String() string { return strings.Join(l, ".") }

// document is a template's spec as the class made it, and the changes to it as a JSON merge patch.
type document struct {
	original object
	changes  object
	// err is the first field that had an unexpected type. Writing over it would lose what the class put there.
	err error
}

func newDocument(spec string) (*document, error) {
	d := &document{changes: object{}}
	if spec == "" {
		return d, nil
	}
	decoder := json.NewDecoder(strings.NewReader(spec))
	decoder.UseNumber()
	if err := decoder.Decode(&d.original); err != nil {
		return nil, errors.New("the template's spec.template.spec is not an object")
	}
	return d, nil
}

// read returns the class's value at a location, or the zero value where it has none.
func read[T any](d *document, at location) T {
	var current any = d.original
	for i, name := range at {
		current = as[object](d, current, at[:i])[name]
	}
	return as[T](d, current, at)
}

func as[T any](d *document, value any, at location) T {
	typed, ok := value.(T)
	if !ok && value != nil && d.err == nil {
		d.err = fmt.Errorf("the template's %s has the wrong type for its API version; correct the class", at)
	}
	return typed
}

// readList returns a copy of the class's list, with each item checked to be a T.
func readList[T any](d *document, at location) []T {
	items := read[[]any](d, at)
	list := make([]T, len(items))
	for i, item := range items {
		list[i] = as[T](d, item, at)
	}
	return list
}

// set changes a field, unless the class already has that value there.
func (d *document) set(at location, value any) {
	if reflect.DeepEqual(read[any](d, at), value) {
		return
	}
	parent := d.changes
	for _, name := range at[:len(at)-1] {
		child, ok := parent[name].(object)
		if !ok {
			child = object{}
			parent[name] = child
		}
		parent = child
	}
	parent[at[len(at)-1]] = value
}

// patch returns the merge patch for the whole template, or nil when nothing changes.
func (d *document) patch() ([]byte, error) {
	if d.err != nil || len(d.changes) == 0 {
		return nil, d.err
	}
	return json.Marshal(object{"spec": object{"template": object{"spec": d.changes}}})
}

func jsonList[T any](items []T) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	return list
}

// withoutEmpty drops empty strings, which v1beta2 refuses.
func withoutEmpty(entry object) object {
	for name, value := range entry {
		if value == "" {
			delete(entry, name)
		}
	}
	return entry
}

func text(entry object, name string) string {
	s, _ := entry[name].(string)
	return s
}
