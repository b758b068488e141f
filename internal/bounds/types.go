package bounds

import (
	"maps"
	"math"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
)

// LargeTypes is the message for an expression of which [HasLargeTypes] is true.
const LargeTypes = "builds too many lists and maps from each other to be compiled in time; simplify it"

// HasLargeTypes reports whether a parsed CEL expression could keep the type checker busy, which cannot be interrupted.
// Its work grows with the cube of a type's size, and each .map(x, {x: x}) doubles that size.
func HasLargeTypes(parsed *ast.AST) bool {
	const mostParts = 128 // About a quarter of a second.
	var m typeMeter
	m.measure(parsed.Expr(), nil)
	// An open variable can take the largest type, and another of that size can be built from it.
	return math.Pow(m.largest, float64(1+m.openVariables)) > mostParts
}

// typeSize is the most parts that a type can have. A type is open if a part of it is inferred from a later use, as that of [] is.
type typeSize struct {
	parts float64
	open  bool
}

var scalar = typeSize{parts: 1}

type typeMeter struct {
	largest       float64
	openVariables int
}

func (m *typeMeter) measure(e ast.Expr, variables map[string]typeSize) typeSize {
	size := scalar
	switch e.Kind() {
	case ast.IdentKind:
		if known, found := variables[e.AsIdent()]; found {
			size = known
		}
	case ast.SelectKind:
		size = m.measure(e.AsSelect().Operand(), variables)
	case ast.ListKind:
		size = m.common(e.AsList().Elements(), variables)
		size.parts++
	case ast.MapKind:
		var keys, values []ast.Expr
		for _, entry := range e.AsMap().Entries() {
			keys = append(keys, entry.AsMapEntry().Key())
			values = append(values, entry.AsMapEntry().Value())
		}
		key, value := m.common(keys, variables), m.common(values, variables)
		size = typeSize{1 + key.parts + value.parts, key.open || value.open}
	case ast.StructKind:
		for _, field := range e.AsStruct().Fields() {
			m.measure(field.AsStructField().Value(), variables)
		}
	case ast.CallKind:
		size = m.measureCall(e.AsCall(), variables)
	case ast.ComprehensionKind:
		size = m.measureMacro(e.AsComprehension(), variables)
	}
	m.largest = max(m.largest, size.parts)
	return size
}

// common measures expressions that share one type.
func (m *typeMeter) common(list []ast.Expr, variables map[string]typeSize) typeSize {
	shared := typeSize{parts: 1, open: true}
	for _, e := range list {
		size := m.measure(e, variables)
		shared = typeSize{max(shared.parts, size.parts), shared.open && size.open}
	}
	return shared
}

func (m *typeMeter) measureCall(call ast.CallExpr, variables map[string]typeSize) typeSize {
	operands := call.Args()
	result := scalar
	if call.IsMemberFunction() {
		operands = slices.Concat([]ast.Expr{call.Target()}, operands)
	}
	switch call.FunctionName() {
	case operators.Conditional:
		m.measure(operands[0], variables)
		return m.common(operands[1:], variables)
	case operators.Add, "or", "orValue":
		return m.common(operands, variables)
	case operators.Equals, operators.NotEquals, operators.In, "size", "dyn":
		m.common(operands, variables)
		return scalar
	case "cel.@mapInsert":
		// The first operand is the empty map with which a macro starts.
		operands = operands[1:]
	case "none", "optional.none":
		result.open = true
	}
	for _, operand := range operands {
		size := m.measure(operand, variables)
		result = typeSize{max(result.parts, size.parts), result.open || size.open}
	}
	if slices.Contains([]string{"of", "optional.of", "ofNonZeroValue", "type"}, call.FunctionName()) {
		result.parts++
	}
	return result
}

func (m *typeMeter) measureMacro(macro ast.ComprehensionExpr, outer map[string]typeSize) typeSize {
	items := m.measure(macro.IterRange(), outer)
	start := m.measure(macro.AccuInit(), outer)
	// A macro such as optMap has no items, and only gives a name to its start.
	onlyBinds := macro.IterVar() == "#unused"
	if onlyBinds && start.open || !onlyBinds && items.open {
		m.openVariables++
	}
	variables := map[string]typeSize{}
	maps.Copy(variables, outer)
	item := typeSize{max(1, items.parts-1), items.open}
	variables[macro.IterVar()], variables[macro.IterVar2()], variables[macro.AccuVar()] = item, item, start
	m.measure(macro.LoopCondition(), variables)
	result := m.measure(macro.LoopStep(), variables)
	if !onlyBinds && macro.AccuInit().Kind() == ast.MapKind {
		result.parts += item.parts + 1
	}
	variables[macro.AccuVar()] = result
	return m.measure(macro.Result(), variables)
}
