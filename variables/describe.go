package variables

import (
	"cmp"
	"fmt"
	"strconv"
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
		if len(choices) == 1 {
			limits = append(limits, "only "+choices[0])
		} else {
			limits = append(limits, "one of "+strings.Join(choices, ", "))
		}
	}
	lower, upper := "at least %d", "at most %d"
	if ptr.Deref(schema.ExclusiveMinimum, false) {
		lower = "more than %d"
	}
	if ptr.Deref(schema.ExclusiveMaximum, false) {
		upper = "less than %d"
	}
	bound(lower, schema.Minimum)
	bound(upper, schema.Maximum)
	bound("%d or more items", schema.MinItems)
	bound("at most %d items", schema.MaxItems)
	if ptr.Deref(schema.UniqueItems, false) {
		limits = append(limits, "no item twice")
	}
	bound("%d or more entries", schema.MinProperties)
	bound("at most %d entries", schema.MaxProperties)
	bound("%d or more characters", schema.MinLength)
	// A field has a lower limit in a rule when the refusal needs its own message.
	for _, rule := range schema.XValidations {
		length, err := strconv.ParseInt(strings.TrimPrefix(rule.Rule, "self.size() <= "), 10, 64)
		if err == nil && schema.Type == "string" {
			schema.MaxLength = new(min(length, ptr.Deref(schema.MaxLength, length)))
		}
	}
	bound("at most %d characters", schema.MaxLength)
	for _, item := range []*clusterv1.JSONSchemaProps{schema.Items, schema.AdditionalProperties} {
		if item != nil {
			for _, limit := range Limits(*item) {
				limits = append(limits, forEachItem(limit))
			}
		}
	}
	return limits
}

// forEachItem turns a limit of an item into a limit of the list or map that holds the items.
func forEachItem(limit string) string {
	const each, inner = " each", " in each inner value"
	if rest, nested := strings.CutSuffix(limit, each); nested || strings.HasSuffix(limit, inner) {
		return strings.TrimSuffix(rest, inner) + inner
	}
	return limit + each
}
