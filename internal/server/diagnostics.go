package server

import (
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"net/netip"
	"strings"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
)

const diagnosticsFlag = "--diagnostics-address"

// diagnosticsEndpoints returns the endpoints for metrics. On loopback anyone may call them. On any other address the
// API server checks the callers, who can also get profiles.
//
// controller-runtime's metrics server is not used, because it opens its port only after it has been started, and a
// replica must not report that it is ready and then stop because that port is busy. The options that Cluster API
// makes for it would also let a caller raise the log level to where Secrets are logged.
func diagnosticsEndpoints(o Options, certificate *certificate) ([]endpoint, error) {
	address := o.Manager.DiagnosticsAddress
	if address == "0" {
		return nil, nil
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("%s must be host:port, or 0 for no metrics: %w", diagnosticsFlag, err)
	}
	metrics := promhttp.HandlerFor(ctrlmetrics.Registry, promhttp.HandlerOpts{})
	mux := http.NewServeMux()

	isLocalhost := strings.EqualFold(host, "localhost")
	if ip, _ := netip.ParseAddr(host); !isLocalhost && !ip.IsLoopback() && !o.Manager.InsecureDiagnostics {
		auth, err := newAuth(o)
		if err != nil {
			return nil, fmt.Errorf("%s=%s is not loopback, so the API server must check its callers: %w", diagnosticsFlag, address, err)
		}
		mux.Handle("/metrics", auth.protect(metrics.ServeHTTP))
		mux.Handle("/debug/pprof/", auth.protect(pprof.Index))
		mux.Handle("/debug/pprof/profile", auth.protect(pprof.Profile))
		mux.Handle("/debug/pprof/trace", auth.protect(pprof.Trace))
		return []endpoint{{diagnosticsFlag, address, certificate.config(), mux}}, nil
	}

	mux.Handle("/metrics", metrics)
	hosts := []string{host}
	if isLocalhost {
		hosts = loopbackAddresses()
	}
	var endpoints []endpoint
	for _, host := range hosts {
		endpoints = append(endpoints, endpoint{diagnosticsFlag, net.JoinHostPort(host, port), nil, mux})
	}
	return endpoints, nil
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
