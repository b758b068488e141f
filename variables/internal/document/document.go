// Package document holds a template while mutators change it, and writes the difference as one patch.
//
// It works on plain JSON, because decoding into Go types would drop the fields that are newer than those types.
package document

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/tidwall/gjson"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
)

// Object is a JSON object.
type Object = map[string]any

// templateSpec leads from a template's spec to where the paths of reads and writes start.
var templateSpec = fieldpath.New("template", "spec")

// Document is a template's spec. Reads do not see a change until [Document.Commit], so the order of one mutator's
// changes cannot matter. Nothing that a read returns may be modified, since the three states share memory.
type Document struct {
	// decode is called on first use, since many templates are never read.
	decode                       func() (Object, error)
	original, committed, changed Object
	// replaced leads from the template's spec to what a pack has replaced as a whole. It is nil if there is no such thing.
	replaced fieldpath.Path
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
		d.decode = nil
		d.original, d.committed, d.changed = spec, spec, spec
	}
	return d.committed
}

// SetSpec replaces the template's spec.
func (d *Document) SetSpec(spec Object) {
	d.Spec()
	d.changed = spec
	d.replaced = fieldpath.Path{}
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

// Read returns the value at a path of keys below spec.template.spec, or the zero value where there is none.
func Read[T any](d *Document, at fieldpath.Path) T {
	template, _ := d.Spec()["template"].(Object)
	current := template["spec"]
	for i, step := range at {
		current = As[Object](d, current, at[:i])[step.Key]
	}
	return As[T](d, current, at)
}

// ReadList returns a copy of the list at a path.
func ReadList[T any](d *Document, at fieldpath.Path) []T {
	items := Read[[]any](d, at)
	list := make([]T, len(items))
	for i, item := range items {
		list[i] = As[T](d, item, at)
	}
	return list
}

// As converts a value that was read at a path. Another type fails the document: to write over it would lose what the class put there.
func As[T any](d *Document, value any, at fieldpath.Path) T {
	typed, ok := value.(T)
	if !ok && value != nil {
		d.Fail(fmt.Errorf("the template's %s has the wrong type for its API version; correct the class", cmp.Or(at.String(), "spec.template.spec")))
	}
	return typed
}

// Set replaces the value at a path, and creates missing parents.
func (d *Document) Set(at fieldpath.Path, value any) {
	if reflect.DeepEqual(Read[any](d, at), value) {
		return
	}
	changed, err := templateSpec.Join(at).Set(d.changed, value)
	if err != nil && !d.Failed() {
		d.Fail(fmt.Errorf("the template's spec.%w; correct the class", err))
	}
	d.changed, _ = changed.(Object)
	if len(at) == 0 && d.replaced == nil {
		d.replaced = templateSpec
	}
}

// Commit makes the changes so far visible to reads.
func (d *Document) Commit() { d.committed = d.changed }

// Patch returns a JSON merge patch for the whole template, or nil if nothing has changed. A merge patch cannot write null,
// as a pack's patch or a Cluster's value may. For such a spec it returns a JSON patch, which starts with a bracket.
func (d *Document) Patch() ([]byte, error) {
	if d.err == nil && d.replaced != nil && jsonvalue.Contains(d.changed, func(value any) bool { return value == nil }) {
		return json.Marshal([]Object{{"op": "add", "path": "/spec" + d.replaced.Pointer(), "value": d.replaced.Get(d.changed)}})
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
