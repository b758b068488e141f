package plan

import (
	"fmt"
	"slices"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/mask"
)

// Verdict says what happens to a target.
type Verdict string

// The verdicts. Pipelines depend on these words.
const (
	Blocked   Verdict = "blocked"
	Delete    Verdict = "delete"
	Rollout   Verdict = "rollout"
	Unknown   Verdict = "unknown"
	Create    Verdict = "create"
	InPlace   Verdict = "in-place"
	Unchanged Verdict = "unchanged"
)

// Verdicts lists them all, the most severe first.
func Verdicts() []Verdict {
	return []Verdict{Blocked, Delete, Rollout, Unknown, Create, InPlace, Unchanged}
}

// Plan is the result, and what `plan -o json` prints. It holds no credentials.
type Plan struct {
	Summary  Summary   `json:"summary"`
	Clusters []Cluster `json:"clusters"`
	// Policies are the RolloutPolicies under which a Cluster changes in its turn.
	Policies []Policy `json:"rolloutPolicies,omitempty"`
	// Classes are those that would be refused or not become ready, and that no planned Cluster uses.
	Classes []Class `json:"classes,omitempty"`
	// Deleted lists the objects that pruning deletes.
	Deleted []fleet.Name `json:"deleted,omitempty"`
	// Dangers has the dangers of all targets, each once.
	Dangers []string `json:"dangers,omitempty"`
	// Warnings begin with the dangers, and then say what the plan could not take into account.
	Warnings []string `json:"warnings,omitempty"`
}

// Summary adds up a plan.
type Summary struct {
	MachinesRolled int `json:"machinesRolled"`
	// Verdicts counts the targets and the classes.
	Verdicts map[Verdict]int `json:"verdicts"`
	// Unpaced counts the targets that a change of their class reaches past its RolloutPolicy.
	Unpaced int `json:"unpaced,omitempty"`
	// MachinesWaiting is how many machines roll only for an earlier change. MachinesRolled leaves that change out.
	MachinesWaiting int `json:"machinesWaiting,omitempty"`
}

// Cluster is the plan for one Cluster.
type Cluster struct {
	Namespace string   `json:"namespace"`
	Name      string   `json:"name"`
	Targets   []Target `json:"targets"`
}

// Class is a blocked ClusterClass.
type Class struct {
	Namespace string   `json:"namespace"`
	Name      string   `json:"name"`
	Verdict   Verdict  `json:"verdict"`
	Reasons   []string `json:"reasons"`
}

// Target is a part of a Cluster.
type Target struct {
	Kind string `json:"kind"`
	// Name is a pool's name in the topology, a delivered Secret's in the workload cluster, and otherwise the Cluster's.
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	// Machines is how many are replaced, created or deleted.
	Machines int           `json:"machines"`
	Reasons  []string      `json:"reasons,omitempty"`
	Changes  []diff.Change `json:"changes"`
	// Dangers are harm that Cluster API would not prevent, and that the verdict does not show.
	Dangers []string `json:"dangers,omitempty"`
	Pacing  *Pacing  `json:"pacing,omitempty"`
}

// The kinds of target beside the roles of package topology.
const (
	clusterTarget    = "Cluster"
	kubeconfigTarget = "Kubeconfig"
	secretTarget     = "WorkloadSecret"
	argoCDTarget     = "ArgoCD"
)

func newTarget(kind, name string) *Target {
	return &Target{Kind: kind, Name: name, Verdict: Unchanged, Changes: []diff.Change{}}
}

// raise sets the verdict unless the target already has a more severe one.
func (t *Target) raise(verdict Verdict) {
	if slices.Index(Verdicts(), verdict) < slices.Index(Verdicts(), t.Verdict) {
		t.Verdict = verdict
	}
}

// addReason raises the verdict and says why. All reasons are added here, so that all of them are masked.
func (t *Target) addReason(verdict Verdict, format string, args ...any) {
	t.raise(verdict)
	if reason := mask.Text(fmt.Sprintf(format, args...)); !slices.Contains(t.Reasons, reason) {
		t.Reasons = append(t.Reasons, reason)
	}
}

// addDanger does not mask, because a danger is made of names alone.
func (t *Target) addDanger(format string, args ...any) {
	if danger := fmt.Sprintf(format, args...); !slices.Contains(t.Dangers, danger) {
		t.Dangers = append(t.Dangers, danger)
	}
}

func (t *Target) block(errs []error) {
	for _, err := range errs {
		t.addReason(Blocked, "%v", err)
	}
}

func (t *Target) record(changes []diff.Change) {
	if len(changes) > 0 {
		t.Changes = append(t.Changes, changes...)
		t.raise(InPlace)
	}
}

func (p *Plan) summarize() {
	p.Summary.Verdicts = map[Verdict]int{}
	for _, verdict := range Verdicts() {
		p.Summary.Verdicts[verdict] = 0
	}
	p.Summary.Verdicts[Blocked] = len(p.Classes)
	for _, cluster := range p.Clusters {
		for _, target := range cluster.Targets {
			p.Summary.Verdicts[target.Verdict]++
			if target.Verdict == Rollout {
				p.Summary.MachinesRolled += target.Machines
			}
			if target.Pacing != nil && target.Pacing.Unpaced != nil {
				p.Summary.Unpaced++
			}
			if target.Pacing != nil && target.Pacing.OnlyWaiting {
				p.Summary.MachinesWaiting += target.Pacing.InWave.Machines
			}
		}
	}
}
