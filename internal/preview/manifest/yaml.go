package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// separator matches a line that ends one document or begins the next. Joined files may bring a byte order mark.
var separator = regexp.MustCompile(`^\x{FEFF}?(---|\.\.\.)([ \t\n]|$)`)

// yaml splits the text into documents itself, since a YAML parser stops at the first mistake.
func (p *parser) yaml(text []byte) {
	start, startLine, offset, line := 0, 1, 0, 1
	for current := range bytes.Lines(text) {
		if first := current[0]; first == '-' || first == '.' || first == byteOrderMark[0] {
			if match := separator.FindSubmatchIndex(current); match != nil {
				p.document(text[start:offset], startLine)
				start, startLine = offset+match[3], line
			}
		}
		offset += len(current)
		line++
	}
	p.document(text[start:], startLine)
}

var onlyDirectives = regexp.MustCompile(`^(\s*(%YAML|#)[^\n]*)*\s*$`)

// document parses twice: into nodes, which know their lines and leave aliases folded, and then as kubectl does.
func (p *parser) document(text []byte, firstLine int) {
	if p.givenUp() || onlyDirectives.Match(text) {
		return
	}
	text = bytes.Replace(text, append([]byte("\n"), byteOrderMark...), []byte("\n"), 1)
	p.current = text
	root, err := parseNodes(text)
	if err != nil {
		p.failYAML(text, firstLine, err)
		return
	}
	if root == nil || !p.inspect(root, firstLine) {
		return
	}
	data, err := yaml.YAMLToJSON(text)
	var value any
	if err == nil {
		err = kjson.UnmarshalCaseSensitivePreserveInts(data, &value)
	}
	if err != nil {
		p.failYAML(text, firstLine, err)
		return
	}
	p.collect(value, root, firstLine)
}

func parseNodes(text []byte) (*yamlv3.Node, error) {
	decoder := yamlv3.NewDecoder(bytes.NewReader(text))
	var document, rest yamlv3.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// The parser is content with the first complete value, and would drop what follows it.
	if err := decoder.Decode(&rest); err == nil {
		return nil, fmt.Errorf("line %d: a second document must follow a --- line", rest.Line)
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return document.Content[0], nil
}

var yamlErrorLine = regexp.MustCompile(`^line (\d+): `)

func (p *parser) failYAML(text []byte, firstLine int, err error) {
	message, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if match := yamlErrorLine.FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		message = message[len(match[0]):]
	}
	if strings.Contains(message, "exceeded max depth") {
		p.fail(firstLine+line-1, errTooDeep)
		return
	}
	// The parser counts some errors' lines from zero.
	if next := lineOf(text, line+1); strings.Contains(message, "expected ','") && placeholder.Match(next) {
		line++
	}
	switch at := string(lineOf(text, line)); {
	case strings.HasPrefix(at, "\t"):
		message += "; indent with spaces, not tabs"
	case strings.HasPrefix(at, "```"):
		message += "; remove the Markdown fence"
	case strings.Contains(string(lineOf(text, line-1))+at, "\u00a0"):
		message += "; this line or the one before has a no-break space"
	case bytes.HasPrefix(text, []byte("//")):
		message += "; a comment begins with #"
	}
	p.failSyntax(firstLine+line-1, lineOf(text, line), errors.New("not valid YAML: "+message))
}

var barePlaceholder = regexp.MustCompile(`[\[{,:]\s*(` + placeholder.String() + `)`)

// failSyntax blames an unquoted ${VARIABLE} where there is one, since its braces break JSON and YAML's flow style.
func (p *parser) failSyntax(line int, text []byte, err error) {
	if match := barePlaceholder.FindSubmatch(text); match != nil {
		err = unfilled(string(match[2]))
	}
	p.fail(line, err)
}

func lineOf(text []byte, number int) []byte {
	for line := range bytes.Lines(text) {
		if number--; number == 0 {
			return line
		}
	}
	return nil
}
