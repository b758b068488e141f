// Capivara gives ClusterClasses ready-made variables, as a Cluster API Runtime Extension, and previews their effect.
package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
)

func main() {
	// A pack's expressions and templates can ask for the local time zone. Every replica, and the CLI, must give one answer.
	time.Local = time.UTC
	if err := newRootCommand().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(exitStatus(err))
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "capivara",
		Short:         "Ready-made ClusterClass variables for Cluster API",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(newExtractCommand(), newPlanCommand(), newRegisterCommand(), newRenderCommand(), newRolloutCommand(),
		newSchemaCommand(), newServeCommand(), newValuesCommand(), newVariablesCommand(), newVersionCommand())
	return root
}

// exitStatus is 1, unless the error has a method ExitCode.
func exitStatus(err error) int {
	var coded interface{ ExitCode() int }
	if errors.As(err, &coded) {
		return coded.ExitCode()
	}
	return 1
}
