package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/variables"
)

func TestClassWithNoVariablesListsOurs(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	config := &runtimev1.ExtensionConfig{ObjectMeta: metav1.ObjectMeta{Name: stack.ExtensionName}}
	ns.WaitCondition(config, runtimev1.ExtensionConfigDiscoveredCondition, metav1.ConditionTrue)

	var got, want []string
	for _, variable := range ns.CreateClass(fixture.Class{}).Status.Variables {
		got = append(got, variable.Name)
	}
	for _, variable := range variables.Catalogue() {
		if !variable.OptIn {
			want = append(want, variable.Name)
		}
	}
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the class lists %v, want %v", got, want)
	}

	misspelt := ns.CreateClassNoWait(fixture.Class{Name: "misspelt", Variables: "ntp,user"})
	waitFailure(t, ns, misspelt, clusterv1.ClusterClassVariablesReadyCondition, `did you mean "users"`)
}

func TestBadValuesAreRefusedAtApply(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{})
	for _, tc := range []struct{ name, value, want string }{
		{"ntp", "{server: [time.example.com]}", `"server" field(s) are not specified`},
		{"ntp", "{servers: ['not a host']}", "must be a host name or an IP address"},
		{"users", `[{name: ops, sshAuthorizedKeys: ["one\ntwo"]}]`, "must be one key on one line; remove the line break"},
		{"kubeconfig", "{metadata: {labels: {team: 'a b'}}}", "must be a label value; use letters"},
		{"kubelet", "{imageMaximumGCAge: 2d}", "must be a duration such as 90s"},
		{"kubelet", "{evictionHard: {memory.available: '1e99999999'}}", "must be a quantity above zero"},
		{"kubelet", "{evictionSoft: {memory.available: '1E-99999999'}}", "must be a quantity above zero"},
		{"kubelet", "{reservedMemory: [{numaNode: 0, limits: {memory: '1e99999999'}}]}", "must be a quantity such as"},
		{"kubelet", "{cpuManagerPolicy: static}", "needs reserved CPU"},
		{"kubelet", "{memorySwap: {swapBehavior: LimitedSwap}}", "needs failSwapOn to be false"},
		{"audit", "{preset: Metadata, log: {stdout: true, maxBackups: 1}}", "stdout writes no file"},
		{"oidc", "{issuers: [{url: 'https://a', audiences: [a], username: {claim: sub}}]}", "required with claim"},
		{"nodeSetup", "{}", "not defined"},
	} {
		_, err := ns.Kubectl(fixture.Cluster{Variables: fixture.Variables{tc.name: tc.value}}.YAML(), "apply", "-f", "-")
		if message := fmt.Sprint(err); !strings.Contains(message, "variables["+tc.name+"]") || !strings.Contains(message, tc.want) {
			t.Errorf("%s: %s gave %v; want its name and %q", tc.name, tc.value, err, tc.want)
		}
	}
}

func TestOverrideChangesOnlyItsPool(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "ntp,apiServer"})
	ntp := func(server string) fixture.Variables { return fixture.Variables{"ntp": "{servers: [" + server + "]}"} }
	cluster := ns.CreateCluster(fixture.Cluster{
		Variables: ntp("all"), ControlPlaneOverrides: ntp("control"),
		MachineDeployments: map[string]fixture.Variables{"a": nil, "b": nil}, MachinePools: map[string]fixture.Variables{"pool": ntp("pool")},
	})
	before := readOwned(t, ns, cluster)

	ns.Update(cluster, func() { cluster.Spec.Topology.Workers.MachineDeployments[1].Variables.Overrides = ntp("b").List() })
	ns.WaitReconciled(cluster.Name)
	if changed := before.changedIn(readOwned(t, ns, cluster)); !slices.Equal(changed, []string{"b bootstrap"}) {
		t.Errorf("the override changed %v", changed)
	}
	got := [][]string{
		ns.KubeadmControlPlane(cluster).Spec.KubeadmConfigSpec.NTP.Servers, ns.MachinePoolBootstrap(cluster, "pool").Spec.NTP.Servers,
		ns.BootstrapTemplate(cluster, "a").Spec.Template.Spec.NTP.Servers, ns.BootstrapTemplate(cluster, "b").Spec.Template.Spec.NTP.Servers,
	}
	if diff := cmp.Diff([][]string{{"control"}, {"pool"}, {"all"}, {"b"}}, got); diff != "" {
		t.Error(diff)
	}

	ns.Update(cluster, func() {
		cluster.Spec.Topology.Workers.MachineDeployments[0].Variables.Overrides = fixture.Variables{"apiServer": "{certSANs: [a]}"}.List()
	})
	waitFailure(t, ns, cluster, clusterv1.ClusterTopologyReconciledCondition, "[MachineDeployment a] apiServer: applies to the control plane only")
}

