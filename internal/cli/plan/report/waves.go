package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/truncate"
)

const unknownWave = "(unknown)"

// pacingHeadline returns the sentences about RolloutPolicies that follow the headline, each after a space.
func pacingHeadline(summary plan.Summary) string {
	text := ""
	if summary.Unpaced > 0 {
		text += " " + count(summary.Unpaced, "target is", "targets are") + " unpaced."
	}
	if summary.MachinesWaiting > 0 {
		text += " " + count(summary.MachinesWaiting, "machine already waits", "machines already wait") + " for an earlier change."
	}
	return text
}

// hasPacing reports whether the table of targets needs a column that says when each changes.
func hasPacing(p *plan.Plan) bool {
	return slices.ContainsFunc(p.Clusters, func(cluster plan.Cluster) bool {
		return slices.ContainsFunc(cluster.Targets, func(target plan.Target) bool { return target.Pacing != nil })
	})
}

func whenOf(target plan.Target) string {
	pacing := cmp.Or(target.Pacing, &plan.Pacing{})
	changes := target.Verdict != plan.Unchanged && target.Verdict != plan.Blocked
	var steps []string
	switch {
	case pacing.Unpaced != nil:
		steps = append(steps, "unpaced")
	case pacing.OwnEdit != nil || target.Verdict == plan.Create || changes && (pacing.InWave == nil || pacing.OnlyWaiting):
		steps = append(steps, "at once")
	case pacing.Waiting != nil && pacing.InWave == nil:
		return "no longer waits"
	}
	wave := "wave " + cmp.Or(printable(pacing.Wave), unknownWave)
	if pacing.OnlyWaiting {
		wave = "already waiting in " + wave
	}
	if pacing.InWave != nil {
		steps = append(steps, wave)
	}
	return strings.Join(steps, ", then ")
}

// pacingDetails names the fields of each effect, unless the target's own changes show them.
func pacingDetails(target plan.Target) []string {
	const maxNamed = 5
	pacing := target.Pacing
	if pacing == nil || len(pacing.Effects()) == 1 && pacing.Waiting == nil && len(target.Changes) > 0 {
		return nil
	}
	var lines []string
	add := func(label string, effect *plan.Effect) {
		if effect == nil || len(effect.Fields) == 0 {
			return
		}
		var fields []string
		for _, field := range effect.Fields {
			fields = append(fields, strings.TrimPrefix(field, target.Kind+" "))
		}
		lines = append(lines, label+": "+strings.Join(truncate.List(fields, maxNamed), ", "))
	}
	add("unpaced, while the Cluster keeps its settings", pacing.Unpaced)
	add("at once, by the Cluster's own edit", pacing.OwnEdit)
	if pacing.Waiting == nil {
		add("in the Cluster's turn", pacing.InWave)
	}
	add("waiting before this change", pacing.Waiting)
	add("added by this change", pacing.Added)
	return lines
}

// waveRow is a wave in a table.
type waveRow struct{ name, machines, rules, clusters string }

func waveRowOf(wave plan.Wave) waveRow {
	const maxNamed = 5
	var clusters []string
	for _, cluster := range wave.Clusters {
		clusters = append(clusters, cluster.Namespace+"/"+cluster.Name)
	}
	r := waveRow{
		name:     cmp.Or(printable(wave.Name), unknownWave),
		machines: strconv.Itoa(wave.Machines),
		rules:    cmp.Or(printable(rulesOf(wave)), unknownWave),
		clusters: printable(strings.Join(truncate.List(clusters, maxNamed), ", ")),
	}
	if wave.UnknownTargets > 0 {
		r.machines += " or more"
	}
	if wave.MachinesWaiting > 0 {
		r.machines += fmt.Sprintf(" (%d already waiting)", wave.MachinesWaiting)
	}
	return r
}

func rulesOf(wave plan.Wave) string {
	var rules []string
	if wave.MaxConcurrent != nil {
		rules = append(rules, wave.MaxConcurrent.String()+" at a time")
	}
	if wave.Approval == v1alpha1.ManualApproval {
		rules = append(rules, "manual approval")
	}
	for _, window := range wave.Windows {
		rules = append(rules, fmt.Sprintf("window %q %s for %s", window.Schedule, cmp.Or(window.TimeZone, "UTC"), window.Duration))
	}
	if wave.Soak != "" {
		rules = append(rules, "soak "+string(wave.Soak))
	}
	return strings.Join(rules, ", ")
}

func printWaves(w io.Writer, policy plan.Policy) {
	if policy.Note != "" {
		fmt.Fprintf(w, "  %c %s\n", reasonMark, printable(policy.Note))
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  WAVE\tMACHINES\tRULES\tCLUSTERS")
	for _, wave := range policy.Waves {
		r := waveRowOf(wave)
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n", r.name, r.machines, r.rules, r.clusters)
	}
	_ = table.Flush() // It writes to memory.
}

func wavesInMarkdown(policy plan.Policy) string {
	var w strings.Builder
	fmt.Fprintf(&w, "\nWaves of RolloutPolicy %s:\n", codeSpan(printable(policy.Name)))
	if policy.Note != "" {
		fmt.Fprintf(&w, "\n%s\n", codeSpan(printable(policy.Note)))
	}
	w.WriteString("\n| Wave | Machines | Rules | Clusters |\n|---|--:|---|---|\n")
	for _, wave := range policy.Waves {
		r := waveRowOf(wave)
		fmt.Fprintf(&w, "| %s | %s | %s | %s |\n", cell(r.name), r.machines, cell(r.rules), cell(r.clusters))
	}
	return w.String()
}
