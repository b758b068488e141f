// Package argocd is the controller that registers Clusters with Argo CD. For each Cluster that has the variable argoCD,
// it keeps one cluster Secret in Argo CD's namespace, made from the Cluster's kubeconfig.
//
// An owner reference cannot cross namespaces, and a finalizer would stop the deletion of Clusters while Capivara is
// down. So the Secret's name leads back to its Cluster, and the controller deletes a Secret whose Cluster was deleted.
package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/controllers/desired"
	"capivara.dev/capivara/internal/controllers/percluster"
	"capivara.dev/capivara/variables"
)

// Condition is the type of this controller's condition on a Cluster.
const Condition = "ArgoCDRegistered"

var (
	reasonRegistered        = percluster.Success("Registered", "")
	reasonWaitingForSecret  = percluster.Waiting("WaitingForSecret")
	reasonNotConfigured     = percluster.Failure("NotConfigured")
	reasonKubeconfigRefused = percluster.Failure("KubeconfigRefused")
	reasonManagementCluster = percluster.Failure("ManagementCluster")
	reasonServerConflict    = percluster.Failure("ServerConflict")
	reasonNameConflict      = percluster.Failure("NameConflict")
)

type reconciler struct {
	percluster.Base
	// namespace is Argo CD's. If it is empty, the controller only tells Clusters so, and the fields below are not set.
	namespace string
	// ownNamespace is Capivara's, and has the Leases.
	ownNamespace string
	// cache reads those Leases, and the Secrets of Argo CD's namespace as trimSecret leaves them.
	cache      client.Reader
	management managementCluster
	// seenPaused holds true for each Cluster that was last seen paused, and false for each that was last seen being deleted.
	seenPaused sync.Map
}

func (r *reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	followErr := r.followCluster(ctx, req.NamespacedName)
	cluster, values, err := r.Load(ctx, req.NamespacedName)
	if cluster == nil {
		return ctrl.Result{}, errors.Join(followErr, err)
	}
	if values == nil {
		return r.WaitForClass(ctx, cluster, followErr)
	}
	status, err := r.reconcileSecret(ctx, cluster, *values)
	if err != nil {
		status = percluster.WriteFailed.Because("%v", err)
	}
	return r.Finish(ctx, cluster, status, followErr, err)
}

// reconcileSecret and its steps return an error for what should be tried again. For a problem that trying again does
// not solve, they return a status, and a watch tells the controller when its cause changes.
func (r *reconciler) reconcileSecret(ctx context.Context, cluster *clusterv1.Cluster, values variables.ClusterValues) (percluster.Status, error) {
	key := client.ObjectKeyFromObject(cluster)
	invalid := values.ArgoCD.Err
	switch {
	case invalid == nil && !values.ArgoCD.Value.IsEnabled():
		return percluster.Status{}, r.unregister(ctx, cluster)
	case r.namespace == "":
		status := reasonNotConfigured.Because("The Cluster has a value for %s, but Capivara runs without --argocd-namespace: "+
			"have an administrator set that flag, or remove the value", values.ArgoCD.Name)
		// A move may have brought one.
		return status, r.deleteMarker(ctx, key)
	}

	stored, refused, err := r.readSecret(ctx, key)
	if err != nil {
		return refused, err
	}
	var current *desired.Registration
	if stored != nil {
		current = new(storedRegistration(stored))
	}
	if want := desired.ArgoCD(values, cluster, current); want != nil && refused.IsZero() {
		refused, err = r.register(ctx, cluster, *want, stored)
	} else if stored != nil {
		err = r.unregister(ctx, cluster)
	}

	if invalid != nil {
		return percluster.InvalidVariable.Because("%v", invalid), err
	}
	return cmp.Or(refused, reasonRegistered.Because("Argo CD has the cluster as %s", argoCDName(key))), err
}

