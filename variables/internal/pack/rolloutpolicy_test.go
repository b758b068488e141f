package pack_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

// withEveryRule returns a Cluster whose class has defaults at each depth, a required variable, locks, an enforced field and a limit.
func withEveryRule(policy string) hook.Cluster {
	return withSpec(targets+`
variables:
- {name: flavor, sets: [machines.flavor], required: true}
- {name: disk.size, sets: [machines.rootVolume.sizeGiB], default: 50}
- {name: cpuShare, sets: [machines.cpuShare], default: 1}
- name: ports
  sets: [machines.network.ports]
  schema:
    items:
      required: [mtu]
      properties: {mtu: {default: 1500}}
      x-kubernetes-validations: [{rule: self.mtu > 1000, message: is too small}]
- name: teams
  sets: [machines.extra]
  schema: {type: object, additionalProperties: {type: object, properties: {tier: {type: string, default: gold}}}}
values: [{name: all, enforce: true, set: {kubelet: {maxPods: 100}}}]`,
		settings{"rolloutPolicy": policy, "variables": "kubelet,registries", "locked": "registries,cpuShare", "secretNames": "ours"})
}

func TestUnderARolloutPolicyOnlyTheHookRefuses(t *testing.T) {
	c := withEveryRule("fleet")
	underPolicy := mustDiscover(t, c)
	for _, d := range underPolicy {
		if *d.Required || hasDefault(d.Schema.OpenAPIV3Schema) {
			t.Errorf("%s is required, or has a default", d.Name)
		}
	}
	withoutPolicy := mustDiscover(t, withEveryRule(""))
	old := hook.Values{"flavor": "small", "kubelet": "{maxPods: 100}", "cpuShare": "1"}
	for message, values := range map[string]hook.Values{
		"flavor: is required":          {},
		"cpuShare: is locked":          {"flavor": "small", "cpuShare": "0.5"},
		"kubelet.maxPods: is enforced": {"flavor": "small", "kubelet": "{maxPods: 200}"},
	} {
		if _, err := admitUpdate(t, withoutPolicy, old, values); err == nil {
			t.Errorf("without a policy, admission accepts %v", values)
		}
		_, err := admitUpdate(t, underPolicy, old, values)
		expectError(t, err, "")
		c.Values = values
		c.Refused(t, message)
	}
	_, err := admitUpdate(t, underPolicy, hook.Values{"registries": "{}"}, hook.Values{"registries": "{pullSecretName: other}"})
	expectError(t, err, "secretNames setting does not allow")
	_, err = admit(t, underPolicy, hook.Values{"ports": "[{name: a, mtu: 900}]"})
	expectError(t, err, "is too small")
}

func TestUnderARolloutPolicyTheHookAppliesTheDefaults(t *testing.T) {
	values := hook.Values{"flavor": "small", "ports": "[{name: a}]", "teams": "{a: {}}"}
	overrides := hook.Values{"flavor": "large", "disk": "{}", "ports": "[{name: b}]", "teams": "{b: {}}"}
	var specs []string
	for _, policy := range []string{"", "fleet"} {
		c := withEveryRule(policy)
		discovered := mustDiscover(t, c)
		admitted, err := admit(t, discovered, values)
		expectError(t, err, "")
		admittedOverrides, err := admit(t, discovered, overrides)
		expectError(t, err, "")
		if hasDefaults := strings.Contains(strings.Join(slices.Collect(maps.Values(admitted)), ""), "1500"); hasDefaults != (policy == "") {
			t.Errorf("with the policy %q, admission gives %v", policy, admitted)
		}
		c.Values = admitted
		c.Pools = []hook.Template{{Name: hook.Worker, Overrides: admittedOverrides}}
		patched := c.Patch(t)
		specs = append(specs, patched.Spec(controlPlaneMachine)+patched.Spec(workerMachine))
		expectSpecs(t, patched, map[string]string{
			workerMachine: "{flavor: large, cpuShare: 1, rootVolume: {sizeGiB: 50}, network: {ports: [{name: b, mtu: 1500}]}, extra: {b: {tier: gold}}}",
		})
	}
	if diff := cmp.Diff(specs[0], specs[1]); diff != "" {
		t.Error(diff)
	}
}
