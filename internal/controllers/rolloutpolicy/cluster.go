package rolloutpolicy

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/controllers/percluster"
	"capivara.dev/capivara/internal/rollout"
)

var reasons = map[string]percluster.Reason{
	v1alpha1.UpToDateReason:   percluster.Success(v1alpha1.UpToDateReason, ""),
	v1alpha1.WaitingReason:    percluster.Waiting(v1alpha1.WaitingReason),
	v1alpha1.RollingOutReason: {Name: v1alpha1.RollingOutReason, Status: metav1.ConditionFalse, EventType: corev1.EventTypeNormal},
	v1alpha1.FailedReason:     percluster.Failure(v1alpha1.FailedReason),
}

// clusterReconciler writes a Cluster's annotation and its condition.
type clusterReconciler struct {
	shared
}

func (r *clusterReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cluster := &clusterv1.Cluster{}
	if err := r.Client.Get(ctx, request.NamespacedName, cluster); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if !cluster.Spec.Topology.IsDefined() || !cluster.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, nil
	}
	class, err := r.classes.get(ctx, cluster.GetClassKey())
	if err != nil || class.unknown {
		return ctrl.Result{}, err
	}
	if class.policy == "" {
		return r.Finish(ctx, cluster, percluster.Status{}, r.store(ctx, cluster, nil, ""))
	}

	state, outcome, err := r.advance(ctx, cluster, class, r.Client)
	// The cache may not show yet that the policy was paused or has halted.
	if err == nil && outcome.Started {
		state, outcome, err = r.advance(ctx, cluster, class, r.APIReader)
	}
	if err == nil && state != nil {
		err = r.store(ctx, cluster, state, class.wanted())
	}
	if err != nil {
		return r.Finish(ctx, cluster, reasons[v1alpha1.WaitingReason].Because("Capivara cannot go on with this Cluster, and keeps trying: %s", err), err)
	}
	result, err := r.Finish(ctx, cluster, reasons[outcome.Reason].Because("%s", outcome.Message))
	if err != nil {
		return ctrl.Result{}, err
	}
	return util.LowestNonZeroResult(result, ctrl.Result{RequeueAfter: outcome.Again}), nil
}

// advance returns the Cluster's next state, or nil if it cannot have one yet.
func (r *clusterReconciler) advance(ctx context.Context, cluster *clusterv1.Cluster, class class, policies client.Reader) (*rollout.State, rollout.Outcome, error) {
	policy, err := readPolicy(ctx, policies, class.policy)
	if err != nil {
		return nil, rollout.Outcome{}, err
	}
	step := rollout.Step{
		Member:  rollout.Member{Cluster: new(rollout.ReadCluster(cluster)), Wave: policy.WaveOf(cluster.Labels), Wanted: class.wanted()},
		Policy:  policy,
		Pools:   rollout.PoolsOf(cluster),
		Inputs:  inputsOf(cluster, class),
		Observe: func(target rollout.Target) (rollout.Observation, error) { return r.observe(ctx, cluster, target) },
		Now:     time.Now(),
	}
	if step.State == nil || step.State.Class != class.name {
		if class.revision == nil {
			message := fmt.Sprintf("The settings of ClusterClass %s cannot be used: %s", class.name, class.err)
			return nil, rollout.Outcome{Reason: v1alpha1.WaitingReason, Message: message, Again: unreadableRetry}, nil
		}
		step.State, err = r.firstState(ctx, step)
		if err != nil {
			return nil, rollout.Outcome{}, err
		}
	}
	if err := r.ensureRevision(ctx, class.revision); err != nil {
		return nil, rollout.Outcome{}, err
	}
	outcome, err := step.Advance()
	if class.err != nil {
		outcome.Again = unreadableRetry
	}
	return step.State, outcome, err
}

func readPolicy(ctx context.Context, reader client.Reader, name string) (*rollout.Policy, error) {
	object := &v1alpha1.RolloutPolicy{}
	if err := reader.Get(ctx, client.ObjectKey{Name: name}, object, client.UnsafeDisableDeepCopy); apierrors.IsNotFound(err) {
		return rollout.MissingPolicy(name), nil
	} else if err != nil {
		return nil, err
	}
	policy, _ := rollout.NewPolicy(object) // The policy's own condition has the error.
	return policy, nil
}

