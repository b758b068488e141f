// Package kubeconfig is the controller that keeps the labels and annotations of the kubeconfig variable on a Cluster's
// kubeconfig Secret. Server-side apply records which keys are ours, so the controller stores nothing else.
package kubeconfig

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"capivara.dev/capivara/internal/controllers/desired"
	"capivara.dev/capivara/internal/controllers/percluster"
	"capivara.dev/capivara/variables"
)

// +kubebuilder:rbac:groups="",resources=secrets,verbs=list;watch;patch

// Condition is the type of this controller's condition on a Cluster.
const Condition = "KubeconfigMetadataApplied"

var (
	reasonApplied             = percluster.Success("Applied", "")
	reasonOpenToAllNamespaces = percluster.Success("OpenToAllNamespaces", corev1.EventTypeWarning)
	reasonWaitingForSecret    = percluster.Waiting("WaitingForSecret")
)

type reconciler struct {
	percluster.Base
}

// Setup adds the controller to a manager.
func Setup(_ context.Context, mgr ctrl.Manager) error {
	r := reconciler{percluster.NewBase(mgr, Condition)}
	return r.NewController(mgr, "kubeconfig").
		Watches(percluster.SecretMetadata(), handler.EnqueueRequestsFromMapFunc(percluster.ClusterOfKubeconfig),
			builder.WithPredicates(predicate.ResourceVersionChangedPredicate{})).
		Complete(r)
}

func (r reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	cluster, values, err := r.Load(ctx, req.NamespacedName)
	if cluster == nil {
		return ctrl.Result{}, err
	}
	if values == nil {
		return r.WaitForClass(ctx, cluster)
	}
	status, err := r.reconcileSecret(ctx, cluster, *values)
	if err != nil {
		status = percluster.WriteFailed.Because("%v", err)
	}
	return r.Finish(ctx, cluster, status, err)
}

func (r reconciler) reconcileSecret(ctx context.Context, cluster *clusterv1.Cluster, values variables.ClusterValues) (status percluster.Status, err error) {
	name := cluster.Name + percluster.KubeconfigSuffix
	secret := percluster.SecretMetadata()
	err = r.Client.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: name}, secret)
	if client.IgnoreNotFound(err) != nil {
		return status, fmt.Errorf("reading Secret %s: %w", name, err)
	}
	exists := err == nil

	have := applied(secret)
	if want := desired.KubeconfigMetadata(values, cluster, have); exists && !want.Equal(have) {
		if err := r.apply(ctx, cluster, secret, want); err != nil {
			return status, err
		}
	}

	switch {
	case values.Kubeconfig.Err != nil:
		status.Mark(percluster.InvalidVariable, "%v", values.Kubeconfig.Err)
	case values.Kubeconfig.Value.IsEmpty():
		// The Cluster gets no condition.
	case !exists:
		status.Mark(reasonWaitingForSecret, "The control plane provider has not created Secret %s yet", name)
	case reflectedEverywhere(secret.Annotations):
		status.Mark(reasonOpenToAllNamespaces, "The annotations let Reflector copy Secret %s, the cluster's admin credential, "+
			"into every namespace: list the namespaces in %s", name, reflectorNamespaces)
	default:
		status.Mark(reasonApplied, "")
	}
	return status, nil
}

// apply replaces our keys with want, and updates secret from the response, which holds only metadata.
func (r reconciler) apply(ctx context.Context, cluster *clusterv1.Cluster, secret *metav1.PartialObjectMetadata, want desired.Metadata) error {
	// Without the UID, applying to a Secret that was just deleted would create an empty one.
	patch, err := json.Marshal(corev1apply.Secret(secret.Name, secret.Namespace).
		WithUID(secret.UID).WithResourceVersion(secret.ResourceVersion).
		WithLabels(want.Labels).WithAnnotations(want.Annotations))
	if err != nil {
		return err
	}
	if err := r.Client.Patch(ctx, secret, client.RawPatch(types.ApplyPatchType, patch), client.ForceOwnership); err != nil {
		return fmt.Errorf("updating the metadata of Secret %s: %w", secret.Name, err)
	}
	ctrl.LoggerFrom(ctx).Info("Updated the kubeconfig Secret's metadata", "labels", len(want.Labels), "annotations", len(want.Annotations))
	r.Recorder.Eventf(cluster, secret, corev1.EventTypeNormal, "KubeconfigMetadataUpdated", "Apply",
		"Updated Secret %s (labels: %d, annotations: %d)", secret.Name, len(want.Labels), len(want.Annotations))
	return nil
}

// CachedMetadata returns the keys and the managed fields that the cache must keep of a Secret for this controller.
func CachedMetadata(secret *metav1.PartialObjectMetadata) (labels, annotations []string, managedFields []metav1.ManagedFieldsEntry) {
	if !strings.HasSuffix(secret.Name, percluster.KubeconfigSuffix) {
		return nil, nil, nil
	}
	ours := applied(secret)
	return slices.Collect(maps.Keys(ours.Labels)), append(slices.Collect(maps.Keys(ours.Annotations)), reflectorKeys...), ourManagedFields(secret)
}

func ourManagedFields(secret *metav1.PartialObjectMetadata) []metav1.ManagedFieldsEntry {
	for _, entry := range secret.ManagedFields {
		if entry.Manager == percluster.FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.FieldsV1 != nil {
			return []metav1.ManagedFieldsEntry{entry}
		}
	}
	return nil
}

// applied returns the labels and annotations that we applied last and that nobody has changed since.
func applied(secret *metav1.PartialObjectMetadata) desired.Metadata {
	metadata := metav1.ObjectMeta{Labels: secret.Labels, Annotations: secret.Annotations, ManagedFields: ourManagedFields(secret)}
	if metadata.ManagedFields == nil {
		return desired.Metadata{}
	}
	ours, err := corev1apply.ExtractSecret(&corev1.Secret{ObjectMeta: metadata}, percluster.FieldManager)
	if err != nil {
		return desired.Metadata{} // Applying again repairs managed fields that cannot be read.
	}
	return desired.Metadata{Labels: ours.Labels, Annotations: ours.Annotations}
}
