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
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// maxErrorsPerFile keeps a file that is not YAML at all from burying the other messages.
const maxErrorsPerFile = 100

var errTooDeep = fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)

// parser reads one file. Its methods count lines from the start of the current document.
type parser struct {
	file    string
	objects []Object
	errs    []error
	// document is the text that is being read, and firstLine is its place in the file.
	document  []byte
	firstLine int
	// aliasedBytes is how much the file's aliases have expanded to.
	aliasedBytes int
}

func parse(file string, data []byte) ([]Object, []error) {
	text, line, err := toUTF8(data)
	if err != nil {
		return nil, []error{unparsedError{error: fmt.Errorf("%s: %w", Source{file, line}, err)}}
	}
	p := &parser{file: file}
	for p.document, p.firstLine = range documents(text) {
		if !p.reachedLimit() && !onlyDirectives.Match(p.document) {
			p.readDocument()
		}
	}
	return p.objects, p.errs
}

var onlyDirectives = regexp.MustCompile(`^(\s*(%YAML|#)[^\n]*)*\s*$`)

// readDocument does what kubectl does: it takes JSON as it is, and converts anything else from YAML.
func (p *parser) readDocument() {
	values, errOffset, jsonErr := splitJSON(p.document)
	if jsonErr == nil {
		for _, value := range values {
			p.decode(value.data, nil, value.line)
		}
		return
	}
	// Nodes know their lines and leave aliases unexpanded, so the limits can be checked before the conversion.
	root, err := parseNodes(p.document)
	if valid := p.document[:errOffset]; err != nil && bytes.Contains(valid, []byte(`":`)) {
		// The text was valid JSON past its first key, so the JSON error is the one that helps.
		p.failSyntax(1+countLines(valid), fmt.Errorf("not valid JSON: %w", jsonErr))
	} else if err != nil {
		p.failYAML(err)
	} else if root != nil && p.inspect(root) {
		data, err := yaml.YAMLToJSON(p.document)
		if err != nil {
			p.failYAML(err)
			return
		}
		p.decode(data, root, root.Line)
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
		offset, line = end, line+countLines(text[offset:end])
		values = append(values, jsonValue{data, line - countLines(data)})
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

// decode adds the objects in a JSON value. If the value was converted from YAML, node is what it was converted from.
func (p *parser) decode(data []byte, node *yamlv3.Node, line int) {
	var value any
	duplicates, err := kjson.UnmarshalStrict(data, &value, kjson.DisallowDuplicateFields)
	if err != nil {
		p.fail(line, fmt.Errorf("not valid JSON: %w", err))
		return
	}
	if isDeeperThan(value, maxDepth) {
		p.fail(line, errTooDeep)
		return
	}
	for _, duplicate := range duplicates {
		if field, ok := errors.AsType[kjson.FieldError](duplicate); ok {
			duplicate = fmt.Errorf("%s: duplicate key", field.FieldPath())
		}
		if object, ok := value.(map[string]any); ok {
			duplicate = Object{Unstructured: &unstructured.Unstructured{Object: object}}.Errorf("%w", duplicate)
		}
		p.report(line, duplicate)
	}
	p.collect(value, node, line)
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

// collect adds the objects in a value. The node, if there is one, has the lines of a List's items.
func (p *parser) collect(value any, node *yamlv3.Node, line int) {
	if node != nil {
		line = node.Line
	}
	switch value := value.(type) {
	case nil:
	case []any:
		for i, item := range value {
			// A list of anything else is some other tool's file, such as a JSON patch.
			if _, ok := item.(map[string]any); ok {
				p.collect(item, itemAt(node, i), line)
			}
		}
	case map[string]any:
		object := Object{&unstructured.Unstructured{Object: value}, p.source(line)}
		if items, ok := value["items"].([]any); ok && strings.HasSuffix(object.GetKind(), "List") {
			inheritType(items, object)
			p.collect(items, member(node, "items"), line)
		} else if object.GetKind() != "" || object.GetAPIVersion() != "" {
			p.objects = append(p.objects, object)
		}
	default:
		p.fail(line, errors.New("found plain text where an object with apiVersion and kind must be"))
	}
}

// inheritType completes the items of a typed list, such as a ClusterList, which may leave their type out.
func inheritType(items []any, list Object) {
	kind := strings.TrimSuffix(list.GetKind(), "List")
	for _, item := range items {
		if item, ok := item.(map[string]any); ok && kind != "" && item["kind"] == nil && item["apiVersion"] == nil {
			item["kind"], item["apiVersion"] = kind, list.GetAPIVersion()
		}
	}
}

func itemAt(sequence *yamlv3.Node, i int) *yamlv3.Node {
	if sequence == nil || sequence.Kind != yamlv3.SequenceNode || i >= len(sequence.Content) {
		return nil
	}
	return sequence.Content[i]
}

func member(mapping *yamlv3.Node, key string) *yamlv3.Node {
	if mapping == nil || mapping.Kind != yamlv3.MappingNode {
		return nil
	}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}
