package e2e

import (
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/programs"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

func runInRepository(t *testing.T, env []string, command ...string) error {
	t.Helper()
	kubernetes, err := programs.Kubernetes()
	fixture.Must(t, err)
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = testprogram.Root()
	cmd.Env = append(append(os.Environ(), "PATH="+kubernetes+":"+os.Getenv("PATH")), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%s", command, err, output)
	}
	return nil
}

// wantRendersElsewhere runs binary in a folder that has only a copy of the example, with an empty environment.
func wantRendersElsewhere(t *testing.T, binary string) {
	t.Helper()
	dir := t.TempDir()
	fixture.Must(t, os.CopyFS(dir, os.DirFS("../examples/quickstart")))
	render := exec.CommandContext(t.Context(), binary, "render", "-f", ".")
	render.Dir, render.Env = dir, []string{}
	if output, err := render.CombinedOutput(); err != nil || !strings.Contains(string(output), "kind: KubeadmControlPlane\n") {
		t.Errorf("%s render: %v\n%s", binary, err, output)
	}
}

func TestGoInstallGivesAWorkingBinary(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	err := runInRepository(t, []string{"GOBIN=" + dir, "CGO_ENABLED=0"}, "go", "install", "-trimpath", "./cmd/capivara")
	fixture.Must(t, err)
	wantRendersElsewhere(t, filepath.Join(dir, "capivara"))
}

func TestReleaseRefusesWhatClusterctlCouldNotInstall(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"IMAGE=":                        "Set IMAGE",
		"IMAGE=localhost:5000/c:1":      "must have no tag",
		"IMAGE=a.test/c VERSION=0.1":    "must look like v0.1.0",
		"IMAGE=a.test/c VERSION=v9.1.0": "has no release series for v9.1.0",
	} {
		err := runInRepository(t, nil, strings.Fields("make release PLATFORMS= DIST="+t.TempDir()+" "+args)...)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", args, want, err)
		}
	}
}

func TestReleasePackagesTheChartForItsImage(t *testing.T) {
	t.Parallel()
	dist := t.TempDir()
	fixture.Must(t, runInRepository(t, nil, "make", "release", "VERSION=v0.1.7-rc.1", "IMAGE=localhost:5000/team/capivara", "PLATFORMS=", "DIST="+dist))
	archive := filepath.Join(dist, "capivara-0.1.7-rc.1.tgz")
	for _, tc := range []struct{ command, want string }{
		{"lint --strict", "0 chart(s) failed"},
		{"show chart", "\nversion: 0.1.7-rc.1\n"},
		{"template", `image: "localhost:5000/team/capivara:v0.1.7-rc.1"`},
		{"template", "name: variablepacks.capivara.dev"},
		{"template", "name: rolloutpolicies.capivara.dev"},
		{"template", "kind: ValidatingAdmissionPolicy\n"},
	} {
		if output, err := helm(t, nil, "", append(strings.Fields(tc.command), archive)...); err != nil || !strings.Contains(output, tc.want) {
			t.Errorf("helm %s: want %q, got %v\n%s", tc.command, tc.want, err, output)
		}
	}
}

