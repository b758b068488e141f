package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

// runCapivara returns the standard output of a command that must succeed.
func runCapivara(t testing.TB, stdin string, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), fixture.CapivaraBinary(t), args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("capivara %s: %v: %s", strings.Join(args, " "), err, &stderr)
	}
	return stdout
}

func runPlan(t testing.TB, stdin string, args ...string) *plan.Plan {
	t.Helper()
	result := &plan.Plan{}
	fixture.Must(t, json.Unmarshal(runCapivara(t, stdin, append([]string{"plan", "-o", "json", "--fail-on="}, args...)...), result))
	return result
}

// planInput is for a plan that runs in process, because other tests cover the binary and each run of it checks the schemas again.
func planInput(t *testing.T, ns *fixture.Namespace, changes string) cli.Input {
	t.Helper()
	input := cli.Input{Namespace: ns.Name, ExtensionConfigs: []string{stack.ExtensionName, ns.Name}}
	if changes != "" {
		input.Files = []string{writeManifests(t, changes)}
	}
	return input
}

func planLive(t *testing.T, ns *fixture.Namespace, kubeconfig, changes string) *plan.Plan {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	fixture.Must(t, err)
	result, err := plan.Live(t.Context(), planInput(t, ns, changes), config, cli.OneNamespace)
	fixture.Must(t, err)
	return result
}

func planFiles(t *testing.T, ns *fixture.Namespace, before, changes string) *plan.Plan {
	t.Helper()
	result, err := plan.Files(t.Context(), planInput(t, ns, changes), []string{writeManifests(t, before)}, cli.OneNamespace)
	fixture.Must(t, err)
	return result
}

// verdictsByTarget is keyed by a pool's name, or else by the target's kind.
type verdictsByTarget map[string]plan.Verdict

func changedTargets(result *plan.Plan) verdictsByTarget {
	verdicts := verdictsByTarget{}
	for _, cluster := range result.Clusters {
		for _, target := range cluster.Targets {
			if target.Name == cluster.Name {
				target.Name = target.Kind
			}
			if target.Verdict != plan.Unchanged {
				verdicts[target.Name] = target.Verdict
			}
		}
	}
	return verdicts
}

// plannerKubeconfig is for the namespace, and has the role that the guide gives a pipeline. That role can write
// nothing and read no Secret, and a plan fails on any request that is refused, except optional cluster-scoped reads.
func plannerKubeconfig(t *testing.T, ns *fixture.Namespace) string {
	t.Helper()
	role, err := stack.Decode([]byte(blockWith(t, codeBlocks(t, "docs/plan.md", "yaml"), "apiVersion: rbac")))
	fixture.Must(t, err)
	fixture.Must(t, ns.Apply(t.Context(), role...))
	return kubeconfigWithRole(t, ns, "planner", role[0].GetName())
}

// kubeconfigWithRole makes a ServiceAccount and binds the ClusterRole to it everywhere.
func kubeconfigWithRole(t *testing.T, ns *fixture.Namespace, name, role string) string {
	t.Helper()
	ns.Create(&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}})
	fixture.Must(t, ns.Client.Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: ns.Name + "-" + name},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: ns.Name, Name: name}},
	}))
	token, err := ns.Token(t.Context(), ns.Name, name)
	fixture.Must(t, err)
	path, err := ns.WriteKubeconfig(&clientcmdapi.AuthInfo{Token: token}, ns.Name)
	fixture.Must(t, err)
	return path
}

// shopFiles are a class with every kind of pool, its templates, and last its Cluster, prod.
func shopFiles(t testing.TB) string {
	t.Helper()
	var documents []string
	for _, name := range []string{"class.yaml", "cluster.yaml"} {
		data, err := os.ReadFile(filepath.Join(testprogram.Root(), "internal", "cli", "testdata", "fleet", name))
		fixture.Must(t, err)
		documents = append(documents, string(data))
	}
	return strings.Join(documents, "---\n")
}

// leanShopFiles offer few variables, since a class with all the schemas is costly for the servers to pass around.
func leanShopFiles(t testing.TB) string {
	t.Helper()
	const offered = "ntp,users,proxy,apiServer,kubeconfig,certificateRenewal,controlPlaneImages"
	return edited(t, shopFiles(t), shopSettings, "settings:\n        variables: "+offered+"\n        "+shopSettings)
}

func startShop(ns *fixture.Namespace, files string) *clusterv1.Cluster {
	class, cluster := splitShop(files)
	ns.ApplyYAML(class)
	ns.WaitClassReady("shop")
	ns.ApplyYAML(cluster)
	return ns.WaitReconciled("prod")
}

// provisionShop starts the Cluster of the files, and waits until its control plane has a Machine.
func provisionShop(t *testing.T, ns *fixture.Namespace, files string) (*shop, *clusterv1.Cluster) {
	t.Helper()
	cluster := startShop(ns, files)
	ns.Provision(cluster)
	ns.UserData(cluster)
	return &shop{kubeconfig: plannerKubeconfig(t, ns), files: files, running: observeShop(t, ns)}, cluster
}

// splitShop returns the documents before the Cluster, and the Cluster.
func splitShop(files string) (class, cluster string) {
	last := strings.LastIndex(files, "---\n")
	return files[:last], files[last:]
}

// edited replaces each old text with the new one after it.
func edited(t testing.TB, files string, pairs ...string) string {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(files, pair[0]) {
			t.Fatalf("the manifests have no %q", pair[0])
		}
		files = strings.ReplaceAll(files, pair[0], pair[1])
	}
	return files
}

// editedDocuments returns what a user would pass to -f: only the documents that differ.
func editedDocuments(before, after string) string {
	unchanged := strings.Split(before, "---\n")
	return strings.Join(slices.DeleteFunc(strings.Split(after, "---\n"), func(document string) bool {
		return slices.Contains(unchanged, document)
	}), "---\n")
}

func writeManifests(t testing.TB, manifests string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fleet.yaml")
	fixture.Must(t, os.WriteFile(path, []byte(manifests), 0o600))
	return path
}
