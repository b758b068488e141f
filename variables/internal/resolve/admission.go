package resolve

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apiserver/pkg/cel"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables/internal/layer"
	"capivara.dev/capivara/variables/internal/merge"
	"capivara.dev/capivara/variables/internal/pack/crdschema"
	"capivara.dev/capivara/variables/internal/schema"
	"capivara.dev/capivara/variables/internal/settings"
)

// Cluster API validates every variable on every update of a Cluster, even one that pauses it or removes a finalizer. A
// class can lock, limit and enforce more than it did when a Cluster was stored, so each rule in this file accepts a value
// that has not changed. Such a rule runs only where there is an old value. The hook refuses the rest: a new Cluster, a
// variable that is added, and a variable that is a list, on which no rule can stand.
const unchanged = "self == oldSelf"

// maxRules is the most that Cluster API stores at the top of a schema.
const maxRules = 100

// check is a condition on all that a value has at a path.
type check struct {
	path schema.Path
	// holds returns the condition in CEL, for a field that is set.
	holds   func(field string) string
	message string
}

// withChecks adds a rule for each check. It leaves to the hook a rule that Cluster API would refuse, and with it the class.
func withChecks(props clusterv1.JSONSchemaProps, checks []check) clusterv1.JSONSchemaProps {
	for _, c := range checks {
		// Cluster API takes a field named metadata for an object's, so only a rule below it can read its fields.
		var at schema.Path
		if len(c.path) > 1 && c.path[0] == "metadata" {
			at = c.path[:2]
		}
		below := at.In(props)
		rule := unchanged + " || " + forAll("self", below, c.path[len(at):], c.holds)
		if acceptsRule(below) && len(rule) <= merge.MaxRuleLength {
			props = at.WithRule(props, clusterv1.ValidationRule{Rule: rule, Message: c.message})
		}
	}
	return props
}

func acceptsRule(s clusterv1.JSONSchemaProps) bool {
	return s.Items == nil && hasType(s) && len(s.XValidations) < maxRules
}

func hasType(s clusterv1.JSONSchemaProps) bool {
	if s.AdditionalProperties != nil {
		return hasType(*s.AdditionalProperties)
	} else if s.Items != nil {
		return hasType(*s.Items)
	}
	return s.Type != "" || ptr.Deref(s.XIntOrString, false)
}

// forAll returns an expression that is true if a condition holds for all that subject has at a path.
func forAll(subject string, s clusterv1.JSONSchemaProps, path schema.Path, holds func(field string) string) string {
	switch {
	case len(path) == 0:
		return holds(subject)
	case s.Items != nil:
		item := "item" + strconv.Itoa(len(path))
		return fmt.Sprintf("%s.all(%s, %s)", subject, item, forAll(item, *s.Items, path[1:], holds))
	case s.AdditionalProperties != nil:
		entry := fmt.Sprintf("%s[%q]", subject, path[0])
		return fmt.Sprintf("!(%q in %s) || %s", path[0], subject, forAll(entry, *s.AdditionalProperties, path[1:], holds))
	default:
		escaped, _ := cel.Escape(path[0])
		field := subject + "." + escaped
		return fmt.Sprintf("!has(%s) || %s", field, forAll(field, s.Properties[path[0]], path[1:], holds))
	}
}

func withLock(offer settings.Offer, props clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	if !acceptsRule(props) {
		return props
	}
	return schema.Path(nil).WithRule(props, clusterv1.ValidationRule{Rule: unchanged, Message: offer.NameOnCluster + " " + lockedMessage})
}

