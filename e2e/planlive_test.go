package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
)

func wantVerdicts(t *testing.T, want verdictsByTarget, result *plan.Plan) {
	t.Helper()
	if diff := cmp.Diff(want, changedTargets(result)); diff != "" || len(result.Clusters) == 0 {
		t.Errorf("%s\n%+v", diff, result)
	}
}

// Cluster API adds a pool or takes a new version only once the control plane is up.
func TestPlanOfARunningCluster(t *testing.T) {
	t.Parallel()
	ns, files := fixture.NewNamespace(t), leanShopFiles(t)
	cluster, kubeconfig := startShop(ns, files), plannerKubeconfig(t, ns)
	upgrade := editedDocuments(files, edited(t, files, "v1.34.1", "v1.34.2"))
	wantVerdicts(t, verdictsByTarget{"Cluster": plan.Blocked}, runPlan(t, upgrade, "--kubeconfig", kubeconfig, "-f", "-"))
	if _, err := ns.Kubectl(upgrade, "apply", "--server-side", "--field-manager=e2e", "-f", "-"); !strings.Contains(fmt.Sprint(err), "provisioning") {
		t.Fatalf("an upgrade while provisioning gave %v", err)
	}

	workload := fixture.NewAPIServer(t)
	ns.ProvisionAt(cluster, workload)
	ns.UserData(cluster)
	machine := ns.FirstMachine(cluster)
	fixture.Must(t, ns.Boot(t.Context(), machine, workload))
	ns.WaitCondition(cluster, clusterv1.ClusterControlPlaneInitializedCondition, metav1.ConditionTrue)
	fixture.Eventually(t, "the control plane reports its version", func() error {
		//nolint:staticcheck // Cluster API 1.13 has only this field.
		if status := ns.KubeadmControlPlane(cluster).Status; status.Version == "" {
			return fmt.Errorf("its status is %+v", status)
		}
		return nil
	})
	s := &shop{kubeconfig: kubeconfig, files: files, running: observeShop(t, ns)}
	s.planAndApply(t, ns, plannedChange{
		edit: []string{"      machinePools:\n      - {", "      - {class: worker, name: md-2, replicas: 1}\n      machinePools:\n      - {"},
		want: verdictsByTarget{"md-2": plan.Create},
	})

	// The pools follow when the control plane has rolled, which takes real nodes.
	want := verdictsByTarget{"Cluster": plan.InPlace, "ControlPlane": plan.Rollout, "md-0": plan.Rollout, "md-1": plan.Rollout, "md-2": plan.Rollout, "mp-0": plan.Rollout}
	upgrade = editedDocuments(s.files, edited(t, s.files, "v1.34.1", "v1.34.2"))
	wantVerdicts(t, want, runPlan(t, upgrade, "--kubeconfig", kubeconfig, "-f", "-"))
	wantVerdicts(t, want, runPlan(t, upgrade, "--from", writeManifests(t, s.files), "-f", "-"))
	ns.ApplyYAML(upgrade)
	ns.WaitCondition(machine, clusterv1.MachineUpToDateCondition, metav1.ConditionFalse)
}

func TestPlanBeforeAnUpgradeShowsWhatAnotherBinaryMade(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	cluster := startShop(ns, edited(t, leanShopFiles(t), shopVariable("proxy", "{http: 'http://ops:SEKRIT@proxy.example.com:3128'}")...))
	kubeconfig := plannerKubeconfig(t, ns)

	// What other tools and providers' webhooks add is no change.
	controlPlane := ns.KubeadmControlPlane(cluster)
	ns.Update(controlPlane, func() { controlPlane.Labels["backup"] = "daily" })
	infrastructure, err := ns.Referent(t.Context(), ns.Name, cluster.Spec.InfrastructureRef)
	fixture.Must(t, err)
	ns.Update(infrastructure, func() { fixture.Must(t, unstructured.SetNestedField(infrastructure.Object, "a", "spec", "zone")) })
	wantVerdicts(t, verdictsByTarget{}, runPlan(t, "", "--kubeconfig", kubeconfig))

	// Stand in for an older binary, which wrote one more command. The pause keeps the real one from undoing that.
	ns.Update(cluster, func() { cluster.Spec.Paused = new(true) })
	ns.WaitCondition(cluster, clusterv1.PausedCondition, metav1.ConditionTrue)
	template := ns.BootstrapTemplate(cluster, "md-0")
	template.Spec.Template.Spec.PostKubeadmCommands = []string{"echo from an older release"}
	template.SetGroupVersionKind(clusterv1.GroupVersionBootstrap.WithKind("KubeadmConfigTemplate"))
	applyAsTopology(t, ns.APIServer, template)

	result := runPlan(t, "", "--kubeconfig", kubeconfig)
	wantVerdicts(t, verdictsByTarget{"md-0": plan.Rollout}, result)
	if got := fmt.Sprint(result); result.Summary.MachinesRolled != 2 || !strings.Contains(got, "older release") || strings.Contains(got, "SEKRIT") {
		t.Errorf("got %s", got)
	}
}

