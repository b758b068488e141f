package resolve

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/settings"
)

// The messages of locks and limits. Admission gives them through the rules in schemas.go. The checks in this file give
// them for the Clusters that Cluster API admits unchecked, which it does while their class is not ready.
const (
	// SecretNotAllowed is also for the controllers, which apply secretNames to each entry on its own.
	SecretNotAllowed = "names a Secret that the class's secretNames setting does not allow; choose another, or have the class list it"

	lockedMessage           = "is locked by the class, which sets it for all its Clusters; remove it from the Cluster"
	metadataKeyNotAllowed   = "has a key that the class's kubeconfigMetadataKeys setting does not allow; remove it, or have the class list it"
	projectNotAllowed       = "names a project that the class's argoCDProjects setting does not allow; choose another, or have the class list it"
	credentialKeyNotAllowed = "takes the key value or tls.key, where Cluster API keeps credentials; use another key, or have the class list the Secret in secretNames without a wildcard"
)

// credentialKeys are refused, or whoever may edit a Cluster could read another's kubeconfig or CA key from their own node.
var credentialKeys = settings.Patterns{"value", "tls.key"}

// CheckSecrets applies the setting secretNames to a valid value.
func (r *Resolver) CheckSecrets(v *definition.Value) []definition.Problem {
	if problems, checked := r.secretsProblems[v]; checked {
		return problems
	}
	allowed := r.settings.SecretNames
	var errs field.ErrorList
	for _, path := range v.SecretNames {
		path.Visit(v.Plain, nil, func(plain any, at *field.Path) {
			if name, _ := plain.(string); !allowed.Allow(name) {
				errs = append(errs, field.Forbidden(at, SecretNotAllowed))
			}
		})
	}
	for _, path := range v.SecretKeys {
		path.Parent().Visit(v.Plain, nil, func(plain any, at *field.Path) {
			source, _ := plain.(map[string]any)
			name, _ := source["name"].(string)
			if key, _ := source["key"].(string); credentialKeys.Allow(key) && !slices.Contains(allowed, name) {
				errs = append(errs, field.Forbidden(at, credentialKeyNotAllowed))
			}
		})
	}
	r.secretsProblems[v] = v.FieldProblems(errs)
	return r.secretsProblems[v]
}

// checkMetadataKeys applies the setting kubeconfigMetadataKeys to a Cluster's own value. It refuses a wildcard that can
// select no allowed key. Only the controller knows which keys any other selects, so it filters those.
func checkMetadataKeys(allowed settings.Patterns, v *definition.Value) []definition.Problem {
	var errs field.ErrorList
	check := func(at *field.Path, key string) {
		start, isWildcard := strings.CutSuffix(key, "*")
		matchesListed := isWildcard && slices.ContainsFunc(allowed, func(listed string) bool { return strings.HasPrefix(listed, start) })
		if !matchesListed && !allowed.Allow(key) {
			errs = append(errs, field.Forbidden(at.Key(key), metadataKeyNotAllowed))
		}
	}
	for _, path := range v.MetadataKeys {
		path.Visit(v.Plain, nil, func(plain any, at *field.Path) {
			switch keys := plain.(type) {
			case map[string]any:
				for key := range keys {
					check(at, key)
				}
			case []any:
				for _, key := range keys {
					check(at, key.(string))
				}
			}
		})
	}
	return v.FieldProblems(errs)
}

// checkProjects applies the setting argoCDProjects to a Cluster's own value.
func checkProjects(allowed settings.Patterns, v *definition.Value) []definition.Problem {
	var errs field.ErrorList
	for _, path := range v.ArgoCDProjects {
		path.Visit(v.Plain, nil, func(plain any, at *field.Path) {
			if name, _ := plain.(string); !allowed.Allow(name) {
				errs = append(errs, field.Forbidden(at, projectNotAllowed))
			}
		})
	}
	return v.FieldProblems(errs)
}
