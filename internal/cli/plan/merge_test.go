package plan

import (
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"
)

func TestAManifestReplacesWhatItHadAndLeavesTheDefaults(t *testing.T) {
	withVariables := func(variables string) *clusterv1.Cluster {
		cluster := &clusterv1.Cluster{}
		must(t, yaml.Unmarshal([]byte("spec: {topology: {version: v1.34.1, variables: "+variables+"}}"), cluster))
		return cluster
	}
	old := withVariables("[{name: a, value: {b: {c: 1}}}]")
	stored := withVariables("[{name: a, value: {b: {c: 1}}}, {name: default, value: 1}]")
	for given, want := range map[string]string{
		"[{name: a, value: {d: 2}}]":                 "[{name: a, value: {d: 2}}, {name: default, value: 1}]",
		"[{name: a, value: {b: {}}}]":                "[{name: a, value: {b: {}}}, {name: default, value: 1}]",
		"[{name: a, value: {}}]":                     "[{name: a, value: {}}, {name: default, value: 1}]",
		"[{name: a, value: [{b: null}]}]":            "[{name: a, value: [{b: null}]}, {name: default, value: 1}]",
		"[{name: e, value: 1}]":                      "[{name: e, value: 1}, {name: default, value: 1}]",
		"[{name: a, value: 1}, {name: a, value: 2}]": "[{name: a, value: 1}, {name: a, value: 2}]",
		"null": "null",
	} {
		owners, _ := ownershipOf(old, withVariables(given))
		got := merge(stored, withVariables(given), owners)
		if changes := clusterChanges(withVariables(want), got); len(changes) > 0 {
			t.Errorf("applying %s: %+v", given, changes)
		}
	}
}
