package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/cluster-api/util/conditions"

	"capivara.dev/capivara/api/v1alpha1"
)

// NeedsNewSettings ends the hook's message about a Cluster whose values only the present settings accept.
const NeedsNewSettings = "the present settings of the class accept this Cluster, so it waits for its turn in their rollout"

// MaxRefusalLength limits a hook's message where it is stored.
const MaxRefusalLength = 600

// hookRefused is how Cluster API tells a hook's refusal from a call that could not be made.
const hookRefused = "got failure response"

// partsOfAvailable are what the condition Available sums up, beside TopologyReconciled and the Cluster's availability gates.
var partsOfAvailable = []string{
	clusterv1.ClusterRemoteConnectionProbeCondition, clusterv1.ClusterInfrastructureReadyCondition,
	clusterv1.ClusterControlPlaneAvailableCondition, clusterv1.ClusterWorkersAvailableCondition,
}

// ConditionsWithMessages are the conditions of Cluster API that [ReadCluster] reads whole. Conditions are all that it reads.
var (
	ConditionsWithMessages = []string{clusterv1.ClusterAvailableCondition, clusterv1.ClusterTopologyReconciledCondition}
	Conditions             = slices.Concat(ConditionsWithMessages, partsOfAvailable, []string{
		clusterv1.PausedCondition, clusterv1.ClusterRemediatingCondition, clusterv1.ClusterRollingOutCondition,
		clusterv1.ClusterControlPlaneMachinesReadyCondition, clusterv1.ClusterWorkerMachinesReadyCondition,
	})
)

// Cluster is what a Cluster object says about its rollout.
type Cluster struct {
	// Name and Class have a namespace, a slash and a name.
	Name, Class string
	Labels      map[string]string
	// State is nil if the Cluster has none that can be read.
	State *State
	// Admitted is the revision that an operator has let the Cluster take at once.
	Admitted string
	// Created is true once Cluster API has made the control plane.
	Created  bool
	Deleting bool

	// Paused is true if Cluster API leaves the Cluster alone. PausedSince is when that last changed, or when the object was made.
	Paused      bool
	PausedSince time.Time
	// Healthy is true if the Cluster is available and no machine is being remediated. HealthySince is when that last changed.
	Healthy      bool
	HealthySince time.Time
	// Refusal is the message of a hook that refuses the Cluster, and RefusalSince is when reconciling began to fail.
	Refusal      string
	RefusalSince time.Time
	// Invalid is true if Cluster API refuses the Cluster's values before it calls the hook, also since RefusalSince.
	Invalid bool
	// Upgrading is true while Cluster API holds back writes, mostly for an upgrade.
	Upgrading bool

	// Obstacle says why the Cluster cannot begin a change, or is "". ObstacleSince is when that last changed.
	Obstacle      string
	ObstacleSince time.Time
	// Undecided is true if the obstacle may be with the management cluster, as after a move or an outage.
	Undecided bool
}

// ReadCluster reads a Cluster that has a topology. The result shares the object's labels.
func ReadCluster(object *clusterv1.Cluster) Cluster {
	c := Cluster{
		Name:     object.Namespace + "/" + object.Name,
		Class:    object.GetClassKey().String(),
		Labels:   object.Labels,
		Admitted: object.Annotations[v1alpha1.AdmitAnnotation],
		Created:  object.Spec.ControlPlaneRef.IsDefined(),
		Deleting: !object.DeletionTimestamp.IsZero(),
		Paused:   annotations.IsPaused(object, object),
	}
	c.State, _ = ReadState(object.Annotations) // The controller makes a new one from the stamps.
	get := func(conditionType string) metav1.Condition {
		if conditionType == clusterv1.ClusterAvailableCondition {
			return availability(object)
		}
		return conditionOf(object, conditionType)
	}
	c.PausedSince = get(clusterv1.PausedCondition).LastTransitionTime.Time

	available := get(clusterv1.ClusterAvailableCondition)
	remediating := get(clusterv1.ClusterRemediatingCondition)
	c.Healthy = available.Status == metav1.ConditionTrue && remediating.Status != metav1.ConditionTrue
	c.HealthySince = latest(available.LastTransitionTime.Time, remediating.LastTransitionTime.Time)

	topology := get(clusterv1.ClusterTopologyReconciledCondition)
	// Cluster API's own messages quote values, so only a hook's is kept.
	if topology.Reason == clusterv1.ClusterTopologyReconciledFailedReason {
		_, message, _ := strings.Cut(topology.Message, hookRefused)
		c.Refusal = fmt.Sprintf("%.*s", MaxRefusalLength, strings.TrimPrefix(strings.TrimLeft(message, ", "), "with message: "))
		c.Invalid = c.Refusal == "" && strings.Contains(topology.Message, "is invalid") && strings.Contains(topology.Message, "spec.topology.")
		c.RefusalSince = topology.LastTransitionTime.Time
	}
	hasFailed := topology.Reason == clusterv1.ClusterTopologyReconciledFailedReason || topology.Reason == clusterv1.ClusterTopologyReconciledClusterClassNotReconciledReason
	c.Upgrading = topology.Status == metav1.ConditionFalse && !hasFailed && !c.Paused
	c.findObstacle(get)
	return c
}

