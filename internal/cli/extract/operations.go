package extract

import (
	"slices"
	"strconv"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// templateSpec is where the paths of a pack start.
var templateSpec = []string{"spec", "template", "spec"}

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

// place is a path from the root of some templates. A path that ends in "-" appends to a list.
type place struct {
	templates []*template
	path      []string
}

func (o *operation) jsonPatches() []clusterv1.JSONPatch {
	return o.patch.Definitions[o.definitionIndex].JSONPatches[o.items[0] : o.items[len(o.items)-1]+1]
}

func (o *operation) isOfControlPlane(field string) bool {
	below, _ := cutPrefix(o.path, templateSpec)
	return len(o.templates) == 1 && o.templates[0].part == controlPlane && !o.templates[0].machines && slices.Equal(below, []string{field})
}

func (o *operation) isConstant() bool {
	return !slices.ContainsFunc(o.jsonPatches(), func(given clusterv1.JSONPatch) bool { return given.Value == nil })
}

// constant returns the value that the operation always writes, or nil.
func (o *operation) constant() (value any) {
	if given := o.jsonPatches()[0]; given.Value != nil && given.Op != "remove" {
		_ = utiljson.Unmarshal(given.Value.Raw, &value) // Cluster API has accepted the class.
	}
	return value
}

func (o *operation) makesEmptyParent() bool {
	return !o.appends() && !isIndex(o.path[len(o.path)-1]) && isEmptyParent(o.constant())
}

func (p place) appends() bool { return p.path[len(p.path)-1] == "-" }

// String leaves out spec.template.spec.
func (p place) String() string {
	if below, found := cutPrefix(p.path, templateSpec); found && len(below) > 0 {
		return strings.TrimSuffix(strings.Join(below, "."), ".-")
	}
	return strings.Join(p.path, ".")
}

func cutPrefix(path, prefix []string) (rest []string, found bool) {
	if len(path) < len(prefix) || !slices.Equal(path[:len(prefix)], prefix) {
		return nil, false
	}
	return path[len(prefix):], true
}

func isIndex(name string) bool {
	_, err := strconv.ParseUint(name, 10, 16)
	return err == nil
}

// overlaps reports whether the order of two changes can matter. All the items of a list count as one, since one change
// can move the others.
func (p place) overlaps(other place) bool {
	for i := range min(len(p.path), len(other.path)) {
		if name := p.path[i]; name == "-" || isIndex(name) {
			break
		} else if name != other.path[i] {
			return false
		}
	}
	return slices.ContainsFunc(p.templates, func(t *template) bool { return slices.Contains(other.templates, t) })
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// operationsOf lists the inline operations in the order in which Cluster API applies them. runOf has the run of each inline patch.
func operationsOf(class *clusterv1.ClusterClass, templates []*template) (operations []*operation, runOf map[int]int) {
	runOf = map[int]int{}
	var run int
	var followsExtension, interrupted bool
	for i := range class.Spec.Patches {
		patch := &class.Spec.Patches[i]
		if patch.External != nil {
			if patch.External.GeneratePatchesExtension != "" {
				followsExtension, interrupted = true, len(runOf) > 0
			}
			continue
		}
		if interrupted {
			run, interrupted = run+1, false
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
				o.templates = selected
				for name := range strings.SplitSeq(strings.TrimPrefix(jsonPatch.Path, "/"), "/") {
					o.path = append(o.path, unescapePointer.Replace(name))
				}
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

// isEmptyParent reports whether a value is an empty list, or objects with nothing else in them.
func isEmptyParent(value any) bool {
	list, isList := value.([]any)
	object, isObject := value.(map[string]any)
	for _, field := range object {
		isObject = isObject && isEmptyParent(field)
	}
	return isList && len(list) == 0 || isObject
}