// inputsOf changes with all that a Cluster's owner or the author of its class can do to its templates.
func inputsOf(cluster *clusterv1.Cluster, class class) string {
	annotations := maps.Clone(cluster.Annotations)
	delete(annotations, rollout.StateAnnotation)
	delete(annotations, v1alpha1.AdmitAnnotation)
	return fmt.Sprintf("%s %d %s %q %q", cluster.UID, cluster.Generation, class.version, cluster.Labels, annotations)
}

// firstState is for a Cluster that has none for its class: one that has lost it, has changed its class, or is new to the policy.
func (r *clusterReconciler) firstState(ctx context.Context, step rollout.Step) (*rollout.State, error) {
	if step.State == nil {
		recovered, err := step.Recover()
		if err != nil || recovered != nil {
			return recovered, err
		}
	} else if r.hasSameSettings(ctx, step.State.Class, step.Wanted) {
		step.State.Class = step.Class
		return step.State, nil
	}
	// What a Cluster had before its last change may have been deleted since.
	older := slices.DeleteFunc(r.clusters.settledRevisions(step.Class), func(revision string) bool {
		return revision == step.Wanted || apierrors.IsNotFound(r.Client.Get(ctx, client.ObjectKey{Name: revision}, &v1alpha1.SettingsRevision{}))
	})
	if len(older) == 0 {
		return &rollout.State{Class: step.Class, Revision: step.Wanted}, nil
	}
	members := slices.DeleteFunc(r.clusters.members(step.Policy, map[string]string{step.Class: step.Wanted}), func(m rollout.Member) bool {
		return m.State == nil || m.State.Settled() != step.Wanted && !slices.Contains(older, m.State.Settled())
	})
	return &rollout.State{Class: step.Class, Revision: step.Policy.RevisionForNewCluster(step.Member, members)}, nil
}

// hasSameSettings reports whether the class that a Cluster has left wants a revision too. The Cluster then keeps its place in the rollout.
func (r *clusterReconciler) hasSameSettings(ctx context.Context, className, revision string) bool {
	namespace, name, _ := strings.Cut(className, "/")
	left, err := r.classes.get(ctx, client.ObjectKey{Namespace: namespace, Name: name})
	return err == nil && left.wanted() == revision
}

// ensureRevision stores a revision, if it is not nil, before any Cluster refers to it.
func (r *clusterReconciler) ensureRevision(ctx context.Context, revision *v1alpha1.SettingsRevision) error {
	if revision == nil {
		return nil
	}
	err := r.Client.Get(ctx, client.ObjectKeyFromObject(revision), &v1alpha1.SettingsRevision{}, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(err) {
		created := revision.DeepCopy()
		created.Finalizers = []string{v1alpha1.InUseFinalizer}
		err = client.IgnoreAlreadyExists(r.Client.Create(ctx, created))
	}
	if err != nil {
		return fmt.Errorf("storing %s %s: %w", v1alpha1.SettingsRevisionKind, revision.Name, err)
	}
	return nil
}

// store writes a state to the Cluster, or removes it if it is nil. An admission goes once it is of no more use.
func (r *clusterReconciler) store(ctx context.Context, cluster *clusterv1.Cluster, state *rollout.State, wanted string) error {
	before := cluster.DeepCopy()
	delete(cluster.Annotations, rollout.StateAnnotation)
	if state != nil {
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, rollout.StateAnnotation, rollout.Encode(state))
	}
	admitted := cluster.Annotations[v1alpha1.AdmitAnnotation]
	if state == nil || state.Has(admitted) || wanted != "" && admitted != wanted {
		delete(cluster.Annotations, v1alpha1.AdmitAnnotation)
	}
	if maps.Equal(before.Annotations, cluster.Annotations) {
		return nil
	}
	err := r.Client.Patch(ctx, cluster, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	if err != nil {
		*cluster = *before
	}
	if err != nil && !apierrors.IsConflict(err) {
		// The API server's message may quote a value.
		return fmt.Errorf("writing the annotation %s: the API server answered %q", rollout.StateAnnotation, cmp.Or(apierrors.ReasonForError(err), "no answer"))
	}
	return err
}
