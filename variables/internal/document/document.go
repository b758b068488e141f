// Package document holds a template while mutators change it, and writes the difference as one patch.
//
// It works on plain JSON, because decoding into Go types would drop the fields that are newer than those types.
package document

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"capivara.dev/capivara/internal/jsonvalue"
)

// Object is a JSON object.
type Object = map[string]any

// Path leads to a field below a template's spec.template.spec.
type Path []string

// Child returns a longer path.
func (p Path) Child(names ...string) Path { return slices.Concat(p, names) }

func (p Path) String() string { return strings.Join(p, ".") }

// Document is a template's spec. Reads do not see a change until [Document.Commit], so the order of one mutator's
// changes cannot matter. Nothing that a read returns may be modified, since the three states share memory.
type Document struct {
	// decode is called on first use, since many templates are never read.
	decode                       func() (Object, error)
	original, committed, changed Object
	// replaced leads from the template's spec to what a pack has replaced as a whole. It is nil if there is no such thing.
	replaced Path
	err      error
}

// Source cuts a template's spec out of its JSON. Unless whole is true, it takes only spec.template.spec, which is the
// same for all pools of a class, while their labels are not.
func Source(template []byte, whole bool) string {
	if whole {
		return gjson.GetBytes(template, "spec").Raw
	}
	return gjson.GetBytes(template, "spec.template.spec").Raw
}

// New takes what [Source] returned.
func New(source string, whole bool) *Document {
	if source == "" {
		return &Document{}
	} else if !whole {
		source = `{"template":{"spec":` + source + `}}`
	}
	return &Document{decode: sync.OnceValues(func() (spec Object, err error) {
		if utiljson.Unmarshal([]byte(source), &spec) != nil {
			return nil, errors.New("the template's spec is not an object")
		}
		return spec, nil
	})}
}

// Copy returns a document that changes independently. Both share one decoding of the source.
func (d *Document) Copy() *Document { return new(*d) }

// Spec returns the template's spec.
func (d *Document) Spec() Object {
	if d.decode != nil {
		spec, err := d.decode()
		d.Fail(err)
		d.decode, d.original, d.committed, d.changed = nil, spec, spec, spec
	}
	return d.committed
}

// SetSpec replaces the template's spec.
func (d *Document) SetSpec(spec Object) {
	d.Spec()
	d.changed, d.replaced = spec, Path{}
}

// Fail records a fault of the template, as opposed to one of a value. Of several, the one whose text sorts first is
// kept, so that the message does not depend on the order of the reads.
func (d *Document) Fail(err error) {
	if d.err == nil || err != nil && err.Error() < d.err.Error() {
		d.err = err
	}
}

// Failed reports whether a fault was recorded.
func (d *Document) Failed() bool { return d.err != nil }

// Read returns the value at a path, or the zero value where there is none.
func Read[T any](d *Document, at Path) T {
	template, _ := d.Spec()["template"].(Object)
	current := template["spec"]
	for i, name := range at {
		current = As[Object](d, current, at[:i])[name]
	}
	return As[T](d, current, at)
}

// ReadList returns a copy of the list at a path.
func ReadList[T any](d *Document, at Path) []T {
	items := Read[[]any](d, at)
	list := make([]T, len(items))
	for i, item := range items {
		list[i] = As[T](d, item, at)
	}
	return list
}

// As converts a value that was read at a path. Another type fails the document: to write over it would lose what the class put there.
func As[T any](d *Document, value any, at Path) T {
	typed, ok := value.(T)
	if !ok && value != nil {
		d.Fail(fmt.Errorf("the template's %s has the wrong type for its API version; correct the class", cmp.Or(at.String(), "spec.template.spec")))
	}
	return typed
}

// Set replaces the value at a path, and creates missing parents.
func (d *Document) Set(at Path, value any) {
	if !reflect.DeepEqual(Read[any](d, at), value) {
		d.changed, _ = with(d.changed, Path{"template", "spec"}.Child(at...), value).(Object)
		if len(at) == 0 && d.replaced == nil {
			d.replaced = Path{"template", "spec"}
		}
	}
}

func with(parent any, at Path, value any) any {
	if len(at) == 0 {
		return value
	}
	fields, _ := parent.(Object)
	copied := make(Object, len(fields)+1)
	maps.Copy(copied, fields)
	copied[at[0]] = with(fields[at[0]], at[1:], value)
	return copied
}

// Commit makes the changes so far visible to reads.
func (d *Document) Commit() { d.committed = d.changed }

// Patch returns a JSON merge patch for the whole template, or nil if nothing has changed. A merge patch cannot write null,
// as a pack's patch or a Cluster's value may. For such a spec it returns a JSON patch, which starts with a bracket.
func (d *Document) Patch() ([]byte, error) {
	if d.err == nil && d.replaced != nil && jsonvalue.Contains(d.changed, func(value any) bool { return value == nil }) {
		value, _, _ := unstructured.NestedFieldNoCopy(d.changed, d.replaced...)
		return json.Marshal([]Object{{"op": "add", "path": strings.Join(Path{"/spec"}.Child(d.replaced...), "/"), "value": value}})
	}
	changes := difference(d.original, d.changed)
	if d.err != nil || len(changes) == 0 {
		return nil, d.err
	}
	return json.Marshal(Object{"spec": changes})
}

// difference works on decoded objects. The libraries take bytes, which would mean encoding and decoding both sides again.
func difference(before, after Object) Object {
	changes := Object{}
	for name := range before {
		if _, kept := after[name]; !kept {
			changes[name] = nil
		}
	}
	for name, value := range after {
		oldFields, wasObject := before[name].(Object)
		if fields, isObject := value.(Object); isObject && wasObject {
			if below := difference(oldFields, fields); len(below) > 0 {
				changes[name] = below
			}
		} else if !reflect.DeepEqual(before[name], value) {
			changes[name] = value
		}
	}
	return changes
}
