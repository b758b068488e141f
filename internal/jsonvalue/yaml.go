package jsonvalue

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	yamlv2 "go.yaml.in/yaml/v2"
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

// FromYAML calls convert, which is a conversion of sigs.k8s.io/yaml, and guards against what that would get wrong: huge
// aliases, characters that only JSON allows, and keys that differ only in YAML.
func FromYAML(text []byte, convert func([]byte) ([]byte, error)) ([]byte, error) {
	if err := checkAliases(string(text)); err != nil {
		return nil, err
	}
	if json.Valid(text) {
		text = EscapeForYAML(text)
	}
	converted, err := convert(text)
	if err != nil {
		return nil, err
	}
	return converted, checkKeys(text, converted)
}

// checkKeys takes YAML and the JSON that sigs.k8s.io/yaml made of it, which keeps a random one of two keys that differ
// only in YAML.
func checkKeys(text, converted []byte) error {
	var before, after any
	if err := errors.Join(yamlv2.Unmarshal(text, &before), json.Unmarshal(converted, &after)); err != nil {
		return errors.New("is not valid YAML")
	}
	if countYAML(before) != Count(after) {
		return errors.New(`has two keys that are the same in JSON, such as 1, 1.0 and "1"; quote the keys`)
	}
	return nil
}

func countYAML(value any) int {
	count := 1
	object, _ := value.(map[any]any)
	for _, field := range object {
		count += countYAML(field)
	}
	items, _ := value.([]any)
	for _, item := range items {
		count += countYAML(item)
	}
	return count
}
