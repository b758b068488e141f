package node_test

import (
	"slices"
	"strings"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

var dockerMachines = []hook.Template{
	{Kind: "DockerMachineTemplate"}, {Kind: "DockerMachinePoolTemplate"},
	{Kind: "DevMachineTemplate", Spec: "{backend: {docker: {}}}"}, {Kind: "DevMachinePoolTemplate", Spec: "{backend: {docker: {}}}"},
}

var ignoredByDocker = []struct {
	variable, value, field string
	ignition               bool
}{
	{"ntp", "{servers: [a]}", "ntp.servers", false},
	{"ntp", "{servers: [a]}", "ntp.servers", true},
	{"users", "[{name: ops}]", "users[ops]", false},
	{"users", "[{name: ops}]", "users[ops]", true},
	{"kubelet", "{evictionHard: {memory.available: 1Gi}}", "kubelet.evictionHard", false},
	{"kubelet", "{failSwapOn: true}", "kubelet.failSwapOn", false},
	{"kubelet", "{imageGCHighThresholdPercent: 90}", "kubelet.imageGCHighThresholdPercent", false},
	{"extraArgs", "{kubelet: {cgroup-root: /a}}", "extraArgs.kubelet.cgroup-root", false},
	{"extraArgs", "{kubeletJinja: {provider-id: '{{ v1.instance_id }}'}}", "extraArgs.kubeletJinja", false},
	{"nodeSetup", "{files: [{path: /a, content: '{{ a }}', jinja: true}]}", "nodeSetup.files[/a].jinja", false},
	{"nodeSetup", "{files: [{path: /a, content: a, owner: nobody}]}", "nodeSetup.files[/a].owner", true},
}

const noEffect = "has no effect with the Docker provider"

func TestOwnValueThatTheDockerProviderIgnoresIsRefused(t *testing.T) {
	for _, tc := range ignoredByDocker {
		values := hook.Values{tc.variable: tc.value}
		for _, machine := range dockerMachines {
			hook.Cluster{Machine: machine, Ignition: tc.ignition, Values: values}.Refused(t, tc.field+": "+noEffect)
			hook.Cluster{Machine: machine, Ignition: tc.ignition, Pools: []hook.Template{{Name: "a", Overrides: values}}}.
				Refused(t, "[MachineDeployment a] "+tc.field+": "+noEffect, "remove it from the override")
		}
		hook.Cluster{Machine: hook.Template{Kind: "DevMachineTemplate", Spec: "{backend: {inMemory: {}}}"}, Ignition: tc.ignition, Values: values}.Unwarned(t)
	}
}

func TestValueOfTheFleetThatTheDockerProviderIgnoresIsSkippedAndRollsNothing(t *testing.T) {
	for _, tc := range ignoredByDocker {
		for key, setting := range map[string]string{
			"values." + tc.variable: tc.value, "pack": "values: [{name: a, enforce: true, set: {" + tc.variable + ": " + tc.value + "}}]",
		} {
			cluster := hook.Cluster{Ignition: tc.ignition, Settings: map[string]string{"variables": hook.AllVariables(), key: setting}}
			elsewhere := cluster.Patch(t).Spec(hook.Worker)
			cluster.Machine = dockerMachines[0]
			patched := cluster.Patch(t)
			if !slices.ContainsFunc(patched.Outcome.Skipped, func(s string) bool { return strings.Contains(s, tc.field) && strings.Contains(s, noEffect) }) {
				t.Errorf("%s: the hook skipped %q", setting, patched.Outcome.Skipped)
			}
			if got := patched.Spec(hook.Worker); got != elsewhere {
				t.Errorf("%s gives other bytes:\n%s", setting, got)
			}
		}
	}
}

func TestDockerProviderTakesWhatItApplies(t *testing.T) {
	cluster := hook.Cluster{Machine: dockerMachines[0], Values: hook.Values{
		"ntp": "{}", "users": "[{name: default}]", "kubelet": "{maxPods: 50, failSwapOn: false, imageGCHighThresholdPercent: 100}",
		"node": "{sysctls: {net.nf_conntrack_max: '1000'}}", "nodeSetup": "{files: [{path: /a, content: a, owner: nobody}]}",
	}}
	cluster.Unwarned(t)
	cluster.Ignition, cluster.Values = true, hook.Values{"kubelet": "{evictionHard: {memory.available: 1Gi}}"}
	cluster.Unwarned(t)
}
