package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/traffic"
)

const (
	probePack       = "probe-v1"
	packCacheSynced = "capivara_pack_cache_synced"
)

var probeSettings = map[string]string{"variables": probeClass.Variables, "packs": probePack}

// namePack makes the probe's class name the pack, and returns the class.
func (p *probe) namePack(t *testing.T) *clusterv1.ClusterClass {
	t.Helper()
	ns := p.ns.For(t)
	class := ns.WaitClassReady(fixture.ClassName)
	ns.Update(class, func() { class.Spec.Patches[0].External.Settings = probeSettings })
	return class
}

// setPackVariable waits until the class has the pack's variable, sets it, and waits until it has reached the pool.
func (p *probe) setPackVariable(t *testing.T) {
	t.Helper()
	ns := p.ns.For(t)
	ns.WaitClassReady(fixture.ClassName)
	fixture.Eventually(t, "the Cluster takes the pack's variable", func() error {
		return ns.TryUpdate(p.cluster, func() {
			p.cluster.Spec.Topology.Variables = append(p.cluster.Spec.Topology.Variables, fixture.Variables{"commands": "[echo pack]"}.List()...)
		})
	})
	ns.WaitReconciled(p.cluster.Name)
	if got := ns.BootstrapTemplate(p.cluster, "md-0").Spec.Template.Spec.PostKubeadmCommands; !slices.Equal(got, []string{"echo pack"}) {
		t.Fatalf("the pool has the commands %v", got)
	}
}

// discover asks one replica directly.
func discover(t *testing.T, replica *stack.Capivara, settings map[string]string) ([]clusterv1.ClusterClassVariable, error) {
	request, err := json.Marshal(runtimehooksv1.DiscoverVariablesRequest{CommonRequest: runtimehooksv1.CommonRequest{Settings: settings}})
	fixture.Must(t, err)
	var response runtimehooksv1.DiscoverVariablesResponse
	err = fixture.Caller(replica).Call(t.Context(), traffic.DiscoverVariablesPath, request, &response)
	return response.Variables, err
}

// installPacks is the first step with the CRD of VariablePack. From here on, the probe's class uses a pack.
func (in *installation) installPacks(t *testing.T) {
	ns := in.probe.ns.For(t)
	class := in.probe.namePack(t)
	waitFailure(t, ns, class, clusterv1.ClusterClassVariablesReadyCondition, "the CRD variablepacks.capivara.dev is not installed")
	fixture.Must(t, in.InstallOwnCRDs(t.Context()))
	waitFailure(t, ns, class, clusterv1.ClusterClassVariablesReadyCondition, "VariablePack "+probePack+": was not found")
	fixture.CreatePack(t, in.APIServer, probePack, commandsPack)
	for _, replica := range in.replicas {
		fixture.WaitMetric(t, replica, 1, "capivara_packs", "ready=True")
		fixture.WaitMetric(t, replica, 1, "capivara_pack_cache_crds")
	}
	first, err := discover(t, in.replicas[0], probeSettings)
	fixture.Must(t, err)
	second, err := discover(t, in.replicas[1], probeSettings)
	fixture.Must(t, err)
	if diff := cmp.Diff(first, second); diff != "" {
		t.Errorf("the replicas offer different variables:\n%s", diff)
	}
	in.probe.setPackVariable(t)
	in.probe.wantControllersWork(t)
}

// reconcileAgain gives the Cluster a new generation, with a change that reaches no template.
func (p *probe) reconcileAgain(t *testing.T) {
	t.Helper()
	p.ns.For(t).Update(p.cluster, func() {
		p.cluster.Spec.AvailabilityGates = []clusterv1.ClusterAvailabilityGate{{ConditionType: fmt.Sprint("Generation", p.cluster.Generation)}}
	})
}

