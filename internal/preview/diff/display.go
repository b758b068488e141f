package diff

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"capivara.dev/capivara/internal/preview/mask"
)

// maxDecodedBytes is more than any user data can hold, and keeps a small gzip from filling memory.
const maxDecodedBytes = 1 << 20

// decodedContent returns the content of a file as the node gets it, or a description if that is not text.
func decodedContent(file map[string]any) any {
	content, ok := file["content"].(string)
	encoding, _ := file["encoding"].(string)
	if !ok || !strings.Contains(encoding, "base64") && !strings.Contains(encoding, "gzip") {
		return file["content"]
	}
	var in io.Reader = strings.NewReader(content)
	var err error
	if strings.Contains(encoding, "base64") {
		in = base64.NewDecoder(base64.StdEncoding, in)
	}
	if strings.Contains(encoding, "gzip") {
		in, err = gzip.NewReader(in)
	}
	var data []byte
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(in, maxDecodedBytes+1))
	}
	if err != nil || len(data) > maxDecodedBytes || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		digest := sha256.Sum256([]byte(content))
		return fmt.Sprintf("(%d characters of %s that are not text, sha256 %x)", len(content), encoding, digest[:4])
	}
	return string(data)
}

// withFilesDecoded returns a copy in which every file is decoded.
func withFilesDecoded(value any) any {
	switch value := value.(type) {
	case map[string]any:
		out := make(map[string]any, len(value))
		for key, item := range value {
			if key == "content" {
				item = decodedContent(value)
			}
			out[key] = withFilesDecoded(item)
		}
		return out
	case []any:
		out := make([]any, len(value))
		for i, item := range value {
			out[i] = withFilesDecoded(item)
		}
		return out
	}
	return value
}

// masked returns a copy with the same shape and the same number of lines, and no credentials.
func masked(name string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		out := make(map[string]any, len(value))
		for key, item := range value {
			out[key] = masked(nameOf(key, value), item)
		}
		return out
	case []any:
		out := make([]any, len(value))
		for i, item := range value {
			out[i] = masked(name, item)
		}
		return out
	case string:
		if mask.Field(name) && value != "" {
			return mask.Hidden + strings.Repeat("\n"+mask.Hidden, strings.Count(strings.TrimSuffix(value, "\n"), "\n"))
		}
		return mask.Text(value)
	}
	return value
}

// nameOf returns the name by which a field is known. For the value of an argument or a variable, that is the name beside it.
func nameOf(key string, parents ...map[string]any) string {
	for _, parent := range parents {
		if name, ok := parent["name"].(string); ok && key == "value" {
			return name
		}
	}
	return key
}
