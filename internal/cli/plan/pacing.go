package plan

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/topology"
	"capivara.dev/capivara/internal/rollout"
)

// Pacing says when a target changes, if its class names a RolloutPolicy before or after the change.
type Pacing struct {
	// Unpaced is what a change of the class does at once, although the Cluster keeps its settings and packs.
	Unpaced *Effect `json:"unpaced,omitempty"`
	// OwnEdit is what an edit of the Cluster does at once.
	OwnEdit *Effect `json:"ownEdit,omitempty"`
	// InWave is what happens in the Cluster's turn, in the Wave of the Policy. Wave is empty if the policy is not at hand.
	InWave *Effect `json:"inWave,omitempty"`
	Policy string  `json:"policy,omitempty"`
	Wave   string  `json:"wave,omitempty"`
	// Waiting is what the target waited for before the change, and Added is how the change alters that.
	Waiting *Effect `json:"waiting,omitempty"`
	Added   *Effect `json:"added,omitempty"`
	// OnlyWaiting is true if InWave is the same as Waiting. The target's verdict then leaves it out.
	OnlyWaiting bool `json:"onlyWaiting,omitempty"`
}

// Effects returns those that are set.
func (p *Pacing) Effects() []*Effect {
	if p == nil {
		return nil
	}
	return slices.DeleteFunc([]*Effect{p.Unpaced, p.OwnEdit, p.InWave, p.Waiting, p.Added}, func(e *Effect) bool { return e == nil })
}

// Effect is a part of what happens to a target.
type Effect struct {
	Verdict Verdict `json:"verdict"`
	// Machines is how many are replaced.
	Machines int `json:"machines"`
	// Fields each have the kind of an object, a space and a path.
	Fields []string `json:"fields,omitempty"`
}

// effectOf returns nil for a nil target.
func effectOf(target *Target) *Effect {
	if target == nil {
		return nil
	}
	effect := &Effect{Verdict: target.Verdict, Machines: target.Machines}
	for _, change := range target.Changes {
		effect.Fields = append(effect.Fields, change.Object+" "+change.Path)
	}
	return effect
}

// pacer divides the change of one Cluster by when it happens. It generates the states between the comparison's two sides,
// through the real hook, and compares those.
type pacer struct {
	*comparison
	// rightAfter has all of the change but the settings and packs that the policy holds back.
	rightAfter *side
	// awaited is where the Cluster would end without the change.
	awaited *side
	// The first side of each pair differs from the second only by the change of the class, or by the edit of the Cluster.
	byClass, byCluster [2]*side
	unknown            error
}

// pace sets the Pacing of the Cluster's target, and of the targets of its parts, which are in the order of the parts.
func (c *comparison) pace(ctx context.Context, cluster *Target, parts []*Target) {
	if c.after.class.RolloutPolicy == "" && c.held == (heldSettings{}) {
		return
	}
	held := c.settingsRightAfter(ctx)
	p := &pacer{comparison: c, rightAfter: c.after, awaited: c.before, unknown: held.unknown}
	if class := c.after.class.Holding(c.revisions, held.state); class != c.after.class {
		p.rightAfter = c.variant(ctx, class, c.after.cluster, c.after.generated)
	}
	if c.before != nil && c.before.class != c.presentClass {
		p.awaited = c.variant(ctx, c.presentClass, c.before.cluster, c.before.generated)
	}
	p.divideByCause(ctx)

	for i, part := range c.after.generated.Parts {
		p.pacePart(ctx, parts[i], part)
	}
	if p.unknown == nil && p.rightAfter.generated == nil {
		p.explainStop(cluster)
	}
	if state := held.state; state != nil && state.Taking != "" && c.after.class.RolloutPolicy != "" && state.Previous == c.after.class.Revision {
		cluster.addReason(Unchanged, "it has not finished the change that this one undoes, so it goes back before the waves, with no approval")
	}
}

