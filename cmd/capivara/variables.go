package main

import (
	"io"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/preview/explain"
	"capivara.dev/capivara/internal/preview/report"
)

func newVariablesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "variables [NAME[.FIELD]]",
		Short: "List the variables, or explain one of them or one field",
		Long: `List the variables, or explain one of them or one field: its type, limits, default and example, and
whether a change rolls machines. With -o yaml or -o json, print the schemas.`,
		Example: `  capivara variables
  capivara variables proxy
  capivara variables registries.hosts.mirrors
  capivara variables users -o yaml`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			var names []cobra.Completion
			if len(args) == 0 {
				for _, field := range explain.Complete(typed) {
					names = append(names, cobra.CompletionWithDesc(field.Name(), field.Summary()))
				}
			}
			// No space follows, so that a dot and a field can.
			return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		},
	}
	output := addOutputFlag(cmd, "text", "yaml", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			var documents []explain.Document
			for _, field := range explain.All() {
				documents = append(documents, field.Document())
			}
			return printExplanation(cmd.OutOrStdout(), output.value, explain.List(), documents)
		}
		field, err := explain.Find(args[0])
		if err != nil {
			return err
		}
		return printExplanation(cmd.OutOrStdout(), output.value, field.Text(), field.Document())
	}
	return cmd
}

func printExplanation(out io.Writer, format, text string, document any) error {
	switch format {
	case "json":
		return report.JSON(out, document)
	case "yaml":
		data, err := yaml.Marshal(document)
		if err != nil {
			return err
		}
		text = string(data)
	}
	_, err := io.WriteString(out, text)
	return err
}
