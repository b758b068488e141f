package resolve

import (
	"context"

	"capivara.dev/capivara/variables/internal/definition"
)

// Provided returns what the class's settings and its packs give a variable, as opposed to what the Cluster gives. It
// includes what the Cluster has replaced, and the entries that do not select it, since it can change its labels.
// Only [Merger.Provided] has the computed fields.
func (r *Resolver) Provided(d *definition.Definition) []*definition.Value {
	var values []*definition.Value
	if v := r.offerOf(d.Name).Value; v != nil {
		values = append(values, v)
	}
	for _, l := range r.settings.Layers[d.Name] {
		if l.Set != nil {
			values = append(values, l.SetValue(d))
		}
	}
	return values
}

// Provided is like [Resolver.Provided], and adds what the packs compute at a place.
func (m *Merger) Provided(ctx context.Context, d *definition.Definition, at Place) []*definition.Value {
	values := m.Resolver.Provided(d)
	for _, r := range m.resolve(ctx, d.Name, at).stack {
		if r.entry != nil && len(r.entry.Compute) > 0 {
			values = append(values, r.Value)
		}
	}
	return values
}
