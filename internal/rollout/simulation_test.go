package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"capivara.dev/capivara/api/v1alpha1"
)

const (
	tick      = time.Minute
	testClass = "default/class"
)

// failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// fleet simulates Cluster API, the hook and the controllers around the two pure functions, on a fake clock.
//
// A revision's name says what it does. Two names that start with the same letter give the same templates, machines with a
// name that contains "bad" never become available, and the hook refuses one that contains "refused".
type fleet struct {
	t      failer
	random *rand.Rand
	now    time.Time
	// policy is nil while it is deleted.
	policy       *v1alpha1.RolloutPolicy
	lastCompiled *Policy
	wanted       string
	clusters     []*simulated
	// lag is the chance that a controller does nothing in a tick, and that the scheduler's view of a Cluster stays behind.
	lag float64

	// starts has each time that a target's machines began to be replaced.
	starts []start
	// onStart, if set, is called when a target is given a revision that changes its templates.
	onStart func(start)
}

type start struct {
	cluster  *simulated
	target   Target
	revision string
	time     time.Time
}

// simulated is a Cluster with its objects.
type simulated struct {
	Cluster
	// annotation is the stored State, and seen is what the scheduler's cache has.
	annotation string
	seen       Cluster
	// decoded is the State in the annotation decodedFrom. Nothing changes it.
	decoded     *State
	decodedFrom string
	pools       []Target
	targets     map[Target]*simulatedTarget
	// unaffected is true if no revision changes the Cluster's templates.
	unaffected bool
	comparison *Comparison
	outcome    Outcome
}

type simulatedTarget struct {
	stamp string
	// written counts the changes of the templates, and running is the one that the machine has.
	written, running int
	bad              bool
}

func (t *simulatedTarget) isRolling() bool { return t.written != t.running }

func newFleet(t failer, seed uint64, spec v1alpha1.RolloutPolicySpec) *fleet {
	return &fleet{
		t: t, random: rand.New(rand.NewPCG(seed, 0)), wanted: "a",
		now:    time.Date(2027, time.March, 26, 12, 0, 0, 0, time.UTC),
		policy: &v1alpha1.RolloutPolicy{ObjectMeta: metav1.ObjectMeta{Name: "fleet", Generation: 1, Annotations: map[string]string{}}, Spec: spec},
	}
}

// wave returns a wave for the Clusters that are added under its name.
func wave(name string) v1alpha1.Wave {
	return v1alpha1.Wave{Name: name, ClusterSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"wave": name}}}
}

func (f *fleet) add(wave string, pools int) *simulated {
	longAgo := f.now.Add(-30 * 24 * time.Hour)
	c := &simulated{
		Cluster: Cluster{
			Name: fmt.Sprintf("default/%s-%03d", wave, len(f.clusters)), Class: testClass, Labels: map[string]string{"wave": wave},
			Created: true, Healthy: true, HealthySince: longAgo, PausedSince: longAgo, ObstacleSince: longAgo,
		},
		annotation: Encode(&State{Class: testClass, Revision: f.wanted}),
		targets:    map[Target]*simulatedTarget{ControlPlane: {stamp: f.wanted}},
	}
	for i := range pools {
		pool := Pool(MachineDeployment, fmt.Sprint("md-", i))
		c.pools = append(c.pools, pool)
		c.targets[pool] = &simulatedTarget{stamp: f.wanted}
	}
	c.seen = c.read()
	f.clusters = append(f.clusters, c)
	return c
}

func (c *simulated) read() Cluster {
	read := c.Cluster
	read.State = c.state()
	return read
}

func (c *simulated) state() *State {
	if c.decodedFrom != c.annotation {
		c.decoded = c.decode()
		c.decodedFrom = c.annotation
	}
	return c.decoded
}

func (c *simulated) decode() *State {
	state, _ := ReadState(map[string]string{StateAnnotation: c.annotation}) // It is nil if it was lost.
	return state
}

func (c *simulated) differ(a, b string) bool { return !c.unaffected && a[0] != b[0] }

func (c *simulated) rollingTargets() (targets []Target) {
	for target, t := range c.targets {
		if t.isRolling() {
			targets = append(targets, target)
		}
	}
	return targets
}

func (f *fleet) setHealthy(c *simulated, healthy bool) {
	c.Healthy = healthy
	c.HealthySince = f.now
	c.ObstacleSince = f.now
	c.Obstacle = map[bool]string{false: "it is not Available"}[healthy]
}

func (f *fleet) setPaused(c *simulated, paused bool) {
	c.Paused = paused
	c.PausedSince = f.now
	c.ObstacleSince = f.now
	c.Obstacle = map[bool]string{true: "it is paused"}[paused]
}

func (f *fleet) approve(wave string) {
	f.policy.Annotations[v1alpha1.ApprovalAnnotationPrefix+wave] = testClass + "=" + f.wanted
}

func (f *fleet) compiled() *Policy {
	if f.policy == nil {
		return MissingPolicy("fleet")
	}
	if f.lastCompiled == nil || !reflect.DeepEqual(f.lastCompiled.RolloutPolicy, f.policy) {
		f.lastCompiled, _ = NewPolicy(f.policy.DeepCopy())
	}
	return f.lastCompiled
}

