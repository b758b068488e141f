package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/cli/render"
)

// Places in testdata/fleet where a test can add something.
const (
	moreVariables = "    # More variables.\n"
	morePatches   = "  # More patches.\n"
	settings      = "# Settings."
)

const otherExtensionPatch = `  - name: other
    external: {discoverVariablesExtension: discover-variables.other, generatePatchesExtension: generate-patches.other}
`

// text is a set of manifests.
type text string

func fixture(t testing.TB, name string) text {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "fleet", name+".yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return text(data)
}

func wholeFleet(t testing.TB) text { return fixture(t, "class").and(fixture(t, "cluster")) }

func (m text) and(more text) text { return m + "\n---\n" + more }

// with replaces each old text with the new one after it.
func (m text) with(pairs ...string) text {
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(string(m), pair[0]) {
			panic("the manifests have no " + pair[0])
		}
		m = text(strings.ReplaceAll(string(m), pair[0], pair[1]))
	}
	return m
}

func variable(name, value string) string {
	return fmt.Sprintf("    - {name: %s, value: %s}\n%s", name, value, moreVariables)
}

func extensionConfig(spec string) text {
	return text("{apiVersion: runtime.cluster.x-k8s.io/v1beta2, kind: ExtensionConfig, metadata: {name: capivara}, spec: " + spec + "}")
}

func (m text) input() cli.Input {
	return cli.Input{Files: []string{"-"}, Stdin: strings.NewReader(string(m)), Namespace: "default", ExtensionConfigs: []string{"capivara"}}
}

func (m text) file(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fleet.yaml")
	if err := os.WriteFile(path, []byte(m), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustPlan(t testing.TB, before, changes text) *plan.Plan {
	t.Helper()
	result, err := plan.Files(t.Context(), changes.input(), []string{before.file(t)}, cli.Affected)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func mustRender(t testing.TB, files text) *render.Rendering {
	t.Helper()
	rendering, err := render.Render(t.Context(), files.input())
	if err != nil {
		t.Fatal(err)
	}
	return rendering
}

// verdicts lists the targets that change, each with its verdict and machines. Pools are named, other targets have their kind.
func verdicts(cluster plan.Cluster) string {
	var all []string
	for _, target := range cluster.Targets {
		name := target.Name
		if name == cluster.Name {
			name = target.Kind
		}
		if target.Verdict != plan.Unchanged {
			all = append(all, strings.TrimSuffix(fmt.Sprintf("%s %s %d", name, target.Verdict, target.Machines), " 0"))
		}
	}
	return strings.Join(all, ", ")
}

func reasons(p *plan.Plan) string {
	all := slices.Clone(p.Warnings)
	for _, cluster := range p.Clusters {
		for _, target := range cluster.Targets {
			all = append(all, target.Reasons...)
		}
	}
	return strings.Join(all, "\n")
}
