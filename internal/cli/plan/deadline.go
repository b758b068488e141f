package plan

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A deadline is a value of rollout.after. Once it has come, Cluster API replaces what was created before it.

const (
	rolloutAfterReason = "rollout.after replaces the machines that were made before %s, once that time has come"
	timeFormat         = "2006-01-02 15:04 MST"
)

// earliestCreation returns how old a machine can be that the deadline leaves alone. One that is still to come says nothing.
func earliestCreation(deadline metav1.Time, now time.Time) metav1.Time {
	if deadline.IsZero() || deadline.After(now) {
		return metav1.Unix(0, 0)
	}
	return deadline
}

// isNewDeadline reports whether the deadline after a change may replace machines which the one before has left alone.
func isNewDeadline(before, after metav1.Time, now time.Time) bool {
	return !after.Equal(&before) && after.After(earliestCreation(before, now).Time)
}

// timeOfCheck returns the time at which to ask Cluster API what is up to date. A rollout that a change schedules counts
// as one that happens.
func timeOfCheck(before, after metav1.Time, now time.Time) metav1.Time {
	if after.After(now) && !after.Equal(&before) {
		return metav1.NewTime(after.Add(time.Second))
	}
	return metav1.NewTime(now)
}
