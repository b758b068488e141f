package resolve

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables/internal/merge"
	"capivara.dev/capivara/variables/internal/schema"
	"capivara.dev/capivara/variables/internal/settings"
)

// Definitions returns the variables that a class offers, with its locks and limits as rules in their schemas.
func Definitions(s *settings.Settings) []clusterv1.ClusterClassVariable {
	var definitions []clusterv1.ClusterClassVariable
	for _, offer := range s.Offers {
		props, layers := offer.Schema(), s.Layers[offer.Name]
		hasDefault := props.Default != nil
		if s.IsLayered(offer.Definition) {
			props = offer.PartialSchema()
			// An object's default would be written into Clusters without the defaults of its fields, and {} opts out of
			// what a pack may give later.
			if len(layers) == 0 && props.Type != "object" {
				props.Default = offer.Schema().Default
			}
		}
		props = withLimits(s, offer, props)
		// Cluster API would write a default into each Cluster, where it would hide the class's value, or break the lock.
		classDecides := offer.Locked || offer.Value != nil && !offer.IsDefault || len(layers) > 0 || hasDefault && props.Default == nil
		if classDecides {
			props.Default = nil
		}
		if offer.Locked {
			props = withLock(offer.NameOnCluster, props)
		} else {
			props = withEnforced(offer, layers, props)
		}
		if offer.FromPack {
			props = schema.WithCheapUniqueness(props)
		}
		props.XMetadata.Annotations = s.Annotations(offer)
		definitions = append(definitions, clusterv1.ClusterClassVariable{
			Name:     offer.NameOnCluster,
			Required: new(offer.Required && !classDecides),
			Schema:   clusterv1.VariableSchema{OpenAPIV3Schema: props},
		})
	}
	s.AddDigest(definitions)
	return definitions
}

// withLock makes a schema refuse every value. Cluster API allows no rule on a variable that is a list, so a list must
// have an item, and the item is refused.
func withLock(name string, props clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	if !hasType(props) {
		// No rule can stand there, so only the hook applies the lock.
		return props
	}
	// Cluster API would refuse a schema whose enum, example or default breaks the rule.
	withoutSamples := func(s clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
		s.Enum, s.Example, s.Default = nil, nil, nil
		return s
	}
	props = withoutSamples(props)
	var path schema.Path
	if props.Items != nil {
		path, props.MinItems, props.Items = schema.Path{schema.EachItem}, new(int64(1)), new(withoutSamples(*props.Items))
	}
	return path.WithRule(props, clusterv1.ValidationRule{Rule: "false", Message: name + " " + lockedMessage})
}

func hasType(props clusterv1.JSONSchemaProps) bool {
	if below := cmp.Or(props.Items, props.AdditionalProperties); below != nil {
		return hasType(*below)
	}
	return props.Type != "" || ptr.Deref(props.XIntOrString, false)
}

func withLimits(s *settings.Settings, offer settings.Offer, props clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	add := func(path schema.Path, rule, message string) {
		// Cluster API refuses a longer rule, and with it the class. The hook still applies the limit.
		if len(rule) <= merge.MaxRuleLength {
			props = path.WithRule(props, clusterv1.ValidationRule{Rule: rule, Message: message})
		}
	}
	for _, path := range offer.SecretKeys {
		add(path.Parent(), "!("+matchInCEL(credentialKeys, "self.key")+") || self.name in "+exactNamesInCEL(s.SecretNames), credentialKeyNotAllowed)
	}
	if s.SecretNames != nil {
		for _, path := range offer.SecretNames {
			add(path, matchInCEL(s.SecretNames, "self"), SecretNotAllowed)
		}
	}
	if s.ArgoCDProjects != nil {
		for _, path := range offer.ArgoCDProjects {
			add(path, matchInCEL(s.ArgoCDProjects, "self"), projectNotAllowed)
		}
	}
	if s.MetadataKeys != nil {
		for _, path := range offer.MetadataKeys {
			if path.In(props).Items != nil {
				add(append(slices.Clip(path), schema.EachItem), "self.endsWith('*') || "+matchInCEL(s.MetadataKeys, "self"), metadataKeyNotAllowed)
			} else {
				add(path, "self.all(k, "+matchInCEL(s.MetadataKeys, "k")+")", metadataKeyNotAllowed)
			}
		}
	}
	return props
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
