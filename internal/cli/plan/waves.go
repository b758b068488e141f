package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/mask"
	"capivara.dev/capivara/internal/rollout"
)

// Policy is the way of the change through one RolloutPolicy.
type Policy struct {
	Name string `json:"name"`
	// Note says why nothing would start, or why the waves are not known.
	Note string `json:"note,omitempty"`
	// Waves are in order, and are those in which a Cluster changes.
	Waves []Wave `json:"waves"`
}

// Wave is a wave of a [Policy]. If the policy is not at hand, there is only one, with no name and no rules.
type Wave struct {
	Name          string              `json:"name"`
	MaxConcurrent *intstr.IntOrString `json:"maxConcurrent,omitempty"`
	Soak          v1alpha1.Duration   `json:"soak,omitempty"`
	Approval      v1alpha1.Approval   `json:"approval,omitempty"`
	Windows       []v1alpha1.Window   `json:"windows,omitempty"`
	WaveCounts
	Clusters []WaveCluster `json:"clusters"`
}

// WaveCluster is a Cluster that changes in its turn.
type WaveCluster struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	WaveCounts
}

// WaveCounts adds up the targets of a wave, or of a Cluster in it.
type WaveCounts struct {
	// Machines is how many roll for certain. MachinesWaiting is how many of those roll only for an earlier change.
	Machines        int `json:"machines"`
	MachinesWaiting int `json:"machinesWaiting,omitempty"`
	// UnknownTargets is how many targets may roll too.
	UnknownTargets int `json:"unknownTargets,omitempty"`
}

func (c *WaveCounts) add(pacing *Pacing) {
	c.Machines += pacing.InWave.Machines
	if pacing.OnlyWaiting {
		c.MachinesWaiting += pacing.InWave.Machines
	}
	if pacing.InWave.Verdict == Unknown {
		c.UnknownTargets++
	}
}

// policy is a RolloutPolicy as it is after the change.
type policy struct {
	*rollout.Policy
	found bool
	// problem ends a sentence about a policy that is missing or invalid.
	problem string
}

func (p *policy) waveName(clusterLabels map[string]string) string {
	if !p.found {
		return ""
	}
	return p.Waves[p.WaveOf(clusterLabels)].Name
}

func (p *planner) policy(name string) *policy {
	read, _ := p.policies.LoadOrStore(name, sync.OnceValue(func() *policy { return p.readPolicy(name) }))
	return read.(func() *policy)()
}

func (p *planner) readPolicy(name string) *policy {
	const nothingStarts = "no change of the settings or packs would start"
	missing := func(problem string) *policy { return &policy{Policy: rollout.MissingPolicy(name), problem: problem} }
	entry := p.After.Policy(name)
	switch {
	case p.Deleted.Policy(name) != nil:
		return missing("is deleted, so " + nothingStarts)
	case entry == nil && p.Before.Forbidden[fleet.Name{Kind: v1alpha1.RolloutPolicyKind, Name: name}]:
		return missing("may not be read, so its waves are unknown")
	case entry == nil && p.Before.Live:
		return missing("does not exist, so " + nothingStarts)
	case entry == nil:
		return missing("is not among the files; if it does not exist, " + nothingStarts)
	}
	parsed, err := rollout.NewPolicy(entry.Value)
	read := &policy{Policy: parsed, found: true}
	if err := cmp.Or(entry.Refusal, err); err != nil {
		read.problem = fmt.Sprintf("is invalid, so %s: %s", nothingStarts, strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	// A manifest leaves the controller's annotations in place.
	if stored := p.Before.Policy(name); stored != nil {
		running, _ := rollout.NewPolicy(stored.Value)
		read.Halts = running.Halts
	}
	return read
}

// warnOfPolicy warns if a class names a policy that is missing or invalid. name may be empty.
func (p *planner) warnOfPolicy(class *clusterv1.ClusterClass, name string) {
	if name != "" && p.policy(name).problem != "" {
		p.warn(fmt.Sprintf("ClusterClass %s names RolloutPolicy %s, which %s", client.ObjectKeyFromObject(class), name, p.policy(name).problem))
	}
}

// noteOn returns the [Policy.Note] of a policy.
func (p *planner) noteOn(ctx context.Context, policy *policy) string {
	if policy.problem != "" {
		return mask.Text("The policy " + policy.problem)
	}
	if policy.Spec.Paused {
		return "The policy is paused, so nothing starts"
	}
	for _, name := range slices.Sorted(maps.Keys(policy.Halts.Classes)) {
		halt := policy.Halts.Classes[name]
		class := p.After.Classes[fleet.ParseKey(name, "")]
		// Other settings lift the halt of their class.
		if class == nil || p.Engine.Class(ctx, p.After, class.Value).Revision == halt.Revision {
			return fmt.Sprintf("The rollout has halted at Cluster %s, and this change does not lift the halt", halt.Cluster)
		}
	}
	return ""
}

// policiesOf sorts the Clusters that change in their turn into their policies' waves.
func (p *planner) policiesOf(ctx context.Context, clusters []Cluster) []Policy {
	waves := map[string]map[string]*Wave{}
	for _, cluster := range clusters {
		var wave *Wave
		member := WaveCluster{Namespace: cluster.Namespace, Name: cluster.Name}
		for _, target := range cluster.Targets {
			pacing := target.Pacing
			if pacing == nil || pacing.InWave == nil {
				continue
			}
			if waves[pacing.Policy] == nil {
				waves[pacing.Policy] = map[string]*Wave{}
			}
			wave = cmp.Or(waves[pacing.Policy][pacing.Wave], &Wave{Name: pacing.Wave})
			waves[pacing.Policy][pacing.Wave] = wave
			wave.add(pacing)
			member.add(pacing)
		}
		if wave != nil {
			wave.Clusters = append(wave.Clusters, member)
		}
	}

	var policies []Policy
	for _, name := range slices.Sorted(maps.Keys(waves)) {
		policy := p.policy(name)
		planned := Policy{Name: name, Note: p.noteOn(ctx, policy)}
		if !policy.found {
			planned.Waves = []Wave{*waves[name][""]}
		}
		for _, spec := range policy.Waves {
			if wave := waves[name][spec.Name]; wave != nil {
				wave.MaxConcurrent = new(ptr.Deref(spec.MaxConcurrent, intstr.FromInt32(1)))
				wave.Soak = spec.Soak
				wave.Approval = cmp.Or(spec.Approval, v1alpha1.AutomaticApproval)
				wave.Windows = spec.Windows
				planned.Waves = append(planned.Waves, *wave)
			}
		}
		policies = append(policies, planned)
	}
	return policies
}
