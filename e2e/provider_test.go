package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/provider"
)

// simulatedControlPlanePack has a variable for the control plane that has no user data.
const simulatedControlPlanePack = `
targets: [{name: controlPlane, apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: SimulatedControlPlaneTemplate}]
variables: [{name: timeServer, sets: [controlPlane.timeServer], schema: {type: string, maxLength: 253}}]
`

// The tests of rollouts rely on what this shows of their provider.
func TestSimulatedMachinesAreReplaced(t *testing.T) {
	t.Parallel()
	f := fixture.NewFleet(t)
	pack := fixture.CreatePack(t, f.APIServer, f.Name, simulatedControlPlanePack)
	kubeadmClass := f.AddClass(fixture.FleetClass{Offers: "ntp"})
	managedClass := f.AddClass(fixture.FleetClass{
		Name: "managed", Offers: "ntp", Settings: map[string]string{"packs": pack.Name}, Managed: true, Pools: provider.PoolSpec{Machines: true},
	})
	setTimeServer := func(server string) {
		ntp := fmt.Sprintf(`{"servers": [%q]}`, server)
		f.SetSetting(kubeadmClass, "values.ntp", ntp)
		f.SetSetting(managedClass, "values.ntp", ntp)
		f.SetSetting(managedClass, "values.timeServer", fmt.Sprintf("%q", server))
	}
	kubeadm := f.AddCluster(fixture.FleetCluster{Name: "kubeadm", MachineDeployments: []string{"deployment"}, MachinePools: []string{"pool"}})
	managed := f.AddCluster(fixture.FleetCluster{Name: "managed", Class: managedClass.Name, MachinePools: []string{"pool"}})
	clusters := []*provider.Cluster{kubeadm, managed}
	pools := map[*provider.Cluster][]string{
		kubeadm: {provider.ControlPlane, "deployment", "pool"},
		managed: {provider.ControlPlane, "pool"},
	}
	f.WaitAvailable(clusters...)

	// While they are held, each pool has a new machine beside its old one.
	kubeadm.Hold()
	managed.Hold()
	setTimeServer("time.example.com")
	for _, cluster := range clusters {
		waitStuck(t, cluster, "time.example.com", pools[cluster])
		cluster.Release()
	}
	f.WaitUserData("time.example.com", clusters...)
	for _, cluster := range clusters {
		if machines := cluster.Machines(); len(machines) != 2*len(pools[cluster]) {
			t.Errorf("each machine should have been replaced once, but there were %v", machines)
		}
	}
	f.WaitCondition(f.KubeadmControlPlane(f.WaitReconciled("kubeadm")), "ControlPlaneComponentsHealthy", metav1.ConditionTrue)

	for _, cluster := range clusters {
		cluster.SetHealthy(false)
		f.WaitCondition(f.WaitReconciled(cluster.Key.Name), clusterv1.ClusterControlPlaneAvailableCondition, metav1.ConditionFalse)
		cluster.SetHealthy(true)
	}
	f.WaitAvailable(clusters...)

	setTimeServer(provider.NeverBoots)
	for _, cluster := range clusters {
		waitStuck(t, cluster, provider.NeverBoots, pools[cluster])
	}
	fixture.Consistently(t, provider.UpdateTime+time.Second, "only the old Machines are Ready", func() error {
		machines := &clusterv1.MachineList{}
		fixture.Must(t, f.Client.List(t.Context(), machines, client.InNamespace(f.Name)))
		ready := slices.DeleteFunc(machines.Items, func(m clusterv1.Machine) bool {
			return !meta.IsStatusConditionTrue(m.Status.Conditions, clusterv1.ReadyCondition)
		})
		if len(ready) != 3 {
			return fmt.Errorf("%d are Ready", len(ready))
		}
		return errors.Join(checkStuck(kubeadm, provider.NeverBoots, pools[kubeadm]), checkStuck(managed, provider.NeverBoots, pools[managed]))
	})

	setTimeServer("time.example.com")
	f.WaitUserData("time.example.com", clusters...)
}

func waitStuck(t *testing.T, cluster *provider.Cluster, text string, pools []string) {
	t.Helper()
	fixture.Eventually(t, "each pool has a new machine", func() error { return checkStuck(cluster, text, pools) })
}

// checkStuck returns nil if each pool has a booted machine, and after it one with text that has not booted.
func checkStuck(cluster *provider.Cluster, text string, pools []string) error {
	for _, pool := range pools {
		machines := slices.DeleteFunc(cluster.Running(), func(m provider.Machine) bool { return m.Pool != pool })
		if len(machines) != 2 || machines[0].Booted.IsZero() || !machines[1].Booted.IsZero() || !strings.Contains(machines[1].UserData, text) {
			return fmt.Errorf("pool %q of %s has %v", pool, cluster.Key.Name, machines)
		}
	}
	return nil
}
