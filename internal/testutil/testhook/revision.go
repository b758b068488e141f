package testhook

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// AtRevision returns the Cluster with the setting outputRevision.
func (c Cluster) AtRevision(revision int) Cluster {
	c.Settings = maps.Clone(c.Request().Settings)
	c.Settings["outputRevision"] = strconv.Itoa(revision)
	return c
}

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

// Mistaken fails the test unless revision 1 warns with all of the fragments, and revision 2 refuses with them.
func (c Cluster) Mistaken(t T, fragments ...string) {
	t.Helper()
	c.Warned(t, append([]string{"outputRevision 2 refuses this"}, fragments...)...)
	c.AtRevision(2).Refused(t, fragments...)
}
