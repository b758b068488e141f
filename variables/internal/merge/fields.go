package merge

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Field is a part of a value that comes from one layer as a whole: a scalar, an item of a list that merges, an object
// or a list that is replaced, or {} or [].
type Field struct {
	// Name continues the variable's name, as in ".taints[gpu:NoSchedule]" or ".servers[0]". It quotes only
	// keys and the names of items.
	Name string
	// Steps lead to the field in its value. Each is a key or an index.
	Steps []Step
	Value any
	// id is the same for this field in every value of the variable, wherever it stands in a list.
	id string
}

// Step goes into an object by Key, or into a list by Index if Key is nil.
type Step struct {
	Key   *string
	Index int
}

// Split returns all fields of a value, with the keys of each object in order.
func (r *Rules) Split(value any) []Field { return r.split(Field{Value: value}) }

func (r *Rules) split(at Field) []Field {
	var fields []Field
	if object, _ := at.Value.(map[string]any); len(object) > 0 && r.MergesKeys() {
		for _, name := range slices.Sorted(maps.Keys(object)) {
			fields = append(fields, r.Field(name).split(at.key(name, object[name]))...)
		}
	} else if list, _ := at.Value.([]any); len(list) > 0 && r.MergesItems() {
		for i, item := range list {
			fields = append(fields, at.item(r, i, item))
		}
	} else if at.Value != nil || at.Name != "" {
		fields = append(fields, at)
	}
	return fields
}

var plainKey = regexp.MustCompile(`^[A-Za-z0-9_][-A-Za-z0-9_]*$`)

// KeyName returns a key as it stands in a field's name: .key, or ["a.b/c"].
func KeyName(key string) string {
	if plainKey.MatchString(key) {
		return "." + key
	}
	return fmt.Sprintf("[%q]", key)
}

func (f Field) key(name string, value any) Field {
	return Field{Name: f.Name + KeyName(name), Steps: append(slices.Clip(f.Steps), Step{Key: &name}), Value: value, id: f.id + strconv.Quote(name)}
}

func (f Field) item(list *Rules, index int, value any) Field {
	name := list.NameOf(value)
	shown := name
	if list.Append {
		shown = strconv.Itoa(index)
	}
	return Field{Name: f.Name + "[" + shown + "]", Steps: append(slices.Clip(f.Steps), Step{Index: index}), Value: value, id: f.id + strconv.Quote(name)}
}

// Keys returns the steps that lead to the field, or to its list if it is an item.
func (f Field) Keys() []string {
	var keys []string
	for _, step := range f.Steps {
		if step.Key != nil {
			keys = append(keys, *step.Key)
		}
	}
	return keys
}

// IsAt reports whether the field has a name, or lies below what has.
func (f Field) IsAt(name string) bool {
	rest, found := strings.CutPrefix(f.Name, name)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// In returns what a value of the same shape holds in the field's place, or nil.
func (f Field) In(value any) any {
	for _, step := range f.Steps {
		if object, isObject := value.(map[string]any); isObject && step.Key != nil {
			value = object[*step.Key]
		} else if list, _ := value.([]any); step.Key == nil && step.Index < len(list) {
			value = list[step.Index]
		} else {
			return nil
		}
	}
	return value
}

// Index holds the fields of one value, to compare them with those of another.
type Index map[string]Field

// Index returns the fields of a value.
func (r *Rules) Index(value any) Index {
	index := Index{}
	for _, f := range r.Split(value) {
		index[f.id] = f
	}
	return index
}

// Holds reports whether the value has the same field with the same content.
func (i Index) Holds(f Field) bool {
	own, found := i[f.id]
	return found && Equal(own.Value, f.Value)
}

// Decides reports whether the value sets the same field, or opts out of it.
func (i Index) Decides(f Field) bool {
	for id := range i {
		if strings.HasPrefix(f.id, id) {
			return true
		}
	}
	return false
}

// Find returns the value's own field in the same place, whatever it holds.
func (i Index) Find(f Field) (Field, bool) {
	own, found := i[f.id]
	return own, found
}

// IsItem reports whether the field is an item of a list.
func (f Field) IsItem() bool { return len(f.Steps) > 0 && f.Steps[len(f.Steps)-1].Key == nil }

// AddTo puts content into the field's place in a value, which it changes and returns. An item goes to the end of its list.
func (f Field) AddTo(value, content any) any {
	if len(f.Steps) == 0 {
		return content
	}
	if f.Steps[0].Key == nil {
		list, _ := value.([]any)
		return append(list, content)
	}
	object, isObject := value.(map[string]any)
	if !isObject {
		object = map[string]any{}
	}
	object[*f.Steps[0].Key] = Field{Steps: f.Steps[1:]}.AddTo(object[*f.Steps[0].Key], content)
	return object
}
