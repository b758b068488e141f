package controlplane

import (
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/internal/bounds"
)

// maxExpressionText is as much as Cluster API allows in the file that holds the expressions.
const maxExpressionText = 10240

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
			if hasLargeTypes(expression) {
				errs = append(errs, field.Forbidden(issuers.Index(i).Child(name), bounds.LargeTypes))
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

func hasLargeTypes(expression Expression) bool {
	parsed, issues := expressionParser().Parse(string(expression))
	// The API server's validation explains an error.
	return issues.Err() == nil && bounds.HasLargeTypes(parsed.NativeRep())
}
