package fieldpath

import (
	"fmt"
	"maps"
	"slices"
)

// Get returns what a value holds at the path, or nil.
func (p Path) Get(value any) any {
	for _, step := range p {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		switch {
		case !step.IsItem:
			value = object[step.Key]
		case step.Index >= 0 && step.Index < len(list):
			value = list[step.Index]
		default:
			return nil
		}
	}
	return value
}

// Field is a field of a value, with its path.
type Field struct {
	Path  Path
	Value any
}

// All is like [Path.Get] for a path with [EachItem]. It returns the fields that are set, each with its own indexes.
func (p Path) All(value any) []Field { return p.allFrom(nil, value) }

func (p Path) allFrom(at Path, value any) []Field {
	each := slices.Index(p, EachItem)
	if each < 0 {
		if field := p.Get(value); field != nil {
			return []Field{{Path: at.Join(p), Value: field}}
		}
		return nil
	}
	var fields []Field
	items, _ := p[:each].Get(value).([]any)
	for i, item := range items {
		fields = append(fields, p[each+1:].allFrom(at.Join(p[:each]).Item(i), item)...)
	}
	return fields
}

// Set returns a copy of root that has a value at the path. It makes missing parents, and shares all but the parents with
// root. An index may be one past the end of its list. The error starts with the path of the parent that is in the way.
func (p Path) Set(root, value any) (any, error) { return p.setFrom(0, root, value) }

func (p Path) setFrom(depth int, parent, value any) (any, error) {
	if depth == len(p) {
		return value, nil
	}
	step := p[depth]
	var err error
	if step.IsItem {
		list, isList := parent.([]any)
		if !isList && parent != nil {
			return nil, fmt.Errorf("%s is not a list", p[:depth])
		}
		if step.Index > len(list) {
			return nil, fmt.Errorf("%s has %d items, so item %d would leave a gap", p[:depth], len(list), step.Index)
		}
		copied := make([]any, max(len(list), step.Index+1))
		copy(copied, list)
		copied[step.Index], err = p.setFrom(depth+1, copied[step.Index], value)
		return copied, err
	}
	object, isObject := parent.(map[string]any)
	if !isObject && parent != nil {
		return nil, fmt.Errorf("%s is not an object", p[:depth])
	}
	copied := make(map[string]any, len(object)+1)
	maps.Copy(copied, object)
	copied[step.Key], err = p.setFrom(depth+1, object[step.Key], value)
	return copied, err
}
