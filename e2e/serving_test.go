package e2e

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/pki"
	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/traffic"
)

func TestCallsAreCountedAndLoggedWithoutValues(t *testing.T) {
	t.Parallel()
	server := fixture.StartHookServer(t, "--logging-format=json", "-v=7")
	caller := fixture.Caller(server)
	const private = "hunter2"
	fixture.Must(t, caller.Patch(t.Context(), traffic.PatchRequest(1, map[string]string{"ntp": `{"servers": ["` + private + `"]}`})))
	if err := caller.Patch(t.Context(), traffic.PatchRequest(1, map[string]string{"ntp": `{"servers": ["` + private + ` !"]}`})); err == nil {
		t.Fatal("a bad value was accepted")
	}

	for _, result := range []string{"success", "failure"} {
		fixture.WaitMetric(t, server, 1, "capivara_hook_calls_total", "handler=generate-patches", "result="+result)
	}
	fixture.WaitMetric(t, server, 1, "capivara_variable_failures_total", "variable=ntp")
	fixture.WaitMetric(t, server, 1, "capivara_build_info", "cluster_api_version=v1.14.2")

	if strings.Contains(server.Log(), private) {
		t.Errorf("the log holds a value:\n%s", server.Log())
	}
	type entry struct {
		Msg       string
		Cluster   struct{ Namespace, Name string }
		Variables []string
	}
	want := entry{Msg: "A hook call failed", Variables: []string{"ntp"}}
	want.Cluster.Namespace, want.Cluster.Name = "fleet", "loaded"
	var found bool
	for line := range strings.Lines(server.Log()) {
		var got entry
		if err := json.Unmarshal([]byte(line), &got); err != nil {
			t.Errorf("a log line is not JSON: %s", line)
		}
		found = found || cmp.Equal(want, got)
	}
	if !found {
		t.Errorf("the log lacks %+v:\n%s", want, server.Log())
	}
}

func TestMetricsOnLocalhostAnswerOnEachLoopbackAddress(t *testing.T) {
	t.Parallel()
	server := fixture.StartHookServer(t)
	for _, ip := range []string{"127.0.0.1", "::1"} {
		probe, err := net.Listen("tcp", net.JoinHostPort(ip, "0"))
		if err != nil {
			t.Logf("this machine has no %s", ip)
			continue
		}
		probe.Close()
		_, err = process.Get(t.Context(), http.DefaultClient, "http://"+net.JoinHostPort(ip, server.DiagnosticsPort.String())+"/metrics")
		fixture.Must(t, err)
	}
	// On Linux all of 127/8 is this machine, so it shows whether the server listens on more than localhost.
	if conn, err := net.DialTimeout("tcp", "127.0.0.2:"+server.DiagnosticsPort.String(), time.Second); err == nil {
		conn.Close()
		t.Error("the metrics listen on more than localhost")
	}
}

func TestOnlyProbesAndHooksAreOpenToThePodNetwork(t *testing.T) {
	t.Parallel()
	server := fixture.StartHookServer(t)
	health := "http://" + server.HealthPort.Address()
	fixture.Must(t, process.Answers(http.DefaultClient, health+"/healthz")(t.Context()))
	for _, url := range []string{health + "/metrics", health + "/debug/pprof/", server.HookURL() + "/metrics", server.HookURL() + "/debug/pprof/"} {
		if _, err := process.Get(t.Context(), server.CA.HTTPClient(), url); err == nil || !strings.Contains(err.Error(), "404") {
			t.Errorf("%s: want 404, got %v", url, err)
		}
	}
}

func TestInsecureDiagnosticsNeedNoAPIServer(t *testing.T) {
	t.Parallel()
	server := fixture.NewHookServer(t, "--insecure-diagnostics")
	server.Args = append(server.Args, "--diagnostics-address=:"+server.DiagnosticsPort.String())
	fixture.Must(t, server.Start(t.Context()))
	fixture.WaitMetric(t, server, 1, "capivara_build_info")
}

func TestClientCertificateIsRequiredWhenACAIsNamed(t *testing.T) {
	t.Parallel()
	server := fixture.NewHookServer(t, "--webhook-client-ca-name=clients.crt", "--tls-min-version=VersionTLS13")
	trust := func(ca *pki.CA) {
		fixture.Must(t, os.WriteFile(filepath.Join(server.CertDir, "clients.crt"), ca.Cert, 0o600))
	}
	call := func(identities ...pki.Pair) error {
		return traffic.Caller{Client: server.CA.HTTPClient(identities...), URL: server.HookURL()}.Patch(t.Context(), traffic.SmallRequest())
	}
	first, second := pki.NewCA(), pki.NewCA()
	trust(first)
	fixture.Must(t, server.Start(t.Context()))

	fixture.Must(t, call(first.Client("capi")))
	if call() == nil || call(second.Client("capi")) == nil {
		t.Error("a caller without a trusted certificate was answered")
	}
	old := server.CA.TLSConfig(first.Client("capi"))
	old.MaxVersion = tls.VersionTLS12
	if conn, err := tls.Dial("tcp", server.HookPort.Address(), old); err == nil {
		conn.Close()
		t.Error("--tls-min-version was not kept")
	}

	trust(second)
	fixture.Must(t, call(second.Client("capi")))
	if call(first.Client("capi")) == nil {
		t.Error("the replaced CA is still trusted")
	}
}

