package extract_test

import (
	"strings"
	"testing"

	"capivara.dev/capivara/internal/cli/extract"
)

const text = "{type: string}"

func TestTheGuideShowsWhatTheExampleGives(t *testing.T) {
	t.Parallel()
	original := readFile(t, exampleFolder, "class.yaml") + "---\n" + readFile(t, exampleFolder, "cluster.yaml")
	result := mustExtract(t, original, providerCRD)
	wantSameRendering(t, original, result, providerCRD)
	pack, class, _ := strings.Cut(string(result.YAML), "---\n")
	_, patches, _ := strings.Cut(class, "  patches:")
	wantText(t, readFile(t, "../../../docs/migrating.md"), pack, "  patches:"+patches+"```", result.Report.String())
	if again := mustExtract(t, original, providerCRD); string(again.YAML) != string(result.YAML) {
		t.Errorf("a second run gives:\n%s", again.YAML)
	}
}

func TestPatchesBecomeEntries(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ variables, patches, want string }{
		"a copy takes the CRD's schema": {
			variable("size", text), patch("p", "", machines, "add", "size", "valueFrom: {variable: size}"),
			"[{name: size, sets: [machines.size]}]",
		},
		"own limits, defaults, descriptions and metadata stay": {
			"{name: disk, required: true, deprecatedV1Beta1Metadata: {labels: {a: b}}, schema: {openAPIV3Schema: {type: integer, description: Disk., default: 30, maximum: 99}}}",
			patch("p", "", workers, "add", "disk/sizeGiB", "valueFrom: {variable: disk}"),
			"[{name: disk, description: Disk., sets: [workers.disk.sizeGiB], required: true, default: 30, schema: {maximum: 99, x-metadata: {labels: {a: b}}}}]",
		},
		"an empty value that worked keeps the class's schema": {
			variable("size", text), patch("p", ".size", machines, "add", "size", "valueFrom: {variable: size}"),
			`[{name: size, sets: [machines.size], when: "self != ''", schema: {type: string}}]`,
		},
		"fields of an object": {
			variable("disk", "{type: object, properties: {sizeGiB: {type: integer}, type: {type: string}}}"),
			patch("a", "", machines, "add", "disk/sizeGiB", "valueFrom: {variable: disk.sizeGiB}") + patch("b", "", machines, "add", "disk/type", "valueFrom: {variable: disk.type}"),
			"[{name: disk, sets: [machines.disk], fields: [sizeGiB, type]}]",
		},
		"an empty parent goes, and an item is appended": {
			variable("network", "{type: string, minLength: 1}"),
			patch("parent", ".network", machines, "add", "networks", "value: []") + patch("p", ".network", machines, "add", "networks/-", `valueFrom: {template: "name: {{ .network }}"}`),
			`[{name: network, sets: [machines.networks], append: true, value: "[{'name': self}]", schema: {type: string, minLength: 1}}]`,
		},
		"a variable chooses among fixed values": {
			variable("os", text),
			patch("a", `eq .os "a"`, machines, "add", "image", "value: {id: one}") + patch("b", `eq .os "b"`, machines, "add", "image", "value: {id: two}"),
			`[{name: os, sets: [machines.image], when: "self == 'a' || self == 'b'", value: "{'id': self == 'b' ? 'two' : 'one'}", schema: {type: string}}]`,
		},
		"a name with a hyphen, and a field that kubeadm takes as text": {
			variable("the-user", "{type: string, minLength: 1}"), patch("p", `index . "the-user"`, nodes, "add", "users", `valueFrom: {template: '- name: {{ index . "the-user" }}'}`),
			`[{name: the-user, sets: [bootstrap.users], value: "[{'name': self}]", schema: {type: string, minLength: 1}}]`,
		},
		"a long description": {
			variable("note", "{type: string, description: "+strings.Repeat("a", 5000)+"}"), "", "[{name: note, schema: {type: string, description: " + strings.Repeat("a", 5000) + "}}]",
		},
		"a large integer is not rounded": {
			variable("big", "{type: boolean}"), patch("p", ".big", machines, "add", "disk/sizeGiB", "value: 9007199254740993"),
			`[{name: big, sets: [machines.disk.sizeGiB], when: self, value: "9007199254740993", schema: {type: boolean}}]`,
		},
		"a variable that no patch reads stays": {variable("note", text), "", "[{name: note, schema: {type: string}}]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := mustExtract(t, classWith(t, test.variables, test.patches), providerCRD)
			wantYAML(t, result.Objects[0], "spec.variables", test.want)
			wantYAML(t, result.Objects[0], "spec.patches", "")
			wantYAML(t, result.Objects[1], "spec.variables", "")
			wantYAML(t, result.Objects[1], "spec.patches", `[{name: capivara, external: {discoverVariablesExtension: discover-variables.capivara,
				generatePatchesExtension: generate-patches.capivara, settings: {packs: acme-v1, variables: none}}}]`)
		})
	}
}

