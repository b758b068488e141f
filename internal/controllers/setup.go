// Package controllers sets up the controllers and the cache that they share. Each controller has a package below this one.
//
// The controllers keep their state on Kubernetes objects only, so they recover from a crash, a move or a restore.
// The cache never holds a Secret's data. It holds a few labels and annotations of every Secret, and the
// controllers read data from the API server when they need it.
package controllers

import (
	"context"
	"errors"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/controllers/argocd"
	"capivara.dev/capivara/internal/controllers/deletion"
	"capivara.dev/capivara/internal/controllers/delivery"
	"capivara.dev/capivara/internal/controllers/kubeconfig"
	"capivara.dev/capivara/internal/controllers/percluster"
)

// conditionTypes are the conditions that the controllers set on Clusters.
var conditionTypes = []string{kubeconfig.Condition, delivery.Condition, argocd.Condition, v1alpha1.UpToDateCondition}

// AddToScheme adds the kinds that the controllers use.
func AddToScheme(scheme *runtime.Scheme) error {
	return errors.Join(
		corev1.AddToScheme(scheme), coordinationv1.AddToScheme(scheme),
		clusterv1.AddToScheme(scheme), addonsv1.AddToScheme(scheme), runtimev1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme),
	)
}

// Setup adds the controllers for Clusters, and their metric, to a manager that was made with CacheOptions.
// It may be called again on a new manager once the earlier one has stopped.
func Setup(ctx context.Context, mgr ctrl.Manager, argoCD argocd.Options) error {
	for _, setup := range []func(context.Context, ctrl.Manager) error{
		percluster.IndexByClass,
		kubeconfig.Setup,
		delivery.Setup,
		deletion.Setup,
	} {
		if err := setup(ctx, mgr); err != nil {
			return err
		}
	}
	if err := argocd.Setup(ctx, mgr, argoCD); err != nil {
		return err
	}
	return mgr.Add(percluster.WhileLeading(conditionMetric{clusters: mgr.GetCache()}))
}
