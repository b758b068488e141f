package main

import (
	"bufio"
	"errors"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/render"
)

func newRenderCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render -f PATH...",
		Short: "Print the objects that Cluster API would create",
		Long: `Print the objects that Cluster API would create from a ClusterClass, its templates and its Clusters.

It needs no cluster and no network, and prints the same on every run. An ExtensionConfig among the files
supplies Capivara's settings. Nothing is masked: credentials in the input are in the output.`,
		Example: `  capivara render -f examples/quickstart
  capivara render -f class.yaml -f cluster.yaml -o json
  kubectl kustomize fleet | capivara render -f -`,
	}
	input := addInputFlags(cmd, "A file, a folder or - for standard input; repeat it for more")
	cmd.Flags().StringVarP(&input.Namespace, "namespace", "n", metav1.NamespaceDefault, "The namespace of objects that name none")
	output := addOutputFlag(cmd, "yaml", "json")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(input.Files) == 0 {
			return errors.New("give the class, its templates and a Cluster with -f; see 'capivara render --help'")
		}
		// A shell turns -f *.yaml into one flag and arguments.
		input.Files = append(input.Files, args...)
		done := attachStreams(cmd, input, "Rendering")
		rendering, err := render.Render(cmd.Context(), *input)
		done()
		if err != nil {
			return err
		}
		warn(cmd, rendering.Warnings)
		out := bufio.NewWriter(cmd.OutOrStdout())
		if output.value == "json" {
			err = cli.PrintObjectsJSON(out, rendering.Objects)
		} else {
			err = cli.PrintObjectsYAML(out, rendering.Objects)
		}
		return errors.Join(err, out.Flush())
	}
	return cmd
}
