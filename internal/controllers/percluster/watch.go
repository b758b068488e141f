package percluster

import (
	"context"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

const classIndex = "class"

// IndexByClass adds the index of Clusters that NewController needs. Call it once for each manager.
func IndexByClass(ctx context.Context, mgr ctrl.Manager) error {
	return mgr.GetFieldIndexer().IndexField(ctx, &clusterv1.Cluster{}, classIndex, func(object client.Object) []string {
		if cluster, ok := object.(*clusterv1.Cluster); ok && cluster.Spec.Topology.IsDefined() {
			return []string{cluster.GetClassKey().String()}
		}
		return nil
	})
}

// NewController starts to build a controller that watches Clusters and their classes. It ignores a change to a
// Cluster's status, unless the change is to its own condition or one of statusChanges accepts it.
func (b Base) NewController(mgr ctrl.Manager, name string, statusChanges ...predicate.Predicate) *builder.Builder {
	log := mgr.GetLogger().WithValues("controller", name)
	return ctrl.NewControllerManagedBy(mgr).
		Named(name).
		For(&clusterv1.Cluster{}, builder.WithPredicates(predicate.Or(
			predicate.GenerationChangedPredicate{},
			predicate.LabelChangedPredicate{},
			predicate.AnnotationChangedPredicate{},
			OnUpdate(func(before, after *clusterv1.Cluster) bool { return before.UID != after.UID }),
			OnUpdate(b.conditionChanged),
			predicate.Or(statusChanges...),
		))).
		Watches(&clusterv1.ClusterClass{}, handler.EnqueueRequestsFromMapFunc(b.ClustersOfClass),
			builder.WithPredicates(OnUpdate(variablesChanged))).
		WithOptions(controller.Options{
			// With several workers and a timeout, a Cluster whose writes hang does not block the others.
			MaxConcurrentReconciles: 8,
			ReconciliationTimeout:   time.Minute,
			// No watch tells us when someone fixes a quota or an admission policy, so retries must stay frequent.
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](100*time.Millisecond, time.Minute),
			LogConstructor: func(req *ctrl.Request) logr.Logger {
				if req == nil {
					return log
				}
				return log.WithValues("Cluster", klog.KRef(req.Namespace, req.Name))
			},
		})
}

func variablesChanged(before, after *clusterv1.ClusterClass) bool {
	return discovered(before) != discovered(after) || !equality.Semantic.DeepEqual(before.Status.Variables, after.Status.Variables)
}

// ClustersOfClass returns the requests for the Clusters of a ClusterClass.
func (b Base) ClustersOfClass(ctx context.Context, class client.Object) []ctrl.Request {
	return b.ClustersWith(ctx, classIndex, client.ObjectKeyFromObject(class).String())
}

// ClustersWith returns the requests for the Clusters that have a value in an index of the cache.
func (b Base) ClustersWith(ctx context.Context, index, value string) (requests []ctrl.Request) {
	var clusters clusterv1.ClusterList
	if err := b.Client.List(ctx, &clusters, client.MatchingFields{index: value}, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the Clusters that a change affects", index, value)
	}
	for i := range clusters.Items {
		requests = append(requests, Request(clusters.Items[i].Namespace, clusters.Items[i].Name))
	}
	return requests
}

// KubeconfigSuffix follows the Cluster's name in the name of its kubeconfig Secret. Only the name is the same for all
// control plane providers: the Secret's type differs, and some providers add similar Secrets with the same labels.
const KubeconfigSuffix = "-kubeconfig"

// ClusterOfKubeconfig returns the request for the Cluster whose kubeconfig a Secret is, if it is one.
var ClusterOfKubeconfig = ClusterBySuffix(KubeconfigSuffix)

// ClusterBySuffix maps an object whose name is that of a Cluster followed by suffix to that Cluster.
func ClusterBySuffix(suffix string) handler.MapFunc {
	return func(_ context.Context, object client.Object) []ctrl.Request {
		if cluster, found := strings.CutSuffix(object.GetName(), suffix); found {
			return []ctrl.Request{Request(object.GetNamespace(), cluster)}
		}
		return nil
	}
}

// Request returns the request to reconcile a Cluster.
func Request(namespace, cluster string) ctrl.Request {
	return ctrl.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: cluster}}
}

// OnUpdate accepts every creation and deletion, and the updates for which changed is true.
func OnUpdate[T client.Object](changed func(before, after T) bool) predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before, wasT := e.ObjectOld.(T)
		after, isT := e.ObjectNew.(T)
		return wasT && isT && changed(before, after)
	}}
}
