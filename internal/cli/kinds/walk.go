package kinds

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"capivara.dev/capivara/internal/fieldpath"
)

// typedValue is a JSON value with the Go type that it is decoded into.
type typedValue struct {
	value any
	path  fieldpath.Path
	// goType is nil for a field that the parent lacks.
	goType reflect.Type
	// parent and key are set if the value is a field of a struct.
	parent reflect.Type
	key    string
	// schemaless is set inside the schemas that a variable's schema nests, which the server stores without validation.
	schemaless bool
}

// checkLeaves calls check for each value that holds no other: scalars, empty lists and objects, unknown fields, values
// of the wrong type, and types that decode themselves.
func (v typedValue) checkLeaves(check func(typedValue) error) (errs []error) {
	for v.goType != nil && v.goType.Kind() == reflect.Pointer {
		v.goType = v.goType.Elem()
	}
	is := func(kind reflect.Kind) bool {
		return v.goType != nil && v.goType.Kind() == kind && !DecodesItself(v.goType)
	}
	object, _ := v.value.(map[string]any)
	list, _ := v.value.([]any)
	switch {
	case len(object) > 0 && is(reflect.Struct):
		for _, key := range slices.Sorted(maps.Keys(object)) {
			field := v.child(object[key], v.path.Child(key), JSONFields(v.goType)[key].Type)
			field.parent = v.goType
			field.key = key
			errs = append(errs, field.checkLeaves(check)...)
		}
	case len(object) > 0 && is(reflect.Map):
		for _, key := range slices.Sorted(maps.Keys(object)) {
			errs = append(errs, v.child(object[key], v.path.Child(key), v.goType.Elem()).checkLeaves(check)...)
		}
	case len(list) > 0 && is(reflect.Slice):
		for i, item := range list {
			errs = append(errs, v.child(item, v.path.Item(i), v.goType.Elem()).checkLeaves(check)...)
		}
	default:
		if err := check(v); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", v.path, err))
		}
	}
	return errs
}

func (v typedValue) child(value any, path fieldpath.Path, goType reflect.Type) typedValue {
	return typedValue{value: value, path: path, goType: goType, schemaless: v.schemaless || isSchemaless(v.parent, v.key)}
}

// isSchemaless reports whether a field holds nested schemas. A test compares it with Cluster API's definitions.
func isSchemaless(parent reflect.Type, key string) bool {
	return parent != nil && parent.Name() == "JSONSchemaProps" &&
		slices.Contains([]string{"properties", "additionalProperties", "items", "allOf", "anyOf", "oneOf", "not"}, key)
}

// DecodesItself reports whether a type, such as a time or a duration, is not written the way it is built.
func DecodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

// fieldsByType caches the results of JSONFields.
var fieldsByType sync.Map

// JSONFields returns a struct's fields by their names in JSON. The caller must not change the map.
func JSONFields(t reflect.Type) map[string]reflect.StructField {
	if cached, ok := fieldsByType.Load(t); ok {
		return cached.(map[string]reflect.StructField)
	}
	fields := map[string]reflect.StructField{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			maps.Copy(fields, JSONFields(field.Type))
		case name != "" && name != "-":
			fields[name] = field
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}
