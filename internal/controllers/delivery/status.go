package delivery

import (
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

// summarize makes the condition from its lines. Failures are listed first, and the first line gives the reason.
func summarize(lines []percluster.Status) percluster.Status {
	if len(lines) == 0 {
		return percluster.Status{}
	}
	var failed, waiting []percluster.Status
	for _, line := range lines {
		if line.Reason.EventType == corev1.EventTypeWarning {
			failed = append(failed, line)
		} else if line.Reason != reasonDelivered {
			waiting = append(waiting, line)
		}
	}
	lines = slices.Concat(failed, waiting)
	switch len(lines) {
	case 0:
		return reasonDelivered.Because("Cluster API has applied the current payload of every entry")
	case 1:
		return lines[0]
	}
	var items []string
	for _, line := range lines {
		items = append(items, "* "+line.Message)
	}
	return percluster.Status{Reason: lines[0].Reason, Message: strings.Join(items, "\n")}
}
