package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"capivara.dev/capivara/internal/testutil/testprogram"
)

func textOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testprogram.Root(), path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestExamplesUseRevision2AndGiveNoWarning(t *testing.T) {
	for _, example := range []string{"examples/quickstart", "examples/openstack", "examples/pack"} {
		if !strings.Contains(textOf(t, example+"/class.yaml"), `outputRevision: "2"`) {
			t.Errorf("%s does not use revision 2", example)
		}
		if got := runLine(t, "render -f "+example); got.status != 0 || got.stderr != "" {
			t.Errorf("%s: status %d: %s", example, got.status, got.stderr)
		}
	}
}

func TestThePageOnRevisionsShowsWhatTakingOneRolls(t *testing.T) {
	const class = "examples/quickstart/class.yaml"
	old := filepath.Join(t.TempDir(), "old-class.yaml")
	if err := os.WriteFile(old, []byte(strings.Replace(textOf(t, class), `outputRevision: "2"`, `outputRevision: "1"`, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	got := runLine(t, "plan --from "+old+" --from examples/quickstart/cluster.yaml -f "+class)
	summary, details, _ := strings.Cut(got.stdout, "\n")
	if !strings.Contains(textOf(t, "docs/revisions.md"), "| head -n 1\n"+summary+"\n") || !strings.Contains(details, "/etc/capivara/users.sh") {
		t.Errorf("docs/revisions.md is out of date; the plan is:\n%s%s", got.stdout, got.stderr)
	}
}
