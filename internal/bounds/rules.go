package bounds

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"
)

// Cluster API's core manager runs a schema's rules on whatever a Cluster holds, and cannot stop a call that has begun.
// CEL's cost limit counts the length of a value, but a short quantity, regular expression or format can ask for any
// amount of work.

// mayParse saves parsing most rules.
var mayParse = regexp.MustCompile(`uantity|matches|find|format`)

var errComputedPattern = errors.New("takes a regular expression or a format from a value, which could keep Cluster API busy without end; write that as a literal")

// Rule rewrites a rule so that it gives no such value to quantity(), isQuantity() or findAll(). The bound is in the rule
// itself, so it also holds for a map's keys, for oldSelf and for computed text, and it needs no other check to have run
// first. If the rule cannot be bounded, the error continues a sentence about it.
func Rule(source string) (string, error) {
	if !mayParse.MatchString(source) {
		return source, nil
	}
	// Without macros, a loop is a call like any other, and is written back as it was.
	p, err := parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true))
	if err != nil {
		return "", err
	}
	tree, issues := p.Parse(common.NewTextSource(source))
	if len(issues.GetErrors()) > 0 {
		// Compiling reports that.
		return source, nil
	}
	var quantities, searched []ast.Expr
	for _, e := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.CallKind)) {
		call := e.AsCall()
		args := call.Args()
		if call.IsMemberFunction() {
			args = append([]ast.Expr{call.Target()}, args...)
		}
		switch function := strings.TrimPrefix(call.FunctionName(), "."); {
		case slices.Contains(QuantityFunctions, function) && len(args) == 1 && !isSmallQuantity(args[0]):
			quantities = append(quantities, args[0])
		case slices.Contains(RegexpFunctions, function) && len(args) > 1 && !isConstant(args[1]),
			function == "format" && len(args) > 1 && !isConstant(args[0]):
			return "", errComputedPattern
		case function == "findAll" && len(args) > 1:
			searched = append(searched, args[0])
		}
	}
	if len(quantities)+len(searched) == 0 {
		return source, nil
	}
	for _, e := range quantities {
		wrap(e, findQuantity)
	}
	for _, e := range searched {
		wrap(e, shortText)
	}
	return parser.Unparse(tree.Expr(), tree.SourceInfo(), parser.WrapOnColumn(math.MaxInt))
}

var factory = ast.NewExprFactory()

func wrap(e ast.Expr, around func(ast.Expr) ast.Expr) {
	inner := factory.NewUnspecifiedExpr(0)
	inner.SetKindCase(e)
	e.SetKindCase(around(inner))
}

// findQuantity is text.find(pattern). For a large quantity that finds "", which is no quantity.
func findQuantity(text ast.Expr) ast.Expr {
	return factory.NewMemberCall(0, "find", text, factory.NewLiteral(0, types.String(QuantityPattern)))
}

// maxSearchedLength limits the text of findAll, which may read all of it again for each match.
const maxSearchedLength = 4096

// shortText is [text].filter(t, size(t) <= maxSearchedLength)[0], which fails for a longer one.
func shortText(text ast.Expr) ast.Expr {
	item := factory.NewIdent(0, "t")
	isShort := factory.NewCall(0, operators.LessEquals, factory.NewCall(0, "size", item), factory.NewLiteral(0, types.Int(maxSearchedLength)))
	short := factory.NewMemberCall(0, "filter", factory.NewList(0, []ast.Expr{text}, nil), item, isShort)
	return factory.NewCall(0, operators.Index, short, factory.NewLiteral(0, types.IntZero))
}

func isSmallQuantity(e ast.Expr) bool {
	if text, isLiteral := e.AsLiteral().(types.String); isLiteral {
		return !IsLargeQuantity(string(text))
	}
	call := e.AsCall()
	return call.FunctionName() == "find" && len(call.Args()) == 1 && call.Args()[0].AsLiteral() == types.String(QuantityPattern)
}

// isConstant is true for an expression that is made of literals, or that chooses among such.
func isConstant(e ast.Expr) bool {
	isComputed := func(e ast.Expr) bool { return !isConstant(e) }
	switch call := e.AsCall(); call.FunctionName() {
	case operators.Conditional:
		return !slices.ContainsFunc(call.Args()[1:], isComputed)
	case operators.Add:
		return !slices.ContainsFunc(call.Args(), isComputed)
	}
	return e.Kind() == ast.LiteralKind
}
