//go:build boot

package boot

import (
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/guest"
	"capivara.dev/capivara/internal/testutil/pki"
	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/registry"
)

func portOf(server *httptest.Server) process.Port {
	return process.Port(server.Listener.Addr().(*net.TCPAddr).Port)
}

// robot is a login as Harbor has them, with a password that no layer may take for YAML, TOML, a template or shell.
var robot = registry.Login{Username: "robot$team+ci", Password: `open "$(sesame)" '{{ now }}' \n`, Tokens: true}

// imageServer is a registry with a CA of its own.
type imageServer struct {
	*registry.Registry

	t    *testing.T
	port process.Port
	ca   string
}

func startRegistry(t *testing.T, login registry.Login) *imageServer {
	t.Helper()
	handler, ca := registry.New(login), pki.NewCA()
	server := httptest.NewUnstartedServer(handler)
	server.TLS = ca.TLSConfig(ca.Serving())
	server.StartTLS()
	t.Cleanup(server.Close)
	return &imageServer{Registry: handler, t: t, port: portOf(server), ca: string(ca.Cert)}
}

// host is the name and port under which a guest reaches the registry directly.
func (s *imageServer) host() string { return net.JoinHostPort(guest.MirrorHost, s.port.String()) }

// addSleeping adds images that hold a shell and do nothing. They stand in for pause, CoreDNS and applications.
func (s *imageServer) addSleeping(images ...string) {
	s.t.Helper()
	for _, image := range images {
		s.addScript(image, "trap exit TERM; sleep 1000000 & wait")
	}
}

// addScript adds an image that runs a shell script.
func (s *imageServer) addScript(image, script string) {
	s.t.Helper()
	repository, tag, _ := strings.Cut(image, ":")
	fixture.Must(s.t, s.Add(repository, tag, registry.Image{
		Layers:     []string{guest.File(s.t, "layers/busybox.tar")},
		Entrypoint: []string{"/bin/busybox", "sh", "-c", script},
	}))
}

// addProgram adds an image of one of Kubernetes' real programs.
func (s *imageServer) addProgram(folder, program, tag string) {
	s.t.Helper()
	fixture.Must(s.t, s.Add(folder+"/"+program, tag, registry.Image{
		Layers: []string{guest.File(s.t, "layers/libraries.tar"), guest.File(s.t, "layers/"+program+".tar")},
		Env:    []string{"PATH=/usr/local/bin:/usr/sbin"},
	}))
}

func (s *imageServer) wantPulled(images ...string) {
	s.t.Helper()
	slices.Sort(images)
	if got := s.Pulled(); !slices.Equal(got, images) {
		s.t.Errorf("the guest pulled %q, want %q", got, images)
	}
}

// proxyServer is an HTTP proxy. It leads to the test's own servers, under names that only it knows.
type proxyServer struct {
	port   process.Port
	routes map[string]string
	// login is nil for a proxy that admits everybody.
	login *url.Userinfo

	mu    sync.Mutex
	asked map[string]bool
}

// startProxy takes the addresses on loopback for each name and port.
func startProxy(t *testing.T, login *url.Userinfo, routes map[string]string) *proxyServer {
	t.Helper()
	p := &proxyServer{routes: routes, login: login, asked: map[string]bool{}}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	p.port = portOf(server)
	return p
}

func (p *proxyServer) url() string {
	address := url.URL{Scheme: "http", Host: net.JoinHostPort(guest.ProxyHost, p.port.String())}
	return address.String()
}

func (p *proxyServer) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	p.mu.Lock()
	p.asked[request.Host] = true
	p.mu.Unlock()
	password, needsLogin := p.login.Password()
	if needsLogin && request.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte(p.login.Username()+":"+password)) {
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	address, known := p.routes[request.Host]
	if !known || request.Method != http.MethodConnect {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	server, err := net.Dial("tcp", address)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer client.Close()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// wantAskedForItsRoutes fails if the guest has gone around the proxy, or sent it what should have gone directly.
func (p *proxyServer) wantAskedForItsRoutes(t *testing.T) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	if got, want := slices.Sorted(maps.Keys(p.asked)), slices.Sorted(maps.Keys(p.routes)); !slices.Equal(got, want) {
		t.Errorf("the proxy was asked for %q, want %q", got, want)
	}
}
