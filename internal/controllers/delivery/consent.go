package delivery

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/controllers/percluster"
)

// These annotations on an entry's payload Secret record what its data was made from, and for whom. The first release
// did not write them.
const (
	// sourceAnnotation is the name of the source.
	sourceAnnotation = "capivara.dev/source"
	// selectionAnnotation says which part of the source was taken.
	selectionAnnotation = "capivara.dev/selection"
	// clusterRefsAnnotation has the names of the Cluster's infrastructure and control plane. Cluster API generates them
	// with a random suffix, so a new Cluster of the same name has others. Unlike a UID, they survive a restore.
	clusterRefsAnnotation = "capivara.dev/cluster-refs"
)

// origin returns the annotations for a payload that is made now.
func (s *reconcileState) origin(e *entry) map[string]string {
	return map[string]string{sourceAnnotation: e.Source, selectionAnnotation: e.selection(), clusterRefsAnnotation: clusterRefs(s.cluster)}
}

func (e *entry) selection() string {
	switch {
	case e.CloudConfig != nil:
		// A region can have credentials of its own.
		return fmt.Sprintf("cloud=%q region=%q", e.CloudConfig.Credentials.CloudName(), e.CloudConfig.Region)
	case len(e.Secret.Keys) == 0:
		return "keys=*"
	default:
		return "keys=" + strings.Join(slices.Compact(slices.Sorted(slices.Values(e.Secret.Keys))), ",")
	}
}

// clusterRefs is "" until the topology controller has created the Cluster's objects.
func clusterRefs(cluster *clusterv1.Cluster) string {
	return strings.Trim(cluster.Spec.InfrastructureRef.Name+","+cluster.Spec.ControlPlaneRef.Name, ",")
}

// mayKeep reports whether the stored payload may still be delivered, now that the entry's source gives no data.
func (s *reconcileState) mayKeep(e *entry, p *payload) bool {
	if e.status.Reason == reasonLabelMissing || e.status.Reason == reasonSourceNotAllowed {
		return false
	}
	if !s.owns(p.stored) || s.madeForAnotherCluster(p.stored) {
		return false
	}
	source, recorded := p.stored.Annotations[sourceAnnotation]
	if !recorded {
		// We do not know where its data came from. If the workload cluster already has it, keeping it gives nothing away.
		record := s.bindingRecord(p)
		return record != nil && record.Hash == payloadData(p.stored.Data).hash() && ptr.Deref(record.Applied, false)
	}
	return source == e.Source && p.stored.Annotations[selectionAnnotation] == e.selection()
}

// madeForAnotherCluster reports whether a payload Secret is left over from an earlier Cluster of the same name.
func (s *reconcileState) madeForAnotherCluster(secret client.Object) bool {
	if owner := s.clusterOwner(secret); owner != nil {
		return owner.UID != s.cluster.UID // clusterctl move writes the new UID here.
	}
	// It has no owner after a restore, but also after its Cluster was deleted with --cascade=orphan.
	refs, recorded := secret.GetAnnotations()[clusterRefsAnnotation]
	return recorded && (refs == "" || refs != clusterRefs(s.cluster))
}

// clusterOwner returns the object's owner reference to a Cluster of this name, or nil.
func (s *reconcileState) clusterOwner(object client.Object) *metav1.OwnerReference {
	for _, owner := range object.GetOwnerReferences() {
		if owner.Kind == clusterv1.ClusterKind && owner.Name == s.cluster.Name {
			return &owner
		}
	}
	return nil
}

// lostConsent reports whether a payload Secret may no longer be delivered, whatever the Cluster's entries say. A source
// that does not exist has not withdrawn its consent: its operator may be about to create it again.
func (s *reconcileState) lostConsent(ctx context.Context, secret client.Object) (bool, error) {
	name := secret.GetAnnotations()[sourceAnnotation]
	if name == "" {
		return s.madeForAnotherCluster(secret), nil
	}
	allowed := s.values.CheckSecretName(name) == nil
	if !allowed || s.madeForAnotherCluster(secret) {
		return true, nil
	}
	source := percluster.SecretMetadata()
	err := s.Client.Get(ctx, s.key(name), source)
	return err == nil && !consents(source), client.IgnoreNotFound(err)
}

func consents(source client.Object) bool { return source.GetLabels()[deliverLabel] == "true" }
