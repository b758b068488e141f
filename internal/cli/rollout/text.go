package rollout

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"capivara.dev/capivara/internal/truncate"
)

// These limits keep the text of any fleet to a screen or two. The JSON has everything.
const (
	maxNames        = 4
	maxDifferences  = 12
	maxEntries      = 5
	maxMessageRunes = 400
)

var headings = map[State]string{Failed: "Failed", RollingOut: "Rolling out", LeftOut: "Left out", Waiting: "Waiting"}

// Text prints a status for people. It has no relative times, so it changes only when the status does.
func Text(out io.Writer, status *Status) error {
	var paragraphs []string
	for _, policy := range status.Policies {
		paragraphs = append(paragraphs, headline(policy), haltsText(policy), changesText(policy.Changes), wavesText(policy))
		for _, state := range states {
			groups := slices.DeleteFunc(slices.Clone(policy.Groups), func(g Group) bool { return g.State != state })
			paragraphs = append(paragraphs, groupsText(headings[state], groups))
		}
	}
	if len(status.Policies) == 0 {
		paragraphs = append(paragraphs, "There is no RolloutPolicy.\n")
	}
	paragraphs = append(paragraphs, groupsText("In no RolloutPolicy's status", status.WithoutPolicy))
	paragraphs = slices.DeleteFunc(paragraphs, func(paragraph string) bool { return paragraph == "" })
	_, err := io.WriteString(out, strings.Join(paragraphs, "\n"))
	return err
}

func headline(policy Policy) string {
	progress := fmt.Sprintf("%d of %s up to date", policy.UpToDate, count(int(policy.Clusters), "Cluster"))
	if len(policy.Classes) == 0 && policy.Ready {
		progress = "no ClusterClass names it"
	}
	text := fmt.Sprintf("RolloutPolicy %s: %s\n", policy.Name, progress)
	if !policy.Current {
		text += "Capivara's controller has not yet seen the last edit of the policy, so this status may be out of date.\n"
	}
	if policy.Problem != "" {
		text += "It is not Ready: " + shortened(policy.Problem) + "\n"
	}
	if policy.Paused {
		text += "It is paused, so no new work starts.\n"
	}
	return text
}

func haltsText(policy Policy) string {
	if len(policy.Halts) == 0 {
		return ""
	}
	var lines []string
	for _, halt := range policy.Halts {
		lines = append(lines, fmt.Sprintf("Cluster %s failed at %s: %s", halt.Cluster, timeText(halt.Time), shortened(halt.Cause)))
	}
	return fmt.Sprintf("Halted:\n  %s\n  Revert or correct the change, or run `capivara rollout retry %s`.\n",
		strings.Join(truncate.List(lines, maxEntries), "\n  "), policy.Name)
}

func changesText(changes []Change) string {
	var text strings.Builder
	for _, change := range changes[:min(len(changes), maxEntries)] {
		fmt.Fprintf(&text, "Change for %s of %s:\n", count(change.Clusters, "Cluster"), namesText(change.Classes, maxNames))
		text.WriteString(differencesText("Settings", change.Settings))
		text.WriteString(differencesText("Packs", change.Packs))
		text.WriteString(differencesText("The class's own variables", change.ClassVariables))
		if change.Unknown != "" {
			fmt.Fprintf(&text, "  From %s to %s. What differs is unknown, because %s.\n", namesText(change.From, maxNames), namesText(change.To, maxNames), change.Unknown)
		}
	}
	if len(changes) > maxEntries {
		fmt.Fprintf(&text, "And %s, which `capivara rollout status -o json` lists.\n", count(len(changes)-maxEntries, "smaller change"))
	}
	return text.String()
}

func differencesText(label string, differences []Difference) string {
	if len(differences) == 0 {
		return ""
	}
	var items []string
	for _, difference := range differences {
		items = append(items, fmt.Sprintf("%s (%s)", difference.Name, difference.Change))
	}
	return fmt.Sprintf("  %s: %s\n", label, namesText(items, maxDifferences))
}

func wavesText(policy Policy) string {
	if len(policy.Waves) == 0 {
		return ""
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WAVE\tCLUSTERS\tUP TO DATE\tROLLING OUT\tWAITING\tFAILED\tLEFT OUT\tWAITS FOR")
	for _, wave := range policy.Waves {
		waitsFor := "-"
		if wave.WaitingFor != "" {
			// What to do about it is in the message of the wave's Clusters.
			waitsFor, _, _ = strings.Cut(wave.WaitingFor, ": ")
		} else if !wave.SoakEndTime.IsZero() {
			waitsFor = "the end of its soak, at " + timeText(wave.SoakEndTime)
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%s\n",
			escaped(wave.Name), wave.Clusters, wave.UpToDate, wave.RollingOut, wave.Waiting, wave.Failed, wave.LeftOut, escaped(waitsFor))
	}
	_ = table.Flush() // A strings.Builder does not fail.
	return text.String()
}

func groupsText(heading string, groups []Group) string {
	if len(groups) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s (%d):\n", heading, clustersIn(groups))
	for _, g := range groups[:min(len(groups), maxEntries)] {
		fmt.Fprintf(&text, "  %s\n    %s\n", namesText(g.Clusters, maxNames), shortened(g.Message))
	}
	if len(groups) > maxEntries {
		fmt.Fprintf(&text, "  And %d more with other messages, which -o json lists.\n", clustersIn(groups[maxEntries:]))
	}
	return text.String()
}

func clustersIn(groups []Group) (total int) {
	for _, g := range groups {
		total += len(g.Clusters)
	}
	return total
}

func namesText(names []string, most int) string {
	return strings.Join(truncate.List(names, most), ", ")
}

func shortened(message string) string {
	if runes := []rune(message); len(runes) > maxMessageRunes {
		return string(runes[:maxMessageRunes]) + "..."
	}
	return message
}

func timeText(t metav1.Time) string { return t.UTC().Format(time.RFC3339) }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
