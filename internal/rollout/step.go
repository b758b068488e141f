package rollout

import (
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
		if err := r.advance(); err != nil {
			return Outcome{}, err
		}
	}
	r.outcome.Reason, r.outcome.Message = s.describe()
	return r.outcome, nil
}

func (r *stepper) advance() error {
	r.forgetRemovedPools()
	r.retry()
	r.reopenIfUnhealthy()
	if err := r.watchActiveTargets(); err != nil {
		return err
	}
	if err := r.compare(); err != nil {
		return err
	}
	r.begin()
	r.waitUntilHealthy()
	if err := r.startTargets(); err != nil {
		return err
	}
	r.finish()
	return nil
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

// behind returns the targets that do not have a revision.
func (s Step) behind(revision string) []Target {
	return slices.DeleteFunc(s.targets(), func(t Target) bool { return s.State.RevisionOf(t) == revision })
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
	r.wakeAt(t)
	return !r.Now.Before(t)
}

func (r *stepper) wakeAt(t time.Time) {
	if wait := t.Sub(r.Now); wait > 0 && (r.outcome.Again == 0 || wait < r.outcome.Again) {
		r.outcome.Again = wait
	}
}

func (r *stepper) pollSince(start time.Time) {
	r.wakeAt(r.Now.Add(min(max(r.Now.Sub(start)/4, minPoll), maxPoll)))
}