// startWithColdCache keeps the caches empty by taking away the rights for packs. That leaves the role of the first release.
func (in *installation) startWithColdCache(t *testing.T) {
	ns := in.probe.ns.For(t)
	before := ns.MachineSpecs()
	role := shipped[rbacv1.ClusterRole](t, kustomize(t, "config/default"), "ClusterRole")
	rules := role.Rules
	ns.Update(role, func() {
		role.Rules = slices.DeleteFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
			return slices.Contains([]string{"capivara.dev", "apiextensions.k8s.io", "runtime.cluster.x-k8s.io"}, rule.APIGroups[0])
		})
	})
	fixture.Eventually(t, "it may not read packs", func() error {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: capivaraUser, ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "watch", Group: "capivara.dev", Resource: "variablepacks"},
		}}
		if err := in.Client.Create(t.Context(), review); err != nil || !review.Status.Allowed {
			return err
		}
		return errors.New("it may")
	})

	// Cluster API's connections end with a replica, so each replica answers for the Cluster in turn.
	leader, other := in.roles(t)
	in.service.Route(leader.HookPort)
	other.Kill()
	in.probe.wantSameTopology(t, before)
	fixture.Must(t, other.Start(t.Context()))
	in.service.Route(other.HookPort)
	fixture.Must(t, leader.Stop())
	fixture.Must(t, leader.Start(t.Context()))

	in.probe.reconcileAgain(t)
	waitFailure(t, ns, in.probe.cluster, clusterv1.ClusterTopologyReconciledCondition, "VariablePack "+probePack+" cannot be read")
	for _, replica := range in.replicas {
		fixture.WaitMetric(t, replica, 0, packCacheSynced)
		fixture.Must(t, fixture.Caller(replica).Patch(t.Context(), traffic.SmallRequest()))
	}
	in.probe.wantControllersWork(t)
	fixture.Must(t, ns.Unchanged(before)())

	ns.Update(role, func() { role.Rules = rules })
	for _, replica := range in.replicas {
		fixture.WaitMetric(t, replica, 1, packCacheSynced)
	}
	in.probe.wantSameTopology(t, before)
}

// wantSameTopology has the Cluster reconciled again, and fails if that changes a template.
func (p *probe) wantSameTopology(t *testing.T, before fixture.MachineSpecs) {
	t.Helper()
	p.reconcileAgain(t)
	p.ns.For(t).WaitReconciled(p.cluster.Name)
	fixture.Must(t, p.ns.For(t).Unchanged(before)())
}

func (in *installation) deletePackByForce(t *testing.T) {
	ns := in.probe.ns.For(t)
	before, class := ns.MachineSpecs(), ns.WaitClassReady(fixture.ClassName)
	pack := fixture.WaitPack(t, in.APIServer, probePack, v1alpha1.InUseCondition, v1alpha1.UsedReason, ns.Name)
	fixture.Must(t, in.Client.Delete(t.Context(), pack))
	ns.Update(pack, func() { pack.Finalizers = nil })
	for _, replica := range in.replicas {
		fixture.WaitMetric(t, replica, 0, "capivara_packs")
	}

	in.probe.reconcileAgain(t)
	ns.WaitCondition(in.probe.cluster, clusterv1.ClusterTopologyReconciledCondition, metav1.ConditionFalse)
	waitFailure(t, ns, class, clusterv1.ClusterClassVariablesReadyCondition, "VariablePack "+probePack+": was not found")
	in.probe.wantControllersWork(t)
	fixture.Consistently(t, time.Second, "nothing changes without the pack", ns.Unchanged(before))

	fixture.CreatePack(t, in.APIServer, probePack, commandsPack)
	ns.WaitReconciled(in.probe.cluster.Name)
	fixture.Must(t, ns.Unchanged(before)())
	fixture.WaitPack(t, in.APIServer, probePack, v1alpha1.InUseCondition, v1alpha1.UsedReason, ns.Name)
}

// wantPackOutlivesAPIServer is called while the API server is away. One replica keeps its cache, and one starts without.
func wantPackOutlivesAPIServer(t *testing.T, running, restarted *stack.Capivara) {
	t.Helper()
	restarted.Kill()
	fixture.Must(t, restarted.Start(t.Context()))
	fixture.Must(t, fixture.Caller(restarted).Patch(t.Context(), traffic.SmallRequest()))
	_, err := discover(t, restarted, probeSettings)
	fixture.Must(t, wantError(err, "VariablePack "+probePack+" cannot be read"))
	_, err = discover(t, running, probeSettings)
	fixture.Must(t, err)
}
