package values

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apiserver/pkg/cel"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/pack/crdschema"
	"capivara.dev/capivara/variables/internal/schema"
)

// Cluster API validates every variable on every update of a Cluster, even one that pauses it or removes a finalizer. A
// class can lock, limit and enforce more than it did when a Cluster was stored, so each rule in this file accepts a value
// that has not changed. Such a rule runs only where there is an old value. The hook refuses the rest: a new Cluster, a
// variable that is added, and a variable that is a list, on which no rule can stand.
const unchanged = "self == oldSelf"

// maxRules is the most that Cluster API stores at the top of a schema.
const maxRules = 100

// Advertise returns an offer as Cluster API gets it. The schema states the class's lock, limits and enforced values as
// rules, so that admission applies them too.
func (c *Class) Advertise(offer Offer) clusterv1.ClusterClassVariable {
	var props clusterv1.JSONSchemaProps
	switch {
	case c.HasRolloutPolicy:
		// A schema applies to all Clusters of a class at once, also to those that still wait for these settings. So
		// defaults, locks, enforced values and whatever is required are left to the hook.
		props = offer.PartialSchema()
		if offer.FromPack {
			props = crdschema.WithoutDefaults(props)
		}
		props = c.withLimits(offer, props)
	case offer.Locked:
		props = withLock(offer, c.SchemaForClusters(offer))
	default:
		props = c.withEnforced(offer, c.withLimits(offer, c.SchemaForClusters(offer)))
	}
	if offer.FromPack {
		props = schema.WithCheapUniqueness(props)
	}
	return clusterv1.ClusterClassVariable{
		Name:     offer.NameOnCluster,
		Required: new(c.IsRequired(offer) && !c.HasRolloutPolicy),
		Schema:   clusterv1.VariableSchema{OpenAPIV3Schema: props},
	}
}

// IsRequired reports whether each Cluster must give the variable a value.
func (c *Class) IsRequired(offer Offer) bool { return offer.Required && !c.fillsIn(offer) }

// SchemaForClusters returns the schema of what a Cluster may write, without the class's rules.
func (c *Class) SchemaForClusters(offer Offer) clusterv1.JSONSchemaProps {
	props := offer.Schema()
	if c.IsLayered(offer.Definition) {
		props = offer.PartialSchema()
		props.Default = offer.Schema().Default
	}
	if c.fillsIn(offer) {
		props.Default = nil
	}
	return props
}

// fillsIn reports whether the hook decides what a Cluster gets if it sets nothing. Cluster API would write a default
// into each Cluster, where it would hide the class's value, or break the lock. It would write that of a merged object
// without the defaults of its fields, and {} opts out of what a pack may give later.
func (c *Class) fillsIn(offer Offer) bool {
	return offer.Locked || offer.Value != nil || len(c.PackValues[offer.Name]) > 0 ||
		c.IsLayered(offer.Definition) && offer.Schema().Default != nil && offer.Schema().Type == "object"
}

// check is a condition on all that a value has at a path.
type check struct {
	path fieldpath.Path
	// holds returns the condition in CEL, for a field that is set.
	holds   func(field string) string
	message string
}

