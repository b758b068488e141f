package delivery

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// prune deletes the payloads that no entry asks for. It lists Secrets and sets separately, so it also finds one that
// a crash has left without the other.
func (s *reconcileState) prune(ctx context.Context) error {
	wanted := s.payloadNames()
	// While a variable is invalid we do not know its entries, so nothing is deleted.
	known := s.values.OpenStack.Err == nil && s.values.WorkloadSecrets.Err == nil
	unwanted := func(object client.Object) bool {
		return known && s.hasPayloadName(object) && !slices.Contains(wanted, object.GetName())
	}
	ours := []client.ListOption{client.InNamespace(s.cluster.Namespace), client.MatchingFields{clusterIndex: s.cluster.Name}}

	secrets := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}}
	if err := s.Client.List(ctx, secrets, ours...); err != nil {
		return err
	}
	for _, secret := range secrets.Items {
		if unwanted(&secret) {
			if err := s.deleteSecret(ctx, &secret); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}

	var sets addonsv1.ClusterResourceSetList
	if err := s.Client.List(ctx, &sets, ours...); err != nil {
		return err
	}
	slices.SortFunc(sets.Items, func(a, b addonsv1.ClusterResourceSet) int { return strings.Compare(a.Name, b.Name) })
	for _, set := range sets.Items {
		if s.hasPayloadName(&set) && !set.DeletionTimestamp.IsZero() {
			s.deleting = set.Name
		}
	}
	for _, set := range sets.Items {
		if unwanted(&set) {
			return s.deleteSet(ctx, &set)
		}
	}
	return nil
}

// hasPayloadName is false for a user's copy of one of our objects, which has our label but another name.
func (s *reconcileState) hasPayloadName(object client.Object) bool {
	return object.GetName() == payloadName(s.cluster.Name, object.GetAnnotations()[deliversAnnotation])
}

func (s *reconcileState) deleteSecret(ctx context.Context, secret client.Object) error {
	err := s.delete(ctx, "Secret", secret)
	if delivers := secret.GetAnnotations()[deliversAnnotation]; err == nil && !strings.HasPrefix(delivers, namespacePrefix) {
		s.Recorder.Eventf(s.cluster, secret, corev1.EventTypeNormal, "DeliveryStopped", "Delete",
			"Stopped delivering %s. The copy in the workload cluster stays: delete it there if it is no longer needed", delivers)
	}
	return err
}

// deleteSet deletes the set, unless another one is being deleted. Cluster API removes a deleted set from the binding
// without a lock, which undoes whatever it records for another set at the same moment. For the same reason, no set is
// created while one is being deleted.
func (s *reconcileState) deleteSet(ctx context.Context, set *addonsv1.ClusterResourceSet) error {
	if s.deleting != "" {
		return nil
	}
	s.deleting = set.Name
	return client.IgnoreNotFound(s.delete(ctx, "ClusterResourceSet", set))
}

func (s *reconcileState) delete(ctx context.Context, kind string, object client.Object) error {
	if err := s.Client.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}); err != nil {
		return fmt.Errorf("deleting %s %s: %w", kind, object.GetName(), err)
	}
	ctrl.LoggerFrom(ctx).Info("Deleted an object for delivery", kind, object.GetName())
	return nil
}
