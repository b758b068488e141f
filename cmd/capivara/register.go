package main

import (
	"os"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	ctrl "sigs.k8s.io/controller-runtime"

	"capivara.dev/capivara/internal/install"
)

// newRegisterCommand is hidden, because only the chart of the same version runs it.
func newRegisterCommand() *cobra.Command {
	var options install.RegisterOptions
	var connection kubeconfigFlags
	cmd := &cobra.Command{
		Use:   "register --owner CLUSTERROLE FILE",
		Short: "Apply the Helm chart's packs and ExtensionConfig after the rollout",
		Example: `  # As the chart's Job runs it
  capivara register --owner=capivara-system-register /etc/capivara/register/objects.json`,
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			config, _, err := connection.load("", "run this in a pod")
			if err != nil {
				return err
			}
			if options.List, err = os.ReadFile(args[0]); err != nil {
				return err
			}
			options.Out = cmd.OutOrStdout()
			ctrl.SetLogger(logr.Discard())
			return install.Register(ctrl.SetupSignalHandler(), config, options)
		},
	}
	connection.addTo(cmd.Flags())
	cmd.Flags().StringVar(&options.Owner, "owner", "", "The ClusterRole whose deletion also deletes the ExtensionConfig")
	cmd.Flags().DurationVar(&options.DiscoveryTimeout, "discovery-timeout", 45*time.Second,
		"How long Cluster API has to discover the ExtensionConfig. A core manager that is starting gives up after a minute")
	cobra.CheckErr(cmd.MarkFlagRequired("owner"))
	return cmd
}
