package rollout

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	// maxRefusal is how long the hook may refuse a change. A replica that has just started refuses for a moment.
	maxRefusal = 30 * time.Second
	// Nothing tells of a new stamp, so it is looked for, less often the longer it takes.
	minPoll, maxPoll = 200 * time.Millisecond, 15 * time.Second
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

// Step is the next step of one Cluster.
type Step struct {
	Member
	Policy *Policy
	// Pools are the Cluster's, in order.
	Pools []Target
	// Inputs changes whenever the Cluster or its class changes in a way that could change a template.
	Inputs  string
	Observe func(Target) (Observation, error)
	Now     time.Time
}

// Outcome is what a Step comes to, beside the changes to the State.
type Outcome struct {
	// Reason and Message are for the Cluster's condition.
	Reason, Message string
	// Started is true if a target was given a revision that may roll its machines.
	Started bool
	// Again is how soon to take another step although no object has changed, or 0.
	Again time.Duration
}

// stepper holds the work of one Step.
type stepper struct {
	Step
	outcome Outcome
}

// Advance changes the Cluster's State, which must not be nil, as far as it can be changed now.
func (s Step) Advance() (Outcome, error) {
	r := &stepper{Step: s}
	if !s.Paused {
		r.forgetRemovedPools()
		r.retry()
		r.reopenIfUnhealthy()
		for _, step := range []func() error{r.watchActiveTargets, r.compare, r.begin, r.waitUntilHealthy, r.startTargets} {
			if err := step(); err != nil {
				return Outcome{}, err
			}
		}
		r.finish()
	}
	r.outcome.Reason, r.outcome.Message = s.describe()
	return r.outcome, nil
}

func (s Step) targets() []Target { return append([]Target{ControlPlane}, s.Pools...) }

func (s Step) isAdmitted() bool { return s.Wanted != "" && s.Admitted == s.Wanted }

// waitingFor says what keeps the Cluster's next target from starting, or returns "".
func (s Step) waitingFor() string {
	if s.isAdmitted() {
		return ""
	}
	return s.Policy.waitingFor(&s.Member, s.State.isGoingBack(s.Wanted), s.Now)
}

func (s Step) hasTurn() bool {
	_, listed := slices.BinarySearch(s.Policy.statusOf(s.Wave).Started, s.Name)
	return listed && s.Policy.Status.ObservedGeneration == s.Policy.Generation && s.Policy.WantedBy(s.Class) == s.Wanted
}

func (r *stepper) forgetRemovedPools() {
	isRemoved := func(t Target) bool { return t != ControlPlane && t != WholeCluster && !slices.Contains(r.Pools, t) }
	maps.DeleteFunc(r.State.Targets, func(t Target, _ string) bool { return isRemoved(t) })
	maps.DeleteFunc(r.State.Active, func(t Target, _ *Progress) bool { return isRemoved(t) })
}

// retry gives a Cluster that failed before the last retry a new deadline. It also forgets that a revision which is no
// longer wanted was refused.
func (r *stepper) retry() {
	state := r.State
	if state.Failure == nil {
		return
	}
	isMoot := state.Taking == "" && r.Wanted != "" && state.Failure.Revision != r.Wanted
	// A failure of an earlier change stays until the Cluster gets the present one, or it would halt the rollout again.
	if isMoot || state.Failure.Revision == r.Wanted && !state.hasFailed(r.Policy.Halts) {
		state.Failure = nil
		state.Comparison = nil
		r.restartDeadlines()
	}
}