// conditionOf returns a condition that is Unknown if the Cluster does not have it.
func conditionOf(object *clusterv1.Cluster, conditionType string) metav1.Condition {
	return *cmp.Or(conditions.Get(object, conditionType), &metav1.Condition{Status: metav1.ConditionUnknown, LastTransitionTime: object.CreationTimestamp})
}

// availability returns the condition Available as it would be without TopologyReconciled. That one is false for a moment after
// each edit of a class, and while Capivara is down, which says nothing of the Cluster's health.
func availability(object *clusterv1.Cluster) metav1.Condition {
	available := metav1.Condition{Status: metav1.ConditionTrue}
	for _, conditionType := range partsOfAvailable {
		part := conditionOf(object, conditionType)
		if part.Status != metav1.ConditionTrue {
			return part
		}
		available.LastTransitionTime.Time = latest(available.LastTransitionTime.Time, part.LastTransitionTime.Time)
	}
	// The sum's message has an item for each part that is amiss. Any other is an availability gate.
	sum := conditionOf(object, clusterv1.ClusterAvailableCondition)
	for line := range strings.Lines(sum.Message) {
		item, isItem := strings.CutPrefix(line, "* ")
		part, _, _ := strings.Cut(item, ":")
		if isItem && sum.Status != metav1.ConditionTrue && part != clusterv1.ClusterTopologyReconciledCondition && !slices.Contains(partsOfAvailable, part) {
			return sum
		}
	}
	return available
}

// NeedsNewSettings reports whether the hook refuses the Cluster under a revision that it has, and not under the present one.
func (c *Cluster) NeedsNewSettings() bool { return strings.Contains(c.Refusal, NeedsNewSettings) }

func (c *Cluster) findObstacle(get func(conditionType string) metav1.Condition) {
	available := get(clusterv1.ClusterAvailableCondition)
	topology := get(clusterv1.ClusterTopologyReconciledCondition)
	is := func(conditionType string, status metav1.ConditionStatus) bool {
		return get(conditionType).Status == status
	}
	isStuck := topology.Status != metav1.ConditionTrue && !c.NeedsNewSettings()
	// A Cluster with no machines has none that could be harmed, and may need the change in order to get any.
	hasMachines := c.Created

	for _, check := range []struct {
		condition          string
		applies, undecided bool
		obstacle           string
	}{
		{clusterv1.PausedCondition, c.Paused, false, "it is paused"},
		{clusterv1.ClusterAvailableCondition, hasMachines && available.Status != metav1.ConditionTrue, available.Status == metav1.ConditionUnknown, "it is not Available"},
		{clusterv1.ClusterRemediatingCondition, is(clusterv1.ClusterRemediatingCondition, metav1.ConditionTrue), false, "a machine is being remediated"},
		{clusterv1.ClusterRollingOutCondition, is(clusterv1.ClusterRollingOutCondition, metav1.ConditionTrue), false, "its machines are rolling for another reason"},
		{clusterv1.ClusterControlPlaneMachinesReadyCondition, is(clusterv1.ClusterControlPlaneMachinesReadyCondition, metav1.ConditionFalse), false, "a machine of its control plane is not Ready"},
		{clusterv1.ClusterWorkerMachinesReadyCondition, is(clusterv1.ClusterWorkerMachinesReadyCondition, metav1.ConditionFalse), false, "a worker is not Ready"},
		{clusterv1.ClusterTopologyReconciledCondition, isStuck, c.Refusal == "" && !c.Invalid && !c.Upgrading, "its condition TopologyReconciled is not True"},
	} {
		since := get(check.condition).LastTransitionTime.Time
		if check.applies {
			c.Obstacle = check.obstacle
			c.ObstacleSince = since
			c.Undecided = check.undecided
			return
		}
		c.ObstacleSince = latest(c.ObstacleSince, since)
	}
}

// IsLeftOut reports whether the Cluster cannot take a change now. One that is in the middle of another change can,
// unless Cluster API would not write it, because that change may be what is wrong with it.
func (c *Cluster) IsLeftOut() bool {
	return c.Paused || c.Upgrading || c.Obstacle != "" && (c.State == nil || c.State.Taking == "")
}

// isReadyFor reports whether it is known that the Cluster needs a turn to take a revision.
func (c *Cluster) isReadyFor(revision string) bool {
	if c.State == nil || c.State.Class != c.Class {
		return false
	}
	compared := c.State.Comparison
	isDifferent := compared != nil && compared.Revision == revision && (compared.Result == Different || compared.Result == Refused)
	return isDifferent || c.State.Taking != "" || c.NeedsNewSettings()
}

func latest(times ...time.Time) (last time.Time) {
	for _, t := range times {
		if t.After(last) {
			last = t
		}
	}
	return last
}
