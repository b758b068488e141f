// Package gotemplate renders the Go templates of a pack's patches.
//
// A result is the one that Cluster API's inline patches would give. But it is the same on every call, the work has a
// limit, and it stops when the caller leaves. Cluster API's own engine offers none of that.
package gotemplate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"text/template"
	"text/template/parse"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/pack/expression"
)

// Template is a parsed template. It is safe for concurrent use.
type Template struct {
	Reads expression.Reads
	// Literals has the fields of the result that stand outside all actions, as decoded JSON.
	Literals any

	parsed *template.Template
	// calls has the names of the functions that the template calls.
	calls map[string]bool
}

// Parse parses a template. It refuses one that calls a function whose result varies.
func Parse(text string) (*Template, error) {
	parsed, err := template.New("template").Funcs(implementations).Parse(text)
	if err != nil {
		return nil, err
	}
	t := &Template{parsed: template.New("template"), calls: map[string]bool{}}
	if parsed.Tree != nil {
		// A named template reads only what it is given, which counts where it is called.
		addNodeReads(&t.Reads, parsed.Root, true)
		t.Literals = literalsOf(parsed.Root)
	}
	for _, named := range parsed.Templates() {
		t.instrument(named.Root, callCost)
		// The copy has no functions, so it is cheap to clone.
		if _, err := t.parsed.AddParseTree(named.Name(), named.Tree); err != nil {
			return nil, err
		}
	}
	return t, checkStable(t.calls)
}

// Render returns the result in JSON. values are decoded JSON, and are not changed. The error quotes none of them.
func (t *Template) Render(ctx context.Context, values map[string]any) ([]byte, error) {
	b := &budget{ctx: ctx, left: maxCost}
	bound, err := t.parsed.Clone()
	if err != nil {
		return nil, err
	}
	var result output
	if err := bound.Funcs(b.functions(t.calls)).Execute(&result, asData(values)); err != nil {
		return nil, withoutValues(err)
	}
	converted, _, err := readYAML(result.text.Bytes())
	return converted, err
}

// readYAML returns a result in JSON, and decoded.
func readYAML(text []byte) (converted []byte, value any, err error) {
	converted, err = jsonvalue.FromYAML(text, func(text []byte) ([]byte, error) {
		converted, err := yaml.YAMLToJSON(text)
		if err != nil || utiljson.Unmarshal(converted, &value) != nil {
			return nil, errors.New("is not valid YAML")
		}
		return converted, nil
	})
	switch {
	case errors.Is(err, jsonvalue.ErrAliases):
		return nil, nil, err
	case err != nil:
		return nil, nil, fmt.Errorf("its result %w", err)
	case jsonvalue.ExceedsInt64(value):
		return nil, nil, errors.New("its result has a number of 2^63 or more, which would be rounded; quote it")
	}
	return converted, value, nil
}

// literalsOf reads the text that a template prints whatever the values are.
func literalsOf(root *parse.ListNode) any {
	var text []byte
	for _, node := range root.Nodes {
		if literal, isText := node.(*parse.TextNode); isText {
			text = append(text, literal.Text...)
		}
	}
	_, literals, _ := readYAML(text) // If that text is not YAML by itself, no field is known to be a literal.
	return literals
}

// asData copies a value, since a template can change it. Each number becomes a float64, as in Cluster API, unless that would round it.
func asData(value any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for name, field := range value {
			copied[name] = asData(field)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = asData(item)
		}
		return copied
	case int64:
		if !jsonvalue.MayBeRounded(value) {
			return float64(value)
		}
	}
	return value
}

// maxOutputBytes is most of what etcd takes for one object.
const maxOutputBytes = 1 << 20

type output struct{ text bytes.Buffer }

func (o *output) Write(text []byte) (int, error) {
	if o.text.Len()+len(text) > maxOutputBytes {
		return 0, fmt.Errorf("its result has more than %d MiB", maxOutputBytes>>20)
	}
	return o.text.Write(text)
}

// quotingValues match the errors of text/template and of functions that go on with a value. The group is what comes before it.
var quotingValues = []*regexp.Regexp{
	regexp.MustCompile(`(?s)(can't iterate over|can't use|non-comparable types?) .*`),
	regexp.MustCompile("(?s)(error calling \\w+: (?:runtime error: )?[^\"'`:]*).*"),
}

func withoutValues(err error) error {
	for _, own := range []error{errTooCostly, context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, own) {
			return own
		}
	}
	message := err.Error()
	// The function fail is there to show the author's own message.
	if strings.Contains(message, "error calling fail: ") {
		return err
	}
	for _, pattern := range quotingValues {
		message = pattern.ReplaceAllString(message, "$1")
	}
	return errors.New(strings.TrimRight(message, ": "))
}
