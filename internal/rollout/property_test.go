package rollout

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"

	"capivara.dev/capivara/api/v1alpha1"
)

// The seed is fixed, so a run never fails by chance. Pass -rapid.seed and -rapid.checks to explore.
func init() {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "40"), flag.Set("rapid.nofailfile", "true"), flag.Set("rapid.shrinktime", "2s")); err != nil {
		panic(err)
	}
}

// drawnWave is what the checks know of a wave. They use none of the code that they check.
type drawnWave struct {
	name     string
	limit    int
	soak     time.Duration
	manual   bool
	windowed bool
	clusters []*simulated
}

// evenHours is open in the first 40 minutes of each even hour in Kolkata, which is half an hour off UTC's hours.
var evenHours = v1alpha1.Window{Schedule: "0 */2 * * *", Duration: "40m", TimeZone: "Asia/Kolkata"}

func isInEvenHours(t time.Time) bool {
	local := t.Add(5*time.Hour + 30*time.Minute)
	return local.Hour()%2 == 0 && local.Minute() < 40
}

type drawnFleet struct {
	*fleet
	waves []*drawnWave
	pools int
}

func drawFleet(t *rapid.T) *drawnFleet {
	f := &drawnFleet{pools: rapid.IntRange(1, 3).Draw(t, "maxConcurrentPools")}
	f.fleet = newFleet(t, rapid.Uint64().Draw(t, "seed"), v1alpha1.RolloutPolicySpec{MaxConcurrentPools: int32(f.pools)})
	f.lag = rapid.SampledFrom([]float64{0, 0.3}).Draw(t, "lag")
	for i := range rapid.IntRange(0, 3).Draw(t, "waves") {
		w := &drawnWave{name: fmt.Sprint("wave", i), manual: rapid.Bool().Draw(t, "manual"), windowed: rapid.Bool().Draw(t, "windowed")}
		w.soak = time.Duration(rapid.IntRange(0, 2).Draw(t, "soak")) * 20 * time.Minute
		size := f.addClusters(t, w)
		spec := wave(w.name)
		spec.Soak = v1alpha1.Duration(w.soak.String())
		w.limit = rapid.IntRange(1, 4).Draw(t, "maxConcurrent")
		spec.MaxConcurrent = new(intstr.FromInt(w.limit))
		if rapid.Bool().Draw(t, "percentage") {
			spec.MaxConcurrent = new(intstr.FromString(fmt.Sprint(25*w.limit, "%")))
			w.limit = max(size*w.limit/4, 1)
		}
		if w.manual {
			spec.Approval = v1alpha1.ManualApproval
		}
		if w.windowed {
			spec.Windows = []v1alpha1.Window{evenHours}
		}
		f.policy.Spec.Waves = append(f.policy.Spec.Waves, spec)
	}
	f.addClusters(t, &drawnWave{name: "unselected", limit: 1})
	f.onStart = f.checkStart
	return f
}

func (f *drawnFleet) addClusters(t *rapid.T, w *drawnWave) int {
	for range rapid.IntRange(0, 5).Draw(t, "clusters") {
		c := f.add(w.name, rapid.IntRange(0, 3).Draw(t, "pools"))
		c.unaffected = rapid.IntRange(0, 7).Draw(t, "unaffected") == 7
		w.clusters = append(w.clusters, c)
	}
	f.waves = append(f.waves, w)
	return len(w.clusters)
}

func (f *drawnFleet) waveOf(c *simulated) int {
	return slices.IndexFunc(f.waves, func(w *drawnWave) bool { return w.name == c.Labels["wave"] })
}

// checkStart holds for every start, whatever else happens to the fleet.
func (f *drawnFleet) checkStart(s start) {
	w := f.waves[f.waveOf(s.cluster)]
	state := s.cluster.state()
	switch {
	case s.revision != f.wanted:
		f.t.Fatalf("%s got %s, and %s is wanted\n%s", s.cluster.Name, s.revision, f.wanted, f)
	case f.policy == nil || f.policy.Spec.Paused || s.cluster.Paused:
		f.t.Fatalf("%s started under a missing or paused policy, or while it was paused\n%s", s.cluster.Name, f)
	case w.windowed && !isInEvenHours(s.time):
		f.t.Fatalf("%s started at %s, outside its window\n%s", s.cluster.Name, s.time, f)
	case f.compiled().Halts.Classes[testClass].Revision == s.revision:
		f.t.Fatalf("%s started after the halt\n%s", s.cluster.Name, f)
	case w.manual && state.Previous != s.revision && f.policy.Annotations[v1alpha1.ApprovalAnnotationPrefix+w.name] != testClass+"="+s.revision:
		f.t.Fatalf("%s started without approval\n%s", s.cluster.Name, f)
	case s.target != ControlPlane && (s.cluster.targets[ControlPlane].isRolling() || s.cluster.targets[ControlPlane].stamp != s.revision):
		f.t.Fatalf("%s of %s started before the control plane was done\n%s", s.target, s.cluster.Name, f)
	}
}

