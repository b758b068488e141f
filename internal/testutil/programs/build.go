// Package programs finds, fetches and builds the programs that a local management cluster is made of.
// What it installs goes into the repository's bin folder, and needs no root.
package programs

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// Progress receives a line for each step that takes long.
var Progress io.Writer = os.Stderr

// Each of these returns the path of a program, after building it if it is out of date.
var (
	Capivara            = goProgram("capivara", "./cmd/capivara")
	CoreManager         = goProgram("capi-core", "sigs.k8s.io/cluster-api/core")
	BootstrapManager    = goProgram("capi-kubeadm-bootstrap", "sigs.k8s.io/cluster-api/bootstrap/kubeadm")
	ControlPlaneManager = goProgram("capi-kubeadm-control-plane", "sigs.k8s.io/cluster-api/controlplane/kubeadm")
	Clusterctl          = goProgram("clusterctl", "sigs.k8s.io/cluster-api/cmd/clusterctl")
)

// Root returns the repository's folder.
var Root = moduleOf("capivara.dev/capivara/cmd/capivara")

// ClusterAPISource returns the folder of the Cluster API module that go.mod names, which holds its manifests.
var ClusterAPISource = moduleOf("sigs.k8s.io/cluster-api/version")

// moduleOf asks for a package, not its module, because only that downloads what is missing.
func moduleOf(pkg string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		return Run("Finding "+pkg, exec.Command("go", "list", "-find", "-f", "{{.Module.Dir}}", pkg))
	})
}

func goProgram(name, pkg string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		root, err := Root()
		if err != nil {
			return "", err
		}
		// The Makefile's flags, so that both share the build cache and Go links only what changed.
		path := filepath.Join(root, "bin", name)
		build := exec.Command("go", "build", "-trimpath", "-o", path, pkg)
		build.Dir = root
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		_, err = Run("Building "+name, build)
		return path, err
	})
}

// Run returns what cmd prints. While it takes long, Progress is told what is going on.
func Run(activity string, cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	started := time.Now()
	done := make(chan error, 1)
	go func() { done <- cmd.Run() }()
	for wait := 3 * time.Second; ; wait = 20 * time.Second {
		select {
		case <-time.After(wait):
			fmt.Fprintf(Progress, "%s ... %s\n", activity, time.Since(started).Round(time.Second))
		case err := <-done:
			if err != nil {
				return "", fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, bytes.TrimSpace(stderr.Bytes()))
			}
			return strings.TrimSpace(stdout.String()), nil
		}
	}
}
