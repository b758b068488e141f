// Package truncate shortens what goes into a message. Many messages end up in conditions, whose length is limited.
package truncate

import (
	"fmt"
	"slices"
)

// List returns the first items of a list. If it has more than most, a last item such as "and 3 more" counts the rest.
func List(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	return append(slices.Clip(items[:most]), fmt.Sprintf("and %d more", len(items)-most))
}
