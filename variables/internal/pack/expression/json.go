package expression

import (
	"errors"
	"fmt"
	"math"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"capivara.dev/capivara/internal/jsonvalue"
)

// toJSON converts a result. CEL's own conversion would make a float of every integer, and a string of a large one.
func toJSON(value ref.Val) (any, error) {
	switch value := value.(type) {
	case types.Bool, types.String, types.Int:
		return value.Value(), nil
	case types.Uint:
		return toJSON(value.ConvertToType(types.IntType))
	case types.Double:
		if math.IsInf(float64(value), 0) || math.IsNaN(float64(value)) {
			return nil, errors.New("the result holds a number that is not finite")
		}
		if jsonvalue.ExceedsInt64(float64(value)) {
			return nil, errors.New("the result holds a number of 2^63 or more, which would be rounded; use a string")
		}
		return float64(value), nil
	case traits.Mapper:
		return objectToJSON(value)
	case traits.Lister:
		list := []any{}
		for items := value.Iterator(); items.HasNext() == types.True; {
			item, err := toJSON(items.Next())
			if err != nil {
				return nil, err
			}
			list = append(list, item)
		}
		return list, nil
	}
	return nil, fmt.Errorf("the result holds a value of the type %s, and a template takes only strings, numbers, booleans, lists and objects", value.Type().TypeName())
}

func objectToJSON(value traits.Mapper) (any, error) {
	object := map[string]any{}
	// In order, so that the first error is the same on every call.
	for keys := (orderedMap{value}).Iterator(); keys.HasNext() == types.True; {
		key, isString := keys.Next().(types.String)
		if !isString {
			return nil, errors.New("the result holds a map whose keys are not strings")
		}
		field, err := toJSON(value.Get(key))
		if err != nil {
			return nil, err
		}
		object[string(key)] = field
	}
	return object, nil
}

// literalsOf returns a literal, or the fields of a map that are literals. It returns nil for anything else.
func literalsOf(e ast.Expr) any {
	switch e.Kind() {
	case ast.LiteralKind:
		value, _ := toJSON(e.AsLiteral()) // What JSON cannot hold is in no result.
		return value
	case ast.MapKind:
		object := map[string]any{}
		for _, entry := range e.AsMap().Entries() {
			if key, isName := entry.AsMapEntry().Key().AsLiteral().(types.String); isName {
				object[string(key)] = literalsOf(entry.AsMapEntry().Value())
			}
		}
		return object
	default:
		return nil
	}
}
