package testhook

import (
	"slices"
	"strings"
)

// Warned is like Patch, and fails the test unless one warning has all of the fragments.
func (c Cluster) Warned(t T, fragments ...string) Patched {
	t.Helper()
	patched := c.Patch(t)
	if !slices.ContainsFunc(patched.Outcome.Warnings, func(warning string) bool {
		return !slices.ContainsFunc(fragments, func(fragment string) bool { return !strings.Contains(warning, fragment) })
	}) {
		t.Fatalf("%v: no warning has %q: %q", c.Values, fragments, patched.Outcome.Warnings)
	}
	return patched
}

// Unwarned is like Patch, and fails the test on any warning.
func (c Cluster) Unwarned(t T) Patched {
	t.Helper()
	patched := c.Patch(t)
	if len(patched.Outcome.Warnings) > 0 {
		t.Fatalf("%v: the hook warned: %q", c.Values, patched.Outcome.Warnings)
	}
	return patched
}
