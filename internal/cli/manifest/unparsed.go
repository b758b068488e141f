package manifest

import (
	"errors"
	"regexp"
	"strings"
)

// unparsedError is a mistake that kept objects from being read. kind is empty if they may be of any kind.
type unparsedError struct {
	error
	kind string
}

func (e unparsedError) Is(target error) bool {
	other, ok := target.(unparsedError)
	return ok && (e.kind == "" || e.kind == other.kind)
}

// HasUnparsed reports whether the error of Read may hide an object of that kind, which then is not really missing.
func HasUnparsed(err error, kind string) bool { return errors.Is(err, unparsedError{kind: kind}) }

var kindLine = regexp.MustCompile(`(?m)^kind: +(\w+) *$`)

// guessKind reads the kind of a YAML document that may not parse.
func guessKind(document []byte) string {
	matches := kindLine.FindAllSubmatch(document, 2)
	if len(matches) != 1 || strings.HasSuffix(string(matches[0][1]), "List") {
		return ""
	}
	return string(matches[0][1])
}
