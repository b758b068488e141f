package rolloutpolicy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/controllers/percluster"
	"capivara.dev/capivara/internal/rollout"
)

type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]

// turnPriority lets a Cluster whose turn it is pass the thousands that only need a new message.
const turnPriority = 100

func setupClusters(mgr ctrl.Manager, s shared) error {
	r := &clusterReconciler{s}
	ofSpec := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	hasState := percluster.OnUpdate(func(_, after *clusterv1.Cluster) bool { return after.Annotations[rollout.StateAnnotation] != "" })
	return r.NewController(mgr, "rollout", hasState).
		Watches(&clusterv1.ClusterClass{}, handler.EnqueueRequestsFromMapFunc(r.ClustersOfClass), ofSpec).
		Watches(&runtimev1.ExtensionConfig{}, toAll(r.allClusters), ofSpec).
		Watches(&v1alpha1.SettingsRevision{}, handler.Funcs{DeleteFunc: r.revisionDeleted}).
		Watches(&v1alpha1.RolloutPolicy{}, handler.Funcs{
			CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { r.enqueueMembers(ctx, e.Object.GetName(), q) },
			DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { r.enqueueMembers(ctx, e.Object.GetName(), q) },
			UpdateFunc: r.policyChanged,
		}).
		Complete(r)
}

func (r *clusterReconciler) clustersWhere(matches func(*rollout.Cluster) bool) (requests []ctrl.Request) {
	r.clusters.each(func(cluster *rollout.Cluster) {
		if matches(cluster) {
			requests = append(requests, requestFor(cluster.Name))
		}
	})
	return requests
}

func (r *clusterReconciler) allClusters(context.Context) []ctrl.Request {
	return r.clustersWhere(func(*rollout.Cluster) bool { return true })
}

// revisionDeleted has a revision stored again if it is a class's present one.
func (r *clusterReconciler) revisionDeleted(_ context.Context, e event.DeleteEvent, q queue) {
	for _, request := range r.clustersWhere(func(cluster *rollout.Cluster) bool { return slices.Contains(cluster.State.InUse(), e.Object.GetName()) }) {
		q.Add(request)
	}
}

func (r *clusterReconciler) enqueueMembers(ctx context.Context, policy string, q queue) {
	all, err := r.classes.list(ctx)
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the ClusterClasses")
	}
	names := sets.New[string]()
	for _, c := range all {
		if c.policy == policy {
			names.Insert(c.name)
		}
	}
	for _, request := range r.clustersWhere(func(cluster *rollout.Cluster) bool { return names.Has(cluster.Class) }) {
		q.Add(request)
	}
}

// policyChanged is called at each step of each Cluster, so it wakes all Clusters only for what concerns them all.
func (r *clusterReconciler) policyChanged(ctx context.Context, e event.UpdateEvent, q queue) {
	before := e.ObjectOld.(*v1alpha1.RolloutPolicy)
	after := e.ObjectNew.(*v1alpha1.RolloutPolicy)
	for name := range turnsIn(after).Difference(turnsIn(before)) {
		if prioritised, ok := q.(priorityqueue.PriorityQueue[ctrl.Request]); ok {
			prioritised.AddWithOpts(priorityqueue.AddOpts{Priority: new(turnPriority)}, requestFor(name))
		} else {
			q.Add(requestFor(name))
		}
	}
	if commonPart(before) != commonPart(after) {
		r.enqueueMembers(ctx, after.Name, q)
	}
}

func turnsIn(policy *v1alpha1.RolloutPolicy) sets.Set[string] {
	names := sets.New[string]()
	for _, wave := range policy.Status.Waves {
		names.Insert(wave.Started...)
	}
	return names
}

// commonPart returns all of a policy that a Cluster's step reads, except whose turn it is.
func commonPart(policy *v1alpha1.RolloutPolicy) string {
	status := policy.Status
	var waits []string
	for _, wave := range status.Waves {
		waits = append(waits, wave.Name, wave.WaitingFor)
	}
	hasWork := status.UpToDate+status.LeftOut < status.Clusters
	return fmt.Sprint(policy.UID, policy.Generation, policy.Annotations, status.ObservedGeneration, status.Classes, status.ReachedWave, hasWork, waits)
}

func requestFor(cluster string) ctrl.Request {
	namespace, name, _ := strings.Cut(cluster, "/")
	return percluster.Request(namespace, name)
}
