package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/provider"
	"capivara.dev/capivara/internal/testutil/stack"
)

const canaryThenApproval = `
waves:
- {name: canary, clusterSelector: {matchLabels: {env: dev}}}
- {name: production, clusterSelector: {matchLabels: {env: prod}}, maxConcurrent: 100%, approval: Manual}
`

// closedWindow opens for a second on the 29th of February.
var closedWindow = []v1alpha1.Window{{Schedule: "0 0 29 2 *", Duration: "1s"}}

func inEnv(env string) map[string]string { return map[string]string{"env": env} }

func ntpServer(name string) string { return fmt.Sprintf(`{"servers": [%q]}`, name) }

func ntpPack(t *testing.T, f *fixture.Fleet, suffix, server string) string {
	t.Helper()
	return fixture.CreatePack(t, f.APIServer, f.Name+suffix, "values: [{name: all, set: {ntp: "+ntpServer(server)+"}}]").Name
}

func rolloutState(t *testing.T, f *fixture.Fleet, cluster *provider.Cluster) *rollout.State {
	t.Helper()
	object := &clusterv1.Cluster{}
	f.Get(cluster.Key.Name, object)
	state, err := rollout.ReadState(object.Annotations)
	fixture.Must(t, err)
	return state
}

// wantOneAfterAnother checks that each machine was made only after the one that the machine before it replaced was gone.
func wantOneAfterAnother(t *testing.T, cluster *provider.Cluster, made []provider.Machine) {
	t.Helper()
	for i, machine := range made[1:] {
		for _, old := range cluster.Machines() {
			if old.Pool == made[i].Pool && old.Created.Before(made[i].Created) && (old.Deleted.IsZero() || old.Deleted.After(machine.Created)) {
				t.Errorf("%s was made while %s was still being replaced", machine.Name, old.Name)
			}
		}
	}
}

