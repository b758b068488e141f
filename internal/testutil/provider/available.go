package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Available returns nil if the Cluster is Available and at rest: it has just the machines that its topology asks for, all
// have booted, and Cluster API's counters say the same. That also holds before a rollout has begun.
func (c *Cluster) Available(ctx context.Context) error {
	c.mu.Lock()
	management := c.management
	lastError := c.lastError
	c.mu.Unlock()
	if err := c.available(ctx, management.Client); err != nil {
		return errors.Join(fmt.Errorf("the Cluster %s: %w", c.Key.Name, err), lastError)
	}
	return nil
}

func (c *Cluster) available(ctx context.Context, management client.Reader) error {
	cluster := &clusterv1.Cluster{}
	if err := management.Get(ctx, c.Key, cluster); err != nil {
		return err
	}
	for _, want := range []metav1.Condition{
		{Type: clusterv1.ClusterTopologyReconciledCondition, Status: metav1.ConditionTrue},
		{Type: clusterv1.ClusterAvailableCondition, Status: metav1.ConditionTrue},
		{Type: clusterv1.ClusterRollingOutCondition, Status: metav1.ConditionFalse},
	} {
		got := meta.FindStatusCondition(cluster.Status.Conditions, want.Type)
		if got == nil || got.Status != want.Status || got.ObservedGeneration != cluster.Generation {
			return fmt.Errorf("generation %d should have %s=%s, but has %+v", cluster.Generation, want.Type, want.Status, got)
		}
	}

	topology := cluster.Spec.Topology
	var workers int32
	for _, pool := range topology.Workers.MachineDeployments {
		workers += ptr.Deref(pool.Replicas, 1)
	}
	for _, pool := range topology.Workers.MachinePools {
		workers += ptr.Deref(pool.Replicas, 1)
	}
	running := c.Running()
	want := workers + ptr.Deref(topology.ControlPlane.Replicas, 1)
	if len(running) != int(want) || slices.ContainsFunc(running, func(m Machine) bool { return m.Booted.IsZero() }) {
		return fmt.Errorf("it should have %d booted machines, but has %v", want, running)
	}

	status := ptr.Deref(cluster.Status.Workers, clusterv1.WorkersStatus{})
	if err := checkCounters("workers", workers, status.Replicas, status.UpToDateReplicas, status.AvailableReplicas); err != nil {
		return err
	}
	if replicas := topology.ControlPlane.Replicas; replicas != nil {
		status := ptr.Deref(cluster.Status.ControlPlane, clusterv1.ClusterControlPlaneStatus{})
		if err := checkCounters("control plane machines", *replicas, status.Replicas, status.UpToDateReplicas, status.AvailableReplicas); err != nil {
			return err
		}
	}
	return nil
}

func checkCounters(what string, want int32, replicas, upToDate, available *int32) error {
	got := [3]int32{ptr.Deref(replicas, 0), ptr.Deref(upToDate, 0), ptr.Deref(available, 0)}
	if got != [3]int32{want, want, want} {
		return fmt.Errorf("it should count %d %s, but counts %d, with %d up to date and %d available", want, what, got[0], got[1], got[2])
	}
	return nil
}
