package rollout

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"capivara.dev/capivara/api/v1alpha1"
)

const defaultDeadline = "2h"

// HaltsAnnotation on a RolloutPolicy holds its [Halts] in JSON, and is a stored format. A halt is not kept in the status,
// because it must outlast a move and a restore.
const HaltsAnnotation = "capivara.dev/halts"

// Halts are the failures that stop a rollout.
type Halts struct {
	// Classes has the first failure of each class. It stands until a retry, or until the class has other settings.
	Classes map[string]Halt `json:"classes,omitempty"`
	// Retried is when an operator last lifted the halts.
	Retried metav1.Time `json:"retried,omitzero"`
}

// Halt is the failure of one Cluster.
type Halt struct {
	Cluster string `json:"cluster"`
	Failure
}

// Policy is a RolloutPolicy that is ready to use.
type Policy struct {
	*v1alpha1.RolloutPolicy
	// Waves ends with the wave of all other Clusters.
	Waves []Wave
	Halts Halts

	maxConcurrentPools int
	deadline           time.Duration
	// unusable, if set, is what all work waits for.
	unusable string
}

// Wave is a wave of a [Policy].
type Wave struct {
	v1alpha1.Wave
	selector labels.Selector
	soak     time.Duration
	windows  windows
	approved sets.Set[v1alpha1.ClassRevision]
}

// MissingPolicy stands in for a policy that does not exist. Nothing starts under it.
func MissingPolicy(name string) *Policy {
	p, _ := NewPolicy(&v1alpha1.RolloutPolicy{ObjectMeta: metav1.ObjectMeta{Name: name}})
	p.unusable = fmt.Sprintf("%s %s, which does not exist", v1alpha1.RolloutPolicyKind, name)
	return p
}

// NewPolicy reads a RolloutPolicy, which must not be changed afterwards. If there is an error, it lists all that is
// wrong, and the Policy is one under which nothing starts.
func NewPolicy(object *v1alpha1.RolloutPolicy) (*Policy, error) {
	p := &Policy{RolloutPolicy: object, maxConcurrentPools: max(int(object.Spec.MaxConcurrentPools), 1)}
	var problems []string
	report := func(place string, err error) {
		if err != nil {
			problems = append(problems, place+err.Error())
		}
	}

	var err error
	p.deadline, err = parseDuration("deadline", cmp.Or(object.Spec.Deadline, defaultDeadline))
	report("spec.", err)
	for i, spec := range append(slices.Clip(object.Spec.Waves), v1alpha1.Wave{Name: v1alpha1.LastWave}) {
		wave, err := newWave(spec)
		report(fmt.Sprintf("spec.waves[%d].", i), err)
		wave.approved = sets.New[v1alpha1.ClassRevision]()
		for approval := range strings.SplitSeq(object.Annotations[v1alpha1.ApprovalAnnotationPrefix+spec.Name], ",") {
			class, revision, _ := strings.Cut(approval, "=")
			wave.approved.Insert(v1alpha1.ClassRevision{Class: class, Revision: revision})
		}
		p.Waves = append(p.Waves, wave)
	}
	if text, found := object.Annotations[HaltsAnnotation]; found {
		report("the annotation "+HaltsAnnotation+" cannot be read; remove it: ", json.Unmarshal([]byte(text), &p.Halts))
	}

	if len(problems) > 0 {
		p.unusable = fmt.Sprintf("a correction of %s %s, which is not Ready", v1alpha1.RolloutPolicyKind, object.Name)
		return p, errors.New(strings.Join(problems, "; "))
	}
	return p, nil
}

