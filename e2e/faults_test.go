package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/traffic"
)

const controllersRunning = "capivara_controllers_running"

// installation is a management cluster of its own, with two replicas of Capivara behind a Service.
// Its API server is also the workload cluster.
type installation struct {
	*stack.Management
	replicas [2]*stack.Capivara
	service  *traffic.Service
	auditLog string
	probe    *probe
}

// TestFaults takes one installation from its first start to its removal. Each step begins where the last one ended.
func TestFaults(t *testing.T) {
	t.Parallel()
	auditArgs, auditLog := auditCapivara(t)
	in := &installation{Management: &stack.Management{APIServer: fixture.NewAPIServer(t, auditArgs...)}, auditLog: auditLog}
	var err error
	for i := range in.replicas {
		// Shorter than the shipped times, since several steps wait for them to pass.
		in.replicas[i], err = in.NewCapivara(t.Context(), "--shutdown-delay=3s", "--argocd-namespace="+argoCDNamespace,
			"--leader-elect-lease-duration=8s", "--leader-elect-renew-deadline=5s", "--leader-elect-retry-period=500ms")
		fixture.Must(t, err)
	}
	in.service, err = traffic.NewService(t.Context(), in.replicas[0].HookPort)
	fixture.Must(t, err)

	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"start without Cluster API's CRDs", in.startWithoutCRDs},
		{"SIGTERM under load", in.terminateUnderLoad},
		{"lease lost", in.loseLease},
		{"leader killed between two writes", in.killLeaderBetweenWrites},
		{"down for a while, then start without Cluster API's managers", in.stayDown},
		{"packs after their CRD is installed", in.installPacks},
		{"start with caches that cannot fill", in.startWithColdCache},
		{"a pack deleted by force", in.deletePackByForce},
		{"clusterctl move", in.move},
		{"a rollout goes on through faults, a restore and a move", in.rollOutThroughFaults},
		{"API server away", in.loseAPIServer},
		{"a Cluster is deleted after its variable was withdrawn", in.deleteAfterWithdrawal},
		{"a Cluster joins and leaves Argo CD", in.joinAndLeaveArgoCD},
		{"a Cluster is admitted to a change", in.admitToChange},
		{"removal", in.remove},
		{"every granted right was used", in.checkRightsWereUsed},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

func (in *installation) startWithoutCRDs(t *testing.T) {
	for _, replica := range in.replicas {
		fixture.Must(t, replica.Start(t.Context()))
		fixture.Eventually(t, "it reports that the controllers cannot start", func() error {
			if !strings.Contains(replica.Log(), "The controllers are not running") {
				return errors.New(replica.Log())
			}
			return nil
		})
		fixture.Must(t, replica.Ready(t.Context()))
		fixture.Must(t, fixture.Caller(replica).Patch(t.Context(), traffic.SmallRequest()))
		fixture.WaitMetric(t, replica, 0, controllersRunning)
	}

	fixture.Must(t, in.StartClusterAPI(t.Context()))
	_, err := in.Register(t.Context(), stack.ExtensionName, in.service.URL(), nil)
	fixture.Must(t, err)
	in.probe = newProbe(t, in.Management, in.APIServer, probeClass)
	in.probe.wantControllersWork(t)
}

func (in *installation) terminateUnderLoad(t *testing.T) {
	leader, other := in.roles(t)
	in.service.Route(leader.HookPort)
	load := in.startLoad(t)
	holder := in.leaseHolder(t)

	stopped := make(chan error, 1)
	go func() { stopped <- leader.Stop() }()
	fixture.Eventually(t, "the replica is not ready", func() error {
		if leader.Ready(t.Context()) == nil {
			return errors.New("it is")
		}
		return nil
	})
	// Endpoints follow a moment later, and until then new connections still come here.
	time.Sleep(500 * time.Millisecond)
	in.service.Route(other.HookPort)
	fixture.Must(t, <-stopped)

	if in.leaseHolder(t) == holder {
		t.Error("the replica is gone, but the lease is still its own")
	}
	in.probe.wantControllersWork(t)
	fixture.Must(t, load.Stop())
	fixture.Must(t, leader.Start(t.Context()))
}

func (in *installation) loseLease(t *testing.T) {
	leader, _ := in.roles(t)
	in.service.Route(leader.HookPort)
	load := in.startLoad(t)
	setHolder := func(holder string, seconds int) {
		patch := fmt.Sprintf(`{"spec": {"holderIdentity": %q, "leaseDurationSeconds": %d}}`, holder, seconds)
		_, err := in.Kubectl(t.Context(), "", "-n", stack.SystemNamespace, "patch", "lease", "capivara", "--type", "merge", "-p", patch)
		fixture.Must(t, err)
	}

	setHolder("someone-else", 3600)
	for _, replica := range in.replicas {
		fixture.WaitMetric(t, replica, 0, controllersRunning)
		fixture.Must(t, replica.Ready(t.Context()))
	}
	if holder := in.leaseHolder(t); holder != "someone-else" {
		t.Errorf("the old leader took the lease from its new holder, for %q", holder)
	}

	// With the other frozen, the replica that lost the lease must take it again, in the same process.
	other := in.replicas[0]
	if other == leader {
		other = in.replicas[1]
	}
	fixture.Must(t, other.Signal(syscall.SIGSTOP))
	setHolder("", 1)
	fixture.WaitMetric(t, leader, 1, controllersRunning)
	fixture.Must(t, other.Signal(syscall.SIGCONT))
	in.probe.wantControllersWork(t)
	fixture.Must(t, load.Stop())
}

