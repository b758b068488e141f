package e2e

import (
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/render"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testhook"
)

// testCommandsInTheDocs types the commands into a shell. The README's come last, since they use what the guide applied.
func testCommandsInTheDocs(t *testing.T) {
	blocks := slices.Concat(codeBlocks(t, "docs/packs.md", "sh|console"), codeBlocks(t, "README.md", "console"))
	shellIn(t, fixture.NewNamespace(t)).follow(t, blocks...)
}

func TestTheGuideAndTheREADMEQuoteTheExample(t *testing.T) {
	t.Parallel()
	// The README's first block is the class without a pack.
	blocks := slices.Concat(codeBlocks(t, "docs/packs.md", "yaml"), codeBlocks(t, "README.md", "yaml")[1:])
	wantQuotedFrom(t, blocks, "examples/pack/pack.yaml", "examples/pack/class.yaml", "examples/pack/cluster.yaml")
}

// renderExample renders examples/pack with other fields in its class's spec, a Cluster that sets only these variables,
// and any further documents. It returns the spec of the control plane's machine template, and then that of the pool's.
func renderExample(t *testing.T, classFields, variables string, documents ...string) []string {
	t.Helper()
	objects, err := stack.ReadFiles("../examples/pack/class.yaml")
	fixture.Must(t, err)
	spec := objects[0].Object["spec"].(map[string]any)
	fixture.Must(t, yaml.Unmarshal([]byte(classFields), &spec))
	documents = append(documents, `{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: shop}, spec: {topology: {
	  classRef: {name: acme}, version: v1.34.1, workers: {machineDeployments: [{name: md-0, class: worker}]}, variables: `+variables+"}}}")
	for _, object := range objects {
		documents = append(documents, testhook.JSON(object))
	}
	rendering, err := render.Render(t.Context(), cli.Input{
		Files:     []string{"../examples/pack/provider.yaml", "../examples/pack/pack.yaml", "-"},
		Stdin:     strings.NewReader("---\n" + strings.Join(documents, "\n---\n")),
		Namespace: metav1.NamespaceDefault, ExtensionConfigs: []string{stack.ExtensionName},
	})
	fixture.Must(t, err)
	var specs []string
	for _, object := range rendering.Objects {
		if object.GetKind() == "AcmeMachineTemplate" {
			specs = append(specs, string(providerSpec(object)))
		}
	}
	return specs
}

func TestTheREADMEsClassGivesTheSameMachinesBeforeAndAfter(t *testing.T) {
	t.Parallel()
	const want = `{"disk":{"sizeGiB":70,"type":"ssd"},"image":{"name":"ubuntu"},"size":"small"}`
	blocks := codeBlocks(t, "README.md", "yaml")
	for _, class := range []string{blocks[0], blockWith(t, blocks, "packs: acme-v1")} {
		if diff := cmp.Diff([]string{want, want}, renderExample(t, class, "[{name: diskGiB, value: 70}]")); diff != "" {
			t.Errorf("%s(-want +got):\n%s", class, diff)
		}
	}
}

