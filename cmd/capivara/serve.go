package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/component-base/logs"
	logsv1 "k8s.io/component-base/logs/api/v1"
	_ "k8s.io/component-base/logs/json/register" // --logging-format=json
	"k8s.io/klog/v2"
	"sigs.k8s.io/cluster-api/util/flags"
	ctrl "sigs.k8s.io/controller-runtime"

	"capivara.dev/capivara/internal/server"
)

// From level 8 on, Kubernetes' client logs the bodies of requests, and with them the contents of Secrets.
const maxVerbosity = 7

func newServeCommand() *cobra.Command {
	var options server.Options
	logging := logs.NewOptions()
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Answer Cluster API's hooks and run the controllers",
		Long: `Answer Cluster API's hooks over TLS, and run the controllers for packs, kubeconfig metadata, Secret delivery and Argo CD.

The hooks, health and metrics need only a certificate. The controllers start when the API server and
Cluster API's CRDs are there, and start again by themselves after an outage. Every replica reads
VariablePacks and CRDs into a cache, and a call that needs them fails until it has.`,
		Example: `  # In a pod, as one of several replicas
  capivara serve --leader-elect --shutdown-delay=5s

  # The hooks alone, with no API server
  capivara serve --controllers=false --webhook-cert-dir=./certs`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := setUpLogging(logging); err != nil {
				return err
			}
			defer klog.Flush()
			return server.Run(ctrl.SetupSignalHandler(), options)
		},
	}
	addServeFlags(cmd.Flags(), &options)
	addLoggingFlags(cmd.Flags(), logging)
	return cmd
}

func addServeFlags(fs *pflag.FlagSet, o *server.Options) {
	fs.StringVar(&o.WebhookHost, "webhook-host", "", "The address that the hooks listen on. Empty means all.")
	fs.Uint16Var(&o.WebhookPort, "webhook-port", 9443, "The port of the hooks.")
	fs.StringVar(&o.CertDir, "webhook-cert-dir", "/tmp/k8s-webhook-server/serving-certs",
		"The folder with the serving certificate, which is read again when it changes.")
	fs.StringVar(&o.CertName, "webhook-cert-name", "tls.crt", "The certificate's file in --webhook-cert-dir.")
	fs.StringVar(&o.KeyName, "webhook-key-name", "tls.key", "The key's file in --webhook-cert-dir.")
	fs.StringVar(&o.ClientCAName, "webhook-client-ca-name", "",
		"The file of a CA certificate in --webhook-cert-dir. If set, callers of the hooks need a client certificate that it signed.")
	fs.StringVar(&o.HealthAddress, "health-addr", ":9440", "The address of /healthz and /readyz.")
	fs.DurationVar(&o.ShutdownDelay, "shutdown-delay", 0,
		"How long to keep answering hooks after SIGTERM, so that the Service stops sending calls here first.")

	flags.AddManagerOptions(fs, &o.Manager)
	diagnostics := fs.Lookup("diagnostics-address")
	o.Manager.DiagnosticsAddress = "localhost:8080"
	diagnostics.DefValue = o.Manager.DiagnosticsAddress
	diagnostics.Usage = "The address of /metrics, or 0 for none. A loopback address is served over plain HTTP. " +
		"Any other address is served over HTTPS, has its callers checked by the API server, and also offers /debug/pprof."
	fs.Lookup("insecure-diagnostics").Usage = "Serve /metrics over plain HTTP, to anyone, on any --diagnostics-address."

	fs.BoolVar(&o.Controllers, "controllers", true,
		"Read VariablePacks and CRDs, and run the controllers, which check and protect packs, apply kubeconfig metadata, deliver Secrets and register Clusters with Argo CD. "+
			"Without them, the hooks refuse the values that need them.")
	fs.StringVar(&o.Kubeconfig, "kubeconfig", "", "The management cluster's kubeconfig. Defaults to KUBECONFIG, then ~/.kube/config, then the pod's ServiceAccount.")
	fs.StringVar(&o.Namespace, "namespace", "", "The only namespace that the controllers watch. It must hold both the Clusters and their classes. "+
		"Empty means all. If it is set, the controllers for packs do not run.")
	fs.StringVar(&o.ArgoCDNamespace, "argocd-namespace", "",
		"Argo CD's namespace, where each Cluster that has the variable argoCD gets a cluster Secret. If it is empty, the hooks refuse that variable.")
	fs.BoolVar(&o.LeaderElect, "leader-elect", false,
		"Run the controllers only while holding a lease in the namespace of the pod or of the kubeconfig. Every replica serves the hooks.")
	fs.DurationVar(&o.LeaseDuration, "leader-elect-lease-duration", 15*time.Second, "How long other replicas wait before they replace a leader that does not renew its lease.")
	fs.DurationVar(&o.RenewDeadline, "leader-elect-renew-deadline", 10*time.Second, "How long the leader tries to renew before it stops its controllers.")
	fs.DurationVar(&o.RetryPeriod, "leader-elect-retry-period", 2*time.Second, "The pause between attempts to take or renew the lease.")
}

// addLoggingFlags leaves out Kubernetes' alpha flags, which need a feature gate that serve does not have.
func addLoggingFlags(fs *pflag.FlagSet, logging *logs.Options) {
	var all pflag.FlagSet
	logsv1.AddFlags(logging, &all)
	for _, name := range []string{"logging-format", "log-flush-frequency", "v", "vmodule"} {
		fs.AddFlag(all.Lookup(name))
	}
	fs.Lookup("logging-format").Usage = "text or json."
	fs.Lookup("v").Usage = fmt.Sprintf("How much to log, up to %d. From 2 on, every hook call is logged.", maxVerbosity)
}

func setUpLogging(logging *logs.Options) error {
	verbosity := logging.Verbosity
	for _, module := range logging.VModule {
		verbosity = max(verbosity, module.Verbosity)
	}
	if verbosity > maxVerbosity {
		return fmt.Errorf("-v and --vmodule go up to %d: above that, Kubernetes' client would log the contents of Secrets", maxVerbosity)
	}
	if err := logsv1.ValidateAndApply(logging, nil); err != nil {
		return fmt.Errorf("logging flags: %w", err)
	}
	ctrl.SetLogger(klog.Background())
	return nil
}
