package rollout

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"capivara.dev/capivara/api/v1alpha1"
)

// maxPatience is how long a later wave waits for a Cluster that is left out. The Cluster that then goes ahead must have
// been healthy for as long. Otherwise whichever Cluster recovered first from an outage or a move would be the canary.
const maxPatience = 2 * time.Minute

// Member is a Cluster in a policy.
type Member struct {
	*Cluster
	// Wave is an index of the policy's Waves.
	Wave int
	// Wanted is the present revision of the Cluster's class, or "" if its settings cannot be used.
	Wanted string
}

// Decision is what a policy comes to at one moment.
type Decision struct {
	// Status has no conditions.
	Status v1alpha1.RolloutPolicyStatus
	Halts  Halts
	// Next is when the decision may change although no object has. It is zero if there is no such time.
	Next time.Time
}

// Schedule says whose turn it is. wanted has the present revision of each class that names the policy, or "" if there is
// none. Within a wave, Clusters go in the order of members. It looks at each member a fixed number of times.
//
// A turn is stored in the status before the Cluster begins, and stays there until the Cluster is done. So a controller whose
// view of the Clusters is behind cannot start too many.
func (p *Policy) Schedule(wanted map[string]string, members []Member, now time.Time) Decision {
	s := &scheduler{Policy: *p, now: now, patience: min(maxPatience, p.deadline), proven: sets.New[string]()}
	s.noteChanges(wanted)
	s.liftHalts(wanted)
	s.sort(members)
	s.start()
	return Decision{Status: s.summary(), Halts: s.Halts, Next: s.next}
}

// scheduler holds the work of one decision. Its Policy is a copy, with the halts as they will be.
type scheduler struct {
	Policy
	now, next time.Time
	patience  time.Duration

	status v1alpha1.RolloutPolicyStatus
	// reached is the index of the furthest wave that has had a turn, or -1.
	reached int
	waves   []waveWork
	// changed has the classes whose revision is not the one in the last status.
	changed sets.Set[string]
	// proven has the revisions that a Cluster has rolled to, and is healthy with.
	proven sets.Set[string]
	// rolling has the members whose turn it is, or that were admitted.
	rolling []*Member
}

// waveWork is a wave's status, and its members by what they need.
type waveWork struct {
	v1alpha1.WaveStatus
	// interrupted are members that have begun and have lost their turn. repairs have failed or are going back, and candidates
	// are all others that could begin.
	interrupted, repairs, candidates []*Member
	// disrupted is how many count against maxConcurrent.
	disrupted int
	// unfinished is true if a member must still be waited for.
	unfinished bool
	soakEnd    time.Time
	// example is a member that is not done, and that needs approval if any does.
	example *Member
}

// noteChanges starts again at the first wave if any class has a new revision.
func (s *scheduler) noteChanges(wanted map[string]string) {
	s.changed = sets.New[string]()
	for _, class := range slices.Sorted(maps.Keys(wanted)) {
		last := s.WantedBy(class)
		revision := wanted[class]
		if revision == "" {
			revision = last
		}
		if revision != last {
			s.changed.Insert(class)
		}
		if revision != "" {
			s.status.Classes = append(s.status.Classes, v1alpha1.ClassRevision{Class: class, Revision: revision})
		}
	}
	s.reached = s.reachedWave()
	s.status.ChangeTime = s.Status.ChangeTime
	if len(s.changed) > 0 {
		s.reached = -1
		s.status.ChangeTime = timestamp(s.now)
	}
}

// liftHalts drops all halts on a retry, and the halt of each class that has other settings now.
func (s *scheduler) liftHalts(wanted map[string]string) {
	if _, retry := s.Annotations[v1alpha1.RetryAnnotation]; retry {
		s.Halts = Halts{Retried: timestamp(s.now)}
	}
	standing := map[string]Halt{}
	for class, halt := range s.Halts.Classes {
		if wanted[class] == "" || wanted[class] == halt.Revision {
			standing[class] = halt
		}
	}
	s.Halts.Classes = standing
}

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
	// A change lifts the halts that came before it. A revert needs to know of no failure at all.
	failedNow := hasFailed && state.Failure.Revision == m.Wanted
	if failedNow || hasFailed && state.Failure.Time.After(s.status.ChangeTime.Time) && !state.isGoingBack(m.Wanted) && !hasTurn {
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
	isNews := m.RefusalSince.After(latest(s.status.ChangeTime.Add(-maxRefusal), s.Halts.Retried.Time))
	if m.Invalid && m.Wanted != "" && isNews && s.hasPassed(m.RefusalSince.Add(min(maxRefusal, s.deadline))) {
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

func (s *scheduler) summary() v1alpha1.RolloutPolicyStatus {
	status := s.status
	status.ObservedGeneration = s.Generation
	if s.reached >= 0 {
		status.ReachedWave = s.Waves[s.reached].Name
	}
	for _, w := range s.waves {
		if w.Name == v1alpha1.LastWave && w.Clusters == 0 {
			continue
		}
		slices.Sort(w.Started)
		status.Waves = append(status.Waves, w.WaveStatus)
		status.Clusters += w.Clusters
		status.UpToDate += w.UpToDate
		status.RollingOut += w.RollingOut
		status.Waiting += w.Waiting
		status.Failed += w.Failed
		status.LeftOut += w.LeftOut
	}
	return status
}

// hasPassed reports whether a time has come. If it has not, there will be another decision then.
func (s *scheduler) hasPassed(t time.Time) bool {
	s.wakeAt(t)
	return !s.now.Before(t)
}

func (s *scheduler) wakeAt(t time.Time) {
	if t.After(s.now) && (s.next.IsZero() || t.Before(s.next)) {
		s.next = t
	}
}

// timestamp drops the fraction of a second, as storing it would.
func timestamp(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }
