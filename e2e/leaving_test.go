package e2e

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

func TestLeavingGuideRollsNothing(t *testing.T) {
	t.Parallel()
	testprogram.Find(t, "jq")
	ns := fixture.NewNamespace(t)
	files := edited(t, leanShopFiles(t), "replicas: 4}", "replicas: 4, variables: {overrides: [{name: ntp, value: {servers: [other.example.com]}}]}}")
	cluster := startShop(ns, files)
	ns.Provision(cluster)
	ns.FirstMachine(cluster)
	before := generationsAfterReconcile(t, ns, cluster.Name)

	sh := shellIn(t, ns)
	sh.dir = t.TempDir()
	class, _ := splitShop(files)
	fixture.Must(t, os.CopyFS(sh.dir, fstest.MapFS{
		"files/class.yaml": {Data: []byte(class)},
		"leave.jq":         {Data: []byte(readFromRoot(t, "examples/leave/leave.jq"))},
	}))
	sh.follow(t, codeBlocks(t, "docs/leaving.md", "sh")...)

	after := generationsAfterReconcile(t, ns, cluster.Name)
	delete(before, "Cluster")
	delete(after, "Cluster")
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("the objects changed (-before +after):\n%s", diff)
	}
	cluster = ns.WaitReconciled(cluster.Name)
	if class := ns.WaitClassReady(cluster.Spec.Topology.ClassRef.Name); len(class.Spec.Patches)+len(class.Status.Variables) > 0 {
		t.Errorf("the Cluster's class %s still has patches or variables", class.Name)
	}
}
