package mask

import (
	"regexp"
	"strings"
)

// targetPattern is a redirection or a tee. Its group is the last part of the file's path.
const targetPattern = `(?:>>?|\btee(?: +-a)? ) *["']?(?:[^\s"']*/)?([\w.-]+)`

var (
	target = regexp.MustCompile(targetPattern)
	echo   = regexp.MustCompile(`(\b(?:echo|printf) +)((?:"[^"\n]*"|'[^'\n]*'|[^\n;&|>])*?)( *(?:\|[^\n;&>]*?)?` + targetPattern + `)`)
	// hereDocument has the word that ends the document as its group.
	hereDocument = regexp.MustCompile(`(?:^|[^<])<<-? *["'\\]?(\w+)`)
)

// maskWrites hides what a script writes to a file whose name Field accepts, as in: echo abc > /etc/agent/token
func maskWrites(text string) string {
	if !containsAny(text, []string{">", "tee ", "<<"}) || !containsAny(text, hints) {
		return text
	}
	text = replaceSubmatches(echo, text, func(match []string) string {
		if Field(match[4]) && !harmless.MatchString(match[2]) {
			return match[1] + Hidden + match[3]
		}
		return match[0]
	})
	var out strings.Builder
	// end is the word that ends the here-document that is being hidden.
	var end string
	for line := range strings.Lines(text) {
		switch {
		case strings.TrimSpace(line) == end:
			end = ""
		case end != "":
			line = hideLines(line)
		default:
			document := hereDocument.FindStringSubmatch(line)
			file := target.FindStringSubmatch(line)
			if document != nil && (file != nil && Field(file[1]) || strings.Contains(line, "chpasswd")) {
				end = document[1]
			}
		}
		out.WriteString(line)
	}
	return out.String()
}
