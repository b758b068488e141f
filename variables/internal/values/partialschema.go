package values

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables/internal/pack/crdschema"
)

type props = clusterv1.JSONSchemaProps

// partialSchema returns the schema of one layer. It leaves out what only the merged value must satisfy, such as
// required fields. It also leaves out defaults, which Cluster API would write into the layer, over the weaker ones.
func (r *MergeRules) partialSchema(s props) props {
	s.Default, s.Example = nil, nil
	if !r.combines(s) {
		return s
	}
	s.Required, s.MinProperties, s.MinItems, s.Enum = nil, nil, nil, nil
	s.AllOf, s.AnyOf, s.OneOf, s.Not = nil, nil, nil, nil
	var rules []clusterv1.ValidationRule
	for _, rule := range s.XValidations {
		if rule.Rule = r.partialRule(s, rule.Rule); rule.Rule != "" {
			rules = append(rules, rule)
		}
	}
	s.XValidations = rules
	if s.AdditionalProperties != nil {
		s.AdditionalProperties = new((*MergeRules)(nil).partialSchema(*s.AdditionalProperties))
	}
	if len(s.Properties) > 0 {
		properties := make(map[string]props, len(s.Properties))
		for name, property := range s.Properties {
			properties[name] = r.Field(name).partialSchema(property)
		}
		s.Properties = properties
	}
	return s
}

// Describe says how each list that is not joined, and each object that is replaced, merges. The keys are paths with dots.
func (r *MergeRules) Describe(s props) map[string]string {
	described := map[string]string{}
	var walk func(*MergeRules, string, props)
	walk = func(r *MergeRules, path string, s props) {
		switch {
		case r != nil && len(r.Keys) > 0:
			described[path] = "merged by `" + strings.Join(r.Keys, "` and `") + "`"
		case r != nil && r.Append:
		case s.Type == "array" || !r.MergesKeys():
			described[path] = "replaced as a whole"
		default:
			for name, property := range s.Properties {
				walk(r.Field(name), strings.TrimPrefix(path+"."+name, "."), property)
			}
		}
	}
	walk(r, "", s)
	return described
}

// combines reports whether several layers can each give a part of a value with this schema.
func (r *MergeRules) combines(s props) bool {
	mayBeObject := s.Type == "object" || s.Type == "" && !ptr.Deref(s.XIntOrString, false)
	return mayBeObject && r.MergesKeys() || s.Type == "array" && r.mergesItems()
}

var (
	// useOfSelf also finds the name of the field that is read, if there is one.
	useOfSelf = regexp.MustCompile(`\bself\b(?:\.\??(\w+))?`)
	// aboutEachKey matches a rule that judges each key or item on its own.
	aboutEachKey = regexp.MustCompile(`^(self\.all\(|!\('[^']*' in self\)$)`)
)

// partialRule returns a rule that fails only where no other layer could complete the value, or "" if there is none.
// For an object, that is when the layer itself sets all the fields that the rule reads.
func (r *MergeRules) partialRule(s props, rule string) string {
	rule = strings.TrimSpace(rule)
	if rule == "self == oldSelf" {
		return rule // No other layer has a part in that.
	}
	uses := useOfSelf.FindAllStringSubmatch(rule, -1)
	if len(s.Properties) == 0 {
		entriesCombine := s.AdditionalProperties != nil && (*MergeRules)(nil).combines(*s.AdditionalProperties)
		if len(uses) == 1 && aboutEachKey.MatchString(rule) && !entriesCombine {
			return rule
		}
		return ""
	}
	var tests []string
	for _, use := range uses {
		property, known := s.Properties[use[1]]
		if !known || r.Field(use[1]).combines(property) {
			return ""
		}
		if test := "has(self." + use[1] + ")"; !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	guarded := "!(" + strings.Join(tests, " && ") + ") || (" + rule + ")"
	// A comment in the rule could hide the closing bracket.
	if len(tests) == 0 || len(guarded) > crdschema.MaxRuleLength || strings.Contains(rule, "//") {
		return ""
	}
	return guarded
}
