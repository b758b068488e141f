package expression

import (
	"regexp"
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// JSON does not tell 8 from 8.0, and a program sees no schema. So a value of the type number is an int whenever it is
// whole, and the calls that CEL would refuse for that take it as a double.

// sortBy is what that macro calls, with the list and its keys.
const sortBy = "@sortByAssociatedKeys"

var (
	arithmetic  = []string{operators.Add, operators.Subtract, operators.Multiply, operators.Divide}
	takeDoubles = slices.Concat(arithmetic, []string{"sum", "sort", sortBy, "format"})
)

// needsDoubles is false for a call on ints alone, whose overflow must stay an error.
func needsDoubles(function string, args []ref.Val) bool {
	return function == "format" || slices.Contains(takeDoubles, function) && slices.ContainsFunc(args, hasDouble)
}

// clauses matches each clause of a format. The group is its verb.
var clauses = regexp.MustCompile(`%(?:\.[0-9]*)?(.)`)

// withDoubles converts those arguments of a call that must be doubles.
func withDoubles(function string, args []ref.Val) []ref.Val {
	switch function {
	case sortBy:
		return slices.Concat(args[:1], asDoubles(args[1:]))
	case "format":
		format, _ := args[0].(types.String)
		items := itemsOf(args[1])
		taking := slices.DeleteFunc(clauses.FindAllStringSubmatch(string(format), -1), func(clause []string) bool { return clause[1] == "%" })
		for i, clause := range taking[:min(len(taking), len(items))] {
			if whole, isInt := items[i].(types.Int); isInt && (clause[1] == "f" || clause[1] == "e") {
				items[i] = types.Double(whole)
			}
		}
		return []ref.Val{args[0], types.NewRefValList(types.DefaultTypeAdapter, items)}
	}
	return asDoubles(args)
}

func hasDouble(value ref.Val) bool {
	return value.Type() == types.DoubleType || slices.ContainsFunc(itemsOf(value), hasDouble)
}

func asDoubles(values []ref.Val) []ref.Val {
	converted := slices.Clone(values)
	for i, value := range values {
		switch value := value.(type) {
		case types.Int:
			converted[i] = types.Double(value)
		case traits.Lister:
			converted[i] = types.NewRefValList(types.DefaultTypeAdapter, asDoubles(itemsOf(value)))
		}
	}
	return converted
}

func itemsOf(value ref.Val) []ref.Val {
	var items []ref.Val
	if list, isList := value.(traits.Lister); isList {
		for iterator := list.Iterator(); iterator.HasNext() == types.True; {
			items = append(items, iterator.Next())
		}
	}
	return items
}
