package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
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

func TestPlanOfATemplateThatIsChangedAndNotYetReconciled(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	s, cluster := provisionShop(t, ns, leanShopFiles(t))
	workers := verdictsByTarget{"md-0": plan.Rollout, "md-1": plan.Rollout}
	for _, change := range []string{"edited", "created-again"} {
		release := refuseWrites(t, ns, cluster, "shop-worker")
		if change == "created-again" {
			nextSecond()
			_, err := ns.Kubectl("", "delete", "demomachinetemplate", "shop-worker")
			fixture.Must(t, err)
		}
		ns.ApplyYAML("{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, metadata: {name: shop-worker}, " +
			"spec: {template: {spec: {image: " + change + "}}}}")
		result := planLive(t, ns, s.kubeconfig, "")
		wantVerdicts(t, workers, result)
		if !strings.Contains(fmt.Sprint(result), "was changed under the same name") {
			t.Errorf("%s: got %+v", change, result)
		}

		release()
		s.waitUntilDone(t, ns, workers)
		wantVerdicts(t, verdictsByTarget{}, planLive(t, ns, s.kubeconfig, ""))
	}
}

const readOnlyPolicy = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*/*"], operations: ["*"], scope: Namespaced}]
  validations: [{expression: "has(request.name) && request.name == '%[2]s'", message: the namespace is read-only}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}`

// refuseWrites has the API server refuse every write in the namespace, except to the objects of one name. Unlike a pause,
// this holds the controllers back and leaves no trace: the Cluster goes on saying that it is reconciled.
func refuseWrites(t *testing.T, ns *fixture.Namespace, cluster *clusterv1.Cluster, except string) (release func()) {
	t.Helper()
	policy, err := stack.Decode(fmt.Appendf(nil, readOnlyPolicy, ns.Name, except))
	fixture.Must(t, err)
	tryWrite := func() error {
		return ns.Client.Status().Patch(t.Context(), cluster, client.RawPatch(types.MergePatchType, []byte("{}")), client.DryRunAll)
	}
	fixture.Must(t, ns.Apply(t.Context(), policy...))
	fixture.Eventually(t, "writes are refused", func() error { return wantError(tryWrite(), "the namespace is read-only") })
	return func() {
		for _, object := range policy {
			fixture.Must(t, ns.Client.Delete(t.Context(), object))
		}
		fixture.Eventually(t, "writes are accepted", tryWrite)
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
