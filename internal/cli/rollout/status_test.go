package rollout

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/rollout"
)

var noon = metav1.NewTime(time.Date(2030, time.May, 6, 12, 0, 0, 0, time.UTC))

var storedRevisions = map[string]v1alpha1.SettingsRevisionSpec{
	"old": {
		Settings: map[string]string{"packs": "a-v1,b", "locked": "ntp", "values.proxy": "{http: 'http://bob:first-password@proxy'}", "variables": "ntp"},
		Packs:    []v1alpha1.PackDigest{{Name: "a-v1", Digest: "1"}, {Name: "b", Digest: "2"}},
	},
	"new": {
		Settings:       map[string]string{"packs": "a-v2,b", "values.proxy": "{http: 'http://bob:second-password@proxy'}", "values.ntp": "{}", "variables": "ntp"},
		Packs:          []v1alpha1.PackDigest{{Name: "a-v2", Digest: "3"}, {Name: "b", Digest: "2"}},
		ClassVariables: []string{"region"},
	},
}

func fleetPolicy() v1alpha1.RolloutPolicy {
	policy := v1alpha1.RolloutPolicy{ObjectMeta: metav1.ObjectMeta{Name: "fleet", Generation: 2}}
	policy.Spec.Waves = []v1alpha1.Wave{{Name: "canary", ClusterSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"env": "dev"}}}, {Name: "production"}}
	policy.Status = v1alpha1.RolloutPolicyStatus{
		ObservedGeneration: 2,
		Conditions:         []metav1.Condition{{Type: v1alpha1.ReadyCondition, Status: metav1.ConditionTrue}},
		Classes:            []v1alpha1.ClassRevision{{Class: "a/shop", Revision: "new"}, {Class: "b/shop", Revision: "new"}},
	}
	return policy
}

func halt(policy *v1alpha1.RolloutPolicy, cause string) {
	halts := rollout.Halts{Classes: map[string]rollout.Halt{"a/shop": {Cluster: "a/dev-1", Failure: rollout.Failure{Revision: "new", Time: noon, Cause: cause}}}}
	policy.Annotations = map[string]string{rollout.HaltsAnnotation: rollout.Encode(&halts)}
}

// clusterOf returns a healthy Cluster of its namespace's class shop. The start of its name is its label env.
func clusterOf(key, revision, reason, message string) clusterv1.Cluster {
	namespace, name, _ := strings.Cut(key, "/")
	env, _, _ := strings.Cut(name, "-")
	object := clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{
		Namespace: namespace, Name: name, Labels: map[string]string{"env": env},
		Annotations: map[string]string{rollout.StateAnnotation: rollout.Encode(&rollout.State{Class: namespace + "/shop", Revision: revision})},
	}}
	object.Spec.Topology.ClassRef.Name = "shop"
	upToDate := metav1.Condition{Type: v1alpha1.UpToDateCondition, Status: metav1.ConditionFalse, Reason: reason, Message: message}
	if reason == v1alpha1.UpToDateReason {
		upToDate.Status = metav1.ConditionTrue
	}
	object.Status.Conditions = []metav1.Condition{upToDate, {Type: clusterv1.ClusterTopologyReconciledCondition, Status: metav1.ConditionTrue}}
	return object
}

func printed(t *testing.T, policy v1alpha1.RolloutPolicy, clusters ...clusterv1.Cluster) (text, json string) {
	t.Helper()
	for i := range clusters {
		trim(&clusters[i])
	}
	c := &Client{revisions: storedRevisions}
	status, err := c.statusOf(t.Context(), "", []v1alpha1.RolloutPolicy{policy}, readClusters(clusters))
	if err != nil {
		t.Fatal(err)
	}
	var asText, asJSON strings.Builder
	if err := Text(&asText, status); err != nil {
		t.Fatal(err)
	}
	if err := cli.PrintJSON(&asJSON, status); err != nil {
		t.Fatal(err)
	}
	return asText.String(), asJSON.String()
}

