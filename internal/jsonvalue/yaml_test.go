package jsonvalue_test

import (
	"encoding/json"
	"maps"
	"testing"

	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/jsonvalue"
)

func TestYAMLReadsBackEveryCharacter(t *testing.T) {
	characters := []rune("\u2028\u2029\ufeff\ufffd\ufffe\uffff😀")
	for r := range rune(0xa2) {
		characters = append(characters, r)
	}
	for _, r := range characters {
		c := string(r)
		want := map[string]string{"alone": c, "inside": "a " + c + "  b", "lines": "a\n" + c + "\nb" + c, "key" + c: ""}
		asJSON, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		asYAML, err := jsonvalue.ToYAML(want)
		if err != nil {
			t.Fatalf("%U: %v", r, err)
		}
		for _, text := range [][]byte{jsonvalue.EscapeForYAML(asJSON), asYAML} {
			var got map[string]string
			if err := yaml.UnmarshalStrict(text, &got); err != nil || !maps.Equal(got, want) {
				t.Errorf("%U: %q is read as %q: %v", r, text, got, err)
			}
		}

		// Other bytes would roll machines.
		var got map[string]string
		if yaml.Unmarshal(asJSON, &got) == nil && maps.Equal(got, want) && string(jsonvalue.EscapeForYAML(asJSON)) != string(asJSON) {
			t.Errorf("%U is escaped, although YAML reads it as it is", r)
		}
	}
}
