package pack_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

func TestEachFieldNamesItsLayer(t *testing.T) {
	c := withValues(`
- {name: company, set: {node: {labels: {a: company, b: company}, kernelModules: [a], taints: [{key: a, effect: NoSchedule}]}}}
- {name: base, enforce: true, set: {node: {sysctls: {a.b: "1"}}}, compute: {node.labels.name: builtin.cluster.name}}`,
		settings{"overrides": "Merge", "values.node": "{labels: {class: x}}"})
	c.Values = hook.Values{"node": "{labels: {b: cluster, c: cluster}, kernelModules: [b], sysctls: {a.b: '1'}}"}
	explained := inEffect(t, withOverride(c, hook.Values{"node": "{labels: {c: pool}, taints: []}"}), "node")
	var got []string
	for _, f := range explained.Fields {
		got = append(got, fmt.Sprintf("%s %v: %s %t %t", f.Name, f.Value, f.Source, f.Source.Enforced, f.Source.Computed))
	}
	for _, lost := range explained.Lost {
		got = append(got, fmt.Sprintf("%s of %s is lost to %s %t", lost.Name, lost.Source, lost.By, lost.Dropped))
	}
	if diff := cmp.Diff([]string{
		".kernelModules[0] a: entry company of VariablePack acme false false",
		".kernelModules[1] b: the Cluster false false",
		".labels.a company: entry company of VariablePack acme false false",
		".labels.b cluster: the Cluster false false",
		".labels.c pool: the override false false",
		".labels.name test: entry base of VariablePack acme true true",
		`.sysctls["a.b"] 1: entry base of VariablePack acme true false`,
		".taints []: the override false false",
		".labels.b of entry company of VariablePack acme is lost to the Cluster false",
		".taints[a:NoSchedule] of entry company of VariablePack acme is lost to the override false",
		".labels.class of the setting values.node is lost to the Cluster true",
		".labels.c of the Cluster is lost to the override false",
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhatAnOverrideDrops(t *testing.T) {
	for _, tc := range []struct{ name, variable, cluster, override, dropped string }{
		{"fields and items", "node", "{sysctls: {a.b: '1'}, labels: {a: b}, taints: [{key: a, effect: NoSchedule}]}", "{labels: {a: c}}",
			`node.sysctls["a.b"], node.taints[a:NoSchedule]`},
		{"a file", "nodeSetup", "{files: [{path: /a, content: x}, {path: /b, content: x}]}", "{files: [{path: /b, content: other}]}", "nodeSetup.files[/a]"},
		{"back to the pack's value", "kubelet", "{maxPods: 200}", "{registryBurst: 1}", "kubelet.maxPods"},
		{"the same as the pack's value", "kubelet", "{maxPods: 110}", "{registryBurst: 1}", ""},
		{"opting out", "node", "{labels: {a: b}}", "{}", ""},
		{"opting out of a field", "node", "{labels: {a: b}}", "{labels: {}, kernelModules: [a]}", ""},
		{"a field for the control plane", "extraArgs", "{apiServer: {v: '2'}}", "{kubelet: {v: '2'}}", ""},
		{"a scalar", "flavor", "small", "large", ""},
	} {
		for _, overrides := range []string{"Replace", "Merge"} {
			c := withValues("[{name: company, set: {kubelet: {maxPods: 110}}}]", settings{"overrides": overrides})
			c.Values = hook.Values{tc.variable: tc.cluster}
			c = withOverride(c, hook.Values{tc.variable: tc.override})
			var want []string
			if tc.dropped != "" && overrides == "Replace" {
				want = []string{"[MachineDeployment md-0] " + tc.variable + ": the override replaces the value from the Cluster, and so drops " + tc.dropped +
					"; repeat that in the override, or give the class the setting overrides: Merge"}
			}
			_, outcome, err := explain(c)
			if diff := cmp.Diff(want, outcome.Warnings); diff != "" || err != nil {
				t.Errorf("%s under %s: %v\n%s", tc.name, overrides, err, diff)
			}
			if warnings := c.Patch(t).Outcome.Warnings; len(warnings) > 0 {
				t.Errorf("%s: the server, which does not ask for them, gets the warnings %q", tc.name, warnings)
			}
		}
	}
}
