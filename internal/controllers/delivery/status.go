package delivery

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"

	"capivara.dev/capivara/internal/controllers/percluster"
)

// Condition is the type of this controller's condition on a Cluster.
const Condition = "WorkloadSecretsDelivered"

var (
	reasonDelivered              = percluster.Success("Delivered", corev1.EventTypeNormal)
	reasonApplying               = percluster.Waiting("Applying")
	reasonWaitingForControlPlane = percluster.Waiting("WaitingForControlPlane")
	reasonSourceNotAllowed       = percluster.Failure("SourceNotAllowed")
	reasonSourceMissing          = percluster.Failure("SourceMissing")
	reasonLabelMissing           = percluster.Failure("LabelMissing")
	reasonKeyMissing             = percluster.Failure("KeyMissing")
	reasonUnparsable             = percluster.Failure("Unparsable")
	reasonCloudUnusable          = percluster.Failure("CloudUnusable")
	reasonTooLarge               = percluster.Failure("TooLarge")
	reasonDuplicateTarget        = percluster.Failure("DuplicateTarget")
	reasonNameConflict           = percluster.Failure("NameConflict")
	reasonApplyFailed            = percluster.Failure("ApplyFailed")
)

// errMarked is returned for a failure that only a user can fix. It is not retried, because a watch sees the fix.
var errMarked = errors.New("the failure is marked in the condition")

func ignoreMarked(err error) error {
	if errors.Is(err, errMarked) {
		return nil
	}
	return err
}

func (e *entry) fail(reason percluster.Reason, format string, args ...any) error {
	e.status.Mark(reason, format, args...)
	return errMarked
}

// failSource is like fail, and starts the message with the name of the source.
func (e *entry) failSource(reason percluster.Reason, format string, args ...any) error {
	return e.fail(reason, "Secret %s: %s", e.Source, fmt.Sprintf(format, args...))
}

func (p *payload) failNameConflict(kind string) error {
	p.status.Mark(reasonNameConflict, "%s %s exists and is not Capivara's: rename or delete it", kind, p.name)
	return errMarked
}

// markProgress reads from the binding what Cluster API has done with the payload. The set's own condition cannot be
// used, because it can be true while the payload is missing. If the set is new, the binding is not used either,
// because it may still describe an earlier set of the same name.
func (s *reconcileState) markProgress(p *payload, setExisted bool) {
	record := s.bindingRecord(p)
	attempted := setExisted && record != nil && record.Hash == p.data.hash()
	switch {
	case attempted && ptr.Deref(record.Applied, false):
		p.status.Mark(reasonDelivered, "")
	case attempted && p.namespace != "":
		p.status.Mark(reasonApplyFailed, "Cluster API could not apply %s. If it exists in the workload cluster with another type or is "+
			"immutable, delete it there. Cluster API's log has the error, under ClusterResourceSet %s", p.delivers, p.name)
	case attempted:
		p.status.Mark(reasonApplyFailed, "Cluster API could not apply %s. Its log has the error, under ClusterResourceSet %s", p.delivers, p.name)
	case !reachable(s.cluster):
		p.status.Mark(reasonWaitingForControlPlane, "Cluster API will apply %s once it can reach the workload cluster", p.delivers)
	case s.deleting != "":
		p.status.Mark(reasonApplying, "Cluster API will apply %s once it has deleted ClusterResourceSet %s", p.delivers, s.deleting)
	default:
		p.status.Mark(reasonApplying, "Cluster API has not yet applied %s through ClusterResourceSet %s", p.delivers, p.name)
	}
}

// bindingRecord returns what the binding says about the payload, or nil.
func (s *reconcileState) bindingRecord(p *payload) *addonsv1.ResourceBinding {
	for _, set := range s.binding.Spec.Bindings {
		if set.ClusterResourceSetName == p.name {
			return set.GetResource(p.resourceRef())
		}
	}
	return nil
}

func reachable(cluster *clusterv1.Cluster) bool {
	return conditions.IsTrue(cluster, clusterv1.ClusterRemoteConnectionProbeCondition)
}

// statusList collects the lines of the condition.
type statusList struct {
	failed, waiting []percluster.Status
	delivered       bool
}

func (l *statusList) add(reason percluster.Reason, format string, args ...any) {
	var status percluster.Status
	status.Mark(reason, format, args...)
	switch {
	case reason == reasonDelivered:
		l.delivered = true
	case reason.EventType == corev1.EventTypeWarning:
		l.failed = append(l.failed, status)
	default:
		l.waiting = append(l.waiting, status)
	}
}

// summarize returns the whole condition. Failures are listed first, and the first line gives the reason.
func (l *statusList) summarize() (summary percluster.Status) {
	var lines []string
	for _, status := range slices.Concat(l.failed, l.waiting) {
		summary, lines = cmp.Or(summary, status), append(lines, "* "+status.Message)
	}
	if len(lines) > 1 {
		summary.Message = strings.Join(lines, "\n")
	} else if len(lines) == 0 && l.delivered {
		summary.Mark(reasonDelivered, "Cluster API has applied the current payload of every entry")
	}
	return summary
}
