package extract_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/extract"
	"capivara.dev/capivara/internal/cli/render"
)

const (
	exampleFolder = "../../../examples/extract"
	providerCRD   = "../../../examples/pack/provider.yaml"

	// These are selectors for the example's templates.
	machines     = `{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AcmeMachineTemplate, matchResources: {controlPlane: true, machineDeploymentClass: {names: [worker]}}}`
	workers      = `{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AcmeMachineTemplate, matchResources: {machineDeploymentClass: {names: [worker]}}}`
	controlPlane = `{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}`
	nodes        = `{apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, matchResources: {machineDeploymentClass: {names: [worker]}}}`

	otherExtension = "{name: other, external: {generatePatchesExtension: generate.other}}"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(text)
}

// classWith returns the example's class and templates, with other variables and patches. Each is a list in flow style.
func classWith(t *testing.T, variables, patches string) string {
	t.Helper()
	head, rest, _ := strings.Cut(readFile(t, exampleFolder, "class.yaml"), "  variables:\n")
	_, templates, _ := strings.Cut(rest, "---\n")
	for _, list := range [][2]string{{"variables", variables}, {"patches", patches}} {
		if list[1] != "" {
			head += fmt.Sprintf("  %s: [%s]\n", list[0], list[1])
		}
	}
	return head + "---\n" + templates
}

func variable(name, schema string) string {
	return fmt.Sprintf("{name: %s, required: false, schema: {openAPIV3Schema: %s}},", name, schema)
}

// patch has one operation. Its path is below spec.template.spec, and an empty enabledIf is left out.
func patch(name, enabledIf, selector, op, path, value string) string {
	if enabledIf != "" {
		enabledIf = fmt.Sprintf(`enabledIf: "{{ if %s }}true{{ end }}", `, strings.ReplaceAll(enabledIf, `"`, `\"`))
	}
	return fmt.Sprintf("{name: %s, %sdefinitions: [{selector: %s, jsonPatches: [{op: %s, path: /spec/template/spec/%s, %s}]}]},", name, enabledIf, selector, op, path, value)
}

func clusterWith(variables string) string {
	return "---\napiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: shop}\nspec:\n  topology:\n    classRef: {name: acme}\n    version: v1.34.1\n" +
		"    workers: {machineDeployments: [{name: md-0, class: worker}]}\n    variables: [" + variables + "]\n"
}

func inputOf(stdin string, files ...string) cli.Input {
	return cli.Input{Files: append(files, "-"), Stdin: strings.NewReader(stdin), Namespace: "default", ExtensionConfigs: []string{"capivara"}}
}

func mustExtract(t testing.TB, stdin string, files ...string) *extract.Result {
	t.Helper()
	result, err := extract.Extract(t.Context(), extract.Input{Input: inputOf(stdin, files...)})
	must(t, err)
	return result
}

// wantYAML compares a field of an object with a value, or with nothing if that is "".
func wantYAML(t *testing.T, object *unstructured.Unstructured, path, want string) {
	t.Helper()
	field, _, _ := unstructured.NestedFieldNoCopy(object.Object, strings.Split(path, ".")...)
	text, err := yaml.Marshal(field)
	must(t, err)
	var got, wanted any
	must(t, yaml.Unmarshal(text, &got))
	must(t, yaml.Unmarshal([]byte(want), &wanted))
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Errorf("%s of the %s (-want +got):\n%s", path, object.GetKind(), diff)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("there is no %q in:\n%s", part, text)
		}
	}
}

// wantSameRendering checks a result with `render`, apart from the command's own comparison.
func wantSameRendering(t *testing.T, original string, result *extract.Result, files ...string) {
	t.Helper()
	render := func(text string) []*unstructured.Unstructured {
		rendering, err := render.Render(t.Context(), inputOf(text, files...))
		must(t, err)
		return rendering.Objects
	}
	if diff := cmp.Diff(render(original), render(withResult(original, result))); diff != "" {
		t.Errorf("the objects differ (-before +after):\n%s", diff)
	}
}

// withResult replaces the class among some YAML documents.
func withResult(original string, result *extract.Result) string {
	documents := []string{string(result.YAML)}
	for document := range strings.SplitSeq("\n"+original, "\n---\n") {
		if !strings.Contains("\n"+document+"\n", "\nkind: ClusterClass\n") {
			documents = append(documents, document)
		}
	}
	return strings.Join(documents, "\n---\n") + "\n"
}
