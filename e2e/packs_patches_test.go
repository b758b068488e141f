package e2e

import (
	"slices"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/testutil/fixture"
)

// faultyPack adds a command, after it has gone wrong in the way that the Cluster chooses.
const faultyPack = `
variables: [{name: outcome, schema: {type: string}}]
patches:
- name: command
  definitions:
  - selector: &workers {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, matchResources: {machineDeploymentClass: {names: [worker]}}}
    jsonPatches:
    - op: add
      path: /spec/template/spec/postKubeadmCommands
      valueFrom:
        template: |
          {{ if eq .outcome "template-fails" }}{{ fail "choose another outcome" }}{{ end }}
          {{ if eq .outcome "template-panics" }}{{ div 1 0 }}{{ end }}
          {{ if eq .outcome "template-loops" }}{{ range 99999999999 }}{{ $_ := repeat 9999 "a" }}{{ end }}{{ end }}
          - echo {{ .outcome }}
`

func TestAPatchOfAPackThatFailsOrPanicsFailsOnlyThatCall(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	fixture.CreatePack(t, ns.APIServer, ns.Name, faultyPack)
	ns.CreateClass(fixture.Class{Extension: ns.NewExtensionConfig(nil).Name, Variables: "none", Settings: map[string]string{"packs": ns.Name}})
	wantCommand := func(cluster *clusterv1.Cluster, want string) {
		t.Helper()
		ns.WaitReconciled(cluster.Name)
		if got := ns.BootstrapTemplate(cluster, "md-0").Spec.Template.Spec.PostKubeadmCommands; !slices.Equal(got, []string{want}) {
			t.Fatalf("%s has the commands %q, want %q", cluster.Name, got, want)
		}
	}
	create := func(name string) *clusterv1.Cluster {
		return ns.CreateCluster(fixture.Cluster{Name: name, Variables: fixture.Variables{"outcome": "start"}, MachineDeployments: map[string]fixture.Variables{"md-0": nil}})
	}
	faulty, healthy := create("faulty"), create("healthy")

	for _, test := range []struct{ outcome, patch, message string }{
		{"template-fails", "command", "choose another outcome"},
		{"template-panics", "command", "integer divide by zero"},
		{"template-loops", "command", "the template exceeds its cost limit"},
	} {
		before := ns.BootstrapTemplate(faulty, "md-0").Name
		ns.SetVariables(faulty, fixture.Variables{"outcome": test.outcome})
		waitFailure(t, ns, faulty, clusterv1.ClusterTopologyReconciledCondition, test.message)
		waitFailure(t, ns, faulty, clusterv1.ClusterTopologyReconciledCondition, "VariablePack "+ns.Name+": patch "+test.patch+": ")

		ns.SetVariables(healthy, fixture.Variables{"outcome": "after-" + test.outcome})
		wantCommand(healthy, "echo after-"+test.outcome)
		if now := ns.BootstrapTemplate(faulty, "md-0").Name; now != before {
			t.Errorf("%s: the template %s was replaced by %s", test.outcome, before, now)
		}
	}
	ns.SetVariables(faulty, fixture.Variables{"outcome": "corrected"})
	wantCommand(faulty, "echo corrected")
}
