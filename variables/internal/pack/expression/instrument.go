package expression

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// Authors cannot call these two functions, since a name cannot start with @.
const (
	orderedName = "@ordered"
	literalName = "@literal"
)

var (
	sameType = cel.TypeParamType("T")

	// orderedFunction makes a loop visit a map's keys in order. CEL's order is random, so a list made from a map would
	// differ from call to call, and roll machines each time.
	orderedFunction = cel.Function(orderedName, cel.Overload(orderedName, []*cel.Type{sameType}, sameType, cel.UnaryBinding(func(value ref.Val) ref.Val {
		if mapper, isMap := value.(traits.Mapper); isMap {
			return inOrder(mapper)
		}
		return value
	})))

	// literalFunction does nothing, but a call costs as much as its argument is large. CEL charges a constant for a
	// literal, so nested ones could double a value many times at almost no cost.
	literalFunction = cel.Function(literalName, cel.Overload(literalName, []*cel.Type{sameType}, sameType, cel.UnaryBinding(func(value ref.Val) ref.Val { return value })))
)

// instrument wraps the range of each loop in orderedFunction, and each list or map literal in literalFunction. It
// wraps arithmetic in dyn(), since CEL takes self * 2 for an int, and would then refuse a double. So it does a regular
// expression, since CEL replaces a call that has a literal one, and interceptCalls would not see it.
func instrument(tree *ast.AST) {
	factory := ast.NewExprFactory()
	nextID := ast.MaxID(tree)
	wrap := func(function string, e ast.Expr) {
		inner := factory.NewUnspecifiedExpr(nextID)
		nextID++
		inner.SetKindCase(e)
		e.SetKindCase(factory.NewCall(e.ID(), function, inner))
	}
	var literals, ranges, dynamic []ast.Expr
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.ListKind && e.AsList().Size() > 0 || e.Kind() == ast.MapKind && e.AsMap().Size() > 0 {
			literals = append(literals, e)
		} else if e.Kind() == ast.ComprehensionKind {
			ranges = append(ranges, e.AsComprehension().IterRange())
		} else if call := e.AsCall(); slices.Contains(arithmetic, call.FunctionName()) && !slices.ContainsFunc(call.Args(), isListOrText) {
			dynamic = append(dynamic, e)
		} else if (call.FunctionName() == "find" || call.FunctionName() == "findAll") && len(call.Args()) > 0 {
			dynamic = append(dynamic, call.Args()[0])
		}
	}))
	for _, e := range literals {
		wrap(literalName, e)
	}
	for _, e := range dynamic {
		wrap(overloads.TypeConvertDyn, e)
	}
	for _, e := range ranges {
		wrap(orderedName, e)
	}
}

func isListOrText(e ast.Expr) bool {
	_, isText := e.AsLiteral().(types.String)
	return isText || e.Kind() == ast.ListKind
}

// inOrder refuses keys such as quantities. CEL tells those apart by their addresses, so they have no order.
func inOrder(mapper traits.Mapper) ref.Val {
	for keys := mapper.Iterator(); keys.HasNext() == types.True; {
		switch keys.Next().(type) {
		case types.String, types.Int, types.Uint, types.Bool, types.Double:
		default:
			return types.NewErr("a loop needs a map whose keys are strings, numbers or booleans")
		}
	}
	return orderedMap{mapper}
}

type orderedMap struct{ traits.Mapper }

func (m orderedMap) Iterator() traits.Iterator {
	var keys []ref.Val
	for unordered := m.Mapper.Iterator(); unordered.HasNext() == types.True; {
		keys = append(keys, unordered.Next())
	}
	slices.SortFunc(keys, func(a, b ref.Val) int {
		return cmp.Or(cmp.Compare(fmt.Sprint(a.Value()), fmt.Sprint(b.Value())), cmp.Compare(a.Type().TypeName(), b.Type().TypeName()))
	})
	return types.NewRefValList(types.DefaultTypeAdapter, keys).Iterator()
}
