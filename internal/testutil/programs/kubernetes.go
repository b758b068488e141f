package programs

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

// KubernetesVersion is the version that is fetched when KUBEBUILDER_ASSETS names no other.
const KubernetesVersion = "1.34.3"

const (
	// setup-envtest offers few patch releases.
	envtestVersion = "1.34.x"
	setupEnvtest   = "sigs.k8s.io/controller-runtime/tools/setup-envtest@release-0.24"

	installAdvice = `Kubernetes' programs are missing. Do one of these:
  - install micromamba, which fetches them from conda-forge
  - install setup-envtest, from controller-runtime's releases
  - set KUBEBUILDER_ASSETS to a folder with etcd, kube-apiserver, kubectl and, for all tests, kube-controller-manager and kubeadm`
)

// Kubernetes returns the folder with etcd, kube-apiserver and kubectl: KUBEBUILDER_ASSETS if it is set, else one
// filled from conda-forge if micromamba is on the PATH, else one filled by setup-envtest. The last has no
// kube-controller-manager or kubeadm.
var Kubernetes = sync.OnceValues(func() (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	return findKubernetes(filepath.Join(root, "bin"))
})

func findKubernetes(bin string) (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		if err := checkComplete(dir); err != nil {
			return "", fmt.Errorf("KUBEBUILDER_ASSETS is set, but %w", err)
		}
		return filepath.Abs(dir)
	}
	var failures []error
	for _, fetch := range []func(string) (string, error){fromCondaForge, fromSetupEnvtest} {
		dir, err := fetch(bin)
		if err == nil {
			err = checkComplete(dir)
		}
		if err == nil {
			return dir, nil
		}
		failures = append(failures, err)
	}
	return "", fmt.Errorf("%s\nWhat was tried:\n%w", installAdvice, errors.Join(failures...))
}

func fromCondaForge(bin string) (string, error) {
	prefix := filepath.Join(bin, "kubernetes")
	// Written last, so that an interrupted installation or another version is not mistaken for this one.
	stamp := filepath.Join(prefix, "installed-"+KubernetesVersion)
	if _, err := os.Stat(stamp); err == nil {
		return filepath.Join(prefix, "bin"), nil
	}
	micromamba, err := exec.LookPath("micromamba")
	if err != nil {
		return "", err
	}
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	create := exec.Command(micromamba, "create", "--yes", "--quiet", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge",
		"kubernetes-server="+KubernetesVersion, "kubernetes-client="+KubernetesVersion, "etcd")
	if _, err := Run("Fetching Kubernetes "+KubernetesVersion+" from conda-forge", create); err != nil {
		return "", err
	}
	return filepath.Join(prefix, "bin"), os.WriteFile(stamp, nil, 0o600)
}

func fromSetupEnvtest(bin string) (string, error) {
	args := []string{"use", envtestVersion, "--bin-dir", filepath.Join(bin, "envtest"), "--print", "path"}
	use := exec.Command("setup-envtest", args...)
	if use.Err != nil {
		use = exec.Command("go", append([]string{"run", setupEnvtest}, args...)...)
	}
	return Run("Fetching Kubernetes "+envtestVersion+" with setup-envtest", use)
}

func checkComplete(dir string) error {
	for _, name := range []string{"etcd", "kube-apiserver", "kubectl"} {
		if _, err := exec.LookPath(filepath.Join(dir, name)); err != nil {
			return fmt.Errorf("%s has no %s", dir, name)
		}
	}
	return nil
}
