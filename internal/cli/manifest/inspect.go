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
	*collector
	// path leads from the document's root to the current node.
	path   []step
	failed bool
}

type step struct {
	parent *yamlv3.Node
	index  int
}

// inspect notes the items' lines and the duplicate keys, and reports exceeded limits. It returns whether the document is
// safe to convert.
func (c *collector) inspect(root *yamlv3.Node) bool {
	in := inspection{collector: c}
	in.walk(root, false)
	return !in.failed
}

func (in *inspection) walk(node *yamlv3.Node, aliased bool) {
	if aliased {
		in.aliasedBytes += nodeBytes + len(node.Value)
		in.aliasedValues++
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
		if node.Kind == yamlv3.MappingNode {
			in.checkKeys(node)
			if !slices.ContainsFunc(in.path, step.leavesList) {
				in.lines[pathOf(in.path)] = node.Line
			}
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
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		name := key
		if key.Kind == yamlv3.AliasNode {
			name = key.Alias
		}
		if name.Kind != yamlv3.ScalarNode {
			in.refuse(key, errors.New("a key must be text; if this is a {{ template }}, render or quote it"))
			return
		}
		if first, ok := seen[name.Value]; ok && name.Tag != "!!merge" && len(in.duplicates) < maxDuplicateKeys {
			message := fmt.Sprint("duplicate key, first set on line ", in.source(first.Line).Line)
			in.duplicates = append(in.duplicates, duplicateKey{pathOf(append(slices.Clip(in.path), step{mapping, i})), key.Line, message})
		}
		seen[name.Value] = key
	}
}

func (s step) key() string { return s.parent.Content[s.index&^1].Value }

func (s step) leavesList() bool { return s.parent.Kind == yamlv3.MappingNode && s.key() != "items" }

// pathOf writes a path as the JSON library does for a duplicate key, since the collector gets paths from both.
func pathOf(steps []step) string {
	var path strings.Builder
	for _, at := range steps {
		if at.parent.Kind == yamlv3.SequenceNode {
			fmt.Fprintf(&path, "[%d]", at.index)
		} else {
			path.WriteString("." + at.key())
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}
