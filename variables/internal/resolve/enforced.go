package resolve

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apiserver/pkg/cel"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables/internal/layer"
	"capivara.dev/capivara/variables/internal/merge"
	"capivara.dev/capivara/variables/internal/pack/crdschema"
	"capivara.dev/capivara/variables/internal/settings"
)

// maxRules is the most that Cluster API stores at the top of a schema.
const maxRules = 100

// passwordInURL finds a value that must not be copied into a class's status.
var passwordInURL = regexp.MustCompile(`://[^/\s]*@`)

// withEnforced adds rules that refuse what contradicts an enforced field. A schema sees neither a Cluster's labels nor
// its name, so entries with a selector and computed fields are left to the hook, as is any rule that does not fit.
func withEnforced(offer settings.Offer, layers []*layer.Layer, props clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	ruled, added := props, map[string]bool{}
	for _, l := range layers {
		if !l.Enforce || !l.SelectsAll() || l.Set == nil {
			continue
		}
		for _, f := range offer.Merge.Split(l.SetValue(offer.Definition).Plain) {
			if l.Computes(f) || passwordInURL.Match(merge.Encode(f.Value)) {
				continue
			}
			message := offer.NameOnCluster + f.Name + " " + enforcedMessage(l)
			ruled = withEnforcedField(ruled, offer.Merge, f.Steps, f.Value, func(s *clusterv1.JSONSchemaProps, rule string) {
				if len(rule) <= merge.MaxRuleLength && len(s.XValidations) < maxRules {
					// Cluster API would refuse a schema whose enum breaks the rule.
					s.Enum, added[rule] = nil, true
					s.XValidations = append(slices.Clip(s.XValidations), clusterv1.ValidationRule{Rule: rule, Message: message})
				}
			})
		}
	}
	if len(added) == 0 {
		return props
	}
	// One rule that costs too much, or that cannot stand in its place, would stop the whole class.
	finished, err := crdschema.Finish(context.Background(), ruled, func(rule string) bool { return !added[rule] })
	if err != nil {
		return props
	}
	return finished
}

// withEnforcedField returns a copy of a schema in which add has been called for the place of one field's rule.
func withEnforcedField(s clusterv1.JSONSchemaProps, rules *merge.Rules, steps []merge.Step, value any, add func(*clusterv1.JSONSchemaProps, string)) clusterv1.JSONSchemaProps {
	switch {
	case len(steps) == 0:
		if rule := matchesOrOptsOut("self", s, rules, value); rule != "" {
			add(&s, rule)
		}
	case steps[0].Key == nil:
		if keys := rules.PlainKeys(); len(keys) > 0 {
			s.Items = new(*s.Items)
			add(s.Items, "!("+fieldsEqual("self", *s.Items, keys, value.(map[string]any))+") || "+equals("self", *s.Items, value))
		}
	case s.AdditionalProperties != nil:
		if rule := ifSet("self", s, rules, steps, value); rule != "" {
			add(&s, rule)
		}
	default:
		if property, known := s.Properties[*steps[0].Key]; known {
			s.Properties = maps.Clone(s.Properties)
			s.Properties[*steps[0].Key] = withEnforcedField(property, rules.Field(*steps[0].Key), steps[1:], value, add)
		}
	}
	return s
}

// ifSet is the rule for a field below a map. The entries of a map share one schema, so the rule stands on the map.
func ifSet(subject string, s clusterv1.JSONSchemaProps, rules *merge.Rules, steps []merge.Step, value any) string {
	if len(steps) == 0 {
		return matchesOrOptsOut(subject, s, rules, value)
	}
	if steps[0].Key == nil {
		return ""
	}
	test, field, below := selectField(subject, s, *steps[0].Key)
	if rule := ifSet(field, below, rules.Field(*steps[0].Key), steps[1:], value); rule != "" {
		return "!" + test + " || " + rule
	}
	return ""
}

// matchesOrOptsOut returns "" for {} or [] where those merge, since any value may then stand beside them.
func matchesOrOptsOut(subject string, s clusterv1.JSONSchemaProps, rules *merge.Rules, value any) string {
	switch value.(type) {
	case []any:
		if rules.MergesItems() {
			return ""
		}
		return subject + ".size() == 0 || " + equals(subject, s, value)
	case map[string]any:
		if rules.MergesKeys() {
			return ""
		}
	}
	return equals(subject, s, value)
}

// unknownInCEL does not compile, so a rule with it is dropped.
const unknownInCEL = "unknown"

// equals returns an expression that is true if subject is the value. CEL cannot compare an object with a literal.
func equals(subject string, s clusterv1.JSONSchemaProps, value any) string {
	var terms []string
	switch value := value.(type) {
	case string:
		return subject + " == " + strconv.Quote(value)
	case bool:
		return fmt.Sprintf("%s == %t", subject, value)
	case int64, float64:
		if s.Type == "number" {
			return fmt.Sprintf("%s == double(%q)", subject, merge.Encode(value))
		}
		return fmt.Sprintf("%s == %s", subject, merge.Encode(value))
	case []any:
		terms = append(terms, fmt.Sprintf("%s.size() == %d", subject, len(value)))
		for i, item := range value {
			terms = append(terms, equals(fmt.Sprintf("%s[%d]", subject, i), ptr.Deref(s.Items, clusterv1.JSONSchemaProps{}), item))
		}
	case map[string]any:
		if s.AdditionalProperties != nil {
			terms = append(terms, fmt.Sprintf("%s.size() == %d", subject, len(value)))
		}
		keys := slices.AppendSeq(slices.Collect(maps.Keys(s.Properties)), maps.Keys(value))
		if len(keys) > 0 {
			terms = append(terms, fieldsEqual(subject, s, slices.Compact(slices.Sorted(slices.Values(keys))), value))
		}
	}
	if len(terms) == 0 {
		return unknownInCEL
	}
	return strings.Join(terms, " && ")
}

func fieldsEqual(subject string, s clusterv1.JSONSchemaProps, keys []string, object map[string]any) string {
	terms := make([]string, len(keys))
	for i, key := range keys {
		test, field, below := selectField(subject, s, key)
		if value, set := object[key]; set {
			terms[i] = test + " && " + equals(field, below, value)
		} else {
			terms[i] = "!" + test
		}
	}
	return strings.Join(terms, " && ")
}

// selectField returns an expression that tests for a key of subject, one that reads it, and its schema.
func selectField(subject string, s clusterv1.JSONSchemaProps, key string) (test, field string, below clusterv1.JSONSchemaProps) {
	if s.AdditionalProperties != nil {
		return fmt.Sprintf("(%q in %s)", key, subject), fmt.Sprintf("%s[%q]", subject, key), *s.AdditionalProperties
	}
	escaped, readable := cel.Escape(key)
	if !readable {
		return unknownInCEL, unknownInCEL, s.Properties[key]
	}
	return "has(" + subject + "." + escaped + ")", subject + "." + escaped, s.Properties[key]
}
