package controllers

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/controllers/desired"
)

const (
	// clusterLabel marks the objects of a parcel as ours, and names their Cluster. An owner
	// reference cannot: a restore from backup drops it or leaves it pointing at the old UID.
	clusterLabel = "capivara.dev/cluster"
	// deliversAnnotation tells people what a parcel is for, also after its entry has gone.
	deliversAnnotation = "capivara.dev/delivers"
)

// parcel is a payload Secret and a ClusterResourceSet, both of one name, that deliver one thing.
//
// Each entry has its own set. Cluster API stops a whole set at one bad resource, and forgets what
// it applied only when the set is deleted: a shared set would fill its binding with dropped entries.
type parcel struct {
	name     string
	delivers string
	strategy addonsv1.ClusterResourceSetStrategy
	// namespace must exist in the workload cluster first, if it is set.
	namespace string
}

func newParcel(cluster, delivers string, strategy addonsv1.ClusterResourceSetStrategy) parcel {
	// A Cluster's name has at most 63 characters, and a suffix of fixed length keeps names apart.
	digest := sha256.Sum256([]byte(delivers))
	return parcel{name: fmt.Sprintf("%s-capivara-%x", cluster, digest[:8]), delivers: delivers, strategy: strategy}
}

func entryParcel(cluster string, entry desired.Delivery) parcel {
	delivers := "Secret " + entry.Name
	if entry.Target.Name == "" {
		delivers = "manifests of " + entry.Name
	}
	p := newParcel(cluster, delivers, addonsv1.ClusterResourceSetStrategyReconcile)
	p.namespace = entry.Target.Namespace
	return p
}

// namespaceParcel is applied once, because Reconcile would wipe an existing namespace's labels.
func namespaceParcel(cluster, namespace string) parcel {
	return newParcel(cluster, namespacePrefix+namespace, addonsv1.ClusterResourceSetStrategyApplyOnce)
}

const namespacePrefix = "Namespace "

// needsCreating is false for the namespaces that every API server creates.
func needsCreating(namespace string) bool {
	return !slices.Contains([]string{"", metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic, corev1.NamespaceNodeLease}, namespace)
}

var errNotOurs = errors.New("the object is not ours")

func (r *round) owns(object client.Object) bool {
	return object.GetLabels()[clusterLabel] == r.cluster.Name
}

// mark gives an object of p our metadata, and leaves other keys and owners alone.
func (r *round) mark(meta *metav1.ObjectMeta, p parcel) {
	meta.Namespace, meta.Name = r.cluster.Namespace, p.name
	metav1.SetMetaDataLabel(meta, clusterLabel, r.cluster.Name)
	metav1.SetMetaDataAnnotation(meta, deliversAnnotation, p.delivers)
	// A Cluster API that runs with --watch-filter sees only objects with the Cluster's filter label.
	if filter, found := r.cluster.Labels[clusterv1.WatchLabel]; found {
		meta.Labels[clusterv1.WatchLabel] = filter
	} else {
		delete(meta.Labels, clusterv1.WatchLabel)
	}
	meta.OwnerReferences = util.EnsureOwnerRef(meta.OwnerReferences, metav1.OwnerReference{
		APIVersion: clusterv1.GroupVersion.String(), Kind: clusterv1.ClusterKind, Name: r.cluster.Name, UID: r.cluster.UID,
	})
}

// storePayload writes content, or with nil keeps what is there. It returns what the Secret now holds.
func (r *round) storePayload(ctx context.Context, p parcel, content payload) (payload, error) {
	before := &corev1.Secret{}
	err := r.live.Get(ctx, r.key(p.name), before)
	missing := apierrors.IsNotFound(err)
	switch {
	case missing && content == nil:
		return nil, nil
	case err != nil && !missing:
		return nil, fmt.Errorf("reading Secret %s: %w", p.name, err)
	case !missing && !r.owns(before):
		return nil, errNotOurs
	case content == nil:
		content = before.Data
	}

	after := before.DeepCopy()
	after.Type, after.Data = addonsv1.ClusterResourceSetSecretType, maps.Clone(content)
	r.mark(&after.ObjectMeta, p)
	if maps.EqualFunc(before.Data, after.Data, bytes.Equal) && equality.Semantic.DeepEqual(before.ObjectMeta, after.ObjectMeta) {
		return content, nil
	}
	return content, r.write(ctx, "Secret", before, after)
}

// storeSet creates the set if before is nil, or else mends it. It reports whether the set was
// already there, since until then the binding may tell of an earlier set of its name.
func (r *round) storeSet(ctx context.Context, p parcel, before *addonsv1.ClusterResourceSet) (settled bool, err error) {
	spec := addonsv1.ClusterResourceSetSpec{
		// The topology controller keeps both labels on the Cluster. The second shuts out a
		// hand-made Cluster onto which the first was copied.
		ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{
			clusterv1.ClusterNameLabel: r.cluster.Name, clusterv1.ClusterTopologyOwnedLabel: "",
		}},
		Resources: []addonsv1.ResourceRef{{Kind: string(addonsv1.SecretClusterResourceSetResourceKind), Name: p.name}},
		Strategy:  string(p.strategy),
	}
	exists := before != nil
	switch {
	case !exists && r.leaving != "":
		return false, nil
	case !exists:
		before = &addonsv1.ClusterResourceSet{}
	case !before.DeletionTimestamp.IsZero():
		return false, nil
	case r.ofEarlierCluster(before) || before.Spec.Strategy != spec.Strategy ||
		!equality.Semantic.DeepEqual(before.Spec.ClusterSelector, spec.ClusterSelector):
		// These fields are immutable, and what was applied for an earlier Cluster counts for nothing.
		return false, r.deleteSet(ctx, before)
	}

	after := before.DeepCopy()
	after.Spec = spec
	r.mark(&after.ObjectMeta, p)
	if equality.Semantic.DeepEqual(before, after) {
		return true, nil
	}
	return exists, r.write(ctx, "ClusterResourceSet", before, after)
}

func (r *round) ofEarlierCluster(set *addonsv1.ClusterResourceSet) bool {
	return slices.ContainsFunc(set.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return owner.Kind == clusterv1.ClusterKind && owner.Name == r.cluster.Name && owner.UID != r.cluster.UID
	})
}

// write creates after if before is empty, and otherwise patches exactly the version that was
// read. Neither can take over an object that someone else has just made.
func (r *round) write(ctx context.Context, kind string, before, after client.Object) (err error) {
	if before.GetResourceVersion() == "" {
		err = r.client.Create(ctx, after)
	} else {
		err = r.client.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	}
	if err != nil {
		return fmt.Errorf("writing %s %s: %w", kind, after.GetName(), err)
	}
	ctrl.LoggerFrom(ctx).Info("Wrote an object for delivery", kind, after.GetName())
	return nil
}
