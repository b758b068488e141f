package argocd

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/controllers/percluster"
)

// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get
// +kubebuilder:rbac:groups="",resources=secrets,verbs=create;delete

// A Cluster disappears both when it is deleted and when clusterctl moves it, and Capivara may be down at the time. So each
// registered Cluster has a marker: an empty Secret with no owner, which clusterctl takes along and a deletion leaves behind.
const (
	markerSuffix = "-capivara-argocd"
	// MarkerLabel is on each marker. The cache must keep it.
	MarkerLabel = "capivara.dev/argocd-marker"
)

func markerKey(cluster client.ObjectKey) client.ObjectKey {
	return client.ObjectKey{Namespace: cluster.Namespace, Name: cluster.Name + markerSuffix}
}

func isMarker(secret client.Object) bool { return secret.GetLabels()[MarkerLabel] == "true" }

// readMarker returns a Cluster's marker, or nil.
func readMarker(ctx context.Context, reader client.Reader, cluster client.ObjectKey) (client.Object, error) {
	marker := percluster.SecretMetadata()
	if err := reader.Get(ctx, markerKey(cluster), marker); err != nil || !isMarker(marker) {
		return nil, client.IgnoreNotFound(err)
	}
	return marker, nil
}

// ensureMarker creates a Cluster's marker if it is missing, and returns the UID of its namespace.
func (r *reconciler) ensureMarker(ctx context.Context, cluster client.ObjectKey) (namespaceUID string, err error) {
	key := markerKey(cluster)
	marker, err := readMarker(ctx, r.APIReader, cluster)
	if marker == nil && err == nil {
		err = r.Client.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name,
			Labels: map[string]string{MarkerLabel: "true", clusterctlv1.ClusterctlMoveLabel: ""},
		}})
	}
	if apierrors.IsAlreadyExists(err) {
		return "", fmt.Errorf("there is a Secret %s that is not Capivara's: rename or delete it", key.Name)
	} else if err != nil {
		return "", fmt.Errorf("creating Secret %s: %w", key, err)
	}
	return r.namespaceUID(ctx, cluster.Namespace)
}

func (r *reconciler) deleteMarker(ctx context.Context, cluster client.ObjectKey) error {
	marker, err := readMarker(ctx, r.Client, cluster)
	if marker != nil {
		_, err = r.Delete(ctx, "Secret", marker)
	}
	return err
}

// namespaceUID returns "" for a namespace that is gone or being deleted.
func (r *reconciler) namespaceUID(ctx context.Context, name string) (string, error) {
	namespace := &corev1.Namespace{}
	if err := r.APIReader.Get(ctx, client.ObjectKey{Name: name}, namespace); err != nil || !namespace.DeletionTimestamp.IsZero() {
		return "", client.IgnoreNotFound(err)
	}
	return string(namespace.UID), nil
}

// followCluster keeps a Cluster's Secret ready for the moment when the Cluster disappears, and acts once it has.
func (r *reconciler) followCluster(ctx context.Context, key client.ObjectKey) error {
	if r.namespace == "" {
		return nil
	}
	secret, err := r.cachedSecret(ctx, key)
	if err != nil {
		return err
	}
	cluster := &clusterv1.Cluster{}
	err = r.Client.Get(ctx, key, cluster)
	if apierrors.IsNotFound(err) {
		// The cache of Clusters may be behind the others.
		err = r.APIReader.Get(ctx, key, cluster)
	}
	if apierrors.IsNotFound(err) {
		return r.forget(ctx, key, secret)
	} else if err != nil {
		return err
	}

	paused := annotations.IsPaused(cluster, cluster)
	if paused || !cluster.DeletionTimestamp.IsZero() {
		r.seenPaused.Store(key, paused)
	} else {
		r.seenPaused.Delete(key)
	}
	if secret == nil {
		return nil
	}
	return errors.Join(r.keepClaim(ctx, key, serverOf(secret)), r.patchMetadata(ctx, secret, func(changed *corev1.Secret) { setPaused(changed, paused) }))
}

// forget removes what belongs to a Cluster that is gone. If it was moved, its Secret stays. That Secret may be nil.
func (r *reconciler) forget(ctx context.Context, cluster client.ObjectKey, secret *corev1.Secret) error {
	_, isKnown := r.seenPaused.Load(cluster)
	if secret != nil {
		isKnown = isKnown || metav1.HasAnnotation(secret.ObjectMeta, namespaceUIDAnnotation)
		if err := r.keepOrDelete(ctx, cluster, secret); err != nil {
			return err
		}
	}
	// Any other marker stays, because clusterctl creates it in the new management cluster before the Cluster.
	if isKnown {
		if err := r.deleteMarker(ctx, cluster); err != nil {
			return err
		}
	}
	r.seenPaused.Delete(cluster)
	return r.release(ctx, cluster, "")
}

func (r *reconciler) keepOrDelete(ctx context.Context, cluster client.ObjectKey, secret *corev1.Secret) error {
	moved, err := r.wasMoved(ctx, cluster, secret)
	if err != nil {
		return err
	}
	if !moved {
		return r.deleteSecret(ctx, secret)
	}
	// From now on the label alone keeps the Secret, whatever becomes of the namespace.
	return r.patchMetadata(ctx, secret, func(changed *corev1.Secret) {
		setPaused(changed, true)
		delete(changed.Annotations, namespaceUIDAnnotation)
	})
}

// wasMoved tells whether a Cluster that is gone was moved or deleted.
func (r *reconciler) wasMoved(ctx context.Context, cluster client.ObjectKey, secret *corev1.Secret) (bool, error) {
	// Cluster API does not finish deleting a paused Cluster, so one that disappears was moved.
	if paused, seen := r.seenPaused.Load(cluster); seen {
		return paused.(bool), nil
	}
	recordedUID, hadMarker := secret.Annotations[namespaceUIDAnnotation]
	if !hadMarker {
		return isPaused(secret), nil
	}
	if marker, err := readMarker(ctx, r.APIReader, cluster); marker != nil || err != nil {
		return false, err
	}
	// The deletion of a namespace takes the marker too.
	uid, err := r.namespaceUID(ctx, cluster.Namespace)
	return isPaused(secret) || uid == recordedUID, err
}
