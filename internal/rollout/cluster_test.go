package rollout

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
)

func TestWhyATopologyIsNotReconciled(t *testing.T) {
	const failed = clusterv1.ClusterTopologyReconciledFailedReason
	type why struct {
		refusal                       string
		invalid, upgrading, undecided bool
	}
	for _, test := range []struct {
		reason, message string
		want            why
	}{
		{failed, `failed to call extension handler "a": got failure response with message: ntp: is locked`, why{refusal: "ntp: is locked"}},
		{failed, `failed to call extension handler "a": got failure response, please check controller logs`, why{refusal: "please check controller logs"}},
		{failed, `failed to call extension handler "a": connection refused`, why{undecided: true}},
		{failed, `Cluster.cluster.x-k8s.io "a" is invalid: spec.topology.variables[proxy]: Invalid value: "a password"`, why{invalid: true}},
		{clusterv1.ClusterTopologyReconciledClusterUpgradingReason, "Cluster is upgrading", why{upgrading: true}},
	} {
		object := &clusterv1.Cluster{}
		object.Status.Conditions = []metav1.Condition{{Type: clusterv1.ClusterTopologyReconciledCondition, Status: metav1.ConditionFalse, Reason: test.reason, Message: test.message}}
		c := ReadCluster(object)
		if got := (why{c.Refusal, c.Invalid, c.Upgrading, c.Undecided}); got != test.want || !c.IsLeftOut() {
			t.Errorf("%s: got %+v, and being left out is %t; want %+v", test.message, got, c.IsLeftOut(), test.want)
		}
	}
}

func TestAFailingTopologyDoesNotMakeAClusterUnhealthy(t *testing.T) {
	for failing, healthy := range map[string]bool{
		clusterv1.ClusterTopologyReconciledCondition: true,
		clusterv1.ClusterWorkersAvailableCondition:   false,
		"AGate": false,
	} {
		object := &clusterv1.Cluster{}
		parts := append([]string{clusterv1.ClusterTopologyReconciledCondition, "AGate"}, partsOfAvailable...)
		for _, part := range parts {
			conditions.Set(object, metav1.Condition{Type: part, Status: metav1.ConditionTrue, Message: "all is well"})
		}
		conditions.Set(object, metav1.Condition{Type: failing, Status: metav1.ConditionFalse, Message: "* Machine a:\n  * Ready: it is not"})
		if err := conditions.SetSummaryCondition(object, object, clusterv1.ClusterAvailableCondition, conditions.ForConditionTypes(parts)); err != nil {
			t.Fatal(err)
		}
		if got := ReadCluster(object).Healthy; got != healthy {
			t.Errorf("while %s is false, the Cluster being healthy is %t: %+v", failing, got, conditions.Get(object, clusterv1.ClusterAvailableCondition))
		}
	}
}
