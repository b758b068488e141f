package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/extract"
)

func newExtractCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "extract (-f PATH... | --class CLASS)",
		Short: "Move a class's variables and inline patches into a VariablePack",
		Long: `Print a VariablePack with the variables and inline patches of a ClusterClass, and the class that uses it.

Applying both changes no Cluster and rolls no machine. The command checks that with Cluster API's own code, for
the class's Clusters and for generated ones, and prints nothing if it does not hold. A report goes to standard
error. Give the providers' CRDs too, so that their schemas can replace those of the class.

Without -f it reads the management cluster, and changes nothing there.`,
		Example: `  capivara extract -f class.yaml -f clusters/ -f crds/ > extracted.yaml
  capivara extract --class fleet/openstack --name acme-openstack-v1`,
	}
	var in extract.Input
	var cluster kubeconfigFlags
	input := addInputFlags(cmd, "A file, a folder or - for standard input; repeat it for more")
	cmd.Flags().StringVar(&in.Class, "class", "", "The class, as NAME or NAMESPACE/NAME; needed unless the files have only one")
	cmd.Flags().StringVar(&in.PackName, "name", "", "The name of the pack, if not the class's name with -v1")
	cmd.Flags().StringVarP(&input.Namespace, "namespace", "n", "", "The namespace of objects that name none")
	cluster.addTo(cmd.Flags())
	output := addOutputFlag(cmd, "yaml", "json")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch {
		case len(input.ExtensionConfigs) == 0:
			return errors.New("--extension-config needs the name under which Capivara is registered")
		case len(input.Files) > 0:
			// A shell turns -f *.yaml into one flag and arguments.
			input.Files = append(input.Files, args...)
			input.Namespace = cmp.Or(input.Namespace, metav1.NamespaceDefault)
		case in.Class == "" || len(args) > 0:
			return errors.New("give a class and its templates with -f, or name one in the management cluster with --class; see 'capivara extract --help'")
		default:
			if in.Config, input.Namespace, err = cluster.load(input.Namespace, "give the class and its templates with -f"); err != nil {
				return err
			}
		}
		done := attachStreams(cmd, input, "Comparing")
		in.Input = *input
		result, err := extract.Extract(cmd.Context(), in)
		done()
		if err != nil {
			return err
		}
		if output.value == "json" {
			err = cli.PrintObjectsJSON(cmd.OutOrStdout(), result.Objects)
		} else {
			_, err = cmd.OutOrStdout().Write(result.YAML)
		}
		if err == nil {
			fmt.Fprint(cmd.ErrOrStderr(), result.Report)
		}
		return err
	}
	return cmd
}
