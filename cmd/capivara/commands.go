package main

import "github.com/spf13/cobra"

var commands = []func() *cobra.Command{
	newPlanCommand,
	newRenderCommand,
	newServeCommand,
	newVariablesCommand,
	newVersionCommand,
}
