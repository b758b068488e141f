package report

import (
	"encoding/json"
	"io"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"capivara.dev/capivara/internal/jsonvalue"
)

// ObjectsYAML prints one document for each object.
func ObjectsYAML(out io.Writer, objects []*unstructured.Unstructured) error {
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

// ObjectsJSON prints the objects as one List.
func ObjectsJSON(out io.Writer, objects []*unstructured.Unstructured) error {
	items := make([]map[string]any, len(objects))
	for i, object := range objects {
		items[i] = object.Object
	}
	return JSON(out, map[string]any{"apiVersion": "v1", "kind": "List", "items": items})
}

// JSON prints a value, such as a plan, whole and indented.
func JSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