func (r *stepper) restartDeadlines() {
	for _, progress := range r.State.Active {
		progress.Since = timestamp(r.Now)
	}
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

// compare asks the hook what the wanted revision would do. If it would change no template, the Cluster gets it at once.
func (r *stepper) compare() error {
	state := r.State
	if r.Wanted == "" || state.Taking != "" || state.Has(r.Wanted) {
		state.Comparison = nil
		return nil
	}
	id := digestOf([]any{r.Inputs, state.Revisions(), r.Wanted})
	if state.Comparison == nil || state.Comparison.ID != id {
		state.Comparison = &Comparison{Revision: r.Wanted, ID: id, Since: timestamp(r.Now)}
		r.pollSince(r.Now)
		return nil
	}
	if state.Comparison.Result != "" || r.Refusal != "" {
		return nil
	}
	seen, err := r.Observe(ControlPlane)
	if err != nil {
		return err
	}
	if seen.Comparison == nil || seen.Comparison.ID != id {
		r.pollSince(state.Comparison.Since.Time)
		return nil
	}
	state.Comparison = seen.Comparison
	if state.Comparison.Result != Refused {
		state.Failure = nil
	}
	if state.Comparison.Result == Same {
		// A soak goes on, but nothing is proven of the new revision.
		unchanged := State{Class: state.Class, Revision: r.Wanted}
		if r.Now.Before(r.Policy.endOfWatch(r.Member)) {
			unchanged.Previous = state.Previous
			unchanged.Finished = state.Finished
		}
		*state = unchanged
	}
	return nil
}

// begin lets the Cluster take the wanted revision, if it is its turn.
func (r *stepper) begin() error {
	state := r.State
	if r.Wanted == "" || state.Has(r.Wanted) || state.Taking == r.Wanted || r.waitingFor() != "" {
		return nil
	}
	if !r.isAdmitted() && (!r.hasTurn() || r.IsLeftOut() || !r.isReadyFor(r.Wanted)) {
		return nil
	}
	// A Cluster that the new settings refuse keeps working on its old ones.
	if compared := state.Comparison; compared != nil && compared.Result == Refused {
		if state.Failure == nil {
			state.Failure = &Failure{Revision: r.Wanted, Time: timestamp(r.Now), Cause: "the hook would refuse the Cluster: " + compared.Refusal}
		}
		return nil
	}
	if !r.Created {
		*state = State{Class: state.Class, Revision: r.Wanted}
		return nil
	}
	delete(state.Active, WholeCluster)
	r.restartDeadlines()
	*state = State{
		Class: state.Class, Revision: state.Revision, Targets: state.Targets, Active: state.Active,
		Taking: r.Wanted, Previous: state.Settled(), Repairing: state.Taking != "" && (state.Failure != nil || !r.Healthy),
	}
	return nil
}

// waitUntilHealthy puts the Cluster as a whole under the deadline, if it is not healthy between two targets or after the last.
// One that is being repaired may need all its targets to get well.
func (r *stepper) waitUntilHealthy() error {
	state := r.State
	if r.Healthy || state.Taking == "" || len(state.Active) > 0 || state.RevisionOf(ControlPlane) != state.Taking {
		return nil
	}
	if len(r.behind(state.Taking)) == 0 || !state.Repairing && !r.isAdmitted() {
		state.Active = map[Target]*Progress{WholeCluster: {Since: timestamp(r.Now)}}
		r.hasPassed(r.Now.Add(r.Policy.deadline))
	}
	return nil
}

// behind returns the targets that do not have a revision.
func (s Step) behind(revision string) []Target {
	return slices.DeleteFunc(s.targets(), func(t Target) bool { return s.State.RevisionOf(t) == revision })
}

// startTargets gives the revision to the control plane, and once that is done, to as many pools as the policy allows.
func (r *stepper) startTargets() error {
	state := r.State
	if r.Wanted == "" || state.Taking != r.Wanted || state.Failure != nil && !r.isAdmitted() {
		return nil
	}
	remaining := r.behind(r.Wanted)
	if len(remaining) == 0 || !r.isAdmitted() && (!r.hasTurn() || r.Upgrading) {
		return nil
	}
	if r.waitingFor() != "" {
		_, change := r.Policy.Waves[r.Wave].windows.at(r.Now)
		r.hasPassed(change)
		return nil
	}
	for _, target := range r.choose(remaining) {
		before, err := r.Observe(target)
		if err != nil {
			return err
		}
		if state.Active == nil {
			state.Active = map[Target]*Progress{}
		}
		if state.Active[target] == nil {
			state.Active[target] = &Progress{Spec: before.Spec, Machines: before.Machines}
		}
		state.Active[target].Since = timestamp(r.Now)
		state.Active[target].SettledSince.Reset()
		state.give(target, r.Wanted)
		r.outcome.Started = true
		r.pollSince(r.Now)
	}
	return nil
}

func (r *stepper) choose(remaining []Target) []Target {
	active := r.State.Active
	// An operator has admitted a Cluster that was refused before it began, or that has failed.
	isStuck := r.isAdmitted() && r.Refusal != "" && (remaining[0] == ControlPlane || r.State.Failure != nil) && r.hasPassed(r.RefusalSince.Add(maxRefusal))
	switch {
	// The hook answers for all targets or for none. So if it cannot answer for one that stays behind, none can stay behind.
	case r.NeedsNewSettings() || isStuck:
		return remaining
	case remaining[0] == ControlPlane:
		return remaining[:1]
	case active[ControlPlane] != nil || active[WholeCluster] != nil:
		return nil
	}
	var chosen []Target
	free := r.Policy.maxConcurrentPools - len(active)
	for _, pool := range remaining {
		if active[pool] != nil {
			chosen = append(chosen, pool)
		} else if free > 0 {
			chosen = append(chosen, pool)
			free--
		}
	}
	return chosen
}

// finish ends a change that all targets have taken.
func (r *stepper) finish() {
	state := r.State
	if state.Taking == "" || len(state.Active) > 0 || len(r.behind(state.Taking)) > 0 {
		return
	}
	finished := state.Finished
	if finished.IsZero() {
		finished = timestamp(r.Now)
	}
	*state = State{Class: state.Class, Revision: state.Taking, Previous: state.Previous, Replaced: state.Replaced, Finished: finished}
}

// hasPassed reports whether a time has come. If it has not, there will be another step then.
func (r *stepper) hasPassed(t time.Time) bool {
	if wait := t.Sub(r.Now); wait > 0 && (r.outcome.Again == 0 || wait < r.outcome.Again) {
		r.outcome.Again = wait
	}
	return !r.Now.Before(t)
}

func (r *stepper) pollSince(start time.Time) {
	r.hasPassed(r.Now.Add(min(max(r.Now.Sub(start)/4, minPoll), maxPoll)))
}
