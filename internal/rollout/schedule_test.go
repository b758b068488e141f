package rollout

import (
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"capivara.dev/capivara/api/v1alpha1"
)

// twoWaves has one canary, which soaks for an hour, and three Clusters in production, which may go together.
func twoWaves(t *testing.T) (f *fleet, canary *simulated) {
	first := wave("canary")
	first.Soak = "1h"
	second := wave("prod")
	second.MaxConcurrent = new(intstr.FromInt(3))
	f = newFleet(t, 1, v1alpha1.RolloutPolicySpec{Waves: []v1alpha1.Wave{first, second}})
	canary = f.add("canary", 1)
	for range 3 {
		f.add("prod", 0)
	}
	f.run(5 * tick)
	return f, canary
}

func (f *fleet) change(revision string, until string, done func() bool) {
	f.t.Helper()
	f.wanted = revision
	f.runUntil(until, 24*time.Hour, done)
}

func (f *fleet) expectStarts(revision string, want ...string) {
	f.t.Helper()
	if got := f.startsOf(revision); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
		f.t.Fatalf("%s reached %q, and should have reached %q\n%s", revision, got, want, f)
	}
}

func (f *fleet) expectCondition(c *simulated, reason, message string) {
	f.t.Helper()
	if c.outcome.Reason != reason || !strings.Contains(c.outcome.Message, message) {
		f.t.Fatalf("%s should be %s with %q\n%s", c.Name, reason, message, f)
	}
}

func has(c *simulated, revision string) func() bool {
	return func() bool { return c.state().Has(revision) }
}

func TestAChangeOfNoTemplateWaitsForNothing(t *testing.T) {
	f, _ := twoWaves(t)
	f.policy.Spec.Waves[0].Approval = v1alpha1.ManualApproval
	f.policy.Spec.Waves[1].Windows = []v1alpha1.Window{{Schedule: "0 0 1 1 *", Duration: "1h"}}
	f.wanted = "a2"
	f.runUntil("all have it", 3*tick, f.isDone)
	f.expectStarts("a2")
}

func TestAClusterThatIsLeftOutNeitherBlocksNorProves(t *testing.T) {
	for obstacle, set := range map[string]func(*fleet, *simulated, bool){
		"it is paused":        (*fleet).setPaused,
		"it is not Available": func(f *fleet, c *simulated, on bool) { f.setHealthy(c, !on) },
	} {
		f, canary := twoWaves(t)
		set(f, canary, true)
		f.change("b", "one has rolled", has(f.clusters[1], "b"))
		f.expectStarts("b", "prod-001 cp")
		f.runUntil("production is done", time.Hour, func() bool { return f.policy.Status.UpToDate == 3 })
		f.expectCondition(canary, v1alpha1.WaitingReason, "left out of wave canary while "+obstacle)

		set(f, canary, false)
		f.runUntil("it has caught up", time.Hour, f.isDone)
	}
}

func TestTheFirstClusterToRecoverFromAnOutageDoesNotBecomeTheCanary(t *testing.T) {
	f, canary := twoWaves(t)
	for _, c := range f.clusters {
		f.setHealthy(c, false)
	}
	f.wanted = "b"
	f.run(5 * time.Hour)
	f.setHealthy(f.clusters[1], true)
	f.run(tick)
	f.setHealthy(canary, true)
	f.runUntil("the canary is done", time.Hour, has(canary, "b"))
	f.expectStarts("b", "canary-000 cp", "canary-000 md-0")
}

func TestACanaryMustStayHealthyForItsWholeSoak(t *testing.T) {
	f, canary := twoWaves(t)
	f.change("b", "the canary is done", has(canary, "b"))
	f.run(50 * tick)
	f.setHealthy(canary, false)
	f.run(20 * tick)
	f.setHealthy(canary, true)
	f.run(59 * tick)
	f.expectStarts("b", "canary-000 cp", "canary-000 md-0")
	f.runUntil("production starts", 3*tick, func() bool { return len(f.starts) == 5 })
}

func TestACanaryThatBreaksDuringItsSoakHaltsTheRolloutAndGoesBack(t *testing.T) {
	f, canary := twoWaves(t)
	f.change("b", "the canary is done", has(canary, "b"))
	f.run(30 * tick)
	f.setHealthy(canary, false)
	f.runUntil("the rollout halts", 3*time.Hour, f.isHalted)
	f.expectCondition(canary, v1alpha1.FailedReason, "The Cluster missed the deadline of 2h0m0s")

	f.change("a", "it has the old settings", func() bool { return len(f.startsOf("a")) == 2 })
	f.setHealthy(canary, true)
	f.runUntil("all is as before", time.Hour, f.isDone)
	f.expectStarts("b", "canary-000 cp", "canary-000 md-0")
}

func TestAHarmlessEditEndsNeitherASoakNorAHalt(t *testing.T) {
	f, canary := twoWaves(t)
	f.change("c", "the canary is done", has(canary, "c"))
	f.wanted = "c2"
	f.run(55 * tick)
	f.expectStarts("c2")

	f, _ = twoWaves(t)
	f.change("bad", "the rollout halts", f.isHalted)
	f.wanted = "bad2"
	f.run(10 * tick)
	f.runUntil("it halts again", 3*time.Hour, f.isHalted)
	f.expectStarts("bad2")
}

