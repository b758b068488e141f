package values

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/variables"
)

// Text prints a table for each part of each Cluster.
func Text(out io.Writer, report *Report) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for i, cluster := range report.Clusters {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintf(w, "Cluster %s/%s, of ClusterClass %s\n", cluster.Namespace, cluster.Name, cluster.Class)
		for _, part := range cluster.Parts {
			printPart(w, part)
		}
		if len(cluster.Parts) == 0 {
			fmt.Fprintln(w, "  The class does not use Capivara.")
		}
		if len(cluster.Skipped) > 0 {
			fmt.Fprintln(w, "\nSkipped")
			printSentences(w, cluster.Skipped)
		}
	}
	return w.Flush()
}

func printPart(w io.Writer, part Part) {
	titles := map[string]string{"Cluster": "The whole Cluster", "ControlPlane": "Control plane"}
	fmt.Fprintf(w, "\n%s\n", cmp.Or(titles[part.Kind], part.Kind+" "+printable(part.Name)))
	var unused []string
	if len(part.Variables) == 0 {
		fmt.Fprintln(w, "  No values.")
	} else {
		fmt.Fprintln(w, "  FIELD\tFROM\tVALUE")
	}
	for _, v := range part.Variables {
		for _, f := range v.Fields {
			fmt.Fprintf(w, "  %s\t%s\t%s\n", printable(f.Path), shortOrigin(f.Origin), shortValue(f.Value))
		}
		for _, u := range v.Unused {
			format := "%s from %s is overridden by %s"
			if u.Reason == Dropped {
				format = "%s from %s is dropped, because %s replaces that whole value"
			}
			unused = append(unused, fmt.Sprintf(format, u.Path, u.Origin, u.By))
		}
	}
	printSentences(w, append(unused, part.Skipped...))
}

func printSentences(w io.Writer, sentences []string) {
	for _, sentence := range sentences {
		fmt.Fprintf(w, "  - %s\n", printable(sentence))
	}
}

func shortOrigin(origin variables.Source) string {
	switch origin.Kind {
	case variables.FromPack:
		text := cmp.Or(origin.Pack, "pack") + "/" + origin.Entry
		if origin.Computed {
			text += ", computed"
		}
		if origin.Enforced {
			text += ", enforced"
		}
		return text
	case variables.FromClass:
		return origin.Setting
	case variables.FromCluster:
		return "Cluster"
	default:
		return strings.ToLower(string(origin.Kind))
	}
}

// shortValue returns JSON on one line, and cuts it short if it is as long as a certificate.
func shortValue(value any) string {
	const maxLength = 200
	line := printable(diff.Inline(value))
	if len(line) > maxLength {
		return strings.ToValidUTF8(line[:maxLength], "") + "..."
	}
	return line
}

// printable escapes what would break a table's columns or control a terminal.
func printable(text string) string { return cli.Escape(text, unicode.IsPrint) }
