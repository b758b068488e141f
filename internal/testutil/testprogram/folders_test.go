package testprogram_test

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"testing/fstest"

	"capivara.dev/capivara/internal/testutil/testprogram"
)

// recorder notes how a test would have ended.
type recorder struct {
	testing.TB
	result string
}

func (r *recorder) Skipf(string, ...any)  { r.result = "skip"; runtime.Goexit() }
func (r *recorder) Fatalf(string, ...any) { r.result = "failure"; runtime.Goexit() }

func TestNoMissingFolderSkipsATestInCI(t *testing.T) {
	aws := func(t testing.TB) string { return testprogram.CRDs(t, "aws") }
	// Without the build tag, asking for the corpus is a mistake even where it is present.
	withTag := func(folder string) string {
		if testprogram.WithCorpus {
			return folder
		}
		return "failure"
	}
	for name, tc := range map[string]struct {
		find              func(testing.TB) string
		file, named, want string
	}{
		"no corpus":                  {testprogram.Corpus, "other/a/class.yaml", "", "failure"},
		"corpus beside the checkout": {testprogram.Corpus, "shared/classes/a/class.yaml", "", withTag("shared/classes")},
		"corpus with no files":       {testprogram.Corpus, "shared/classes/README.md", "", "failure"},
		"named corpus":               {testprogram.Corpus, "other/a/class.yaml", "../other", withTag("other")},
		"named corpus is missing":    {testprogram.Corpus, "shared/classes/a/class.yaml", "../other", "failure"},
		"no CRDs for the corpus":     {testprogram.CorpusCRDs, "shared/classes/a/class.yaml", "", "failure"},
		"installed CRDs":             {aws, "checkout/bin/provider-crds/aws/a.yaml", "", "checkout/bin/provider-crds/aws"},
		"CRDs are not installed":     {aws, "shared/crds/aws/a.yaml", "", "failure"},
	} {
		t.Run(name, func(t *testing.T) {
			parent := t.TempDir()
			if err := os.CopyFS(parent, fstest.MapFS{"checkout/go.mod": {}, "checkout/e2e/doc.go": {}, tc.file: {}}); err != nil {
				t.Fatal(err)
			}
			t.Chdir(filepath.Join(parent, "checkout", "e2e"))
			t.Setenv("CI", "true")
			t.Setenv("CAPIVARA_CORPUS", tc.named)
			t.Setenv("CAPIVARA_CRDS", "")

			got := &recorder{TB: t}
			var finding sync.WaitGroup
			finding.Go(func() { got.result, _ = filepath.Rel(parent, tc.find(got)) })
			finding.Wait()
			if got.result != tc.want {
				t.Errorf("got %q, want %q", got.result, tc.want)
			}
		})
	}
}
