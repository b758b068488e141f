package values

import (
	"slices"
	"strings"

	"capivara.dev/capivara/internal/fieldpath"
)

// The messages of locks and limits. Admission gives them through the rules in admission.go. The checks in this file give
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
var credentialKeys = Patterns{"value", "tls.key"}

// checkSecrets applies the setting secretNames to a valid value.
func (r *Resolver) checkSecrets(v *Value) []Problem {
	problems, checked := r.secretsProblems[v]
	if checked {
		return problems
	}
	problems = checkNames(v, v.SecretNames, r.class.SecretNames, SecretNotAllowed)
	for _, path := range v.SecretKeys {
		for _, f := range path.Parent().All(v.Plain) {
			source, _ := f.Value.(map[string]any)
			name, _ := source["name"].(string)
			if key, _ := source["key"].(string); credentialKeys.Allow(key) && !slices.Contains(r.class.SecretNames, name) {
				problems = append(problems, Problem{Origin: v.Origin.At(f.Path.String()), Detail: credentialKeyNotAllowed})
			}
		}
	}
	r.secretsProblems[v] = problems
	return problems
}

// checkNames refuses each name at one of the paths that is not allowed.
func checkNames(v *Value, paths []fieldpath.Path, allowed Patterns, message string) []Problem {
	var problems []Problem
	for _, path := range paths {
		for _, f := range path.All(v.Plain) {
			if name, _ := f.Value.(string); !allowed.Allow(name) {
				problems = append(problems, Problem{Origin: v.Origin.At(f.Path.String()), Detail: message})
			}
		}
	}
	return problems
}

// checkMetadataKeys applies the setting kubeconfigMetadataKeys to a Cluster's own value. It refuses a wildcard that can
// select no allowed key. Only the controller knows which keys any other selects, so it filters those.
func (c *Class) checkMetadataKeys(v *Value) []Problem {
	var problems []Problem
	check := func(at fieldpath.Path, key string) {
		start, isWildcard := strings.CutSuffix(key, "*")
		matchesListed := isWildcard && slices.ContainsFunc(c.MetadataKeys, func(listed string) bool { return strings.HasPrefix(listed, start) })
		if !matchesListed && !c.MetadataKeys.Allow(key) {
			problems = append(problems, Problem{Origin: v.Origin.At(at.NamedItem(0, key).String()), Detail: metadataKeyNotAllowed})
		}
	}
	for _, path := range v.MetadataKeys {
		for _, f := range path.All(v.Plain) {
			switch keys := f.Value.(type) {
			case map[string]any:
				for key := range keys {
					check(f.Path, key)
				}
			case []any:
				for _, key := range keys {
					check(f.Path, key.(string))
				}
			}
		}
	}
	return problems
}
