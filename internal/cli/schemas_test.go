package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"capivara.dev/capivara/internal/cli/render"
)

// withDisks adds a variable to the class. Its list has two keywords that Cluster API lacks.
func withDisks(files text) text {
	return files.with("  variables:\n  - name: size", `  variables:
  - name: disks
    required: false
    schema:
      openAPIV3Schema:
        type: object
        properties:
          data:
            type: array
            maxItems: 4
            x-kubernetes-list-type: map
            x-kubernetes-list-map-keys: [name]
            items:
              type: object
              properties: {name: {type: string, maxLength: 8, nullable: true}, gib: {type: integer, minimum: 1, default: 20}}
              x-kubernetes-validations: [{rule: "self.name != 'root'", message: is reserved}]
  - name: size`)
}

func TestUnknownKeywordsAreIgnoredOnlyInNestedSchemas(t *testing.T) {
	files := withDisks(wholeFleet(t)).with(moreVariables, variable("disks", "{data: [{name: a}, {name: a}]}"))
	if out := printed(t, mustRender(t, files)); strings.Count(out, "gib: 20") != 2 {
		t.Error(out)
	}
	for want, files := range map[string]text{
		"variables[1].schema.openAPIV3Schema.nullable: unknown field": files.with("default: small}", "default: small, nullable: true}"),
		"properties.data.maxItems: must be a whole number":            files.with("maxItems: 4", "maxItems: four"),
	} {
		if _, err := render.Render(t.Context(), files.input()); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "x-kubernetes") {
			t.Errorf("got %v, want only %s", err, want)
		}
	}
}

// Cluster API checks only the values that fail a schema which was compiled beforehand.
func TestAnInvalidValueIsRefusedBesideValidOnes(t *testing.T) {
	const valid = "{data: [{name: a}]}"
	for value, want := range map[string]string{
		"{data: [{name: a, gib: 0}]}":  "greater than or equal to 1",
		"{data: [{name: a, size: 1}]}": "not specified in the variable schema",
		"{data: [{name: root}]}":       "is reserved",
		"[a]":                          "must be of type object",
	} {
		for _, values := range [][2]string{{valid, value}, {value, valid}} {
			files := withDisks(wholeFleet(t)).with(moreVariables, variable("disks", values[0]),
				"name: md-1,", "name: md-1, variables: {overrides: [{name: disks, value: "+values[1]+"}]},")
			if _, err := render.Render(t.Context(), files.input()); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s: got %v, want %s", values, err, want)
			}
		}
	}
}
