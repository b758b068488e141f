package e2e

import (
	"archive/tar"
	"bytes"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	cri "k8s.io/cri-api/pkg/apis/runtime/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/pki"
	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/registry"
	"capivara.dev/capivara/internal/testutil/testhook"
)

// testRegistry is a registry on loopback.
type testRegistry struct {
	*registry.Registry
	t         *testing.T
	host, ca  string
	layerFile string
}

func newRegistry(t *testing.T, login registry.Login) testRegistry {
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	fixture.Must(t, archive.WriteHeader(&tar.Header{Name: "empty", Mode: 0o644}))
	fixture.Must(t, archive.Close())
	r := testRegistry{Registry: registry.New(login), t: t, layerFile: filepath.Join(t.TempDir(), "layer.tar")}
	fixture.Must(t, os.WriteFile(r.layerFile, layer.Bytes(), 0o600))
	return r
}

// startUpstream starts a registry that is named in images. On loopback, containerd 1.6 speaks only plain HTTP to one.
func startUpstream(t *testing.T, login registry.Login) testRegistry {
	r := newRegistry(t, login)
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.host = server.Listener.Addr().String()
	return r
}

// startRegistry starts a registry with a private CA.
func startRegistry(t *testing.T, login registry.Login) testRegistry {
	r := newRegistry(t, login)
	ca, server := pki.NewCA(), httptest.NewUnstartedServer(r)
	server.TLS = ca.TLSConfig(ca.Serving())
	server.StartTLS()
	t.Cleanup(server.Close)
	r.host, r.ca = server.Listener.Addr().String(), string(ca.Cert)
	return r
}

// add adds small images, each named "repository:tag".
func (r testRegistry) add(images ...string) {
	for _, image := range images {
		repository, tag, _ := strings.Cut(image, ":")
		fixture.Must(r.t, r.Add(repository, tag, registry.Image{Layers: []string{r.layerFile}, Entrypoint: []string{"/" + image}}))
	}
}

// addKubeadmImages adds the images that kubeadm needs, with a prefix in place of their registry, and returns them.
func (r testRegistry) addKubeadmImages(node containerdNode, prefix string) (images []string) {
	for image := range strings.FieldsSeq(node.Kubeadm("config", "images", "list")) {
		_, path, _ := strings.Cut(image, "/")
		images = append(images, prefix+path)
	}
	r.add(images...)
	return images
}

func eachContainerd(t *testing.T, test func(*testing.T, containerdVersion)) {
	for _, version := range containerdVersions {
		t.Run(version.name, func(t *testing.T) {
			t.Parallel()
			test(t, version)
		})
	}
}

func TestContainerdPullsThroughTheMirror(t *testing.T) {
	t.Parallel()
	eachContainerd(t, func(t *testing.T, version containerdVersion) {
		// The registry itself and the first mirror are closed ports, so only the second mirror can give the images.
		mirror, upstream := startRegistry(t, registry.Login{}), process.FreePort().Address()
		node := startContainerd(t, version, testhook.Cluster{Values: testhook.Values{
			"controlPlaneImages": "{repository: '" + upstream + "/k8s'}",
			"registries": fmt.Sprintf(`{hosts: [{host: %q, mirrors: [{url: "https://%s"}, {url: "https://%s/team/cache", ca: %q}]}]}`,
				upstream, process.FreePort().Address(), mirror.host, mirror.ca),
		}}, nil)
		mirror.addKubeadmImages(node, "team/cache/")
		if output := node.Kubeadm("config", "images", "pull"); !strings.Contains(output, "Pulled "+upstream+"/k8s/kube-apiserver") {
			t.Errorf("kubeadm says:\n%s", output)
		}
	})
}

const robotName, robotPassword = "robot$team+ci", `p"a's\s\n $(id) {{ w }}{#%`

var robotSecret = map[string]string{"harbor/username": robotName, "harbor/password": robotPassword + "\n"}

func TestContainerdLogsInToTheMirrorAndNowhereElse(t *testing.T) {
	t.Parallel()
	for kind, tokens := range map[string]bool{"tokens under cloud-init": true, "Basic under Ignition": false} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			eachContainerd(t, func(t *testing.T, version containerdVersion) { testMirrorLogin(t, version, tokens) })
		})
	}
}

