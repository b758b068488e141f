// Package mask hides credentials in what `plan` prints, which ends up in pull requests and pipeline logs. It finds
// them by their own format, and by the name that they are assigned to. It never changes the number of lines.
package mask

import (
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Hidden stands in for what is masked.
const Hidden = "***"

// Value masks the value of a field, flag, variable or file with that name, which may be empty.
func Value(name, value string) string {
	if Field(name) && !harmless.MatchString(value) {
		return hideLines(value)
	}
	if proxyName.MatchString(name) {
		value = proxyCredentials.ReplaceAllString(value, "${1}"+Hidden+"@")
	} else if match := malformedURL.FindStringSubmatch(value); match != nil && !isPublicAddress(value) {
		value = match[1] + Hidden + match[2]
	}
	return maskEncoded(maskAssignments(maskWrites(Formats(maskQuoted(value)))))
}

var (
	proxyName        = regexp.MustCompile(`(?i)^(https?|(https?|all)[_-]?proxy)$`)
	proxyCredentials = regexp.MustCompile(`(?m)^(\w+://)?.*@`)
	// malformedURL matches a whole value that was meant as a URL with a password, even one that has spaces or quotes.
	malformedURL = regexp.MustCompile(`^( *(?:\w+://)?)[^\s:/="'{]+:(?:[^\s/]|/[^/\n]).*(@[\w.:\[\]-]*/?\s*)$`)
)

var (
	// refusedValue matches the way in which Kubernetes' errors repeat a field's value.
	refusedValue = regexp.MustCompile(`([\w.-]+)\]?(?:\.value)?(?:\[\d+\])?: (?:Invalid|Unsupported|Duplicate) value: ("(?:[^"\\\n]|\\.)*"|\d+)`)
	// sentenceColon is a colon that ends a name, unless one word or a quote follows it, as in "password: abc".
	sentenceColon = regexp.MustCompile(`([\w\]]):( [^\s"']+ | ?$)`)
)

// Text masks a message. It is like Value, except that a sentence after a colon is not a value, as in
// "contentFrom.secret: Required value".
func Text(message string) string {
	message = replaceSubmatches(refusedValue, message, func(match []string) string {
		if Field(match[1]) {
			return strings.TrimSuffix(match[0], match[2]) + Hidden
		}
		return match[0]
	})
	var out strings.Builder
	for line := range strings.Lines(maskWrites(Formats(maskQuoted(message)))) {
		// Each clause is masked on its own.
		for {
			match := sentenceColon.FindStringSubmatchIndex(line)
			if match == nil {
				break
			}
			out.WriteString(maskAssignments(line[:match[3]]) + ":")
			line = line[match[3]+1:]
		}
		out.WriteString(maskAssignments(line))
	}
	return maskEncoded(out.String())
}

var quotedText = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"`)

// quotedScript is a command or a line in a shell's single quotes. Every command of nodeSetup reaches the node in one.
var quotedScript = regexp.MustCompile(`(\b(?:eval|echo|(?:ba)?sh +-\w*c) +')((?:'\\''|''|[^'])*)'`)

// maskQuoted masks what each string in quotes stands for, which may be a whole file with its lines escaped.
func maskQuoted(text string) string {
	if strings.Contains(text, " '") {
		text = replaceSubmatches(quotedScript, text, func(match []string) string {
			script := strings.ReplaceAll(match[2], `'\''`, "'")
			if masked := Value("", script); masked != script {
				return match[1] + strings.ReplaceAll(masked, "'", `'\''`) + "'"
			}
			return match[0]
		})
	}
	return quotedText.ReplaceAllStringFunc(text, func(quoted string) string {
		unquoted, _ := strconv.Unquote(quoted)
		if masked := Value("", unquoted); masked != unquoted {
			return strconv.Quote(masked)
		}
		return quoted
	})
}

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{16,}={0,2}`)

// maskEncoded hides base64 whose text holds a credential.
func maskEncoded(text string) string {
	return base64Run.ReplaceAllStringFunc(text, func(run string) string {
		decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(run, "="))
		if err == nil && utf8.Valid(decoded) && Value("", string(decoded)) != string(decoded) {
			return Hidden
		}
		return run
	})
}

func replaceSubmatches(pattern *regexp.Regexp, text string, replace func(match []string) string) string {
	var out strings.Builder
	done := 0
	for _, offsets := range pattern.FindAllStringSubmatchIndex(text, -1) {
		match := make([]string, len(offsets)/2)
		for i := range match {
			if offsets[2*i] >= 0 {
				match[i] = text[offsets[2*i]:offsets[2*i+1]]
			}
		}
		out.WriteString(text[done:offsets[0]] + replace(match))
		done = offsets[1]
	}
	return out.String() + text[done:]
}
