// Package expression compiles and evaluates the CEL of a pack's `when` and `value`.
//
// A program sees plain JSON and no schema, so its result cannot depend on a provider's CRD. Schemas are used only by
// [Expression.Check], to find mistakes early.
package expression

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apiserver/pkg/cel/library"

	"capivara.dev/capivara/internal/bounds"
)

// The names that an expression can read.
const (
	selfName    = "self"
	varsName    = "vars"
	builtinName = "builtin"
	versionName = "version"
)

// libraries are those of Kubernetes, and base64. They are listed here because Kubernetes' own environment refuses a
// literal whose fields differ in type, and because a new version of a library must not change a result.
var libraries = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.DefaultUTCTimeZone(true), cel.CrossTypeNumericComparisons(true), cel.OptionalTypes(),
		cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals(), cel.ValidateRegexLiterals()),
		ext.Strings(ext.StringsVersion(2), ext.StringsMaxPrecision(100)), ext.Sets(), ext.TwoVarComprehensions(),
		ext.Lists(ext.ListsVersion(3), ext.ListsMaxRangeSize(maxRange)), ext.Encoders(ext.EncodersVersion(0)),
		library.URLs(), library.Regex(), library.Lists(), library.Quantity(), library.IP(), library.CIDR(), library.Format(),
		library.SemverLib(library.SemverVersion(1)),
	)
})

// untyped is the environment in which programs run.
var untyped = sync.OnceValues(func() (*cel.Env, error) {
	env, err := libraries()
	if err != nil {
		return nil, err
	}
	return env.Extend(
		cel.Variable(selfName, cel.DynType), cel.Variable(varsName, cel.DynType), cel.Variable(builtinName, cel.DynType),
		cel.Variable(versionName, cel.StringType), orderedFunction, literalFunction,
	)
})

// Expression is a compiled expression. It is safe for concurrent use.
type Expression struct {
	Reads Reads
	// Literals has the fields that are the same in every result, as decoded JSON.
	Literals any

	source  string
	program cel.Program
}

// Compile compiles an expression.
func Compile(source string) (*Expression, error) {
	env, err := untyped()
	if err != nil {
		return nil, err
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil, describeIssues(issues, nil)
	}
	if bounds.HasLargeTypes(parsed.NativeRep()) {
		return nil, errors.New(bounds.LargeTypes)
	}
	e := &Expression{source: source, Reads: readsOf(parsed.NativeRep()), Literals: literalsOf(parsed.NativeRep().Expr())}
	instrument(parsed.NativeRep())
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, describeIssues(issues, nil)
	}
	e.program, err = env.Program(checked, costOptions(env)...)
	return e, err
}

// Input is what an expression reads, as decoded JSON.
type Input struct {
	Self          any
	Vars, Builtin map[string]any
	Version       string
}

// Evaluate returns the result as decoded JSON. Its error quotes no value. It stops when ctx ends.
func (e *Expression) Evaluate(ctx context.Context, in Input) (any, error) {
	result, _, err := e.program.ContextEval(ctx, map[string]any{selfName: in.Self, varsName: in.Vars, builtinName: in.Builtin, versionName: in.Version})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, e.withoutValues(err)
	}
	return toJSON(result)
}

// errorWithoutValue matches the messages that name only types and functions.
var errorWithoutValue = regexp.MustCompile(`^(no such overload|type conversion error from|division by zero|modulus by zero|[a-z ]*overflow$)`)

// withoutValues shortens CEL's message, which may quote a value, and so a password.
func (e *Expression) withoutValues(err error) error {
	message := err.Error()
	key, isMissingKey := strings.CutPrefix(message, "no such key: ")
	_, isCancelled := errors.AsType[interpreter.EvalCancelledError](err)
	switch {
	case isCancelled:
		return errTooCostly
	case errors.Is(err, errTooCostly) || errorWithoutValue.MatchString(message):
		return err
	case isMissingKey && strings.Contains(e.source, key):
		return fmt.Errorf("%s is not set; the expression must test for that with has()", key)
	}
	if end := strings.IndexAny(message, `:"'`+"`"); end >= 0 {
		message = strings.TrimSpace(message[:end])
	}
	return errors.New(message)
}

var undeclared = regexp.MustCompile(`^(undeclared reference to '[^']*') \(in container ''\)$`)

// stringInSyntaxError matches from the first string that a syntax error quotes, which may be a password.
var stringInSyntaxError = regexp.MustCompile(`(?s)^(Syntax error: [a-z :]+?(?:'[^'"]' at )?)'(?:[^'"]*"|[^'" ]*'[^ ]|[rRbB]*').*`)

// describeIssues puts each issue on one line. hint may add to its message.
func describeIssues(issues *cel.Issues, hint func(message string) string) error {
	var messages []string
	for _, issue := range issues.Errors() {
		message := undeclared.ReplaceAllString(issue.Message, "$1; an expression can read self, vars, builtin and version")
		message = stringInSyntaxError.ReplaceAllString(message, "${1}(a string)")
		if hint != nil {
			message += hint(message)
		}
		messages = append(messages, fmt.Sprintf("line %d, column %d: %s", issue.Location.Line(), issue.Location.Column()+1, message))
	}
	return errors.New(strings.Join(messages, "; "))
}
