package values

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
)

// Field is a part of a value that comes from one layer as a whole: a scalar, an item of a list that merges, an object
// or a list that is replaced, or {} or [].
type Field struct {
	Path fieldpath.Path
	// Name is Path as it continues the variable's name, as in ".taints[gpu:NoSchedule]" or ".servers[0]".
	Name  string
	Value any
	// id is the same for this field in every value of the variable, wherever it stands in a list.
	id string
}

// Split returns all fields of a value, with the keys of each object in order.
func (r *MergeRules) Split(value any) []Field { return r.split(Field{Value: value}) }

func (r *MergeRules) split(at Field) []Field {
	var fields []Field
	if object, _ := at.Value.(map[string]any); len(object) > 0 && r.MergesKeys() {
		for _, name := range slices.Sorted(maps.Keys(object)) {
			fields = append(fields, r.Field(name).split(at.key(name, object[name]))...)
		}
	} else if list, _ := at.Value.([]any); len(list) > 0 && r.mergesItems() {
		for i, item := range list {
			fields = append(fields, at.item(r, i, item))
		}
	} else if at.Value != nil || at.Name != "" {
		fields = append(fields, at)
	}
	return fields
}

func (f Field) key(name string, value any) Field {
	return f.below(fieldpath.New(name), name, value)
}

func (f Field) item(list *MergeRules, index int, value any) Field {
	name := list.nameOf(value)
	if list.Append {
		return f.below(fieldpath.New().Item(index), name, value)
	}
	return f.below(fieldpath.New().NamedItem(index, name), name, value)
}

func (f Field) below(step fieldpath.Path, id string, value any) Field {
	return Field{Path: f.Path.Join(step), Name: f.Name + step.Suffix(), Value: value, id: f.id + strconv.Quote(id)}
}

// IsAt reports whether the field has a name, or lies below what has.
func (f Field) IsAt(name string) bool {
	rest, found := strings.CutPrefix(f.Name, name)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// fieldIndex holds the fields of one value, to compare them with those of another.
type fieldIndex map[string]Field

// index returns the fields of a value.
func (r *MergeRules) index(value any) fieldIndex {
	index := fieldIndex{}
	for _, f := range r.Split(value) {
		index[f.id] = f
	}
	return index
}

// holds reports whether the value has the same field with the same content.
func (i fieldIndex) holds(f Field) bool {
	own, found := i[f.id]
	return found && jsonvalue.Equal(own.Value, f.Value)
}

// decides reports whether the value sets the same field, or opts out of it.
func (i fieldIndex) decides(f Field) bool {
	for id := range i {
		if strings.HasPrefix(f.id, id) {
			return true
		}
	}
	return false
}

// IsItem reports whether the field is an item of a list. No field lies inside an item.
func (f Field) IsItem() bool { return f.Path.HasItem() }

// KeyPath returns the path of the field, or that of its list if it is an item.
func (f Field) KeyPath() fieldpath.Path {
	if f.IsItem() {
		return f.Path.Parent()
	}
	return f.Path
}

// AddTo puts content into the field's place in a value, which it changes and returns. An item goes to the end of its list.
func (f Field) AddTo(value, content any) any {
	if len(f.Path) == 0 {
		return content
	}
	if f.Path[0].IsItem {
		list, _ := value.([]any)
		return append(list, content)
	}
	object, isObject := value.(map[string]any)
	if !isObject {
		object = map[string]any{}
	}
	object[f.Path[0].Key] = Field{Path: f.Path[1:]}.AddTo(object[f.Path[0].Key], content)
	return object
}
