// Package suggest finds the name that someone probably meant.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the valid name that takes the fewest edits to reach, ignoring case. Ties go to the name that sorts
// first, so that a message is the same on every call. It returns "" when there are no valid names.
func Nearest(name string, valid []string) string {
	// No real name is this long, and the distance costs the product of both lengths.
	const longest = 128
	name = strings.ToLower(name[:min(len(name), longest)])

	nearest, shortest := "", 0
	for _, candidate := range valid {
		distance := levenshtein.ComputeDistance(name, strings.ToLower(candidate))
		if nearest == "" || distance < shortest || distance == shortest && candidate < nearest {
			nearest, shortest = candidate, distance
		}
	}
	return nearest
}
