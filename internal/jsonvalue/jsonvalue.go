// Package jsonvalue compares and measures decoded JSON, and converts between JSON and YAML.
package jsonvalue

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
)

// IsEmpty reports whether value is an empty list, or an object whose fields are all empty. "", 0 and false are not empty.
func IsEmpty(value any) bool { return isEmpty(value, false) }

// IsZero is like [IsEmpty], but null, "", 0 and false count as empty too.
func IsZero(value any) bool { return isEmpty(value, true) }

func isEmpty(value any, zeroIsEmpty bool) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		for _, field := range value {
			if !isEmpty(field, zeroIsEmpty) {
				return false
			}
		}
		return true
	}
	return zeroIsEmpty && (value == nil || reflect.ValueOf(value).IsZero())
}

// Contains reports whether a value, or any value within it, matches.
func Contains(value any, matches func(any) bool) bool {
	object, _ := value.(map[string]any)
	for _, field := range object {
		if Contains(field, matches) {
			return true
		}
	}
	items, _ := value.([]any)
	return matches(value) || slices.ContainsFunc(items, func(item any) bool { return Contains(item, matches) })
}

// Encode returns decoded JSON as text. Equal values give equal text, even if one has 1 where the other has 1.0.
func Encode(value any) []byte {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("a %T is not decoded JSON", value))
	}
	return raw
}

// Equal reports whether two values are the same JSON.
func Equal(a, b any) bool { return bytes.Equal(Encode(a), Encode(b)) }

// Without returns the items that a list lacks. Each of the list's items stands for one that is equal to it, so two
// equal disks stay two.
func Without(items, list []any) []any {
	present := map[string]int{}
	for _, item := range list {
		present[string(Encode(item))]++
	}
	return slices.DeleteFunc(slices.Clone(items), func(item any) bool {
		key := string(Encode(item))
		present[key]--
		return present[key] >= 0
	})
}