func testMirrorLogin(t *testing.T, version containerdVersion, tokens bool) {
	mirror := startRegistry(t, registry.Login{Username: robotName, Password: robotPassword, Tokens: tokens})
	// These two hand out tokens to anybody, so they ask for whatever login containerd has for them.
	otherMirror, upstream := startRegistry(t, registry.Login{Tokens: true}), startUpstream(t, registry.Login{Tokens: true})
	node := startContainerd(t, version, testhook.Cluster{Ignition: !tokens, Values: testhook.Values{
		"controlPlaneImages": "{repository: '" + upstream.host + "/k8s'}",
		"registries": fmt.Sprintf(`{sandboxImage: "%[1]s/sandbox:1", hosts: [{host: %[1]q, mirrors: [
		  {url: "https://%s/v2/hub", ca: %q, credentialsSecretName: harbor}, {url: "https://%s", ca: %q}]}]}`,
			upstream.host, mirror.host, mirror.ca, otherMirror.host, otherMirror.ca),
	}}, robotSecret)

	want := append(mirror.addKubeadmImages(node, "hub/"), "hub/sandbox:1", "hub/app:1")
	mirror.add("hub/sandbox:1", "hub/app:1", "hub/private:1")
	node.Kubeadm("config", "images", "pull")
	fixture.Must(t, node.pull(t.Context(), upstream.host+"/app:1", nil))
	sandboxError := node.pullSandboxImage(t.Context())
	if slices.Sort(want); !slices.Equal(mirror.Pulled(), want) || len(upstream.Requests()) > 0 {
		t.Fatalf("the mirror gave %q, want %q; the registry got %v; the pod ended with %v", mirror.Pulled(), want, upstream.Requests(), sandboxError)
	}

	upstream.add("unmirrored:1")
	fixture.Must(t, node.pull(t.Context(), upstream.host+"/unmirrored:1", nil))
	for _, other := range []testRegistry{upstream, otherMirror} {
		if requests := other.Requests(); len(requests) == 0 || slices.ContainsFunc(requests, func(r registry.Request) bool { return r.Username+r.Password != "" }) {
			t.Errorf("another server got %+v", requests)
		}
	}

	// As the docs say, a pod's own credentials take the place of the login when containerd asks for a token.
	if err := node.pull(t.Context(), upstream.host+"/private:1", &cri.AuthConfig{Username: "pod", Password: "own"}); (err != nil) != tokens {
		t.Errorf("a pull with a pod's credentials ended with %v", err)
	}

	log := node.daemon.Log()
	if strings.Contains(log, "$(id)") || strings.Contains(log, base64.StdEncoding.EncodeToString([]byte(robotName+":"+robotPassword))) {
		t.Error("the login is in containerd's log")
	}
	if transfers := strings.Contains(log, "using transfer service"); transfers != (version.program == "containerd2" && !version.pullsLocally) {
		t.Errorf("containerd used its transfer service: %v", transfers)
	}
}

func TestMirrorsOnlyNeverAsksTheRegistry(t *testing.T) {
	t.Parallel()
	eachContainerd(t, func(t *testing.T, version containerdVersion) {
		mirror, listed, unlisted := startRegistry(t, registry.Login{}), startUpstream(t, registry.Login{}), startUpstream(t, registry.Login{})
		node := startContainerd(t, version, testhook.Cluster{Values: testhook.Values{"registries": fmt.Sprintf(`{hosts: [
		  {host: %[3]q, mirrorsOnly: true, mirrors: [{url: "https://%[1]s", ca: %[2]q}]},
		  {host: _default, mirrorsOnly: true, mirrors: [{url: "https://%[1]s", ca: %[2]q}]}]}`,
			mirror.host, mirror.ca, listed.host)}}, nil)
		mirror.add("mirrored:1")
		for _, upstream := range []testRegistry{listed, unlisted} {
			upstream.add("unmirrored:1")
			fixture.Must(t, node.pull(t.Context(), upstream.host+"/mirrored:1", nil))
			err := node.pull(t.Context(), upstream.host+"/unmirrored:1", nil)
			if err == nil || !strings.Contains(err.Error(), "not found") || len(upstream.Requests()) > 0 {
				t.Errorf("the pull ended with %v, and the registry got %v", err, upstream.Requests())
			}
		}
	})
}

// The guide's Harbor and its registries all become addresses on loopback. Only Harbor's has a server.
func TestTheAirGapGuidesExampleWorks(t *testing.T) {
	t.Parallel()
	eachContainerd(t, func(t *testing.T, version containerdVersion) {
		harbor := startRegistry(t, registry.Login{Username: robotName, Password: robotPassword, Tokens: true})
		kubernetes, hub := process.FreePort().Address(), process.FreePort().Address()
		example := strings.NewReplacer("harbor.example.com", harbor.host, "registry.k8s.io", kubernetes, "docker.io", hub).Replace(codeBlocks(t, "docs/air-gap.md", "yaml")[0])
		var variables []clusterv1.ClusterVariable
		fixture.Must(t, yaml.UnmarshalStrict([]byte(example), &variables))
		cluster := testhook.Cluster{Values: testhook.Values{"controlPlaneImages": "{repository: '" + kubernetes + "'}"}}
		for _, variable := range variables {
			cluster.Values[variable.Name] = string(variable.Value.Raw)
		}
		cluster.Unwarned(t)

		secrets := maps.Clone(robotSecret)
		secrets["harbor/ca.crt"] = harbor.ca
		node := startContainerd(t, version, cluster, secrets)
		images := harbor.addKubeadmImages(node, "k8s/")
		harbor.add("hub/library/busybox:1", "team/app:1")
		if err := node.pullSandboxImage(t.Context()); len(harbor.Pulled()) != 1 || !slices.Contains(images, harbor.Pulled()[0]) {
			t.Errorf("the pod ended with %v, and containerd pulled %q, where kubeadm wants %q", err, harbor.Pulled(), images)
		}
		node.Kubeadm("config", "images", "pull")
		fixture.Must(t, node.pull(t.Context(), hub+"/library/busybox:1", nil))
		fixture.Must(t, node.pull(t.Context(), harbor.host+"/team/app:1", nil))
	})
}
