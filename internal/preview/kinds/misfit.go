package kinds

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"capivara.dev/capivara/internal/suggest"
)

// misfits explains a failed decoding field by field: a decoder stops at the first wrong type, and names Go types.
// If it finds nothing, the decoder's own error stands.
func misfits(value any, into reflect.Type, path string, fallback error) []error {
	if errs := findMisfits(value, into, path); len(errs) > 0 {
		return errs
	}
	return []error{fallback}
}

func findMisfits(value any, into reflect.Type, path string) []error {
	for into.Kind() == reflect.Pointer {
		into = into.Elem()
	}
	custom := reflect.PointerTo(into).Implements(reflect.TypeFor[json.Unmarshaler]())
	object, isObject := value.(map[string]any)
	list, isList := value.([]any)

	var errs []error
	switch {
	case !custom && isObject && into.Kind() == reflect.Struct:
		fields := jsonFields(into)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if field, ok := fields[key]; ok {
				errs = append(errs, findMisfits(object[key], field.Type, Child(path, key))...)
			} else {
				errs = append(errs, unknownField(Child(path, key), key, slices.Sorted(maps.Keys(fields))))
			}
		}
	case !custom && isObject && into.Kind() == reflect.Map:
		for _, key := range slices.Sorted(maps.Keys(object)) {
			errs = append(errs, findMisfits(object[key], into.Elem(), Child(path, key))...)
		}
	case !custom && isList && into.Kind() == reflect.Slice:
		for i, item := range list {
			errs = append(errs, findMisfits(item, into.Elem(), fmt.Sprintf("%s[%d]", path, i))...)
		}
	default:
		data, err := json.Marshal(value)
		if err == nil {
			err = json.Unmarshal(data, reflect.New(into).Interface())
		}
		if err != nil && custom {
			errs = append(errs, fmt.Errorf("%s: %w", path, err))
		} else if err != nil {
			errs = append(errs, wrongType(path, value, into))
		}
	}
	return errs
}

func unknownField(path, key string, valid []string) error {
	if nearest := suggest.Nearest(key, valid); nearest != "" {
		return fmt.Errorf("%s: unknown field; the nearest is %q", path, nearest)
	}
	return fmt.Errorf("%s: unknown field", path)
}

func wrongType(path string, value any, want reflect.Type) error {
	got := reflect.TypeOf(value)
	if want.Kind() == reflect.String && got.Kind() != reflect.Map && got.Kind() != reflect.Slice {
		return fmt.Errorf("%s: must be a string, not %s; put it in quotes", path, describe(got))
	}
	if describe(want) == describe(got) {
		return fmt.Errorf("%s: the value is out of range or malformed", path)
	}
	return fmt.Errorf("%s: must be %s, not %s", path, describe(want), describe(got))
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.Float32, reflect.Float64:
		return "a decimal number"
	default:
		return "a whole number"
	}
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