func (in *installation) stayDown(t *testing.T) {
	ns := in.probe.ns.For(t)
	cluster := in.probe.cluster
	before := ns.MachineSpecs()
	for _, replica := range in.replicas {
		replica.Kill()
	}

	ns.Update(cluster, func() { metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, "example.com/touched", "true") })
	failed := ns.WaitCondition(cluster, clusterv1.ClusterTopologyReconciledCondition, metav1.ConditionFalse)
	if !strings.Contains(failed.Message, "generate-patches.capivara") {
		t.Errorf("the topology fails for another reason: %s", failed.Message)
	}
	fixture.Consistently(t, 3*time.Second, "nothing changes while it is down", ns.Unchanged(before))

	// The core manager will not start without Capivara, so Capivara must start without it and its webhooks.
	in.Core.Kill()
	for _, replica := range in.replicas {
		fixture.Must(t, replica.Start(t.Context()))
		fixture.Must(t, fixture.Caller(replica).Patch(t.Context(), traffic.SmallRequest()))
		fixture.WaitMetric(t, replica, 1, "capivara_build_info")
	}
	fixture.Must(t, in.Core.Start(t.Context()))
	ns.WaitReconciled(cluster.Name)
	in.probe.wantControllersWork(t)
	fixture.Must(t, ns.Unchanged(before)())
}

func (in *installation) loseAPIServer(t *testing.T) {
	leader, other := in.roles(t)
	in.service.Route(leader.HookPort)
	load := in.startLoad(t)

	in.KubeAPIServer.Kill()
	for _, replica := range in.replicas {
		fixture.WaitMetric(t, replica, 0, controllersRunning)
		fixture.Must(t, replica.Ready(t.Context()))
	}
	wantPackOutlivesAPIServer(t, leader, other)
	fixture.Must(t, in.KubeAPIServer.Start(t.Context()))
	fixture.WaitMetric(t, other, 1, packCacheSynced)
	in.probe.wantControllersWork(t)
	fixture.Must(t, load.Stop())
}

// roles waits until exactly one replica runs the controllers.
func (in *installation) roles(t *testing.T) (leader, other *stack.Capivara) {
	t.Helper()
	fixture.Eventually(t, "one replica leads", func() error {
		leader, other = in.replicas[0], in.replicas[1]
		first, second := fixture.Metric(t, leader, controllersRunning), fixture.Metric(t, other, controllersRunning)
		if first+second != 1 {
			return fmt.Errorf("%v do", first+second)
		}
		if second == 1 {
			leader, other = other, leader
		}
		return nil
	})
	return leader, other
}

func (in *installation) leaseHolder(t *testing.T) string {
	t.Helper()
	lease := &coordinationv1.Lease{}
	fixture.Must(t, in.Client.Get(t.Context(), client.ObjectKey{Namespace: stack.SystemNamespace, Name: "capivara"}, lease))
	return ptr.Deref(lease.Spec.HolderIdentity, "")
}

// startLoad calls through the Service, over connections that stay open as Cluster API's do.
func (in *installation) startLoad(t *testing.T) *traffic.Load {
	caller, request := traffic.Caller{Client: in.CA.HTTPClient(), URL: in.service.URL()}, traffic.SmallRequest()
	return traffic.StartLoad(t.Context(), 4, 20*time.Millisecond, func(ctx context.Context) error { return caller.Patch(ctx, request) })
}

func TestBrokenClustersDoNotBlockOthers(t *testing.T) {
	t.Parallel()
	p := newProbe(t, fixture.Management(t), fixture.Workload(t), fixture.Class{Variables: probeClass.Variables + ",apiServer"})
	ns := p.ns
	ns.Create(deliverable("garbled", map[string]string{"manifests": "}{"}))

	// An override in the wrong scope is admitted, and then fails every hook call.
	badValue := fixture.Cluster{Name: "bad-value", MachineDeployments: map[string]fixture.Variables{"md-0": {"apiServer": "{certSANs: [a.example.com]}"}}}.Object()
	badSource := fixture.Cluster{Name: "bad-source", Variables: fixture.Variables{
		"workloadSecrets": "[{secretName: garbled, format: Manifests}, {secretName: missing, target: {namespace: default, name: missing}}]",
	}}.Object()
	ns.Create(badValue, badSource)
	wantBroken := func() {
		ns.WaitCondition(badValue, clusterv1.ClusterTopologyReconciledCondition, metav1.ConditionFalse)
		ns.WaitCondition(badSource, "WorkloadSecretsDelivered", metav1.ConditionFalse)
	}
	wantBroken()

	p.wantControllersWork(t)
	ns.SetVariables(p.cluster, fixture.Variables{"ntp": "{servers: [other.example.com]}"})
	ns.WaitReconciled(p.cluster.Name)
	if got := ns.KubeadmControlPlane(p.cluster).Spec.KubeadmConfigSpec.NTP.Servers; len(got) != 1 || got[0] != "other.example.com" {
		t.Errorf("the healthy Cluster's servers are %v", got)
	}
	wantBroken()
	fixture.Must(t, ns.Client.Delete(t.Context(), badValue))
}