// withChecks adds a rule for each check. It leaves to the hook a rule that Cluster API would refuse, and with it the class.
func withChecks(props clusterv1.JSONSchemaProps, checks []check) clusterv1.JSONSchemaProps {
	for _, c := range checks {
		// Cluster API takes a field named metadata for an object's, so only a rule below it can read its fields.
		var at fieldpath.Path
		below := props
		if len(c.path) > 1 && c.path[0].Key == "metadata" {
			at = c.path[:2]
			below = props.Properties["metadata"].Properties[at[1].Key]
		}
		rule := unchanged + " || " + forAll("self", below, c.path[len(at):], c.holds)
		if acceptsRule(below) && len(rule) <= crdschema.MaxRuleLength {
			props = schema.WithRule(props, at, clusterv1.ValidationRule{Rule: rule, Message: c.message})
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
func forAll(subject string, s clusterv1.JSONSchemaProps, path fieldpath.Path, holds func(field string) string) string {
	switch {
	case len(path) == 0:
		return holds(subject)
	case s.Items != nil:
		item := "item" + strconv.Itoa(len(path))
		return fmt.Sprintf("%s.all(%s, %s)", subject, item, forAll(item, *s.Items, path[1:], holds))
	case s.AdditionalProperties != nil:
		entry := fmt.Sprintf("%s[%q]", subject, path[0].Key)
		return fmt.Sprintf("!(%q in %s) || %s", path[0].Key, subject, forAll(entry, *s.AdditionalProperties, path[1:], holds))
	default:
		escaped, _ := cel.Escape(path[0].Key)
		field := subject + "." + escaped
		return fmt.Sprintf("!has(%s) || %s", field, forAll(field, s.Properties[path[0].Key], path[1:], holds))
	}
}

func withLock(offer Offer, props clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	if !acceptsRule(props) {
		return props
	}
	return schema.WithRule(props, nil, clusterv1.ValidationRule{Rule: unchanged, Message: offer.NameOnCluster + " " + lockedMessage})
}

// withLimits adds the settings secretNames, argoCDProjects and kubeconfigMetadataKeys.
func (c *Class) withLimits(offer Offer, props clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	var checks []check
	add := func(path fieldpath.Path, message string, holds func(field string) string) {
		checks = append(checks, check{path, holds, offer.NameOnCluster + path.Suffix() + " " + message})
	}
	for _, path := range offer.SecretKeys {
		add(path.Parent(), credentialKeyNotAllowed, func(source string) string {
			return "!(" + matchInCEL(credentialKeys, source+".key") + ") || " + source + ".name in " + exactNamesInCEL(c.SecretNames)
		})
	}
	if c.SecretNames != nil {
		for _, path := range offer.SecretNames {
			add(path, SecretNotAllowed, func(name string) string { return matchInCEL(c.SecretNames, name) })
		}
	}
	if c.ArgoCDProjects != nil {
		for _, path := range offer.ArgoCDProjects {
			add(path, projectNotAllowed, func(name string) string { return matchInCEL(c.ArgoCDProjects, name) })
		}
	}
	if c.MetadataKeys != nil {
		for _, path := range offer.MetadataKeys {
			// The keys are those of a map, or the items of a list. Only the controller knows what a wildcard selects.
			add(path, metadataKeyNotAllowed, func(keys string) string {
				return keys + ".all(key, key.endsWith('*') || " + matchInCEL(c.MetadataKeys, "key") + ")"
			})
		}
	}
	return withChecks(props, checks)
}

// matchInCEL returns an expression that is true if the name in subject matches one of the patterns.
func matchInCEL(patterns Patterns, subject string) string {
	terms := []string{subject + " in " + exactNamesInCEL(patterns)}
	for _, pattern := range patterns {
		if prefix, wildcard := strings.CutSuffix(pattern, "*"); wildcard {
			terms = append(terms, subject+".startsWith("+strconv.Quote(prefix)+")")
		}
	}
	return strings.Join(terms, " || ")
}

func exactNamesInCEL(patterns Patterns) string {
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
func (c *Class) withEnforced(offer Offer, props clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	var checks []check
	for _, p := range c.PackValues[offer.Name] {
		if !p.Enforce || !p.selector.Empty() || p.Set == nil {
			continue
		}
		// [PackValue.CheckSet] has done this work under the caller's context.
		for _, f := range offer.Merge.Split(p.fixedValue(context.Background(), offer.Definition).Plain) {
			if literal := publicLiteral(props, f); literal != "" && !p.computes(f.Name) {
				equals := func(field string) string { return field + " == " + literal }
				checks = append(checks, check{f.KeyPath(), equals, offer.NameOnCluster + f.Name + " " + enforcedMessage(p)})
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
func publicLiteral(s clusterv1.JSONSchemaProps, f Field) string {
	s = schema.At(s, f.KeyPath())
	text := string(jsonvalue.Encode(f.Value))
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
