package variablepack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/cluster-api/util"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/cluster-api/util/conditions"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/classsettings"
	"capivara.dev/capivara/internal/install"
	"capivara.dev/capivara/variables"
)

// +kubebuilder:rbac:groups=runtime.cluster.x-k8s.io,resources=extensionconfigs/status,verbs=patch

// DiscoveryCondition is on an ExtensionConfig while the variables of some of its classes are out of date.
const DiscoveryCondition = "VariablesOutdated"

const (
	// rolloutRetry is the pause between two looks at the pods during a rollout.
	rolloutRetry = 3 * time.Second
	// refusalWithoutMessage is what Cluster API 1.13 writes into a condition in place of a hook's message.
	refusalWithoutMessage = "got failure response, please check controller logs"
)

// discoveryReconciler makes Cluster API call DiscoverVariables again for the classes that would now get another answer,
// because a pack, a CRD or the version of Capivara has changed.
//
// Cluster API keeps each answer for 10 minutes, under the resource version of the ExtensionConfig. Any write to that
// object changes the version and reconciles its classes. The write is to a condition, because no GitOps tool reverts a
// status, and because the right to write a status cannot redirect an extension.
//
// One write is not always enough. Cluster API may reconcile a class before it has registered the new version, or call a
// replica whose cache is behind. So the write is repeated until each class's status shows the answer.
//
// Nothing is written during a rollout of Capivara, because a class must not accept a field that one replica would refuse.
type discoveryReconciler struct {
	inputs
	self install.Replica
	// waitingFor is what was last logged about a rollout.
	waitingFor []string
	// states is keyed by the UID of the ExtensionConfig.
	states map[types.UID]*discoveryState
}

// discoveryState is what the controller remembers of one ExtensionConfig.
type discoveryState struct {
	backoff backoff
	// upToDate saves deriving the schemas again for the patches that were up to date at the last look.
	upToDate map[observedPatch]bool
}

// patchInputs identifies all that the answer for one patch of a class depends on.
type patchInputs struct {
	class                             types.UID
	patch                             string
	classGeneration, configGeneration int64
	cacheRevision                     int
}

// observedPatch adds the version of the class's status.
type observedPatch struct {
	patchInputs
	resourceVersion string
}

func (r *discoveryReconciler) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	classes, configs, err := r.list(ctx)
	if err != nil {
		return ctrl.Result{}, err
	}
	var result ctrl.Result
	states := map[types.UID]*discoveryState{}
	for _, config := range configs {
		if r.self.IsOtherInstallation(config.Spec.ClientConfig.Service) {
			continue
		}
		state := r.states[config.UID]
		if state == nil {
			state = &discoveryState{}
		}
		states[config.UID] = state
		wait, err := r.reconcileConfig(ctx, config, classes, state)
		if err != nil {
			// Returning the error would put off the other ExtensionConfigs too.
			ctrl.LoggerFrom(ctx).Error(err, "Cannot make Cluster API discover variables again", "ExtensionConfig", config.Name)
			wait = unreadableRetry
		}
		result = util.LowestNonZeroResult(result, ctrl.Result{RequeueAfter: wait})
	}
	r.states = states
	return result, nil
}

// reconcileConfig returns how long to wait until the next look, or 0 to wait for an event.
func (r *discoveryReconciler) reconcileConfig(ctx context.Context, config *runtimev1.ExtensionConfig, classes []clusterv1.ClusterClass, state *discoveryState) (time.Duration, error) {
	outdated, retry := r.findOutdated(ctx, config, classes, state)
	if len(outdated) > 0 || conditions.Has(config, DiscoveryCondition) {
		if rollingOut, err := r.isRollingOut(ctx); rollingOut || err != nil {
			// However long the rollout takes, the first request follows soon after it.
			state.backoff = backoff{}
			return rolloutRetry, err
		}
	}

	now := time.Now()
	due := state.backoff.due(slices.Collect(maps.Keys(outdated)), now)
	switch {
	case len(outdated) == 0 && conditions.Has(config, DiscoveryCondition):
		return retry, r.applyConditions(ctx, config)
	case len(outdated) == 0:
		return retry, nil
	case !due:
		return state.backoff.next.Sub(now), nil
	}
	return state.backoff.next.Sub(now), r.requestDiscovery(ctx, config, slices.Collect(maps.Values(outdated)), now)
}

// findOutdated returns the patches that would now get another answer, each with the name of its class. If it cannot
// tell for some, it also returns when to look again.
func (r *discoveryReconciler) findOutdated(ctx context.Context, config *runtimev1.ExtensionConfig, classes []clusterv1.ClusterClass, state *discoveryState) (outdated map[patchInputs]string, retry time.Duration) {
	revision := r.cache.Revision()
	upToDate := map[observedPatch]bool{}
	outdated = map[patchInputs]string{}
	for i := range classes {
		class := &classes[i]
		for _, use := range patchesToCheck(class, config) {
			observed := observedPatch{patchInputs{class.UID, use.Patch, class.Generation, config.Generation, revision}, class.ResourceVersion}
			if state.upToDate[observed] {
				upToDate[observed] = true
				continue
			}
			settings, err := r.packs.ForDiscovery(ctx, use.Settings)
			switch {
			case err != nil && !isRefusal(err):
				// Calling again would not help while packs or CRDs cannot be read.
				retry = unreadableRetry
			case showsAnswer(class, use.Patch, settings, err):
				upToDate[observed] = true
			default:
				outdated[observed.patchInputs] = klog.KObj(class).String()
			}
		}
	}
	state.upToDate = upToDate
	return outdated, retry
}

// requestDiscovery writes the condition that makes Cluster API ask again.
func (r *discoveryReconciler) requestDiscovery(ctx context.Context, config *runtimev1.ExtensionConfig, classes []string, now time.Time) error {
	names := listNames(classes)
	ctrl.LoggerFrom(ctx).Info("Making Cluster API discover variables again", "ExtensionConfig", config.Name, "ClusterClasses", names)
	since := metav1.NewTime(now)
	if last := conditions.Get(config, DiscoveryCondition); last != nil {
		since = last.LastTransitionTime
	}
	return r.applyConditions(ctx, config, metav1.Condition{
		Type: DiscoveryCondition, Status: metav1.ConditionTrue, Reason: "DiscoveryRequested",
		ObservedGeneration: config.Generation, LastTransitionTime: since,
		// The time makes each write a change.
		Message: fmt.Sprintf("At %s Capivara asked Cluster API to discover the variables of ClusterClass %s again, because a pack, a CRD or Capivara has changed",
			now.UTC().Format(time.RFC3339), names),
	})
}

// isRollingOut reports whether a replica of another revision can answer the hooks.
func (r *discoveryReconciler) isRollingOut(ctx context.Context) (bool, error) {
	pods, err := r.self.OtherRevisions(ctx)
	if len(pods) > 0 && !slices.Equal(pods, r.waitingFor) {
		ctrl.LoggerFrom(ctx).Info("Waiting for the rollout to end before Cluster API discovers variables again", "Pods", pods)
	}
	r.waitingFor = pods
	return len(pods) > 0, err
}

// patchesToCheck returns the patches of a class that discover Capivara's variables through config. It returns none for a
// class that Cluster API ignores, or that it is about to reconcile anyway.
//
// Other extensions have handlers of the same name, so a patch must also name a pack or have given Capivara's variables.
func patchesToCheck(class *clusterv1.ClusterClass, config *runtimev1.ExtensionConfig) []classsettings.Use {
	ready := conditions.Get(class, clusterv1.ClusterClassVariablesReadyCondition)
	if ready == nil || ready.ObservedGeneration != class.Generation || annotations.HasPaused(class) || !class.DeletionTimestamp.IsZero() {
		return nil
	}
	uses := classsettings.Of(class, func(string) map[string]string { return config.Spec.Settings })
	return slices.DeleteFunc(uses, func(use classsettings.Use) bool {
		return !use.Discovers || use.Extension != config.Name || !variables.UsesPacks(use.Settings) && !variables.HasDiscovered(class, use.Patch)
	})
}

// isRefusal reports whether a pack or a setting is at fault.
func isRefusal(err error) bool {
	_, inPack := errors.AsType[*variables.PackError](err)
	_, inSettings := errors.AsType[*variables.Error](err)
	return inPack || inSettings
}

// showsAnswer reports whether a class's status shows what DiscoverVariables would answer now: the settings' variables, or the refusal.
func showsAnswer(class *clusterv1.ClusterClass, patch string, settings *variables.Settings, refusal error) bool {
	ready := conditions.Get(class, clusterv1.ClusterClassVariablesReadyCondition)
	failed := strings.Contains(ready.Message, "DiscoverVariables for patch "+patch+":")
	switch {
	case refusal != nil:
		return strings.Contains(ready.Message, refusal.Error()) || failed && strings.Contains(ready.Message, refusalWithoutMessage)
	case ready.Status == metav1.ConditionTrue:
		return settings.IsDiscovered(class, patch)
	default:
		// While something else fails the class, Cluster API does not store our answer.
		return !failed
	}
}

// applyConditions sets the conditions that Capivara owns on an ExtensionConfig. With none, it removes them.
func (r *discoveryReconciler) applyConditions(ctx context.Context, config *runtimev1.ExtensionConfig, owned ...metav1.Condition) error {
	applied := &unstructured.Unstructured{}
	applied.SetGroupVersionKind(runtimev1.GroupVersion.WithKind("ExtensionConfig"))
	applied.SetName(config.Name)
	if len(owned) > 0 {
		applied.Object["status"] = runtimev1.ExtensionConfigStatus{Conditions: owned}
	}
	return client.IgnoreNotFound(r.client.Status().Apply(ctx, client.ApplyConfigurationFromUnstructured(applied), client.ForceOwnership))
}
