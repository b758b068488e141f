package e2e

import (
	"syscall"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/provider"
)

// travellingFleet is in the middle of a rollout when it goes to the shared management cluster.
type travellingFleet struct {
	*fixture.Fleet
	policy       *v1alpha1.RolloutPolicy
	class        *clusterv1.ClusterClass
	canary, prod *provider.Cluster
}

func (in *installation) newTravellingFleet(t *testing.T, canary fixture.FleetCluster) *travellingFleet {
	ns := fixture.NewNamespaceIn(t, in.Management)
	// The workload clusters keep their objects in the other API server, so that they outlive this one.
	p, err := provider.Start(t.Context(), fixture.Management(t).APIServer, ns.Name)
	fixture.Must(t, err)
	t.Cleanup(p.Close)
	fixture.Must(t, p.Serve(t.Context(), in.APIServer))

	f := &travellingFleet{Fleet: &fixture.Fleet{Namespace: ns, Provider: p}}
	f.policy = f.CreatePolicy(canaryThenApproval)
	f.class = f.AddClass(fixture.FleetClass{Settings: map[string]string{"rolloutPolicy": ns.Name, "packs": ntpPack(t, f.Fleet, "-v1", "old.example.com")}})
	canary.Name = "canary"
	canary.Labels = inEnv("dev")
	f.canary = f.AddCluster(canary)
	f.prod = f.AddCluster(fixture.FleetCluster{Name: "prod", Labels: inEnv("prod")})
	return f
}

func (f *travellingFleet) clusters() []*provider.Cluster {
	return []*provider.Cluster{f.canary, f.prod}
}

func (f *travellingFleet) setPaused(paused bool) {
	f.Update(f.policy, func() { f.policy.Spec.Paused = paused })
}

