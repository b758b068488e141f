package fieldpath

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var nextStep = regexp.MustCompile(`^(?:\.([^.\[\]"'\s]+)|\[(\d{1,4})\]|\[("(?:[^"\\]|\\.)+")\])`)

// Parse reads a path that is not empty, and whose items have an index. Its error continues a sentence about the text.
func Parse(text string) (Path, error) {
	rest := text
	if !strings.HasPrefix(text, "[") {
		rest = "." + text
	}
	var path Path
	for rest != "" {
		match := nextStep.FindStringSubmatch(rest)
		if match == nil {
			return nil, errors.New(`is not a path; write fields with dots between them, [0] for an item of a list, and ["a.b/c"] for a key with dots`)
		}
		step := Step{Key: match[1], IsItem: match[2] != ""}
		var err error
		if step.IsItem {
			step.Index, err = strconv.Atoi(match[2])
		} else if match[3] != "" {
			step.Key, err = strconv.Unquote(match[3])
		}
		if err != nil {
			return nil, fmt.Errorf("is not a path: %s has a wrong escape", match[0])
		}
		path = append(path, step)
		rest = rest[len(match[0]):]
	}
	return path, nil
}

// IsPlain reports whether a key is printed without brackets. Such a key has only letters, digits, underscores and
// hyphens, and does not start with a hyphen.
func IsPlain(key string) bool {
	return key != "" && key[0] != '-' && !strings.ContainsFunc(key, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
	})
}

func (p Path) String() string { return strings.TrimPrefix(p.Suffix(), ".") }

// Suffix returns the path as it stands after a name, as in ".disks[0]" or "[0].size".
func (p Path) Suffix() string {
	const usualStepLength = 16
	var text strings.Builder
	text.Grow(usualStepLength * len(p))
	for _, step := range p {
		switch {
		case step == EachItem:
			text.WriteString("[]")
		case step.IsItem && step.Key != "":
			text.WriteString("[" + step.Key + "]")
		case step.IsItem:
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case IsPlain(step.Key):
			text.WriteByte('.')
			text.WriteString(step.Key)
		default:
			text.WriteString("[" + strconv.Quote(step.Key) + "]")
		}
	}
	return text.String()
}

var (
	escapePointer   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")
)

// FromPointer reads a JSON pointer, such as the path of a JSON patch. Every step is a key, since only the value
// that a pointer is applied to tells a key from an index.
func FromPointer(pointer string) Path {
	var path Path
	for _, key := range strings.Split(pointer, "/")[1:] {
		path = append(path, Step{Key: unescapePointer.Replace(key)})
	}
	return path
}

// Pointer returns the path as a JSON pointer.
func (p Path) Pointer() string {
	var text strings.Builder
	for _, step := range p {
		if step.IsItem {
			text.WriteString("/" + strconv.Itoa(step.Index))
		} else {
			text.WriteString("/" + escapePointer.Replace(step.Key))
		}
	}
	return text.String()
}
