package rolloutpolicy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/cluster-api/util"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/internal/truncate"
)

// batchDelay gathers the changes of many Clusters into one decision.
const batchDelay = 200 * time.Millisecond

// policyReconciler writes a policy's status, which says whose turn it is, and its annotations.
type policyReconciler struct {
	shared
	// policyOf has the name of each class's policy, as of the last reconcile of that policy.
	policyOf sync.Map
}

func setupPolicies(mgr ctrl.Manager, s shared) error {
	r := &policyReconciler{shared: s}
	ofSpec := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return ctrl.NewControllerManagedBy(mgr).
		Named("rolloutpolicy").
		For(&v1alpha1.RolloutPolicy{}).
		Watches(&clusterv1.ClusterClass{}, toAll(r.allPolicies), ofSpec).
		Watches(&runtimev1.ExtensionConfig{}, toAll(r.allPolicies), ofSpec).
		WatchesRawSource(s.classes.Cache.Source(toAll(r.allPolicies))).
		WatchesRawSource(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
			s.clusters.subscribe(func(class string) {
				if policy, found := r.policyOf.Load(class); found {
					queue.AddAfter(named(policy.(string)), batchDelay)
				}
			})
			return nil
		})).
		WithOptions(controller.Options{ReconciliationTimeout: time.Minute, RateLimiter: frequentRetries()}).
		Complete(r)
}

func frequentRetries() workqueue.TypedRateLimiter[ctrl.Request] {
	return workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](100*time.Millisecond, 30*time.Second)
}

func (r *policyReconciler) allPolicies(ctx context.Context) (requests []ctrl.Request) {
	var policies v1alpha1.RolloutPolicyList
	if err := r.Client.List(ctx, &policies, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the RolloutPolicies")
	}
	for i := range policies.Items {
		requests = append(requests, named(policies.Items[i].Name))
	}
	return requests
}

func (r *policyReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	object := &v1alpha1.RolloutPolicy{}
	if err := r.Client.Get(ctx, request.NamespacedName, object); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	policy, invalid := rollout.NewPolicy(object)
	wanted, problems, err := r.classesOf(ctx, object)
	if err != nil {
		return ctrl.Result{}, err
	}
	now := time.Now()
	decision := policy.Schedule(wanted, r.clusters.members(policy, wanted), now)

	var result ctrl.Result
	if len(problems) > 0 {
		result.RequeueAfter = unreadableRetry
	}
	if !decision.Next.IsZero() {
		result = util.LowestNonZeroResult(result, ctrl.Result{RequeueAfter: decision.Next.Sub(now)})
	}
	// A policy that is wrong keeps its annotations, which may be what is wrong.
	if invalid != nil {
		problems = append([]string{invalid.Error()}, problems...)
	} else {
		object, err = r.annotate(ctx, object, decision)
	}
	if err == nil {
		err = r.report(ctx, object, decision, problems)
	}
	// The write was of an old version, and the newer one causes another reconcile.
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	return result, nil
}

// classesOf returns the revision of each class that names a policy, and what is wrong with those that have none.
func (r *policyReconciler) classesOf(ctx context.Context, policy *v1alpha1.RolloutPolicy) (wanted map[string]string, problems []string, err error) {
	all, err := r.classes.list(ctx)
	if err != nil {
		return nil, nil, err
	}
	wanted = map[string]string{}
	missing := sets.New[string]()
	for _, last := range policy.Status.Classes {
		missing.Insert(last.Class)
	}
	for _, c := range all {
		if !c.unknown {
			missing.Delete(c.name)
		}
		if c.policy != policy.Name {
			r.policyOf.CompareAndDelete(c.name, policy.Name)
			continue
		}
		r.policyOf.Store(c.name, policy.Name)
		wanted[c.name] = c.wanted()
		if c.err != nil {
			problems = append(problems, fmt.Sprintf("the settings of ClusterClass %s cannot be used: %.500s", c.name, c.err))
		}
	}
	// The Clusters of a class that cannot be read stay in their waves, or the later waves would pass them at once.
	if len(missing) > 0 {
		r.clusters.each(func(cluster *rollout.Cluster) {
			if missing.Has(cluster.Class) {
				missing.Delete(cluster.Class)
				wanted[cluster.Class] = ""
				problems = append(problems, fmt.Sprintf("ClusterClass %s or its ExtensionConfig is missing", cluster.Class))
			}
		})
	}
	slices.Sort(problems)
	return wanted, problems, nil
}

