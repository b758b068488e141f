package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "sigs.k8s.io/json"
)

// json reads a stream of JSON values and reports whether its syntax was right.
func (p *parser) json(text []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	line, counted := 1, 0
	lineAt := func(offset int) int {
		offset = max(counted, min(offset, len(text)))
		line += bytes.Count(text[counted:offset], []byte("\n"))
		counted = offset
		return line
	}
	for !p.givenUp() {
		var raw json.RawMessage
		start := int(decoder.InputOffset())
		err := decoder.Decode(&raw)
		switch {
		case err == nil:
			p.jsonValue(raw, lineAt(int(decoder.InputOffset())-len(raw)))
		case errors.Is(err, io.EOF):
			return true
		case strings.Contains(err.Error(), "exceeded max depth"):
			p.fail(lineAt(start), errTooDeep)
			return true
		default:
			// A decoder's offsets do not count the space between values, so ask again.
			offset := len(text)
			if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[start:], &raw)); ok {
				offset = start + int(syntax.Offset) - 1
			}
			p.failSyntax(lineAt(offset), lineOf(text, lineAt(offset)), fmt.Errorf("not valid JSON: %w", err))
			return false
		}
	}
	return true
}

func (p *parser) jsonValue(raw []byte, line int) {
	var value any
	duplicates, err := kjson.UnmarshalStrict(raw, &value, kjson.DisallowDuplicateFields)
	switch {
	case err != nil:
		p.fail(line, fmt.Errorf("not valid JSON: %w", err))
		return
	case tooDeep(value, 0):
		p.fail(line, errTooDeep)
		return
	}
	for _, duplicate := range duplicates {
		if field, ok := errors.AsType[kjson.FieldError](duplicate); ok {
			duplicate = fmt.Errorf("%s: duplicate key", field.FieldPath())
		}
		if object, ok := value.(map[string]any); ok {
			duplicate = Object{Unstructured: &unstructured.Unstructured{Object: object}}.Errorf("%w", duplicate)
		}
		p.report(line, duplicate)
	}
	p.collect(value, nil, line)
}

func tooDeep(value any, depth int) bool {
	if depth > maxDepth {
		return true
	}
	switch value := value.(type) {
	case map[string]any:
		for _, item := range value {
			if tooDeep(item, depth+1) {
				return true
			}
		}
	case []any:
		for _, item := range value {
			if tooDeep(item, depth+1) {
				return true
			}
		}
	}
	return false
}
