package rollout

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// start gives turns, first to the Clusters that were interrupted or go back, and then wave by wave.
func (s *scheduler) start() {
	for i := range s.waves {
		w := &s.waves[i]
		if _, change := s.Waves[i].windows.at(s.now); w.unfinished {
			s.wakeAt(change)
		}
		w.repairs = slices.DeleteFunc(w.repairs, func(m *Member) bool { return m.State.isGoingBack(m.Wanted) && s.tryToStart(m) })
		w.interrupted = slices.DeleteFunc(w.interrupted, s.tryToStart)
	}

	// before is the first wave that holds up the later ones.
	before := ""
	passesOthers := false
	for i := range s.waves {
		w := &s.waves[i]
		if before == "" || i <= s.reached {
			s.startInWave(i, passesOthers && i > s.reached)
		} else if w.Clusters > w.UpToDate {
			w.WaitingFor = "wave " + before
		}
		if len(s.Halts.Classes) > 0 && w.example != nil {
			w.WaitingFor = s.waitingFor(w.example, false, s.now)
		}
		if i < s.reached {
			continue
		}
		isSoaking := !w.unfinished && !s.hasPassed(w.soakEnd)
		if isSoaking {
			w.SoakEndTime = timestamp(w.soakEnd)
		}
		if before == "" && (w.unfinished || isSoaking) {
			before = w.Name
		}
		passesOthers = passesOthers || w.LeftOut > 0
	}
}

func (s *scheduler) startInWave(wave int, passesOthers bool) {
	w := &s.waves[wave]
	if w.example != nil {
		w.WaitingFor = s.waitingFor(w.example, false, s.now)
	}
	// The others of the wave wait until each Cluster that failed has shown that the new change mends it.
	waiting := w.repairs
	if len(waiting)+len(w.interrupted) == 0 && !slices.ContainsFunc(s.rolling, isRepairing) {
		waiting = w.candidates
	}
	// A class whose member cannot start is not asked about again, so that a full or closed wave costs little.
	stopped := sets.New[string]()
	for _, m := range waiting {
		if stopped.Has(m.Class) && len(m.State.Active) == 0 || passesOthers && !s.hasPassed(m.ObstacleSince.Add(s.patience)) {
			continue
		}
		if s.tryToStart(m) {
			s.reached = max(s.reached, wave)
		} else {
			stopped.Insert(m.Class)
		}
	}
}

func isRepairing(m *Member) bool {
	return m.State != nil && m.State.Taking != "" && (m.State.Repairing || m.State.Taking != m.Wanted && m.State.Failure != nil)
}

// tryToStart gives a member its turn, if the wave's rules allow.
func (s *scheduler) tryToStart(m *Member) bool {
	w := &s.waves[m.Wave]
	goingBack := m.State.isGoingBack(m.Wanted)
	hasFailed := m.State.hasFailed(s.Halts)
	isCounted := len(m.State.Active) > 0 && !hasFailed
	others := w.disrupted
	if isCounted {
		others--
	}
	// To turn a target that is rolling to another revision disrupts nothing more.
	isRedirected := isCounted && m.State.Taking != m.Wanted
	switch {
	case others >= s.Waves[m.Wave].Limit(int(w.Clusters)) && !isRedirected:
		return false
	case s.waitingFor(m, goingBack, s.now) != "":
		return false
	// A member that is rolling already need not wait, or several such members would wait for each other.
	case !goingBack && s.isUnproven(m) && (!isCounted || isRedirected) && slices.ContainsFunc(s.rolling, s.isUnproven):
		return false
	case hasFailed:
		w.Failed--
	case isCounted:
		w.RollingOut--
		w.disrupted--
	default:
		w.Waiting--
	}
	s.countRolling(m, w, true)
	return true
}

// isUnproven reports whether a member wants a revision that no Cluster has proven yet.
func (s *scheduler) isUnproven(m *Member) bool { return !s.proven.Has(m.Wanted) }