// checkLimits counts what Cluster API is doing, and not what the controllers think. A target that has failed replaces nothing.
func (f *drawnFleet) checkLimits() {
	for _, w := range f.waves {
		busy := 0
		for _, c := range w.clusters {
			rolling := slices.DeleteFunc(c.rollingTargets(), func(t Target) bool { return t == ControlPlane })
			if len(rolling) > f.pools {
				f.t.Fatalf("%s rolls %d pools, and the limit is %d\n%s", c.Name, len(rolling), f.pools, f)
			}
			if len(c.rollingTargets()) > 0 && c.state().Failure == nil {
				busy++
			}
		}
		if busy > w.limit {
			f.t.Fatalf("%d Clusters of %s roll, and the limit is %d\n%s", busy, w.name, w.limit, f)
		}
	}
}

// operate approves each wave now and then, checks the limits, and reports whether the fleet is done.
func (f *drawnFleet) operate() bool {
	if w := f.waves[f.random.IntN(len(f.waves))]; f.policy != nil && f.random.IntN(10) == 0 {
		f.approve(w.name)
	}
	f.checkLimits()
	return f.isDone()
}

const longEnough = 14 * 24 * time.Hour

func TestAHealthyFleetEndsInOrderAndWithinItsLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := drawFleet(t)
		f.run(5 * tick)
		f.wanted = "b"
		hasRolled := func(c *simulated) bool { return !c.unaffected && c.state().Has("b") }
		f.onStart = func(s start) {
			f.checkStart(s)
			for _, earlier := range f.waves[:f.waveOf(s.cluster)] {
				for _, c := range earlier.clusters {
					if state := c.state(); !state.Has("b") || hasRolled(c) && s.time.Sub(state.Finished.Time) < earlier.soak {
						t.Fatalf("%s started before %s had finished and soaked\n%s", s.cluster.Name, c.Name, f)
					}
				}
			}
			if !slices.ContainsFunc(f.clusters, hasRolled) && len(f.starts) > 0 && f.starts[0].cluster != s.cluster {
				t.Fatalf("%s started before any Cluster had rolled\n%s", s.cluster.Name, f)
			}
		}
		f.runUntil("the fleet is done", longEnough, f.operate)

		for _, c := range f.clusters {
			for target, simulated := range c.targets {
				if want := map[bool]int{false: 1}[c.unaffected]; simulated.running != want {
					t.Errorf("%s of %s was replaced %d times, and should have been %d times", target, c.Name, simulated.running, want)
				}
			}
		}
	})
}

func TestABadChangeStopsAtOneClusterAndARevertMendsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := drawFleet(t)
		f.wanted = "bad"
		f.runUntil("the rollout halts or ends", longEnough, func() bool { return f.operate() || f.isHalted() })
		f.run(6 * time.Hour)
		if got := f.startsOf("bad"); len(got) > 1 {
			t.Fatalf("the bad change reached %v\n%s", got, f)
		}

		f.wanted = "a"
		f.runUntil("the fleet is back, with no approval", longEnough, f.isDone)
		if !slices.Equal(f.startsOf("a"), f.startsOf("bad")) {
			t.Errorf("the revert rolled %v, and the bad change had reached %v", f.startsOf("a"), f.startsOf("bad"))
		}
	})
}

func TestAFleetKeepsItsLimitsAndEndsWhateverHappensMeanwhile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := drawFleet(t)
		for range rapid.IntRange(1, 8).Draw(t, "events") {
			policy := f.policy
			switch rapid.IntRange(0, 6).Draw(t, "event") {
			case 0:
				f.policy.Annotations[v1alpha1.RetryAnnotation] = "true"
			case 1:
				f.policy.Spec.Paused = !f.policy.Spec.Paused
				f.policy.Generation++
			case 2: // A move or a restore drops the status.
				f.policy.Status = v1alpha1.RolloutPolicyStatus{}
				for _, c := range f.clusters {
					c.seen = c.read()
				}
			case 3:
				f.policy = nil
			default:
				f.wanted = rapid.SampledFrom([]string{"a", "a2", "c", "c2", "d", "bad", "refused"}).Draw(t, "revision")
			}
			for range rapid.IntRange(0, 200).Draw(t, "minutes") {
				f.step()
				f.operate()
			}
			f.policy = policy
		}
		f.policy.Spec.Paused = false
		f.policy.Generation++
		f.wanted = "e"
		f.runUntil("the fleet is done", longEnough, func() bool {
			// A bad change may miss its deadline only now, which halts the good one too.
			if f.isHalted() && !slices.ContainsFunc(f.clusters, func(c *simulated) bool { return c.state().Failure != nil && c.state().Failure.Revision == "e" }) {
				f.policy.Annotations[v1alpha1.RetryAnnotation] = "true"
			}
			return f.operate()
		})
	})
}
