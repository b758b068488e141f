// Package server is the process behind `capivara serve`.
//
// Cluster API cannot reconcile a Cluster, or even start, while a registered extension is down. So the hooks, health and
// metrics need only a certificate. The controllers run beside them under a supervisor, and when the controllers stop,
// the rest keeps serving. Packs come from a cache that fills in the background, and only the calls that need it depend on it.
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
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/cluster-api/util/flags"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/internal/version"
	"capivara.dev/capivara/variables"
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
	Kubeconfig, Namespace, ArgoCDNamespace    string
	LeaderElect                               bool
	LeaseDuration, RenewDeadline, RetryPeriod time.Duration
}

func (o Options) validate() error {
	switch {
	case o.WebhookPort == 0:
		return errors.New("--webhook-port must be from 1 to 65535")
	case o.ArgoCDNamespace != "" && !o.Controllers:
		return errors.New("--argocd-namespace needs the controllers: remove it, or --controllers=false")
	case o.ArgoCDNamespace != "" && len(validation.IsDNS1123Label(o.ArgoCDNamespace)) > 0:
		return fmt.Errorf("--argocd-namespace must be the name of one namespace, and is %q", o.ArgoCDNamespace)
	}
	return nil
}

// Run serves until ctx ends, then drains. It fails only for a problem that a person must fix, such as a flag or a busy port.
func Run(ctx context.Context, o Options) error {
	if err := o.validate(); err != nil {
		return err
	}
	build := version.Get()
	ctrl.Log.Info("Starting", "version", build.Version, "commit", build.Commit, "clusterAPI", build.ClusterAPI)

	certificate, err := loadCertificate(o)
	if err != nil {
		return err
	}
	hookTLS, err := certificate.hookConfig()
	if err != nil {
		return err
	}
	metrics := newMetrics(ctrlmetrics.Registry, build, certificate.expiry)
	endpoints, err := diagnosticsEndpoints(o, certificate)
	if err != nil {
		return err
	}
	var controllers *supervisor
	answering := handlers.Hooks{Installation: variables.Installation{
		WithoutControllers: !o.Controllers, Namespace: o.Namespace, WithoutArgoCD: o.ArgoCDNamespace == "",
	}}
	if o.Controllers {
		controllers, err = newSupervisor(o, ctrlmetrics.Registry)
		if err != nil {
			return err
		}
		answering.Packs = controllers.packs
		answering.Revisions = controllers.revisions
	}

	group, ctx := errgroup.WithContext(ctx)
	endpoints = append(endpoints,
		endpoint{"--webhook-port", net.JoinHostPort(o.WebhookHost, strconv.Itoa(int(o.WebhookPort))), hookTLS, newHookHandler(ctx, metrics, answering)},
		endpoint{"--health-addr", o.HealthAddress, nil, healthHandler(ctx)})
	// All ports are opened before any is served, so a replica that is ready accepts hook calls, and no busy port stops it later.
	servers := make([]*manager.Server, len(endpoints))
	for i, endpoint := range endpoints {
		if servers[i], err = endpoint.listen(); err != nil {
			return err
		}
		defer servers[i].Listener.Close()
	}

	// serving ends later than ctx, by the shutdown delay.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()
	for _, server := range servers {
		group.Go(func() error { return server.Start(serving) })
	}
	group.Go(func() error { return certificate.Start(serving) })
	if controllers != nil {
		// Nothing waits for the cache to stop, because it may be waiting for an API server that does not answer.
		go controllers.packCache.Run(serving)
		group.Go(func() error { controllers.run(ctx); return nil })
	}

	<-ctx.Done()
	ctrl.Log.Info("Shutting down", "delay", o.ShutdownDelay)
	time.Sleep(o.ShutdownDelay)
	stopServing()
	return group.Wait()
}

// healthHandler answers the probes. /healthz always succeeds, and /readyz succeeds until ctx ends.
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
