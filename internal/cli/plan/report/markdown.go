package report

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/plan"
)

// A comment on GitHub holds 65,536 characters. What does not fit is left out, the least severe first.
const (
	maxWarningBytes = 5_000
	maxTableBytes   = 25_000
	maxBytes        = 60_000
)

// Markdown prints the plan as a comment for a pull request. All text that users wrote is in code spans and fences, where it
// cannot make a link, mention or markup.
func Markdown(out io.Writer, p *plan.Plan) error {
	var w strings.Builder
	fmt.Fprintf(&w, "### Capivara plan\n\n**%s**\n", headline(p))
	omitted := 0
	add := func(limit int, text string) {
		if w.Len()+len(text) <= limit {
			w.WriteString(text)
		} else {
			omitted++
		}
	}
	for _, warning := range p.Warnings {
		label := "Warning: "
		if slices.Contains(p.Dangers, warning) {
			label = "> [!CAUTION]\n> "
		}
		add(maxWarningBytes, "\n"+label+codeSpan(printable(warning))+"\n")
	}
	if deleted := deletedObjects(p); deleted != "" {
		add(maxTableBytes, "\nDeleted: "+codeSpan(deleted)+"\n")
	}

	for _, policy := range p.Policies {
		add(maxTableBytes, wavesInMarkdown(policy))
	}

	rows := rowsOf(p)
	slices.SortStableFunc(rows, func(a, b row) int {
		return cmp.Compare(slices.Index(plan.Verdicts(), a.verdict), slices.Index(plan.Verdicts(), b.verdict))
	})
	showsWhen := hasPacing(p)
	if showsWhen {
		w.WriteString("\n| Cluster | Target | Verdict | Machines | When |\n|---|---|---|--:|---|\n")
	} else if len(rows) > 0 {
		w.WriteString("\n| Cluster | Target | Verdict | Machines |\n|---|---|---|--:|\n")
	}
	for _, r := range rows {
		verdict := string(r.verdict)
		if verdictColours[r.verdict] != "" && r.verdict != plan.Create {
			verdict = "**" + verdict + "**"
		}
		cells := []string{cell(r.cluster), cell(r.target), verdict, r.machines}
		if showsWhen && r.when != "" {
			cells = append(cells, cell(r.when))
		}
		add(maxTableBytes, "| "+strings.Join(cells, " | ")+" |\n")
	}
	for _, section := range sectionsOf(rows) {
		add(maxBytes, details(section))
	}
	if omitted > 0 {
		fmt.Fprintf(&w, "\n%s left out to fit a comment. Use `-o text` or `-o json` for the whole plan.\n", count(omitted, "entry is", "entries are"))
	}
	_, err := io.WriteString(out, w.String())
	return err
}

func details(s *section) string {
	var body strings.Builder
	for _, line := range s.details {
		switch line.Mark {
		case fieldMark:
			body.WriteString("# " + line.Text + "\n")
		case diff.Gap:
			body.WriteString("  ...\n")
		default:
			body.WriteString(string(line.Mark) + " " + line.Text + "\n")
		}
	}
	open := ""
	if s.verdict == plan.Blocked {
		open = " open"
	}
	fence := backticks(body.String(), len("```"))
	return fmt.Sprintf("\n<details%s><summary><code>%s</code>: %s</summary>\n\n%sdiff\n%s%s\n\n</details>\n",
		open, html.EscapeString(s.title()), s.verdict, fence, body.String(), fence)
}

var backtickRun = regexp.MustCompile("`+")

// backticks returns a delimiter that the text cannot close.
func backticks(text string, least int) string {
	for _, run := range backtickRun.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func codeSpan(text string) string {
	delimiter := backticks(text, 1)
	if len(delimiter) > 1 {
		text = " " + text + " "
	}
	return delimiter + text + delimiter
}

// cell escapes pipes, which end a table's cell even inside a code span, and the backslashes that could undo that.
func cell(text string) string {
	return codeSpan(strings.NewReplacer(`\`, `\\`, "|", `\|`).Replace(text))
}
