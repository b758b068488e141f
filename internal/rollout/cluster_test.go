package rollout

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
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
