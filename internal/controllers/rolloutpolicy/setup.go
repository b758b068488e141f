// Package rolloutpolicy has the controllers that carry out what the package rollout decides. One reconciles each
// RolloutPolicy, and writes into its status whose turn it is. One reconciles each Cluster, and moves its annotation.
// The third deletes the SettingsRevisions that nothing uses any longer.
package rolloutpolicy

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/controllers/percluster"
	"capivara.dev/capivara/internal/install"
	"capivara.dev/capivara/internal/packcache"
	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/variables"
)

// +kubebuilder:rbac:groups=capivara.dev,resources=rolloutpolicies,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=capivara.dev,resources=rolloutpolicies/status,verbs=patch
// +kubebuilder:rbac:groups=capivara.dev,resources=settingsrevisions,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusters,verbs=patch

const unreadableRetry = 5 * time.Second

// Sources are what the controllers share with the hooks.
type Sources struct {
	Cache     *packcache.Cache
	Packs     *variables.Packs
	Revisions *rollout.Revisions
}

// shared is what all three controllers use.
type shared struct {
	percluster.Base
	classes  *classes
	clusters *clusters
}

// Setup adds the controllers to a manager that watches all namespaces.
func Setup(mgr ctrl.Manager, sources Sources) error {
	s := shared{Base: percluster.NewBase(mgr, v1alpha1.UpToDateCondition), clusters: newClusters()}
	s.classes = &classes{Sources: sources, reader: s.Client, self: install.ReplicaFromEnvironment(mgr.GetAPIReader()), known: map[types.UID]knownClass{}}
	start := func(ctx context.Context) error { return s.start(ctx, mgr) }
	return percluster.WhenReadable(mgr, start, &v1alpha1.RolloutPolicyList{}, &v1alpha1.SettingsRevisionList{}, &runtimev1.ExtensionConfigList{})
}

func (s shared) start(ctx context.Context, mgr ctrl.Manager) error {
	// Each controller reads these without a watch of its own on all of them.
	for _, kind := range []client.Object{&v1alpha1.RolloutPolicy{}, &v1alpha1.SettingsRevision{}, &runtimev1.ExtensionConfig{}, &clusterv1.ClusterClass{}} {
		if _, err := mgr.GetCache().GetInformer(ctx, kind); err != nil {
			return err
		}
	}
	if err := s.clusters.watch(ctx, mgr.GetCache()); err != nil {
		return err
	}
	metrics := percluster.WhileLeading(policyMetrics{mgr.GetCache(), s.classes})
	return errors.Join(setupPolicies(mgr, s), setupClusters(mgr, s), setupRevisions(mgr, s), mgr.Add(metrics))
}

func toAll(enqueue func(context.Context) []ctrl.Request) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request { return enqueue(ctx) })
}

func named(name string) ctrl.Request {
	return ctrl.Request{NamespacedName: client.ObjectKey{Name: name}}
}
