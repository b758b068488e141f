package server

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"net/netip"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

const diagnosticsFlag = "--diagnostics-address"

// newDiagnostics returns controller-runtime's metrics server, once for each address to listen on. On loopback anyone
// may call it. On any other address the API server checks the callers.
//
// The options that Cluster API makes from the same flags are not used: they let a caller raise the log level
// to where Secrets are logged.
func newDiagnostics(o Options, certificate *certificate) ([]metricsserver.Server, error) {
	address := o.Manager.DiagnosticsAddress
	if address == "0" {
		return nil, nil
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("%s must be host:port, or 0 for no metrics: %w", diagnosticsFlag, err)
	}
	hosts := []string{host}
	var options metricsserver.Options
	if ip, _ := netip.ParseAddr(host); strings.EqualFold(host, "localhost") {
		hosts = loopbackAddresses()
	} else if !ip.IsLoopback() && !o.Manager.InsecureDiagnostics {
		auth, err := newAuth(o)
		if err != nil {
			return nil, fmt.Errorf("%s=%s is not loopback, so the API server must check its callers: %w", diagnosticsFlag, address, err)
		}
		options = metricsserver.Options{
			SecureServing:  true,
			TLSOpts:        certificate.options,
			FilterProvider: func(*rest.Config, *http.Client) (metricsserver.Filter, error) { return auth.filter, nil },
			ExtraHandlers: map[string]http.Handler{
				"/debug/pprof/":        http.HandlerFunc(pprof.Index),
				"/debug/pprof/profile": http.HandlerFunc(pprof.Profile),
				"/debug/pprof/trace":   http.HandlerFunc(pprof.Trace),
			},
		}
	}

	servers := make([]metricsserver.Server, len(hosts))
	for i, host := range hosts {
		options.BindAddress = net.JoinHostPort(host, port)
		servers[i], err = metricsserver.NewServer(options, nil, nil)
		if err != nil {
			return nil, err
		}
	}
	return servers, nil
}

// waitUntilListening fails only when ctx ends. The metrics server opens its port itself, and has an address from then on.
func waitUntilListening(ctx context.Context, server metricsserver.Server) error {
	return wait.PollUntilContextCancel(ctx, time.Millisecond, true, func(context.Context) (bool, error) {
		return server.(interface{ GetBindAddr() string }).GetBindAddr() != "", nil
	})
}

// loopbackAddresses returns the IPv4 loopback address, and the IPv6 one if this machine has it. Listening on the name
// localhost would use only one of them.
func loopbackAddresses() []string {
	probe, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		return []string{"127.0.0.1"}
	}
	probe.Close()
	return []string{"127.0.0.1", "::1"}
}
