package variables

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables/cluster"
	"capivara.dev/capivara/variables/internal/schema"
	"capivara.dev/capivara/variables/internal/value"
)

// limits is how a class narrows what its Clusters may name. Each limit stands twice in this file: as a rule in the
// advertised schema, for admission, and as a check, for the Clusters that are admitted unchecked.
type limits struct {
	secretNames, kubeconfigKeys patterns
}

// patterns are names, in which a trailing * matches any rest. They are nil when the setting is unset, which allows all.
type patterns []string

var validPattern = regexp.MustCompile(`^[-A-Za-z0-9_./]*\*?$`)

func (p *patterns) parse(text string) error {
	*p = splitList(text)
	for _, pattern := range *p {
		if !validPattern.MatchString(pattern) {
			return fmt.Errorf("%q is not a name, or the start of one followed by *; separate names with commas", pattern)
		}
	}
	return nil
}

func (p patterns) allow(name string) bool {
	return p == nil || value.MatchesAny(p, name)
}

// rule is allow in CEL, for the name in subject.
func (p patterns) rule(subject string) string {
	terms := []string{subject + " in " + p.exactInCEL()}
	for _, pattern := range p {
		if prefix, wildcard := strings.CutSuffix(pattern, "*"); wildcard {
			terms = append(terms, subject+".startsWith("+strconv.Quote(prefix)+")")
		}
	}
	return strings.Join(terms, " || ")
}

func (p patterns) exactInCEL() string {
	var names []string
	for _, pattern := range p {
		if !strings.HasSuffix(pattern, "*") {
			names = append(names, strconv.Quote(pattern))
		}
	}
	return "[" + strings.Join(names, ", ") + "]"
}

const (
	secretNotAllowed = "names a Secret that the class's secretNames setting does not allow; choose another, or have the class list it"
	keyNotAllowed    = "has a key that the class's kubeconfigMetadataKeys setting does not allow; remove it, or have the class list it"
	// Without this, whoever may edit a Cluster could read another's kubeconfig or CA key from a node of their own.
	credentialKeyNotAllowed = "takes the key value or tls.key, where Cluster API keeps credentials; use another key, or have the class list the Secret in secretNames without a wildcard"
)

var credentialKeys = patterns{"value", "tls.key"}

// narrow adds the limits to a variable's schema.
func (l limits) narrow(e *entry, props clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	add := func(path schema.Path, rule, message string) {
		// Cluster API refuses a longer rule, and with it the class. The hook still applies the limit.
		if len(rule) <= 4096 {
			props = path.WithRule(props, clusterv1.ValidationRule{Rule: rule, Message: message})
		}
	}
	for _, key := range e.secretKeys {
		add(parentOf(key), "!("+credentialKeys.rule("self.key")+") || self.name in "+l.secretNames.exactInCEL(), credentialKeyNotAllowed)
	}
	if l.secretNames != nil {
		for _, name := range e.secretNames {
			add(name, l.secretNames.rule("self"), secretNotAllowed)
		}
	}
	if e.name == kubeconfigName && l.kubeconfigKeys != nil {
		for _, kind := range []string{"labels", "annotations"} {
			add(schema.Path{"metadata", kind}, "self.all(k, "+l.kubeconfigKeys.rule("k")+")", keyNotAllowed)
			add(schema.Path{"fromCluster", kind, schema.EachItem}, "self.endsWith('*') || "+l.kubeconfigKeys.rule("self"), keyNotAllowed)
		}
	}
	return props
}

func parentOf(path schema.Path) schema.Path { return path[:len(path)-1] }

// checkSecrets applies secretNames to a value.
func (l limits) checkSecrets(v *checkedValue) field.ErrorList {
	var errs field.ErrorList
	for _, path := range v.secretNames {
		path.Visit(v.plain, nil, func(plain any, at *field.Path) {
			if name, _ := plain.(string); !l.secretNames.allow(name) {
				errs = append(errs, field.Forbidden(at, secretNotAllowed))
			}
		})
	}
	for _, path := range v.secretKeys {
		parentOf(path).Visit(v.plain, nil, func(plain any, at *field.Path) {
			source, _ := plain.(map[string]any)
			name, _ := source["name"].(string)
			if key, _ := source["key"].(string); credentialKeys.allow(key) && !slices.Contains(l.secretNames, name) {
				errs = append(errs, field.Forbidden(at, credentialKeyNotAllowed))
			}
		})
	}
	return errs
}

// checkKubeconfigKeys applies kubeconfigMetadataKeys to a Cluster's own value. What a wildcard selects is only known to
// the controller, which filters it.
func (l limits) checkKubeconfigKeys(v *checkedValue) field.ErrorList {
	kubeconfig, isKubeconfig := v.typed.(*cluster.Kubeconfig)
	if !isKubeconfig || v.fromSettings {
		return nil
	}
	var errs field.ErrorList
	check := func(path *field.Path, keys []string) {
		for _, key := range keys {
			if !strings.HasSuffix(key, "*") && !l.kubeconfigKeys.allow(key) {
				errs = append(errs, field.Forbidden(path.Key(key), keyNotAllowed))
			}
		}
	}
	check(field.NewPath("metadata", "labels"), slices.Collect(maps.Keys(kubeconfig.Metadata.Labels)))
	check(field.NewPath("metadata", "annotations"), slices.Collect(maps.Keys(kubeconfig.Metadata.Annotations)))
	check(field.NewPath("fromCluster", "labels"), value.Strings(kubeconfig.FromCluster.Labels))
	check(field.NewPath("fromCluster", "annotations"), value.Strings(kubeconfig.FromCluster.Annotations))
	return errs
}
