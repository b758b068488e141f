package rollout

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Observation is what the objects of a target show.
type Observation struct {
	// Revision is the stamp. It is "" if an object is missing or has none, or if two stamps differ.
	Revision string
	// Comparison is the hook's answer, on the control plane.
	Comparison *Comparison
	// Spec changes whenever Cluster API writes a change to the target, and Machines identify its machines.
	Spec     string
	Machines []string
	// Unsettled says why the target is not done with what was written to it, or is "".
	Unsettled string
	// Lag is how long its provider may take to show that it has work to do.
	Lag time.Duration
}

// reopenIfUnhealthy takes back that a Cluster has finished, if it does not stay healthy: for its soak and a deadline, and
// for as long as other Clusters go by its example.
func (r *stepper) reopenIfUnhealthy() {
	state := r.State
	if r.Healthy || state.Taking != "" || state.Finished.IsZero() {
		return
	}
	status := r.Policy.Status
	isExample := !state.Finished.Before(&status.ChangeTime) && r.Wave >= r.Policy.reachedWave() && status.UpToDate+status.LeftOut < status.Clusters
	if isExample || r.Now.Before(r.Policy.endOfWatch(r.Member)) {
		state.Taking = state.Revision
		state.Comparison = nil
		state.Active = map[Target]*Progress{WholeCluster: {Since: timestamp(r.Now)}}
	}
}

// watchActiveTargets drops the targets that are done. The Cluster has failed for as long as one of the others has.
func (r *stepper) watchActiveTargets() error {
	state := r.State
	if state.Taking == "" {
		return nil
	}
	cause := ""
	for _, target := range slices.Sorted(maps.Keys(state.Active)) {
		done, failure, err := r.watch(target, state.Active[target])
		if err != nil {
			return err
		}
		if done {
			delete(state.Active, target)
		}
		// A target that still has an earlier change is about to get this one.
		if cause == "" && (target == WholeCluster || state.RevisionOf(target) == state.Taking) {
			cause = failure
		}
	}
	if cause == "" {
		state.Failure = nil
	} else if state.Failure == nil {
		state.Failure = &Failure{Revision: state.Taking, Time: timestamp(r.Now), Cause: cause}
	}
	return nil
}

func (r *stepper) watch(target Target, progress *Progress) (done bool, failure string, err error) {
	// The time for which the Cluster was paused, or had not been restored, does not count.
	since := latest(progress.Since.Time, r.PausedSince)
	overdue := func(problem string) string {
		if r.hasPassed(since.Add(r.Policy.deadline)) {
			return fmt.Sprintf("%s missed the deadline of %s: %s", target.Label(), r.Policy.deadline, problem)
		}
		return ""
	}
	if target == WholeCluster {
		if r.Healthy {
			return true, "", nil
		}
		return false, overdue("it is not Available, or a machine is being remediated"), nil
	}

	seen, err := r.Observe(target)
	if err != nil {
		return false, "", err
	}
	if seen.Revision != r.State.RevisionOf(target) {
		r.pollSince(since)
		if r.Refusal != "" && !r.NeedsNewSettings() && r.hasPassed(latest(since, r.RefusalSince).Add(min(maxRefusal, r.Policy.deadline))) {
			return false, "the hook refuses the Cluster: " + r.Refusal, nil
		}
		if r.Upgrading {
			// The time of an upgrade does not count. Each new start is a write, so there are few.
			if r.hasPassed(since.Add(r.Policy.deadline / 2)) {
				progress.Since = timestamp(r.Now)
			}
			return false, "", nil
		}
		return false, overdue("Cluster API has not written the change; read the Cluster's condition TopologyReconciled"), nil
	}
	if seen.Unsettled != "" {
		r.pollSince(since)
		progress.SettledSince.Reset()
		return false, overdue(seen.Unsettled), nil
	}
	return r.isDone(target, progress, seen), "", nil
}

// isDone decides about a target that has the change, and looks settled. If it changed and kept a machine, its provider
// may only be slow to begin, so it must stay settled for a while.
func (r *stepper) isDone(target Target, progress *Progress, seen Observation) bool {
	if seen.Spec == progress.Spec {
		return true
	}
	isOld := func(machine string) bool { return slices.Contains(progress.Machines, machine) }
	if len(progress.Machines) == 0 || slices.ContainsFunc(seen.Machines, isOld) {
		if progress.SettledSince.IsZero() {
			progress.SettledSince = timestamp(r.Now)
		}
		if !r.hasPassed(progress.SettledSince.Add(min(seen.Lag, r.Policy.deadline/4))) {
			r.pollSince(progress.SettledSince.Time)
			return false
		}
	}
	hasNewMachine := slices.ContainsFunc(seen.Machines, func(machine string) bool { return !isOld(machine) })
	if r.State.RevisionOf(target) == r.State.Taking && (hasNewMachine || target == ControlPlane && len(seen.Machines) == 0) {
		r.State.Replaced = true
	}
	return true
}

// waitUntilHealthy puts the Cluster as a whole under the deadline, if it is not healthy between two targets or after the last.
// One that is being repaired may need all its targets to get well.
func (r *stepper) waitUntilHealthy() {
	state := r.State
	if r.Healthy || state.Taking == "" || len(state.Active) > 0 || state.RevisionOf(ControlPlane) != state.Taking {
		return
	}
	if len(r.behind(state.Taking)) == 0 || !state.Repairing && !r.isAdmitted() {
		state.Active = map[Target]*Progress{WholeCluster: {Since: timestamp(r.Now)}}
		r.wakeAt(r.Now.Add(r.Policy.deadline))
	}
}
