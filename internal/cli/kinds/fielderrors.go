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

// fieldErrors lists the unknown fields and wrong types in an object. A decoder stops at the first wrong type, and its
// messages name Go types.
func fieldErrors(object map[string]any, into reflect.Type) []error {
	return typedValue{value: object, goType: into}.checkLeaves(checkType)
}

func checkType(v typedValue) error {
	if v.goType == nil && v.schemaless {
		// Cluster API ignores the keywords that it lacks, such as x-kubernetes-list-type.
		return nil
	}
	if v.goType == nil {
		if nearest := suggest.Nearest(v.key, slices.Sorted(maps.Keys(JSONFields(v.parent)))); nearest != "" {
			return fmt.Errorf("unknown field; the nearest is %q", nearest)
		}
		return errors.New("unknown field")
	}
	data, err := json.Marshal(v.value)
	if err == nil {
		err = json.Unmarshal(data, reflect.New(v.goType).Interface())
	}
	switch got, want := reflect.TypeOf(v.value), v.goType; {
	case err == nil || DecodesItself(want):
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