func TestReplacedCertificateIsPickedUpWithNoFailedCall(t *testing.T) {
	t.Parallel()
	server := fixture.NewHookServer(t)
	// As the kubelet does it: the files are links into ..data, a link that is swapped before the old folder goes.
	var current string
	replace := func() {
		dir := t.TempDir()
		link := filepath.Join(server.CertDir, "..data")
		fixture.Must(t, errors.Join(server.CA.WriteServing(dir), os.Symlink(dir, link+"_tmp"), os.Rename(link+"_tmp", link), os.RemoveAll(current)))
		current = dir
	}
	replace()
	for _, name := range []string{"tls.crt", "tls.key"} {
		path := filepath.Join(server.CertDir, name)
		fixture.Must(t, errors.Join(os.Remove(path), os.Symlink(filepath.Join("..data", name), path)))
	}
	fixture.Must(t, server.Start(t.Context()))

	// A new connection for each call, because the certificate is used only in a handshake.
	caller := fixture.Caller(server)
	caller.Client.Transport.(*http.Transport).DisableKeepAlives = true
	load := traffic.StartLoad(t.Context(), 2, 10*time.Millisecond, func(ctx context.Context) error { return caller.Patch(ctx, traffic.SmallRequest()) })
	for range 3 {
		time.Sleep(400 * time.Millisecond)
		replace()
		want, err := tls.LoadX509KeyPair(filepath.Join(current, "tls.crt"), filepath.Join(current, "tls.key"))
		fixture.Must(t, err)
		fixture.Eventually(t, "the new certificate is served", func() error {
			conn, err := tls.Dial("tcp", server.HookPort.Address(), server.CA.TLSConfig())
			if err != nil {
				return err
			}
			defer conn.Close()
			if !conn.ConnectionState().PeerCertificates[0].Equal(want.Leaf) {
				return errors.New("it is still the old one")
			}
			return nil
		})
		fixture.WaitMetric(t, server, float64(want.Leaf.NotAfter.Unix()), "capivara_certificate_expiry_timestamp_seconds")
	}
	fixture.Must(t, load.Stop())
}

func TestServeRefusesToStartWithAClearMessage(t *testing.T) {
	t.Parallel()
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	fixture.Must(t, err)
	t.Cleanup(func() { busy.Close() })
	for args, want := range map[string]string{
		"--webhook-cert-name=none":                      "--webhook-cert-dir must hold the serving certificate as none and tls.key",
		"--webhook-client-ca-name=none":                 "--webhook-client-ca-name: open ",
		"--webhook-port=70000":                          `invalid argument "70000" for "--webhook-port"`,
		"--webhook-port=0":                              "--webhook-port must be from 1 to 65535",
		"--health-addr=" + busy.Addr().String():         "--health-addr: listen tcp",
		"--diagnostics-address=" + busy.Addr().String(): "--diagnostics-address: listen tcp",
		"--diagnostics-address=8080":                    "--diagnostics-address must be host:port",
		"--diagnostics-address=:8443":                   "is not loopback, so the API server must check its callers: no API server is configured",
		"--controllers=true":                            "(--controllers=false serves the hooks alone): no API server is configured",
		"--controllers=true --kubeconfig=none":          "reading the kubeconfig: stat none",
		"--argocd-namespace=argocd":                     "--argocd-namespace needs the controllers",
		"--controllers=true --argocd-namespace=a,b":     "--argocd-namespace must be the name of one namespace",
		"--tls-min-version=1.3":                         "TLS flags: unknown tls version",
		"-v=8":                                          "would log the contents of Secrets",
		"--vmodule=request=9":                           "would log the contents of Secrets",

		"--controllers=true --leader-elect-lease-duration=5s": "--leader-elect-lease-duration must exceed",
	} {
		err := fixture.NewHookServer(t, strings.Fields(args)...).Start(t.Context())
		if err == nil || !strings.Contains(err.Error(), "exit status 1") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want status 1 and %q, got %v", args, want, err)
		}
	}
}
