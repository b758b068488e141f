package report

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/plan"
)

const (
	bold   = "1"
	red    = "31"
	green  = "32"
	yellow = "33"
)

var verdictColours = map[plan.Verdict]string{plan.Blocked: red, plan.Delete: red, plan.Rollout: yellow, plan.Unknown: yellow, plan.Create: green}

// Text prints a summary, and then what changes in each target.
func Text(out io.Writer, p *plan.Plan, colour bool) error {
	var w strings.Builder
	paint := func(code, text string) string {
		if !colour || code == "" {
			return text
		}
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	fmt.Fprintln(&w, paint(bold, "Plan: "+headline(p)))
	for _, danger := range p.Dangers {
		fmt.Fprintf(&w, "\n%s\n", paint(bold+";"+red, printable(danger)))
	}
	if deleted := deletedObjects(p); deleted != "" {
		fmt.Fprintf(&w, "\nDeleted: %s\n", deleted)
	}

	for _, policy := range p.Policies {
		fmt.Fprintf(&w, "\n%s\n", paint(bold, "Waves of RolloutPolicy "+printable(policy.Name)+":"))
		printWaves(&w, policy)
	}

	rows := rowsOf(p)
	if len(rows) > 0 {
		table := append([]row{{cluster: "CLUSTER", target: "TARGET", verdict: "VERDICT", machines: "MACHINES", when: "WHEN"}}, rows...)
		var clusterWidth, targetWidth int
		for _, r := range table {
			clusterWidth = max(clusterWidth, utf8.RuneCountInString(r.cluster))
			targetWidth = max(targetWidth, utf8.RuneCountInString(r.target))
		}
		showsWhen := hasPacing(p)
		fmt.Fprintln(&w)
		for _, r := range table {
			padding := strings.Repeat(" ", len(plan.Unchanged)-len(r.verdict))
			line := fmt.Sprintf("%-*s  %-*s  %s%s  %-*s", clusterWidth, r.cluster, targetWidth, r.target,
				paint(verdictColours[r.verdict], string(r.verdict)), padding, len("MACHINES"), r.machines)
			if showsWhen {
				line += "  " + r.when
			}
			fmt.Fprintln(&w, strings.TrimRight(line, " "))
		}
	}

	for _, section := range sectionsOf(rows) {
		fmt.Fprintf(&w, "\n%s %s\n", paint(bold, section.title()+":"), paint(verdictColours[section.verdict], string(section.verdict)))
		for _, line := range section.details {
			switch text := string(line.Mark) + " " + line.Text; line.Mark {
			case reasonMark:
				fmt.Fprintln(&w, "  "+paint(verdictColours[section.verdict], text))
			case fieldMark:
				fmt.Fprintln(&w, "  "+text)
			case diff.Gap:
				fmt.Fprintln(&w, "      ...")
			default:
				fmt.Fprintln(&w, "    "+paint(map[byte]string{'+': green, '-': red}[line.Mark], text))
			}
		}
	}
	_, err := io.WriteString(out, w.String())
	return err
}