// register writes the Secret. If the kubeconfig is missing or refused, a stored Secret keeps its server and credentials,
// because deleting it would make ApplicationSets delete the cluster's Applications.
func (r *reconciler) register(ctx context.Context, cluster *clusterv1.Cluster, want desired.Registration, stored *corev1.Secret) (refused percluster.Status, err error) {
	conn, refused, err := r.readKubeconfig(ctx, cluster)
	if refused.IsZero() && err == nil {
		refused, err = r.checkUnique(ctx, cluster, conn.address.String(), stored)
	}
	switch {
	case err != nil:
		return refused, err
	case refused.IsZero():
		return refused, r.writeRegistration(ctx, cluster, want, conn, stored)
	case stored == nil:
		return refused, nil
	case stored.Annotations[uidAnnotation] != string(cluster.UID):
		// It leads to an earlier Cluster of the same name.
		return refused, r.deleteSecret(ctx, stored)
	}
	refused.Mark(refused.Reason, "%s. Argo CD keeps the server and the credentials that it had", refused.Message)
	return refused, r.writeRegistration(ctx, cluster, want, nil, stored)
}

// writeRegistration writes the marker and the Secret, and then gives up the server that the Secret had before.
func (r *reconciler) writeRegistration(ctx context.Context, cluster *clusterv1.Cluster, want desired.Registration, conn *connection, stored *corev1.Secret) error {
	key := client.ObjectKeyFromObject(cluster)
	// A marker that cannot be created must not hold up new credentials.
	namespaceUID, markerErr := r.ensureMarker(ctx, key)
	err := r.writeSecret(ctx, cluster, want, conn, stored, namespaceUID)
	if err == nil && conn != nil {
		err = r.release(ctx, key, conn.address.String())
	}
	return errors.Join(err, markerErr)
}

// readKubeconfig returns how to reach the workload cluster, or else why Argo CD must not be given that.
func (r *reconciler) readKubeconfig(ctx context.Context, cluster *clusterv1.Cluster) (conn *connection, refused percluster.Status, err error) {
	name := cluster.Name + percluster.KubeconfigSuffix
	secret := &corev1.Secret{}
	err = r.APIReader.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: name}, secret)
	if apierrors.IsNotFound(err) {
		return nil, reasonWaitingForSecret.Because("The control plane provider has not created Secret %s yet", name), nil
	} else if err != nil {
		return nil, refused, fmt.Errorf("reading Secret %s: %w", name, err)
	}
	// Otherwise the name of a Cluster could select a Secret that is not its own.
	if secret.Labels[clusterv1.ClusterNameLabel] != cluster.Name {
		return nil, reasonKubeconfigRefused.Because("Secret %s does not have the label %s=%s, which marks it as this Cluster's",
			name, clusterv1.ClusterNameLabel, cluster.Name), nil
	}
	conn, err = parseKubeconfig(secret.Data["value"])
	if err != nil {
		return nil, reasonKubeconfigRefused.Because("The kubeconfig in Secret %s %v", name, err), nil
	}
	isManagement, err := r.management.isServerOf(ctx, conn)
	if isManagement {
		return nil, reasonManagementCluster.Because("The kubeconfig in Secret %s has an address of the management cluster, "+
			"which Argo CD reaches with its own credentials", name), nil
	}
	return conn, refused, err
}

// unregister deletes the Secret before the marker and the Lease, which protect it.
func (r *reconciler) unregister(ctx context.Context, cluster *clusterv1.Cluster) error {
	key := client.ObjectKeyFromObject(cluster)
	if r.namespace == "" {
		return r.deleteMarker(ctx, key)
	}
	secret, err := r.cachedSecret(ctx, key)
	if err != nil {
		return err
	}
	if secret != nil {
		if err := r.deleteSecret(ctx, secret); err != nil {
			return err
		}
		r.Recorder.Eventf(cluster, nil, corev1.EventTypeNormal, "ArgoCDSecretDeleted", "Delete", "Deleted Secret %s/%s", secret.Namespace, secret.Name)
	}
	return errors.Join(r.deleteMarker(ctx, key), r.release(ctx, key, ""))
}
