package resolve

import (
	"context"
	"slices"
)

// Enforced returns the part of a variable's value that no Cluster can change, or nil: what the enforced entries give,
// or all of it if the variable is locked. It leaves out a layer that is not valid, so the result may be incomplete.
func (m *Merger) Enforced(ctx context.Context, name string) any {
	offer := m.offerOf(name)
	layers := slices.DeleteFunc(slices.Clone(m.resolve(ctx, name, Place{}).stack), func(r ranked) bool {
		return len(r.Problems) > 0 || !r.isEnforced() && !offer.Locked
	})
	if len(layers) == 0 {
		return nil
	}
	return m.mergeStack(offer.Definition, layers)
}