func TestWhatHasNoEqualStaysAPatch(t *testing.T) {
	t.Parallel()
	command := func(name string) string {
		return patch(name, ".command", nodes, "add", "preKubeadmCommands/-", "valueFrom: {variable: command}")
	}
	for name, test := range map[string]struct{ variables, patches, values, reason string }{
		"a removal":  {variable("a", text), patch("p", ".a", machines, "remove", "disk", ""), "", "p (disk): removes a field"},
		"a constant": {"", patch("p", "", machines, "add", "size", "value: large"), "", "depends on no variable"},
		"a function that CEL lacks": {
			variable("a", text), patch("p", ".a", machines, "add", "image/name", `valueFrom: {template: "x{{ sha256sum .a }}"}`), "", "sha256sum",
		},
		"the control plane's replicas": {
			variable("count", "{type: integer, default: 3}"), patch("p", "", controlPlane, "add", "replicas", "valueFrom: {variable: count}"), "", "a Cluster that gives no replicas",
		},
		"an empty parent that may stay empty": {
			"", patch("parent", "", machines, "add", "labels", "value: {}") + patch("p", `ne .builtin.cluster.name "sandbox"`, machines, "add", "labels/a", "value: b"),
			"", "parent (labels)",
		},
		"text that is split at commas": {
			variable("a", text), patch("p", ".a", machines, "add", "tags", `valueFrom: {template: "[{{ .a }}]"}`), "", "each comma starts another item",
		},
		// Only the comparison can find the next ones.
		"a Cluster's value that YAML changes": {
			variable("a", text), patch("p", ".a", machines, "add", "image/name", `valueFrom: {template: "{{ .a }}"}`),
			`{name: a, value: "ubuntu # the newest"}`, "changes spec.template.spec.image.name of the AcmeMachineTemplate for Cluster default/shop",
		},
		"a field that is null for a Cluster": {
			variable("a", "{type: string, default: ''}"), patch("p", "", machines, "add", "labels", `valueFrom: {template: "key: {{ .a }}"}`),
			"", "changes a field that is null in the AcmeMachineTemplate for Cluster default/shop",
		},
		"an item that the list has already": {
			variable("command", "{type: string, enum: [sync, reboot]}"), patch("first", "", nodes, "add", "preKubeadmCommands", "value: [reboot]") + command("p"),
			"", "for some value of command",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			original := classWith(t, test.variables, test.patches) + strings.Replace(clusterWith(test.values), "    variables: []\n", "", 1)
			result := mustExtract(t, original, providerCRD)
			wantYAML(t, result.Objects[0], "spec.patches", "["+test.patches+"]")
			wantText(t, strings.Join(result.Report.Kept, "\n"), test.reason)
			wantSameRendering(t, original, result, providerCRD)
		})
	}
}

func TestOnlyTheConversionThatDiffersIsGivenUp(t *testing.T) {
	t.Parallel()
	var variables, patches string
	for _, name := range []string{"a", "b", "c", "d"} {
		variables += variable(name, text)
		patches += patch(name, "."+name, machines, "add", "labels/"+name, `valueFrom: {template: "{{ .`+name+` }}"}`)
	}
	original := strings.Replace(classWith(t, variables, patches), "      size: small\n", "      size: small\n      labels: {team: shop}\n", 1)
	report := mustExtract(t, original+clusterWith(`{name: c, value: "x # y"}`), providerCRD).Report
	if len(report.Kept) != 1 || !strings.HasPrefix(report.Kept[0], "c ") || len(report.Converted) != 3 {
		t.Errorf("the report is:\n%s", report)
	}
}

