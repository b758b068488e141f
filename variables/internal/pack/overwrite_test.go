package pack_test

import (
	"slices"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

func TestNoOtherVariableOverwritesAnEnforcedOne(t *testing.T) {
	const (
		size     = "sets: [workers.rootVolume.sizeGiB]"
		volume   = "sets: [workers.rootVolume]"
		labels   = "sets: [workers.labels]"
		tags     = "sets: [workers.tags]"
		appended = tags + ", append: true"
		ports    = `sets: ["workers.network.ports[0].name"]`
	)
	// field and destination are empty if the call succeeds.
	for _, tc := range []struct{ name, first, enforced, second, given, field, destination, spec string }{
		{"the same field", size, "100", size, "20", "first", "rootVolume.sizeGiB", ""},
		{"the same value", size, "100", size, "100", "", "", "rootVolume: {sizeGiB: 100}"},
		{"one of fields", size, "100", "sets: [workers], fields: [rootVolume.sizeGiB]", "{rootVolume: {sizeGiB: 20}}", "first", "rootVolume.sizeGiB", ""},
		{"the parent", labels, "{a: b}", "sets: [workers], fields: [labels]", "{labels: {c: d}}", "first.a", "labels.a", ""},
		{"a parent that keeps it", size, "100", volume, "{sizeGiB: 100, type: ssd}", "", "", "rootVolume: {sizeGiB: 100, type: ssd}"},
		{"a child", volume, "{sizeGiB: 100, type: ssd}", size, "20", "first.sizeGiB", "rootVolume.sizeGiB", ""},
		{"a child beside it", labels, "{a: b}", "sets: [workers.labels.c]", "d", "", "", "labels: {a: b, c: d}"},
		{"enforced fields", volume + `, fields: ["*"]`, "{sizeGiB: 100, type: ssd}", size, "20", "first.sizeGiB", "rootVolume.sizeGiB", ""},
		{"an expression's result", size + ", value: self * 2, schema: {type: integer}", "50", size, "50", "first", "rootVolume.sizeGiB", ""},
		{"an item by its index", ports, "a", "sets: [workers.network.ports]", "[{name: b}, {name: a}]", "first", "network.ports[0].name", ""},
		{"adding to a whole list", tags, "[a]", appended, "[b]", "first", "tags", ""},
		{"adding to items", appended, "[a]", appended, "[b]", "", "", "tags: [a, b]"},
		{"dropping an item", appended, "[a, b]", tags, "[a]", "first", "tags", ""},
		{"reversing items", appended, "[a, b]", tags, "[b, a]", "first", "tags", ""},
		{"keeping items", appended, "[a, b]", tags, "[a, c, b]", "", "", "tags: [a, c, b]"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			first, second := "{name: first, "+tc.first+"}", "{name: second, "+tc.second
			values := "\nvalues: [{name: base, enforce: true, set: {first: " + tc.enforced + "}}]"
			onePack := withPack("["+first+", "+second+"}]"+values, nil)
			byCluster, own := onePack, hook.Values{"second": tc.given}
			byCluster.Values = own
			byDefault := withPack("["+first+"]"+values, settings{"pack": targets + "variables: [" + second + ", default: " + tc.given + "}]"})
			for _, way := range []struct {
				hook.Cluster
				pack string
			}{{byCluster, "VariablePack acme"}, {withOverride(onePack, own), "VariablePack acme"}, {byDefault, "setting pack"}} {
				if tc.field == "" {
					expectSpecs(t, way.Patch(t), map[string]string{workerMachine: tc.spec})
					continue
				}
				way.Refused(t, tc.field+": is enforced by entry base of VariablePack acme, and the variable second of "+way.pack+" overwrites it in workers."+tc.destination+";")
			}
		})
	}
}

func TestOnlyTheEnforcedFieldsOfAVariableAreKept(t *testing.T) {
	c := withPack(`
- {name: early, sets: [workers.labels.a], default: early}
- {name: machine.labels, sets: [workers.labels]}
- {name: late, sets: [workers.labels.b]}
values: [{name: base, enforce: true, set: {machine: {labels: {a: enforced}}}}]`, nil)
	c.Values = hook.Values{"machine": "{labels: {b: own}}"}
	expectSpecs(t, withOverride(c, hook.Values{"late": "late"}).Patch(t), map[string]string{workerMachine: "labels: {a: enforced, b: late}"})
}

func TestALaterPacksPatchCannotOverwriteAnEnforcedVariable(t *testing.T) {
	installed := demoProvider()
	installed.AddPack("acme", targets+machineVariables+"values: [{name: base, enforce: true, set: {flavor: small}}]")
	installed.AddPack("team", `
patches:
- name: grow
  definitions:
  - selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, matchResources: {controlPlane: true}}
    jsonPatches: [{op: add, path: /spec/template/spec/flavor, value: large}]`)
	c := hook.Cluster{Packs: variables.NewPacks(installed), Settings: settings{"packs": "acme,team"}, Machine: hook.Template{Spec: "{}"}}
	c.Refused(t, "flavor: is enforced by entry base of VariablePack acme, and the patch grow of VariablePack team overwrites it in machines.flavor;")
}

func TestAnEnforcedValueThatWhenTurnsOffIsReportedAsSkipped(t *testing.T) {
	c := withPack(`
- {name: tune, schema: {type: boolean}}
- {name: flavor, sets: [workers.flavor], when: "!has(vars.tune) || vars.tune"}
values: [{name: base, enforce: true, set: {flavor: large}}]`, nil)
	explanation, _, err := explain(withOverride(c, hook.Values{"tune": "false"}))
	if err != nil {
		t.Fatal(err)
	}
	want := "[MachineDeployment md-0] flavor (enforced by entry base of VariablePack acme) is skipped: the when of the variable flavor is false, or its value is null"
	if !slices.Equal(explanation.Skipped, []string{want}) {
		t.Errorf("got %q", explanation.Skipped)
	}
}

func TestNoBuiltinVariableOverwritesAnEnforcedOne(t *testing.T) {
	c := hook.Cluster{Settings: settings{"variables": "default,extraArgs", "variablePrefix": "acme", "pack": `
targets: [{name: controlPlane, apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate}]
variables:
- {name: repository, sets: [controlPlane.kubeadmConfigSpec.clusterConfiguration.imageRepository]}
- {name: flags, sets: [controlPlane.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs], append: true}
values: [{name: base, enforce: true, set: {repository: r.example.com/k8s, flags: [{name: profiling, value: "false"}]}}]`}}

	c.Values = hook.Values{"acmeNtp": "{servers: [a]}", "acmeExtraArgs": "{apiServer: {event-ttl: 2h}}", "acmeControlPlaneImages": "{repository: r.example.com/k8s}"}
	c.Patch(t)
	c.Values["acmeControlPlaneImages"] = "{repository: other.example.com}"
	c.Refused(t, "acmeRepository: is enforced by entry base of the setting pack, and the variable acmeControlPlaneImages overwrites it in controlPlane.kubeadmConfigSpec")
	c.Values = hook.Values{"acmeNtp": "{servers: [a]}", "acmeExtraArgs": "{apiServer: {profiling: 'true'}}"}
	c.Refused(t, "acmeFlags: is enforced by entry base of the setting pack, and the variable acmeExtraArgs overwrites it")
}
