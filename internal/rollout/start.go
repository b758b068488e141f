package rollout

// begin lets the Cluster take the wanted revision, if it is its turn.
func (r *stepper) begin() {
	state := r.State
	if r.Wanted == "" || state.Has(r.Wanted) || state.Taking == r.Wanted || r.waitingFor() != "" {
		return
	}
	if !r.isAdmitted() && (!r.hasTurn() || r.IsLeftOut() || !r.isReadyFor(r.Wanted)) {
		return
	}
	// A Cluster that the new settings refuse keeps working on its old ones.
	if compared := state.Comparison; compared != nil && compared.Result == Refused {
		if state.Failure == nil {
			state.Failure = &Failure{Revision: r.Wanted, Time: timestamp(r.Now), Cause: "the hook would refuse the Cluster: " + compared.Refusal}
		}
		return
	}
	if !r.Created {
		*state = State{Class: state.Class, Revision: r.Wanted}
		return
	}
	delete(state.Active, WholeCluster)
	r.restartDeadlines()
	*state = State{
		Class: state.Class, Revision: state.Revision, Targets: state.Targets, Active: state.Active,
		Taking: r.Wanted, Previous: state.Settled(), Repairing: state.Taking != "" && (state.Failure != nil || !r.Healthy),
	}
}

// startTargets gives the revision to the control plane, and once that is done, to as many pools as the policy allows.
func (r *stepper) startTargets() error {
	state := r.State
	if r.Wanted == "" || state.Taking != r.Wanted || state.Failure != nil && !r.isAdmitted() {
		return nil
	}
	remaining := r.behind(r.Wanted)
	if len(remaining) == 0 || !r.isAdmitted() && (!r.hasTurn() || r.Upgrading) {
		return nil
	}
	if r.waitingFor() != "" {
		_, change := r.Policy.Waves[r.Wave].windows.at(r.Now)
		r.wakeAt(change)
		return nil
	}
	for _, target := range r.choose(remaining) {
		before, err := r.Observe(target)
		if err != nil {
			return err
		}
		if state.Active == nil {
			state.Active = map[Target]*Progress{}
		}
		if state.Active[target] == nil {
			state.Active[target] = &Progress{Spec: before.Spec, Machines: before.Machines}
		}
		state.Active[target].Since = timestamp(r.Now)
		state.Active[target].SettledSince.Reset()
		state.give(target, r.Wanted)
		r.outcome.Started = true
		r.pollSince(r.Now)
	}
	return nil
}

func (r *stepper) choose(remaining []Target) []Target {
	active := r.State.Active
	// An operator has admitted a Cluster that was refused before it began, or that has failed.
	isStuck := r.isAdmitted() && r.Refusal != "" && (remaining[0] == ControlPlane || r.State.Failure != nil) && r.hasPassed(r.RefusalSince.Add(maxRefusal))
	switch {
	// The hook answers for all targets or for none. So if it cannot answer for one that stays behind, none can stay behind.
	case r.NeedsNewSettings() || isStuck:
		return remaining
	case remaining[0] == ControlPlane:
		return remaining[:1]
	case active[ControlPlane] != nil || active[WholeCluster] != nil:
		return nil
	}
	var chosen []Target
	free := r.Policy.maxConcurrentPools - len(active)
	for _, pool := range remaining {
		if active[pool] != nil {
			chosen = append(chosen, pool)
		} else if free > 0 {
			chosen = append(chosen, pool)
			free--
		}
	}
	return chosen
}
