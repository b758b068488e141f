package manifest

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// maxErrorsPerFile keeps a file that is not YAML at all from burying the other messages.
const maxErrorsPerFile = 100

var errTooDeep = fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)

// parser reads one file.
type parser struct {
	file    string
	objects []Object
	errs    []error
	// current is the YAML document in hand.
	current []byte
	// aliased is how many bytes the file's aliases have expanded to.
	aliased int
}

// looksLikeJSON tells JSON from YAML's flow style, whose keys are rarely quoted.
var looksLikeJSON = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)

func parse(file string, data []byte) ([]Object, []error) {
	p := &parser{file: file}
	text, line, err := toUTF8(data)
	if err != nil {
		p.fail(line, err)
		return nil, p.errs
	}
	if !looksLikeJSON.Match(text) {
		p.yaml(text)
		return p.objects, p.errs
	}
	if wellFormed := p.json(text); !wellFormed {
		// JSON documents between --- lines, or with comments, are YAML.
		asYAML := &parser{file: file}
		if asYAML.yaml(text); len(asYAML.errs) == 0 {
			return asYAML.objects, nil
		}
	}
	return p.objects, p.errs
}

// fail reports a mistake that costs the document.
func (p *parser) fail(line int, err error) {
	p.report(line, lostError{err, guessKind(p.current)})
}

func (p *parser) report(line int, err error) {
	switch {
	case len(p.errs) < maxErrorsPerFile:
		p.errs = append(p.errs, fmt.Errorf("%s: %w", Source{p.file, line}, err))
	case len(p.errs) == maxErrorsPerFile:
		p.errs = append(p.errs, lostError{error: fmt.Errorf("%s: more errors follow", p.file)})
	}
}

func (p *parser) givenUp() bool { return len(p.errs) > maxErrorsPerFile || p.aliased > maxAliasedBytes }

// collect adds the objects in a document that begins at firstLine. The node, if any, has the lines of a List's items.
func (p *parser) collect(value any, node *yamlv3.Node, firstLine int) {
	line := firstLine
	if node != nil {
		line += node.Line - 1
	}
	switch value := value.(type) {
	case nil:
	case []any:
		for i, item := range value {
			// A list of anything else is some other tool's file, such as a JSON patch.
			if _, ok := item.(map[string]any); ok {
				p.collect(item, child(node, i), firstLine)
			}
		}
	case map[string]any:
		object := Object{&unstructured.Unstructured{Object: value}, Source{p.file, line}}
		if items, ok := value["items"].([]any); ok && strings.HasSuffix(object.GetKind(), "List") {
			inheritType(items, object)
			p.collect(items, member(node, "items"), firstLine)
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

func child(sequence *yamlv3.Node, i int) *yamlv3.Node {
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
