package pack_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

func TestValueReplacesItsFieldAndNothingBesideIt(t *testing.T) {
	for name, tc := range map[string]struct{ entry, value, template, want string }{
		"a field":                   {"sets: [machines.flavor]", "large", "{flavor: small, unknown: 1}", "{flavor: large, unknown: 1}"},
		"missing parents":           {"sets: [machines.image.filter.name]", "a", "{}", "{image: {filter: {name: a}}}"},
		"an object, whole":          {"sets: [machines.image]", "{filter: {name: a}}", "{image: {id: b}}", "{image: {filter: {name: a}}}"},
		"the whole spec":            {"sets: [machines]", "{flavor: large}", "{flavor: small, spot: true}", "{flavor: large}"},
		"the empty string":          {"sets: [machines.sshKeyName]", `""`, "{sshKeyName: a}", `{sshKeyName: ""}`},
		"zero":                      {"sets: [machines.memoryMiB]", "0", "{memoryMiB: 4}", "{memoryMiB: 0}"},
		"false":                     {"sets: [machines.spot]", "false", "{}", "{spot: false}"},
		"the empty list":            {"sets: [machines.tags]", "[]", "{tags: [a]}", "{tags: []}"},
		"the empty object":          {"sets: [machines.labels]", "{}", "{labels: {a: b}}", "{labels: {}}"},
		"a large integer":           {"sets: [machines.memoryMiB]", "9007199254740988", "{}", "{memoryMiB: 9007199254740988}"},
		"an item":                   {`sets: ["machines.network.ports[1].mtu"]`, "9", "{network: {ports: [{name: a}, {name: b}]}}", "{network: {ports: [{name: a}, {name: b, mtu: 9}]}}"},
		"the first item of no list": {`sets: ["machines.network.ports[0].name"]`, "a", "{}", "{network: {ports: [{name: a}]}}"},
		"a key with dots":           {`sets: ['machines.labels["a.b/c"]']`, "d", "{labels: {e: f}}", "{labels: {a.b/c: d, e: f}}"},
		"two fields":                {"sets: [machines.sshKeyName, machines.image.id]", "a", "{}", "{sshKeyName: a, image: {id: a}}"},
		"append":                    {"sets: [machines.tags], append: true", "[c, a, c]", "{tags: [b, a]}", "{tags: [b, a, c, c]}"},
		"append an item twice":      {"sets: [machines.tags, workers.tags], append: true", "[a, a]", "{tags: [a]}", "{tags: [a, a]}"},
		"append objects":            {"sets: [machines.network.ports], append: true", "[{name: a, mtu: 1}, {name: b}]", "{network: {ports: [{name: a, mtu: 1}]}}", "{network: {ports: [{name: a, mtu: 1}, {name: b}]}}"},
		"append to no list":         {"sets: [machines.tags], append: true", "[a]", "{}", "{tags: [a]}"},
		"append nothing":            {"sets: [machines.tags], append: true", "[]", "{}", "{}"},
		"fields":                    {"sets: [machines], fields: [flavor, spot, rootVolume.sizeGiB]", "{flavor: large, rootVolume: {sizeGiB: 9}}", "{spot: true, rootVolume: {type: ssd}}", "{flavor: large, spot: true, rootVolume: {type: ssd, sizeGiB: 9}}"},
		"all fields":                {`sets: [machines], fields: ["*"]`, "{rootVolume: {sizeGiB: 9}}", "{spot: true, rootVolume: {type: ssd}}", "{spot: true, rootVolume: {sizeGiB: 9}}"},
		"all keys of a map":         {`sets: [machines.labels], fields: ["*"]`, "{a: b}", "{labels: {c: d}}", "{labels: {a: b, c: d}}"},
		"no fields":                 {"sets: [machines.rootVolume], fields: [sizeGiB]", "{}", "{}", "{}"},
		"when is false":             {`sets: [machines.sshKeyName], when: "self != ''"`, `""`, "{sshKeyName: a}", "{sshKeyName: a}"},
		"value": {
			`sets: [machines.image], schema: {type: string}, value: "{'filter': {'name': self + '-' + version}}"`, "ubuntu", "{image: {id: a}}", "{image: {filter: {name: ubuntu-v1.34.1}}}",
		},
		"a literal of several types": {
			`sets: [machines.rootVolume], schema: {type: integer}, value: "{'sizeGiB': self * 2, 'type': 'ssd'}"`, "8", "{}", "{rootVolume: {sizeGiB: 16, type: ssd}}",
		},
		"text that looks like YAML": {`sets: [machines.image.id], value: "self + ''"`, `"a\"}\nspot: {{ .x }}"`, "{}", `{image: {id: "a\"}\nspot: {{ .x }}"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			c := withPack("[{name: v, "+tc.entry+"}]", nil)
			mustDiscover(t, c)
			c.Machine.Spec = tc.template
			if patched := c.Patch(t); len(patched.Changed) > 0 {
				t.Errorf("an unset variable patched %v", patched.Changed)
			}
			c.Values = hook.Values{"v": tc.value}
			expectSpecs(t, c.Patch(t), map[string]string{controlPlaneMachine: tc.want, workerMachine: tc.want, hook.Infrastructure: "{}"})
		})
	}
}

func TestTargetsAndOverrides(t *testing.T) {
	c := withPack(`
- {name: key, sets: [machines.sshKeyName]}
- {name: flavor, sets: [machines.flavor]}
- {name: controlPlaneFlavor, sets: [controlPlane.flavor]}
- {name: disk, sets: [workers.rootVolume.sizeGiB]}
- {name: gpuTags, sets: [gpu.tags]}
- {name: network.region, sets: [cluster.region], value: "self + '-' + version"}`, settings{"skipWorkerClasses": "gpu-windows"})
	c.Values = hook.Values{"key": "all", "flavor": "small", "controlPlaneFlavor": "large", "disk": "10", "gpuTags": "[gpu]", "network": "{region: north}"}
	c.Infrastructure.Version = "v1.35.0"
	c.ControlPlane.Overrides = hook.Values{"key": "own"}
	c.Pools = []hook.Template{
		{Name: "plain"},
		{Name: "big", Overrides: hook.Values{"disk": "20"}},
		{Name: "pool", MachinePool: true, WorkerClass: "gpu-windows", Overrides: hook.Values{"flavor": "large"}},
	}
	patched := c.Patch(t)
	expectSpecs(t, patched, map[string]string{
		hook.Infrastructure: "{region: north-v1.35.0}",
		controlPlaneMachine: "{sshKeyName: own, flavor: large}",
		"plain-machine":     "{sshKeyName: all, flavor: small, rootVolume: {sizeGiB: 10}}",
		"big-machine":       "{sshKeyName: all, flavor: small, rootVolume: {sizeGiB: 20}}",
		"pool-machine":      "{sshKeyName: all, flavor: large, rootVolume: {sizeGiB: 10}, tags: [gpu]}",
	})
	if len(patched.Outcome.Warnings) > 0 {
		t.Error(patched.Outcome.Warnings)
	}
}

// Pools share a patch only if they agree on all that an expression reads, however it reads it.
func TestExpressionsSeeEachPoolsOwnInputs(t *testing.T) {
	for expression, want := range map[string][3]string{
		"version":                                {"v1.33.0", "v1.34.1", "v1.34.1"},
		"builtin.machineDeployment.topologyName": {"a", "b", "c"},
		"builtin.?machineDeployment.topologyName.orValue('')":    {"a", "b", "c"},
		"dyn(builtin)['machine' + 'Deployment'].topologyName":    {"a", "b", "c"},
		"[builtin.machineDeployment].map(m, m.topologyName)[0]":  {"a", "b", "c"},
		"builtin.cluster.name + builtin.machineDeployment.class": {"testworker", "testworker", "testworker"},
		"vars.other":              {"cluster", "cluster", "own"},
		"dyn(vars)['oth' + 'er']": {"cluster", "cluster", "own"},
		"[{'typo': vars.other}].map(vars, vars.typo)[0]": {"cluster", "cluster", "own"},
		"vars.ntp.servers[0]":                            {"time", "time", "time"},
	} {
		t.Run(expression, func(t *testing.T) {
			c := withPack(fmt.Sprintf("[{name: other, schema: {type: string}}, {name: v, sets: [workers.image.id], value: %q}]", expression), settings{"variables": "ntp"})
			mustDiscover(t, c)
			c.Values = hook.Values{"v": "x", "other": "cluster", "ntp": "{servers: [time]}"}
			c.Pools = []hook.Template{{Name: "a", Version: "v1.33.0"}, {Name: "b"}, {Name: "c", Overrides: hook.Values{"other": "own"}}}
			spec := func(id string) string { return "{image: {id: " + id + "}}" }
			expectSpecs(t, c.Patch(t), map[string]string{"a-machine": spec(want[0]), "b-machine": spec(want[1]), "c-machine": spec(want[2])})
		})
	}
}

func TestOrderOfPacksVariablesAndBuiltins(t *testing.T) {
	const bootstrap = "targets: [{name: nodes, apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate}]\n"
	appends := func(name string) string {
		return fmt.Sprintf("{name: %s, schema: {type: array, items: {type: string}}, sets: [nodes.ntp.servers], append: true, default: [%[1]s]}", name)
	}
	installed := &hook.Installed{}
	installed.AddPack("fleet", bootstrap+"variables: ["+appends("fleet")+"]")
	installed.AddPack("class", bootstrap+"variables: ["+appends("first")+", "+appends("second")+`]
patches:
- name: patch
  definitions:
  - selector: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, matchResources: {machineDeploymentClass: {names: ["*"]}}}
    jsonPatches: [{op: add, path: /spec/template/spec/ntp/servers/-, value: patch}]`)
	c := hook.Cluster{
		Packs: variables.NewPacks(installed), Class: "ntp: {servers: [template]}", Values: hook.Values{"ntp": "{servers: [builtin, first]}"},
		Settings: settings{"fleetPacks": "fleet", "packs": "class, fleet", "pack": bootstrap + "variables: [" + appends("setting") + "]"},
	}
	expectSpecs(t, c.Patch(t), map[string]string{hook.Worker: "{ntp: {enabled: true, servers: [template, fleet, patch, first, second, setting, builtin]}}"})
}

func TestValueThatReachesNoTemplateIsAWarning(t *testing.T) {
	c := withPack(`
- {name: workerFlavor, sets: [workers.flavor]}
- {name: workerDisk, sets: [workers.rootVolume.sizeGiB], default: 50}
- {name: network.region, sets: [cluster.region]}
- {name: network.key, sets: [machines.sshKeyName]}
- {name: gpuKey, sets: [gpu.sshKeyName]}
- {name: unread, schema: {type: string}}`, settings{"values.gpuKey": "a"})
	c.Values = hook.Values{"workerFlavor": "large", "workerDisk": "50", "unread": "a", "network": "{region: a}"}
	c.ControlPlane.Overrides, c.Pools = hook.Values{"network": "{region: a, key: b}"}, []hook.Template{}
	outcome := c.Patch(t).Outcome
	if diff := cmp.Diff([]string{
		"[control plane] network.region: reaches no template here; VariablePack acme writes it to each DemoClusterTemplate",
		"unread: is read by no patch or expression that applies here",
		"workerFlavor: reaches no template here; VariablePack acme writes it to the workers' DemoMachineTemplate",
		"values.gpuKey is skipped: it reaches no template here; VariablePack acme writes it to the DemoMachineTemplate of workers of the class gpu-*",
	}, slices.Concat(outcome.Warnings, outcome.Skipped)); diff != "" {
		t.Error(diff)
	}
}

func TestTemplateInAnotherAPIVersionIsAnErrorEvenWithoutValues(t *testing.T) {
	c := withPack("[{name: flavor, sets: [machines.flavor]}]", nil)
	c.APIVersion = "v1beta1"
	c.Refused(t, "target machines is for DemoMachineTemplate in infrastructure.cluster.x-k8s.io/v1beta2", "names that kind in infrastructure.cluster.x-k8s.io/v1beta1")
}

func TestFailuresAtRunTimeNameThePlaceAndQuoteNoValue(t *testing.T) {
	for entry, message := range map[string]string{
		`sets: ["workers.tags[2]"]`:                            "workers.tags[2] cannot be set: the template's tags has 1 items",
		`sets: [workers.flavor.name]`:                          "the template's flavor is not an object",
		`sets: [workers.flavor], value: vars.unset`:            "value: unset is not set; the expression must test for that with has()",
		`sets: [workers.flavor], value: "{'a': 'b'}[self]"`:    "value: no such key",
		`sets: [workers.flavor], value: "string(int(self))"`:   "value: type conversion error from 'string' to 'int'",
		`sets: [workers.flavor], value: "url(self).getHost()"`: "value: URL parse error",
		`sets: [workers.flavor], value: "string(ip(self))"`:    "value: IP Address",
		`sets: [workers.flavor], value: "dyn(quantity('1'))"`:  "the result holds a value of the type",
		`sets: [workers.flavor], when: dyn(self)`:              "when: the result must be true or false",
		`sets: [workers.tags], value: dyn(self), append: true`: "append needs a list",
	} {
		t.Run(entry, func(t *testing.T) {
			c := withPack("[{name: unset, schema: {type: string}}, {name: v, schema: {type: string}, "+entry+"}]", nil)
			c.Values, c.Machine.Spec = hook.Values{"v": "hunter2"}, "{flavor: small, tags: [a]}"
			if got := c.Refused(t, "[MachineDeployment md-0] v: in VariablePack acme, ", message); strings.Contains(got, "hunter2") {
				t.Errorf("the message quotes the value: %s", got)
			}
		})
	}
}

func TestFieldsThatClusterAPIWouldIgnoreAreRefused(t *testing.T) {
	const spec = "targets: [{name: cp, apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate}]\nvariables: "
	withSpec(spec+"[{name: v, sets: [cp.replicas]}]", nil).Refused(t, "sets cp.replicas: Cluster API takes that field from the Cluster's topology")
	c := withSpec(spec+"[{name: v, sets: [cp.rollout]}]", nil)
	c.Values = hook.Values{"v": "{after: '2030-01-01T00:00:00Z'}"}
	c.Refused(t, "cp.rollout cannot be set: Cluster API takes that from the Cluster's topology")
	c.Values = hook.Values{"v": "{before: {certificatesExpiryDays: 9}}"}
	expectSpecs(t, c.Patch(t), map[string]string{hook.ControlPlane: "{kubeadmConfigSpec: {}, rollout: {before: {certificatesExpiryDays: 9}}}"})
}
