package testprogram

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// Corpus returns the folder of public ClusterClasses, which has a <name>/class.yaml and a <name>/cluster.yaml for each.
// It is CAPIVARA_CORPUS, or else ../shared/classes beside the checkout.
func Corpus(t testing.TB) string {
	t.Helper()
	return givenFolder(t, "CAPIVARA_CORPUS", "../shared/classes", "*/class.yaml")
}

// CorpusCRDs returns the folder of the CRDs that go with the corpus, which has a <provider>/<name>.yaml for each.
// It is CAPIVARA_CRDS, or else ../shared/crds beside the checkout.
func CorpusCRDs(t testing.TB) string {
	t.Helper()
	return givenFolder(t, "CAPIVARA_CRDS", "../shared/crds", "*/*.yaml")
}

// givenFolder never skips a test. Nothing can install these folders, so only tests with the build tag corpus may ask for them.
func givenFolder(t testing.TB, variable, usual, files string) string {
	t.Helper()
	if !WithCorpus {
		t.Fatalf("a test that needs %s must have the build tag corpus", variable)
	}
	path := cmp.Or(os.Getenv(variable), usual)
	if !filepath.IsAbs(path) {
		// Each package's tests run in a different working directory.
		path = filepath.Join(Root(), path)
	}
	if matches, _ := filepath.Glob(filepath.Join(path, files)); len(matches) == 0 {
		t.Fatalf("%s has no %s; set %s to a folder that does", path, files, variable)
	}
	return path
}

// onlyInCorpus are the providers whose CRDs do not come from hack/providers.
var onlyInCorpus = []string{"docker", "openstack", "rke2"}

// HasCRDs reports whether a provider is tested with these build tags.
func HasCRDs(provider string) bool { return WithCorpus || !slices.Contains(onlyInCorpus, provider) }

// CRDs returns the folder of a provider's CRDs.
func CRDs(t testing.TB, provider string) string {
	t.Helper()
	if slices.Contains(onlyInCorpus, provider) {
		return filepath.Join(CorpusCRDs(t), provider)
	}
	dir := filepath.Join(Root(), "bin", "provider-crds", provider)
	if _, err := os.Stat(dir); err != nil {
		Missing(t, "the CRDs of the provider "+provider+", from make bin/provider-crds")
	}
	return dir
}

// CRDFiles returns the files of all providers for which HasCRDs is true.
func CRDFiles(t testing.TB) []string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(Root(), "bin", "provider-crds", "*", "*.yaml"))
	if len(files) == 0 {
		Missing(t, "the providers' CRDs, from make bin/provider-crds")
	}
	if !WithCorpus {
		return files
	}
	for _, provider := range onlyInCorpus {
		more, _ := filepath.Glob(filepath.Join(CRDs(t, provider), "*.yaml"))
		if len(more) == 0 {
			t.Fatalf("%s has no CRDs", CRDs(t, provider))
		}
		files = append(files, more...)
	}
	return files
}
