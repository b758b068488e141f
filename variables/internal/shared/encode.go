package shared

import (
	"encoding/json"

	"capivara.dev/capivara/internal/jsonvalue"
)

// JSON returns the text of a configuration file, which Kubernetes' programs may read as YAML. It panics on a type that
// cannot be encoded, which is a bug.
func JSON[T any](configuration T) string {
	return string(jsonvalue.EscapeForYAML(must(json.MarshalIndent(configuration, "", "  ")))) + "\n"
}

// YAML is like [JSON].
func YAML[T any](configuration T) string { return string(must(jsonvalue.ToYAML(configuration))) }

func must(text []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return text
}