// variant generates a Cluster with a class. earlier is a state whose work may be reused.
func (c *comparison) variant(ctx context.Context, class *topology.Class, cluster *clusterv1.Cluster, earlier *topology.State) *side {
	s := &side{cluster: cluster, class: class, errs: class.Errors}
	if len(s.errs) == 0 {
		s.admit(ctx, nil, false)
	}
	s.generate(ctx, c.existing(), earlier)
	return s
}

// divideByCause applies the class and the Cluster one after the other, in whichever order works. If neither does, the class
// is taken to be the cause.
func (p *pacer) divideByCause(ctx context.Context) {
	whole := [2]*side{p.before, p.rightAfter}
	if !p.keepsClass() || p.after.class == p.presentClass {
		p.byCluster = whole
		return
	}
	p.byClass = whole
	if !p.edited || p.before.class == nil {
		return
	}
	if between := p.variant(ctx, p.rightAfter.class, p.before.cluster, nil); between.generated != nil {
		p.byClass[1] = between
		p.byCluster = [2]*side{between, p.rightAfter}
	} else if between := p.variant(ctx, p.before.class, p.after.cluster, nil); between.generated != nil {
		p.byClass[0] = between
		p.byCluster = [2]*side{p.before, between}
	}
}

// step returns what happens to a part between two sides, or nil if nothing does or a side lacks the part.
func (p *pacer) step(ctx context.Context, from, to *side, part *topology.Part) *Target {
	// A Cluster that does not reconcile stays as it was.
	if from != nil && from.generated == nil {
		from = p.before
	}
	if from == nil || to == nil || from.generated == to.generated {
		return nil
	}
	c := &comparison{planner: p.planner, before: from, after: to, live: p.live, held: p.held}
	before := from.generated.Part(part.Role, part.Name)
	after := to.generated.Part(part.Role, part.Name)
	existing := cmp.Or(p.live.Part(part.Role, part.Name), before)
	if after == nil || existing == nil {
		return nil
	}
	if from.generated == nil {
		before = c.partBefore(existing, after)
	}
	if before == nil {
		return nil
	}
	if from != p.before {
		// The live Machines are not those of a later state.
		later := *existing
		later.Machines = nil
		later.MachineSets = nil
		existing = &later
	}
	target := newTarget("", "")
	c.comparePart(ctx, target, before, after, existing)
	c.checkEncryption(target, before, after)
	if target.Verdict == Unchanged {
		return nil
	}
	if target.Verdict != Rollout {
		target.Machines = 0
	}
	return target
}

func (p *pacer) pacePart(ctx context.Context, target *Target, part *topology.Part) {
	if target.Verdict == Unchanged && p.unknown == nil && p.after.deferredBy(part) != "" {
		return
	}
	pacing := &Pacing{}
	atOnce := p.step(ctx, p.before, p.rightAfter, part)
	if atOnce != nil {
		pacing.Unpaced = effectOf(p.step(ctx, p.byClass[0], p.byClass[1], part))
		pacing.OwnEdit = effectOf(p.step(ctx, p.byCluster[0], p.byCluster[1], part))
	}
	var inWave *Target
	if p.rightAfter != p.after {
		from := p.rightAfter
		if atOnce == nil && p.before != nil && p.before.generated.Part(part.Role, part.Name) != nil {
			from = p.before
		}
		inWave = p.step(ctx, from, p.after, part)
		pacing.InWave = effectOf(inWave)
	}
	waiting := p.step(ctx, p.before, p.awaited, part)
	pacing.Waiting = effectOf(waiting)
	if waiting != nil && inWave != nil {
		added := p.step(ctx, p.awaited, p.after, part)
		// Two changes of a credential look the same, so equal changes are not enough.
		pacing.OnlyWaiting = reflect.DeepEqual(waiting.Changes, inWave.Changes) && (added == nil || atOnce != nil && !overlap(added.Changes, inWave.Changes))
		if !pacing.OnlyWaiting {
			pacing.Added = effectOf(added)
		}
	}

	switch {
	case p.unknown != nil:
		p.markUnknown(target, pacing)
	case pacing.OnlyWaiting:
		p.leaveOutWaiting(ctx, target, part)
	case atOnce != nil && inWave != nil:
		// The second step may undo the first, and the two sides then show neither.
		target.include(atOnce)
		target.include(inWave)
	}
	p.setPacing(target, pacing)
}