// withLimits adds the settings secretNames, argoCDProjects and kubeconfigMetadataKeys.
func withLimits(s *settings.Settings, offer settings.Offer, props clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	var checks []check
	add := func(path schema.Path, message string, holds func(field string) string) {
		name := strings.ReplaceAll(strings.Join(append([]string{offer.NameOnCluster}, path...), "."), "."+schema.EachItem, schema.EachItem)
		checks = append(checks, check{path, holds, name + " " + message})
	}
	for _, path := range offer.SecretKeys {
		add(path.Parent(), credentialKeyNotAllowed, func(source string) string {
			return "!(" + matchInCEL(credentialKeys, source+".key") + ") || " + source + ".name in " + exactNamesInCEL(s.SecretNames)
		})
	}
	if s.SecretNames != nil {
		for _, path := range offer.SecretNames {
			add(path, SecretNotAllowed, func(name string) string { return matchInCEL(s.SecretNames, name) })
		}
	}
	if s.ArgoCDProjects != nil {
		for _, path := range offer.ArgoCDProjects {
			add(path, projectNotAllowed, func(name string) string { return matchInCEL(s.ArgoCDProjects, name) })
		}
	}
	if s.MetadataKeys != nil {
		for _, path := range offer.MetadataKeys {
			// The keys are those of a map, or the items of a list. Only the controller knows what a wildcard selects.
			add(path, metadataKeyNotAllowed, func(keys string) string {
				return keys + ".all(key, key.endsWith('*') || " + matchInCEL(s.MetadataKeys, "key") + ")"
			})
		}
	}
	return withChecks(props, checks)
}

// matchInCEL returns an expression that is true if the name in subject matches one of the patterns.
func matchInCEL(patterns settings.Patterns, subject string) string {
	terms := []string{subject + " in " + exactNamesInCEL(patterns)}
	for _, pattern := range patterns {
		if prefix, wildcard := strings.CutSuffix(pattern, "*"); wildcard {
			terms = append(terms, subject+".startsWith("+strconv.Quote(prefix)+")")
		}
	}
	return strings.Join(terms, " || ")
}

func exactNamesInCEL(patterns settings.Patterns) string {
	var names []string
	for _, pattern := range patterns {
		if !strings.HasSuffix(pattern, "*") {
			names = append(names, strconv.Quote(pattern))
		}
	}
	return "[" + strings.Join(names, ", ") + "]"
}

// withEnforced adds the enforced fields that are numbers, booleans or choices. Free text may be a password, and a rule
// is copied into the class's status and Cluster API's log. A schema sees neither a Cluster's labels nor its name, so
// entries with a selector and computed fields are left to the hook too.
func withEnforced(offer settings.Offer, layers []*layer.Layer, props clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	var checks []check
	for _, l := range layers {
		if !l.Enforce || !l.SelectsAll() || l.Set == nil {
			continue
		}
		for _, f := range offer.Merge.Split(l.SetValue(offer.Definition).Plain) {
			if literal := publicLiteral(props, f); literal != "" && !l.Computes(f) {
				equals := func(field string) string { return field + " == " + literal }
				checks = append(checks, check{f.Keys(), equals, offer.NameOnCluster + f.Name + " " + enforcedMessage(l)})
			}
		}
	}
	if len(checks) == 0 {
		return props
	}
	// A pack's schema may have a field that no rule can read, or leave no room for the cost of one.
	finished, err := crdschema.Finish(context.Background(), withChecks(props, checks), func(rule string) bool { return !strings.HasPrefix(rule, unchanged+" || ") })
	if err != nil {
		return props
	}
	return finished
}

// publicLiteral returns a field's value in CEL, or "" if it could be secret.
func publicLiteral(s clusterv1.JSONSchemaProps, f merge.Field) string {
	for _, key := range f.Keys() {
		s = ptr.Deref(s.AdditionalProperties, s.Properties[key])
	}
	text := string(merge.Encode(f.Value))
	switch {
	case s.Type == "number":
		return "double(" + strconv.Quote(text) + ")"
	case s.Type == "integer", s.Type == "boolean":
		return text
	case s.Type == "string" && len(s.Enum) > 0:
		return strconv.Quote(f.Value.(string))
	}
	return ""
}
