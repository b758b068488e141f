package delivery

import (
	"context"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// prune deletes the payloads that no entry needs, and those that may no longer be delivered. It looks at Secrets and
// sets separately, so it also finds one that a crash has left without the other.
func (s *reconcileState) prune(ctx context.Context) error {
	needed := s.payloadNames()
	kept := map[string]bool{}
	var errs []error
	for _, secret := range s.secrets.Items {
		if !s.hasPayloadName(&secret) {
			continue
		}
		lostConsent, err := s.lostConsent(ctx, &secret)
		// A payload that no known entry needs may belong to an entry that we cannot read at the moment.
		unneeded := s.isStopped(secret.Name) || s.allEntriesKnown && !slices.Contains(needed, secret.Name)
		if lostConsent || unneeded {
			err = s.deleteSecret(ctx, &secret)
		} else {
			kept[secret.Name] = true
		}
		errs = append(errs, err)
	}
	errs = append(errs, s.pruneSets(ctx, func(name string) bool { return kept[name] || slices.Contains(needed, name) }))
	return errors.Join(errs...)
}

func (s *reconcileState) pruneSets(ctx context.Context, keep func(name string) bool) error {
	var sets addonsv1.ClusterResourceSetList
	if err := s.Client.List(ctx, &sets, s.ofCluster()...); err != nil {
		return err
	}
	slices.SortFunc(sets.Items, func(a, b addonsv1.ClusterResourceSet) int { return strings.Compare(a.Name, b.Name) })
	for _, set := range sets.Items {
		if s.hasPayloadName(&set) && !set.DeletionTimestamp.IsZero() {
			s.deleting = set.Name
		}
	}
	for _, set := range sets.Items {
		if s.hasPayloadName(&set) && !keep(set.Name) {
			return s.deleteSet(ctx, &set)
		}
	}
	return nil
}

// ofCluster selects the Secrets or the sets that have our label with the Cluster's name.
func (s *reconcileState) ofCluster() []client.ListOption {
	return []client.ListOption{client.InNamespace(s.cluster.Namespace), client.MatchingFields{clusterIndex: s.cluster.Name}}
}

// isStopped reports whether name is that of a stopped entry's payload.
func (s *reconcileState) isStopped(name string) bool {
	return slices.ContainsFunc(s.entries, func(e *entry) bool { return e.stopped && entryPayload(s.cluster.Name, e.Delivery).name == name })
}

// hasPayloadName is false for a user's copy of one of our objects, which has our label but another name.
func (s *reconcileState) hasPayloadName(object client.Object) bool {
	return object.GetName() == payloadName(s.cluster.Name, object.GetAnnotations()[deliversAnnotation]) || s.isStopped(object.GetName())
}

func (s *reconcileState) deleteSecret(ctx context.Context, secret client.Object) error {
	deleted, err := s.Delete(ctx, "Secret", secret)
	if delivers := secret.GetAnnotations()[deliversAnnotation]; deleted && !strings.HasPrefix(delivers, namespacePrefix) {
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
	_, err := s.Delete(ctx, "ClusterResourceSet", set)
	return err
}
