// Package testprogram finds what tests need from outside the repository: programs such as kubeadm and cloud-init,
// public ClusterClasses, and providers' CRDs.
package testprogram

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Find returns the path of a program from KUBEBUILDER_ASSETS, the repository's bin folders or the PATH.
// Without it the test is skipped, or fails when CI is true.
func Find(t testing.TB, name string) string {
	t.Helper()
	bin := filepath.Join(Root(), "bin")
	for _, dir := range []string{os.Getenv("KUBEBUILDER_ASSETS"), bin, filepath.Join(bin, "kubernetes", "bin")} {
		if path, err := exec.LookPath(filepath.Join(dir, name)); dir != "" && err == nil {
			return path
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Missing ends a test that lacks something: with a skip, or with a failure when CI is true.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s, and CI may not skip it", what)
	}
	t.Skipf("this test needs %s", what)
}

// Root returns the repository's root: the nearest folder with a go.mod, from the working directory up.
func Root() string {
	dir, err := os.Getwd()
	if err != nil {
		panic(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			panic("tests must run inside the repository")
		}
		dir = filepath.Dir(dir)
	}
}