func TestPlanOfAClassCoversOtherNamespacesAsFarAsTheRoleAllows(t *testing.T) {
	t.Parallel()
	ns, tenant, files := fixture.NewNamespace(t), fixture.NewNamespace(t), leanShopFiles(t)
	startShop(ns, files)
	tenant.ApplyYAML(edited(t, files[strings.LastIndex(files, "---\n"):], "{name: shop}", "{name: shop, namespace: "+ns.Name+"}"))
	tenant.WaitReconciled("prod")
	change := editedDocuments(files, edited(t, files, "echo worker", "echo hello"))
	wantRolled := func(machines int, warning string, args ...string) {
		t.Helper()
		result := runPlan(t, change, append(args, "-f", "-")...)
		if result.Summary.MachinesRolled != machines || !strings.Contains(fmt.Sprint(result.Warnings), warning) {
			t.Errorf("%v: got %+v and warnings %v", args, result.Summary, result.Warnings)
		}
	}
	everywhere := plannerKubeconfig(t, ns)
	wantRolled(12, "", "--kubeconfig", everywhere)
	wantRolled(6, "only namespace "+ns.Name, "--kubeconfig", everywhere, "--context", "local", "-n", ns.Name)

	role := &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{Name: ns.Name},
		Rules:      []rbacv1.PolicyRule{{APIGroups: []string{"runtime.cluster.x-k8s.io"}, Resources: []string{"extensionconfigs"}, Verbs: []string{"get"}}},
	}
	fixture.Must(t, ns.Client.Create(t.Context(), role))
	ns.Create(&rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "tenant"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "capivara-plan"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: ns.Name, Name: "tenant"}},
	})
	wantRolled(6, "only namespace "+ns.Name, "--kubeconfig", kubeconfigWithRole(t, ns, "tenant", role.Name))
}

// applyAsTopology writes an object as the topology controller would.
func applyAsTopology(t testing.TB, server *stack.APIServer, object client.Object) {
	object.SetManagedFields(nil)
	object.SetResourceVersion("")
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	fixture.Must(t, err)
	fixture.Must(t, server.Client.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(&unstructured.Unstructured{Object: content}),
		client.FieldOwner("capi-topology"), client.ForceOwnership))
}

func TestPlanOfAClassWithV1Beta1Templates(t *testing.T) {
	t.Parallel()
	const sans = "    - {name: apiServer, value: {certSANs: [api.example.com]}}\n"
	files := edited(t, leanShopFiles(t), "v1beta2, kind: Kubeadm", "v1beta1, kind: Kubeadm", "v1beta2\nkind: Kubeadm", "v1beta1\nkind: Kubeadm",
		"[echo control plane]", "[echo control plane]\n        clusterConfiguration: {imageRepository: registry.example.com}", shopVariables, sans)
	ns := fixture.NewNamespace(t)
	cluster := startShop(ns, files)
	ns.Provision(cluster)
	s := &shop{kubeconfig: plannerKubeconfig(t, ns), files: files, running: observeShop(t, ns)}
	s.planAndApply(t, ns, plannedChange{edit: []string{sans, ""}, want: verdictsByTarget{"ControlPlane": plan.Blocked}, cause: `Invalid value: "null"`})
	s.planAndApply(t, ns, plannedChange{edit: []string{"v1beta1, kind: KubeadmConfigTemplate", "v1beta2, kind: KubeadmConfigTemplate"}, want: verdictsByTarget{}})
	s.planAndApply(t, ns, plannedChange{edit: []string{"api.example.com", "k8s.example.com"}, want: verdictsByTarget{"ControlPlane": plan.Rollout}})
}
