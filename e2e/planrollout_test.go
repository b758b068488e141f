package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/testutil/fixture"
)

// nextSecond waits for a time that is later than every timestamp so far, which are in whole seconds.
func nextSecond() string {
	next := time.Now().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(next))
	return next.UTC().Format(time.RFC3339)
}

func TestPlanOfRolloutAfter(t *testing.T) {
	t.Parallel()
	const (
		md0, md1, future, past = "name: md-0, replicas: 2", "name: md-1, replicas: 0", "2999-01-01T00:00:00Z", "2020-01-01T00:00:00Z"
		// Without this a MachineSet makes no Machine before the control plane is up.
		unchecked = ", metadata: {annotations: {machineset.cluster.x-k8s.io/skip-preflight-checks: All}}"
	)
	after := func(deadline string) string { return ", rollout: {after: '" + deadline + "'}" }
	ns := fixture.NewNamespace(t)
	s, _ := provisionShop(t, ns, edited(t, leanShopFiles(t),
		md0, md0+after(future), "{replicas: 1}", "{replicas: 1"+after(future)+"}", "name: md-1, replicas: 4", md1+unchecked))
	step := func(change plannedChange) {
		if !t.Run(change.name, func(t *testing.T) { s.planAndApply(t, ns.For(t), change) }) {
			t.FailNow()
		}
	}
	rolled := verdictsByTarget{"ControlPlane": plan.Rollout, "md-0": plan.Rollout}
	kept := verdictsByTarget{"ControlPlane": plan.InPlace, "md-0": plan.InPlace}
	now := nextSecond()

	step(plannedChange{name: "before the Cluster existed", edit: []string{future, past}, want: kept, fromFiles: rolled})
	s.files = edited(t, s.files, past, future)
	ns.ApplyYAML(s.files)
	s.waitUntilDone(t, ns, kept)
	step(plannedChange{name: "brought forward", edit: []string{future, now}, want: rolled})

	step(plannedChange{name: "first Machine", edit: []string{md1, "name: md-1, replicas: 1"}, want: verdictsByTarget{"md-1": plan.InPlace}})
	fixture.Eventually(t, "md-1 has a Machine", func() error {
		machines := &clusterv1.MachineList{}
		err := ns.Client.List(t.Context(), machines, client.InNamespace(ns.Name), client.MatchingLabels{clusterv1.ClusterTopologyMachineDeploymentNameLabel: "md-1"})
		if err == nil && len(machines.Items) == 0 {
			return errors.New("it has none")
		}
		return err
	})
	step(plannedChange{name: "between a MachineSet and its Machine", edit: []string{unchecked, unchecked + after(now)}, want: verdictsByTarget{"md-1": plan.Rollout}})
}

func TestPlanOfAPoolThatGoesBackToItsMachineSet(t *testing.T) {
	t.Parallel()
	const md1 = "name: md-1, replicas: 4"
	ns := fixture.NewNamespace(t)
	s, cluster := provisionShop(t, ns, leanShopFiles(t))
	_, back := splitShop(s.files)
	s.planAndApply(t, ns, plannedChange{edit: []string{md1, md1 + ", failureDomain: b"}, want: verdictsByTarget{"md-1": plan.Rollout}})
	// Each MachineSet is described by its failure domain, its replicas and its revision.
	waitForSets := func(want ...string) {
		fixture.Eventually(t, fmt.Sprint("the MachineSets are ", want), func() error {
			sets := &clusterv1.MachineSetList{}
			fixture.Must(t, ns.Client.List(t.Context(), sets, client.InNamespace(ns.Name),
				client.MatchingLabels{clusterv1.MachineDeploymentNameLabel: ns.MachineDeployment(cluster, "md-1").Name}))
			var got []string
			for _, set := range sets.Items {
				got = append(got, fmt.Sprintf("%s/%d/%s", set.Spec.Template.Spec.FailureDomain, *set.Spec.Replicas, set.Annotations[clusterv1.RevisionAnnotation]))
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				return fmt.Errorf("they are %v", got)
			}
			return nil
		})
	}

	// With no nodes the rollout stalls at its first new machine, which is then the only one in an old MachineSet.
	waitForSets("/4/1", "b/1/2")
	if result := planLive(t, ns, s.kubeconfig, back); result.Summary.MachinesRolled != 1 {
		t.Errorf("got %+v", result)
	}
	ns.ApplyYAML(back)
	waitForSets("/4/3", "b/1/2")
}