func TestTheExampleOfTheSettingPackWorks(t *testing.T) {
	t.Parallel()
	settings := blockWith(t, codeBlocks(t, "docs/settings.md", "yaml"), "sets: [machines.tags]")
	class, _, _ := strings.Cut(codeBlocks(t, "docs/packs.md", "yaml")[1], "settings:")
	class += strings.ReplaceAll(settings, "\n", "\n    ")
	const want = `{"disk":{"sizeGiB":40,"type":"ssd"},"image":{"name":"ubuntu"},"size":"large","tags":["web"]}`
	if diff := cmp.Diff([]string{want, want}, renderExample(t, class, "[{name: size, value: large}, {name: tags, value: [web]}]")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEachExampleOfThePackReferenceIsReady(t *testing.T) {
	t.Parallel()
	blocks := codeBlocks(t, "docs/pack-reference.md", "yaml")
	for _, block := range blocks {
		var spec v1alpha1.VariablePackSpec
		fixture.Must(t, yaml.UnmarshalStrict([]byte(withTargets(blocks, block)), &spec))
		discoverPack(t, "../examples/pack/provider.yaml", spec)
	}
}

func TestTheExamplesOfThePackReferenceDoWhatItSays(t *testing.T) {
	t.Parallel()
	const unchanged = `{"disk":{"sizeGiB":40,"type":"ssd"},"image":{"name":"ubuntu"},"size":"small"}`
	blocks := codeBlocks(t, "docs/pack-reference.md", "yaml")
	class := strings.Replace(codeBlocks(t, "docs/packs.md", "yaml")[1], "acme-v1", "example", 1)
	// example is some text that only the example has. The changes are merge patches.
	for _, tc := range []struct{ example, addition, values, machines, workers string }{
		{"role: Workers", "variables: [{name: size, sets: [workers.size]}]", "[{name: size, value: large}]", "{}", "{size: large}"},
		{"name: disk.size", "", "[{name: disk, value: {size: 100, storage: hdd}}]", "{disk: {sizeGiB: 100, type: hdd}}", "{}"},
		{"name: team", "", "[{name: team, value: shop}]", "{labels: {team: shop, example.com/owner: shop}}", "{}"},
		{
			"name: machine,", "", "[{name: machine, value: {image: {id: a}, disk: {sizeGiB: 60}}}, {name: labels, value: {a: b}}]",
			"{image: {id: a, name: null}, disk: {sizeGiB: 60}, labels: {a: b}}", "{}",
		},
		{"append: true", "", "[{name: tags, value: [web]}]", "{tags: [web]}", "{}"},
		{"default: 50", "", "null", "{disk: {sizeGiB: 50}}", "{}"},
		{"maximum: 500", "", "[{name: diskGiB, value: 500}]", "{disk: {sizeGiB: 500}}", "{}"},
		{"name: largeDiskGiB", "", "[{name: largeDiskGiB, value: 900}]", "{}", "{}"},
		{"name: largeDiskGiB", "", "[{name: largeDiskGiB, value: 900}, {name: size, value: large}]", "{size: large, disk: {sizeGiB: 900}}", "{}"},
		{"name: os", "", "[{name: os, value: flatcar}]", "{image: {name: flatcar-v1.34.1}}", "{}"},
		{"name: diskless", "", "[{name: diskless, value: false}]", "{}", "{}"},
		{"name: diskless", "", "[{name: diskless, value: true}]", "{}", "{disk: null}"},
	} {
		t.Run(tc.example, func(t *testing.T) {
			spec := withTargets(blocks, blockWith(t, blocks, tc.example)) + tc.addition
			pack := "apiVersion: capivara.dev/v1alpha1\nkind: VariablePack\nmetadata: {name: example}\nspec:\n  " + strings.ReplaceAll(spec, "\n", "\n  ")
			controlPlane := mergeYAML(t, unchanged, tc.machines)
			want := []string{controlPlane, mergeYAML(t, controlPlane, tc.workers)}
			if diff := cmp.Diff(want, renderExample(t, class, tc.values, pack)); diff != "" {
				t.Errorf("%s gives (-want +got):\n%s", tc.values, diff)
			}
		})
	}
}

// withTargets puts the reference's first example in front of one that has no targets of its own.
func withTargets(blocks []string, block string) string {
	if strings.HasPrefix(block, "targets:") {
		return block
	}
	return blocks[0] + block
}

// mergeYAML applies a merge patch in YAML to a document in JSON. The result has sorted keys.
func mergeYAML(t *testing.T, document, patch string) string {
	t.Helper()
	asJSON, err := yaml.YAMLToJSON([]byte(patch))
	fixture.Must(t, err)
	merged, err := jsonpatch.MergePatch([]byte(document), asJSON)
	fixture.Must(t, err)
	sorted, err := yaml.YAMLToJSON(merged)
	fixture.Must(t, err)
	return string(sorted)
}