// The change is an edit of the ExtensionConfig's fleetPacks, which without a policy reaches all Clusters at once.
func TestAChangeReachesAFleetInWaves(t *testing.T) {
	t.Parallel()
	f := fixture.NewFleet(t)
	oldPack := ntpPack(t, f, "-v1", "old.example.com")
	newPack := ntpPack(t, f, "-v2", "new.example.com")
	config := f.NewExtensionConfig(map[string]string{"fleetPacks": oldPack})
	f.AddClass(fixture.FleetClass{Extension: config.Name})
	f.AddClass(fixture.FleetClass{Name: "copy", Extension: config.Name})
	canary := f.AddCluster(fixture.FleetCluster{Name: "canary", Labels: inEnv("dev"), MachineDeployments: []string{"a", "b"}})
	prod := f.AddCluster(fixture.FleetCluster{Name: "prod", Labels: inEnv("prod"), MachineDeployments: []string{"a"}})
	fleet := []*provider.Cluster{canary, prod}
	f.WaitAvailable(fleet...)

	t.Log("Naming a policy rolls nothing, and neither does a change while that policy is missing.")
	f.Update(config, func() { config.Spec.Settings["rolloutPolicy"] = f.Name })
	f.WaitRollout(v1alpha1.UpToDateReason, "", fleet...)
	oldRevision := rolloutState(t, f, prod).Revision
	f.Update(config, func() { config.Spec.Settings["fleetPacks"] = newPack })
	f.WaitRollout(v1alpha1.WaitingReason, "RolloutPolicy "+f.Name+", which does not exist", fleet...)
	fixture.Must(t, f.Client.Delete(t.Context(), &v1alpha1.VariablePack{ObjectMeta: metav1.ObjectMeta{Name: oldPack}}))
	fixture.WaitPack(t, f.APIServer, oldPack, v1alpha1.InUseCondition, v1alpha1.DeletionBlockedReason, oldRevision)
	f.WantMachinesWith("new.example.com", fleet)

	t.Log("The canary's control plane goes first. The policy is deleted meanwhile, so its pools wait.")
	canary.Hold()
	policy := f.CreatePolicy(canaryThenApproval)
	f.WaitRollout(v1alpha1.RollingOutReason, "the control plane", canary)
	f.WaitRollout(v1alpha1.WaitingReason, "waits for wave canary", prod)
	fixture.Must(t, f.Client.Delete(t.Context(), policy))
	canary.Release()

	t.Log("A waiting Cluster scales, loses its annotation, and changes its class and its labels, all on its old settings.")
	f.EditCluster(prod, func(c *clusterv1.Cluster) { c.Spec.Topology.Workers.MachineDeployments[0].Replicas = new(int32(2)) })
	f.EditCluster(prod, func(c *clusterv1.Cluster) { delete(c.Annotations, rollout.StateAnnotation) })
	fixture.Eventually(t, "the pool has grown", func() error { return wantRunning(prod, 3) })
	f.EditCluster(prod, func(c *clusterv1.Cluster) {
		c.Spec.Topology.ClassRef.Name = "copy"
		c.Labels["team"] = "other"
	})
	f.WaitReconciled("prod")
	f.WaitUserData("old.example.com", prod)
	f.EditCluster(prod, func(c *clusterv1.Cluster) { c.Spec.Topology.Workers.MachineDeployments[0].Replicas = new(int32(1)) })
	f.WaitRollout(v1alpha1.WaitingReason, "has taken a part of the change", canary)
	f.WantMachinesWith("new.example.com", fleet, "canary")

	t.Log("With the policy back, the pools follow one at a time. A new Cluster gets what its wave has.")
	f.CreatePolicy(canaryThenApproval)
	late := f.AddCluster(fixture.FleetCluster{Name: "late", Class: "copy", Labels: inEnv("prod")})
	fleet = append(fleet, late)
	f.WaitRollout(v1alpha1.UpToDateReason, "", canary)
	f.WaitUserData("old.example.com", late, prod)
	f.WaitRollout(v1alpha1.WaitingReason, "capivara rollout approve "+f.Name+" production", late, prod)
	wantOneAfterAnother(t, canary, f.WantMachinesWith("new.example.com", fleet, "canary", "canary a", "canary b"))

	t.Log("An approved wave still waits for its window, and then both Clusters go together.")
	f.Update(policy, func() {
		policy.Spec.Waves[1].Windows = closedWindow
		metav1.SetMetaDataAnnotation(&policy.ObjectMeta, v1alpha1.ApprovalAnnotationPrefix+"production", policy.Status.Classes[0].Approval()+","+policy.Status.Classes[1].Approval())
	})
	f.WaitRollout(v1alpha1.WaitingReason, "the next window, at 20", late, prod)
	prod.Hold()
	late.Hold()
	f.Update(policy, func() { policy.Spec.Waves[1].Windows = []v1alpha1.Window{{Schedule: "* * * * *", Duration: "1m"}} })
	f.WaitRollout(v1alpha1.RollingOutReason, "the control plane", late, prod)
	prod.Release()
	late.Release()
	f.WaitRollout(v1alpha1.UpToDateReason, "", fleet...)
	f.WantMachinesWith("new.example.com", fleet[:2], "canary", "canary a", "canary b", "prod", "prod a")

	t.Log("The old settings and their pack go. Without the setting, nothing of the rollout is left, and nothing rolls.")
	waitGone(t, f.APIServer, &v1alpha1.SettingsRevision{}, oldRevision)
	waitGone(t, f.APIServer, &v1alpha1.VariablePack{}, oldPack)
	before := f.MachineSpecs()
	f.Update(config, func() { delete(config.Spec.Settings, "rolloutPolicy") })
	fixture.Eventually(t, "the annotations and the condition are gone", func() error {
		text, err := f.Kubectl("", "get", "clusters,kubeadmcontrolplanes,kubeadmconfigtemplates", "-l", clusterv1.ClusterTopologyOwnedLabel, "-o", "jsonpath={..annotations}{..conditions}")
		if strings.Contains(text, "capivara.dev/") || strings.Contains(text, v1alpha1.UpToDateCondition) {
			return errors.New(text)
		}
		return err
	})
	fixture.Must(t, f.Unchanged(before)())
}

func wantRunning(cluster *provider.Cluster, count int) error {
	if running := cluster.Running(); len(running) != count {
		return fmt.Errorf("it runs %v", running)
	}
	return nil
}

func waitGone(t *testing.T, s *stack.APIServer, kind client.Object, name string) {
	t.Helper()
	fixture.Eventually(t, name+" is gone", func() error {
		if err := s.Client.Get(t.Context(), client.ObjectKey{Name: name}, kind); !apierrors.IsNotFound(err) {
			return fmt.Errorf("reading it gives %w", err)
		}
		return nil
	})
}

