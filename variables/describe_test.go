package variables_test

import (
	"strings"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/variables"
)

// A pack's schemas come from providers, which use keywords and rules that no built-in variable has.
func TestLimitsSayWhatASchemaAllows(t *testing.T) {
	for text, want := range map[string]string{
		"{minimum: 0, maximum: 9}": "at least 0; at most 9",
		"{minimum: 0, maximum: 9, exclusiveMinimum: true, exclusiveMaximum: true}": "more than 0; less than 9",
		"{enum: [a]}":                                            "only a",
		"{enum: [a, b]}":                                         "one of a, b",
		"{minProperties: 1, maxProperties: 2}":                   "1 or more entries; at most 2 entries",
		"{uniqueItems: true, items: {maxLength: 5}}":             "no item twice; at most 5 characters each",
		"{items: {maxItems: 2, items: {items: {maxLength: 5}}}}": "at most 2 items each; at most 5 characters in each inner value",
		"{type: string, maxLength: 9, x-kubernetes-validations: [rule: self.size() <= 5]}": "at most 5 characters",
		"{type: string, maxLength: 3, x-kubernetes-validations: [rule: self.size() <= 5]}": "at most 3 characters",
		"{type: string, x-kubernetes-validations: [rule: self.size() <= 5 || isIP(self)]}": "",
	} {
		var schema clusterv1.JSONSchemaProps
		must(t, yaml.UnmarshalStrict([]byte(text), &schema))
		if got := strings.Join(variables.Limits(schema), "; "); got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}