func TestAValueThatReachesNoTemplateStaysValid(t *testing.T) {
	t.Parallel()
	cluster := strings.Replace(clusterWith("{name: size, value: none}"), "class: worker", "class: worker, variables: {overrides: [{name: size, value: large}]}", 1)
	result := mustExtract(t, classWith(t, variable("size", text), patch("p", "", workers, "add", "size", "valueFrom: {variable: size}"))+cluster, providerCRD)
	wantYAML(t, result.Objects[0], "spec.variables", "[{name: size, sets: [workers.size], schema: {type: string}}]")
	wantText(t, result.Report.String(), "size: the CRD's schema refuses a value that works for Cluster default/shop")
}

func TestAVariableForSomeWorkersKeepsItsSchemaAndItsWildcard(t *testing.T) {
	t.Parallel()
	original := classWith(t, variable("size", text), patch("p", "", strings.Replace(workers, "[worker]", "[gpu-*]", 1), "add", "size", "valueFrom: {variable: size}"))
	_, pool, _ := strings.Cut(original, "    - class: worker\n")
	pool, _, _ = strings.Cut(pool, "  variables:")
	original = strings.Replace(original, "    - class: worker\n", "    - class: gpu-a\n"+pool+"    - class: worker\n", 1)
	result := mustExtract(t, original, providerCRD)
	wantYAML(t, result.Objects[0], "spec", `{variables: [{name: size, sets: [gpuMachines.size], schema: {type: string}}],
		targets: [{name: gpuMachines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AcmeMachineTemplate, classes: [gpu-*]}]}`)
	wantSameRendering(t, original+clusterWith("{name: size, value: none}"), result, providerCRD)
}

func TestANullInACopiedValueArrives(t *testing.T) {
	t.Parallel()
	original := classWith(t, variable("chart", "{type: object, x-kubernetes-preserve-unknown-fields: true}"), patch("p", "", machines, "add", "chart", "valueFrom: {variable: chart}"))
	result := mustExtract(t, original)
	wantYAML(t, result.Objects[0], "spec.patches", "")
	wantSameRendering(t, original+clusterWith("{name: chart, value: {resources: null, a: 1}}"), result)
}

func TestWhatCannotBeComparedIsNotConverted(t *testing.T) {
	t.Parallel()
	patches := patch("size", "", machines, "add", "size", "valueFrom: {variable: size}") + patch("broken", "", machines, "add", "labels/a", "value: b")
	result := mustExtract(t, classWith(t, variable("size", text), patches), providerCRD)
	wantYAML(t, result.Objects[0], "spec.patches", "["+patches+"]")
	wantText(t, result.Report.String(), "size (size): could not be compared", "No Cluster reconciles with this class", "the same for 0 given and 0 generated Clusters")
}

func TestNothingIsPrintedIfADifferenceRemains(t *testing.T) {
	t.Parallel()
	// The second patch counts all variables, and its pack would not have the first one's.
	patches := patch("first", "", machines, "add", "size", "valueFrom: {variable: size}") + otherExtension + "," +
		patch("second", "", machines, "add", "image/name", `valueFrom: {template: "x{{ len . }}"}`)
	result, err := extract.Extract(t.Context(), extract.Input{Input: inputOf(classWith(t, variable("size", text), patches))})
	if result != nil || err == nil || !strings.Contains(err.Error(), "even with every patch kept as it is, the result changes spec.template.spec.image.name") {
		t.Errorf("got %v", err)
	}
}

func TestOtherExtensionsKeepTheirPlace(t *testing.T) {
	t.Parallel()
	size := patch("size", "", machines, "add", "size", "valueFrom: {variable: size}")
	image := patch("image", "", machines, "add", "image/name", "valueFrom: {variable: image.size}")
	call := func(name, pack string) string {
		return "{name: " + name + ", external: {discoverVariablesExtension: discover-variables.capivara, generatePatchesExtension: generate-patches.capivara, " +
			"settings: {variables: none, packs: " + pack + "}}}"
	}
	variables := variable("size", text) + variable("image", "{type: object, properties: {size: {type: string}}}")
	for patches, want := range map[string]string{
		size + image + otherExtension:       call("capivara", "acme-v1") + "," + otherExtension,
		otherExtension + "," + size + image: otherExtension + "," + call("capivara", "acme-v1"),
		size + otherExtension + "," + image: call("acme-v1", "acme-v1") + "," + otherExtension + "," + call("acme-v1-part-2", "acme-v1-part-2"),
	} {
		objects := mustExtract(t, classWith(t, variables, patches), providerCRD).Objects
		wantYAML(t, objects[len(objects)-1], "spec.patches", "["+want+"]")
	}

	both := size + otherExtension + "," + patch("image", "", machines, "add", "image/name", "valueFrom: {variable: size}")
	_, err := extract.Extract(t.Context(), extract.Input{Input: inputOf(classWith(t, variables, both))})
	if err == nil || !strings.Contains(err.Error(), "the patches size and image both read the variable size") {
		t.Errorf("got %v", err)
	}
}

