package expression

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// Reads is what an expression or a Go template may read besides the variable's own value. It may list more than is
// really read, and never less.
type Reads struct {
	// Variables are named one by one. AllVariables is true if they are also read in some other way.
	Variables    []string
	AllVariables bool
	// Fields are the paths below vars that an expression reads. Each starts with one of Variables.
	Fields [][]string
	// Builtins are paths below builtin. The empty path stands for all of it.
	Builtins [][]string
	Version  bool
}

// Add adds what another reads.
func (r *Reads) Add(other Reads) {
	r.Variables = slices.Concat(r.Variables, other.Variables)
	r.Builtins = slices.Concat(r.Builtins, other.Builtins)
	r.Fields = slices.Concat(r.Fields, other.Fields)
	r.AllVariables = r.AllVariables || other.AllVariables
	r.Version = r.Version || other.Version
}

func readsOf(tree *ast.AST) Reads {
	var reads Reads
	for _, ident := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.IdentKind)) {
		if isLoopVariable(ident) {
			continue
		}
		path := fieldsAfter(ident)
		switch ident.AsIdent() {
		case versionName, "." + versionName:
			reads.Version = true
		case builtinName, "." + builtinName:
			reads.Builtins = append(reads.Builtins, path)
		case varsName, "." + varsName:
			reads.AllVariables = reads.AllVariables || len(path) == 0
			reads.Variables = append(reads.Variables, path[:min(len(path), 1)]...)
			reads.Fields = append(reads.Fields, path)
		}
	}
	return reads
}

// isLoopVariable is true where a loop gives its variable a name such as vars.
func isLoopVariable(ident ast.NavigableExpr) bool {
	for child := ident; ; {
		parent, found := child.Parent()
		if !found {
			return false
		}
		if parent.Kind() == ast.ComprehensionKind {
			loop := parent.AsComprehension()
			if child.ID() == loop.LoopStep().ID() && (loop.IterVar() == ident.AsIdent() || loop.IterVar2() == ident.AsIdent()) {
				return true
			}
		}
		child = parent
	}
}

// fieldsAfter returns the fields that are selected from e by name, as in e.a['b'].?c.
func fieldsAfter(e ast.NavigableExpr) []string {
	parent, found := e.Parent()
	if !found {
		return nil
	}
	if parent.Kind() == ast.SelectKind {
		return append([]string{parent.AsSelect().FieldName()}, fieldsAfter(parent)...)
	}
	if call := parent.AsCall(); slices.Contains([]string{operators.Index, operators.OptIndex, operators.OptSelect}, call.FunctionName()) {
		if name, isName := call.Args()[1].AsLiteral().(types.String); isName {
			return append([]string{string(name)}, fieldsAfter(parent)...)
		}
	}
	return nil
}
