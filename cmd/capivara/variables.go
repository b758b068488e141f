package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/variables"
	"capivara.dev/capivara/internal/jsonvalue"
)

type variablesOptions struct {
	input *cli.Input
	class string
	kubeconfigFlags
}

func newVariablesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "variables [NAME[.FIELD]]",
		Short: "List the variables, or explain one of them or one field",
		Long: `List the variables, or explain one of them or one field: its type, limits, default and example, and
whether a change rolls machines. With -o yaml or -o json, print the schemas.

Without --class, these are the built-in variables. With it, they are all that the class offers, its packs included.
The class, its packs and their CRDs come from -f, or else from the management cluster.`,
		Example: `  capivara variables
  capivara variables proxy
  capivara variables registries.hosts.mirrors
  capivara variables users -o yaml
  capivara variables --class openstack -f class.yaml -f pack.yaml -f crds/
  capivara variables --class openstack -n fleet machine.rootVolume`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			var names []cobra.Completion
			if len(args) == 0 {
				for _, field := range variables.BuiltIn().Complete(typed) {
					names = append(names, cobra.CompletionWithDesc(field.Name(), field.Summary()))
				}
			}
			// No space follows, so that a dot and a field can.
			return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		},
	}
	output := addOutputFlag(cmd, "text", "yaml", "json")
	o := &variablesOptions{input: addInputFlags(cmd, "With --class: a file, a folder or - for standard input; repeat it for more")}
	cmd.Flags().StringVar(&o.class, "class", "", "List what this ClusterClass offers: NAME or NAMESPACE/NAME")
	cmd.Flags().StringVarP(&o.input.Namespace, "namespace", "n", "", "The namespace of the class, and of objects that name none")
	o.addTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		all, err := o.variables(cmd)
		if err != nil {
			return err
		}
		if len(args) == 0 {
			documents := []variables.Document{}
			for _, field := range all.Fields() {
				documents = append(documents, field.Document())
			}
			return printExplanation(cmd.OutOrStdout(), output.value, all.List(), documents)
		}
		field, err := all.Find(args[0])
		if err != nil {
			return err
		}
		return printExplanation(cmd.OutOrStdout(), output.value, field.Text(), field.Document())
	}
	return cmd
}

func (o *variablesOptions) variables(cmd *cobra.Command) (variables.Variables, error) {
	if o.class == "" {
		if len(o.input.Files) > 0 || o.kubeconfigFlags != (kubeconfigFlags{}) {
			return nil, errors.New("-f, --kubeconfig and --context need --class, the class whose variables to list")
		}
		return variables.BuiltIn(), nil
	}
	config, err := o.loadUnlessFiles(o.input, "the class's files with -f")
	if err != nil {
		return nil, err
	}
	o.input.Stdin = cmd.InOrStdin()
	offer, err := variables.OfClass(cmd.Context(), *o.input, config, o.class)
	warn(cmd, offer.Warnings)
	return offer.Variables, err
}

func printExplanation(out io.Writer, format, text string, document any) error {
	switch format {
	case "json":
		return cli.PrintJSON(out, document)
	case "yaml":
		data, err := jsonvalue.ToYAML(document)
		if err != nil {
			return err
		}
		text = string(data)
	}
	_, err := io.WriteString(out, text)
	return err
}
