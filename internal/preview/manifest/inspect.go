package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
)

var errTooManyAliases = fmt.Errorf("aliases expand to more than the limit of %d MiB", maxAliasedBytes>>20)

// nodeBytes is added to the length of each node's text, so that aliases of empty lists are limited too.
const nodeBytes = 16

// inspection walks a document's nodes before anything expands them.
type inspection struct {
	*parser
	// path leads from the document's root to the current node.
	path   []step
	failed bool
}

type step struct {
	parent *yamlv3.Node
	index  int
}

// inspect reports duplicate keys and exceeded limits. It returns whether the document is safe to convert.
func (p *parser) inspect(root *yamlv3.Node) bool {
	in := inspection{parser: p}
	in.walk(root, false)
	return !in.failed
}

func (in *inspection) walk(node *yamlv3.Node, aliased bool) {
	if aliased {
		in.aliasedBytes += nodeBytes + len(node.Value)
	}
	switch {
	case in.failed:
	case len(in.path) > maxDepth:
		in.refuse(node, errTooDeep)
	case in.aliasedBytes > maxAliasedBytes:
		in.refuse(node, errTooManyAliases)
	case node.Kind == yamlv3.AliasNode:
		in.walk(node.Alias, true)
	default:
		if node.Kind == yamlv3.MappingNode && !aliased {
			in.checkKeys(node)
		}
		for i, item := range node.Content {
			in.path = append(in.path, step{node, i})
			in.walk(item, aliased)
			in.path = in.path[:len(in.path)-1]
		}
	}
}

func (in *inspection) refuse(node *yamlv3.Node, err error) {
	in.failed = true
	in.fail(node.Line, err)
}

func (in *inspection) checkKeys(mapping *yamlv3.Node) {
	seen := make(map[string]*yamlv3.Node, len(mapping.Content)/2)
	for i := 0; i < len(mapping.Content) && !in.reachedLimit(); i += 2 {
		key := mapping.Content[i]
		name := key
		if key.Kind == yamlv3.AliasNode {
			name = key.Alias
		}
		if name.Kind != yamlv3.ScalarNode {
			in.refuse(key, errors.New("a key must be text; if this is a {{ template }}, render or quote it"))
			return
		}
		if first, ok := seen[name.Value]; ok && name.Tag != "!!merge" {
			in.report(key.Line, fmt.Errorf("%s: duplicate key, first set on line %d", in.describeKey(step{mapping, i}), in.source(first.Line).Line))
		}
		seen[name.Value] = key
	}
}

// describeKey names the object and the field of a key.
func (in *inspection) describeKey(key step) string {
	var object string
	var field strings.Builder
	for _, at := range append(slices.Clip(in.path), key) {
		kind, name := member(at.parent, "kind"), member(member(at.parent, "metadata"), "name")
		if object == "" && kind != nil && name != nil {
			object = kind.Value + " " + name.Value + ": "
			field.Reset()
		}
		if at.parent.Kind == yamlv3.SequenceNode {
			fmt.Fprintf(&field, "[%d]", at.index)
		} else {
			field.WriteString("." + at.parent.Content[at.index&^1].Value)
		}
	}
	return object + strings.TrimPrefix(field.String(), ".")
}