func (f *fleet) isHalted() bool { return len(f.compiled().Halts.Classes) > 0 }

func (f *fleet) isDone() bool {
	return !slices.ContainsFunc(f.clusters, func(c *simulated) bool { return !c.state().Has(f.wanted) })
}

func (f *fleet) run(duration time.Duration) {
	for end := f.now.Add(duration); f.now.Before(end); {
		f.step()
	}
}

func (f *fleet) runUntil(what string, limit time.Duration, done func() bool) {
	f.t.Helper()
	for end := f.now.Add(limit); !done(); f.step() {
		if f.now.After(end) {
			f.t.Fatalf("after %s, still waiting until %s\n%s", limit, what, f)
		}
	}
}

func (f *fleet) String() string {
	var lines []string
	if f.policy != nil {
		lines = append(lines, fmt.Sprintf("%v %+v", f.policy.Annotations, f.policy.Status))
	}
	for _, c := range f.clusters {
		lines = append(lines, fmt.Sprintf("%s %s %q %s", c.Name, c.outcome.Reason, c.outcome.Message, c.annotation))
	}
	return strings.Join(lines, "\n")
}

func (f *fleet) lags() bool { return f.random.Float64() < f.lag }

func (f *fleet) step() {
	f.now = f.now.Add(tick)
	if f.policy != nil && !f.lags() {
		f.schedule()
	}
	policy := f.compiled()
	for _, i := range f.random.Perm(len(f.clusters)) {
		if c := f.clusters[i]; !f.lags() {
			f.advance(policy, c)
			f.reconcileTopology(c)
		}
	}
}

func (f *fleet) schedule() {
	policy := f.compiled()
	var members []Member
	for _, c := range f.clusters {
		if !f.lags() {
			c.seen = c.read()
		}
		members = append(members, Member{Cluster: &c.seen, Wave: policy.WaveOf(c.seen.Labels), Wanted: f.wanted})
	}
	decision := policy.Schedule(map[string]string{testClass: f.wanted}, members, f.now)
	f.policy.Status = decision.Status
	f.policy.Annotations[HaltsAnnotation] = Encode(&decision.Halts)
	delete(f.policy.Annotations, v1alpha1.RetryAnnotation)
}

func (f *fleet) advance(policy *Policy, c *simulated) {
	step := Step{
		Member: Member{Cluster: new(c.read()), Wave: policy.WaveOf(c.Labels), Wanted: f.wanted},
		Policy: policy, Pools: c.pools, Observe: c.observe, Now: f.now,
	}
	step.State = c.decode()
	var err error
	if step.State == nil {
		step.State, err = step.Recover()
	}
	if err != nil || step.State == nil {
		f.t.Fatalf("%s has no state: %v", c.Name, err)
	}
	before := *step.State
	before.Targets = maps.Clone(before.Targets)
	if c.outcome, err = step.Advance(); err != nil {
		f.t.Fatalf("%s: %v", c.Name, err)
	}
	c.annotation = Encode(step.State)
	for _, target := range step.targets() {
		if revision := step.State.RevisionOf(target); c.differ(before.RevisionOf(target), revision) {
			started := start{c, target, revision, f.now}
			if f.onStart != nil {
				f.onStart(started)
			}
			f.starts = append(f.starts, started)
		}
	}
}

func (c *simulated) observe(target Target) (Observation, error) {
	t := c.targets[target]
	seen := Observation{Revision: t.stamp, Comparison: c.comparison, Spec: fmt.Sprint(t.written), Machines: []string{fmt.Sprint(t.running)}}
	if t.isRolling() {
		seen.Unsettled = "a Machine is not Available"
	}
	return seen, nil
}

// reconcileTopology is Cluster API with the hook. It writes the templates at one time, and replaces machines at a later one.
func (f *fleet) reconcileTopology(c *simulated) {
	if c.Paused || f.lags() {
		return
	}
	state := c.state()
	for _, target := range append([]Target{ControlPlane}, c.pools...) {
		t := c.targets[target]
		if t.isRolling() && !t.bad && f.random.IntN(3) == 0 {
			t.running = t.written
		}
		revision := state.RevisionOf(target)
		if c.differ(t.stamp, revision) {
			t.written++
			t.bad = strings.Contains(revision, "bad")
		}
		t.stamp = revision
	}
	c.comparison = nil
	if asked := state.Comparison; asked != nil && asked.Result == "" {
		c.comparison = &Comparison{Revision: asked.Revision, ID: asked.ID, Result: Same}
		if slices.ContainsFunc(state.Revisions(), func(has string) bool { return c.differ(has, asked.Revision) }) {
			c.comparison.Result = Different
		}
		if strings.Contains(asked.Revision, "refused") {
			c.comparison.Result = Refused
			c.comparison.Refusal = "ntp: is locked"
		}
	}
}

// startsOf returns the starts of a revision, each as a Cluster's name without the namespace and its number, and a target.
func (f *fleet) startsOf(revision string) (labels []string) {
	for _, s := range f.starts {
		if s.revision == revision {
			_, pool := s.target.Split()
			labels = append(labels, strings.TrimPrefix(s.cluster.Name, "default/")+" "+cmp.Or(pool, "cp"))
		}
	}
	return labels
}
