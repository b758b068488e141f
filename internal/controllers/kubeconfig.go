package controllers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	"capivara.dev/capivara/variables"
)

// +kubebuilder:rbac:groups="",resources=secrets,verbs=list;watch;patch

// kubeconfigSuffix makes the Secret's name from the Cluster's. The name is all that control plane
// providers agree on: its type differs, and some add look-alikes with the same labels.
const kubeconfigSuffix = "-kubeconfig"

// kubeconfigReconciler keeps the labels and annotations of the kubeconfig variable on the Secret.
// Server-side apply records which keys are ours, so the Secret needs no bookkeeping of its own.
type kubeconfigReconciler struct {
	clients
}

func setupKubeconfig(mgr ctrl.Manager, shared clients) error {
	statusChanged := func(before, after *clusterv1.Cluster) bool {
		return conditionChanged(kubeconfigCondition, before, after)
	}
	return shared.forClusters(mgr, "kubeconfig", statusChanged).
		Watches(secretMetadata(), handler.EnqueueRequestsFromMapFunc(clusterOfKubeconfig),
			builder.WithPredicates(predicate.ResourceVersionChangedPredicate{})).
		Complete(kubeconfigReconciler{shared})
}

func clusterOfKubeconfig(_ context.Context, secret client.Object) []ctrl.Request {
	if cluster, found := strings.CutSuffix(secret.GetName(), kubeconfigSuffix); found {
		return []ctrl.Request{request(secret.GetNamespace(), cluster)}
	}
	return nil
}

func (r kubeconfigReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	cluster, values, err := r.load(ctx, req.NamespacedName, kubeconfigCondition)
	if cluster == nil {
		return ctrl.Result{}, err
	}
	result, err := r.reconcileSecret(ctx, cluster, values)
	if isStale(err) {
		return retrySoon()
	}
	if err != nil {
		result = outcomef(reasonWriteFailed, "%v", err)
	}
	return ctrl.Result{}, errors.Join(err, r.report(ctx, cluster, kubeconfigCondition, result))
}

func (r kubeconfigReconciler) reconcileSecret(ctx context.Context, cluster *clusterv1.Cluster, values variables.ClusterValues) (*outcome, error) {
	name := cluster.Name + kubeconfigSuffix
	secret := secretMetadata()
	err := r.client.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: name}, secret)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	exists := err == nil

	labelKeys, annotationKeys := ownedKeys(secret)
	have := desired.Metadata{Labels: pick(secret.Labels, labelKeys), Annotations: pick(secret.Annotations, annotationKeys)}
	want := desired.KubeconfigMetadata(values, cluster)
	if values.Kubeconfig.Err != nil {
		// A mistake takes nothing away, but a key that the class has come to forbid goes.
		want = have.Allowed(values)
	}
	if exists && !want.Equal(have) {
		if err := r.apply(ctx, cluster, secret, want); err != nil {
			return nil, fmt.Errorf("updating the metadata of Secret %s: %w", name, err)
		}
	}

	switch {
	case values.Kubeconfig.Err != nil:
		return outcomef(reasonInvalidVariable, "%v", values.Kubeconfig.Err), nil //nolint:nilerr // No retry mends it.
	case !usesKubeconfig(values):
		return nil, nil
	case !exists:
		return outcomef(reasonWaitingForSecret, "The control plane provider has not created Secret %s yet", name), nil
	case reflectedEverywhere(secret.Annotations):
		return outcomef(reasonOpenToAllNamespaces, "The annotations let Reflector copy Secret %s, the cluster's admin credential, "+
			"into every namespace: list the namespaces in %s", name, reflectorNamespaces), nil
	default:
		return outcomef(reasonApplied, ""), nil
	}
}

// usesKubeconfig is false for an empty value too, which is how a Cluster opts out of its class's.
func usesKubeconfig(values variables.ClusterValues) bool {
	k := values.Kubeconfig.Value
	return k != nil && len(k.Metadata.Labels)+len(k.Metadata.Annotations)+len(k.FromCluster.Labels)+len(k.FromCluster.Annotations) > 0
}

// apply makes want our keys, and updates secret from the answer, which holds no data either.
func (r kubeconfigReconciler) apply(ctx context.Context, cluster *clusterv1.Cluster, secret *metav1.PartialObjectMetadata, want desired.Metadata) error {
	// Without the UID, applying to a Secret that has just gone would create an empty one.
	patch, err := json.Marshal(corev1apply.Secret(secret.Name, secret.Namespace).
		WithUID(secret.UID).WithResourceVersion(secret.ResourceVersion).
		WithLabels(want.Labels).WithAnnotations(want.Annotations))
	if err != nil {
		return err
	}
	if err := r.client.Patch(ctx, secret, client.RawPatch(types.ApplyPatchType, patch), client.ForceOwnership); err != nil {
		return err
	}
	ctrl.LoggerFrom(ctx).Info("Updated the kubeconfig Secret's metadata", "labels", len(want.Labels), "annotations", len(want.Annotations))
	r.events.Eventf(cluster, secret, corev1.EventTypeNormal, "KubeconfigMetadataUpdated", "Apply",
		"Updated Secret %s (labels: %d, annotations: %d)", secret.Name, len(want.Labels), len(want.Annotations))
	return nil
}

func isOurApply(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == fieldManager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.FieldsV1 != nil
}

// ownedKeys returns the keys that we applied last and nobody has changed since.
func ownedKeys(secret *metav1.PartialObjectMetadata) (labels, annotations []string) {
	var owned struct {
		Metadata struct {
			Labels      map[string]struct{} `json:"f:labels"`
			Annotations map[string]struct{} `json:"f:annotations"`
		} `json:"f:metadata"`
	}
	for _, entry := range secret.ManagedFields {
		if isOurApply(entry) && json.Unmarshal(entry.FieldsV1.GetRawBytes(), &owned) != nil {
			return nil, nil
		}
	}
	keys := func(fields map[string]struct{}) (found []string) {
		for field := range fields {
			if key, ok := strings.CutPrefix(field, "f:"); ok {
				found = append(found, key)
			}
		}
		return found
	}
	return keys(owned.Metadata.Labels), keys(owned.Metadata.Annotations)
}
