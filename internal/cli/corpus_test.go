//go:build corpus

package cli_test

import (
	"path/filepath"
	"testing"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/cli/render"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

func TestEveryPublicClassRendersAndPlansAsUnchanged(t *testing.T) {
	classes, _ := filepath.Glob(filepath.Join(testprogram.Corpus(t), "*", "class.yaml"))
	for _, class := range classes {
		in := cli.Input{Files: []string{filepath.Dir(class)}, Namespace: "default"}
		if _, err := render.Render(t.Context(), in); err != nil {
			t.Error(err)
		}
		if result, err := plan.Files(t.Context(), in, in.Files, cli.Affected); err != nil || verdicts(result.Clusters[0]) != "" {
			t.Errorf("%s: got %+v and error %v", class, result, err)
		}
	}
}
