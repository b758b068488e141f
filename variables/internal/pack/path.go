package pack

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// path leads to a field, in a template's spec or in a value.
type path []step

// step goes into an object by its key, or into a list by its index if isIndex is true.
type step struct {
	key     string
	index   int
	isIndex bool
}

var nextStep = regexp.MustCompile(`^(?:\.([^.\[\]"'\s]+)|\[(\d{1,4})\]|\[("(?:[^"\\]|\\.)+")\])`)

// parsePath parses text such as disks[0].labels["a.b/c"].
func parsePath(text string) (path, error) {
	rest := text
	if !strings.HasPrefix(text, "[") {
		rest = "." + text
	}
	var parsed path
	for rest != "" {
		match := nextStep.FindStringSubmatch(rest)
		if match == nil {
			return nil, errors.New(`is not a path; write fields with dots between them, [0] for an item of a list, and ["a.b/c"] for a key with dots`)
		}
		next := step{key: match[1], isIndex: match[2] != ""}
		var err error
		if next.isIndex {
			next.index, err = strconv.Atoi(match[2])
		} else if match[3] != "" {
			next.key, err = strconv.Unquote(match[3])
		}
		if err != nil {
			return nil, fmt.Errorf("is not a path: %s has a wrong escape", match[0])
		}
		parsed, rest = append(parsed, next), rest[len(match[0]):]
	}
	return parsed, nil
}

func (p path) String() string {
	var text strings.Builder
	for _, s := range p {
		switch {
		case s.isIndex:
			fmt.Fprintf(&text, "[%d]", s.index)
		case validName.MatchString(s.key):
			text.WriteString("." + s.key)
		default:
			fmt.Fprintf(&text, "[%q]", s.key)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// startsWith is also true for an equal path.
func (p path) startsWith(prefix path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// get returns what a value holds at a path, or nil.
func (p path) get(value any) any {
	for _, s := range p {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		switch {
		case !s.isIndex:
			value = object[s.key]
		case s.index < len(list):
			value = list[s.index]
		default:
			return nil
		}
	}
	return value
}

// update returns a copy of root in which the field at the path is replaced. Missing parents are made, and everything
// else is shared with root.
func (p path) update(root any, replace func(old any) (any, error)) (any, error) {
	return p.updateFrom(0, root, replace)
}

func (p path) updateFrom(depth int, current any, replace func(old any) (any, error)) (any, error) {
	if depth == len(p) {
		return replace(current)
	}
	s := p[depth]
	var err error
	if s.isIndex {
		list, isList := current.([]any)
		if !isList && current != nil {
			return nil, fmt.Errorf("the template's %s is not a list", p[:depth])
		}
		if s.index > len(list) {
			return nil, fmt.Errorf("the template's %s has %d items, so item %d would leave a gap", p[:depth], len(list), s.index)
		}
		copied := make([]any, max(len(list), s.index+1))
		copy(copied, list)
		copied[s.index], err = p.updateFrom(depth+1, copied[s.index], replace)
		return copied, err
	}
	object, isObject := current.(map[string]any)
	if !isObject && current != nil {
		return nil, fmt.Errorf("the template's %s is not an object", p[:depth])
	}
	copied := make(map[string]any, len(object)+1)
	maps.Copy(copied, object)
	copied[s.key], err = p.updateFrom(depth+1, object[s.key], replace)
	return copied, err
}
