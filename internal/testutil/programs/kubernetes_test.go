package programs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fill is shell that puts the three programs into the folder $dir.
const fill = `/bin/mkdir -p "$dir"; for p in etcd kube-apiserver kubectl; do : >"$dir/$p"; /bin/chmod +x "$dir/$p"; done`

func TestKubernetesIsLookedUpInOrder(t *testing.T) {
	const (
		micromamba   = `dir=$5/bin; ` + fill
		setupEnvtest = `dir=$4/k8s; ` + fill + `; echo "$dir"`
		offline      = `echo no network >&2; exit 1`
	)
	for name, c := range map[string]struct {
		assets    string
		installed map[string]string
		want      string
	}{
		"conda-forge first":         {installed: map[string]string{"micromamba": micromamba, "setup-envtest": setupEnvtest}, want: "kubernetes/bin"},
		"then setup-envtest":        {installed: map[string]string{"setup-envtest": setupEnvtest}, want: "envtest/k8s"},
		"also if conda-forge fails": {installed: map[string]string{"micromamba": offline, "setup-envtest": setupEnvtest}, want: "envtest/k8s"},
		"none works":                {installed: map[string]string{"setup-envtest": offline}, want: "install micromamba"},
		"the failure is shown":      {installed: map[string]string{"micromamba": offline}, want: "no network"},
		"a wrong KUBEBUILDER_ASSETS is not passed over": {
			assets: "/nowhere", installed: map[string]string{"micromamba": micromamba}, want: "KUBEBUILDER_ASSETS is set, but /nowhere has no etcd",
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := t.TempDir()
			for program, script := range c.installed {
				if err := os.WriteFile(filepath.Join(path, program), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			t.Setenv("PATH", path)
			t.Setenv("KUBEBUILDER_ASSETS", c.assets)
			got, err := findKubernetes(t.TempDir())
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("want %q, got %q", c.want, got)
			}
			if err == nil {
				t.Setenv("KUBEBUILDER_ASSETS", got)
				if again, err := findKubernetes(t.TempDir()); again != got {
					t.Errorf("KUBEBUILDER_ASSETS does not come first: got %q, %v", again, err)
				}
			}
		})
	}
}
