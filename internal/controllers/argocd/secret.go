package argocd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/controllers/desired"
	"capivara.dev/capivara/internal/controllers/percluster"
)

// What Argo CD reads of a cluster Secret.
const (
	typeLabel   = "argocd.argoproj.io/secret-type"
	clusterType = "cluster"

	nameKey    = "name"
	serverKey  = "server"
	configKey  = "config"
	projectKey = "project"
)

// What Capivara stores in the Secret's metadata. Later releases must be able to read it.
const (
	secretPrefix = "capivara."

	namespaceLabel = "capivara.dev/cluster-namespace"
	nameLabel      = "capivara.dev/cluster-name"
	pausedLabel    = "capivara.dev/cluster-paused"

	uidAnnotation = "capivara.dev/cluster-uid"
	// namespaceUIDAnnotation is the UID of the Cluster's namespace. It is there only while the Cluster has a marker.
	namespaceUIDAnnotation = "capivara.dev/cluster-namespace-uid"
	// These list the keys that come from the variable. Managed fields cannot record that, because Argo CD replaces the
	// whole Secret when someone edits the cluster there.
	labelKeysAnnotation      = "capivara.dev/label-keys"
	annotationKeysAnnotation = "capivara.dev/annotation-keys"
)

// argoCDName is different for each Cluster, because a namespace's name has no dot. A dot also survives in the parameter
// nameNormalized of an ApplicationSet, where a slash would become a hyphen.
func argoCDName(cluster client.ObjectKey) string { return cluster.Namespace + "." + cluster.Name }

// clusterNamed is the reverse of argoCDName.
func clusterNamed(argoCDName string) (cluster client.ObjectKey, ok bool) {
	cluster.Namespace, cluster.Name, _ = strings.Cut(argoCDName, ".")
	return cluster, cluster.Namespace != "" && cluster.Name != ""
}

func (r *reconciler) secretKey(cluster client.ObjectKey) client.ObjectKey {
	return client.ObjectKey{Namespace: r.namespace, Name: secretPrefix + argoCDName(cluster)}
}

// isOurs tells whether we made the Secret that has a Cluster's secretKey.
func isOurs(secret *corev1.Secret, cluster client.ObjectKey) bool {
	return secret.Labels[namespaceLabel] == cluster.Namespace && secret.Labels[nameLabel] == cluster.Name
}

func isPaused(secret *corev1.Secret) bool { return secret.Labels[pausedLabel] == "true" }

// cachedSecret returns the trimmed Secret that we made for a Cluster, or nil.
func (r *reconciler) cachedSecret(ctx context.Context, cluster client.ObjectKey) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	if err := r.cache.Get(ctx, r.secretKey(cluster), secret); err != nil || !isOurs(secret, cluster) {
		return nil, client.IgnoreNotFound(err)
	}
	return secret, nil
}

// readSecret returns the whole Secret that we made for a Cluster, or nil.
func (r *reconciler) readSecret(ctx context.Context, cluster client.ObjectKey) (secret *corev1.Secret, refused percluster.Status, err error) {
	key := r.secretKey(cluster)
	secret = &corev1.Secret{}
	switch err := r.APIReader.Get(ctx, key, secret); {
	case apierrors.IsNotFound(err):
		return nil, refused, nil
	case err != nil:
		return nil, refused, fmt.Errorf("reading Secret %s: %w", key, err)
	case !isOurs(secret, cluster):
		return nil, reasonNameConflict.Because("Secret %s exists and is not Capivara's: have an administrator of Argo CD rename or delete it", key), nil
	}
	return secret, refused, nil
}

func storedRegistration(secret *corev1.Secret) desired.Registration {
	return desired.Registration{Project: string(secret.Data[projectKey]), Metadata: desired.Metadata{
		Labels:      percluster.Pick(secret.Labels, strings.Split(secret.Annotations[labelKeysAnnotation], ",")),
		Annotations: percluster.Pick(secret.Annotations, strings.Split(secret.Annotations[annotationKeysAnnotation], ",")),
	}}
}

// writeSecret creates the Secret if stored is nil, and otherwise updates our keys in it. If conn is nil, the server and
// the credentials stay. Either write fails if someone else has written the Secret since it was read.
func (r *reconciler) writeSecret(ctx context.Context, cluster *clusterv1.Cluster, want desired.Registration, conn *connection, stored *corev1.Secret, namespaceUID string) error {
	clusterKey := client.ObjectKeyFromObject(cluster)
	key := r.secretKey(clusterKey)
	if stored == nil {
		stored = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	}
	secret := stored.DeepCopy()
	have := storedRegistration(secret)
	secret.Labels = replaceKeys(secret.Labels, have.Labels, want.Labels, map[string]string{
		typeLabel: clusterType, namespaceLabel: cluster.Namespace, nameLabel: cluster.Name,
	})
	secret.Annotations = replaceKeys(secret.Annotations, have.Annotations, want.Annotations, map[string]string{
		uidAnnotation: string(cluster.UID), labelKeysAnnotation: joinKeys(want.Labels), annotationKeysAnnotation: joinKeys(want.Annotations),
	})
	delete(secret.Annotations, namespaceUIDAnnotation)
	if namespaceUID != "" {
		secret.Annotations[namespaceUIDAnnotation] = namespaceUID
	}
	data := map[string][]byte{nameKey: []byte(argoCDName(clusterKey))}
	if want.Project != "" {
		data[projectKey] = []byte(want.Project)
	}
	if conn != nil {
		data[serverKey] = []byte(conn.server)
		data[configKey] = conn.config
	}
	secret.Data = replaceKeys(secret.Data, map[string][]byte{projectKey: nil}, data)

	written, err := r.Write(ctx, "Secret", stored, secret)
	if written {
		r.Recorder.Eventf(cluster, nil, corev1.EventTypeNormal, "ArgoCDSecretWritten", "Apply", "Wrote Secret %s", key)
	}
	return err
}

// replaceKeys returns all without the keys of removed, and with the entries of added.
func replaceKeys[V any](all, removed map[string]V, added ...map[string]V) map[string]V {
	result := map[string]V{}
	for key, value := range all {
		if _, found := removed[key]; !found {
			result[key] = value
		}
	}
	for _, entries := range added {
		maps.Copy(result, entries)
	}
	return result
}

func joinKeys(entries map[string]string) string {
	return strings.Join(slices.Sorted(maps.Keys(entries)), ",")
}

func setPaused(secret *corev1.Secret, paused bool) {
	if paused {
		secret.Labels[pausedLabel] = "true"
	} else {
		delete(secret.Labels, pausedLabel)
	}
}

// patchMetadata writes only what edit changes, so it can be given a trimmed Secret.
func (r *reconciler) patchMetadata(ctx context.Context, secret *corev1.Secret, edit func(*corev1.Secret)) error {
	changed := secret.DeepCopy()
	edit(changed)
	_, err := r.Write(ctx, "Secret", secret, changed)
	return client.IgnoreNotFound(err)
}

// deleteSecret fails if the Secret has changed since it was read, because it may have been marked as paused.
func (r *reconciler) deleteSecret(ctx context.Context, secret *corev1.Secret) error {
	_, err := r.Delete(ctx, "Secret", secret, client.Preconditions{UID: &secret.UID, ResourceVersion: &secret.ResourceVersion})
	return err
}
