package expression

import (
	"errors"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"k8s.io/utils/ptr"
)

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

// numberFinder follows a number through the calls that hide it from [checkDivisions]: those that mix it with a literal,
// and an index into an object.
type numberFinder struct {
	tree *ast.AST
	// schemas are those of self and vars.
	schemas map[string]props
}

func (f numberFinder) dividesNumber() bool {
	divisions := ast.MatchDescendants(ast.NavigateAST(f.tree), ast.FunctionMatcher(operators.Divide))
	return slices.ContainsFunc(divisions, func(division ast.NavigableExpr) bool { return f.isNumber(division) })
}

// isNumber reports whether a result is an int or a double, depending on a value.
func (f numberFinder) isNumber(e ast.Expr) bool {
	switch call := e.AsCall(); call.FunctionName() {
	case operators.Add, operators.Subtract, operators.Multiply, operators.Divide, operators.Negate, overloads.TypeConvertDyn:
		return f.tree.GetType(e.ID()).Kind() != types.DoubleKind && slices.ContainsFunc(call.Args(), f.isNumber)
	case operators.Conditional:
		return slices.ContainsFunc(call.Args()[1:], f.isNumber)
	case "or", "orValue", "value":
		return f.isNumber(call.Target()) || slices.ContainsFunc(call.Args(), f.isNumber)
	}
	return f.schemaOf(e).Type == "number"
}

// schemaOf knows only fields and items of self and vars.
func (f numberFinder) schemaOf(e ast.Expr) props {
	var parent props
	var name string
	switch call := e.AsCall(); {
	case e.Kind() == ast.SelectKind:
		parent = f.schemaOf(e.AsSelect().Operand())
		name = e.AsSelect().FieldName()
	case slices.Contains([]string{operators.Index, operators.OptIndex, operators.OptSelect}, call.FunctionName()):
		key, _ := call.Args()[1].AsLiteral().(types.String)
		parent = f.schemaOf(call.Args()[0])
		name = string(key)
	default:
		return f.schemas[e.AsIdent()]
	}
	if field, found := parent.Properties[name]; found {
		return field
	}
	return ptr.Deref(parent.Items, ptr.Deref(parent.AdditionalProperties, props{}))
}
