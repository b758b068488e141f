package argocd

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/controllers/percluster"
)

// checkUnique refuses a Cluster if another has its server or its name in Argo CD, and otherwise claims the server.
// Argo CD finds a cluster by either of these, so with two Secrets it could send one cluster's applications to the other.
func (r *reconciler) checkUnique(ctx context.Context, cluster *clusterv1.Cluster, server string, stored *corev1.Secret) (refused percluster.Status, err error) {
	key := client.ObjectKeyFromObject(cluster)
	for _, unique := range []struct {
		index, value string
		refused      percluster.Status
	}{
		{serverIndex, server, reasonServerConflict.Because("Another Secret in the namespace %s has the kubeconfig's server; Capivara's log names it", r.namespace)},
		{nameIndex, argoCDName(key), reasonNameConflict.Because("Another Secret in the namespace %s has the cluster name %s; Capivara's log names it", r.namespace, argoCDName(key))},
	} {
		var secrets corev1.SecretList
		if err := r.cache.List(ctx, &secrets, client.MatchingFields{unique.index: unique.value}); err != nil {
			return refused, err
		}
		for _, other := range secrets.Items {
			if other.Name != r.secretKey(key).Name {
				// The condition does not name it, because it may be another tenant's.
				ctrl.LoggerFrom(ctx).Info("Another Secret of Argo CD has the same "+unique.index, "Secret", client.ObjectKeyFromObject(&other))
				return unique.refused, nil
			}
		}
	}
	if stored != nil && serverOf(stored) == server {
		return refused, nil
	}
	holder, err := r.claim(ctx, key, server)
	if err != nil || holder == key {
		return refused, err
	}
	ctrl.LoggerFrom(ctx).Info("Another Cluster was registered with the same server first", "holder", holder, "Lease", r.leaseKey(server))
	return reasonServerConflict.Because("Another Cluster was registered with the kubeconfig's server first; Capivara's log names it"), nil
}

// serverOf returns a cluster Secret's server in the form in which servers are compared, or "" if it has none.
func serverOf(secret *corev1.Secret) string {
	address, ok := parseAddress(string(secret.Data[serverKey]))
	if !ok {
		return ""
	}
	return address.String()
}
