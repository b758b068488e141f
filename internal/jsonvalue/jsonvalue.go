// Package jsonvalue answers questions about decoded JSON, and writes it for readers of YAML.
package jsonvalue

import (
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
