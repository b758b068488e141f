// Package deletion lets the deletion of a Cluster finish after its class has stopped accepting one of its values.
//
// Cluster API validates all variables on every update, even one that only removes a finalizer. So a Cluster hangs in
// deletion once the class no longer offers one of its variables, or a pack or a provider has narrowed a schema. Nothing
// reads the values of a Cluster that is being deleted, so the controller removes those that are refused.
package deletion

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/core/webhooks/admission"
	"sigs.k8s.io/cluster-api/util/annotations"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/classsettings"
	"capivara.dev/capivara/internal/controllers/percluster"
)

// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusters,verbs=patch

type reconciler struct{ percluster.Base }

// Setup adds the controller to a manager.
func Setup(_ context.Context, mgr ctrl.Manager) error {
	r := &reconciler{percluster.NewBase(mgr, "")}
	return r.NewController(mgr, "deletion").Complete(r)
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cluster := &clusterv1.Cluster{}
	if err := r.Client.Get(ctx, request.NamespacedName, cluster); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if cluster.DeletionTimestamp.IsZero() || !cluster.Spec.Topology.IsDefined() || annotations.IsPaused(cluster, cluster) {
		return ctrl.Result{}, nil
	}
	class := &clusterv1.ClusterClass{}
	if err := r.Client.Get(ctx, cluster.GetClassKey(), class); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}

	before := cluster.DeepCopy()
	removed := removeRefused(ctx, cluster, class)
	if len(removed) == 0 {
		return ctrl.Result{}, nil
	}
	if err := r.Client.Patch(ctx, cluster, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); client.IgnoreNotFound(err) != nil {
		// The API server's message may quote a value.
		return ctrl.Result{}, fmt.Errorf("removing %s so that the deletion can finish: the API server answered %q", strings.Join(removed, ", "), apierrors.ReasonForError(err))
	}
	r.Recorder.Eventf(cluster, nil, corev1.EventTypeNormal, "RemovedVariables", "Delete",
		"Removed %s, which the class no longer accepts, so that the deletion can finish", strings.Join(removed, ", "))
	return ctrl.Result{}, nil
}

// removeRefused removes the values that Cluster API refuses, unless the class itself or another extension defines them.
// It returns their names.
func removeRefused(ctx context.Context, cluster *clusterv1.Cluster, class *clusterv1.ClusterClass) (removed []string) {
	uses := classsettings.Of(class, func(string) map[string]string { return nil })
	if len(uses) == 0 || class.Status.ObservedGeneration != class.Generation {
		return nil
	}
	isOurs := func(definition clusterv1.ClusterClassStatusVariableDefinition) bool {
		return slices.ContainsFunc(uses, func(use classsettings.Use) bool { return use.Patch == definition.From })
	}
	isRefused := func(variable clusterv1.ClusterVariable) bool {
		i := slices.IndexFunc(class.Status.Variables, func(defined clusterv1.ClusterClassStatusVariable) bool { return defined.Name == variable.Name })
		refused := i < 0 || slices.ContainsFunc(class.Status.Variables[i].Definitions, isOurs) && len(validate(ctx, variable, class.Status.Variables[i])) > 0
		if refused && !slices.Contains(removed, variable.Name) {
			removed = append(removed, variable.Name)
		}
		return refused
	}

	topology := &cluster.Spec.Topology
	lists := []*[]clusterv1.ClusterVariable{&topology.Variables, &topology.ControlPlane.Variables.Overrides}
	for i := range topology.Workers.MachineDeployments {
		lists = append(lists, &topology.Workers.MachineDeployments[i].Variables.Overrides)
	}
	for i := range topology.Workers.MachinePools {
		lists = append(lists, &topology.Workers.MachinePools[i].Variables.Overrides)
	}
	for _, list := range lists {
		if *list = slices.DeleteFunc(*list, isRefused); len(*list) == 0 {
			*list = nil // The CRD refuses an empty list.
		}
	}
	return removed
}

// validate runs Cluster API's admission on an update that leaves one value as it is.
func validate(ctx context.Context, variable clusterv1.ClusterVariable, defined clusterv1.ClusterClassStatusVariable) field.ErrorList {
	stored := &clusterv1.Cluster{}
	stored.Spec.Topology.Variables = []clusterv1.ClusterVariable{variable}
	class := &clusterv1.ClusterClass{}
	class.Status.Variables = []clusterv1.ClusterClassStatusVariable{defined}
	return (&admission.Cluster{}).DefaultAndValidateVariables(ctx, stored.DeepCopy(), stored, class)
}
