package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// collector finds the objects in one YAML document or JSON value. Its paths start at the root, as in items[2].spec.
type collector struct {
	*parser
	// yaml is the document, unless it is JSON.
	yaml []byte
	// lines are by the path of a List's item.
	lines      map[string]int
	duplicates []duplicateKey
	// found is by path, and also has the objects that are left out for having no kind.
	found map[string]*Object
}

type duplicateKey struct {
	path    string
	line    int
	message string
}

func (p *parser) newCollector() *collector {
	return &collector{parser: p, lines: map[string]int{}, found: map[string]*Object{}}
}

func (c *collector) collect(value any, path string, line int) {
	line = cmp.Or(c.lines[path], line)
	switch value := value.(type) {
	case nil:
	case []any:
		for i, item := range value {
			// A list of anything else is some other tool's file, such as a JSON patch.
			if _, ok := item.(map[string]any); ok {
				c.collect(item, fmt.Sprintf("%s[%d]", path, i), line)
			}
		}
	case map[string]any:
		object := &Object{Unstructured: &unstructured.Unstructured{Object: value}, Source: c.source(line)}
		if items, ok := value["items"].([]any); ok && strings.HasSuffix(object.GetKind(), "List") {
			inheritType(items, object)
			c.collect(items, strings.TrimPrefix(path+".items", "."), line)
			return
		}
		if path == "" {
			object.Document = c.yaml
		}
		if len(c.duplicates) > 0 {
			c.found[path] = object
		}
		if object.GetKind() != "" || object.GetAPIVersion() != "" {
			c.objects = append(c.objects, object)
		}
	default:
		c.fail(line, errors.New("found plain text where an object with apiVersion and kind must be"))
	}
}

// inheritType completes the items of a typed list, such as a ClusterList, which may leave their type out.
func inheritType(items []any, list *Object) {
	kind := strings.TrimSuffix(list.GetKind(), "List")
	for _, item := range items {
		if item, ok := item.(map[string]any); ok && kind != "" && item["kind"] == nil && item["apiVersion"] == nil {
			item["kind"] = kind
			item["apiVersion"] = list.GetAPIVersion()
		}
	}
}

// itemPath matches the start of a path, as far as it leads through arrays and Lists.
var itemPath = regexp.MustCompile(`^(?:\[\d+\]|\.?items\[\d+\])*`)

// assignDuplicates gives each repeated key to its object. One that may hide another object is an error at once: a key
// of a List, or a second kind after a forgotten --- line.
func (c *collector) assignDuplicates() {
	if len(c.duplicates) >= maxDuplicateKeys {
		first := c.duplicates[0]
		c.report(first.line, fmt.Errorf("%s: %s; the document has %d or more of them, which is too many to check", first.path, first.message, maxDuplicateKeys))
	}
	for _, key := range c.duplicates {
		path := itemPath.FindString(key.path)
		for c.found[path] == nil && path != "" {
			path = itemPath.FindString(path[:len(path)-1])
		}
		switch object, field := c.found[path], strings.TrimPrefix(key.path[len(path):], "."); {
		case object == nil:
			c.report(key.line, fmt.Errorf("%s: %s", field, key.message))
		case field == "kind" || field == "apiVersion":
			c.report(key.line, fmt.Errorf("%s: %s: %s", object, field, key.message))
		default:
			object.DuplicateKeys = append(object.DuplicateKeys, fmt.Errorf("%s: %s: %s: %s", c.source(key.line), object, field, key.message))
		}
	}
}
