package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusters,verbs=get;list;watch
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusters/status,verbs=patch
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusterclasses,verbs=list;watch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

const fieldManager = "capivara"

// AddToScheme adds the kinds that the controllers use.
func AddToScheme(scheme *runtime.Scheme) error {
	return errors.Join(corev1.AddToScheme(scheme), clusterv1.AddToScheme(scheme), addonsv1.AddToScheme(scheme))
}

// Setup adds both controllers and their metric to a manager that was made with CacheOptions.
// It may be called again on a new manager once the earlier one has stopped.
func Setup(ctx context.Context, mgr ctrl.Manager) error {
	if err := mgr.GetFieldIndexer().IndexField(ctx, &clusterv1.Cluster{}, classIndex, classOf); err != nil {
		return fmt.Errorf("watching Clusters: %w", err)
	}
	shared := clients{
		client: client.WithFieldOwner(mgr.GetClient(), fieldManager),
		live:   mgr.GetAPIReader(),
		events: mgr.GetEventRecorder(fieldManager),
	}
	if err := setupKubeconfig(mgr, shared); err != nil {
		return fmt.Errorf("setting up the kubeconfig controller: %w", err)
	}
	if err := setupDelivery(ctx, mgr, shared); err != nil {
		return fmt.Errorf("setting up the delivery controller: %w", err)
	}
	return mgr.Add(conditionMetric{clusters: mgr.GetCache()})
}

// clients is what both controllers work with.
type clients struct {
	// client reads from the cache, and writes.
	client client.Client
	// live reads from the API server.
	live   client.Reader
	events events.EventRecorder
}

// forClusters starts a controller that follows Clusters and their classes. It reconciles when a
// Cluster's status changes only if statusChanged says so.
func (c clients) forClusters(mgr ctrl.Manager, name string, statusChanged func(before, after *clusterv1.Cluster) bool) *builder.Builder {
	log := mgr.GetLogger().WithValues("controller", name)
	return ctrl.NewControllerManagedBy(mgr).
		Named(name).
		For(&clusterv1.Cluster{}, builder.WithPredicates(predicate.Or(
			predicate.GenerationChangedPredicate{},
			predicate.LabelChangedPredicate{},
			predicate.AnnotationChangedPredicate{},
			onUpdate(func(before, after *clusterv1.Cluster) bool { return before.UID != after.UID }),
			onUpdate(statusChanged),
		))).
		Watches(&clusterv1.ClusterClass{}, handler.EnqueueRequestsFromMapFunc(c.clustersOfClass),
			builder.WithPredicates(onUpdate(variablesChanged))).
		WithOptions(controller.Options{
			// Several workers and a deadline, so that a Cluster whose writes hang holds up no other.
			MaxConcurrentReconciles: 8,
			ReconciliationTimeout:   time.Minute,
			// No event tells of a mended quota or admission policy, so retries must stay frequent.
			RateLimiter:        workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond, time.Minute),
			SkipNameValidation: new(true),
			LogConstructor: func(req *reconcile.Request) logr.Logger {
				if req == nil {
					return log
				}
				return log.WithValues("Cluster", klog.KRef(req.Namespace, req.Name))
			},
		})
}
