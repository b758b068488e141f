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
