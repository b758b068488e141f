package percluster

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Reason is a reason of a condition. Users alert on its Name, so that must never change.
type Reason struct {
	Name   string
	Status metav1.ConditionStatus
	// EventType is the type of the Event to record with this reason, or "" for no Event.
	EventType string
}

// Failure returns a reason that a user must act on.
func Failure(name string) Reason { return Reason{name, metav1.ConditionFalse, corev1.EventTypeWarning} }

// Waiting returns a reason that is expected to go away by itself.
func Waiting(name string) Reason { return Reason{name, metav1.ConditionFalse, ""} }

// Success returns a reason of a true condition.
func Success(name, eventType string) Reason { return Reason{name, metav1.ConditionTrue, eventType} }

// The reasons that every controller uses.
var (
	WaitingForClass = Reason{"WaitingForClass", metav1.ConditionUnknown, ""}
	InvalidVariable = Failure("InvalidVariable")
	WriteFailed     = Failure("WriteFailed")
)

// Status is what a controller's condition should say. The zero value removes the condition.
type Status struct {
	Reason  Reason
	Message string
}

// Because returns a status with this reason and a message.
func (r Reason) Because(format string, args ...any) Status {
	return Status{r, shorten(fmt.Sprintf(format, args...))}
}

// Mark sets the reason and the message.
func (s *Status) Mark(reason Reason, format string, args ...any) {
	*s = reason.Because(format, args...)
}

// IsZero reports whether there is nothing to say.
func (s Status) IsZero() bool { return s == Status{} }

// maxMessage is small enough for an Event, and for the messages of all of a Cluster's entries to fit in one condition.
const maxMessage = 800

func shorten(message string) string {
	if len(message) <= maxMessage {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessage], "") + "..."
}

// matches reports whether the condition, which may be nil, already says what s does.
func (s Status) matches(condition *metav1.Condition) bool {
	if condition == nil {
		return s.IsZero()
	}
	return condition.Status == s.Reason.Status && condition.Reason == s.Reason.Name && condition.Message == s.Message
}

// report writes status to the Cluster's condition, and records an Event if the reason or the message changed.
//
// It patches a fresh copy of the Cluster with an optimistic lock. It cannot use server-side apply, because the
// controllers share a field manager and would remove each other's conditions.
func (b Base) report(ctx context.Context, cluster *clusterv1.Cluster, status Status) error {
	if cached := conditions.Get(cluster, b.ConditionType); status.matches(cached) && (cached == nil || cached.ObservedGeneration == cluster.Generation) {
		return nil
	}
	var changed bool
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		changed = false
		before := &clusterv1.Cluster{}
		if err := b.APIReader.Get(ctx, client.ObjectKeyFromObject(cluster), before); err != nil {
			return err
		}
		if before.UID != cluster.UID || before.Generation != cluster.Generation {
			return nil // The status is out of date, and the change to the Cluster causes another reconcile.
		}
		after := before.DeepCopy()
		if status.IsZero() {
			conditions.Delete(after, b.ConditionType)
		} else {
			conditions.Set(after, metav1.Condition{Type: b.ConditionType, Status: status.Reason.Status, Reason: status.Reason.Name, Message: status.Message})
			changed = !status.matches(conditions.Get(before, b.ConditionType))
		}
		if !b.conditionChanged(before, after) {
			return nil
		}
		return b.Client.Status().Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	})
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("setting the condition %s: %w", b.ConditionType, err)
	}
	if reason := status.Reason; err == nil && changed {
		// The message is not logged, because it may quote a variable's value.
		ctrl.LoggerFrom(ctx).Info("Condition changed", "condition", b.ConditionType, "status", reason.Status, "reason", reason.Name)
		if reason.EventType != "" {
			b.Recorder.Eventf(cluster, nil, reason.EventType, reason.Name, "Reconcile", "%s", shorten(status.Message))
		}
	}
	return nil
}

func (b Base) conditionChanged(before, after *clusterv1.Cluster) bool {
	return !equality.Semantic.DeepEqual(conditions.Get(before, b.ConditionType), conditions.Get(after, b.ConditionType))
}
