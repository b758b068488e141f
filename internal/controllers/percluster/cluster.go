// Package percluster holds what is common to the controllers that reconcile Clusters: watching a Cluster and its
// class, loading the Cluster's variables, and reporting the result in a condition.
package percluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/cluster-api/util/conditions"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/variables"
)

// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusters,verbs=get;list;watch
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusters/status,verbs=patch
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusterclasses,verbs=list;watch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// FieldManager is the name under which the controllers write objects and record Events.
const FieldManager = "capivara"

// Base is embedded in the reconciler of each controller.
type Base struct {
	// Client reads from the cache. APIReader reads from the API server.
	Client    client.Client
	APIReader client.Reader
	Recorder  events.EventRecorder
	// ConditionType is the Cluster's condition that this controller owns.
	ConditionType string
}

// NewBase returns a Base with the manager's clients.
func NewBase(mgr ctrl.Manager, conditionType string) Base {
	return Base{client.WithFieldOwner(mgr.GetClient(), FieldManager), mgr.GetAPIReader(), mgr.GetEventRecorder(FieldManager), conditionType}
}

// Load returns a Cluster and its variables. The Cluster is nil if the controller must change nothing. The variables
// are nil if the class is not ready, and then the reconcile ends with WaitForClass.
func (b Base) Load(ctx context.Context, key client.ObjectKey) (*clusterv1.Cluster, *variables.ClusterValues, error) {
	cluster := &clusterv1.Cluster{}
	if err := b.Client.Get(ctx, key, cluster); err != nil {
		return nil, nil, client.IgnoreNotFound(err)
	}
	if !cluster.DeletionTimestamp.IsZero() || annotations.IsPaused(cluster, cluster) {
		return nil, nil, nil
	}
	if !cluster.Spec.Topology.IsDefined() {
		return cluster, &variables.ClusterValues{}, nil
	}

	class := &clusterv1.ClusterClass{}
	err := b.Client.Get(ctx, cluster.GetClassKey(), class)
	if client.IgnoreNotFound(err) != nil {
		return nil, nil, fmt.Errorf("reading ClusterClass %s: %w", cluster.GetClassKey(), err)
	}
	// A class that was just moved or restored has no status yet. If we treated it as a class without
	// variables, we would remove everything that we made for its Clusters.
	if !discovered(class) {
		return cluster, nil, nil
	}
	return cluster, new(variables.ResolveCluster(class, cluster)), nil
}

// WaitForClass is like Finish for a Cluster whose class is not ready. It adds no condition to a Cluster that has none.
func (b Base) WaitForClass(ctx context.Context, cluster *clusterv1.Cluster, errs ...error) (ctrl.Result, error) {
	var status Status
	if conditions.Has(cluster, b.ConditionType) {
		status.Mark(WaitingForClass, "ClusterClass %s is missing or its variables are not discovered yet, so the Cluster's values cannot be applied", cluster.GetClassKey())
	}
	return b.Finish(ctx, cluster, status, errs...)
}

// Finish ends a reconcile by writing status to the Cluster's condition. If a write conflicted with another writer's,
// it reports nothing to the user, and tries again when the cache has had a moment to catch up.
func (b Base) Finish(ctx context.Context, cluster *clusterv1.Cluster, status Status, errs ...error) (ctrl.Result, error) {
	if slices.ContainsFunc(errs, apierrors.IsConflict) || slices.ContainsFunc(errs, apierrors.IsAlreadyExists) {
		return ctrl.Result{RequeueAfter: 200 * time.Millisecond}, nil
	}
	return ctrl.Result{}, errors.Join(append(errs, b.report(ctx, cluster, status))...)
}

// discovered reports whether the class's status lists its variables. The VariablesReady condition cannot be used for
// this: it is written before the list, and it can turn false while the last list is still valid.
func discovered(class *clusterv1.ClusterClass) bool {
	return len(class.Status.Variables) > 0 || class.Status.ObservedGeneration > 0
}

// SecretMetadata returns an empty Secret in the only form that the cache holds.
func SecretMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
}

// Pick returns the labels or annotations that have one of the keys, or nil if there are none.
func Pick(all map[string]string, keys []string) map[string]string {
	var picked map[string]string
	for _, key := range keys {
		if value, found := all[key]; found {
			if picked == nil {
				picked = map[string]string{}
			}
			picked[key] = value
		}
	}
	return picked
}