func TestASecondChangeStartsAtTheFirstWaveAndTheRestSkipTheFirstChange(t *testing.T) {
	f, canary := twoWaves(t)
	f.policy.Spec.Waves[1].MaxConcurrent = nil
	f.change("b", "production has begun", has(f.clusters[1], "b"))
	f.change("c", "the canary has the second change", has(canary, "c"))
	f.expectStarts("c", "canary-000 cp", "canary-000 md-0")
	f.runUntil("all have it", 24*time.Hour, f.isDone)
	if got := f.clusters[3].targets[ControlPlane].running; got != 1 {
		t.Errorf("the last Cluster rolled %d times", got)
	}
}

func TestARevertTakesTheFailedClusterFirst(t *testing.T) {
	f, canary := twoWaves(t)
	f.policy.Spec.Waves[1].MaxConcurrent = nil
	failing := f.clusters[1]
	f.change("b", "production has begun", func() bool { return len(failing.rollingTargets()) > 0 })
	failing.targets[ControlPlane].bad = true
	f.runUntil("the rollout halts", 3*time.Hour, f.isHalted)

	f.change("a", "the failed Cluster is back", has(failing, "a"))
	f.expectStarts("a", "prod-001 cp")
	f.runUntil("the canary is back", time.Hour, has(canary, "a"))
	f.expectStarts("a", "canary-000 cp", "canary-000 md-0", "prod-001 cp")
}

func TestAHaltStandsUntilARetryEvenIfTheClusterRecoversOrGoes(t *testing.T) {
	for _, deleted := range []bool{false, true} {
		f, canary := twoWaves(t)
		f.change("bad", "the rollout halts", f.isHalted)
		canary.targets[ControlPlane].bad = false
		if deleted {
			f.clusters = f.clusters[1:]
		}
		f.run(24 * time.Hour)
		f.expectStarts("bad", "canary-000 cp")
		f.expectCondition(f.clusters[1], v1alpha1.WaitingReason, "capivara rollout retry fleet")

		f.policy.Annotations[v1alpha1.RetryAnnotation] = "true"
		f.runUntil("the next target starts", 5*tick, func() bool { return len(f.starts) == 2 })
	}
}

func TestAClusterThatTheChangeRefusesHaltsTheRolloutAndKeepsItsSettings(t *testing.T) {
	f, canary := twoWaves(t)
	f.change("refused", "the rollout halts", f.isHalted)
	f.expectCondition(canary, v1alpha1.FailedReason, "The hook would refuse the Cluster: ntp: is locked")
	f.change("a", "all is as before", func() bool { return f.isDone() && !f.isHalted() && canary.state().Failure == nil })
	if len(f.starts) > 0 {
		t.Errorf("something rolled\n%s", f)
	}
}

func TestAnAdmittedClusterGoesAtOnceAndLetsNoOthersFollow(t *testing.T) {
	f, _ := twoWaves(t)
	f.policy.Spec.Waves[0].Approval = v1alpha1.ManualApproval
	f.clusters[2].Admitted = "b"
	f.change("b", "it is done", has(f.clusters[2], "b"))
	f.run(24 * time.Hour)
	f.expectStarts("b", "prod-002 cp")
}

func TestAClusterThatLosesItsStateGoesOnWhereItWas(t *testing.T) {
	f, canary := twoWaves(t)
	f.change("b", "the control plane rolls", func() bool { return len(canary.rollingTargets()) > 0 })
	canary.targets[ControlPlane].bad = true
	for _, c := range f.clusters {
		c.annotation = ""
	}
	f.run(time.Hour)
	f.expectStarts("b", "canary-000 cp")
	f.expectCondition(canary, v1alpha1.RollingOutReason, "the control plane")
	canary.targets[ControlPlane].bad = false
	f.runUntil("all have it", 24*time.Hour, f.isDone)
}

func TestANewClusterGetsWhatItsWaveHas(t *testing.T) {
	f, canary := twoWaves(t)
	expect := func(when string, want ...string) {
		t.Helper()
		policy := f.compiled()
		var members []Member
		for _, c := range f.clusters {
			members = append(members, Member{Cluster: new(c.read()), Wave: policy.WaveOf(c.Labels), Wanted: f.wanted})
		}
		for wave := range want {
			if got := policy.RevisionForNewCluster(Member{Cluster: &Cluster{Class: testClass}, Wave: wave, Wanted: f.wanted}, members); got != want[wave] {
				t.Errorf("%s, a new Cluster in wave %d gets %s, and should get %s", when, wave, got, want[wave])
			}
		}
	}
	f.change("bad", "the rollout halts", f.isHalted)
	expect("after a halt", "a", "a", "a")
	f.change("c", "the canary is done", has(canary, "c"))
	expect("during the soak", "c", "a", "a")
	f.runUntil("all have it", 24*time.Hour, f.isDone)
	expect("at the end", "c", "c", "c")
}

