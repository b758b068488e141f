package controllers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// prune deletes the parcels that no entry asks for. It finds both halves by label, so one that
// was left alone by a crash goes too.
func (r *round) prune(ctx context.Context) error {
	wanted := r.parcelNames()
	// The entries of an invalid variable are unknown, not gone.
	known := r.values.OpenStack.Err == nil && r.values.WorkloadSecrets.Err == nil
	unwanted := func(object client.Object) bool {
		return known && r.isParcel(object) && !slices.Contains(wanted, object.GetName())
	}
	ours := []client.ListOption{client.InNamespace(r.cluster.Namespace), client.MatchingFields{parcelIndex: r.cluster.Name}}

	payloads := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}}
	if err := r.client.List(ctx, payloads, ours...); err != nil {
		return err
	}
	for i := range payloads.Items {
		if secret := &payloads.Items[i]; unwanted(secret) {
			if err := r.deletePayload(ctx, secret); err != nil {
				return err
			}
		}
	}

	var sets addonsv1.ClusterResourceSetList
	if err := r.client.List(ctx, &sets, ours...); err != nil {
		return err
	}
	slices.SortFunc(sets.Items, func(a, b addonsv1.ClusterResourceSet) int { return strings.Compare(a.Name, b.Name) })
	for _, set := range sets.Items {
		if r.isParcel(&set) && !set.DeletionTimestamp.IsZero() {
			r.leaving = set.Name
		}
	}
	for i := range sets.Items {
		if set := &sets.Items[i]; unwanted(set) {
			return r.deleteSet(ctx, set)
		}
	}
	return nil
}

// isParcel tells our objects from a user's copy of one, which has our label under another name.
func (r *round) isParcel(object client.Object) bool {
	return object.GetName() == newParcel(r.cluster.Name, object.GetAnnotations()[deliversAnnotation], "").name
}

func (r *round) deletePayload(ctx context.Context, secret *metav1.PartialObjectMetadata) error {
	err := r.client.Delete(ctx, secret, client.Preconditions{UID: &secret.UID})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("deleting Secret %s: %w", secret.Name, err)
	}
	ctrl.LoggerFrom(ctx).Info("Deleted an object for delivery", "Secret", secret.Name)
	if delivers := secret.Annotations[deliversAnnotation]; !strings.HasPrefix(delivers, namespacePrefix) {
		r.events.Eventf(r.cluster, secret, corev1.EventTypeNormal, "DeliveryStopped", "Delete",
			"Stopped delivering %s. The copy in the workload cluster stays: delete it there if it is no longer needed", delivers)
	}
	return nil
}

// deleteSet deletes the set unless another is on its way out. Cluster API takes a deleted set out
// of the binding without a lock, and so undoes what it records for any other set in that moment.
// For the same reason no set is created while one is leaving.
func (r *round) deleteSet(ctx context.Context, set *addonsv1.ClusterResourceSet) error {
	if r.leaving != "" {
		return nil
	}
	r.leaving = set.Name
	if err := r.client.Delete(ctx, set, client.Preconditions{UID: &set.UID}); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting ClusterResourceSet %s: %w", set.Name, err)
	}
	ctrl.LoggerFrom(ctx).Info("Deleted an object for delivery", "ClusterResourceSet", set.Name)
	return nil
}
