package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/testhook"
)

func TestPlanOfAClusterThatWaitsForItsWave(t *testing.T) {
	t.Parallel()
	f := fixture.NewFleet(t)
	f.CreatePolicy("waves: [{name: all, approval: Manual}]")
	oldPack := ntpPack(t, f, "-v1", "old.example.com")
	class := f.AddClass(fixture.FleetClass{Offers: "ntp", Settings: map[string]string{"rolloutPolicy": f.Name, "packs": oldPack}})
	cluster := f.AddCluster(fixture.FleetCluster{Name: "prod", MachineDeployments: []string{"md"}})
	f.WaitAvailable(cluster)
	f.SetSetting(class, "packs", ntpPack(t, f, "-v2", "new.example.com"))
	f.WaitRollout(v1alpha1.WaitingReason, "approval", cluster)

	kubeconfig := plannerKubeconfig(t, f.Namespace)
	withSetting := func(name, value string) string {
		edited := &clusterv1.ClusterClass{ObjectMeta: metav1.ObjectMeta{Name: class.Name}, Spec: *class.Spec.DeepCopy()}
		edited.SetGroupVersionKind(clusterv1.GroupVersion.WithKind("ClusterClass"))
		edited.Spec.Patches[0].External.Settings[name] = value
		return testhook.JSON(edited)
	}
	want := func(result *plan.Plan, verdicts verdictsByTarget, inWave, waiting, unpaced int) {
		t.Helper()
		wantVerdicts(t, verdicts, result)
		machines := 0
		for _, policy := range result.Policies {
			machines += policy.Waves[0].Machines
		}
		if machines != inWave || result.Summary.MachinesWaiting != waiting || result.Summary.Unpaced != unpaced {
			t.Errorf("want %d machines in the wave, %d of them waiting, and %d unpaced targets in %s", inWave, waiting, unpaced, testhook.JSON(result))
		}
	}
	bothRoll := verdictsByTarget{"ControlPlane": plan.Rollout, "md": plan.Rollout}
	revert := withSetting("packs", oldPack)
	want(planLive(t, f.Namespace, kubeconfig, ""), verdictsByTarget{}, 2, 2, 0)
	want(planLive(t, f.Namespace, kubeconfig, revert), verdictsByTarget{}, 0, 0, 0)
	want(planLive(t, f.Namespace, kubeconfig, withSetting("values.ntp", ntpServer("third.example.com"))), bothRoll, 2, 0, 0)
	want(planLive(t, f.Namespace, kubeconfig, withSetting("rolloutPolicy", "")), bothRoll, 0, 0, 2)

	t.Log("A user who may not read the old settings is told so, and sees nothing that they made.")
	role := &rbacv1.ClusterRole{}
	fixture.Must(t, f.Client.Get(t.Context(), client.ObjectKey{Name: "capivara-plan"}, role))
	role.ObjectMeta = metav1.ObjectMeta{Name: f.Name}
	for i, rule := range role.Rules {
		if slices.Contains(rule.APIGroups, v1alpha1.GroupVersion.Group) {
			role.Rules[i].Resources = []string{"variablepacks"}
		}
	}
	fixture.Must(t, f.Client.Create(t.Context(), role))
	limited := planLive(t, f.Namespace, kubeconfigWithRole(t, f.Namespace, "limited", role.Name), withSetting("values.ntp", ntpServer("third.example.com")))
	want(limited, verdictsByTarget{"Infrastructure": plan.Unknown, "ControlPlane": plan.Unknown, "md": plan.Unknown}, 0, 0, 0)
	if out := testhook.JSON(limited); !strings.Contains(out, "you may not get it") || !strings.Contains(out, "its waves are unknown") || strings.Contains(out, "old.example.com") {
		t.Errorf("got %s", out)
	}

	t.Log("Once the control plane has taken the change, a revert rolls its new machine, and not the pool.")
	cluster.Hold()
	revision := f.WaitPolicy(v1alpha1.HaltedCondition, v1alpha1.NotHaltedReason, "").Status.Classes[0].Revision
	f.EditCluster(cluster, func(c *clusterv1.Cluster) { c.Annotations[v1alpha1.AdmitAnnotation] = revision })
	fixture.Eventually(t, "the control plane has a new machine", func() error {
		if machines := cluster.Machines(); len(machines) != 3 {
			return fmt.Errorf("there are %d machines", len(machines))
		}
		return nil
	})
	want(planLive(t, f.Namespace, kubeconfig, revert), verdictsByTarget{"ControlPlane": plan.Rollout}, 1, 0, 0)
}