func TestAClassThatUsesCapivaraKeepsItsBuiltInVariables(t *testing.T) {
	t.Parallel()
	const call = "{name: ours, external: {discoverVariablesExtension: discover-variables.capivara, generatePatchesExtension: generate-patches.capivara, settings: {variables: ntp"
	original := classWith(t, variable("size", text), patch("p", "", machines, "add", "size", "valueFrom: {variable: size}")+call+"}}}") +
		clusterWith("{name: size, value: large}, {name: ntp, value: {servers: [time.example.com]}}")
	result := mustExtract(t, original, providerCRD)
	wantYAML(t, result.Objects[1], "spec.patches", "["+call+", packs: acme-v1}}}]")
	wantSameRendering(t, original, result, providerCRD)
}

func TestOnlyOnePatchNamesTheRolloutPolicy(t *testing.T) {
	t.Parallel()
	const config = "---\n{apiVersion: runtime.cluster.x-k8s.io/v1beta2, kind: ExtensionConfig, metadata: {name: capivara}, spec: {settings: {rolloutPolicy: fleet}}}\n"
	const call = "{name: ours, external: {discoverVariablesExtension: discover-variables.capivara, generatePatchesExtension: generate-patches.capivara, settings: {variables: ntp}}}"
	inline := patch("p", "", machines, "add", "size", "valueFrom: {variable: size}")
	for patches, note := range map[string]string{
		inline + call:       "RolloutPolicy fleet would hold the pack back",
		call + "," + inline: "later versions of it are not paced",
	} {
		original := classWith(t, variable("size", text), patches) + clusterWith("{name: size, value: large}") + "\n" + config
		result := mustExtract(t, original, providerCRD)
		wantSameRendering(t, original, result, providerCRD)
		wantText(t, result.Report.String(), note)
	}
}

func TestTheFleetsSettingsDoNotStartToApply(t *testing.T) {
	t.Parallel()
	original := readFile(t, exampleFolder, "class.yaml") + "---\n" + readFile(t, exampleFolder, "cluster.yaml") + `---
apiVersion: runtime.cluster.x-k8s.io/v1beta2
kind: ExtensionConfig
metadata: {name: capivara}
spec:
  clientConfig: {url: "https://127.0.0.1"}
  settings: {fleetPacks: fleet, variablePrefix: acme, values.tag: fleet, values.ntp: "{servers: [fleet.example.com]}", locked: ntp}
---
apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata: {name: fleet}
spec:
  targets: [{name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AcmeMachineTemplate}]
  variables: [{name: tag, sets: [machines.labels.tag]}]
`
	result := mustExtract(t, original, providerCRD)
	wantSameRendering(t, original, result, providerCRD)
	wantText(t, result.Report.String(), "cancels these settings of the ExtensionConfig, since it did not have them before: fleetPacks, locked, values.ntp, values.tag, variablePrefix.")
}

// A pack's variable may not overwrite another's value, as a class's patch may.
func TestAVariableGivesWayToTheOneThatOverwroteIt(t *testing.T) {
	t.Parallel()
	original := classWith(t, variable("first", text)+variable("second", text)+variable("count", "{type: integer, maximum: 9223372036854775807}"),
		patch("a", ".first", machines, "add", "image/name", "valueFrom: {variable: first}")+
			patch("b", ".second", machines, "add", "image/name", "valueFrom: {variable: second}")) +
		clusterWith("{name: first, value: one}, {name: second, value: two}")
	result := mustExtract(t, original, providerCRD)
	wantSameRendering(t, original, result, providerCRD)
	wantYAML(t, result.Objects[0], "spec.patches", "")
	wantText(t, string(result.YAML), "vars.second")
}
