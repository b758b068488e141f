// Package variablepack has the two controllers for packs. One reports each pack's status, and protects it from deletion
// while it is used. The other makes Cluster API discover a class's variables again when its packs, their CRDs or the
// version of Capivara have changed.
//
// Any pack, CRD, class or ExtensionConfig can affect any other, so each controller has a single request, for which it looks
// at all of them.
package variablepack

import (
	"context"
	"errors"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/controllers/percluster"
	"capivara.dev/capivara/internal/install"
	"capivara.dev/capivara/internal/packcache"
	"capivara.dev/capivara/variables"
)

// +kubebuilder:rbac:groups=runtime.cluster.x-k8s.io,resources=extensionconfigs,verbs=list;watch

// unreadableRetry is the pause before another attempt to read a CRD.
const unreadableRetry = 10 * time.Second

// inputs is what both controllers read.
type inputs struct {
	client client.Client
	cache  *packcache.Cache
	packs  *variables.Packs
}

// Setup adds the controllers to a manager that watches all namespaces. packs must read from cache.
func Setup(mgr ctrl.Manager, cache *packcache.Cache, packs *variables.Packs) error {
	in := inputs{client: client.WithFieldOwner(mgr.GetClient(), percluster.FieldManager), cache: cache, packs: packs}
	startStatus := func(context.Context) error {
		return in.newController(mgr, "variablepack").Watches(&v1alpha1.SettingsRevision{}, everything).Complete(&statusReconciler{inputs: in})
	}
	startDiscovery := func(context.Context) error {
		return in.newController(mgr, "discovery").Complete(&discoveryReconciler{inputs: in, self: install.ReplicaFromEnvironment(mgr.GetAPIReader())})
	}
	return errors.Join(
		percluster.WhenReadable(mgr, startStatus, &runtimev1.ExtensionConfigList{}, &v1alpha1.SettingsRevisionList{}),
		percluster.WhenReadable(mgr, startDiscovery, &runtimev1.ExtensionConfigList{}),
	)
}

var everything = handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request { return []ctrl.Request{{}} })

func (in inputs) newController(mgr ctrl.Manager, name string) *builder.Builder {
	log := mgr.GetLogger().WithValues("controller", name)
	return ctrl.NewControllerManagedBy(mgr).
		Named(name).
		Watches(&clusterv1.ClusterClass{}, everything).
		Watches(&runtimev1.ExtensionConfig{}, everything).
		WatchesRawSource(in.cache.Source(everything)).
		WithOptions(controller.Options{
			ReconciliationTimeout: 2 * time.Minute,
			RateLimiter:           workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](100*time.Millisecond, time.Minute),
			LogConstructor:        func(*ctrl.Request) logr.Logger { return log },
		})
}

// list returns the cache's own classes and ExtensionConfigs, which must not be changed.
func (in inputs) list(ctx context.Context) ([]clusterv1.ClusterClass, map[string]*runtimev1.ExtensionConfig, error) {
	var classes clusterv1.ClusterClassList
	var configs runtimev1.ExtensionConfigList
	err := errors.Join(in.client.List(ctx, &classes, client.UnsafeDisableDeepCopy), in.client.List(ctx, &configs, client.UnsafeDisableDeepCopy))
	byName := map[string]*runtimev1.ExtensionConfig{}
	for i := range configs.Items {
		byName[configs.Items[i].Name] = &configs.Items[i]
	}
	return classes.Items, byName, err
}