func TestAFailingCanaryHaltsTheRolloutAndARevertMendsIt(t *testing.T) {
	t.Parallel()
	f := fixture.NewFleet(t)
	policy := f.CreatePolicy("waves: [{name: canary, clusterSelector: {matchLabels: {env: dev}}}]")
	class := f.AddClass(fixture.FleetClass{Offers: "ntp", Settings: map[string]string{"rolloutPolicy": f.Name, "values.ntp": ntpServer("old.example.com")}})
	canary := f.AddCluster(fixture.FleetCluster{Name: "canary", Labels: inEnv("dev"), MachineDeployments: []string{"a"}})
	prod := f.AddCluster(fixture.FleetCluster{Name: "prod", Variables: fixture.Variables{"ntp": ntpServer("own.example.com")}})
	spared := f.AddCluster(fixture.FleetCluster{Name: "spared"})
	fleet := []*provider.Cluster{canary, prod, spared}
	f.WaitAvailable(fleet...)

	f.SetSetting(class, "values.ntp", ntpServer(provider.NeverBoots))
	fixture.Eventually(t, "the canary has a new machine", func() error { return wantRunning(canary, 3) })
	f.WaitRollout(v1alpha1.UpToDateReason, "", prod)
	// A deadline that was short from the start could pass before that machine exists.
	f.Update(policy, func() { policy.Spec.Deadline = "1s" })
	const cause = "control plane missed the deadline of 1s: Machine canary-"
	f.WaitPolicy(v1alpha1.HaltedCondition, v1alpha1.ClusterFailedReason, "Cluster "+f.Name+"/canary failed: the "+cause)
	f.WaitRollout(v1alpha1.FailedReason, cause, canary)
	f.WaitRollout(v1alpha1.WaitingReason, "the halt to be lifted", spared)
	fixture.WaitMetric(t, f.Capivara, 1, "capivara_rollout_halted", "policy="+f.Name)
	fixture.WaitMetric(t, f.Capivara, 1, "capivara_rollout_clusters", "policy="+f.Name, "wave=canary", "state=Failed")
	fixture.Eventually(t, "an Event names the cause", func() error {
		events, err := f.Management.Kubectl(t.Context(), "", "events", "--all-namespaces", "--types=Warning", "--for=rolloutpolicy/"+f.Name)
		if !strings.Contains(events, cause) {
			return errors.Join(err, errors.New(events))
		}
		return nil
	})

	f.Update(policy, func() { policy.Spec.Deadline = "" })
	f.SetSetting(class, "values.ntp", ntpServer("old.example.com"))
	f.WaitPolicy(v1alpha1.HaltedCondition, v1alpha1.NotHaltedReason, "")
	f.WaitUserData("old.example.com", canary)
	f.WaitRollout(v1alpha1.UpToDateReason, "", fleet...)
	f.WantMachinesWith(provider.NeverBoots, fleet, "canary")

	t.Log("A Cluster that the new settings refuse halts the rollout too, and keeps working on its old ones.")
	f.Update(class, func() { class.Spec.Patches[0].External.Settings["locked"] = "ntp" })
	f.WaitPolicy(v1alpha1.HaltedCondition, v1alpha1.ClusterFailedReason, "/prod failed: the hook would refuse the Cluster: ntp: is locked")
	f.EditCluster(prod, func(c *clusterv1.Cluster) {
		c.Spec.Topology.ControlPlane.Deletion.NodeDrainTimeoutSeconds = new(int32(1))
	})
	f.WaitReconciled("prod")
	for _, cluster := range fleet[1:] {
		if machines := cluster.Machines(); len(machines) != 1 {
			t.Errorf("%s has had the machines %v", cluster.Key.Name, machines)
		}
	}
}

func TestManagedControlPlanesAndMachinePoolsArePaced(t *testing.T) {
	t.Parallel()
	f := fixture.NewFleet(t)
	pack := fixture.CreatePack(t, f.APIServer, f.Name, simulatedControlPlanePack)
	policy := f.CreatePolicy("waves: [{name: canary, clusterSelector: {matchLabels: {env: dev}}}]")
	class := f.AddClass(fixture.FleetClass{Offers: "ntp", Managed: true, Settings: map[string]string{"rolloutPolicy": f.Name, "packs": pack.Name}})
	first := f.AddCluster(fixture.FleetCluster{Name: "first", Labels: inEnv("dev"), MachinePools: []string{"a", "b"}})
	second := f.AddCluster(fixture.FleetCluster{Name: "second"})
	fleet := []*provider.Cluster{first, second}
	f.WaitAvailable(fleet...)

	first.Hold()
	f.Update(class, func() {
		class.Spec.Patches[0].External.Settings["values.ntp"] = ntpServer("new.example.com")
		class.Spec.Patches[0].External.Settings["values.timeServer"] = "new.example.com"
	})
	fixture.Eventually(t, "the control plane is updating", func() error { return wantRunning(first, 4) })
	// A control plane without Machines must look settled for a quarter of the deadline.
	f.Update(policy, func() { policy.Spec.Deadline = "80s" })
	fixture.Consistently(t, provider.UpdateTime+time.Second, "nothing else starts", func() error { return errors.Join(wantRunning(first, 4), wantRunning(second, 1)) })
	first.Release()
	f.WaitUserData("new.example.com", fleet...)
	wantOneAfterAnother(t, first, f.WantMachinesWith("new.example.com", fleet, "first", "first a", "first b", "second")[:3])
}

