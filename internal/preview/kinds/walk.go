package kinds

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// typedValue is a JSON value with the Go type that it is decoded into.
type typedValue struct {
	value any
	path  string
	// goType is nil for a field that the parent lacks.
	goType reflect.Type
	// parent and key are set if the value is a field of a struct.
	parent reflect.Type
	key    string
}

// checkLeaves calls check for each value that holds no other: scalars, empty lists and objects, unknown fields, values
// of the wrong type, and types that decode themselves.
func (v typedValue) checkLeaves(check func(typedValue) error) (errs []error) {
	for v.goType != nil && v.goType.Kind() == reflect.Pointer {
		v.goType = v.goType.Elem()
	}
	is := func(kind reflect.Kind) bool {
		return v.goType != nil && v.goType.Kind() == kind && !decodesItself(v.goType)
	}
	object, _ := v.value.(map[string]any)
	list, _ := v.value.([]any)
	switch {
	case len(object) > 0 && is(reflect.Struct):
		fields := jsonFields(v.goType)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			errs = append(errs, typedValue{object[key], Child(v.path, key), fields[key].Type, v.goType, key}.checkLeaves(check)...)
		}
	case len(object) > 0 && is(reflect.Map):
		for _, key := range slices.Sorted(maps.Keys(object)) {
			errs = append(errs, typedValue{value: object[key], path: Child(v.path, key), goType: v.goType.Elem()}.checkLeaves(check)...)
		}
	case len(list) > 0 && is(reflect.Slice):
		for i, item := range list {
			errs = append(errs, typedValue{value: item, path: fmt.Sprintf("%s[%d]", v.path, i), goType: v.goType.Elem()}.checkLeaves(check)...)
		}
	default:
		if err := check(v); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", v.path, err))
		}
	}
	return errs
}

func decodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

func jsonFields(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			maps.Copy(fields, jsonFields(field.Type))
		case name != "" && name != "-":
			fields[name] = field
		}
	}
	return fields
}

var simpleKey = regexp.MustCompile(`^[\w-]+$`)

// Child extends a field's path, with brackets around a key that has dots or slashes of its own.
func Child(path, key string) string {
	switch {
	case !simpleKey.MatchString(key):
		return path + "[" + key + "]"
	case path == "":
		return key
	}
	return path + "." + key
}
