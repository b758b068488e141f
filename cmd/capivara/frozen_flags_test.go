package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// describeCommands has a line for each command, and for each flag with its default, and each shorthand.
func describeCommands(cmd *cobra.Command) []string {
	path := cmd.CommandPath()
	lines := []string{path}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		lines = append(lines, path+" --"+flag.Name+" ("+flag.DefValue+")")
		if flag.Shorthand != "" {
			lines = append(lines, path+" -"+flag.Shorthand+" is --"+flag.Name)
		}
	})
	for _, child := range cmd.Commands() {
		lines = append(lines, describeCommands(child)...)
	}
	return lines
}

// missingReleasedLines returns the lines of the released files that root no longer has. Nothing regenerates those files:
// users have them in Deployments and pipelines. A release adds a file of its own.
func missingReleasedLines(t *testing.T, root *cobra.Command) (missing []string) {
	t.Helper()
	releases, _ := filepath.Glob("testdata/released/*.flags")
	if len(releases) == 0 {
		t.Fatal("no release is frozen")
	}
	current := describeCommands(root)
	for _, release := range releases {
		text, err := os.ReadFile(release)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			line = strings.TrimSpace(line)
			if !slices.Contains(current, line) {
				missing = append(missing, line)
			}
		}
	}
	return missing
}

func TestReleasedFlagsStayAsTheyWere(t *testing.T) {
	for _, line := range missingReleasedLines(t, newRootCommand()) {
		t.Errorf("released, but now removed or changed: %s", line)
	}
}

func TestARemovedCommandAndANewDefaultAreDetected(t *testing.T) {
	root := newRootCommand()
	serve, _, _ := root.Find([]string{"serve"})
	serve.Flags().Lookup("webhook-port").DefValue = "443"
	serve.Flags().Bool("new", false, "")
	version, _, _ := root.Find([]string{"version"})
	root.RemoveCommand(version)

	want := []string{"capivara serve --webhook-port (9443)", "capivara version"}
	if diff := cmp.Diff(want, slices.Compact(slices.Sorted(slices.Values(missingReleasedLines(t, root))))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
