package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/variables"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

func TestReferenceShowsNoPatternAndNoErrorMessage(t *testing.T) {
	builtin := variables.BuiltIn()
	for fields := builtin.Fields(); len(fields) > 0; fields = append(fields[1:], builtin.Complete(fields[0].Name()+".")...) {
		field := fields[0]
		page, err := os.ReadFile(filepath.Join(testprogram.Root(), "docs", "variables", field.Variable.Name+".md"))
		if err != nil {
			t.Fatal(err)
		}
		shown := strings.Join(strings.Fields(string(page)+runLine(t, "variables "+field.Name()).stdout), " ")
		if strings.Contains(shown, "^") {
			t.Errorf("the reference of %s has a regular expression:\n%s", field.Name(), shown)
		}
		for _, schema := range []*clusterv1.JSONSchemaProps{&field.Schema, field.Schema.Items, field.Schema.AdditionalProperties} {
			if schema == nil {
				continue
			}
			for _, rule := range schema.XValidations {
				// A description may state a rule in the same words as its message.
				if strings.Contains(shown, rule.Message) && !strings.Contains(field.Schema.Description, rule.Message) {
					t.Errorf("the reference of %s shows the message %q", field.Name(), rule.Message)
				}
			}
		}
	}
}

func TestReferenceShowsTheLowerOfTwoLengthLimits(t *testing.T) {
	if text := runLine(t, "variables nodeSetup.files.content").stdout; !strings.Contains(text, "- at most 10240 characters\n") {
		t.Error(text)
	}
}

func TestRenderAndPlanExplainARefusedPattern(t *testing.T) {
	cluster, err := os.ReadFile(filepath.Join(testprogram.Root(), "examples", "quickstart", "cluster.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "cluster.yaml")
	if err := os.WriteFile(path, []byte(strings.Replace(string(cluster), "name: ops", "name: two words", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"render -f examples/quickstart/class.yaml -f ", "plan --from examples/quickstart -f "} {
		got := runLine(t, command+path)
		if output := got.stdout + got.stderr; !strings.Contains(output, "must be the name of a user or group; use") || strings.Contains(output, "^") {
			t.Errorf("%s prints:\n%s", command, output)
		}
	}
}

func TestJSONOutputKeepsThePatterns(t *testing.T) {
	var document variables.Document
	if err := json.Unmarshal([]byte(runLine(t, "variables users.shell -o json").stdout), &document); err != nil {
		t.Fatal(err)
	}
	if got := document.Schema.OpenAPIV3Schema.Pattern; got != `^/[-A-Za-z0-9_./]+$` {
		t.Errorf("the pattern is %q", got)
	}
}
