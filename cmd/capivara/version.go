package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"capivara.dev/capivara/internal/version"
)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, the commit and the Cluster API version built in",
		Example: "  capivara version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			v := version.Get()
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "capivara:    %s\ncommit:      %s\nCluster API: %s\nGo:          %s\n",
				v.Version, v.Commit, v.ClusterAPI, v.Go)
			return err
		},
	}
}
