package controllers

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

const (
	kubeconfigCondition = "KubeconfigMetadataApplied"
	deliveryCondition   = "WorkloadSecretsDelivered"
)

// reason is the reason of a condition, with the status and the type of Event that go with it.
type reason struct {
	name   string
	status metav1.ConditionStatus
	event  string
}

func failure(name string) reason { return reason{name, metav1.ConditionFalse, corev1.EventTypeWarning} }
func waiting(name string) reason { return reason{name, metav1.ConditionFalse, ""} }

// Users alert on these names, and the docs say what to do about each.
var (
	reasonWaitingForClass = reason{"WaitingForClass", metav1.ConditionUnknown, ""}
	reasonInvalidVariable = failure("InvalidVariable")
	reasonWriteFailed     = failure("WriteFailed")

	reasonApplied             = reason{"Applied", metav1.ConditionTrue, ""}
	reasonOpenToAllNamespaces = reason{"OpenToAllNamespaces", metav1.ConditionTrue, corev1.EventTypeWarning}
	reasonWaitingForSecret    = waiting("WaitingForSecret")

	reasonDelivered              = reason{"Delivered", metav1.ConditionTrue, corev1.EventTypeNormal}
	reasonApplying               = waiting("Applying")
	reasonWaitingForControlPlane = waiting("WaitingForControlPlane")
	reasonSourceNotAllowed       = failure("SourceNotAllowed")
	reasonSourceMissing          = failure("SourceMissing")
	reasonLabelMissing           = failure("LabelMissing")
	reasonKeyMissing             = failure("KeyMissing")
	reasonUnparsable             = failure("Unparsable")
	reasonCloudUnusable          = failure("CloudUnusable")
	reasonTooLarge               = failure("TooLarge")
	reasonDuplicateTarget        = failure("DuplicateTarget")
	reasonNameConflict           = failure("NameConflict")
	reasonApplyFailed            = failure("ApplyFailed")
)

// outcome is what a condition is to say. A nil outcome means no condition.
type outcome struct {
	reason  reason
	message string
}

// maxMessage lets a message fit an Event, and those of all a Cluster's entries fit one condition.
const maxMessage = 800

func outcomef(r reason, format string, args ...any) *outcome {
	return &outcome{reason: r, message: shorten(fmt.Sprintf(format, args...))}
}

func shorten(message string) string {
	if len(message) <= maxMessage {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessage], "") + "..."
}

// shownBy reports whether the condition already says what o does.
func (o *outcome) shownBy(condition *metav1.Condition) bool {
	if o == nil || condition == nil {
		return o == nil && condition == nil
	}
	return condition.Status == o.reason.status && condition.Reason == o.reason.name && condition.Message == o.message
}

// report sets one condition of the Cluster, and records an Event if that is news.
//
// It patches a fresh copy under an optimistic lock. Server-side apply would not do: the two
// controllers share a field manager, so each would remove the other's condition.
func (c clients) report(ctx context.Context, cluster *clusterv1.Cluster, conditionType string, o *outcome) error {
	if cached := conditions.Get(cluster, conditionType); o.shownBy(cached) && (o == nil || cached.ObservedGeneration == cluster.Generation) {
		return nil
	}
	var news bool
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		news = false
		before := &clusterv1.Cluster{}
		if err := c.live.Get(ctx, client.ObjectKeyFromObject(cluster), before); err != nil {
			return err
		}
		if before.UID != cluster.UID || before.Generation != cluster.Generation {
			return nil // The outcome is out of date, and the reconcile for the change is on its way.
		}
		after := before.DeepCopy()
		if o == nil {
			conditions.Delete(after, conditionType)
		} else {
			conditions.Set(after, metav1.Condition{Type: conditionType, Status: o.reason.status, Reason: o.reason.name, Message: o.message})
		}
		if !conditionChanged(conditionType, before, after) {
			return nil
		}
		news = o != nil && !o.shownBy(conditions.Get(before, conditionType))
		return c.client.Status().Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	})
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("setting the condition %s: %w", conditionType, err)
	}
	if err == nil && news {
		// The message stays out of the log, since it may quote a variable's value.
		ctrl.LoggerFrom(ctx).Info("Condition changed", "condition", conditionType, "status", o.reason.status, "reason", o.reason.name)
		if o.reason.event != "" {
			c.events.Eventf(cluster, nil, o.reason.event, o.reason.name, "Reconcile", "%s", shorten(o.message))
		}
	}
	return nil
}

func conditionChanged(conditionType string, before, after *clusterv1.Cluster) bool {
	return !equality.Semantic.DeepEqual(conditions.Get(before, conditionType), conditions.Get(after, conditionType))
}