func newWave(spec v1alpha1.Wave) (Wave, error) {
	wave := Wave{Wave: spec, selector: labels.Nothing()}
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(spec.ClusterSelector, &metav1.LabelSelector{}))
	if err != nil {
		return wave, fmt.Errorf("clusterSelector: %w", err)
	}
	wave.selector = selector
	wave.soak, err = parseDuration("soak", cmp.Or(spec.Soak, "0"))
	if err != nil {
		return wave, err
	}
	for i, given := range spec.Windows {
		parsed, err := parseWindow(given)
		if err != nil {
			return wave, fmt.Errorf("windows[%d].%w", i, err)
		}
		wave.windows = append(wave.windows, parsed)
	}
	return wave, nil
}

func parseDuration(field string, text v1alpha1.Duration) (time.Duration, error) {
	duration, err := time.ParseDuration(string(text))
	if err != nil {
		return 0, fmt.Errorf("%s: %q is not a duration, such as 1h30m", field, text)
	}
	return duration, nil
}

// WaveOf returns the index of the wave of a Cluster with these labels.
func (p *Policy) WaveOf(clusterLabels map[string]string) int {
	return slices.IndexFunc(p.Waves, func(wave Wave) bool { return wave.selector.Matches(labels.Set(clusterLabels)) })
}

// Limit returns how many Clusters may take a change at a time, if the wave has this many.
func (w *Wave) Limit(clusters int) int {
	// The CRD refuses what cannot be scaled, and the result is then 0.
	limit, _ := intstr.GetScaledValueFromIntOrPercent(new(ptr.Deref(w.MaxConcurrent, intstr.FromInt32(1))), clusters, false)
	return max(limit, 1)
}

func (w *Wave) needsApproval(m *Member) bool {
	return w.Approval == v1alpha1.ManualApproval && !w.approved.Has(v1alpha1.ClassRevision{Class: m.Class, Revision: m.Wanted})
}

// waitingFor says what keeps a member from starting new work, apart from the other Clusters, or returns "".
// It is the same for a Cluster's first target and for its later ones. A Cluster that is going back needs no approval, and is
// not stopped by the halt of another class.
func (p *Policy) waitingFor(m *Member, goingBack bool, now time.Time) string {
	wave := &p.Waves[m.Wave]
	isHalted := false
	for _, halt := range p.Halts.Classes {
		isHalted = isHalted || !goingBack || halt.Revision == m.Wanted
	}
	isOpen, opens := wave.windows.at(now)
	switch {
	case p.unusable != "":
		return p.unusable
	case p.Spec.Paused:
		return fmt.Sprintf("%s %s to be unpaused", v1alpha1.RolloutPolicyKind, p.Name)
	case isHalted:
		return fmt.Sprintf("the halt to be lifted: revert or correct the change, or run `capivara rollout retry %s`", p.Name)
	case !goingBack && wave.needsApproval(m):
		return fmt.Sprintf("approval: run `capivara rollout approve %s %s`", p.Name, wave.Name)
	case !isOpen:
		return "the next window, at " + opens.UTC().Format(time.RFC3339)
	}
	return ""
}

// endOfWatch returns until when a Cluster that has finished a change is taken to suffer from it, if it is not healthy.
func (p *Policy) endOfWatch(m Member) time.Time {
	return m.State.Finished.Add(p.Waves[m.Wave].soak + p.deadline)
}

// WantedBy returns the revision that the status has for a class, or "".
func (p *Policy) WantedBy(class string) string {
	for _, known := range p.Status.Classes {
		if known.Class == class {
			return known.Revision
		}
	}
	return ""
}

// statusOf returns the status of a wave, which is empty if the controller has not seen the wave yet.
func (p *Policy) statusOf(wave int) v1alpha1.WaveStatus {
	for _, status := range p.Status.Waves {
		if status.Name == p.Waves[wave].Name {
			return status
		}
	}
	return v1alpha1.WaveStatus{}
}

// reachedWave returns the index of the status's reachedWave, or -1.
func (p *Policy) reachedWave() int {
	return slices.IndexFunc(p.Waves, func(wave Wave) bool { return wave.Name == p.Status.ReachedWave })
}
