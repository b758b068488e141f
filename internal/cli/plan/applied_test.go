package plan

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/cli/diff"
)

func TestRemovedFieldsAreChangesAndFieldsAddedByServersAreNot(t *testing.T) {
	object := func(spec, owned string) *unstructured.Unstructured {
		managed := "[]"
		if owned != "" {
			managed = `[{manager: capi-topology, operation: Apply, apiVersion: a.io/v1, fieldsV1: {"f:spec": ` + owned + `}}]`
		}
		parsed := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte("{apiVersion: a.io/v1, kind: A, metadata: {managedFields: "+managed+"}, spec: "+spec+"}"), parsed); err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	for name, test := range map[string]struct {
		live, owned, generated, wanted, edited string
		generatedWasApplied, changes           bool
	}{
		"default":                     {live: "{a: 1, b: 2}", owned: `{"f:a": {}}`, generated: "{a: 1}", wanted: "{a: 1}"},
		"default written out":         {live: "{a: 1, b: 2}", owned: `{"f:a": {}}`, generated: "{a: 1}", wanted: "{a: 1, b: 2}"},
		"removed by the change":       {live: "{a: 1, b: 2}", owned: `{"f:a": {}, "f:b": {}}`, generated: "{a: 1, b: 2}", wanted: "{a: 1}", generatedWasApplied: true, changes: true},
		"removed by this binary":      {live: "{a: 1, b: 2}", owned: `{"f:a": {}, "f:b": {}}`, generated: "{a: 1}", wanted: "{a: 1}", changes: true},
		"default in an atomic list":   {live: "{l: [{a: 1, b: 2}]}", owned: `{"f:l": {}}`, generated: "{l: [{a: 1}]}", wanted: "{l: [{a: 1}]}"},
		"removed from an atomic list": {live: "{l: [{a: 1, b: 2}]}", owned: `{"f:l": {}}`, generated: "{l: [{a: 1, b: 2}]}", wanted: "{l: [{a: 1}]}", changes: true},
		"another manager's item":      {live: "{l: [{id: 2}, {id: 1, b: 2}]}", owned: `{"f:l": {'k:{"id":1}': {"f:id": {}}}}`, generated: "{l: [{id: 1}]}", wanted: "{l: [{id: 1}]}"},
		"another manager's value":     {live: "{l: [a, b]}", owned: `{"f:l": {'v:"b"': {}}}`, generated: "{l: [b]}", wanted: "{l: [b]}"},
		"dropped empty values":        {live: "{a: 1}", owned: `{"f:a": {}}`, generated: `{a: 1, b: "", c: {d: false}}`, wanted: `{a: 1, b: "", c: {d: false}}`},
		"new false":                   {live: "{a: 1}", owned: `{"f:a": {}}`, generated: "{a: 1}", wanted: "{a: 1, b: false}", changes: true},
		"rewritten by a webhook":      {live: "{a: v1}", owned: `{"f:a": {}}`, generated: `{a: "1"}`, wanted: `{a: "1"}`, generatedWasApplied: true},
		"edited template":             {live: "{a: 1}", owned: `{"f:a": {}}`, generated: "{a: 2}", wanted: "{a: 2}", edited: "{a: 2}", generatedWasApplied: true, changes: true},
		"removed from the template":   {live: "{a: 1, b: 2}", owned: `{"f:a": {}, "f:b": {}}`, generated: "{a: 1}", wanted: "{a: 1}", edited: "{a: 1}", generatedWasApplied: true, changes: true},
		"added to the template":       {live: "{l: [a]}", owned: `{"f:l": {}}`, generated: "{l: [a, b]}", wanted: "{l: [a, b]}", edited: "{l: [a, b]}", generatedWasApplied: true, changes: true},
		"rewritten beside an edit":    {live: "{a: v1, b: 2}", owned: `{"f:a": {}, "f:b": {}}`, generated: `{a: "1", b: 2}`, wanted: `{a: "1", b: 2}`, edited: "{a: v0, b: 2}", generatedWasApplied: true},
		"not yet applied":             {live: "{a: v1}", owned: `{"f:a": {}}`, generated: "{a: v2}", wanted: "{a: v2}", changes: true},
		"restored without managers":   {live: "{a: 1, b: 2}", generated: "{a: 1}", wanted: "{a: 1}"},
	} {
		wanted := object(test.wanted, "")
		edited := object(test.edited, "").Object["spec"]
		got := lastApplied(object(test.live, test.owned), object(test.generated, ""), wanted, test.generatedWasApplied, edited).Object["spec"]
		if diff.Equal(got, wanted.Object["spec"]) == test.changes {
			t.Errorf("%s: %v was applied and %s is wanted", name, got, test.wanted)
		}
	}
}
