package shared

import (
	"slices"

	"github.com/tidwall/gjson"
)

// Bypasses says which other fields can weaken or undo each field of a variable. While a pack enforces the field, a
// Cluster may not set those. A key is a field's path with dots, which may go on into a map. It is "" for a variable that
// is a list. Every field has an entry, and nil says that nothing can undo it.
//
// What gives root on the machine by design, such as users and nodeSetup, is never listed.
type Bypasses map[string][]Bypass

// Bypass is a field that can undo an enforced one.
type Bypass struct {
	// Path starts with a variable's name, or is [MachineLabels] or [ClusterNetwork]. It covers all that is below it.
	Path string
	// When, if set, reports whether the two values are in each other's way. Any other value is harmless.
	When func(enforced, given Field) bool
}

// The parts of a Cluster that are not variables, and that a [Bypass] can name.
const (
	MachineLabels  = "metadata.labels"
	ClusterNetwork = "spec.clusterNetwork"
)

// Field is a scalar, an item of a list that merges, or a value that is replaced as a whole.
type Field struct {
	// Key is the rest of the field's path, which for an entry of a map is its key.
	Key string
	gjson.Result
}

// By returns a [Bypass] for any value at each path.
func By(paths ...string) []Bypass { return ByWhen(nil, paths...) }

// ByWhen is like [By], for only some values.
func ByWhen(when func(enforced, given Field) bool, paths ...string) []Bypass {
	bypasses := make([]Bypass, len(paths))
	for i, path := range paths {
		bypasses[i] = Bypass{Path: path, When: when}
	}
	return bypasses
}

// ByFlags is like [By], for flags in one field of extraArgs.
func ByFlags(component string, names ...string) []Bypass {
	return By(FlagPaths(component, names...)...)
}

// FlagPaths returns the places where extraArgs takes the flags of a component.
func FlagPaths(component string, names ...string) []string {
	var paths []string
	for _, name := range names {
		paths = append(paths, "extraArgs."+component+"."+name)
		if component == "kubelet" {
			paths = append(paths, "extraArgs.kubeletJinja."+name)
		}
	}
	return paths
}

// Is matches the given values that are written as one of the choices.
func Is(choices ...string) func(_, given Field) bool {
	return func(_, given Field) bool { return slices.Contains(choices, given.String()) }
}

// IsNot matches all other values than [Is].
func IsNot(choices ...string) func(_, given Field) bool {
	return func(_, given Field) bool { return !slices.Contains(choices, given.String()) }
}

// IsBelow matches the given numbers that are less than a limit.
func IsBelow(limit int64) func(_, given Field) bool {
	return func(_, given Field) bool { return given.Int() < limit }
}

// OverwritesKey matches an entry of a map that has the enforced entry's key, and another value.
func OverwritesKey(enforced, given Field) bool {
	return enforced.Key == given.Key && enforced.String() != given.String()
}
