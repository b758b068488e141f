package samples

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
)

// commonTexts are for a string that must have a format, or pass a rule.
var commonTexts = []string{
	"192.0.2.10", "192.0.2.0/24", "2001:db8::1", "host.example.com", "https://host.example.com/path", "user@example.com",
	"10m", "20Gi", "v1.2.3", "c2FtcGxl", "02:00:00:00:00:01", "2030-01-02T03:04:05Z", "2030-01-02",
	"0f8fad5b-d9cb-469f-a165-70867728950e",
}

var notInPlainText = regexp.MustCompile(`[^a-z0-9]+`)

// plainText returns a different text for each name and number. YAML reads it as a string, even without quotes.
func plainText(name string, number int) string {
	return []string{"first-", "second-"}[number] + notInPlainText.ReplaceAllString(strings.ToLower(name), "x")
}

func (g Generator) texts(name string, schema Schema) []any {
	var values []any
	for number := range 2 {
		text := plainText(name, number)
		if parsed, err := syntax.Parse(schema.Pattern, syntax.Perl); schema.Pattern != "" && err == nil {
			values = append(values, matching(parsed.Simplify(), number))
		}
		text += strings.Repeat("x", max(0, int(ptr.Deref(schema.MinLength, 0))-len(text)))
		values = append(values, text[:min(len(text), int(max(0, ptr.Deref(schema.MaxLength, int64(len(text))))))])
		if len(schema.Enum) > 0 {
			break
		}
	}
	for _, word := range g.Words[name] {
		values = append(values, word)
	}
	if limit := schema.MaxLength; limit != nil && *limit >= 0 && *limit < 1<<12 {
		values = append(values, strings.Repeat("x", int(*limit)+1))
	}
	return append(values, "")
}

// matching returns a text that matches a simplified regular expression. Another number gives another text, if there is one.
func matching(expression *syntax.Regexp, number int) string {
	switch expression.Op {
	case syntax.OpLiteral:
		return string(expression.Rune)
	case syntax.OpCharClass:
		return characterOf(expression.Rune, number)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return characterOf([]rune{'a', 'z'}, number)
	case syntax.OpAlternate:
		return matching(expression.Sub[number%len(expression.Sub)], number)
	case syntax.OpQuest:
		return strings.Repeat(matching(expression.Sub[0], number), number)
	default:
		var text strings.Builder
		for _, part := range expression.Sub {
			text.WriteString(matching(part, number))
		}
		return text.String()
	}
}

// characterOf prefers letters to digits, and those to the rest. Each pair of runes is a range.
func characterOf(ranges []rune, number int) string {
	var found []rune
	for _, character := range "abcdefAB12" {
		for pair := range slices.Chunk(ranges, 2) {
			if pair[0] <= character && character <= pair[1] {
				found = append(found, character)
			}
		}
	}
	if found = append(found, ranges...); len(found) == 0 {
		return ""
	}
	return string(found[number%len(found)])
}
