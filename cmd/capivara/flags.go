package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"capivara.dev/capivara/internal/cli"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return errors.New("must be one of " + strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

// addOutputFlag adds -o, which defaults to the first format.
func addOutputFlag(cmd *cobra.Command, formats ...string) *choice {
	output := &choice{value: formats[0], allowed: formats}
	cmd.Flags().VarP(output, "output", "o", "The format of the output")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return output
}

func addInputFlags(cmd *cobra.Command, filesUsage string) *cli.Input {
	input := &cli.Input{OwnsProcess: true}
	cmd.Flags().StringArrayVarP(&input.Files, "filename", "f", nil, filesUsage)
	cmd.Flags().StringSliceVar(&input.ExtensionConfigs, "extension-config", []string{"capivara"},
		"The names of the ExtensionConfigs that register Capivara; any other name belongs to another extension")
	return input
}

// attachStreams sets the standard input. On a terminal it also shows a line of progress, which done clears.
func attachStreams(cmd *cobra.Command, input *cli.Input, activity string) (done func()) {
	input.Stdin = cmd.InOrStdin()
	out := cmd.ErrOrStderr()
	if !isTerminal(out) {
		return func() {}
	}
	const clearLine, interval = "\r\x1b[K", 100 * time.Millisecond
	fmt.Fprint(out, "Reading...")
	var shown time.Time
	input.Progress = func(done, total int) {
		if time.Since(shown) >= interval {
			shown = time.Now()
			fmt.Fprintf(out, "%s%s: %d of %d Clusters", clearLine, activity, done, total)
		}
	}
	return func() { fmt.Fprint(out, clearLine) }
}

func warn(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "Warning:", warning)
	}
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColour(out io.Writer) bool { return isTerminal(out) && os.Getenv("NO_COLOR") == "" }
