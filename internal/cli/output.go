package cli

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"capivara.dev/capivara/internal/jsonvalue"
)

// PrintObjectsYAML prints one document for each object.
func PrintObjectsYAML(out io.Writer, objects []*unstructured.Unstructured) error {
	for i, object := range objects {
		document, err := jsonvalue.ToYAML(object.Object)
		if err != nil {
			return err
		}
		if i > 0 {
			document = append([]byte("---\n"), document...)
		}
		if _, err := out.Write(document); err != nil {
			return err
		}
	}
	return nil
}

// PrintObjectsJSON prints the objects as one List.
func PrintObjectsJSON(out io.Writer, objects []*unstructured.Unstructured) error {
	items := make([]map[string]any, len(objects))
	for i, object := range objects {
		items[i] = object.Object
	}
	return PrintJSON(out, map[string]any{"apiVersion": "v1", "kind": "List", "items": items})
}

// PrintJSON prints a value, such as a plan, whole and indented.
func PrintJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// Escape replaces each character that is not safe to print with its escape sequence.
func Escape(text string, isSafe func(rune) bool) string {
	var out strings.Builder
	for _, r := range text {
		if isSafe(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
