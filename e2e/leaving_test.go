package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/tools/clientcmd"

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

	folder := t.TempDir()
	config, err := clientcmd.LoadFromFile(ns.Kubeconfig)
	fixture.Must(t, err)
	config.Contexts[config.CurrentContext].Namespace = ns.Name
	fixture.Must(t, clientcmd.WriteToFile(*config, filepath.Join(folder, "kubeconfig")))
	fixture.Must(t, os.Mkdir(filepath.Join(folder, "files"), 0o750))
	fixture.Must(t, os.WriteFile(filepath.Join(folder, "files", "class.yaml"), []byte(files[:strings.LastIndex(files, "---\n")]), 0o600))
	for name, target := range map[string]string{
		"leave.jq": filepath.Join(testprogram.Root(), "examples", "leave", "leave.jq"), "capivara": fixture.CapivaraBinary(t), "kubectl": testprogram.Find(t, "kubectl"),
	} {
		fixture.Must(t, os.Symlink(target, filepath.Join(folder, name)))
	}

	guide, err := os.ReadFile(filepath.Join(testprogram.Root(), "docs", "leaving.md"))
	fixture.Must(t, err)
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(guide, -1) {
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", string(block[1]))
		cmd.Dir, cmd.Env = folder, append(os.Environ(), "KUBECONFIG=kubeconfig", "HOME="+folder, "PATH="+folder+":"+os.Getenv("PATH"))
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v:\n%s", block[1], err, output)
		}
	}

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
