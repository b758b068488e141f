package jsonvalue

import (
	"errors"
	"math"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// MayBeRounded reports whether a value holds a number of 2^53 or more, which does not survive being read as a float64.
func MayBeRounded(value any) bool {
	return Contains(value, func(value any) bool {
		whole, _ := value.(int64)
		fraction, _ := value.(float64)
		return math.Abs(float64(whole)+fraction) >= 1<<53
	})
}

// ExceedsInt64 reports whether a value holds a number that is too large for Kubernetes, which reads it as a float64.
func ExceedsInt64(value any) bool {
	return Contains(value, func(value any) bool {
		number, _ := value.(float64)
		return math.Abs(number) >= 1<<63
	})
}

// Count returns the number of values in a value, with itself.
func Count(value any) (count int) {
	Contains(value, func(any) bool {
		count++
		return false
	})
	return count
}

// Size returns about the length of a value in JSON.
func Size(value any) int {
	size := 4
	switch value := value.(type) {
	case string:
		size += len(value)
	case []any:
		for _, item := range value {
			size += Size(item)
		}
	case map[string]any:
		for name, field := range value {
			size += len(name) + Size(field)
		}
	}
	return size
}

// maxAliasedBytes is twice what an API server takes in one request.
const maxAliasedBytes = 6 << 20

// ErrAliases is an error of [FromYAML].
var ErrAliases = errors.New("its YAML aliases repeat more than 6 MiB; use fewer of them")

// checkAliases refuses YAML that would be huge in JSON. The parser limits how many values the aliases repeat, but not
// how long those are. Any other mistake is left to it.
func checkAliases(text string) error {
	var document yaml.Node
	if !strings.Contains(text, "&") || !strings.Contains(text, "*") || yaml.NewDecoder(strings.NewReader(text)).Decode(&document) != nil {
		return nil //nolint:nilerr // The caller's own parser reports it.
	}
	if expandedSize(&document, map[*yaml.Node]float64{}) > float64(2*len(text)+maxAliasedBytes) {
		return ErrAliases
	}
	return nil
}

// expandedSize is a float, since aliases of aliases would overflow an integer. An anchor comes before its aliases.
func expandedSize(node *yaml.Node, anchors map[*yaml.Node]float64) float64 {
	size := float64(1+len(node.Value)) + anchors[node.Alias]
	for _, child := range node.Content {
		size += expandedSize(child, anchors)
	}
	if node.Anchor != "" {
		anchors[node] = size
	}
	return size
}
