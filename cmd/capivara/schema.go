package main

import (
	"errors"

	"github.com/spf13/cobra"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/schema"
)

func newSchemaCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema CLASS",
		Short: "Print a JSON Schema of a class's Cluster manifests, for editors and validators",
		Long: `Print a JSON Schema (draft 7) of the Cluster manifests of one class. It has every variable that the class offers:
the built-in ones, those of its packs, and its own.

CLASS is NAME or NAMESPACE/NAME. The class, its packs and their CRDs come from -f, or else from the management cluster.
To use the schema in an editor that has yaml-language-server, start the Cluster's file with this line:

  # yaml-language-server: $schema=./quickstart.schema.json`,
		Example: `  capivara schema quickstart -f examples/quickstart > quickstart.schema.json
  capivara schema fleet/openstack > openstack.schema.json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one ClusterClass, and put -f before each path; see 'capivara schema --help'")
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	input := addInputFlags(cmd, "A file, a folder or - for standard input; repeat it for more")
	cmd.Flags().StringVarP(&input.Namespace, "namespace", "n", "", "The namespace of the class, and of objects that name none")
	var kubeconfig kubeconfigFlags
	kubeconfig.addTo(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		config, err := kubeconfig.loadUnlessFiles(input, "the class's files with -f")
		if err != nil {
			return err
		}
		input.Stdin = cmd.InOrStdin()
		document, warnings, err := schema.OfClass(cmd.Context(), *input, config, args[0])
		if err != nil {
			return err
		}
		warn(cmd, warnings)
		return cli.PrintJSON(cmd.OutOrStdout(), document)
	}
	return cmd
}
