package extract

import (
	"slices"
	"strconv"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
)

// templateSpec is where the paths of a pack start.
var templateSpec = fieldpath.New("spec", "template", "spec")

// operation is one JSON patch of a class, or several in a row that append to the same list. It is converted or kept whole.
type operation struct {
	patch *clusterv1.ClusterClassPatch
	// These lead to it in the class's patches. items holds its indexes in jsonPatches.
	patchIndex, definitionIndex int
	items                       []int

	place
	// run counts the other extensions' patches that stand between inline ones before it. Each run becomes a pack.
	run int
	// followsExtension is true if an extension may have changed the templates by then.
	followsExtension bool
}

// place is a path from the root of some templates. It comes from a JSON pointer, so all its steps are keys, and one
// that ends in "-" appends to a list.
type place struct {
	templates []*template
	path      fieldpath.Path
}

func (o *operation) jsonPatches() []clusterv1.JSONPatch {
	return o.patch.Definitions[o.definitionIndex].JSONPatches[o.items[0] : o.items[len(o.items)-1]+1]
}

func (o *operation) isOfControlPlane(field string) bool {
	return len(o.templates) == 1 && o.templates[0].part == controlPlane && !o.templates[0].machines && slices.Equal(o.path, templateSpec.Child(field))
}

func (o *operation) isConstant() bool {
	return !slices.ContainsFunc(o.jsonPatches(), func(given clusterv1.JSONPatch) bool { return given.Value == nil })
}

// constant returns the value that the operation always writes, or nil.
func (o *operation) constant() any {
	if given := o.jsonPatches()[0]; given.Op != "remove" {
		return jsonvalue.FromRaw(given.Value)
	}
	return nil
}

func (o *operation) makesEmptyParent() bool {
	return !o.appends() && !isIndex(o.lastKey()) && jsonvalue.IsEmpty(o.constant())
}

func (p place) lastKey() string { return p.path[len(p.path)-1].Key }

func (p place) appends() bool { return p.lastKey() == "-" }

// field returns the path of the field that changes, which is the list for an item that is appended.
func (p place) field() fieldpath.Path {
	if p.appends() {
		return p.path.Parent()
	}
	return p.path
}

// String leaves out spec.template.spec.
func (p place) String() string {
	path := withItems(p.field(), nil)
	if path.HasPrefix(templateSpec) && len(path) > len(templateSpec) {
		path = path[len(templateSpec):]
	}
	return path.String()
}

// withItems turns the numbers in a path of keys into the steps to items, except where root has an object.
func withItems(keys fieldpath.Path, root any) fieldpath.Path {
	path := slices.Clone(keys)
	for i, step := range keys {
		if _, isObject := path[:i].Get(root).(map[string]any); isIndex(step.Key) && !isObject {
			path[i].Index, _ = strconv.Atoi(step.Key)
			path[i].IsItem = true
		}
	}
	return path
}

func isIndex(name string) bool {
	_, err := strconv.ParseUint(name, 10, 16)
	return err == nil
}

// overlaps reports whether the order of two changes can matter. All the items of a list count as one, since one change
// can move the others.
func (p place) overlaps(other place) bool {
	for i := range min(len(p.path), len(other.path)) {
		if name := p.path[i].Key; name == "-" || isIndex(name) {
			break
		} else if name != other.path[i].Key {
			return false
		}
	}
	return slices.ContainsFunc(p.templates, func(t *template) bool { return slices.Contains(other.templates, t) })
}

// operationsOf lists the inline operations in the order in which Cluster API applies them. runOf has the run of each inline patch.
func operationsOf(class *clusterv1.ClusterClass, templates []*template) (operations []*operation, runOf map[int]int) {
	runOf = map[int]int{}
	var run int
	var followsExtension, interrupted bool
	for i := range class.Spec.Patches {
		patch := &class.Spec.Patches[i]
		if patch.External != nil {
			if patch.External.GeneratePatchesExtension != "" {
				followsExtension = true
				interrupted = len(runOf) > 0
			}
			continue
		}
		if interrupted {
			run++
			interrupted = false
		}
		runOf[i] = run
		for j, definition := range patch.Definitions {
			selected := slices.DeleteFunc(slices.Clone(templates), func(t *template) bool { return !t.isSelectedBy(definition.Selector) })
			for k, jsonPatch := range definition.JSONPatches {
				if k > 0 && strings.HasSuffix(jsonPatch.Path, "/-") && jsonPatch.Path == definition.JSONPatches[k-1].Path {
					last := operations[len(operations)-1]
					last.items = append(last.items, k)
					continue
				}
				o := &operation{patch: patch, patchIndex: i, definitionIndex: j, items: []int{k}, run: run, followsExtension: followsExtension}
				o.place = place{templates: selected, path: fieldpath.FromPointer(jsonPatch.Path)}
				operations = append(operations, o)
			}
		}
	}
	return operations, runOf
}

// holdsOnly reports whether writing some fields one by one leaves nothing else of a value.
func holdsOnly(value any, fields [][]string) bool {
	if value == nil || slices.ContainsFunc(fields, func(path []string) bool { return len(path) == 0 }) {
		return true
	}
	object, isObject := value.(map[string]any)
	for name, field := range object {
		var below [][]string
		for _, path := range fields {
			if path[0] == name {
				below = append(below, path[1:])
			}
		}
		if len(below) == 0 || !holdsOnly(field, below) {
			return false
		}
	}
	return isObject
}
