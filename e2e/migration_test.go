package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

func TestMigrationGuideRollsNothing(t *testing.T) {
	t.Parallel()
	guide, err := os.ReadFile(filepath.Join(testprogram.Root(), "docs", "migrating.md"))
	fixture.Must(t, err)
	_, guide, _ = bytes.Cut(guide, []byte("## Moving to a built-in variable"))
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(guide, -1)
	var inline clusterv1.ClusterClassSpec
	var oldValues, newValues []clusterv1.ClusterVariable
	for i, into := range []any{&inline, &oldValues, &newValues} {
		fixture.Must(t, yaml.UnmarshalStrict(blocks[i][1], into))
	}

	ns := fixture.NewNamespace(t)
	class := ns.CreateClass(fixture.Class{WithoutCapivara: true})
	editClass := func(variables []clusterv1.ClusterClassVariable, patches ...clusterv1.ClusterClassPatch) {
		ns.Update(class, func() { class.Spec.Variables, class.Spec.Patches = variables, patches })
		ns.WaitClassReady(class.Name)
	}
	editClass(inline.Variables, inline.Patches...)
	cluster := fixture.Cluster{MachineDeployments: map[string]fixture.Variables{"md": nil}}.Object()
	cluster.Spec.Topology.Variables = oldValues
	ns.Create(cluster)
	cluster = ns.WaitReconciled(cluster.Name)
	before := readOwned(t, ns, cluster)
	if servers := ns.BootstrapTemplate(cluster, "md").Spec.Template.Spec.NTP.Servers; len(servers) == 0 {
		t.Fatal("the guide's inline patch does nothing")
	}

	capivara := fixture.CapivaraPatch(stack.ExtensionName, map[string]string{"variables": "ntp,users"})
	editClass(inline.Variables, inline.Patches[0], capivara)
	ns.Update(cluster, func() { cluster.Spec.Topology.Variables = newValues })
	ns.WaitReconciled(cluster.Name)
	editClass(nil, capivara)
	// An edit that patches nothing, so that there is a reconcile under the last class to wait for.
	ns.SetVariables(cluster, fixture.Variables{"users": "[]"})
	ns.WaitReconciled(cluster.Name)
	if changed := before.changedIn(readOwned(t, ns, cluster)); len(changed) > 0 {
		t.Errorf("the migration changed %v", changed)
	}
}
