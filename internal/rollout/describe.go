package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/truncate"
)

// describe returns the reason and the message of the Cluster's condition. Each new message makes Cluster API reconcile the
// Cluster, so none has a count or a place in a queue.
func (s Step) describe() (reason, message string) {
	state := s.State
	switch {
	case state.Has(s.Wanted):
		return v1alpha1.UpToDateReason, ""
	case state.Failure != nil:
		return v1alpha1.FailedReason, capitalise(state.Failure.Cause)
	case len(state.Active) > 0 && !s.Paused:
		return v1alpha1.RollingOutReason, s.describeActive()
	}
	return v1alpha1.WaitingReason, s.describeWait() + s.describeValues()
}

func (s Step) describeActive() string {
	if s.State.Active[WholeCluster] != nil {
		return "The Cluster has taken all or a part of the change, and waits to be Available with no machine being remediated"
	}
	var labels []string
	for _, target := range slices.Sorted(maps.Keys(s.State.Active)) {
		labels = append(labels, target.Label())
	}
	return "Rolling out to " + strings.Join(truncate.List(labels, 5), ", ")
}

func (s Step) describeWait() string {
	wave := s.Policy.Waves[s.Wave].Name
	switch {
	case s.Wanted == "":
		return fmt.Sprintf("The Cluster keeps its settings, because those of ClusterClass %s cannot be used", s.Class)
	case s.IsLeftOut():
		return fmt.Sprintf("The Cluster is left out of wave %s while %s", wave, s.Obstacle)
	case s.State.Taking == s.Wanted:
		return "The Cluster has taken a part of the change, and the rest waits for " + cmp.Or(s.waitingFor(), "its turn")
	case s.State.isGoingBack(s.Wanted):
		return "The Cluster goes back to its earlier settings, and waits for " + cmp.Or(s.waitingFor(), "its turn")
	}
	return fmt.Sprintf("The Cluster is in wave %s, and waits for %s", wave, cmp.Or(s.Policy.unusable, s.Policy.statusOf(s.Wave).WaitingFor, "its turn"))
}

// describeValues says what the wait means for the Cluster's own values.
func (s Step) describeValues() string {
	compared := s.State.Comparison
	switch {
	case s.NeedsNewSettings():
		return ". Only the new settings accept its values, so Cluster API does not reconcile its topology until then"
	case compared == nil:
		return ""
	case compared.Result == Refused:
		return ". The new settings refuse it, which will halt the rollout: " + compared.Refusal
	case len(compared.Deferred) > 0:
		return ". Until then these variables have no effect, because only the new settings offer them: " + strings.Join(compared.Deferred, ", ")
	}
	return ""
}

func capitalise(sentence string) string {
	if sentence == "" {
		return ""
	}
	return strings.ToUpper(sentence[:1]) + sentence[1:]
}
