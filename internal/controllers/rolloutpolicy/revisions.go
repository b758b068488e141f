package rolloutpolicy

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/variables"
)

const (
	// collectPeriod is the pause between two looks. A revision goes when it has been unused for two of them.
	collectPeriod = 5 * time.Second
	// restoreTime is how long a revision stays that was never seen in use. A move or a restore creates it before its Clusters.
	restoreTime = 24 * time.Hour
)

// NewRevisions returns the Revisions of a replica. It does not connect.
func NewRevisions(config *rest.Config, packs variables.PackSource) (*rollout.Revisions, error) {
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	stored := objects.Resource(v1alpha1.GroupVersion.WithResource("settingsrevisions"))
	return rollout.NewRevisions(func(ctx context.Context, name string) (*v1alpha1.SettingsRevision, error) {
		object, err := stored.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		revision := &v1alpha1.SettingsRevision{}
		return revision, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, revision)
	}, packs), nil
}

// revisionReconciler deletes the SettingsRevisions that no Cluster has and no class wants. Its one request is for all of them.
type revisionReconciler struct {
	shared
	// lastUsed has the revisions that this process has seen in use.
	lastUsed map[types.UID]time.Time
}

func setupRevisions(mgr ctrl.Manager, s shared) error {
	return ctrl.NewControllerManagedBy(mgr).
		Named("settingsrevision").
		Watches(&v1alpha1.SettingsRevision{}, toAll(func(context.Context) []ctrl.Request { return []ctrl.Request{{}} })).
		WithOptions(controller.Options{ReconciliationTimeout: time.Minute, RateLimiter: frequentRetries()}).
		Complete(&revisionReconciler{shared: s})
}

func (r *revisionReconciler) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	var revisions v1alpha1.SettingsRevisionList
	if err := r.Client.List(ctx, &revisions, client.UnsafeDisableDeepCopy); err != nil || len(revisions.Items) == 0 {
		return ctrl.Result{}, err
	}
	used, err := r.inUse(ctx)
	if err != nil {
		return ctrl.Result{}, err
	}
	now := time.Now()
	lastUsed := map[types.UID]time.Time{}
	var errs []error
	for i := range revisions.Items {
		revision := &revisions.Items[i]
		last, wasUsed := r.lastUsed[revision.UID]
		switch {
		case used.Has(revision.Name):
			lastUsed[revision.UID] = now
		case wasUsed && now.Sub(last) < 2*collectPeriod:
			lastUsed[revision.UID] = last
		case wasUsed || !revision.DeletionTimestamp.IsZero() || now.Sub(revision.CreationTimestamp.Time) > restoreTime:
			lastUsed[revision.UID] = last
			errs = append(errs, r.remove(ctx, revision))
		}
	}
	r.lastUsed = lastUsed
	if err := errors.Join(errs...); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: collectPeriod}, nil
}

func (r *revisionReconciler) inUse(ctx context.Context) (sets.Set[string], error) {
	all, err := r.classes.list(ctx)
	used := sets.New[string]()
	for _, c := range all {
		used.Insert(c.wanted())
	}
	r.clusters.each(func(cluster *rollout.Cluster) { used.Insert(cluster.State.InUse()...) })
	return used, err
}

func (r *revisionReconciler) remove(ctx context.Context, revision *v1alpha1.SettingsRevision) error {
	released := revision.DeepCopy()
	controllerutil.RemoveFinalizer(released, v1alpha1.InUseFinalizer)
	if _, err := r.Write(ctx, v1alpha1.SettingsRevisionKind, revision, released); err != nil {
		return client.IgnoreNotFound(err)
	}
	_, err := r.Delete(ctx, v1alpha1.SettingsRevisionKind, released)
	return err
}