// annotate stores the halts, and removes a retry that has been followed and the approvals of changes that are past.
func (r *policyReconciler) annotate(ctx context.Context, before *v1alpha1.RolloutPolicy, decision rollout.Decision) (*v1alpha1.RolloutPolicy, error) {
	after := before.DeepCopy()
	delete(after.Annotations, v1alpha1.RetryAnnotation)
	delete(after.Annotations, rollout.HaltsAnnotation)
	if len(decision.Halts.Classes) > 0 || !decision.Halts.Retried.IsZero() {
		metav1.SetMetaDataAnnotation(&after.ObjectMeta, rollout.HaltsAnnotation, rollout.Encode(&decision.Halts))
	}
	for key, approved := range before.Annotations {
		if !strings.HasPrefix(key, v1alpha1.ApprovalAnnotationPrefix) {
			continue
		}
		standing := slices.DeleteFunc(strings.Split(approved, ","), func(approval string) bool {
			return isOfPresentChange(before.Status, approval) && !isOfPresentChange(decision.Status, approval)
		})
		after.Annotations[key] = strings.Join(standing, ",")
		if len(standing) == 0 {
			delete(after.Annotations, key)
		}
	}
	if maps.Equal(before.Annotations, after.Annotations) {
		return before, nil
	}
	return after, r.Client.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

func isOfPresentChange(status v1alpha1.RolloutPolicyStatus, approval string) bool {
	return slices.ContainsFunc(status.Classes, func(class v1alpha1.ClassRevision) bool { return class.Approval() == approval })
}

// report writes the status. The lock keeps a decision that was made from an old status from taking effect.
func (r *policyReconciler) report(ctx context.Context, before *v1alpha1.RolloutPolicy, decision rollout.Decision, problems []string) error {
	ready := metav1.Condition{Type: v1alpha1.ReadyCondition, Status: metav1.ConditionTrue, Reason: v1alpha1.ValidReason}
	if len(problems) > 0 {
		ready.Status = metav1.ConditionFalse
		ready.Reason = v1alpha1.InvalidReason
		ready.Message = strings.Join(truncate.List(problems, 5), "; ")
	}
	halted := metav1.Condition{Type: v1alpha1.HaltedCondition, Status: metav1.ConditionFalse, Reason: v1alpha1.NotHaltedReason}
	if len(decision.Halts.Classes) > 0 {
		halted.Status = metav1.ConditionTrue
		halted.Reason = v1alpha1.ClusterFailedReason
		halted.Message = describeHalts(decision.Halts)
	}

	after := before.DeepCopy()
	decision.Status.Conditions = after.Status.Conditions
	after.Status = decision.Status
	for _, condition := range []metav1.Condition{ready, halted} {
		condition.ObservedGeneration = before.Generation
		meta.SetStatusCondition(&after.Status.Conditions, condition)
	}
	if equality.Semantic.DeepEqual(before.Status, after.Status) {
		return nil
	}
	if err := r.Client.Status().Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	if last := meta.FindStatusCondition(before.Status.Conditions, halted.Type); halted.Message != "" && (last == nil || last.Message != halted.Message) {
		ctrl.LoggerFrom(ctx).Info("The rollout has halted")
		r.Recorder.Eventf(after, nil, corev1.EventTypeWarning, v1alpha1.HaltedCondition, "Rollout", "%.900s", halted.Message)
	}
	return nil
}

func describeHalts(halts rollout.Halts) string {
	var sentences []string
	for _, class := range slices.Sorted(maps.Keys(halts.Classes)) {
		sentences = append(sentences, fmt.Sprintf("Cluster %s failed: %s", halts.Classes[class].Cluster, halts.Classes[class].Cause))
	}
	return strings.Join(truncate.List(sentences, 5), "; ")
}