func TestATargetThatKeepsItsMachinesMustStaySettledAndProvesNothing(t *testing.T) {
	f, canary := twoWaves(t)
	policy := f.compiled()
	state := &State{Class: testClass, Revision: "a", Taking: "b", Targets: map[Target]string{ControlPlane: "b"}}
	state.Active = map[Target]*Progress{ControlPlane: {Since: timestamp(f.now), Spec: "1", Machines: []string{"old"}}}
	seen := Observation{Revision: "b", Spec: "2", Machines: []string{"old"}, Lag: 10 * time.Minute}
	after := func(minutes int) bool {
		canary.State = state
		step := Step{Member: Member{Cluster: &canary.Cluster, Wanted: "b"}, Policy: policy, Now: f.now.Add(time.Duration(minutes) * time.Minute)}
		step.Observe = func(Target) (Observation, error) { return seen, nil }
		if _, err := step.Advance(); err != nil {
			t.Fatal(err)
		}
		return state.Has("b")
	}
	if after(0) || after(9) {
		t.Fatal("it was done before its provider could have begun")
	}
	seen.Unsettled = "it is updating"
	after(10)
	seen.Unsettled = ""
	if after(11) || after(20) || !after(21) || state.Replaced {
		t.Errorf("it should be done ten minutes after it last settled, with no machine replaced: %s", Encode(state))
	}
}

func TestAnApprovalIsForOneClass(t *testing.T) {
	f, _ := twoWaves(t)
	f.policy.Spec.Waves[0].Approval = v1alpha1.ManualApproval
	f.policy.Annotations[v1alpha1.ApprovalAnnotationPrefix+"canary"] = "default/other=b"
	f.wanted = "b"
	f.run(time.Hour)
	f.expectStarts("b")
}

func TestNoPoolStartsInAClusterThatIsBrokenOrUpgrading(t *testing.T) {
	for _, upgrading := range []bool{false, true} {
		f, canary := twoWaves(t)
		f.change("b", "the control plane rolls", func() bool { return len(canary.rollingTargets()) > 0 })
		f.setHealthy(canary, upgrading)
		canary.Upgrading = upgrading
		f.clusters = f.clusters[:1]
		f.run(5 * time.Hour)
		f.expectStarts("b", "canary-000 cp")
		if f.isHalted() == upgrading {
			t.Errorf("with an upgrade being %t, the rollout is halted: %t\n%s", upgrading, f.isHalted(), f)
		}
	}
}

func TestAClusterThatIsUnpausedWaitsForAFreePlace(t *testing.T) {
	f := newFleet(t, 1, v1alpha1.RolloutPolicySpec{})
	first := f.add("any", 1)
	second := f.add("any", 0)
	f.change("b", "the first rolls", func() bool { return len(first.rollingTargets()) > 0 })
	f.setPaused(first, true)
	f.runUntil("the second rolls", time.Hour, func() bool { return len(second.rollingTargets()) > 0 })
	second.targets[ControlPlane].bad = true
	f.setPaused(first, false)
	f.run(time.Hour)
	f.expectStarts("b", "any-000 cp", "any-001 cp")
	second.targets[ControlPlane].bad = false
	f.runUntil("both are done", time.Hour, f.isDone)
}

func TestASoakOutlastsItsClusterAndItsAnnotation(t *testing.T) {
	for _, lose := range []func(*fleet){
		func(f *fleet) { f.clusters[0].annotation = "" },
		func(f *fleet) { f.clusters = f.clusters[1:] },
	} {
		f, canary := twoWaves(t)
		f.change("b", "the canary is done", has(canary, "b"))
		f.run(5 * tick)
		lose(f)
		f.run(50 * tick)
		f.expectStarts("b", "canary-000 cp", "canary-000 md-0")
		f.runUntil("all have it", 2*time.Hour, f.isDone)
	}
}

func TestAFailureOfTheEarlierChangeHaltsTheLaterOneOnce(t *testing.T) {
	f, _ := twoWaves(t)
	f.policy.Spec.Waves[1].MaxConcurrent = nil
	failing := f.clusters[1]
	f.change("b", "production has begun", func() bool { return len(failing.rollingTargets()) > 0 })
	failing.targets[ControlPlane].bad = true
	f.policy.Spec.Waves[0].Soak = "9h"
	f.change("c", "the rollout halts", f.isHalted)
	f.policy.Annotations[v1alpha1.RetryAnnotation] = "true"
	f.runUntil("all have it", 24*time.Hour, f.isDone)
}

func TestAClusterThatTheNewSchemasRefuseHaltsTheRollout(t *testing.T) {
	f, canary := twoWaves(t)
	f.wanted = "b"
	canary.Invalid = true
	canary.Obstacle = "its condition TopologyReconciled is not True"
	canary.RefusalSince = f.now.Add(tick)
	canary.ObstacleSince = canary.RefusalSince
	f.runUntil("the rollout halts", 5*tick, f.isHalted)
	f.expectStarts("b")
}
