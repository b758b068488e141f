package diff

import (
	"maps"
	"slices"

	"capivara.dev/capivara/internal/cli/mask"
)

// Masked returns a copy of a value with that name, as a diff would show it: with files decoded, and no credentials.
func Masked(name string, value any) any { return masked(name, withFilesDecoded(value)) }

// Credentials returns the parts of a value with that name that Masked hides for their names.
func Credentials(name string, value any) (found []string) {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			found = append(found, Credentials(nameOf(name, key, value), item)...)
		}
	case []any:
		for _, item := range value {
			found = append(found, Credentials(name, item)...)
		}
	case string:
		if mask.Field(name) {
			return []string{value}
		}
	case int64, float64:
		if mask.Field(name) {
			return []string{Inline(value)}
		}
	}
	return found
}

// Without returns a copy of a value, with the known credentials hidden.
func Without(known *mask.Known, value any) any {
	switch value := value.(type) {
	case map[string]any:
		out := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			out[known.Text(key)] = Without(known, value[key])
		}
		return out
	case []any:
		out := make([]any, len(value))
		for i, item := range value {
			out[i] = Without(known, item)
		}
		return out
	case string:
		return known.Text(value)
	case int64, float64:
		if text := Inline(value); known.Text(text) == mask.Hidden {
			return mask.Hidden
		}
	}
	return value
}

// Hide hides the known credentials in the change.
func (c *Change) Hide(known *mask.Known) {
	from, to := Without(known, c.From), Without(known, c.To)
	if !Equal(from, c.From) || !Equal(to, c.To) {
		for i, line := range c.Lines {
			c.Lines[i].Text = known.Line(line.Text)
		}
	}
	c.Path = known.Text(c.Path)
	c.From = from
	c.To = to
}
