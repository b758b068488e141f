package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"
	yamlv3 "go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// maxErrorsPerFile keeps a file that is not YAML at all from burying the other messages.
const maxErrorsPerFile = 100

var errTooDeep = fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)

// parser reads one file. Its methods count lines from the start of the current document.
type parser struct {
	file    string
	objects []*Object
	errs    []error
	// document is the text that is being read, and firstLine is its place in the file.
	document  []byte
	firstLine int
	// aliasedBytes and aliasedValues are how much the file's aliases have expanded to.
	aliasedBytes, aliasedValues int
}

func parse(file string, text []byte) *parser {
	p := &parser{file: file}
	for p.document, p.firstLine = range documents(text) {
		if !p.reachedLimit() && !onlyDirectives.Match(p.document) {
			p.readDocument()
		}
	}
	return p
}

var onlyDirectives = regexp.MustCompile(`^(\s*(%YAML|#)[^\n]*)*\s*$`)

// readDocument does what kubectl does: it takes JSON as it is, and converts anything else from YAML. kubectl's
// YAMLOrJSONDecoder does not say which of the two it read, so it leaves no way to check the limits of YAML first, or to
// notice the duplicate keys and the trailing text that it drops.
func (p *parser) readDocument() {
	values, errOffset, jsonErr := splitJSON(p.document)
	if jsonErr == nil {
		for _, value := range values {
			c := p.newCollector()
			c.noteItemLines(value)
			c.decode(value.data, value.line)
		}
		return
	}
	if countValues(p.document) > maxYAMLValues {
		p.fail(1, fmt.Errorf("over the limit of %d values for one YAML document; split it, or give it as JSON", maxYAMLValues))
		return
	}
	// Nodes know their lines and leave aliases unexpanded, so the limits can be checked before the conversion.
	root, err := parseNodes(p.document)
	if valid := p.document[:errOffset]; err != nil && bytes.Contains(valid, []byte(`":`)) {
		// The text was valid JSON past its first key, so the JSON error is the one that helps.
		p.failSyntax(1+countLines(valid), fmt.Errorf("not valid JSON: %w", jsonErr))
	} else if err != nil {
		p.failYAML(err)
	} else if c := p.newCollector(); root != nil && c.inspect(root) {
		// Nothing uses the nodes after this line, so their memory is free for the conversion.
		line := root.Line
		data, err := yaml.YAMLToJSON(p.document)
		if err != nil {
			p.failYAML(err)
			return
		}
		c.yaml = p.document
		c.decode(data, line)
	}
}

type jsonValue struct {
	data json.RawMessage
	line int
}

// splitJSON returns the values of a JSON stream, or the offset at which the text stops being one.
func splitJSON(text []byte) (values []jsonValue, errOffset int, err error) {
	for offset, line := 0, 1; ; {
		var data json.RawMessage
		decoder := json.NewDecoder(bytes.NewReader(text[offset:]))
		err := decoder.Decode(&data)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, offset + int(syntax.Offset) - 1, err
		} else if errors.Is(err, io.EOF) {
			return values, 0, nil
		} else if err != nil {
			return nil, len(text), err
		}
		end := offset + int(decoder.InputOffset())
		line += countLines(text[offset:end])
		offset = end
		values = append(values, jsonValue{data, line - countLines(data)})
	}
}

// noteItemLines finds the lines of the items in an array or a List.
func (c *collector) noteItemLines(value jsonValue) {
	items := gjson.ParseBytes(value.data)
	path := ""
	if items.IsObject() {
		path = "items"
		items = items.Get(path)
	}
	offset := 0
	line := value.line
	for i, item := range items.ForEach {
		if !items.IsArray() || !item.IsObject() {
			return
		}
		line += countLines(value.data[offset:item.Index])
		offset = item.Index
		if line != value.line {
			c.lines[fmt.Sprintf("%s[%d]", path, i.Int())] = line
		}
	}
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

func parseNodes(text []byte) (*yamlv3.Node, error) {
	decoder := yamlv3.NewDecoder(bytes.NewReader(text))
	var document, rest yamlv3.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// The parser stops after the first complete value, and would drop what follows it.
	if err := decoder.Decode(&rest); err == nil {
		return nil, fmt.Errorf("line %d: a second document must follow a --- line", rest.Line)
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return document.Content[0], nil
}

// decode adds the objects in a JSON value.
func (c *collector) decode(data []byte, line int) {
	var value any
	duplicates, err := kjson.UnmarshalStrict(data, &value, kjson.DisallowDuplicateFields)
	if err != nil {
		c.fail(line, fmt.Errorf("not valid JSON: %w", err))
		return
	}
	if isDeeperThan(value, maxDepth) {
		c.fail(line, errTooDeep)
		return
	}
	for _, err := range duplicates {
		if field, ok := errors.AsType[kjson.FieldError](err); ok {
			c.duplicates = append(c.duplicates, duplicateKey{field.FieldPath(), line, "duplicate key"})
		}
	}
	c.collect(value, "", line)
	c.assignDuplicates()
}

func isDeeperThan(value any, levels int) bool {
	items, _ := value.([]any)
	if object, ok := value.(map[string]any); ok {
		items = slices.Collect(maps.Values(object))
	}
	return levels < 0 || slices.ContainsFunc(items, func(item any) bool { return isDeeperThan(item, levels-1) })
}

// fail reports a mistake that keeps the document from being read.
func (p *parser) fail(line int, err error) {
	p.report(line, unparsedError{err, guessKind(p.document)})
}

func (p *parser) report(line int, err error) {
	switch {
	case len(p.errs) < maxErrorsPerFile:
		p.errs = append(p.errs, fmt.Errorf("%s: %w", p.source(line), err))
	case len(p.errs) == maxErrorsPerFile:
		p.errs = append(p.errs, unparsedError{error: fmt.Errorf("%s: more errors follow", p.file)})
	}
}

func (p *parser) source(line int) Source { return Source{p.file, p.firstLine + line - 1} }

func (p *parser) reachedLimit() bool {
	return len(p.errs) > maxErrorsPerFile || p.aliasedBytes > maxAliasedBytes
}
