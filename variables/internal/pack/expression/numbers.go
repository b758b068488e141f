package expression

import (
	"errors"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// JSON does not tell 8 from 8.0, and a program sees no schema. So a value of the type number is an int whenever it is
// whole, and the calls that CEL would refuse for that take it as a double.

var (
	arithmetic  = []string{operators.Add, operators.Subtract, operators.Multiply, operators.Divide}
	takeDoubles = slices.Concat(arithmetic, []string{"sum", "sort", "format"})
)

// needsDoubles is false for a call on ints alone, whose overflow must stay an error.
func needsDoubles(function string, args []ref.Val) bool {
	return function == "format" || slices.Contains(takeDoubles, function) && slices.ContainsFunc(args, hasDouble)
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

var errDividesNumber = errors.New("divides a number, and would drop the remainder whenever that is whole; write 2.0 for 2, or use double() or int()")

// mixedArithmetic declares what a program does with an int and a double.
func mixedArithmetic() []cel.EnvOption {
	var options []cel.EnvOption
	for _, operator := range arithmetic {
		options = append(options, cel.Function(operator,
			cel.Overload(operator+"int_double", []*cel.Type{cel.IntType, cel.DoubleType}, cel.DoubleType),
			cel.Overload(operator+"double_int", []*cel.Type{cel.DoubleType, cel.IntType}, cel.DoubleType)))
	}
	return options
}

// checkDivisions takes an expression that was checked twice, with each number as an int and as a double. A division
// whose type differs would give 1 for 3 / 2, and 1.75 for 3.5 / 2.
func checkDivisions(whole, fractional *ast.AST) error {
	for _, division := range ast.MatchDescendants(ast.NavigateAST(whole), ast.FunctionMatcher(operators.Divide)) {
		if whole.GetType(division.ID()).Kind() == types.IntKind && fractional.GetType(division.ID()).Kind() == types.DoubleKind {
			return errDividesNumber
		}
	}
	return nil
}
