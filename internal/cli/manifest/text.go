package manifest

import (
	"bytes"
	"errors"
	"iter"
	"regexp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errNotText = errors.New("the file is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8")

// toUTF8 returns the text with Unix line ends. On an error, it returns the text before the mistake.
func toUTF8(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	// Files that were joined with cat have a byte order mark at the start of a later line.
	for _, lineEnd := range []string{"\r\n", "\r", "\n\uFEFF"} {
		text = bytes.ReplaceAll(text, []byte(lineEnd), []byte("\n"))
	}
	return text, err
}

// separator matches a line that ends one document or begins the next.
var separator = regexp.MustCompile(`^(---|\.\.\.)([ \t\n]|$)`)

// documents yields each document with the number of its first line. The libraries' readers do not count lines, and
// they stop at the first mistake.
func documents(text []byte) iter.Seq2[[]byte, int] {
	return func(yield func([]byte, int) bool) {
		start := 0
		startLine := 1
		offset := 0
		line := 1
		for content := range bytes.Lines(text) {
			if separator.Match(content) {
				if !yield(text[start:offset], startLine) {
					return
				}
				start = offset + len("---")
				startLine = line
			}
			offset += len(content)
			line++
		}
		yield(text[start:], startLine)
	}
}

func lineOf(text []byte, number int) []byte {
	for line := range bytes.Lines(text) {
		if number--; number == 0 {
			return line
		}
	}
	return nil
}