// testRelease builds for this machine's platform alone: each other one is a cold build of several minutes.
func testRelease(t *testing.T, s *stack.APIServer) {
	dist := t.TempDir()
	err := runInRepository(t, nil, "make", "release", "VERSION=v0.1.7", "COMMIT=abc123", "IMAGE=registry.example.com/capivara",
		"PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, "DIST="+dist)
	fixture.Must(t, err)

	name := "capivara-" + runtime.GOOS + "-" + runtime.GOARCH
	binary := filepath.Join(dist, name)
	checksums, err := os.ReadFile(filepath.Join(dist, "checksums.txt"))
	fixture.Must(t, err)
	const components = "runtime-extension-capivara/v0.1.7/runtime-extension-components.yaml"
	for _, name := range []string{name, components, "packs/aws.yaml", "capivara-0.1.7.tgz"} {
		content, err := os.ReadFile(filepath.Join(dist, name))
		fixture.Must(t, err)
		if line := fmt.Sprintf("%x  %s\n", sha256.Sum256(content), name); !strings.Contains(string(checksums), line) {
			t.Errorf("checksums.txt lacks %s%s", line, checksums)
		}
	}
	version, err := exec.CommandContext(t.Context(), binary, "version").Output()
	if want := "capivara:    v0.1.7\ncommit:      abc123\nCluster API: v1.14.2\n"; err != nil || !strings.HasPrefix(string(version), want) {
		t.Errorf("version: want %q, got %q, %v", want, version, err)
	}
	if executable, err := elf.Open(binary); err == nil {
		defer executable.Close()
		if libraries, _ := executable.ImportedLibraries(); len(libraries) > 0 {
			t.Errorf("the image has no libraries, but its binary needs %v", libraries)
		}
	}
	wantRendersElsewhere(t, binary)

	// clusterctl installs nothing without a core provider, so it gets one that is only a namespace.
	source, err := programs.ClusterAPISource()
	fixture.Must(t, err)
	metadata, err := os.ReadFile(filepath.Join(source, "metadata.yaml"))
	fixture.Must(t, err)
	_, coreVersion, _ := strings.Cut(filepath.Base(source), "@")
	core := filepath.Join(dist, "cluster-api", coreVersion)
	fixture.Must(t, os.MkdirAll(core, 0o700))
	fixture.Must(t, os.WriteFile(filepath.Join(core, "metadata.yaml"), metadata, 0o600))
	fixture.Must(t, os.WriteFile(filepath.Join(core, "components.yaml"), []byte("apiVersion: v1\nkind: Namespace\nmetadata: {name: capi-system}\n"), 0o600))
	configuration := fmt.Sprintf(`providers:
- {name: cluster-api, type: CoreProvider, url: %s/components.yaml}
- {name: capivara, type: RuntimeExtensionProvider, url: %s/%s}`, core, dist, components)
	fixture.Clusterctl(t, configuration, "init", "--kubeconfig", s.Kubeconfig, "--bootstrap", "-", "--control-plane", "-", "--runtime-extension", "capivara")

	deployment, deploymentKey := &appsv1.Deployment{}, client.ObjectKey{Namespace: stack.SystemNamespace, Name: "capivara"}
	fixture.Must(t, s.Client.Get(t.Context(), deploymentKey, deployment))
	if image := deployment.Spec.Template.Spec.Containers[0].Image; image != "registry.example.com/capivara:v0.1.7" {
		t.Errorf("the image is %s", image)
	}
	role, roleKey := &rbacv1.ClusterRole{}, client.ObjectKey{Name: "capivara-system-controllers"}
	fixture.Must(t, s.Client.Get(t.Context(), roleKey, role))
	// clusterctl takes these two kinds for namespaced ones.
	const admissionPolicy = "capivara-system-rollout-annotations"
	listAdmissionPolicies := []string{"get", "validatingadmissionpolicies,validatingadmissionpolicybindings", "-o", "jsonpath={.items[*].metadata.name}"}
	names, err := s.Kubectl(t.Context(), "", listAdmissionPolicies...)
	fixture.Must(t, errors.Join(err, sameAs(admissionPolicy+" "+admissionPolicy, names)))

	fixture.Clusterctl(t, configuration, "delete", "--kubeconfig", s.Kubeconfig, "--runtime-extension", "capivara")
	for key, object := range map[client.ObjectKey]client.Object{deploymentKey: deployment, roleKey: role} {
		if err := s.Client.Get(t.Context(), key, object); !apierrors.IsNotFound(err) {
			t.Errorf("clusterctl delete left %T: %v", object, err)
		}
	}
	names, err = s.Kubectl(t.Context(), "", listAdmissionPolicies...)
	fixture.Must(t, errors.Join(err, sameAs("", names)))
	// An upgrade by clusterctl starts with this deletion, so Capivara's objects must outlive it.
	for _, resource := range []string{"rolloutpolicies", "settingsrevisions", "variablepacks"} {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		fixture.Must(t, s.Client.Get(t.Context(), client.ObjectKey{Name: resource + ".capivara.dev"}, crd))
		if provider := crd.Labels["cluster.x-k8s.io/provider"]; provider != "runtime-extension-capivara" || crd.DeletionTimestamp != nil {
			t.Errorf("the CRD of %s belongs to the provider %q, and was deleted at %v", resource, provider, crd.DeletionTimestamp)
		}
	}
	// The removal guide deletes the ExtensionConfig by hand for this reason.
	if err := s.Client.Get(t.Context(), client.ObjectKey{Name: stack.ExtensionName}, &runtimev1.ExtensionConfig{}); err != nil {
		t.Errorf("clusterctl delete no longer leaves the ExtensionConfig: %v", err)
	}
}
