package delivery

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/controllers/desired"
	"capivara.dev/capivara/internal/controllers/percluster"
)

const (
	// clusterLabel marks a payload's objects as ours, and names their Cluster. An owner reference is not
	// enough, because a restore from backup drops it or leaves the old UID in it.
	clusterLabel = "capivara.dev/cluster"
	// deliversAnnotation says what a payload is for, even after its entry was removed.
	deliversAnnotation = "capivara.dev/delivers"
	namespacePrefix    = "Namespace "
)

// The keys of a Secret's metadata that the cache must keep for this controller.
var (
	CachedLabels      = []string{deliverLabel, clusterLabel}
	CachedAnnotations = []string{deliversAnnotation, sourceAnnotation, clusterRefsAnnotation}
)

// payload describes a Secret that holds manifests, and the ClusterResourceSet of the same name that applies them.
//
// Each payload has its own set. Cluster API stops a whole set at one bad resource, and removes a resource from the
// binding only when its set is deleted, so a shared set would fill the binding with removed entries.
type payload struct {
	name, delivers string
	strategy       addonsv1.ClusterResourceSetStrategy
	// namespace, if set, must exist in the workload cluster first.
	namespace string
	data      payloadData
	// origin holds the annotations that record what an entry's data was made from.
	origin map[string]string
	// stored is the Secret as the API server has it. It is nil until it is read, and empty if there is none.
	stored *corev1.Secret
	status percluster.Status
}

func payloadName(cluster, delivers string) string {
	// A Cluster's name has at most 63 characters. The suffix has a fixed length, so two Clusters never share a name.
	digest := sha256.Sum256([]byte(delivers))
	return fmt.Sprintf("%s-capivara-%x", cluster, digest[:8])
}

func entryPayload(cluster string, entry desired.Delivery) *payload {
	delivers := "Secret " + entry.Name
	if entry.Target.Name == "" {
		delivers = "manifests of " + entry.Name
	}
	return &payload{name: payloadName(cluster, delivers), delivers: delivers, strategy: addonsv1.ClusterResourceSetStrategyReconcile, namespace: entry.Target.Namespace}
}

// namespacePayload is applied only once, because the strategy Reconcile would remove an existing namespace's labels.
func namespacePayload(cluster, namespace string) *payload {
	delivers := namespacePrefix + namespace
	return &payload{name: payloadName(cluster, delivers), delivers: delivers, strategy: addonsv1.ClusterResourceSetStrategyApplyOnce, data: namespaceData(namespace)}
}

func (p *payload) resourceRef() addonsv1.ResourceRef {
	return addonsv1.ResourceRef{Kind: string(addonsv1.SecretClusterResourceSetResourceKind), Name: p.name}
}

// needsCreating is false for the namespaces that every API server creates.
func needsCreating(namespace string) bool {
	return !slices.Contains([]string{"", metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic, corev1.NamespaceNodeLease}, namespace)
}

func (s *reconcileState) owns(object client.Object) bool {
	return object.GetLabels()[clusterLabel] == s.cluster.Name
}

// setMetadata puts our metadata on a payload's Secret or set. Other keys and owners stay.
func (s *reconcileState) setMetadata(meta *metav1.ObjectMeta, p *payload) {
	meta.Namespace = s.cluster.Namespace
	meta.Name = p.name
	metav1.SetMetaDataLabel(meta, clusterLabel, s.cluster.Name)
	metav1.SetMetaDataAnnotation(meta, deliversAnnotation, p.delivers)
	// If Cluster API runs with --watch-filter, it sees only the objects that have the Cluster's filter label.
	if filter, found := s.cluster.Labels[clusterv1.WatchLabel]; found {
		meta.Labels[clusterv1.WatchLabel] = filter
	} else {
		delete(meta.Labels, clusterv1.WatchLabel)
	}
	meta.OwnerReferences = util.EnsureOwnerRef(meta.OwnerReferences, metav1.OwnerReference{
		APIVersion: clusterv1.GroupVersion.String(), Kind: clusterv1.ClusterKind, Name: s.cluster.Name, UID: s.cluster.UID,
	})
}

func (s *reconcileState) readStored(ctx context.Context, p *payload) error {
	p.stored = &corev1.Secret{}
	if err := s.APIReader.Get(ctx, s.key(p.name), p.stored); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading Secret %s: %w", p.name, err)
	}
	return nil
}

// storeSecret creates or updates the payload's Secret. Its data and its origin change in the same write.
func (s *reconcileState) storeSecret(ctx context.Context, p *payload) error {
	if p.stored == nil {
		if err := s.readStored(ctx, p); err != nil {
			return err
		}
	}
	before := p.stored
	if before.ResourceVersion != "" && !s.owns(before) {
		return p.failNameConflict("Secret")
	}
	after := before.DeepCopy()
	after.Type = addonsv1.ClusterResourceSetSecretType
	after.Data = maps.Clone(p.data)
	s.setMetadata(&after.ObjectMeta, p)
	maps.Copy(after.Annotations, p.origin)
	// Write compares too, but takes much longer for a megabyte of data.
	if maps.EqualFunc(before.Data, after.Data, bytes.Equal) && equality.Semantic.DeepEqual(before.ObjectMeta, after.ObjectMeta) {
		return nil
	}
	_, err := s.Write(ctx, "Secret", before, after)
	return err
}

// storeSet creates the set if before is nil, and otherwise updates it. It reports whether the set existed and stays.
func (s *reconcileState) storeSet(ctx context.Context, p *payload, before *addonsv1.ClusterResourceSet) (existed bool, err error) {
	spec := addonsv1.ClusterResourceSetSpec{
		// The topology controller keeps both labels on the Cluster. The second one excludes a Cluster
		// without a topology, onto which someone has copied the first.
		ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{
			clusterv1.ClusterNameLabel: s.cluster.Name, clusterv1.ClusterTopologyOwnedLabel: "",
		}},
		Resources: []addonsv1.ResourceRef{p.resourceRef()},
		Strategy:  string(p.strategy),
	}
	existed = before != nil
	switch {
	case !existed && s.deleting != "":
		return false, nil
	case !existed:
		before = &addonsv1.ClusterResourceSet{}
	case !before.DeletionTimestamp.IsZero():
		return false, nil
	case s.ownedByEarlierCluster(before) || before.Spec.Strategy != spec.Strategy ||
		!equality.Semantic.DeepEqual(before.Spec.ClusterSelector, spec.ClusterSelector):
		// These fields are immutable, and what was applied to an earlier Cluster must be applied again.
		return false, s.deleteSet(ctx, before)
	}

	after := before.DeepCopy()
	after.Spec = spec
	s.setMetadata(&after.ObjectMeta, p)
	_, err = s.Write(ctx, "ClusterResourceSet", before, after)
	return existed, err
}

func (s *reconcileState) ownedByEarlierCluster(object client.Object) bool {
	owner := s.clusterOwner(object)
	return owner != nil && owner.UID != s.cluster.UID
}
