package rollout

// compare asks the hook what the wanted revision would do. If it would change no template, the Cluster gets it at once.
func (r *stepper) compare() error {
	state := r.State
	if r.Wanted == "" || state.Taking != "" || state.Has(r.Wanted) {
		state.Comparison = nil
		return nil
	}
	id := digestOf([]any{r.Inputs, state.Revisions(), r.Wanted})
	if state.Comparison == nil || state.Comparison.ID != id {
		state.Comparison = &Comparison{Revision: r.Wanted, ID: id, Since: timestamp(r.Now)}
		r.pollSince(r.Now)
		return nil
	}
	if state.Comparison.Result != "" || r.Refusal != "" {
		return nil
	}
	seen, err := r.Observe(ControlPlane)
	if err != nil {
		return err
	}
	if seen.Comparison == nil || seen.Comparison.ID != id {
		r.pollSince(state.Comparison.Since.Time)
		return nil
	}
	state.Comparison = seen.Comparison
	if state.Comparison.Result != Refused {
		state.Failure = nil
	}
	if state.Comparison.Result == Same {
		// A soak goes on, but nothing is proven of the new revision.
		unchanged := State{Class: state.Class, Revision: r.Wanted}
		if r.Now.Before(r.Policy.endOfWatch(r.Member)) {
			unchanged.Previous = state.Previous
			unchanged.Finished = state.Finished
		}
		*state = unchanged
	}
	return nil
}
