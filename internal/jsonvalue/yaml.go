package jsonvalue

import (
	"encoding/json"
	"fmt"
	"regexp"

	"sigs.k8s.io/yaml"
)

// JSON may have these characters in a string as they are. YAML refuses them, or takes them for a line break.
var notYAML = regexp.MustCompile(`[\x7f-\x{9f}\x{fffe}\x{ffff}]`)

// EscapeForYAML takes what encoding/json wrote, and returns JSON that has the same meaning to a reader of YAML.
func EscapeForYAML(text []byte) []byte {
	return notYAML.ReplaceAllFunc(text, func(character []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, []rune(string(character))[0])
	})
}

// ToYAML encodes a value as YAML. Unlike yaml.Marshal, which reads its own JSON as YAML, it keeps every character.
func ToYAML[T any](value T) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return yaml.JSONToYAML(EscapeForYAML(text))
}
