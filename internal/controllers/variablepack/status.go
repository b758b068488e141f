package variablepack

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/packcache"
	"capivara.dev/capivara/variables"
)

// +kubebuilder:rbac:groups=capivara.dev,resources=variablepacks;variablepacks/status,verbs=patch

// statusReconciler writes the status and the finalizer of every pack.
type statusReconciler struct {
	inputs
	// checks holds the results that were derived from one revision of the cache.
	checks   map[types.UID]check
	revision int
}

// check is what a pack comes to with the CRDs that are installed.
type check struct {
	ready     metav1.Condition
	variables *int32
}

func (r *statusReconciler) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	if revision := r.cache.Revision(); r.checks == nil || revision != r.revision {
		r.checks = map[types.UID]check{}
		r.revision = revision
	}
	packs, _ := r.cache.Objects(ctx)
	if packs == nil {
		// The cache has logged the reason, and sends an event when it has synced.
		return ctrl.Result{}, nil
	}
	var revisions v1alpha1.SettingsRevisionList
	classes, configs, err := r.list(ctx)
	if err := errors.Join(err, r.client.List(ctx, &revisions, client.UnsafeDisableDeepCopy)); err != nil {
		return ctrl.Result{}, err
	}
	users := findUsers(classes, configs, revisions.Items)

	// The finalizers come first, because checking many packs takes time.
	protected, protectErr := r.protectAll(ctx, packs, users)
	result, reportErr := r.reportAll(ctx, protected, users)
	if err := errors.Join(protectErr, reportErr); err != nil {
		return ctrl.Result{}, err
	}
	return result, nil
}

// protectAll returns the packs as they are afterwards, without those that the cache has in an outdated version.
func (r *statusReconciler) protectAll(ctx context.Context, packs map[string]packcache.Object, usersOf map[string]users) (protected []packcache.Object, errs error) {
	for name, pack := range packs {
		var err error
		pack.VariablePack, err = r.protect(ctx, pack.VariablePack, usersOf[name].exist())
		errs = errors.Join(errs, writeError(name, err))
		if !isOutdated(err) {
			protected = append(protected, pack)
		}
	}
	return protected, errs
}

func (r *statusReconciler) reportAll(ctx context.Context, packs []packcache.Object, usersOf map[string]users) (result ctrl.Result, errs error) {
	for _, pack := range packs {
		checked := r.check(ctx, pack)
		if checked.ready.Status == metav1.ConditionUnknown {
			result.RequeueAfter = unreadableRetry
		}
		err := r.report(ctx, pack.VariablePack, checked, usersOf[pack.Name])
		errs = errors.Join(errs, writeError(pack.Name, err))
	}
	return result, errs
}

// protect returns the pack with the finalizer only while it is used. Packs that nothing uses can then be deleted
// even after Capivara is gone.
func (r *statusReconciler) protect(ctx context.Context, pack *v1alpha1.VariablePack, used bool) (*v1alpha1.VariablePack, error) {
	// The API server takes no new finalizer on an object that is being deleted.
	if used == controllerutil.ContainsFinalizer(pack, v1alpha1.InUseFinalizer) || used && !pack.DeletionTimestamp.IsZero() {
		return pack, nil
	}
	changed := pack.DeepCopy()
	if used {
		controllerutil.AddFinalizer(changed, v1alpha1.InUseFinalizer)
	} else {
		controllerutil.RemoveFinalizer(changed, v1alpha1.InUseFinalizer)
	}
	return changed, r.client.Patch(ctx, changed, client.MergeFromWithOptions(pack, client.MergeFromWithOptimisticLock{}))
}

func (r *statusReconciler) check(ctx context.Context, pack packcache.Object) check {
	if checked, found := r.checks[pack.UID]; found {
		return checked
	}
	if pack.Err != nil {
		return check{ready: metav1.Condition{Status: metav1.ConditionFalse, Reason: v1alpha1.InvalidReason, Message: pack.Err.Error()}}
	}
	// With the pointer that the hooks use, the pack is compiled once for both.
	object := pack.VariablePack
	if shared, _ := r.cache.Packs(ctx); shared[pack.Name] != nil && shared[pack.Name].UID == pack.UID {
		object = shared[pack.Name]
	}
	count, _, err := r.packs.Check(ctx, object)

	checked := check{ready: metav1.Condition{Status: metav1.ConditionTrue, Reason: v1alpha1.ValidReason}}
	if err == nil || count > 0 {
		checked.variables = new(int32(count))
	}
	if _, invalid := errors.AsType[*variables.PackError](err); invalid {
		checked.ready = metav1.Condition{Status: metav1.ConditionFalse, Reason: v1alpha1.InvalidReason, Message: err.Error()}
	} else if err != nil {
		checked.ready = metav1.Condition{Status: metav1.ConditionUnknown, Reason: v1alpha1.CRDsUnreadableReason, Message: err.Error()}
		return checked
	}
	r.checks[pack.UID] = checked
	return checked
}

func (r *statusReconciler) report(ctx context.Context, pack *v1alpha1.VariablePack, checked check, u users) error {
	changed := *pack
	changed.Status = *pack.Status.DeepCopy()
	changed.Status.Variables = checked.variables
	changed.Status.Classes = new(int32(len(u.classes)))

	checked.ready.Type = v1alpha1.ReadyCondition
	for _, condition := range []metav1.Condition{checked.ready, inUseCondition(pack, u)} {
		condition.ObservedGeneration = pack.Generation
		meta.SetStatusCondition(&changed.Status.Conditions, condition)
	}
	if equality.Semantic.DeepEqual(pack.Status, changed.Status) {
		return nil
	}
	return r.client.Status().Patch(ctx, changed.DeepCopy(), client.MergeFromWithOptions(pack, client.MergeFromWithOptimisticLock{}))
}

func inUseCondition(pack *v1alpha1.VariablePack, u users) metav1.Condition {
	if !u.exist() {
		return metav1.Condition{Type: v1alpha1.InUseCondition, Status: metav1.ConditionFalse, Reason: v1alpha1.NotUsedReason}
	}
	used := metav1.Condition{Type: v1alpha1.InUseCondition, Status: metav1.ConditionTrue, Reason: v1alpha1.UsedReason, Message: "Used by " + u.String()}
	if !pack.DeletionTimestamp.IsZero() {
		used.Reason = v1alpha1.DeletionBlockedReason
		used.Message = "The pack keeps working, and is deleted when it is no longer used by " + u.String()
	}
	return used
}

// isOutdated reports whether a write failed because the cache was behind. Its next event then causes another attempt.
func isOutdated(err error) bool { return apierrors.IsConflict(err) || apierrors.IsNotFound(err) }

func writeError(pack string, err error) error {
	if err == nil || isOutdated(err) {
		return nil
	}
	return fmt.Errorf("updating VariablePack %s: %w", pack, err)
}
