package samples_test

import (
	"encoding/json"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/cli/extract/samples"
)

func TestValuesCoverASchema(t *testing.T) {
	generator := samples.Generator{Words: map[string][]string{"v": {"compared"}}}
	for text, want := range map[string]struct{ valid, invalid []string }{
		"{type: string, example: e}":                                         {valid: []string{`"e"`, `"first-v"`, `"compared"`, `""`}},
		"{type: string, enum: ['', a, b]}":                                   {[]string{`"a"`, `"b"`, `""`}, []string{`"first-v"`}},
		`{type: string, pattern: '^ami-[0-9]{3}(/x)?$'}`:                     {[]string{`"ami-111"`, `"ami-222/x"`}, []string{`""`}},
		"{type: string, format: cidr}":                                       {valid: []string{`"192.0.2.0/24"`}},
		"{type: string, minLength: 1, maxLength: 2}":                         {[]string{`"fi"`}, []string{`"xxx"`, `""`}},
		"{type: string, x-kubernetes-validations: [{rule: isURL(self)}]}":    {valid: []string{`"https://host.example.com/path"`}},
		"{type: integer, minimum: 100, maximum: 200}":                        {[]string{"100", "200"}, []string{"99", "201", "0"}},
		"{type: integer, default: 1}":                                        {valid: []string{"1", "0", "2000000"}},
		"{type: array, items: {type: boolean}, minItems: 1}":                 {[]string{"[true]", "[false]"}, []string{"[]"}},
		"{type: object, additionalProperties: {type: string, enum: [only]}}": {valid: []string{`{"first-v":"only","second-v":"only"}`, "{}"}},
		"{type: object, required: [a], properties: {a: {type: boolean}, b: {type: boolean}}}": {
			[]string{`{"a":true,"b":true}`, `{"a":true}`, `{"a":true,"b":false}`}, []string{"{}", `{"b":true}`},
		},
		"{type: object, maxProperties: 1, properties: {a: {type: boolean}, b: {type: boolean}}}": {valid: []string{`{"b":true}`, `{"a":true}`, `{"b":false}`}},
	} {
		var schema samples.Schema
		if err := yaml.UnmarshalStrict([]byte(text), &schema); err != nil {
			t.Fatal(err)
		}
		valid, invalid := generator.Of(t.Context(), "v", schema)
		if got := asJSON(t, valid); !containsAll(got, want.valid) || got[0] != want.valid[0] {
			t.Errorf("%s: the valid values are %s, and should start with the first of %s", text, got, want.valid)
		}
		if got := asJSON(t, invalid); !containsAll(got, want.invalid) {
			t.Errorf("%s: the invalid values are %s, and should have %s", text, got, want.invalid)
		}
	}
}

func containsAll(got, want []string) bool {
	return !slices.ContainsFunc(want, func(value string) bool { return !slices.Contains(got, value) })
}

func asJSON(t *testing.T, values []any) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		text, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		texts[i] = string(text)
	}
	return texts
}
