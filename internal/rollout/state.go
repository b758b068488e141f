package rollout

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// These annotations are a stored format.
const (
	// StateAnnotation on a Cluster holds its [State] in JSON.
	StateAnnotation = "capivara.dev/rollout"
	// RevisionAnnotation is the stamp. The hook puts it on the control plane, and on both templates of each pool.
	RevisionAnnotation = "capivara.dev/settings-revision"
	// ComparisonAnnotation on the control plane holds a [Comparison] in JSON, while the Cluster's State asks for one.
	ComparisonAnnotation = "capivara.dev/comparison"
)

// Target is a part of a Cluster that takes a change as a whole: the control plane, or a pool, such as MachineDeployment/md-0.
type Target string

const (
	// ControlPlane includes the infrastructure cluster.
	ControlPlane Target = "ControlPlane"
	// WholeCluster is active while a Cluster that has taken all or a part of a change is not healthy.
	WholeCluster Target = "Cluster"
)

// The kinds of pools.
const (
	MachineDeployment = "MachineDeployment"
	MachinePool       = "MachinePool"
)

// Pool returns the target of a pool, given its kind and its name in the topology.
func Pool(kind, name string) Target { return Target(kind + "/" + name) }

// Split is the reverse of [Pool].
func (t Target) Split() (kind, name string) {
	kind, name, _ = strings.Cut(string(t), "/")
	return kind, name
}

// Label names the target in a sentence.
func (t Target) Label() string {
	switch t {
	case ControlPlane:
		return "the control plane"
	case WholeCluster:
		return "the Cluster"
	}
	return strings.Replace(string(t), "/", " ", 1)
}

// PoolsOf returns the pools of a Cluster, in the order of its topology.
func PoolsOf(cluster *clusterv1.Cluster) []Target {
	var pools []Target
	for _, pool := range cluster.Spec.Topology.Workers.MachineDeployments {
		pools = append(pools, Pool(MachineDeployment, pool.Name))
	}
	for _, pool := range cluster.Spec.Topology.Workers.MachinePools {
		pools = append(pools, Pool(MachinePool, pool.Name))
	}
	return pools
}

// State is all that is stored about one Cluster's rollout. It is in an annotation because a move or a restore drops a status.
type State struct {
	// Class is the namespace and name of the class that the revisions belong to.
	Class string `json:"class"`
	// Revision is the SettingsRevision of each target that is not in Targets, and of any pool that is added.
	Revision string            `json:"revision"`
	Targets  map[Target]string `json:"targets,omitempty"`

	// Taking is the revision that the Cluster has begun to take, until it is done.
	Taking string `json:"taking,omitempty"`
	// Previous is the revision that it had before it took the last change.
	Previous string `json:"previous,omitempty"`
	// Active has the targets that were given a revision, and are not done.
	Active map[Target]*Progress `json:"active,omitempty"`
	// Repairing is true if the Cluster had failed in another change, or was unhealthy after it, when it began.
	Repairing bool `json:"repairing,omitempty"`
	// Replaced is true if a new machine has become available with the change.
	Replaced bool        `json:"replaced,omitempty"`
	Finished metav1.Time `json:"finished,omitzero"`

	Failure    *Failure    `json:"failure,omitempty"`
	Comparison *Comparison `json:"comparison,omitempty"`
}

// Progress is what is stored about an active target.
type Progress struct {
	Since metav1.Time `json:"since"`
	// Spec and Machines are those of the [Observation] from before the change.
	Spec     string   `json:"spec,omitempty"`
	Machines []string `json:"machines,omitempty"`
	// SettledSince is when the target began to look done.
	SettledSince metav1.Time `json:"settledSince,omitzero"`
}

// Failure says why a Cluster could not take a revision.
type Failure struct {
	Revision string      `json:"revision"`
	Time     metav1.Time `json:"time"`
	Cause    string      `json:"cause"`
}

// Comparison says what another revision would do to a Cluster. Only the hook sees the templates, so the controller asks
// by writing one with no Result into the State, and the hook answers in [ComparisonAnnotation].
type Comparison struct {
	Revision string `json:"revision"`
	// ID changes with all that the result depends on.
	ID     string      `json:"id"`
	Since  metav1.Time `json:"since,omitzero"`
	Result Result      `json:"result,omitempty"`
	// Refusal is the hook's message, if the Result is Refused.
	Refusal string `json:"refusal,omitempty"`
	// Deferred are the Cluster's variables that have no effect until it has the revision.
	Deferred []string `json:"deferred,omitempty"`
}

// Result is the outcome of a [Comparison].
type Result string

// The results.
const (
	Same      Result = "Same"
	Different Result = "Different"
	Refused   Result = "Refused"
)

// ReadState returns the State in a Cluster's annotations, or nil if there is none.
func ReadState(annotations map[string]string) (*State, error) {
	text, found := annotations[StateAnnotation]
	if !found {
		return nil, nil
	}
	state := &State{}
	err := json.Unmarshal([]byte(text), state)
	if err == nil && (state.Revision == "" || slices.Contains(slices.Collect(maps.Values(state.Active)), nil)) {
		err = errors.New("it is incomplete")
	}
	if err != nil {
		return nil, fmt.Errorf("the Cluster's annotation %s cannot be read: %w", StateAnnotation, err)
	}
	return state, nil
}

// Encode returns the JSON of one of this package's stored types.
func Encode[T State | Comparison | Halts](stored *T) string {
	raw, err := json.Marshal(stored)
	utilruntime.Must(err) // They hold only strings, booleans and times.
	return string(raw)
}

// RevisionOf returns the revision that a target has.
func (s *State) RevisionOf(target Target) string {
	if revision, found := s.Targets[target]; found {
		return revision
	}
	return s.Revision
}

// Revisions returns the distinct revisions that the Cluster has, in order.
func (s *State) Revisions() []string {
	revisions := slices.AppendSeq([]string{s.Revision}, maps.Values(s.Targets))
	slices.Sort(revisions)
	return slices.Compact(revisions)
}

// Has reports whether all of the Cluster has a revision, and is done with it.
func (s *State) Has(revision string) bool {
	return s.Revision == revision && len(s.Targets) == 0 && s.Taking == ""
}

// hasFailed reports whether a failure stands. One from before the last retry does not.
func (s *State) hasFailed(halts Halts) bool {
	return s.Failure != nil && s.Failure.Time.After(halts.Retried.Time)
}

// isGoingBack reports whether a revision takes a Cluster out of a change that it has not finished, and back to what it had.
func (s *State) isGoingBack(revision string) bool { return s.Taking != "" && s.Previous == revision }

func (s *State) give(target Target, revision string) {
	if s.Targets == nil {
		s.Targets = map[Target]string{}
	}
	s.Targets[target] = revision
	if revision == s.Revision {
		delete(s.Targets, target)
	}
}

// InUse returns the revisions that must be kept for the Cluster, perhaps with repeats. s may be nil.
func (s *State) InUse() []string {
	if s == nil {
		return nil
	}
	revisions := append(s.Revisions(), s.Settled())
	if s.Comparison != nil {
		revisions = append(revisions, s.Comparison.Revision)
	}
	return revisions
}
