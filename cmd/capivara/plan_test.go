package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"capivara.dev/capivara/internal/testutil/testprogram"
)

func TestTheDocumentedPipelineFailsOnWhatIsNotSafe(t *testing.T) {
	read := func(path string) string {
		data, err := os.ReadFile(filepath.Join(testprogram.Root(), path))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	folder := func(documents ...string) string {
		dir := t.TempDir()
		if err := os.CopyFS(dir, fstest.MapFS{"fleet/all.yaml": {Data: []byte(strings.Join(documents, "\n---\n"))}}); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, "fleet")
	}
	recipe := regexp.MustCompile(`(?m)^capivara (plan --from \.\./base/fleet .*) > plan.md`).FindStringSubmatch(strings.ReplaceAll(read("docs/plan.md"), "\\\n  ", ""))[1]
	class := read("internal/cli/testdata/fleet/class.yaml")
	prod := read("internal/cli/testdata/fleet/cluster.yaml") + "    - {name: encryptionAtRest, value: {configFrom: {name: keys, key: config}}}"
	stage := strings.Replace(prod, "name: prod", "name: stage", 1)
	const config = "{apiVersion: runtime.cluster.x-k8s.io/v1beta2, kind: ExtensionConfig, metadata: {name: capivara}}"
	const keys = "apiVersion: v1\nkind: Secret\nmetadata: {name: keys}\nstringData: {config: SEKRIT}"
	base, withNewKeys := folder(class, prod, stage, config, keys), folder(class, prod, stage, config, strings.Replace(keys, "SEKRIT", "SEKRIT-2", 1))

	for name, test := range map[string]struct {
		branch, without string
		want            outcome
	}{
		"no change":               {branch: base, want: outcome{stdout: "No changes in 2 Clusters"}},
		"deleted Cluster":         {branch: folder(class, prod, config, keys), want: outcome{"**1 Cluster is deleted, and 0 machines roll.", "lists: delete", 2}},
		"deleted ExtensionConfig": {branch: folder(class, prod, stage, keys), want: outcome{"ExtensionConfig capivara is deleted", "lists: blocked", 2}},
		"edited keys":             {branch: withNewKeys, want: outcome{"[!CAUTION]\n> `DANGER in default/prod, default/stage", "--fail-on-danger is set", 2}},
		"accepted danger":         {branch: withNewKeys, without: " --fail-on-danger", want: outcome{"[!CAUTION]", "Warning: DANGER", 0}},
		"no pruning":              {branch: folder(class, prod, config, keys), without: " --prune", want: outcome{"add --prune", "Cluster default/stage", 0}},
		"no pruning, and all that is left is edited": {
			branch: folder(strings.Replace(prod, "replicas: 2", "replicas: 3", 1)), without: " --prune", want: outcome{"add --prune", "Cluster default/stage", 0},
		},
	} {
		got := runLine(t, strings.NewReplacer("../base/fleet", base, "-f fleet", "-f "+test.branch).Replace(strings.Replace(recipe, test.without, "", 1)))
		if got.status != test.want.status || !strings.Contains(got.stdout, test.want.stdout) || !strings.Contains(got.stderr, test.want.stderr) ||
			strings.Contains(got.stdout+got.stderr, "SEKRIT") {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestFailOnUnpaced(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(testprogram.Root(), "internal/cli/testdata/fleet/class.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	class := strings.Replace(string(data), "# Settings.", "settings: {rolloutPolicy: fleet}", 1)
	write := func(content string) string {
		path := filepath.Join(t.TempDir(), "class.yaml")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	command := "plan --from internal/cli/testdata/fleet/cluster.yaml --from " + write(class)
	newImage := " -f " + write(strings.Replace(class, "worker-1", "worker-2", 1))
	newSettings := " -f " + write(strings.Replace(class, "fleet}", `fleet, values.apiServer: "{certSANs: [a.example.com]}"}`, 1))
	for arguments, want := range map[string]outcome{
		newImage + " --fail-on unpaced":    {"2 targets are unpaced", "gets past its RolloutPolicy", 2},
		newImage:                           {stdout: "2 targets are unpaced"},
		newSettings + " --fail-on unpaced": {stdout: "Waves of RolloutPolicy fleet"},
	} {
		if got := runLine(t, command+arguments); got.status != want.status || !strings.Contains(got.stdout, want.stdout) || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("%s: got %+v, want %+v", arguments, got, want)
		}
	}
}

func TestPruneNeedsFrom(t *testing.T) {
	if got := runLine(t, "plan --prune -f examples/plan"); got.status != 1 || !strings.Contains(got.stderr, "--prune needs --from") {
		t.Errorf("got %+v", got)
	}
}
