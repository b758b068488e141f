package rollout

import (
	"fmt"
	"maps"
	"slices"
)

// RevisionForNewCluster returns what the wave of a Cluster has: the revision that is most common among the members of its
// class there, or else in the later waves, or else in all. A revision that has halted the rollout is the last choice.
func (p *Policy) RevisionForNewCluster(cluster Member, members []Member) string {
	halted := p.Halts.Classes[cluster.Class].Revision
	for _, includes := range []func(wave int) bool{
		func(wave int) bool { return wave == cluster.Wave },
		func(wave int) bool { return wave > cluster.Wave },
		func(int) bool { return true },
	} {
		counts := map[string]int{}
		for _, m := range members {
			if m.State == nil || m.State.Class != cluster.Class || m.Name == cluster.Name || !includes(m.Wave) {
				continue
			}
			counts[m.State.Settled()]++
		}
		delete(counts, halted)
		if len(counts) > 0 {
			return mostCommon(counts, cluster.Wanted)
		}
	}
	return cluster.Wanted
}

// mostCommon returns the revision with the highest count. In a tie, any older one wins over the wanted one.
func mostCommon(counts map[string]int, wanted string) string {
	highest := slices.Max(slices.Collect(maps.Values(counts)))
	for _, revision := range slices.Sorted(maps.Keys(counts)) {
		if revision != wanted && counts[revision] == highest {
			return revision
		}
	}
	return wanted
}

// Settled returns the last revision with which the whole Cluster was known to work.
func (s *State) Settled() string {
	if s.Taking != "" && s.Previous != "" {
		return s.Previous
	}
	return s.Revision
}

// Recover makes the State of a Cluster that has lost it from the stamps, or returns nil if there are none. It takes each
// target that is not settled to be in the middle of a change.
func (s Step) Recover() (*State, error) {
	stamps := map[Target]string{}
	state := &State{Class: s.Class, Active: map[Target]*Progress{}}
	for _, target := range s.targets() {
		seen, err := s.Observe(target)
		if err != nil || target == ControlPlane && seen.Revision == "" {
			return nil, err
		}
		if seen.Revision == "" && s.Paused {
			return nil, fmt.Errorf("the Cluster has lost its annotation %s, and %s may not have been restored yet; unpause the Cluster", StateAnnotation, target.Label())
		} else if seen.Revision == "" {
			continue
		}
		stamps[target] = seen.Revision
		if state.Revision == "" || seen.Revision != s.Wanted {
			state.Revision = seen.Revision
		}
		if seen.Unsettled != "" {
			state.Active[target] = &Progress{Since: timestamp(s.Now), Spec: seen.Spec}
		}
	}
	for target, revision := range stamps {
		state.give(target, revision)
	}
	// The control plane goes first, so it has the revision that the Cluster was taking. A Cluster that has only an old
	// revision was not taking it, whatever its machines are doing.
	if first := stamps[ControlPlane]; len(state.Targets) > 0 {
		state.Taking = first
		state.Previous = state.Revision
	} else if first == s.Wanted && len(state.Active) > 0 {
		state.Taking = first
	} else {
		state.Active = nil
	}
	// When it finished is lost, so its soak begins again.
	if state.Has(s.Wanted) {
		state.Finished = timestamp(s.Now)
	}
	return state, nil
}