func TestStatusShowsTheChangeAndWhatEachClusterNeeds(t *testing.T) {
	policy := fleetPolicy()
	policy.Spec.Paused = true
	halt(&policy, "the control plane missed the deadline")
	policy.Status.ClusterCounts = v1alpha1.ClusterCounts{Clusters: 7, UpToDate: 1}
	policy.Status.Waves = []v1alpha1.WaveStatus{
		{Name: "canary", ClusterCounts: v1alpha1.ClusterCounts{Clusters: 3, UpToDate: 1, RollingOut: 1, Failed: 1}, SoakEndTime: noon},
		{Name: "production", ClusterCounts: v1alpha1.ClusterCounts{Clusters: 4, Waiting: 3, LeftOut: 1}, WaitingFor: "approval: run a command"},
	}
	paused := clusterOf("a/prod-3", "old", v1alpha1.WaitingReason, "It is paused")
	paused.Spec.Paused = new(true)
	deleted := clusterOf("a/prod-5", "old", v1alpha1.WaitingReason, "It waits")
	deleted.DeletionTimestamp = &noon

	text, json := printed(t, policy, paused, deleted,
		clusterOf("b/prod-2", "old", v1alpha1.WaitingReason, "It waits"),
		clusterOf("a/prod-1", "old", v1alpha1.WaitingReason, "It waits"),
		clusterOf("a/prod-4", "old", v1alpha1.UpToDateReason, ""),
		clusterOf("a/dev-0", "new", v1alpha1.UpToDateReason, ""),
		clusterOf("a/dev-1", "old", v1alpha1.FailedReason, "It failed"),
		clusterOf("a/dev-2", "old", v1alpha1.RollingOutReason, "It rolls"),
		clusterOf("c/prod-1", "old", v1alpha1.WaitingReason, "Its policy does not exist"),
		clusterOf("c/prod-2", "old", v1alpha1.UpToDateReason, ""))
	want := `RolloutPolicy fleet: 1 of 7 Clusters up to date
It is paused, so no new work starts.

Halted:
  Cluster a/dev-1 failed at 2030-05-06T12:00:00Z: the control plane missed the deadline
  Revert or correct the change, or run ` + "`capivara rollout retry fleet`" + `.

Change for 6 Clusters of a/shop, b/shop:
  Settings: locked (removed), packs (changed), values.ntp (added), values.proxy (changed)
  Packs: a-v1 (removed), a-v2 (added)
  The class's own variables: region (added)

WAVE        CLUSTERS  UP TO DATE  ROLLING OUT  WAITING  FAILED  LEFT OUT  WAITS FOR
canary      3         1           1            0        1       0         the end of its soak, at 2030-05-06T12:00:00Z
production  4         0           0            3        0       1         approval

Failed (1):
  a/dev-1
    It failed

Rolling out (1):
  a/dev-2
    It rolls

Left out (1):
  a/prod-3
    It is paused

Waiting (3):
  a/prod-1, b/prod-2
    It waits
  a/prod-4
    Capivara's controller has not yet looked at the Cluster since the change

In no RolloutPolicy's status (1):
  c/prod-1
    Its policy does not exist
`
	if diff := cmp.Diff(want, text); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if strings.Contains(json, "-password") || !strings.Contains(json, `"name": "values.proxy"`) {
		t.Errorf("the JSON should have the setting's name and not its value:\n%s", json)
	}
}

func TestTheTextOfALargeFleetFitsTwoScreensAndTheJSONHasEveryCluster(t *testing.T) {
	const size = 5000
	var clusters []clusterv1.Cluster
	for i := range size {
		reason := []string{v1alpha1.FailedReason, v1alpha1.RollingOutReason, v1alpha1.WaitingReason, v1alpha1.WaitingReason}[i%4]
		object := clusterOf(fmt.Sprintf("a/prod-%d", i), "old", reason, fmt.Sprint(i, strings.Repeat(" long", 120*max(0, 1-i))))
		object.Spec.Paused = new(i%4 == 3)
		clusters = append(clusters, object)
	}
	text, json := printed(t, fleetPolicy(), clusters...)
	if strings.Count(text, "\n") > 60 || strings.Count(text, "And 1245 more with other messages") != 4 || strings.Count(text, "long") > 80 {
		t.Errorf("got:\n%s", text)
	}
	if got := strings.Count(json, `"a/prod-`); got != size {
		t.Errorf("the JSON has %d Clusters", got)
	}
}

func TestMessagesStayTextAndKeepNoCredential(t *testing.T) {
	const message = "bad \x1b[2J\u009b31m\u202e\r\nHalted: value http://bob:third-password@proxy"
	policy := fleetPolicy()
	halt(&policy, message)
	policy.Status.Conditions[0] = metav1.Condition{Type: v1alpha1.ReadyCondition, Status: metav1.ConditionFalse, Message: message}
	text, json := printed(t, policy, clusterOf("a/dev-1", "old", v1alpha1.FailedReason, message), clusterOf("a/dev-2", "../\x1b[2J", v1alpha1.WaitingReason, ""))
	for _, output := range []string{text, json} {
		hasControl := strings.ContainsFunc(output, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
		if hasControl || strings.Contains(output, "third-password") || strings.Count(output, " Halted: value http://") != 3 {
			t.Errorf("got %q", output)
		}
	}
}
