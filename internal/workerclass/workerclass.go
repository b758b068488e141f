// Package workerclass selects the MachineDeployment and MachinePool classes of a ClusterClass by name.
package workerclass

import (
	"slices"
	"strings"
)

// Matches matches as the selector of an inline patch does, with a * at the start or the end of a pattern.
func Matches(patterns []string, class string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		suffix, anyStart := strings.CutPrefix(pattern, "*")
		prefix, anyEnd := strings.CutSuffix(pattern, "*")
		return class == pattern || anyStart && strings.HasSuffix(class, suffix) || anyEnd && strings.HasPrefix(class, prefix)
	})
}
