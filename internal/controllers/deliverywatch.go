package controllers

import (
	"context"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"
	toolscache "k8s.io/client-go/tools/cache"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

const parcelIndex = "parcelOf"

func setupDelivery(ctx context.Context, mgr ctrl.Manager, shared clients) error {
	for _, kind := range []client.Object{secretMetadata(), &addonsv1.ClusterResourceSet{}} {
		if err := mgr.GetFieldIndexer().IndexField(ctx, kind, parcelIndex, parcelOf); err != nil {
			return fmt.Errorf("watching %T: %w", kind, err)
		}
	}
	r := deliveryReconciler{clients: shared, interests: newInterests()}
	toClusters := handler.EnqueueRequestsFromMapFunc(r.clustersConcerned)
	changed := builder.WithPredicates(predicate.ResourceVersionChangedPredicate{})
	return shared.forClusters(mgr, "delivery", deliveryStatusChanged).
		Watches(secretMetadata(), toClusters, changed).
		Watches(&addonsv1.ClusterResourceSet{}, toClusters, builder.WithPredicates(onUpdate(setChanged))).
		// A binding has the name of its Cluster.
		Watches(&addonsv1.ClusterResourceSetBinding{}, &handler.EnqueueRequestForObject{}, changed).
		Complete(r)
}

func deliveryStatusChanged(before, after *clusterv1.Cluster) bool {
	return conditionChanged(deliveryCondition, before, after) ||
		conditions.IsFalse(after, deliveryCondition) && reachable(before) != reachable(after)
}

func setChanged(before, after *addonsv1.ClusterResourceSet) bool {
	return before.UID != after.UID || before.Generation != after.Generation ||
		!maps.Equal(before.Labels, after.Labels) || !maps.Equal(before.Annotations, after.Annotations) ||
		!before.DeletionTimestamp.Equal(after.DeletionTimestamp) ||
		!equality.Semantic.DeepEqual(before.OwnerReferences, after.OwnerReferences)
}

func parcelOf(object client.Object) []string {
	if cluster := object.GetLabels()[clusterLabel]; cluster != "" {
		return []string{cluster}
	}
	return nil
}

func (r deliveryReconciler) clustersConcerned(_ context.Context, object client.Object) []ctrl.Request {
	var requests []ctrl.Request
	for _, cluster := range append(parcelOf(object), r.interests.clusters(object)...) {
		requests = append(requests, request(object.GetNamespace(), cluster))
	}
	return requests
}

// interests remembers the names of the objects that each Cluster's last reconcile looked for.
// An index of the cache cannot: they depend on the class too, and the objects may not exist yet.
type interests struct {
	store toolscache.ThreadSafeStore
}

type interest struct {
	cluster string
	objects []string
}

const objectIndex = "object"

func newInterests() interests {
	objects := func(stored any) ([]string, error) {
		i, _ := stored.(interest)
		return i.objects, nil
	}
	return interests{toolscache.NewThreadSafeStore(toolscache.Indexers{objectIndex: objects}, toolscache.Indices{})}
}

func (i interests) set(cluster client.ObjectKey, names []string) {
	if len(names) == 0 {
		i.store.Delete(cluster.String())
		return
	}
	objects := make([]string, len(names))
	for n, name := range names {
		objects[n] = client.ObjectKey{Namespace: cluster.Namespace, Name: name}.String()
	}
	i.store.Update(cluster.String(), interest{cluster: cluster.Name, objects: objects})
}

func (i interests) clusters(object client.Object) (names []string) {
	found, _ := i.store.ByIndex(objectIndex, client.ObjectKeyFromObject(object).String()) // It fails only for an unknown index.
	for _, stored := range found {
		if each, ok := stored.(interest); ok {
			names = append(names, each.cluster)
		}
	}
	return names
}
