package kinds

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"capivara.dev/capivara/internal/suggest"
)

// fieldErrors explains a failed decoding field by field, because a decoder stops at the first wrong type and names Go
// types. If it finds nothing, it returns the decoder's own error.
func fieldErrors(object map[string]any, into reflect.Type, decodeErr error) []error {
	if errs := (typedValue{value: object, goType: into}).checkLeaves(checkType); len(errs) > 0 {
		return errs
	}
	return []error{decodeErr}
}

func checkType(v typedValue) error {
	if v.goType == nil {
		if nearest := suggest.Nearest(v.key, slices.Sorted(maps.Keys(jsonFields(v.parent)))); nearest != "" {
			return fmt.Errorf("unknown field; the nearest is %q", nearest)
		}
		return errors.New("unknown field")
	}
	data, err := json.Marshal(v.value)
	if err == nil {
		err = json.Unmarshal(data, reflect.New(v.goType).Interface())
	}
	switch got, want := reflect.TypeOf(v.value), v.goType; {
	case err == nil || decodesItself(want):
		return err
	case want.Kind() == reflect.String && got.Kind() != reflect.Map && got.Kind() != reflect.Slice:
		return fmt.Errorf("must be a string, not %s; put it in quotes", describe(got))
	case describe(want) == describe(got):
		return errors.New("the value is out of range or malformed")
	default:
		return fmt.Errorf("must be %s, not %s", describe(want), describe(got))
	}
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
