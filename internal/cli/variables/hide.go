package variables

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/mask"
	"capivara.dev/capivara/internal/jsonvalue"
)

// hideInSchema hides the credentials in a schema, in place. It drops an enum or a pattern that has one, because a masked
// one would refuse valid values.
func hideInSchema(known *mask.Known, s *clusterv1.JSONSchemaProps) {
	hideInJSON(known, s.Default)
	hideInJSON(known, s.Example)
	if slices.ContainsFunc(s.Enum, func(choice apiextensionsv1.JSON) bool { return hideInJSON(known, &choice) }) {
		s.Enum = nil
	}
	if known.Text(s.Pattern) != s.Pattern {
		s.Pattern = ""
	}
	s.Description = hideInProse(known, s.Description)
	for i := range s.XValidations {
		rule := &s.XValidations[i]
		rule.Rule = hideInProse(known, rule.Rule)
		rule.Message = known.Text(mask.Text(rule.Message))
		rule.MessageExpression = hideInProse(known, rule.MessageExpression)
	}

	for name, property := range s.Properties {
		hideInSchema(known, &property)
		s.Properties[name] = property
	}
	for _, below := range cli.SameNamedSchemas(s) {
		hideInSchema(known, below)
	}
}

// hideInProse does not judge names, since what follows a word such as "password:" in a description or a rule is seldom one.
func hideInProse(known *mask.Known, text string) string { return mask.Formats(known.Text(text)) }

// hideInJSON hides in place the known credentials, and those that have a known format. It does not judge the field's
// name, because a provider's public defaults and choices have names such as httpTokens too. raw may be nil.
func hideInJSON(known *mask.Known, raw *apiextensionsv1.JSON) (found bool) {
	value := jsonvalue.FromRaw(raw)
	masked := diff.Without(known, diff.Masked("", value))
	if diff.Equal(masked, value) {
		return false
	}
	raw.Raw = []byte(diff.Inline(masked))
	return true
}
