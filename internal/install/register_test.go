package install

import (
	"strings"
	"testing"
)

func TestABadFileIsRefusedBeforeAnyRequest(t *testing.T) {
	for text, want := range map[string]string{
		"kind: List":                    "not a List in JSON",
		`{"kind": "List", "items": []}`: "has no ExtensionConfig",
		`{"kind": "List", "items": [{"kind": "ExtensionConfig", "spec": 1}]}`: "reading the ExtensionConfig",
	} {
		if err := Register(t.Context(), nil, RegisterOptions{List: []byte(text)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", text, want, err)
		}
	}
}
