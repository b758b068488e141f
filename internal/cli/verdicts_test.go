package cli_test

import (
	"strings"
	"testing"
)

func controlPlanePatch(path, value string) string {
	return `  - name: extra
    definitions:
    - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
      jsonPatches: [{op: add, path: /spec/template/spec/kubeadmConfigSpec/` + path + `, value: ` + value + `}]
`
}

func demoMachineDefinition(field string) string {
	return `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: demomachinetemplates.infrastructure.cluster.x-k8s.io}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: DemoMachineTemplate}
  versions:
  - name: v1beta2
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {template: {type: object, properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {` + field + `}}}}}}
`
}

// Package e2e checks the common changes against the real controllers. These are the ones that it cannot set up.
func TestVerdictsFromFiles(t *testing.T) {
	const (
		md0      = "name: md-0, replicas: 2"
		deferred = md0 + `, metadata: {annotations: {topology.cluster.x-k8s.io/defer-upgrade: ""}}`
		held     = md0 + `, metadata: {annotations: {topology.cluster.x-k8s.io/hold-upgrade-sequence: ""}}`
	)
	definition := func(field string) []string { return []string{moreVariables, demoMachineDefinition(field)} }
	rolloutAfter := func(year string) []string {
		field := ", rollout: {after: '" + year + "-01-01T00:00:00Z'}"
		return []string{md0, md0 + field, "{replicas: 1}", "{replicas: 1" + field + "}"}
	}
	hosted := []string{"KubeadmControlPlaneTemplate", "HostedControlPlaneTemplate", "    - name: controlPlaneImages\n      value: {coreDNS: {tag: v1.12.1}}\n", ""}
	offerArgoCD := []string{settings, `settings: {variables: "default,argoCD"}`}
	joinOnly := controlPlanePatch("joinConfiguration", "{skipPhases: [preflight]}")

	for name, test := range map[string]struct {
		// both edits the two sides, and change the second.
		both, change []string
		want, reason string
	}{
		"nothing":              {},
		"version without a v":  {change: []string{"version: v1.34.1", "version: 1.34.1"}},
		"default written out":  {change: []string{moreVariables, variable("size", "small")}},
		"class's new default":  {change: []string{"default: small", "default: large"}},
		"kubeadm's own format": {change: []string{"[echo worker]", "[echo worker]\n      format: cloud-config"}},
		"autoscaler takes over": {
			change: []string{md0, "name: md-0"},
			want:   "Cluster in-place",
		},
		"new version": {
			change: []string{"v1.34.1", "v1.35.0"},
			want:   "Cluster in-place, ControlPlane rollout 1, md-0 rollout 2, md-1 rollout 4, mp-0 rollout 5",
		},
		"two minor versions": {
			change: []string{"v1.34.1", "v1.36.0"},
			want:   "Cluster blocked", reason: "version cannot be increased",
		},
		"two minor versions by the class's steps": {
			both:   []string{"  variables:\n  - name: size", "  kubernetesVersions: [v1.34.1, v1.35.0, v1.36.0]\n  variables:\n  - name: size"},
			change: []string{"version: v1.34.1", "version: v1.36.0"},
			want:   "Cluster in-place, ControlPlane rollout 1, md-0 rollout 2, md-1 rollout 4, mp-0 rollout 5",
		},
		"deferred pool": {
			change: []string{md0, deferred, "v1.34.1", "v1.34.2"},
			want:   "Cluster in-place, ControlPlane rollout 1, md-1 rollout 4, mp-0 rollout 5", reason: "stays at v1.34.1",
		},
		"held sequence": {
			change: []string{md0, held, "v1.34.1", "v1.34.2"},
			want:   "Cluster in-place, ControlPlane rollout 1, mp-0 rollout 5", reason: "hold-upgrade-sequence",
		},
		"pool that is no longer deferred": {
			both: []string{md0, deferred}, change: []string{deferred, md0},
			want: "Cluster in-place, md-0 unknown", reason: "may have kept it at an older version",
		},
		"scheduled rollouts": {
			change: rolloutAfter("2999"),
			want:   "Cluster in-place, ControlPlane rollout 1, md-0 rollout 2", reason: "before 2999-01-01",
		},
		"rollouts brought forward": {
			both: rolloutAfter("2999"), change: []string{"2999-", "2025-"},
			want: "Cluster in-place, ControlPlane rollout 1, md-0 rollout 2", reason: "before 2025-01-01",
		},
		"rollouts brought forward, but still to come": {
			both: rolloutAfter("2999"), change: []string{"2999-", "2998-"},
			want: "Cluster in-place, ControlPlane rollout 1, md-0 rollout 2", reason: "before 2998-01-01",
		},
		"rollouts repeated": {
			both: rolloutAfter("2024"), change: []string{"2024-", "2025-"},
			want: "Cluster in-place, ControlPlane rollout 1, md-0 rollout 2",
		},
		"past rollouts moved further back": {
			both: rolloutAfter("2025"), change: []string{"2025-", "2024-"},
			want: "Cluster in-place, ControlPlane in-place, md-0 in-place",
		},
		"rollouts called off": {
			both: rolloutAfter("2999"), change: []string{", rollout: {after: '2999-01-01T00:00:00Z'}", ""},
			want: "Cluster in-place, ControlPlane in-place, md-0 in-place",
		},
		"edit beside scheduled rollouts": {
			both: rolloutAfter("2999"), change: []string{"replicas: 1,", "replicas: 3,", "replicas: 2,", "replicas: 3,"},
			want: "Cluster in-place, ControlPlane in-place, md-0 in-place",
		},
		"edited Cluster under a new default": {
			change: []string{"default: small", "default: large", "replicas: 2", "replicas: 3"},
			want:   "Cluster in-place, md-0 in-place", reason: "client-side apply would replace it",
		},
		"own value given up for a new default": {
			both: []string{moreVariables, variable("size", "small")}, change: []string{"default: small", "default: large", variable("size", "small"), ""},
			want: "Cluster in-place, ControlPlane rollout 1, md-0 rollout 2, md-1 rollout 4",
		},
		"OnDelete": {
			both: []string{md0, md0 + ", rollout: {strategy: {type: OnDelete}}"}, change: []string{"echo worker", "echo hello"},
			want: "md-0 rollout 2, md-1 rollout 4", reason: "only when it is deleted",
		},
		"join of the only machine": {
			change: []string{morePatches, joinOnly},
			want:   "ControlPlane unknown", reason: "only the live Machines show",
		},
		"join of three machines": {
			both: []string{"{replicas: 1}", "{replicas: 3}"}, change: []string{morePatches, joinOnly},
			want: "ControlPlane rollout 3",
		},
		"misspelt field from a patch": {
			change: []string{morePatches, controlPlanePatch("verbosty", "2"), "echo worker", "echo hello"},
			want:   "ControlPlane blocked, md-0 blocked, md-1 blocked", reason: `verbosty: unknown field; the nearest is "verbosity"`,
		},
		"empty list from a patch": {
			change: []string{morePatches, controlPlanePatch("files", "[]")},
			want:   "ControlPlane blocked", reason: "refuses an empty value",
		},
		"empty object in a template": {
			change: []string{"[echo worker]", "[echo worker]\n      joinConfiguration: {}"},
			want:   "Cluster blocked", reason: "KubeadmConfigTemplate default/shop-worker: spec.template.spec.joinConfiguration",
		},
		"failing patch": {
			change: []string{morePatches, controlPlanePatch("no/parent", "2")},
			want:   "Cluster blocked", reason: `patch "extra"`,
		},
		"another provider's control plane": {
			both: hosted, change: []string{"echo control plane", "echo hello"},
			want: "ControlPlane unknown", reason: "most providers' webhooks refuse",
		},
		"replicas of another provider's control plane": {
			both: hosted, change: []string{"{replicas: 1}", "{replicas: 3}"},
			want: "Cluster in-place, ControlPlane in-place",
		},
		"provider's new API version": {
			change: []string{"v1beta2, kind: DemoMachinePoolTemplate", "v1, kind: DemoMachinePoolTemplate", "v1beta2\nkind: DemoMachinePoolTemplate", "v1\nkind: DemoMachinePoolTemplate"},
			want:   "mp-0 unknown", reason: "only its provider can convert",
		},
		"kubeadm's other API version": {
			change: []string{"v1beta2, kind: KubeadmConfigTemplate", "v1beta1, kind: KubeadmConfigTemplate", "v1beta2, kind: KubeadmControlPlaneTemplate", "v1beta1, kind: KubeadmControlPlaneTemplate"},
		},
		"default from a definition": {both: definition("zone: {type: string, default: a}"), change: []string{"image: worker-1", "zone: a, image: worker-1"}},
		"limit from a definition": {
			both: definition("size: {type: string, enum: [small]}"), change: []string{"- name: ntp", "- {name: size, value: large}\n    - name: ntp"},
			want: "Cluster in-place, ControlPlane blocked, md-0 blocked, md-1 blocked", reason: `spec.template.spec.size: Unsupported value: "large"`,
		},
		"another extension, untouched": {both: []string{morePatches, otherExtensionPatch}, reason: "patch other belongs to another extension"},
		"another extension's override": {
			both: []string{morePatches, otherExtensionPatch}, change: []string{md0, md0 + ", variables: {overrides: [{name: theirs, value: 1}]}"},
			want: "Cluster in-place, md-0 unknown", reason: "that extension's patch is not run",
		},
		"a patch that may need another extension": {
			change: []string{morePatches, otherExtensionPatch + controlPlanePatch("no/parent", "2")},
			want:   "Cluster unknown", reason: "another extension's patch is not run",
		},
		"rule on the old value": {
			both:   []string{"default: small}", "default: small, x-kubernetes-validations: [{rule: self == oldSelf, message: is fixed}]}"},
			change: []string{moreVariables, variable("size", "large")},
			want:   "Cluster blocked", reason: "is fixed",
		},
		"fixed Cluster": {
			both: []string{moreVariables, variable("size", "huge")}, change: []string{"huge", "small"},
			want:   "Cluster in-place, Infrastructure unknown, ControlPlane unknown, md-0 unknown, md-1 unknown, mp-0 unknown",
			reason: "the state before the change cannot be generated",
		},
		"new Cluster": {
			change: []string{"name: prod", "name: stage"},
			want:   "Cluster create, Infrastructure create, ControlPlane create 1, md-0 create 2, md-1 create 4, mp-0 create 5",
		},
		"label that the kubeconfig copies": {
			both: []string{moreVariables, variable("kubeconfig", "{fromCluster: {labels: [env]}}")}, change: []string{"env: prod", "env: live"},
			want: "Cluster in-place, Kubeconfig in-place",
		},
		"registration with Argo CD": {
			both: offerArgoCD, change: []string{moreVariables, variable("argoCD", "{enabled: true}")},
			want: "Cluster in-place, ArgoCD create",
		},
		"project in Argo CD": {
			both: append(offerArgoCD, moreVariables, variable("argoCD", "{project: one}")), change: []string{"project: one", "project: two"},
			want: "Cluster in-place, ArgoCD in-place",
		},
		"label that Argo CD selects by": {
			both: append(offerArgoCD, moreVariables, variable("argoCD", "{fromCluster: {labels: [env]}}")), change: []string{"env: prod", "env: live"},
			want: "Cluster in-place, ArgoCD in-place", reason: "no longer selects the cluster",
		},
		"leaving Argo CD": {
			both: append(offerArgoCD, moreVariables, variable("argoCD", "{project: one}")), change: []string{"project: one", "project: one, enabled: false"},
			want: "Cluster in-place, ArgoCD delete", reason: "ApplicationSets delete the Applications",
		},
		"deliveries": {
			both:   []string{moreVariables, variable("workloadSecrets", "[{secretName: a, target: {namespace: x, name: a}}, {secretName: b, target: {namespace: x, name: b}}]")},
			change: []string{"secretName: a", "keys: [token], secretName: a", "name: b}", "name: c}"},
			want:   "Cluster in-place, x/a in-place, x/b delete, x/c create", reason: "the copy in the workload cluster stays",
		},
		"namespace that the ExtensionConfig leaves out": {
			change: []string{moreVariables, "---\n" + string(extensionConfig("{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: other}}}"))},
			want:   "Cluster blocked", reason: "leaves out namespace default",
		},
		"misspelt handler": {
			change: []string{"generate-patches.capivara", "generate-patch.capivara"},
			want:   "Cluster blocked", reason: "is generate-patches",
		},
		"paused": {
			change: []string{"  topology:", "  paused: true\n  topology:", "echo worker", "echo hello"},
			want:   "Cluster in-place, md-0 rollout 2, md-1 rollout 4", reason: "when it is resumed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			before := wholeFleet(t).with(test.both...)
			result := mustPlan(t, before, before.with(test.change...))
			if got := verdicts(result.Clusters[len(result.Clusters)-1]); got != test.want || !strings.Contains(reasons(result), test.reason) {
				t.Errorf("got  %s\nwant %s\nwith a reason %q among:\n%s", got, test.want, test.reason, reasons(result))
			}
		})
	}
}
