// Package server is the process behind `capivara serve`.
//
// Cluster API cannot reconcile a Cluster, or even start, while a registered extension is down. So the hooks, health and
// metrics depend on nothing but a certificate, and the controllers run beside them under a supervisor: whatever stops
// the controllers leaves the rest serving.
package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/cluster-api/util/flags"
	ctrl "sigs.k8s.io/controller-runtime"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"capivara.dev/capivara/internal/version"
)

var errNoKubeconfig = errors.New("no API server is configured: run in a pod, or set --kubeconfig or KUBECONFIG")

// Options are the flags of `capivara serve`, whose help explains each.
type Options struct {
	WebhookHost                              string
	WebhookPort                              uint16
	CertDir, CertName, KeyName, ClientCAName string
	HealthAddress                            string
	ShutdownDelay                            time.Duration
	// Manager holds the TLS and diagnostics flags that Cluster API's managers share.
	Manager flags.ManagerOptions

	Controllers                               bool
	Kubeconfig, Namespace                     string
	LeaderElect                               bool
	LeaseDuration, RenewDeadline, RetryPeriod time.Duration
}

// Run serves until ctx ends, then drains. It fails only for what a person must mend, such as a flag or a busy port.
func Run(ctx context.Context, o Options) error {
	if o.WebhookPort == 0 {
		return errors.New("--webhook-port must be from 1 to 65535")
	}
	build := version.Get()
	ctrl.Log.Info("Starting", "version", build.Version, "commit", build.Commit, "clusterAPI", build.ClusterAPI)

	certificate, err := loadCertificate(o)
	if err != nil {
		return err
	}
	metrics := newMetrics(ctrlmetrics.Registry, build, certificate.expiry)
	var controllers *supervisor
	if o.Controllers {
		if controllers, err = newSupervisor(o, ctrlmetrics.Registry); err != nil {
			return err
		}
	}

	group, ctx := errgroup.WithContext(ctx)
	// serving outlasts ctx by the shutdown delay.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()
	endpoints, err := openEndpoints(ctx, o, certificate, metrics)
	if err != nil {
		return err
	}
	for _, e := range endpoints {
		group.Go(func() error { return e.serve(serving) })
	}
	group.Go(func() error { return certificate.Start(serving) })
	if controllers != nil {
		group.Go(func() error { controllers.run(ctx); return nil })
	}

	<-ctx.Done()
	ctrl.Log.Info("Shutting down", "delay", o.ShutdownDelay)
	time.Sleep(o.ShutdownDelay)
	stopServing()
	return group.Wait()
}

// openEndpoints listens on every address before any is served, so that ready means all are. They drain once ctx ends.
func openEndpoints(ctx context.Context, o Options, certificate *certificate, metrics *metrics) ([]*endpoint, error) {
	hooks, err := newHookHandler(ctx, metrics)
	if err != nil {
		return nil, err
	}
	hookTLS, err := certificate.hookConfig()
	if err != nil {
		return nil, err
	}
	endpoints, err := diagnosticsEndpoints(o, certificate)
	if err != nil {
		return nil, err
	}
	endpoints = append(endpoints,
		&endpoint{flag: "--webhook-port", address: net.JoinHostPort(o.WebhookHost, strconv.Itoa(int(o.WebhookPort))), tls: hookTLS, handler: hooks},
		&endpoint{flag: "--health-addr", address: o.HealthAddress, handler: healthHandler(ctx)},
	)
	for i, e := range endpoints {
		if err := e.listen(ctx); err != nil {
			for _, open := range endpoints[:i] {
				open.listener.Close()
			}
			return nil, err
		}
	}
	return endpoints, nil
}

// healthHandler reports alive for as long as it answers, and ready until ctx ends.
func healthHandler(ctx context.Context) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if ctx.Err() != nil {
			http.Error(w, "shutting down", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

// apiServer reads how to reach the management cluster, and our own namespace there. It does not connect.
func (o Options) apiServer() (config *rest.Config, namespace string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = o.Kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{})
	config, err = loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errNoKubeconfig
	}
	if err != nil {
		return nil, "", fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.UserAgent = "capivara/" + version.Get().Version
	// The API server's priority and fairness does the limiting.
	config.QPS = -1
	namespace, _, err = loader.Namespace()
	return config, namespace, err
}
