package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/values"
)

func newValuesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "values [CLUSTER]",
		Short: "Show the values in effect in a Cluster, and where each field comes from",
		Long: `Show the values in effect for a Cluster as a whole, its control plane and each pool. Each field names where it
comes from: an entry of a pack, the class, the Cluster or an override. What is not in effect is listed with the reason.

CLUSTER is NAME or NAMESPACE/NAME. Without it, all Clusters are shown. They, their classes and the packs come from -f,
or else from the management cluster. Credentials are masked as in 'capivara plan'.`,
		Example: `  capivara values shop -n payments
  capivara values -f examples/baseline
  capivara values -A -o json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	input := addInputFlags(cmd, "A file, a folder or - for standard input; repeat it for more")
	cmd.Flags().StringVarP(&input.Namespace, "namespace", "n", "", "Show this namespace alone; also the namespace of objects that name none")
	allNamespaces := cmd.Flags().BoolP("all-namespaces", "A", false, "Show the Clusters of all namespaces")
	output := addOutputFlag(cmd, "text", "json")
	var kubeconfig kubeconfigFlags
	kubeconfig.addTo(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scope := cli.OneNamespace
		if *allNamespaces || len(input.Files) > 0 && input.Namespace == "" {
			scope = cli.AllNamespaces
		}
		config, err := kubeconfig.loadUnlessFiles(input, "the Cluster and its class with -f")
		if err != nil {
			return err
		}
		done := attachStreams(cmd, input, "Resolving")
		result, failures := values.Explain(cmd.Context(), *input, config, cmp.Or(args...), scope)
		done()
		if result == nil || len(result.Clusters) == 0 {
			return failures
		}
		warn(cmd, result.Warnings)
		if output.value == "json" {
			return errors.Join(cli.PrintJSON(cmd.OutOrStdout(), result), failures)
		}
		return errors.Join(values.Text(cmd.OutOrStdout(), result), failures)
	}
	return cmd
}
