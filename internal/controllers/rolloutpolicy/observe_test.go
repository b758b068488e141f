package rolloutpolicy

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

func TestTheMachineThatHoldsUpATargetIsNamed(t *testing.T) {
	machine := func(name string, upToDate, available metav1.ConditionStatus) clusterv1.Machine {
		m := clusterv1.Machine{ObjectMeta: metav1.ObjectMeta{Name: name}}
		m.Status.Conditions = []metav1.Condition{{Type: clusterv1.MachineUpToDateCondition, Status: upToDate}, {Type: clusterv1.MachineAvailableCondition, Status: available}}
		if available == metav1.ConditionTrue {
			m.Status.NodeRef.Name = name
		}
		return m
	}
	old := machine("old", metav1.ConditionFalse, metav1.ConditionTrue)
	replacement := machine("new", metav1.ConditionTrue, metav1.ConditionTrue)
	// Cluster API calls a Machine up to date once its bootstrap configuration is gone.
	draining := machine("draining", metav1.ConditionTrue, metav1.ConditionTrue)
	draining.DeletionTimestamp = new(metav1.Now())

	for want, machines := range map[string][]clusterv1.Machine{
		"Machine old has not been replaced":       {old, replacement},
		"Machine booting is not Available":        {machine("booting", metav1.ConditionTrue, metav1.ConditionFalse), old},
		"Machine bad has never had a Node":        {machine("bad", metav1.ConditionFalse, metav1.ConditionFalse), old},
		"Machine draining is still being deleted": {draining, replacement},
	} {
		if got := unsettledMachine(machines, isUpToDate); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := unsettledMachine([]clusterv1.Machine{replacement}, isUpToDate); got != "" {
		t.Errorf("a target that is done says %q", got)
	}
}
