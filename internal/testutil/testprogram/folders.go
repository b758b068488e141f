package testprogram

import (
	"os"
	"path/filepath"
	"testing"
)

// Corpus returns the folder of public ClusterClasses, which has a <name>/class.yaml and a <name>/cluster.yaml for each.
// It is CAPIVARA_CORPUS, or else ../shared/classes beside the checkout.
func Corpus(t testing.TB) string {
	t.Helper()
	return corpus.find(t)
}

// HasCorpus reports whether there is a corpus, for a test that can also run without one.
func HasCorpus() bool { return corpus.path() != "" }

// CRDs returns the folder of providers' CustomResourceDefinitions, which has a <provider>/<name>.yaml for each.
// It is CAPIVARA_CRDS, or else ../shared/crds beside the checkout.
func CRDs(t testing.TB) string {
	t.Helper()
	return crds.find(t)
}

// optionalFolder holds files of other projects, which are not in the repository.
type optionalFolder struct {
	environmentVariable string
	// name is the folder's name in ../shared.
	name string
	// files is a glob that must match something in the folder.
	files string
}

var (
	corpus = optionalFolder{"CAPIVARA_CORPUS", "classes", "*/class.yaml"}
	crds   = optionalFolder{"CAPIVARA_CRDS", "crds", "*/*.yaml"}
)

// path returns "" if the environment names no folder and there is none beside the checkout.
func (f optionalFolder) path() string {
	named := os.Getenv(f.environmentVariable)
	if filepath.IsAbs(named) {
		return named
	}
	if named != "" {
		// Each package's tests run in a different working directory.
		return filepath.Join(Root(), named)
	}
	beside := filepath.Join(Root(), "..", "shared", f.name)
	if _, err := os.Lstat(beside); os.IsNotExist(err) {
		return ""
	}
	return beside
}

// find skips the test only if there is no folder at all. It does so even when CI is true, because CI cannot install
// these files. A folder that is named or present, but has no files, always fails the test.
func (f optionalFolder) find(t testing.TB) string {
	t.Helper()
	path := f.path()
	if path == "" {
		t.Skipf("this test needs a folder of %s, in %s or at ../shared/%s", f.files, f.environmentVariable, f.name)
	}
	if matches, _ := filepath.Glob(filepath.Join(path, f.files)); len(matches) == 0 {
		t.Fatalf("%s has no %s; set %s to a folder that does", path, f.files, f.environmentVariable)
	}
	return path
}
