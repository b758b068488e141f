package delivery

import (
	"context"
	"fmt"
	"maps"
	"path"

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

	"capivara.dev/capivara/internal/controllers/percluster"
)

// clusterIndex finds our Secrets and sets by the name of their Cluster.
const clusterIndex = "cluster"

// Setup adds the controller to a manager.
func Setup(ctx context.Context, mgr ctrl.Manager) error {
	for _, kind := range []client.Object{percluster.SecretMetadata(), &addonsv1.ClusterResourceSet{}} {
		if err := mgr.GetFieldIndexer().IndexField(ctx, kind, clusterIndex, clusterOf); err != nil {
			return fmt.Errorf("watching %T: %w", kind, err)
		}
	}
	r := reconciler{Base: percluster.NewBase(mgr, Condition), watched: newWatchedSecrets()}
	toClusters := handler.EnqueueRequestsFromMapFunc(r.affectedClusters)
	changed := builder.WithPredicates(predicate.ResourceVersionChangedPredicate{})
	return r.NewController(mgr, "delivery", percluster.OnUpdate(reachabilityChanged)).
		Watches(percluster.SecretMetadata(), toClusters, changed).
		Watches(&addonsv1.ClusterResourceSet{}, toClusters, builder.WithPredicates(percluster.OnUpdate(setChanged))).
		// A binding has the name of its Cluster.
		Watches(&addonsv1.ClusterResourceSetBinding{}, &handler.EnqueueRequestForObject{}, changed).
		Complete(r)
}

func reachabilityChanged(before, after *clusterv1.Cluster) bool {
	return conditions.IsFalse(after, Condition) && reachable(before) != reachable(after)
}

func setChanged(before, after *addonsv1.ClusterResourceSet) bool {
	return before.UID != after.UID || before.Generation != after.Generation ||
		!maps.Equal(before.Labels, after.Labels) || !maps.Equal(before.Annotations, after.Annotations) ||
		!before.DeletionTimestamp.Equal(after.DeletionTimestamp) ||
		!equality.Semantic.DeepEqual(before.OwnerReferences, after.OwnerReferences)
}

// IsPayload reports whether an object has the label of a payload's objects. The cache must keep their owners.
func IsPayload(object client.Object) bool { return clusterOf(object) != nil }

func clusterOf(object client.Object) []string {
	if cluster := object.GetLabels()[clusterLabel]; cluster != "" {
		return []string{cluster}
	}
	return nil
}

func (r reconciler) affectedClusters(_ context.Context, object client.Object) (requests []ctrl.Request) {
	for _, cluster := range append(clusterOf(object), r.watched.clusters(object)...) {
		requests = append(requests, percluster.Request(object.GetNamespace(), cluster))
	}
	return requests
}

// namesToWatch includes the sources of the stored payloads, because the entries may be unknown or name other sources.
func (s *reconcileState) namesToWatch() []string {
	names := s.payloadNames()
	for _, e := range s.entries {
		names = append(names, e.Source)
	}
	for _, secret := range s.secrets.Items {
		if source := secret.Annotations[sourceAnnotation]; source != "" {
			names = append(names, source)
		}
	}
	return names
}

// watchedSecrets remembers the sources and payloads that each Cluster's last reconcile looked for. An index of the
// cache cannot do that, because their names also depend on the class, and the objects may not exist yet.
type watchedSecrets struct {
	// store holds the keys of the Secrets, as a []string, under the key of the Cluster.
	store toolscache.ThreadSafeStore
}

const secretIndex = "secret"

func newWatchedSecrets() watchedSecrets {
	secrets := func(stored any) ([]string, error) { return stored.([]string), nil }
	return watchedSecrets{toolscache.NewThreadSafeStore(toolscache.Indexers{secretIndex: secrets}, toolscache.Indices{})}
}

func (w watchedSecrets) set(cluster client.ObjectKey, names []string) {
	if len(names) == 0 {
		w.store.Delete(cluster.String())
		return
	}
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = client.ObjectKey{Namespace: cluster.Namespace, Name: name}.String()
	}
	w.store.Update(cluster.String(), keys)
}

// clusters returns the names of the Clusters that watch an object of this name.
func (w watchedSecrets) clusters(object client.Object) (names []string) {
	keys, _ := w.store.IndexKeys(secretIndex, client.ObjectKeyFromObject(object).String()) // It fails only for an unknown index.
	for _, key := range keys {
		names = append(names, path.Base(key))
	}
	return names
}
