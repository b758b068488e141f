// Package report prints a plan, as text for a terminal or as Markdown for a pull request.
package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/truncate"
)

// headline says what matters most.
func headline(p *plan.Plan) string { return verdictsHeadline(p) + pacingHeadline(p.Summary) }

func verdictsHeadline(p *plan.Plan) string {
	var counts []string
	for _, verdict := range plan.Verdicts() {
		if n := p.Summary.Verdicts[verdict]; n > 0 && verdict != plan.Unchanged {
			counts = append(counts, fmt.Sprintf("%d %s", n, verdict))
		}
	}
	clusters := count(len(p.Clusters), "Cluster", "Clusters")
	switch {
	case len(counts) > 0:
	case len(p.Dangers) > 0:
		return fmt.Sprintf("No machine rolls in %s, but the change is dangerous.", clusters)
	default:
		return fmt.Sprintf("No changes in %s.", clusters)
	}
	machines := count(p.Summary.MachinesRolled, "machine rolls", "machines roll")
	if p.Summary.Verdicts[plan.Unknown] > 0 {
		machines += " for certain"
	}
	if deleted := deletedClusters(p); deleted > 0 {
		machines = count(deleted, "Cluster is", "Clusters are") + " deleted, and " + machines
	}
	return fmt.Sprintf("%s. Targets in %s: %s, %d unchanged.", machines, clusters, strings.Join(counts, ", "), p.Summary.Verdicts[plan.Unchanged])
}

func deletedClusters(p *plan.Plan) int {
	deleted := 0
	for _, name := range p.Deleted {
		if name.Kind == kinds.Cluster.Kind {
			deleted++
		}
	}
	return deleted
}

// deletedObjects names what pruning deletes, or returns "".
func deletedObjects(p *plan.Plan) string {
	const maxNamed = 20
	var names []string
	for _, name := range p.Deleted {
		names = append(names, name.String())
	}
	return printable(strings.Join(truncate.List(names, maxNamed), ", "))
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// row is a target that changes, or that has a reason to show.
type row struct {
	cluster, target string
	verdict         plan.Verdict
	machines, when  string
	details         []diff.Line
}

// Marks of the lines of a row's details, beside those of a diff.
const (
	reasonMark = '!'
	fieldMark  = '~'
)

func rowsOf(p *plan.Plan) []row {
	var rows []row
	for _, class := range p.Classes {
		target := plan.Target{Reasons: class.Reasons}
		rows = append(rows, row{cluster: "(none)", target: printable("ClusterClass " + class.Namespace + "/" + class.Name), verdict: class.Verdict, details: detailsOf(target)})
	}
	for _, cluster := range p.Clusters {
		for _, target := range cluster.Targets {
			if target.Verdict == plan.Unchanged && len(target.Reasons) == 0 && target.Pacing == nil {
				continue
			}
			r := row{cluster: printable(cluster.Namespace + "/" + cluster.Name), target: target.Kind, verdict: target.Verdict, when: whenOf(target), details: detailsOf(target)}
			if slices.Contains([]string{"MachineDeployment", "MachinePool", "WorkloadSecret"}, target.Kind) {
				r.target += " " + printable(target.Name)
			}
			if target.Machines > 0 {
				r.machines = strconv.Itoa(target.Machines)
			}
			rows = append(rows, r)
		}
	}
	return rows
}

func detailsOf(target plan.Target) []diff.Line {
	var lines []diff.Line
	add := func(mark byte, text string) { lines = append(lines, diff.Line{Mark: mark, Text: printable(text)}) }
	for _, reason := range slices.Concat(target.Reasons, pacingDetails(target)) {
		for line := range strings.SplitSeq(reason, "\n") {
			add(reasonMark, line)
		}
	}
	for _, change := range target.Changes {
		field := change.Path
		if change.Object != target.Kind {
			field = change.Object + " " + field
		}
		if change.Lines == nil {
			field += ": " + inline(change.From) + " -> " + inline(change.To)
		}
		add(fieldMark, field)
		for _, line := range change.Lines {
			add(line.Mark, line.Text)
		}
	}
	return lines
}

func inline(value any) string {
	if value == nil {
		return "(none)"
	}
	return diff.Inline(value)
}

// printable escapes the characters that would move a terminal's cursor, start a line or hide text.
func printable(text string) string {
	return cli.Escape(text, func(r rune) bool { return r == '\t' || unicode.IsGraphic(r) })
}

// section is the details that one or more rows have in common, so that a change to a fleet is shown once.
type section struct {
	row
	others []row
}

func sectionsOf(rows []row) []*section {
	var sections []*section
	byDetails := map[string]*section{}
	for _, r := range rows {
		if len(r.details) == 0 {
			continue
		}
		key := fmt.Sprint(r.verdict, r.details)
		if same := byDetails[key]; same != nil {
			same.others = append(same.others, r)
		} else {
			byDetails[key] = &section{row: r}
			sections = append(sections, byDetails[key])
		}
	}
	return sections
}

func (s *section) title() string {
	const maxNamed = 3
	names := []string{s.cluster + " " + s.target}
	for _, other := range s.others {
		names = append(names, other.cluster+" "+other.target)
	}
	return strings.Join(truncate.List(names, maxNamed), ", ")
}
