// Package variablepack has the two controllers for packs. One reports each pack's status, and protects it from deletion
// while it is used. The other makes Cluster API discover a class's variables again when its packs, their CRDs or the
// version of Capivara have changed.
//
// Any pack, CRD, class or ExtensionConfig can affect any other, so each controller has a single request, for which it looks
// at all of them. Only the classes come from the manager's cache, so the other controllers run even if the rest cannot be read.
package variablepack

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"capivara.dev/capivara/internal/controllers/percluster"
	"capivara.dev/capivara/internal/install"
	"capivara.dev/capivara/internal/packcache"
	"capivara.dev/capivara/internal/watchcache"
	"capivara.dev/capivara/variables"
)

// +kubebuilder:rbac:groups=runtime.cluster.x-k8s.io,resources=extensionconfigs,verbs=list;watch

// unreadableRetry is the pause before another attempt to read a CRD.
const unreadableRetry = 10 * time.Second

var configResource = runtimev1.GroupVersion.WithResource("extensionconfigs")

// inputs is what both controllers read.
type inputs struct {
	client  client.Client
	cache   *packcache.Cache
	packs   *variables.Packs
	configs *watchcache.Cache[*runtimev1.ExtensionConfig]
}

// Setup adds the controllers to a manager that watches all namespaces. packs must read from cache.
func Setup(mgr ctrl.Manager, cache *packcache.Cache, packs *variables.Packs) error {
	objects, err := dynamic.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	statusEvents := make(events, 1)
	discoveryEvents := make(events, 1)
	changed := func() {
		statusEvents.send()
		discoveryEvents.send()
	}
	in := inputs{client: client.WithFieldOwner(mgr.GetClient(), percluster.FieldManager), cache: cache, packs: packs}
	in.configs = watchcache.New(configResource.GroupResource(), objects.Resource(configResource), decodeConfig,
		func(map[string]*runtimev1.ExtensionConfig) { changed() })

	return errors.Join(
		addController(mgr, "variablepack", statusEvents, &statusReconciler{inputs: in}),
		addController(mgr, "discovery", discoveryEvents, &discoveryReconciler{inputs: in, self: install.ReplicaFromEnvironment(mgr.GetAPIReader())}),
		mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			cache.Subscribe(ctx, changed)
			in.configs.Run(ctx)
			return nil
		})),
	)
}

// events tells a controller that something has changed. One waiting event is enough.
type events chan event.GenericEvent

func (e events) send() {
	select {
	case e <- event.GenericEvent{}:
	default:
	}
}

func addController(mgr ctrl.Manager, name string, changes events, r reconcile.Reconciler) error {
	everything := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request { return []ctrl.Request{{}} })
	log := mgr.GetLogger().WithValues("controller", name)
	return ctrl.NewControllerManagedBy(mgr).
		Named(name).
		Watches(&clusterv1.ClusterClass{}, everything).
		WatchesRawSource(source.Channel(changes, everything)).
		WithOptions(controller.Options{
			ReconciliationTimeout: 2 * time.Minute,
			RateLimiter:           workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](100*time.Millisecond, time.Minute),
			LogConstructor:        func(*ctrl.Request) logr.Logger { return log },
		}).
		Complete(r)
}

func decodeConfig(object metav1.Object) (*runtimev1.ExtensionConfig, error) {
	config := &runtimev1.ExtensionConfig{}
	return config, runtime.DefaultUnstructuredConverter.FromUnstructured(object.(*unstructured.Unstructured).Object, config)
}

// listClasses returns the cache's own objects, which must not be changed.
func (in inputs) listClasses(ctx context.Context) ([]clusterv1.ClusterClass, error) {
	var classes clusterv1.ClusterClassList
	if err := in.client.List(ctx, &classes, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing ClusterClasses: %w", err)
	}
	return classes.Items, nil
}