// rollOutThroughFaults has two fleets, which meet the same faults. Then one is restored from a backup, and the other is moved.
func (in *installation) rollOutThroughFaults(t *testing.T) {
	restored := in.newTravellingFleet(t, fixture.FleetCluster{MachineDeployments: []string{"a"}})
	moved := in.newTravellingFleet(t, fixture.FleetCluster{MachinePools: []string{"a"}, MachineDeployments: []string{"b"}})
	each := func(do func(f *travellingFleet)) {
		do(restored)
		do(moved)
	}
	each(func(f *travellingFleet) { f.WaitAvailable(f.clusters()...) })

	t.Log("The change comes while one replica is frozen. That one then answers the hooks, and takes over from the killed leader.")
	leader, other := in.roles(t)
	in.service.Route(leader.HookPort)
	fixture.Must(t, other.Signal(syscall.SIGSTOP))
	each(func(f *travellingFleet) {
		f.canary.Hold()
		f.SetSetting(f.class, "packs", ntpPack(t, f.Fleet, "-v2", "new.example.com"))
	})
	each(func(f *travellingFleet) { f.WaitRollout(v1alpha1.RollingOutReason, "the control plane", f.canary) })
	in.service.Route(other.HookPort)
	leader.Kill()
	each(func(f *travellingFleet) {
		f.setPaused(true)
		f.EditCluster(f.prod, func(c *clusterv1.Cluster) { c.Labels["touched"] = "true" })
	})
	fixture.Must(t, other.Signal(syscall.SIGCONT))
	fixture.Must(t, leader.Start(t.Context()))

	t.Log("The API server goes away while the control planes roll.")
	in.KubeAPIServer.Kill()
	fixture.Must(t, in.KubeAPIServer.Start(t.Context()))
	each(func(f *travellingFleet) { f.canary.Release() })
	each(func(f *travellingFleet) {
		f.WaitRollout(v1alpha1.WaitingReason, "the rest waits for RolloutPolicy "+f.Name+" to be unpaused", f.canary)
		f.WantMachinesWith("new.example.com", f.clusters(), "canary")
	})

	t.Log("The leader is killed as a pool begins, and that pool then misses its deadline.")
	moved.canary.Hold()
	moved.setPaused(false)
	moved.WaitRollout(v1alpha1.RollingOutReason, "MachineDeployment b", moved.canary)
	leader, other = in.roles(t)
	in.service.Route(other.HookPort)
	leader.Kill()
	fixture.Must(t, leader.Start(t.Context()))
	moved.Update(moved.policy, func() { moved.policy.Spec.Deadline = "1s" })
	moved.WaitPolicy(v1alpha1.HaltedCondition, v1alpha1.ClusterFailedReason, "MachineDeployment b missed the deadline")
	moved.Update(moved.policy, func() { moved.policy.Spec.Deadline = "" })
	moved.canary.Release()
	moved.WaitRollout(v1alpha1.WaitingReason, "the rest waits for the halt to be lifted", moved.canary)
	each(func(f *travellingFleet) { f.WaitAvailable(f.clusters()...) })
	// The rest of the canary's rollout happens elsewhere. Here, a lost annotation makes Capivara read its MachinePool.
	moved.EditCluster(moved.canary, func(c *clusterv1.Cluster) { clear(c.Annotations) })
	moved.WaitRollout(v1alpha1.WaitingReason, "the rest waits for the halt to be lifted", moved.canary)
	moved.WaitReconciled("canary")

	target := fixture.Management(t)
	backup := t.TempDir()
	fixture.Clusterctl(t, "", "move", "--namespace", restored.Name, "--kubeconfig", in.Kubeconfig, "--to-directory", backup)
	for _, cluster := range restored.clusters() {
		restored.EditCluster(cluster, func(c *clusterv1.Cluster) { c.Spec.Paused = new(true) })
	}
	fixture.Clusterctl(t, "", "move", "--to-kubeconfig", target.Kubeconfig, "--from-directory", backup)
	// The backup has all objects without a namespace. The move must bring its own.
	oldRevision := rolloutState(t, moved.Fleet, moved.prod).Revision
	for _, copied := range []client.Object{moved.policy.DeepCopy(), &v1alpha1.SettingsRevision{ObjectMeta: metav1.ObjectMeta{Name: oldRevision}}} {
		fixture.Must(t, target.Client.Delete(t.Context(), copied))
		waitGone(t, target.APIServer, copied, copied.GetName())
	}
	fixture.Clusterctl(t, "", "move", "--namespace", moved.Name, "--kubeconfig", in.Kubeconfig, "--to-kubeconfig", target.Kubeconfig)
	waitGone(t, in.APIServer, &v1alpha1.SettingsRevision{}, oldRevision)
	restored.SetSetting(restored.class, "packs", "")
	restored.SetSetting(restored.class, "rolloutPolicy", "")

	each(func(f *travellingFleet) {
		f.Namespace = f.In(target)
		f.PauseAfterTest()
		f.WaitAvailable(f.clusters()...)
	})
	moved.WaitPolicy(v1alpha1.HaltedCondition, v1alpha1.ClusterFailedReason, "MachineDeployment b missed the deadline")
	restored.WantMachinesWith("new.example.com", restored.clusters(), "canary")
	moved.WantMachinesWith("new.example.com", moved.clusters(), "canary", "canary b")

	restored.setPaused(false)
	moved.Update(moved.policy, func() { moved.policy.Annotations[v1alpha1.RetryAnnotation] = "true" })
	each(func(f *travellingFleet) {
		f.WaitRollout(v1alpha1.UpToDateReason, "", f.canary)
		f.WaitRollout(v1alpha1.WaitingReason, "waits for approval", f.prod)
		f.WantMachinesWith("", f.clusters()[1:], "prod")
	})
	restored.WantMachinesWith("new.example.com", restored.clusters(), "canary", "canary a")
	moved.WantMachinesWith("new.example.com", moved.clusters(), "canary", "canary b", "canary a")
}
