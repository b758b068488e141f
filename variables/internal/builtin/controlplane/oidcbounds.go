package controlplane

import (
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	// maxExpressionText is as much as Cluster API allows in the file that holds the expressions.
	maxExpressionText = 10240
	// maxTypeSize keeps the checking of an expression's types below half a second.
	maxTypeSize = 128
)

// checkCompileTime refuses expressions that would keep the compiler busy, since nothing can interrupt it.
func (o OIDC) checkCompileTime() field.ErrorList {
	issuers := field.NewPath("issuers")
	var errs field.ErrorList
	length := 0
	for i, issuer := range o.Issuers {
		for name, expression := range issuer.expressions() {
			length += len(expression)
			if length > maxExpressionText {
				return field.ErrorList{field.Forbidden(issuers, "has more text in its expressions than the 10240 characters that Cluster API allows in a file; shorten them")}
			}
			if typeSize(expression) > maxTypeSize {
				errs = append(errs, field.Forbidden(issuers.Index(i).Child(name), "builds too many lists and maps from each other to be compiled in time; simplify it"))
			}
		}
	}
	return errs
}

// expressionParser has the syntax and the macros of the API server's.
var expressionParser = sync.OnceValue(func() *cel.Env {
	env, err := cel.NewEnv(cel.OptionalTypes(), ext.TwoVarComprehensions(), ext.Lists())
	if err != nil {
		panic(err)
	}
	return env
})

// typeSize returns about the most parts that a type in an expression can have. Each list or map adds one. A macro's
// variable can be both the key and the value of a map, so each key that may have any type can double the size.
func typeSize(expression Expression) int {
	parsed, issues := expressionParser().Parse(string(expression))
	if issues.Err() != nil {
		return 0 // The API server's validation explains it.
	}
	root := ast.NavigateAST(parsed.NativeRep())
	hasVariables := len(ast.MatchDescendants(root, ast.KindMatcher(ast.ComprehensionKind))) > 0
	parts, doublings := 0, 0
	for _, e := range ast.MatchDescendants(root, ast.AllMatcher()) {
		if e.Kind() == ast.ListKind || e.Kind() == ast.MapKind || isCallOf(e, "of", "ofNonZeroValue", "type") {
			parts++
		}
		if hasVariables && mayHaveAnyKey(e) {
			doublings++
		}
	}
	return parts << min(doublings, 16)
}

// mayHaveAnyKey is true for a map with a computed key, and for an empty value whose type is inferred from its use.
func mayHaveAnyKey(e ast.NavigableExpr) bool {
	if e.Kind() == ast.MapKind && e.AsMap().Size() > 0 {
		return slices.ContainsFunc(e.AsMap().Entries(), func(entry ast.EntryExpr) bool { return entry.AsMapEntry().Key().Kind() != ast.LiteralKind })
	}
	isEmpty := e.Kind() == ast.MapKind || e.Kind() == ast.ListKind && e.AsList().Size() == 0 || isCallOf(e, "none")
	parent, hasParent := e.Parent()
	if !isEmpty || !hasParent {
		return false
	}
	// A default takes the type of its optional value, and a macro's result that of the macro's steps.
	isDefault := isCallOf(parent, "orValue") && parent.AsCall().Target().ID() != e.ID()
	isResult := parent.Kind() == ast.ComprehensionKind && parent.AsComprehension().AccuInit().ID() == e.ID() && parent.AsComprehension().IterVar() != "#unused"
	return !isDefault && !isResult
}

func isCallOf(e ast.Expr, functions ...string) bool {
	return e.Kind() == ast.CallKind && slices.Contains(functions, e.AsCall().FunctionName())
}