// This test runs alone. Beside the others, the controller has a backlog, and a reconcile is always on its way.
func TestPlanOfATemplateThatIsChangedAndNotYetReconciled(t *testing.T) {
	ns := fixture.NewNamespace(t)
	s, cluster := provisionShop(t, ns, leanShopFiles(t))
	kubectl := func(args ...string) {
		_, err := ns.Kubectl("", args...)
		fixture.Must(t, err)
	}
	template := func(spec string) string {
		return "{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, metadata: {name: shop-worker}, spec: {template: {spec: " + spec + "}}}"
	}
	inUse := func() string {
		return ns.MachineDeployment(cluster, "md-0").Spec.Template.Spec.InfrastructureRef.Name + ns.MachineDeployment(cluster, "md-1").Spec.Template.Spec.InfrastructureRef.Name
	}
	workers := verdictsByTarget{"md-0": plan.Rollout, "md-1": plan.Rollout}
	attempt := 0
	for name, change := range map[string]func(){
		"edited": func() { ns.ApplyYAML(template(fmt.Sprintf("{image: worker-%d}", attempt+1))) },
		"created again": func() {
			nextSecond()
			kubectl("delete", "demomachinetemplate", "shop-worker")
			ns.ApplyYAML(template(fmt.Sprintf("{image: worker-%d}", attempt+1)))
		},
	} {
		// Nothing holds the topology controller back, so a reconcile for another reason may come before the plan.
		var result *plan.Plan
		fixture.Eventually(t, "a plan comes before the reconcile", func() error {
			attempt++
			// Each reconcile that writes causes a few more, so a later attempt gives them longer to end.
			time.Sleep(time.Duration(min(attempt, 5)) * 3 * time.Second)
			before := inUse()
			change()
			if result = planLive(t, ns, s.kubeconfig, ""); inUse() != before {
				return errors.New("the reconcile came first")
			}
			return nil
		})
		if wantVerdicts(t, workers, result); !strings.Contains(fmt.Sprint(result), "was changed under the same name") {
			t.Errorf("%s: got %+v", name, result)
		}
		s.waitUntilDone(t, ns, workers)
		wantVerdicts(t, verdictsByTarget{}, planLive(t, ns, s.kubeconfig, ""))
	}
}

func TestPlanWarnsOfRemovingEncryptionFromALiveCluster(t *testing.T) {
	t.Parallel()
	const keys = "---\n{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {config: SEKRIT}}\n"
	ns, plain := fixture.NewNamespace(t), edited(t, leanShopFiles(t), "variables: ntp,", "variables: encryptionAtRest,ntp,")
	encrypted := edited(t, plain, shopVariable("encryptionAtRest", "{configFrom: {name: keys, key: config}}")...)
	ns.ApplyYAML(keys)
	s, _ := provisionShop(t, ns, encrypted)

	if result := planLive(t, ns, s.kubeconfig, encrypted+keys); len(result.Dangers) > 0 || !strings.Contains(fmt.Sprint(result.Warnings), "keys is not compared") {
		t.Errorf("got %+v", result)
	}
	if result := planLive(t, ns, s.kubeconfig, plain); !strings.Contains(fmt.Sprint(result.Dangers), "becomes unreadable") {
		t.Errorf("got %+v", result)
	}
}

func TestPruningWhatAClusterNeedsBlocksIt(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	config := ns.NewExtensionConfig(nil)
	files := edited(t, leanShopFiles(t), ".capivara\n", "."+config.Name+"\n")
	cluster := startShop(ns, files)
	documents := strings.Split(files, "---\n")
	class, template := documents[0], documents[5]
	extension := "{apiVersion: runtime.cluster.x-k8s.io/v1beta2, kind: ExtensionConfig, metadata: {name: " + config.Name + "}}\n"
	files += "---\n" + extension

	prune := func(document string) error {
		result, err := plan.Pruned(t.Context(), planInput(t, ns, edited(t, files, document, "")), []string{writeManifests(t, files)})
		fixture.Must(t, err)
		wantVerdicts(t, verdictsByTarget{"Cluster": plan.Blocked}, result)
		_, err = ns.Kubectl("---\n"+document, "delete", "-f", "-")
		ns.Update(cluster, func() { cluster.Labels["reconcile"] = cluster.ResourceVersion })
		return err
	}
	if err := prune(class); !strings.Contains(fmt.Sprint(err), "cannot be deleted because it is used") {
		t.Errorf("deleting the class gave %v", err)
	}
	fixture.Must(t, prune(template))
	waitNotReconciled(t, ns, "shop-worker")
	ns.ApplyYAML(template)
	ns.WaitReconciled(cluster.Name)
	fixture.Must(t, prune(extension))
	fixture.Eventually(t, "the Cluster stops reconciling", func() error {
		ns.Update(cluster, func() { cluster.Labels["reconcile"] = cluster.ResourceVersion })
		if !conditions.IsFalse(cluster, clusterv1.ClusterTopologyReconciledCondition) {
			return errors.New("it still reconciles")
		}
		return nil
	})
}
