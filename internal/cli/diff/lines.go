package diff

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Line is one line of a diff.
type Line struct {
	// Mark is '-', '+', ' ' for context, or Gap.
	Mark byte
	Text string
}

// Gap marks the place of unchanged lines that are left out.
const Gap = '.'

const (
	contextLines    = 2
	maxInlineLength = 50
)

// Inline writes a value on one line, as JSON.
func Inline(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err.Error()
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func fitOnALine(from, to any) bool {
	both := Inline(from) + Inline(to)
	return len(both) <= maxInlineLength && !strings.Contains(both, `\n`)
}

// diffLines compares the true values and shows the masked ones, so that a changed password is seen to change.
func diffLines(from, to, maskedFrom, maskedTo any) []Line {
	write := outline
	if isListOfLines(from) && isListOfLines(to) {
		write = itemPerLine
	}
	before, after := write(from), write(to)
	shownBefore, shownAfter := write(maskedFrom), write(maskedTo)
	text := func(lines []string) string { return strings.Join(slices.Concat(lines, []string{""}), "\n") }
	edits := udiff.Lines(text(before), text(after))
	unified, err := udiff.ToUnifiedDiff("", "", text(before), edits, contextLines)
	if err != nil || len(unified.Hunks) == 0 || len(before) != len(shownBefore) || len(after) != len(shownAfter) {
		// The lines are the same, so only the end of the last one or the type differs.
		return []Line{{'-', Inline(maskedFrom)}, {'+', Inline(maskedTo)}}
	}
	var shown []Line
	var i, j int
	for _, hunk := range unified.Hunks {
		if skipped := hunk.FromLine - 1 - i; skipped > 0 {
			shown = append(shown, Line{Mark: Gap})
			i += skipped
			j += skipped
		}
		for _, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Insert:
				shown = append(shown, Line{'+', shownAfter[j]})
				j++
			case udiff.Delete:
				shown = append(shown, Line{'-', shownBefore[i]})
				i++
			case udiff.Equal:
				shown = append(shown, Line{' ', shownAfter[j]})
				i++
				j++
			}
		}
	}
	if i < len(before) {
		shown = append(shown, Line{Mark: Gap})
	}
	return shown
}

func isListOfLines(value any) bool {
	list, ok := value.([]any)
	return value == nil || ok && !slices.ContainsFunc(list, func(item any) bool {
		text, ok := item.(string)
		return !ok || strings.Contains(text, "\n")
	})
}

// itemPerLine leaves out YAML's dashes, which would read as removals.
func itemPerLine(value any) []string {
	var out []string
	list, _ := value.([]any)
	for _, item := range list {
		out = append(out, outline(item)...)
	}
	return out
}

// outline writes a value as YAML would, but never quotes or folds, so that masking cannot move a line.
func outline(value any) []string {
	var out []string
	switch value := value.(type) {
	case nil:
		return nil
	case string:
		return strings.Split(strings.TrimSuffix(value, "\n"), "\n")
	case []any:
		for _, item := range value {
			for i, line := range outline(item) {
				if i == 0 {
					out = append(out, "- "+line)
				} else {
					out = append(out, "  "+line)
				}
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			out = append(out, outlineField(strings.ReplaceAll(key, "\n", `\n`), value[key])...)
		}
	}
	if len(out) == 0 {
		return []string{Inline(value)}
	}
	return out
}

func outlineField(key string, value any) []string {
	body := outline(value)
	switch value.(type) {
	case map[string]any, []any:
	default:
		if len(body) == 1 {
			return []string{key + ": " + body[0]}
		}
	}
	out := []string{key + ":"}
	for _, line := range body {
		out = append(out, "  "+line)
	}
	return out
}
