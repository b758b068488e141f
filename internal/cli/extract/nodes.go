package extract

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// The output is made of YAML nodes, so that what moves from the class keeps its order, its quotes and its comments.

// nodeOf returns the node for a string or another JSON value.
func nodeOf[T any](value T) *yaml.Node {
	node := &yaml.Node{}
	utilruntime.Must(node.Encode(value)) // JSON values can always be encoded.
	return node
}

// firstKeys are where people write them, and not where the alphabet puts them.
var firstKeys = []string{"apiVersion", "kind", "metadata", "name", "class", "description", "enabledIf", "selector", "op", "path", "type"}

// tidy orders the keys of an object that was not written by a person. It quotes placeholders, which must stay strings.
func tidy(node *yaml.Node) {
	if node.Style == 0 && strings.Contains(node.Value, "${") {
		node.Style = yaml.DoubleQuotedStyle
	}
	if node.Kind == yaml.MappingNode {
		rank := func(pair []*yaml.Node) int {
			return slices.Index(append(slices.Clip(firstKeys), pair[0].Value), pair[0].Value)
		}
		node.Content = slices.Concat(slices.SortedStableFunc(slices.Chunk(node.Content, 2), func(a, b []*yaml.Node) int { return cmp.Compare(rank(a), rank(b)) })...)
	}
	for _, child := range node.Content {
		tidy(child)
	}
}

func mapping() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode} }

func sequence(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

func keyIndex(node *yaml.Node, key string) int {
	for i := 0; node != nil && node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// get returns the node at a path of keys, or nil.
func get(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		i := keyIndex(node, key)
		if i < 0 {
			return nil
		}
		node = node.Content[i+1]
	}
	return node
}

// itemsOf returns the items of a list that may be missing.
func itemsOf(node *yaml.Node) []*yaml.Node {
	if node == nil {
		return nil
	}
	return node.Content
}

// set replaces a key's value, or adds the key at the end. A nil value changes nothing.
func set(node *yaml.Node, key string, value *yaml.Node) {
	if i := keyIndex(node, key); value != nil && i >= 0 {
		node.Content[i+1] = value
	} else if value != nil {
		node.Content = append(node.Content, nodeOf(key), value)
	}
}

// take removes a key, and returns its value or nil.
func take(node *yaml.Node, key string) *yaml.Node {
	value := get(node, key)
	if i := keyIndex(node, key); i >= 0 {
		node.Content = slices.Delete(node.Content, i, i+2)
	}
	return value
}

// orEmpty returns the value of a key, and adds an empty object if there is none.
func orEmpty(node *yaml.Node, key string) *yaml.Node {
	if value := get(node, key); value == nil || value.Kind != yaml.MappingNode {
		set(node, key, mapping())
	}
	return get(node, key)
}

func nilIfEmpty(node *yaml.Node) *yaml.Node {
	if node == nil || len(node.Content) == 0 {
		return nil
	}
	return node
}

// cloneNode writes aliases out, since what they refer to may move to the pack, or go.
func cloneNode(node *yaml.Node) *yaml.Node {
	cloned := *cmp.Or(node.Alias, node)
	node = new(cloned)
	cloned.Content = nil
	cloned.Anchor = ""
	for _, child := range node.Content {
		cloned.Content = append(cloned.Content, cloneNode(child))
	}
	if merged := take(&cloned, "<<"); merged != nil {
		if merged.Kind == yaml.MappingNode {
			merged = sequence(merged)
		}
		for _, from := range merged.Content {
			for pair := range slices.Chunk(from.Content, 2) {
				set(&cloned, pair[0].Value, cmp.Or(get(&cloned, pair[0].Value), pair[1]))
			}
		}
	}
	// The encoder adds line breaks to folded text.
	if cloned.Style == yaml.FoldedStyle {
		cloned.Style = nodeOf(cloned.Value).Style
	}
	return &cloned
}

func anyNode(node *yaml.Node, matches func(*yaml.Node) bool) bool {
	return node != nil && (matches(node) || slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return anyNode(child, matches) }))
}

func holdsPlaceholder(node *yaml.Node) bool {
	return anyNode(node, func(n *yaml.Node) bool { return strings.Contains(n.Value, "${") })
}

// onOneLineIfShort writes a node in flow style if it fits. A placeholder would get quotes there, which could change its type.
func onOneLineIfShort(node *yaml.Node, width int) *yaml.Node {
	flow := *node
	flow.Style = yaml.FlowStyle
	text := encode(&flow)
	if len(text) > width || bytes.Count(text, []byte("\n")) > 1 || holdsPlaceholder(node) || bytes.Contains(text, []byte(`\n`)) || bytes.Contains(text, []byte(" #")) {
		return node
	}
	return &flow
}

func encode(documents ...*yaml.Node) []byte {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	for _, document := range documents {
		utilruntime.Must(encoder.Encode(document)) // The nodes came from the same library.
	}
	utilruntime.Must(encoder.Close())
	return text.Bytes()
}