func (p *pacer) setPacing(target *Target, pacing *Pacing) {
	if pacing.InWave != nil {
		policy := p.policy(p.after.class.RolloutPolicy)
		pacing.Policy = policy.Name
		pacing.Wave = policy.waveName(p.after.cluster.Labels)
	}
	if len(pacing.Effects()) > 0 {
		target.Pacing = pacing
	}
}

// overlap reports whether a change in one list may be to the same field as one in the other.
func overlap(some, others []diff.Change) bool {
	return slices.ContainsFunc(some, func(a diff.Change) bool {
		return slices.ContainsFunc(others, func(b diff.Change) bool {
			return a.Object == b.Object && (strings.HasPrefix(a.Path, b.Path) || strings.HasPrefix(b.Path, a.Path))
		})
	})
}

// include makes the target's verdict at least that of a step on the way to it.
func (t *Target) include(step *Target) {
	if slices.Index(Verdicts(), step.Verdict) < slices.Index(Verdicts(), t.Verdict) {
		t.Verdict = step.Verdict
		t.Machines = step.Machines
		for _, reason := range step.Reasons {
			t.addReason(step.Verdict, "%s", reason)
		}
	}
	for _, danger := range step.Dangers {
		t.addDanger("%s", danger)
	}
}

// leaveOutWaiting makes the target show only what happens at once, so that a pipeline does not fail on an earlier change.
// Its dangers stay.
func (p *pacer) leaveOutWaiting(ctx context.Context, target *Target, part *topology.Part) {
	atOnce := newTarget(target.Kind, target.Name)
	if wanted := p.rightAfter.generated.Part(part.Role, part.Name); wanted != nil {
		c := *p.comparison
		c.after = p.rightAfter
		atOnce = c.partTarget(ctx, wanted)
	}
	if atOnce.Verdict != Rollout && atOnce.Verdict != Create {
		atOnce.Machines = 0
	}
	atOnce.Dangers = target.Dangers
	*target = *atOnce
}

// markUnknown is for a Cluster whose settings cannot be read. The target shows what the change would do to the present ones.
func (p *pacer) markUnknown(target *Target, pacing *Pacing) {
	if target.Verdict == Blocked || target.Verdict == Create {
		return
	}
	target.Verdict = Unknown
	target.Machines = 0
	target.addReason(Unknown, "the settings that the Cluster has are unknown, and so is what it waits for and what gets past its RolloutPolicy: %v", p.unknown)
	if p.after.class.RolloutPolicy != "" {
		pacing.InWave = &Effect{}
	} else if p.keepsClass() {
		pacing.Unpaced = &Effect{}
	}
	for _, effect := range pacing.Effects() {
		effect.Verdict = Unknown
		effect.Machines = 0
	}
}

// explainStop is for a Cluster that cannot be generated on the settings that it keeps.
func (p *pacer) explainStop(cluster *Target) {
	cause := p.rightAfter.errs[0]
	if !strings.Contains(cause.Error(), rollout.NeedsNewSettings) {
		cluster.addReason(Blocked, "it cannot reconcile on the settings that it has, so its turn would not come: %v", cause)
	} else {
		cluster.addReason(Unchanged, "it does not reconcile until its turn, and then its control plane and its pools take the change together: %v", cause)
	}
	if p.before == nil || p.before.generated == nil {
		return
	}
	pacing := &Pacing{}
	if cluster.Verdict != Blocked {
		cluster.addDanger("Cluster API stops reconciling the topology until the Cluster's turn in the rollout, because its old settings refuse it")
		pacing.InWave = &Effect{Verdict: InPlace}
	}
	if p.byClass[1] == p.rightAfter {
		pacing.Unpaced = &Effect{Verdict: Blocked}
	}
	p.setPacing(cluster, pacing)
}
