package value

import (
	"encoding/json"

	"sigs.k8s.io/yaml"
)

// JSON returns the text of a configuration file. It panics on a type that cannot be encoded, which is a bug.
func JSON[T any](configuration T) string {
	return string(must(json.MarshalIndent(configuration, "", "  "))) + "\n"
}

// YAML is like [JSON].
func YAML[T any](configuration T) string { return string(must(yaml.Marshal(configuration))) }

func must(text []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return text
}
