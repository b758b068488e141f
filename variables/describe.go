package variables

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// TypeName names a field's type, as in "list of string".
func TypeName(schema clusterv1.JSONSchemaProps) string {
	switch {
	case schema.Items != nil:
		return "list of " + TypeName(*schema.Items)
	case schema.AdditionalProperties != nil:
		return "map of " + TypeName(*schema.AdditionalProperties)
	case ptr.Deref(schema.XIntOrString, false):
		return "integer or string"
	}
	return cmp.Or(schema.Type, "any")
}

// Limits lists a field's choices, range and size in words, followed by those of its items. It leaves out patterns and rules,
// which the field's description explains.
func Limits(schema clusterv1.JSONSchemaProps) []string {
	var limits []string
	bound := func(format string, limit *int64) {
		if limit != nil {
			limits = append(limits, fmt.Sprintf(format, *limit))
		}
	}
	if len(schema.Enum) > 0 {
		choices := make([]string, len(schema.Enum))
		for i, choice := range schema.Enum {
			choices[i] = strings.Trim(string(choice.Raw), `"`)
		}
		limits = append(limits, "one of "+strings.Join(choices, ", "))
	}
	bound("at least %d", schema.Minimum)
	bound("at most %d", schema.Maximum)
	bound("%d or more items", schema.MinItems)
	bound("at most %d items", schema.MaxItems)
	bound("at most %d entries", schema.MaxProperties)
	bound("%d or more characters", schema.MinLength)
	// A field has a lower limit in a rule when the refusal needs its own message.
	for _, rule := range schema.XValidations {
		var length int64
		if _, err := fmt.Sscanf(rule.Rule, "self.size() <= %d", &length); err == nil && schema.Type == "string" {
			schema.MaxLength = &length
		}
	}
	bound("at most %d characters", schema.MaxLength)
	for _, item := range []*clusterv1.JSONSchemaProps{schema.Items, schema.AdditionalProperties} {
		if item != nil {
			for _, limit := range Limits(*item) {
				limits = append(limits, limit+" each")
			}
		}
	}
	return limits
}
