package controlplane

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/apis/apiserver"
	apiserverv1 "k8s.io/apiserver/pkg/apis/apiserver/v1"
	apiservervalidation "k8s.io/apiserver/pkg/apis/apiserver/validation"
	authenticationcel "k8s.io/apiserver/pkg/authentication/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/utils/ptr"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// celMinor is the version of Kubernetes whose CEL libraries this program is built with.
const celMinor = 36

var authenticationCompiler = sync.OnceValue(func() authenticationcel.Compiler {
	return authenticationcel.NewCompiler(environment.MustBaseEnvSet(version.MajorMinor(1, celMinor)))
})

// ourNames turns the API server's paths into those of an Issuer.
var ourNames = strings.NewReplacer("claimMappings.", "", "issuer.", "")

// validateWithAPIServer runs the validation that the API server runs as it starts.
func (i Issuer) validateWithAPIServer(path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for j, rule := range i.ClaimValidationRules {
		if _, both := i.RequiredClaims[string(rule.Claim)]; both {
			errs = append(errs, field.Forbidden(path.Child("claimValidationRules").Index(j), "names a claim of requiredClaims; keep one of them"))
		}
	}
	// These have checks of their own, with better messages.
	i.CA = ""
	i.Audiences = []TokenText{"any"}
	i.RequiredClaims = nil

	var versioned apiserverv1.JWTAuthenticator
	var internal apiserver.JWTAuthenticator
	_ = json.Unmarshal([]byte(shared.JSON(i.authenticator())), &versioned) // The two types have the same fields.
	if err := apiserverv1.Convert_v1_JWTAuthenticator_To_apiserver_JWTAuthenticator(&versioned, &internal, nil); err != nil {
		return append(errs, field.InternalError(path, err))
	}
	_, found := apiservervalidation.CompileAndValidateJWTAuthenticator(authenticationCompiler(), internal, nil)
	for _, err := range found {
		// After its first line, a compiler's message repeats the expression.
		detail, _, _ := strings.Cut(err.Detail, "\n")
		err.Field = path.String() + "." + ourNames.Replace(err.Field)
		err.Detail = strings.ReplaceAll(detail, "claimMappings.", "")
	}
	return append(errs, found...)
}

// expressions returns the issuer's expressions by their paths.
func (i Issuer) expressions() map[string]Expression {
	all := map[string]Expression{
		"username.expression": i.Username.Expression,
		"groups.expression":   ptr.Deref(i.Groups, Claim{}).Expression,
		"uid.expression":      ptr.Deref(i.UID, UID{}).Expression,
	}
	for j, extra := range i.Extra {
		all[fmt.Sprintf("extra[%d].valueExpression", j)] = extra.ValueExpression
	}
	for j, rule := range i.ClaimValidationRules {
		all[fmt.Sprintf("claimValidationRules[%d].expression", j)] = rule.Expression
	}
	for j, rule := range i.UserValidationRules {
		all[fmt.Sprintf("userValidationRules[%d].expression", j)] = rule.Expression
	}
	maps.DeleteFunc(all, func(_ string, expression Expression) bool { return expression == "" })
	return all
}

// checkVersion refuses what the library accepts, and the control plane's own API server would not start with.
func (i Issuer) checkVersion(controlPlane *kubeadm.ControlPlane) {
	if at := controlPlane.At("egressSelectorType"); i.EgressSelectorType != "" {
		if !controlPlane.KubernetesAtLeast(34) {
			at.Refuse("needs Kubernetes 1.34 or later; upgrade first")
		}
		controlPlane.WhenMerged(func() {
			if controlPlane.ClassArgument(kubeadm.APIServer, "egress-selector-config-file") == "" {
				at.Refuse("needs the API server's --egress-selector-config-file; set that in the class or in extraArgs, or remove the field")
			}
		})
	}

	expressions := i.expressions()
	if len(expressions) == 0 || controlPlane.KubernetesAtLeast(celMinor) {
		return
	}
	minor := uint(30)
	for controlPlane.KubernetesAtLeast(minor + 1) {
		minor++
	}
	// The API server's compiler always takes every library that it was built with, so this needs an environment of its own.
	env, err := environment.MustBaseEnvSet(version.MajorMinor(1, minor)).NewExpressionsEnv().
		Extend(cel.Variable("claims", cel.DynType), cel.Variable("user", cel.DynType))
	if err != nil {
		panic(err)
	}
	for name, expression := range expressions {
		_, issues := env.Compile(string(expression))
		if slices.ContainsFunc(issues.Errors(), func(issue *cel.Error) bool { return strings.HasPrefix(issue.Message, "undeclared reference") }) {
			controlPlane.At("%s", name).Refuse("uses a function that CEL lacks in Kubernetes 1.%d; write it another way, or upgrade first", minor)
		}
	}
}
