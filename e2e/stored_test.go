package e2e

import (
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/testutil/fixture"
)

// Cluster API validates all variables on every update, also on those that pause a Cluster or remove its finalizer.
func TestAStoredClusterCanBePausedAndDeleted(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.RequireGarbageCollector()
	const offered = "ntp,kubelet,users,registries,workloadSecrets,kubeconfig"
	class := ns.CreateClass(fixture.Class{Settings: map[string]string{
		"variables": offered + ",proxy", "pack": "variables: [{name: size, schema: {type: integer}}]",
	}})
	limited := ns.CreateCluster(fixture.Cluster{Name: "limited", Variables: fixture.Variables{
		"ntp": "{servers: [a]}", "kubelet": "{podPidsLimit: 2000}", "users": "[{name: ops}]", "registries": "{pullSecretName: old}",
		"workloadSecrets": "[{secretName: old}]", "kubeconfig": "{metadata: {labels: {old: a}}}",
	}})
	narrowed := ns.CreateCluster(fixture.Cluster{
		Name: "narrowed", Variables: fixture.Variables{"size": "500"}, MachineDeployments: map[string]fixture.Variables{"md-0": {"proxy": "{http: 'http://proxy'}"}},
	})

	ns.Update(class, func() {
		class.Spec.Patches[0].External.Settings = map[string]string{
			"variables": offered, "locked": "ntp", "secretNames": "new", "kubeconfigMetadataKeys": "new",
			"pack": `
variables: [{name: size, schema: {type: integer, maximum: 100}}]
values: [{name: base, enforce: true, set: {kubelet: {podPidsLimit: 4096}, users: [{name: ops, shell: /bin/sh}]}}]`,
		}
	})
	ns.WaitClassReady(class.Name)
	waitFailure(t, ns, limited, clusterv1.ClusterTopologyReconciledCondition, "ntp: is locked")

	// The API server still refuses an edit that breaks a rule.
	for name, edit := range map[string]struct{ value, refusal string }{
		"ntp":        {"{servers: [b]}", "ntp is locked"},
		"kubelet":    {"{podPidsLimit: 3000}", "kubelet.podPidsLimit is enforced by entry base"},
		"registries": {"{pullSecretName: other}", "registries.pullSecretName names a Secret that the class's secretNames setting does not allow"},
		"kubeconfig": {"{metadata: {labels: {other: a}}}", "kubeconfigMetadataKeys setting does not allow"},
	} {
		edited := limited.DeepCopy()
		fixture.Must(t, wantError(ns.TryUpdate(edited, func() {
			edited.Spec.Topology.Variables = fixture.Variables{name: edit.value}.List()
		}), edit.refusal))
	}
	for _, paused := range []bool{true, false} {
		ns.Update(limited, func() { limited.Spec.Paused = &paused })
	}

	for _, cluster := range []*clusterv1.Cluster{limited, narrowed} {
		fixture.Must(t, ns.Client.Delete(t.Context(), cluster))
	}
	for _, cluster := range []*clusterv1.Cluster{limited, narrowed} {
		waitClusterGone(t, ns, cluster.Name)
	}
}
