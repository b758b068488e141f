package e2e

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"runtime"
	"strings"
	"testing"
	"time"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/pki"
	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

// scratchContainerd keeps every file of the daemon in DIR. It says nothing of registries, like many images.
const scratchContainerd = `version = 2
root = "DIR/root"
state = "DIR/state"
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.nri.v1.nri"]
[grpc]
address = "DIR/containerd.sock"
[plugins."io.containerd.grpc.v1.cri".containerd]
snapshotter = "native"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
[plugins."io.containerd.grpc.v1.cri".cni]
conf_dir = "DIR/cni"
[[plugins."io.containerd.transfer.v1.local".unpack_config]]
platform = "linux/ARCH"
snapshotter = "native"
`

func TestContainerdPullsThroughTheMirror(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		testprogram.Missing(t, "root, to run containerd")
	}
	for _, program := range []string{"containerd", "containerd2"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			containerd := testprogram.Find(t, program)
			group, err := process.NewGroup()
			fixture.Must(t, err)
			fixture.CloseAfter(t, group)
			mirror, ca := startMirror(t, "/v2/team/cache/k8s/")

			// The registry itself and the first mirror are closed ports, so only the second mirror can give the images.
			registry := process.FreePort().Address()
			socket := "unix://" + group.Dir + "/containerd.sock"
			spec := testhook.Cluster{Class: "{initConfiguration: {nodeRegistration: {criSocket: '" + socket + "'}}}", Values: testhook.Values{
				"controlPlaneImages": "{repository: '" + registry + "/k8s'}",
				"registries": fmt.Sprintf(`{hosts: [{host: %q, mirrors: [{url: "https://%s"}, {url: "%s/team/cache", ca: %q}]}]}`,
					registry, process.FreePort().Address(), mirror, ca),
			}}.Patch(t).Kubeadm(testhook.ControlPlane)

			root := testnode.NewRoot(t).Install(testnode.Machine{Spec: spec}.Read(t))
			root.Program("containerd", `exec `+containerd+` "$@"`)
			root.Write("/etc/containerd/config.toml", strings.NewReplacer("DIR", group.Dir, "ARCH", runtime.GOARCH).Replace(scratchContainerd))
			root.MustBoot()

			daemon, err := group.Add(process.Spec{
				Name: program, Path: containerd, Args: []string{"--config", root.Path("/etc/containerd/config.toml")},
				Ready: func(context.Context) error { _, err := os.Stat(group.Dir + "/containerd.sock"); return err },
			})
			fixture.Must(t, err)
			fixture.Must(t, daemon.Start(t.Context()))
			if output := root.Kubeadm("config", "images", "pull"); !strings.Contains(output, "Pulled "+registry+"/k8s/kube-apiserver") {
				t.Errorf("kubeadm says:\n%s", output)
			}
		})
	}
}

// startMirror serves one small image under every name below prefix, and returns its URL and CA certificate.
func startMirror(t *testing.T, prefix string) (url, caPEM string) {
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	fixture.Must(t, archive.WriteHeader(&tar.Header{Name: "empty", Mode: 0o644}))
	fixture.Must(t, archive.Close())

	blobs := map[string]string{}
	add := func(content string) (digest string) {
		digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content)))
		blobs[digest] = content
		return digest
	}
	const media = "application/vnd.oci.image."
	config := fmt.Sprintf(`{"os": "linux", "architecture": %q, "rootfs": {"type": "layers", "diff_ids": [%q]}}`, runtime.GOARCH, add(layer.String()))
	manifest := add(fmt.Sprintf(`{"schemaVersion": 2, "config": {"mediaType": %q, "digest": %q, "size": %d}, "layers": [{"mediaType": %q, "digest": %q, "size": %d}]}`,
		media+"config.v1+json", add(config), len(config), media+"layer.v1.tar", add(layer.String()), layer.Len()))

	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		digest := path.Base(r.URL.Path)
		if strings.Contains(r.URL.Path, "/manifests/") {
			digest = manifest
			w.Header().Set("Content-Type", media+"manifest.v1+json")
		}
		if !strings.HasPrefix(r.URL.Path, prefix) || blobs[digest] == "" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Docker-Content-Digest", digest)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(blobs[digest]))
	}))
	ca := pki.NewCA()
	server.TLS = ca.TLSConfig(ca.Serving())
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL, string(ca.Cert)
}
