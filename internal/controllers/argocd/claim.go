package argocd

import (
	"context"
	"crypto/sha256"
	"fmt"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=create;delete;get;list;watch,namespace=capivara-system,roleName=capivara-leader-election

// leaseKey names the Lease that records which Cluster was registered with a server first. It never expires. It is in
// Capivara's own namespace, where no tenant can write, and where it outlives the Secrets in Argo CD's.
func (r *reconciler) leaseKey(server string) client.ObjectKey {
	digest := sha256.Sum256([]byte(r.namespace + " " + server))
	return client.ObjectKey{Namespace: r.ownNamespace, Name: fmt.Sprintf("capivara-argocd-%x", digest[:16])}
}

// claim gives a server to a Cluster unless another has it, and returns the one that has it now.
func (r *reconciler) claim(ctx context.Context, cluster client.ObjectKey, server string) (holder client.ObjectKey, err error) {
	key := r.leaseKey(server)
	lease := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name,
			Labels: map[string]string{namespaceLabel: cluster.Namespace, nameLabel: cluster.Name},
		},
		Spec: coordinationv1.LeaseSpec{HolderIdentity: new(cluster.String())},
	}
	err = r.Client.Create(ctx, lease)
	if apierrors.IsAlreadyExists(err) {
		lease = &coordinationv1.Lease{}
		err = r.APIReader.Get(ctx, key, lease)
	}
	if err != nil {
		return holder, fmt.Errorf("creating Lease %s: %w", key, err)
	}
	return holderOf(lease), nil
}

// keepClaim claims the server that a Cluster's Secret has already, if that server's Lease is missing.
func (r *reconciler) keepClaim(ctx context.Context, cluster client.ObjectKey, server string) error {
	if server == "" {
		return nil
	}
	err := r.cache.Get(ctx, r.leaseKey(server), &coordinationv1.Lease{})
	if apierrors.IsNotFound(err) {
		_, err = r.claim(ctx, cluster, server)
	}
	return err
}

// release gives up a Cluster's servers, except for the one to keep, which may be empty.
func (r *reconciler) release(ctx context.Context, cluster client.ObjectKey, keep string) error {
	var leases coordinationv1.LeaseList
	if err := r.cache.List(ctx, &leases, client.MatchingFields{holderIndex: cluster.String()}); err != nil {
		return err
	}
	for _, lease := range leases.Items {
		if lease.Name == r.leaseKey(keep).Name {
			continue
		}
		if _, err := r.Delete(ctx, "Lease", &lease); err != nil {
			return err
		}
	}
	return nil
}

func holderOf(lease *coordinationv1.Lease) client.ObjectKey {
	return client.ObjectKey{Namespace: lease.Labels[namespaceLabel], Name: lease.Labels[nameLabel]}
}
