package main

import "testing"

func TestExamplesGiveNoWarning(t *testing.T) {
	for _, example := range []string{"examples/quickstart", "examples/openstack", "examples/pack"} {
		if got := runLine(t, "render -f "+example); got.status != 0 || got.stderr != "" {
			t.Errorf("%s: status %d: %s", example, got.status, got.stderr)
		}
	}
}
