package schema

import (
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

func TestOnlyAPlainPatternRuleRunsWithoutCEL(t *testing.T) {
	for _, tc := range []struct {
		rule, valid, invalid string
		needsCEL             bool
	}{
		{`self.matches('^a\\.b$')`, "a.b", "axb", false},
		{`self.matches('^[^\x00-\x1f]+$')`, "x0", "a\nb", false},
		{`self.matches('^a$') || self.matches('^b$')`, "b", "c", true},
		{`self.matches('^a\x2ab$')`, "aaab", "a*b", true},
		{`self.matches('^a\\\\b$')`, `a\b`, "ab", true},
	} {
		validator, err := NewValidator(clusterv1.JSONSchemaProps{Type: "string", XValidations: []clusterv1.ValidationRule{{Rule: tc.rule, Message: "must fit"}}})
		if err != nil {
			t.Fatal(err)
		}
		if usesCEL := validator.compiled.Rules() != nil; usesCEL != tc.needsCEL {
			t.Errorf("%s uses CEL: %v", tc.rule, usesCEL)
		}
		if valid, invalid := validator.Validate(t.Context(), tc.valid), validator.Validate(t.Context(), tc.invalid); len(valid) > 0 || len(invalid) != 1 || invalid[0].Detail != "must fit" {
			t.Errorf("%s: %q gives %v, and %q gives %v", tc.rule, tc.valid, valid, tc.invalid, invalid)
		}
	}
}

func TestAPatternWithNoMessageGetsAGeneralSentence(t *testing.T) {
	validator, err := NewValidator(clusterv1.JSONSchemaProps{Type: "string", Pattern: "^ami-"})
	if err != nil {
		t.Fatal(err)
	}
	const want = "is not in the form that this field accepts; it should match '^ami-'"
	if errs := validator.Validate(t.Context(), "image"); len(errs) != 1 || errs[0].Detail != want {
		t.Errorf("got %v", errs)
	}
}
