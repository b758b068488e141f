package controllers

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/cluster-api/util/conditions"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"capivara.dev/capivara/variables"
)

const classIndex = "class"

// load returns a Cluster with its variables, or nil if the controller of the given condition
// must leave all as it is.
func (c clients) load(ctx context.Context, key client.ObjectKey, condition string) (*clusterv1.Cluster, variables.ClusterValues, error) {
	var none variables.ClusterValues
	cluster := &clusterv1.Cluster{}
	if err := c.client.Get(ctx, key, cluster); err != nil {
		return nil, none, client.IgnoreNotFound(err)
	}
	if !cluster.DeletionTimestamp.IsZero() || annotations.IsPaused(cluster, cluster) {
		return nil, none, nil
	}
	if !cluster.Spec.Topology.IsDefined() {
		return cluster, none, nil
	}

	class := &clusterv1.ClusterClass{}
	err := c.client.Get(ctx, cluster.GetClassKey(), class)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, none, fmt.Errorf("reading ClusterClass %s: %w", cluster.GetClassKey(), err)
	}
	if err == nil && discovered(class) {
		return cluster, variables.ResolveCluster(class, cluster), nil
	}
	// A class that was just moved or restored has no status. That must not pass for one that
	// offers nothing, or all that we made for its Clusters would be removed.
	if !conditions.Has(cluster, condition) {
		return nil, none, nil
	}
	return nil, none, c.report(ctx, cluster, condition, outcomef(reasonWaitingForClass,
		"ClusterClass %s is missing or its variables are not discovered yet, so nothing is changed", cluster.GetClassKey()))
}

// discovered reports whether the class's status lists its variables. The VariablesReady condition
// does not tell: it is written before the list, and turns false while the last list is still good.
func discovered(class *clusterv1.ClusterClass) bool {
	return len(class.Status.Variables) > 0 || class.Status.ObservedGeneration > 0
}

func variablesChanged(before, after *clusterv1.ClusterClass) bool {
	return discovered(before) != discovered(after) || !equality.Semantic.DeepEqual(before.Status.Variables, after.Status.Variables)
}

func classOf(object client.Object) []string {
	if cluster, ok := object.(*clusterv1.Cluster); ok && cluster.Spec.Topology.IsDefined() {
		return []string{cluster.GetClassKey().String()}
	}
	return nil
}

func (c clients) clustersOfClass(ctx context.Context, class client.Object) []ctrl.Request {
	var clusters clusterv1.ClusterList
	ofClass := client.MatchingFields{classIndex: client.ObjectKeyFromObject(class).String()}
	if err := c.client.List(ctx, &clusters, ofClass, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the Clusters of a class", "ClusterClass", client.ObjectKeyFromObject(class))
	}
	requests := make([]ctrl.Request, len(clusters.Items))
	for i := range clusters.Items {
		requests[i] = request(clusters.Items[i].Namespace, clusters.Items[i].Name)
	}
	return requests
}

// isStale reports whether a write lost a race, which is no failure to tell the user about.
func isStale(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

// retrySoon gives the cache a moment to catch up.
func retrySoon() (ctrl.Result, error) { return ctrl.Result{RequeueAfter: 200 * time.Millisecond}, nil }

func request(namespace, cluster string) ctrl.Request {
	return ctrl.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: cluster}}
}

// onUpdate passes every creation and deletion, and the updates for which changed is true.
func onUpdate[T client.Object](changed func(before, after T) bool) predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before, wasT := e.ObjectOld.(T)
		after, isT := e.ObjectNew.(T)
		return wasT && isT && changed(before, after)
	}}
}
