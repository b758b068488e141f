package manifest

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// lostError is a mistake that kept objects from being read: of one kind, or of any if that is "".
type lostError struct {
	error
	kind string
}

// Lost reports whether the error of Read may hide an object of that kind, so that to call one missing would mislead.
func Lost(err error, kind string) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return slices.ContainsFunc(joined.Unwrap(), func(err error) bool { return Lost(err, kind) })
	}
	lost, ok := errors.AsType[lostError](err)
	return ok && (lost.kind == "" || lost.kind == kind)
}

var kindLine = regexp.MustCompile(`(?m)^kind: +(\w+) *$`)

// guessKind reads the kind of a YAML document that may not parse.
func guessKind(document []byte) string {
	matches := kindLine.FindAllSubmatch(document, 2)
	if len(matches) != 1 || strings.HasSuffix(string(matches[0][1]), "List") {
		return ""
	}
	return string(matches[0][1])
}