func TestWhatNeedsNoMachineDoesNotWaitAndNoValueIsIgnored(t *testing.T) {
	t.Parallel()
	f := fixture.NewFleet(t)
	f.CreatePolicy("waves: [{name: all, approval: Manual}]")
	class := f.AddClass(fixture.FleetClass{Offers: "ntp", Settings: map[string]string{"rolloutPolicy": f.Name}})
	cluster := f.AddCluster(fixture.FleetCluster{Variables: fixture.Variables{"ntp": ntpServer("own.example.com")}})
	fleet := []*provider.Cluster{cluster}
	f.WaitAvailable(cluster)
	setSettings := func(settings map[string]string) {
		f.Update(class, func() { class.Spec.Patches[0].External.Settings = settings })
		f.WaitClassReady(class.Name)
	}

	t.Log("One more variable changes no template, so the Cluster gets it with no approval.")
	revision := rolloutState(t, f, cluster).Revision
	setSettings(map[string]string{"rolloutPolicy": f.Name, "variables": "ntp,kubeconfig"})
	fixture.Eventually(t, "it has the new settings", func() error {
		if state := rolloutState(t, f, cluster); state.Revision == revision {
			return errors.New(rollout.Encode(state))
		}
		return nil
	})

	t.Log("While a change waits, its part for the controllers is applied, and the condition names a value that needs the change.")
	pack := fixture.CreatePack(t, f.APIServer, f.Name, `
targets: [{name: controlPlane, apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate}]
variables:
- {name: commands, sets: [controlPlane.kubeadmConfigSpec.preKubeadmCommands], default: [echo default]}
- {name: later, sets: [controlPlane.kubeadmConfigSpec.postKubeadmCommands]}
`)
	settings := map[string]string{"rolloutPolicy": f.Name, "variables": "ntp,kubeconfig", "packs": pack.Name, "values.kubeconfig": "{metadata: {labels: {at: once}}}"}
	setSettings(settings)
	f.SetVariables(f.WaitReconciled("test"), fixture.Variables{"ntp": ntpServer("own.example.com"), "later": "[echo later]"})
	f.WaitRollout(v1alpha1.WaitingReason, "only the new settings offer them: later", cluster)
	_, err := f.Kubectl("", "wait", "secret/test-kubeconfig", "--for=jsonpath={.metadata.labels.at}=once", "--timeout=2m")
	fixture.Must(t, err)
	if variables := f.WaitReconciled("test").Spec.Topology.Variables; len(variables) != 2 {
		t.Errorf("admission has written the new default into the waiting Cluster: %v", variables)
	}

	t.Log("A renamed value cannot be left out, so the Cluster stops until its turn.")
	settings["variablePrefix"] = "acme"
	setSettings(settings)
	f.SetVariables(&clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: f.Name, Name: "test"}}, fixture.Variables{
		"ntp": "", "acmeNtp": ntpServer("own.example.com"),
		"later": "", "acmeLater": "[echo later]",
	})
	f.WaitRollout(v1alpha1.WaitingReason, "all`. Only the new settings accept its values", cluster)
	f.WantMachinesWith("", fleet, "test")
	runCapivara(t, "", "rollout", "approve", f.Name, "all", "--kubeconfig", f.Kubeconfig)
	f.WaitRollout(v1alpha1.UpToDateReason, "", cluster)
	for _, text := range []string{"echo default", "echo later"} {
		f.WantMachinesWith(text, fleet, "test")
	}
	f.WantMachinesWith("own.example.com", fleet, "test", "test")
}

func TestTheAPIServerRefusesAMistakeInAPolicy(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	apply := func(manifest string) error {
		_, err := ns.Kubectl(manifest, "apply", "--dry-run=server", "-f", "-")
		return err
	}
	fixture.Must(t, apply(blockWith(t, codeBlocks(t, "docs/rollouts.md", "yaml"), "kind: RolloutPolicy")))
	for spec, want := range map[string]string{
		"{waves: [{name: a}, {name: a}]}":                                     "each wave needs a name of its own",
		"{waves: [{name: others}]}":                                           "others is the name of the last wave",
		"{waves: [{name: a, maxConcurrent: 0}]}":                              "must be a number from 1",
		"{waves: [{name: a, maxConcurrent: '10'}]}":                           "spec.waves[0].maxConcurrent",
		"{waves: [{name: a, soak: 1d}]}":                                      "spec.waves[0].soak",
		"{waves: [{name: a, approval: manual}]}":                              `"Automatic", "Manual"`,
		"{waves: [{name: a, windows: [{schedule: '@daily', duration: 0s}]}]}": "must be a duration of at least 1s",
		"{deadline: 0s}":                                                      "must be a duration of at least 1s",
		"{maxConcurrentPools: 0}":                                             "spec.maxConcurrentPools",
	} {
		if err := apply("apiVersion: capivara.dev/v1alpha1\nkind: RolloutPolicy\nmetadata: {name: mistaken}\nspec: " + spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, and should contain %q", spec, err, want)
		}
	}
}
