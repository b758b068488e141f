package argocd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"capivara.dev/capivara/internal/controllers/percluster"
)

// The permissions in Argo CD's namespace are in config/argocd, which is not generated.
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch

const (
	// serverIndex and nameIndex find Argo CD's cluster Secrets, whoever made them.
	serverIndex = "server"
	nameIndex   = "name"
	// holderIndex finds the Leases of a Cluster.
	holderIndex = "holder"
	// reasonIndex finds Clusters by the reason of our condition.
	reasonIndex = "argoCDReason"
)

// Options say which namespaces the controller works with.
type Options struct {
	// Namespace is Argo CD's. If it is empty, no Cluster is registered.
	Namespace string
	// ClusterNamespace is the only one whose Clusters the manager sees, or empty if it sees all.
	ClusterNamespace string
	// OwnNamespace is Capivara's.
	OwnNamespace string
}

// Setup adds the controller to a manager.
func Setup(ctx context.Context, mgr ctrl.Manager, o Options) error {
	r := &reconciler{Base: percluster.NewBase(mgr, Condition), namespace: o.Namespace, ownNamespace: o.OwnNamespace}
	controller := r.NewController(mgr, "argocd")
	if o.Namespace == "" {
		return controller.Complete(r)
	}

	separate, err := newCache(ctx, mgr, o)
	if err != nil {
		return fmt.Errorf("watching the Secrets of the namespace %s and the Leases of %s: %w", o.Namespace, o.OwnNamespace, err)
	}
	r.cache = separate
	if r.management, err = newManagementCluster(mgr.GetConfig(), mgr.GetHTTPClient()); err != nil {
		return err
	}
	err = mgr.GetFieldIndexer().IndexField(ctx, &clusterv1.Cluster{}, reasonIndex, func(cluster client.Object) []string {
		return nonEmpty(conditions.GetReason(cluster.(*clusterv1.Cluster), Condition))
	})
	if err != nil {
		return err
	}
	ofSecret := func(ctx context.Context, secret *corev1.Secret) []ctrl.Request {
		return o.ownClusters(r.affectedClusters(ctx, secret))
	}
	ofLease := func(ctx context.Context, lease *coordinationv1.Lease) []ctrl.Request {
		return o.ownClusters(append(r.waitingForAServer(ctx), ctrl.Request{NamespacedName: holderOf(lease)}))
	}
	changed := builder.WithPredicates(predicate.ResourceVersionChangedPredicate{})
	return controller.
		Watches(percluster.SecretMetadata(), handler.EnqueueRequestsFromMapFunc(percluster.ClusterOfKubeconfig), changed).
		Watches(percluster.SecretMetadata(), handler.EnqueueRequestsFromMapFunc(percluster.ClusterBySuffix(markerSuffix)), changed).
		// At the start these have an event for each object, which finds those whose Cluster has gone in the meantime.
		WatchesRawSource(source.Kind(separate, &corev1.Secret{}, handler.TypedEnqueueRequestsFromMapFunc(ofSecret))).
		WatchesRawSource(source.Kind(separate, &coordinationv1.Lease{}, handler.TypedEnqueueRequestsFromMapFunc(ofLease))).
		Complete(r)
}

// ownClusters leaves out the Clusters of other namespaces, which belong to other installations.
func (o Options) ownClusters(requests []ctrl.Request) []ctrl.Request {
	return slices.DeleteFunc(requests, func(request ctrl.Request) bool {
		return o.ClusterNamespace != "" && request.Namespace != o.ClusterNamespace
	})
}

// newCache is separate from the manager's cache, which has no data of Secrets and may not cover these namespaces.
func newCache(ctx context.Context, mgr ctrl.Manager, o Options) (cache.Cache, error) {
	hasHolder, err := labels.Parse(namespaceLabel + "," + nameLabel)
	if err != nil {
		return nil, err
	}
	separate, err := cache.New(mgr.GetConfig(), cache.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(),
		ByObject: map[client.Object]cache.ByObject{
			&corev1.Secret{}:        {Namespaces: map[string]cache.Config{o.Namespace: {}}},
			&coordinationv1.Lease{}: {Namespaces: map[string]cache.Config{o.OwnNamespace: {}}, Label: hasHolder},
		},
		DefaultTransform: func(in any) (any, error) {
			if secret, ok := in.(*corev1.Secret); ok {
				trimSecret(secret)
			}
			return in, nil
		},
	})
	if err != nil {
		return nil, err
	}
	return separate, errors.Join(
		separate.IndexField(ctx, &corev1.Secret{}, serverIndex, func(secret client.Object) []string {
			return nonEmpty(serverOf(secret.(*corev1.Secret)))
		}),
		separate.IndexField(ctx, &corev1.Secret{}, nameIndex, func(secret client.Object) []string {
			return nonEmpty(string(secret.(*corev1.Secret).Data[nameKey]))
		}),
		separate.IndexField(ctx, &coordinationv1.Lease{}, holderIndex, func(lease client.Object) []string {
			return []string{holderOf(lease.(*coordinationv1.Lease)).String()}
		}),
		mgr.Add(separate),
	)
}

func nonEmpty(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}

// trimSecret keeps no credential. Of a Secret's data, it keeps only the name and the server of a cluster.
func trimSecret(secret *corev1.Secret) {
	trimmed := corev1.Secret{TypeMeta: secret.TypeMeta, ObjectMeta: metav1.ObjectMeta{
		Namespace: secret.Namespace, Name: secret.Name, UID: secret.UID, ResourceVersion: secret.ResourceVersion,
		Labels: percluster.Pick(secret.Labels, []string{typeLabel, namespaceLabel, nameLabel, pausedLabel}),
		// The other key keeps the map from becoming empty, which a patch would write as the removal of all annotations.
		Annotations: percluster.Pick(secret.Annotations, []string{namespaceUIDAnnotation, uidAnnotation}),
	}}
	if secret.Labels[typeLabel] == clusterType {
		trimmed.Data = map[string][]byte{nameKey: secret.Data[nameKey], serverKey: secret.Data[serverKey]}
	}
	*secret = trimmed
}

// affectedClusters returns the Clusters whose Secret this is, and those that it conflicts with or may have conflicted with.
func (r *reconciler) affectedClusters(ctx context.Context, secret *corev1.Secret) (clusters []ctrl.Request) {
	addNamed := func(argoCDName string) {
		if cluster, ok := clusterNamed(argoCDName); ok {
			clusters = append(clusters, ctrl.Request{NamespacedName: cluster})
		}
	}
	addOwner := func(secret *corev1.Secret) {
		if name, found := strings.CutPrefix(secret.Name, secretPrefix); found {
			addNamed(name)
		}
	}
	addOwner(secret)
	addNamed(string(secret.Data[nameKey]))
	server := serverOf(secret)
	if server == "" {
		return clusters
	}

	var sameServer corev1.SecretList
	if err := r.cache.List(ctx, &sameServer, client.MatchingFields{serverIndex: server}); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the Secrets that have the same server", "Secret", client.ObjectKeyFromObject(secret))
	}
	for i := range sameServer.Items {
		addOwner(&sameServer.Items[i])
	}
	return append(clusters, r.waitingForAServer(ctx)...)
}

// waitingForAServer returns the Clusters whose server is taken.
func (r *reconciler) waitingForAServer(ctx context.Context) []ctrl.Request {
	return r.ClustersWith(ctx, reasonIndex, reasonServerConflict.Name)
}
