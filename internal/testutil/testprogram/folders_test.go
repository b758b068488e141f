package testprogram_test

import (
	"os"
	"path/filepath"
	"runtime"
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

func TestATestSkipsOnlyIfThereIsNoFolder(t *testing.T) {
	for _, folder := range []struct {
		variable, name string
		find           func(testing.TB) string
	}{{"CAPIVARA_CORPUS", "classes", testprogram.Corpus}, {"CAPIVARA_CRDS", "crds", testprogram.CRDs}} {
		beside := "shared/" + folder.name
		for name, tc := range map[string]struct{ file, named, want string }{
			"no folder":                {"other/a/class.yaml", "", "skip"},
			"beside the checkout":      {beside + "/a/class.yaml", "", beside},
			"beside it, with no files": {beside + "/README.md", "", "failure"},
			"named":                    {"other/a/class.yaml", "../other", "other"},
			"named, but missing":       {beside + "/a/class.yaml", "../other", "failure"},
		} {
			t.Run(folder.name+"/"+name, func(t *testing.T) {
				parent := t.TempDir()
				if err := os.CopyFS(parent, fstest.MapFS{"checkout/go.mod": {}, "checkout/e2e/doc.go": {}, tc.file: {}}); err != nil {
					t.Fatal(err)
				}
				t.Chdir(filepath.Join(parent, "checkout", "e2e"))
				t.Setenv("CI", "true")
				t.Setenv(folder.variable, tc.named)
				got, done := &recorder{TB: t}, make(chan struct{})
				go func() {
					defer close(done)
					got.result, _ = filepath.Rel(parent, folder.find(got))
				}()
				<-done
				if got.result != tc.want {
					t.Errorf("got %q, want %q", got.result, tc.want)
				}
			})
		}
	}
}
