package rollout

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// sort counts each member in its wave, and notes what it needs.
func (s *scheduler) sort(members []Member) {
	s.waves = make([]waveWork, len(s.Waves))
	turns := map[string]int{}
	for i := range s.Waves {
		s.waves[i].Name = s.Waves[i].Name
		for _, name := range s.statusOf(i).Started {
			turns[name] = i
		}
		// A soak does not end because its Clusters are deleted.
		if len(s.changed) == 0 && s.Status.ObservedGeneration == s.Generation {
			s.waves[i].soakEnd = s.statusOf(i).SoakEndTime.Time
		}
	}
	for i := range members {
		m := &members[i]
		w := &s.waves[m.Wave]
		w.Clusters++
		if m.State != nil && m.State.Has(m.Wanted) {
			s.sortUpToDate(m, w)
			continue
		}
		wave, hasTurn := turns[m.Name]
		s.sortOutdated(m, w, hasTurn && wave == m.Wave && !s.changed.Has(m.Class))
	}
}

func (s *scheduler) sortUpToDate(m *Member, w *waveWork) {
	w.UpToDate++
	finished := m.State.Finished.Time
	if finished.IsZero() {
		return
	}
	if m.Healthy && !m.Paused && m.State.Replaced {
		s.proven.Insert(m.Wanted)
	}
	soakStart := finished
	isOfThisChange := !finished.Before(s.status.ChangeTime.Time) && m.Wave >= s.reached
	if isOfThisChange || m.HealthySince.Before(s.endOfWatch(*m)) {
		soakStart = latest(finished, m.HealthySince)
	}
	w.soakEnd = latest(w.soakEnd, soakStart.Add(s.Waves[m.Wave].soak))
	// Its own reconcile is about to say that it is not done after all.
	if !m.Healthy && !m.Paused && (isOfThisChange || !s.hasPassed(s.endOfWatch(*m))) {
		w.unfinished = true
		w.disrupted++
	}
}

func (s *scheduler) sortOutdated(m *Member, w *waveWork, hasTurn bool) {
	state := m.State
	if state == nil {
		state = &State{}
	}
	hasFailed := state.hasFailed(s.Halts)
	isAdmitted := m.Admitted == m.Wanted
	if m.Wanted == "" || m.Paused || m.IsLeftOut() && !isAdmitted && !hasFailed {
		s.leaveOut(m, w)
		return
	}
	w.unfinished = true
	if w.example == nil || s.Waves[m.Wave].needsApproval(m) {
		w.example = m
	}
	failedNow := hasFailed && state.Failure.Revision == m.Wanted
	// If an earlier change fails only after this one was made, this one cannot have been meant to mend it, unless it is a revert.
	failedSince := hasFailed && state.Failure.Time.After(s.status.ChangeTime.Time) && !state.isGoingBack(m.Wanted) && !hasTurn
	if failedNow || failedSince {
		s.halt(m, state.Failure.Time, state.Failure.Cause)
	}

	switch {
	case failedNow:
		w.Failed++
		return
	case hasTurn || isAdmitted:
		s.countRolling(m, w, hasTurn)
		return
	case hasFailed:
		w.Failed++
	case len(state.Active) > 0:
		s.countRolling(m, w, false)
	default:
		w.Waiting++
	}
	switch {
	case !m.isReadyFor(m.Wanted):
	case state.Taking == m.Wanted:
		w.interrupted = append(w.interrupted, m)
	case state.Taking != "" && state.Failure != nil:
		w.repairs = slices.Insert(w.repairs, 0, m)
	case state.isGoingBack(m.Wanted):
		w.repairs = append(w.repairs, m)
	default:
		w.candidates = append(w.candidates, m)
	}
}

func (s *scheduler) leaveOut(m *Member, w *waveWork) {
	w.LeftOut++
	// A class has one schema, so Cluster API refuses at once the values that new settings no longer offer.
	isSinceChange := m.RefusalSince.After(latest(s.status.ChangeTime.Add(-maxRefusal), s.Halts.Retried.Time))
	if m.Invalid && m.Wanted != "" && isSinceChange && s.hasPassed(m.RefusalSince.Add(min(maxRefusal, s.deadline))) {
		s.halt(m, timestamp(s.now), "the new schemas refuse one of its values; read its condition TopologyReconciled")
	}
	patience := s.patience
	if m.Undecided {
		patience = s.deadline
	}
	// A class whose settings are wrong does not show in its Clusters' conditions at once.
	if m.Obstacle == "" || !s.hasPassed(m.ObstacleSince.Add(patience)) {
		w.unfinished = true
	}
	// A Cluster that is paused in the middle of a change keeps its place, but not for ever.
	if m.State != nil && m.State.Taking != "" && !s.hasPassed(m.ObstacleSince.Add(patience)) {
		w.disrupted++
		s.rolling = append(s.rolling, m)
	}
}

func (s *scheduler) halt(m *Member, when metav1.Time, cause string) {
	if _, isHalted := s.Halts.Classes[m.Class]; !isHalted {
		s.Halts.Classes[m.Class] = Halt{Cluster: m.Name, Failure: Failure{Revision: m.Wanted, Time: when, Cause: cause}}
	}
}

// countRolling counts a member against the limits. One without a turn was admitted, or has a target that began earlier.
func (s *scheduler) countRolling(m *Member, w *waveWork, hasTurn bool) {
	w.RollingOut++
	w.disrupted++
	if hasTurn || m.Admitted == m.Wanted || m.State.Taking == m.Wanted {
		s.rolling = append(s.rolling, m)
	}
	if hasTurn {
		w.Started = append(w.Started, m.Name)
	}
}
