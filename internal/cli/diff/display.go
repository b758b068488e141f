package diff

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/utils/lru"

	"capivara.dev/capivara/internal/cli/mask"
	"capivara.dev/capivara/internal/fieldpath"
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
			out[maskValue("", key)] = masked(nameOf(name, key, value), item)
		}
		return out
	case []any:
		return maskedList(name, value)
	case string:
		return maskValue(name, value)
	case int64, float64:
		if mask.Field(name) {
			return mask.Hidden
		}
	}
	return value
}

// maskedList also masks a list of strings as one text, because a credential's name may be in the item before it, as in
// ["--token", "abc"].
func maskedList(name string, list []any) []any {
	out := make([]any, len(list))
	var texts []string
	for i, item := range list {
		out[i] = masked(name, item)
		if text, ok := out[i].(string); ok {
			texts = append(texts, text)
		}
	}
	if len(list) < 2 || len(texts) != len(list) {
		return out
	}
	lines := strings.Split(maskValue("", strings.Join(texts, "\n")), "\n")
	for i, text := range texts {
		count := strings.Count(text, "\n") + 1
		out[i] = strings.Join(lines[:count], "\n")
		lines = lines[count:]
	}
	return out
}

// maskedTexts is a cache, because a change to a class shows the same paths and files in every Cluster.
var maskedTexts = lru.New(1000)

func maskOnce[K comparable](key K, compute func() string) string {
	if cached, ok := maskedTexts.Get(key); ok {
		return cached.(string)
	}
	result := compute()
	maskedTexts.Add(key, result)
	return result
}

func maskPath(field fieldpath.Path) string {
	text := field.String()
	return maskOnce(text, func() string { return mask.Text(text) })
}

func maskValue(name, value string) string {
	return maskOnce([2]string{name, value}, func() string { return mask.Value(name, value) })
}

// nameOf returns the name by which a field is known. For the value of an argument or a variable, that is the name
// beside it. For the content of a file, it is the last part of the file's path. Under a name such as credentials,
// it is that name.
func nameOf(parentName, key string, parents ...map[string]any) string {
	if mask.Inherits(parentName, key) && !slices.ContainsFunc(parents, refersToSecret) {
		return parentName
	}
	for _, parent := range parents {
		if name, ok := parent["name"].(string); ok && key == "value" {
			return name
		}
		if file, ok := parent["path"].(string); ok && key == "content" {
			return path.Base(file)
		}
	}
	return key
}

func refersToSecret(object map[string]any) bool {
	return object["secretName"] != nil || object["name"] != nil && (object["key"] != nil || object["kind"] != nil) && object["value"] == nil
}
