package schema

import (
	"regexp"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// Cluster API runs no rule once a `pattern` has failed, and then shows only the regular expression. So the built-in
// variables write each pattern as the rule self.matches('...'), which has a message.
//
// patternRule matches such a rule. It allows only the escapes whose meaning is the same after patternOf: a doubled
// backslash, and \x with a control character. CEL decodes the latter, which shortens the pattern and so lowers its cost.
var patternRule = regexp.MustCompile(`^self\.matches\('((?:[^'\\]|\\\\[^'\\]|\\x[01][0-9a-f]|\\x7f)+)'\)$`)

// patternOf returns the regular expression of a rule that only matches a string against one. Otherwise it returns "".
func patternOf(rule clusterv1.ValidationRule) string {
	match := patternRule.FindStringSubmatch(rule.Rule)
	if match == nil || rule.Message == "" || rule.MessageExpression != "" {
		return ""
	}
	return strings.ReplaceAll(match[1], `\\`, `\`)
}

// WithPatterns returns a copy of a schema that also has each pattern rule as a `pattern`, for readers that know no CEL.
func WithPatterns(props clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	return EditCopy(props, func(s *clusterv1.JSONSchemaProps) {
		for _, rule := range s.XValidations {
			if s.Pattern == "" {
				s.Pattern = patternOf(rule)
			}
		}
	})
}

// EditCopy returns a copy of a schema in which edit has changed the root and every field and item, parents first.
func EditCopy(props clusterv1.JSONSchemaProps, edit func(*clusterv1.JSONSchemaProps)) clusterv1.JSONSchemaProps {
	var walk func(*clusterv1.JSONSchemaProps)
	walk = func(s *clusterv1.JSONSchemaProps) {
		if s == nil {
			return
		}
		edit(s)
		walk(s.Items)
		walk(s.AdditionalProperties)
		for name, property := range s.Properties {
			walk(&property)
			s.Properties[name] = property
		}
	}
	edited := props.DeepCopy()
	walk(edited)
	return *edited
}
