package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// throughTheEngine adds a last patch that matches nothing. Cluster API's engine then applies Capivara's patch itself,
// to all pools in one run, and on each side of a plan.
func (m text) throughTheEngine() text {
	return m.with("\n---\napiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: DemoClusterTemplate", `
  - name: later
    enabledIf: "false"
    definitions:
    - selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoClusterTemplate, matchResources: {infrastructureCluster: true}}
      jsonPatches: [{op: add, path: /spec/template/spec/never, value: 1}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DemoClusterTemplate`)
}

func withPools(files text, count int) text {
	var deployments, pools strings.Builder
	for i := range count {
		fmt.Fprintf(&deployments, "      - {class: worker, name: d-%d, replicas: 1, variables: {overrides: [{name: kubelet, value: {maxPods: %d}}]}}\n", i, 50+i%3)
		fmt.Fprintf(&pools, "      - {class: pooled, name: p-%d, replicas: 1}\n", i)
	}
	const first, second = "      - {class: worker, name: md-0", "      - {class: pooled, name: mp-0"
	return files.with(first, deployments.String()+first, second, pools.String()+second)
}

// withPatch gives the class a pack that patches every template of one kind.
func withPatch(files text, group, kind, resources, patch string) text {
	return files.with(settings, "settings: {packs: patches}").and(text(fmt.Sprintf(`apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata: {name: patches}
spec:
  patches:
  - name: one
    definitions:
    - selector: {apiVersion: %s.cluster.x-k8s.io/v1beta2, kind: %s, matchResources: %s}
      jsonPatches: [%s]`, group, kind, resources, patch)))
}

func TestObjectsAreTheSameWhetherOrNotCapivarasPatchPassesThroughTheEngine(t *testing.T) {
	plain := wholeFleet(t).with(
		moreVariables, variable("users", "[{name: ops, sshAuthorizedKeys: [ssh-ed25519 AAAAEXAMPLE]}]"),
		moreVariables, variable("proxy", `{https: "http://proxy.example.com:3128", apiServer: true}`),
		moreVariables, variable("kubelet", "{maxPods: 200}"))
	const add, machines = "{op: add, path: /spec/template/spec/", "{controlPlane: true, machineDeploymentClass: {names: [worker]}}"
	controlPlane := func(patch string) text {
		return withPatch(plain, "controlplane", "KubeadmControlPlaneTemplate", "{controlPlane: true}", patch)
	}
	for name, files := range map[string]text{
		"built-in variables": plain,
		"many pools":         withPools(plain, 45),
		"another extension":  withPools(plain, 25).with(morePatches, otherExtensionPatch, moreVariables, variable("theirs", "1")),
		"cluster":            withPatch(plain, "infrastructure", "DemoClusterTemplate", "{infrastructureCluster: true}", add+"controlPlaneEndpoint, value: {host: a, port: 0}}"),
		"machines":           withPatch(plain, "infrastructure", "DemoMachineTemplate", machines, add+"image, value: {id: 1, tags: {}}}"),
		"machine pool":       withPatch(plain, "infrastructure", "DemoMachinePoolTemplate", "{machinePoolClass: {names: [pooled]}}", add+"zones, value: [a]}"),
		"removal":            withPatch(plain, "infrastructure", "DemoMachineTemplate", machines, "{op: remove, path: /spec/template/spec/image}"),
		"labels":             withPatch(plain, "infrastructure", "DemoMachineTemplate", machines, "{op: add, path: /spec/template/metadata, value: {labels: {a: b}}}"),
		"renewal":            controlPlane(add + "rollout, value: {before: {certificatesExpiryDays: 30}}}"),
		"replicas":           controlPlane(add + "replicas, value: 5}"),
		"version":            controlPlane(add + "version, value: v1.33.0}"),
		"machine template":   controlPlane(add + "machineTemplate, value: {spec: {infrastructureRef: {name: other}}}}"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want, got := mustRender(t, files.throughTheEngine()), mustRender(t, files)
			if diff := cmp.Diff(printed(t, want), printed(t, got)) + cmp.Diff(want.Warnings, got.Warnings); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAPlanIsTheSameWhetherOrNotItsSidesShareWork(t *testing.T) {
	const otherConfig = "{apiVersion: runtime.cluster.x-k8s.io/v1beta2, kind: ExtensionConfig, metadata: {name: other}, spec: {settings: {a: one}}}"
	plain := withPools(wholeFleet(t), 11).with(morePatches, otherExtensionPatch).and(otherConfig)
	for name, edit := range map[string][]string{
		"settings":                 {settings, `settings: {values.users: "[{name: ops}]"}`},
		"inline patch":             {"path: /spec/template/spec/size", "path: /spec/template/spec/flavor"},
		"template":                 {"image: worker-1", "image: worker-2"},
		"class":                    {"nodeStartupTimeoutSeconds: 900", "nodeStartupTimeoutSeconds: 600"},
		"Cluster":                  {"name: mp-0, replicas: 5", "name: mp-0, replicas: 6"},
		"other extension's config": {"{a: one}", "{a: two}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			edited := plain.with(edit...)
			want, got := mustPlan(t, plain.throughTheEngine(), edited.throughTheEngine()), mustPlan(t, plain, edited)
			if diff := cmp.Diff(want.Clusters, got.Clusters); diff != "" || verdicts(got.Clusters[0]) == "" {
				t.Errorf("got %q and %s", verdicts(got.Clusters[0]), diff)
			}
		})
	}
}
