// Package diff finds the fields in which two objects differ, and puts them in a form that is safe to show: files are
// decoded, and credentials masked.
package diff

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"capivara.dev/capivara/internal/fieldpath"
)

// Change is one field that differs. From or To is nil where the field is absent.
type Change struct {
	// Object is the kind of the object that has the field.
	Object string `json:"object"`
	// Path names the items of a list by their name or path, where they have one.
	Path string `json:"path"`
	From any    `json:"from"`
	To   any    `json:"to"`
	// Lines is the change as a line diff, unless From and To fit on a line.
	Lines []Line `json:"-"`
}

// Values compares two JSON values that lie at the path in an object of that kind.
func Values(object string, path fieldpath.Path, from, to any) []Change {
	d := differ{object: object}
	d.compare(path, "", from, to)
	return d.changes
}

// anyIndex is the index of an item that is known by its name, and may have moved.
const anyIndex = -1

type differ struct {
	object  string
	changes []Change
}

// compare adds the changes between two values. name is the field's or variable's name, which decides about masking.
func (d *differ) compare(path fieldpath.Path, name string, from, to any) {
	if Equal(from, to) {
		return
	}
	found := len(d.changes)
	if fromMap, toMap, ok := both[map[string]any](from, to); ok {
		d.compareMaps(path, name, fromMap, toMap)
	} else if fromList, toList, ok := both[[]any](from, to); ok {
		d.compareLists(path, name, fromList, toList)
	}
	if len(d.changes) == found {
		d.add(path, name, from, to)
	}
}

// Equal reports whether two JSON values are the same. A null field is an absent one, and 1.0 is 1.
func Equal(a, b any) bool {
	if whole, ok := a.(int64); ok && b == any(float64(whole)) {
		return true
	}
	if whole, ok := b.(int64); ok && a == any(float64(whole)) {
		return true
	}
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		if !ok {
			return false
		}
		for key := range b {
			if _, ok := a[key]; !ok && b[key] != nil {
				return false
			}
		}
		for key := range a {
			if !Equal(a[key], b[key]) {
				return false
			}
		}
		return true
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	}
	return reflect.DeepEqual(a, b)
}

// both reports whether each value is a T or absent.
func both[T any](from, to any) (a, b T, ok bool) {
	a, aOK := from.(T)
	b, bOK := to.(T)
	return a, b, (aOK || from == nil) && (bOK || to == nil)
}

func (d *differ) compareMaps(path fieldpath.Path, name string, from, to map[string]any) {
	for _, key := range sets.List(sets.KeySet(from).Union(sets.KeySet(to))) {
		if key == "content" {
			d.compareContent(path.Child(key), name, from, to)
		} else {
			d.compare(path.Child(key), nameOf(name, key, from, to), from[key], to[key])
		}
	}
}

// compareContent compares two files as the node gets them.
func (d *differ) compareContent(path fieldpath.Path, parentName string, from, to map[string]any) {
	sameEncoding := Equal(from["encoding"], to["encoding"])
	if sameEncoding && Equal(from["content"], to["content"]) {
		return
	}
	if before, after := decodedContent(from), decodedContent(to); !Equal(before, after) {
		d.add(path, nameOf(parentName, "content", from, to), before, after)
	} else if sameEncoding {
		// No other field shows this change, and it still rolls machines.
		d.changes = append(d.changes, Change{Object: d.object, Path: maskPath(path), From: "(some text)", To: "(the same text, encoded in another way)"})
	}
}

func (d *differ) compareLists(path fieldpath.Path, listName string, from, to []any) {
	key := identifyingKey(from, to)
	if key == "" {
		if len(from) == len(to) && !slices.ContainsFunc(slices.Concat(from, to), isScalar) {
			for i := range from {
				d.compare(path.Item(i), listName, from[i], to[i])
			}
		}
		return
	}
	fromNames, fromItems := index(from, key)
	toNames, toItems := index(to, key)
	var keptBefore, keptAfter []any
	for _, name := range fromNames {
		if _, kept := toItems[name]; kept {
			keptBefore = append(keptBefore, name)
		} else {
			d.compareItems(path, listName, key, name, fromItems[name], nil)
		}
	}
	for _, name := range toNames {
		if _, kept := fromItems[name]; kept {
			keptAfter = append(keptAfter, name)
		}
		d.compareItems(path, listName, key, name, fromItems[name], toItems[name])
	}
	if !Equal(keptBefore, keptAfter) {
		d.add(path.NamedItem(anyIndex, "*").Child(key), "", keptBefore, keptAfter)
	}
}

// compareItems shows an added or removed item as one change. A file or a named value is shown field by field.
func (d *differ) compareItems(path fieldpath.Path, listName, key, name string, from, to map[string]any) {
	path = path.NamedItem(anyIndex, name)
	// With the name on both sides, the name is not a change, but it can still decide about masking.
	nameOnly := map[string]any{key: name}
	switch {
	case from != nil && to != nil:
		d.compareMaps(path, listName, from, to)
	case to["content"] != nil || to["value"] != nil:
		d.compareMaps(path, listName, nameOnly, to)
	case from["content"] != nil || from["value"] != nil:
		d.compareMaps(path, listName, from, nameOnly)
	case from == nil:
		d.add(path, listName, nil, to)
	default:
		d.add(path, listName, from, nil)
	}
}

func isScalar(value any) bool {
	_, isMap := value.(map[string]any)
	return !isMap
}

// identifyingKey returns the field that tells the items of both lists apart, if there is one.
func identifyingKey(from, to []any) string {
	for _, key := range []string{"name", "path", "host"} {
		_, fromItems := index(from, key)
		_, toItems := index(to, key)
		if len(fromItems) == len(from) && len(toItems) == len(to) {
			return key
		}
	}
	return ""
}

func index(list []any, key string) ([]string, map[string]map[string]any) {
	var names []string
	items := map[string]map[string]any{}
	for _, item := range list {
		item, _ := item.(map[string]any)
		if name, ok := item[key].(string); ok {
			names = append(names, name)
			items[name] = item
		}
	}
	return names, items
}

func (d *differ) add(path fieldpath.Path, name string, from, to any) {
	from = withFilesDecoded(from)
	to = withFilesDecoded(to)
	change := Change{Object: d.object, Path: maskPath(path), From: masked(name, from), To: masked(name, to)}
	if !fitOnALine(from, to) {
		change.Lines = diffLines(from, to, change.From, change.To)
	}
	d.changes = append(d.changes, change)
}
