package pack_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/patches/inline"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	hook "capivara.dev/capivara/internal/testutil/testhook"
)

const patchVariables = `
variables:
- {name: text, schema: {type: string}}
- {name: disks, schema: {type: array, items: {type: object, properties: {text: {type: string}, size: {type: integer}}}}}
`

func patchOf(match, enabledIf, operations string) string {
	return fmt.Sprintf(`patches: [{name: p, enabledIf: %q, definitions: [{selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, matchResources: %s}, jsonPatches: [%s]}]}]`,
		enabledIf, match, operations)
}

const everyMachine = `{controlPlane: true, machineDeploymentClass: {names: ["*"]}, machinePoolClass: {names: ["*"]}}`

func addTemplate(text string) string {
	return fmt.Sprintf("{op: add, path: /spec/template/spec/result, valueFrom: {template: %q}}", text)
}

// inlineResult patches a request as Cluster API would if the patches were the class's own. Each template gets all variables.
func inlineResult(t *testing.T, patches []clusterv1.ClusterClassPatch, request *runtimehooksv1.GeneratePatchesRequest) *runtimehooksv1.GeneratePatchesRequest {
	t.Helper()
	for i := range request.Items {
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(request.Items[i].Object.Raw); err != nil {
			t.Fatal(err)
		}
		request.Items[i].Object.Object = object
	}
	for _, patch := range patches {
		response, err := inline.NewGenerator(&patch).Generate(t.Context(), nil, request)
		if err != nil {
			t.Fatal(err)
		}
		for _, answer := range response.Items {
			item := &request.Items[slices.IndexFunc(request.Items, func(item runtimehooksv1.GeneratePatchesRequestItem) bool { return item.UID == answer.UID })]
			operations, err := jsonpatch.DecodePatch(answer.Patch)
			if err == nil {
				item.Object.Raw, err = operations.Apply(item.Object.Raw)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	return request
}

// The engine gives a patch only what its templates read, and shares one result among pools. Neither may show.
func TestPatchesGiveWhatTheyWouldInAClass(t *testing.T) {
	specs := []string{
		patchOf(everyMachine, "true", addTemplate("{{ if false }}a{{ end }}")),
		patchOf("{controlPlane: true}", "true", "{op: replace, path: /spec/template/spec/flavor, value: large}"),
		patchOf(`{machineDeploymentClass: {names: ["*-gpu"]}}`, "true", "{op: remove, path: /spec/template/spec/flavor}"),
		patchOf(`{machinePoolClass: {names: ["work*"]}}`, "true", "{op: add, path: /spec/template/spec/tags/0, valueFrom: {variable: 'disks[0].text'}}"),
		patchOf(everyMachine, `{{ eq .text "own" }}`, "{op: add, path: /spec/template/metadata, value: {labels: {a: b}}}"),
		patchOf(everyMachine, "true", "{op: add, path: /spec/template/spec/name, valueFrom: {variable: builtin.cluster.name}}"),
	}
	for _, text := range []string{
		"{{ .text }}", "{{ range .disks }}- {{ .text }}-{{ $.text }}\n{{ end }}", "{{ with .disks }}{{ len . }}{{ else }}{{ .text }}{{ end }}",
		`{{ index . "text" }}`, "{{ toJson . }}", "{{ $all := . }}{{ $all.text }}", "{{ (.).text }}", `{{ define "t" }}{{ .text }}{{ end }}{{ template "t" $ }}`,
		"{{ if .builtin.controlPlane }}{{ .builtin.controlPlane.version }}{{ else if .builtin.machineDeployment }}{{ .builtin.machineDeployment.topologyName }}{{ else }}pool{{ end }}",
		"{{ .builtin.missing }}", "{{ range $i, $d := .disks }}{{ if eq $i 0 | and (ne $d.text nil) }}{{ $d.size | default 1000000 }}{{ end }}{{ end }}",
		"{{ toJson .builtin }}", "{{ with .builtin.machineDeployment }}{{ .version }}{{ else }}none{{ end }}",
	} {
		specs = append(specs, patchOf(everyMachine, "true", addTemplate(text)))
	}
	for _, spec := range specs {
		_, operations, _ := strings.Cut(spec, "jsonPatches")
		t.Run(operations, func(t *testing.T) {
			c := withSpec(patchVariables+spec, nil)
			mustDiscover(t, c)
			c.Values, c.Machine.Spec = hook.Values{"text": "cluster", "disks": "[{text: a, size: 1}, {text: b}]"}, "{flavor: small, tags: [first]}"
			c.Pools = []hook.Template{
				{Name: "a"}, {Name: "b", Version: "v1.33.0"}, {Name: "c", Overrides: hook.Values{"text": "own"}}, {Name: "d", WorkerClass: "big-gpu"},
				{Name: "e", MachinePool: true}, {Name: "f", MachinePool: true, Overrides: hook.Values{"disks": "[{text: c}]"}},
			}
			var parsed v1alpha1.VariablePackSpec
			if err := yaml.Unmarshal([]byte(spec), &parsed); err != nil {
				t.Fatal(err)
			}
			got, want := c.Patch(t), inlineResult(t, parsed.Patches, c.Request())
			if len(got.Changed) == 0 {
				t.Error("nothing was patched")
			}
			for i := range want.Items {
				if !jsonpatch.Equal(got.Items[i].Object.Raw, want.Items[i].Object.Raw) {
					t.Error(cmp.Diff(string(want.Items[i].Object.Raw), string(got.Items[i].Object.Raw)))
				}
			}
		})
	}
}

func TestMistakesInPatches(t *testing.T) {
	const add = "{op: add, path: /spec/template/spec/a, value: 1}"
	for spec, message := range map[string]string{
		patchOf(everyMachine, "{{ .text", add):                                                      "patch p: enabledIf: template: template:1: unclosed action",
		patchOf(everyMachine, "true", addTemplate("{{ now }}")):                                     `definitions[0].jsonPatches[0]: template: template:1: function "now" not defined`,
		patchOf(everyMachine, "true", addTemplate("{{ .txet }}")):                                   `patch p: reads the variable "txet", which is not defined; did you mean "text"?`,
		patchOf(everyMachine, "true", "{op: add, path: /metadata/name, value: a}"):                  "the path must start with /spec",
		patchOf(everyMachine, "true", "{op: add, path: /spec/a}"):                                   "needs exactly one of value",
		patchOf(everyMachine, "true", "{op: move, path: /spec/a}"):                                  "spec.patches[0].definitions[0].jsonPatches[0].op: supported values",
		patchOf(everyMachine, "true", "{op: add, path: /spec/a, valueFrom: {variable: 'text]0['}}"): "closes a bracket",
		patchOf(everyMachine, "{{ randInt 0 2 | eq 1 }}", add):                                      "patch p: enabledIf: calls randInt, whose result differs from call to call",
		patchOf("{controlPlane: false}", "true", add):                                               "selects nothing",
		"patches: [{name: p, external: {generatePatchesExtension: generate.elsewhere}}]":            "cannot call another extension",
	} {
		_, err := discover(t, withSpec(patchVariables+spec, nil))
		expectError(t, err, message)
	}
}

func TestPatchThatFailsNamesItselfAndQuotesNoValue(t *testing.T) {
	for operation, message := range map[string]string{
		addTemplate("[{{ .text }}"):                                "its result is not valid YAML",
		addTemplate("{{ .text.a.b }}"):                             "can't evaluate field a",
		addTemplate("{{ div (len .text) 0 }}"):                     "integer divide by zero",
		"{op: replace, path: /spec/template/spec/a/b, value: 1}":   "doc is missing path",
		"{op: add, path: /spec/a, valueFrom: {variable: 'disks'}}": `variable "disks" does not exist`,
	} {
		c := withSpec(patchVariables+patchOf(everyMachine, "true", operation), nil)
		c.Values = hook.Values{"text": "hunter2"}
		if got := c.Refused(t, "[MachineDeployment md-0, control plane] VariablePack acme: patch p: ", message); strings.Contains(got, "hunter2") {
			t.Errorf("the message quotes the value: %s", got)
		}
	}
}
