package server

import (
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"net/netip"
	"strings"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
)

const diagnosticsFlag = "--diagnostics-address"

// diagnosticsEndpoints serves metrics: openly where only this host can ask, and otherwise to whom the API server allows.
func diagnosticsEndpoints(o Options, certificate *certificate) ([]*endpoint, error) {
	address := o.Manager.DiagnosticsAddress
	if address == "0" {
		return nil, nil
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("%s must be host:port, or 0 for no metrics: %w", diagnosticsFlag, err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(ctrlmetrics.Registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}))

	if strings.EqualFold(host, "localhost") {
		var endpoints []*endpoint
		for _, ip := range loopbackAddresses() {
			endpoints = append(endpoints, &endpoint{flag: diagnosticsFlag, address: net.JoinHostPort(ip, port), handler: mux})
		}
		return endpoints, nil
	}
	if ip, err := netip.ParseAddr(host); o.Manager.InsecureDiagnostics || (err == nil && ip.IsLoopback()) {
		return []*endpoint{{flag: diagnosticsFlag, address: address, handler: mux}}, nil
	}

	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	protected, err := requireAuthorization(o, mux)
	if err != nil {
		return nil, fmt.Errorf("%s=%s is not loopback, so the API server must check its callers: %w", diagnosticsFlag, address, err)
	}
	return []*endpoint{{flag: diagnosticsFlag, address: address, tls: certificate.config(), handler: protected}}, nil
}

// loopbackAddresses returns IPv4's and IPv6's, where each exists. Listening on the name would take only one of them,
// and whichever a resolver says.
func loopbackAddresses() []string {
	var usable []string
	all := []string{"127.0.0.1", "::1"}
	for _, ip := range all {
		if probe, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(ip)}); err == nil {
			probe.Close()
			usable = append(usable, ip)
		}
	}
	if len(usable) == 0 {
		return all // so that listening reports why
	}
	return usable
}

// requireAuthorization puts a TokenReview and a SubjectAccessReview before next.
func requireAuthorization(o Options, next http.Handler) (http.Handler, error) {
	config, _, err := o.apiServer()
	if err != nil {
		return nil, err
	}
	// Anyone can cause a review, so these must not become a way to flood the API server.
	config.QPS, config.Burst = 5, 20
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	filter, err := filters.WithAuthenticationAndAuthorization(config, client)
	if err != nil {
		return nil, err
	}
	return filter(ctrl.Log.WithName("diagnostics"), next)
}