func TestOneEditOfASettingReachesTheFleet(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	config := ns.NewExtensionConfig(map[string]string{"values.ntp": "{servers: [first]}"})
	class := ns.CreateClass(fixture.Class{Extension: config.Name, Variables: "ntp"})
	pools := map[string]fixture.Variables{"md": nil}
	own := ns.CreateCluster(fixture.Cluster{Name: "own", MachineDeployments: pools, Variables: fixture.Variables{"ntp": "{servers: [own]}"}})
	fleet := []*clusterv1.Cluster{ns.CreateCluster(fixture.Cluster{Name: "one", MachineDeployments: pools}), ns.CreateCluster(fixture.Cluster{Name: "two", MachineDeployments: pools})}

	wantServer := func(server string, clusters ...*clusterv1.Cluster) {
		t.Helper()
		for _, cluster := range clusters {
			fixture.Eventually(t, cluster.Name+" uses "+server, func() error {
				got := slices.Concat(ns.KubeadmControlPlane(cluster).Spec.KubeadmConfigSpec.NTP.Servers, ns.BootstrapTemplate(cluster, "md").Spec.Template.Spec.NTP.Servers)
				if !slices.Equal(got, []string{server, server}) {
					return fmt.Errorf("it has %v", got)
				}
				return nil
			})
		}
	}
	wantServer("first", fleet...)
	ns.Update(config, func() { config.Spec.Settings["values.ntp"] = "{servers: [second]}" })
	wantServer("second", fleet...)
	ns.Update(class, func() { class.Spec.Patches[0].External.Settings["values.ntp"] = "{servers: [third]}" })
	wantServer("third", fleet...)
	wantServer("own", own)

	for _, cluster := range fleet {
		if now := ns.WaitReconciled(cluster.Name); now.Generation != cluster.Generation || len(now.Spec.Topology.Variables) > 0 {
			t.Errorf("%s was written to: %+v", cluster.Name, now.Spec.Topology)
		}
	}
}

// The docs describe these two limits of Cluster API, and their remedies.
func TestControlPlaneCannotLoseASectionThatOnlyAVariableFilled(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	class := ns.CreateClass(fixture.Class{Variables: "apiServer"})
	cluster := ns.CreateCluster(fixture.Cluster{Variables: fixture.Variables{"apiServer": "{certSANs: [a]}"}})
	turnOff := func(refusal string) {
		t.Helper()
		ns.SetVariables(cluster, fixture.Variables{"apiServer": ""})
		if condition := ns.WaitCondition(cluster, clusterv1.ClusterTopologyReconciledCondition, metav1.ConditionFalse); !strings.Contains(condition.Message, refusal) {
			t.Errorf("the Cluster says %q, want %q", condition.Message, refusal)
		}
	}
	useTemplate := func(version string) {
		t.Helper()
		ns.Update(class, func() {
			class.Spec.ControlPlane.TemplateRef.Name, class.Spec.ControlPlane.TemplateRef.APIVersion = "with-section", controlplanev1.GroupVersion.Group+"/"+version
		})
		ns.WaitClassReady(class.Name)
		ns.WaitReconciled(cluster.Name)
	}
	template := &controlplanev1.KubeadmControlPlaneTemplate{ObjectMeta: metav1.ObjectMeta{Name: "with-section"}}
	template.Spec.Template.Spec.KubeadmConfigSpec.ClusterConfiguration.ImageRepository = "registry.example.com"
	ns.Create(template)

	turnOff("clusterConfiguration: Forbidden: cannot be modified")
	useTemplate("v1beta2")

	useTemplate("v1beta1")
	ns.SetVariables(cluster, fixture.Variables{"apiServer": "{certSANs: [a]}"})
	ns.WaitReconciled(cluster.Name)
	turnOff(`clusterConfiguration.apiServer: Invalid value: "null"`)
	useTemplate("v1beta2")
}
