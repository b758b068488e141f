package manifest

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"
	"strings"
)

var yamlErrorLine = regexp.MustCompile(`^line (\d+): `)

// failYAML reports a syntax error, with a hint for the common causes.
func (p *parser) failYAML(err error) {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	line := 1
	if match := yamlErrorLine.FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		message = message[len(match[0]):]
	}
	// The parser counts some errors' lines from zero.
	if strings.Contains(message, "expected ','") && Placeholder.Match(lineOf(p.document, line+1)) {
		line++
	}
	switch text := string(lineOf(p.document, line)); {
	case bytes.Contains(p.document, []byte{0}):
		message += "; " + errNotText.Error()
	case strings.HasPrefix(text, "\t"):
		message += "; indent with spaces, not tabs"
	case strings.HasPrefix(text, "```"):
		message += "; remove the Markdown fence"
	case strings.Contains(string(lineOf(p.document, line-1))+text, "\u00a0"):
		message += "; this line or the one before has a no-break space"
	case bytes.HasPrefix(p.document, []byte("//")):
		message += "; a comment begins with #"
	}
	p.failSyntax(line, errors.New("not valid YAML: "+message))
}

// unquotedPlaceholder matches a ${VARIABLE} whose braces break JSON and YAML's flow style.
var unquotedPlaceholder = regexp.MustCompile(`[\[{,:]\s*(` + Placeholder.String() + `)`)

// failSyntax reports a parser's error, or the real cause where that is known.
func (p *parser) failSyntax(line int, err error) {
	if strings.Contains(err.Error(), "exceeded max depth") {
		err = errTooDeep
	} else if match := unquotedPlaceholder.FindSubmatch(lineOf(p.document, line)); match != nil {
		err = unfilledError(string(match[2]))
	}
	p.fail(line, err)
}
