package engine

import (
	"context"
	"slices"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/merge"
	"capivara.dev/capivara/variables/internal/resolve"
	"capivara.dev/capivara/variables/internal/settings"
)

// Explanation says which values are in effect in a Cluster, and where they come from. It holds the values unmasked.
type Explanation struct {
	// Parts are the infrastructure, which also has the cluster-scope variables, the control plane, and each pool.
	Parts []Part
	// Skipped has a sentence for each value of the class or a pack that has no effect anywhere in the Cluster.
	Skipped []string
}

// Part is one part of a Cluster, with the variables that have an effect on it.
type Part struct {
	Role      Role
	Pool      string
	Variables []Explained
	// Skipped has a sentence for each value that has an effect elsewhere, and that the class keeps from this part, and
	// for each that another variable overwrites here.
	Skipped []string
}

// Explained is a variable's value in one part of a Cluster.
type Explained struct {
	// Name has the class's prefix, unless the class does not offer the variable.
	Name  string
	Value any
	// Fields leave out those of Value that only another part can take.
	Fields []resolve.Field
	Lost   []resolve.Lost
}

// parts returns the templates of each part of the Cluster.
func (r *run) parts() [][]item {
	var parts [][]item
	places := map[string]int{}
	for _, it := range r.items {
		i, found := places[it.place()]
		if !found {
			i, parts = len(parts), append(parts, nil)
			places[it.place()] = i
		}
		parts[i] = append(parts[i], it)
	}
	return parts
}

func (r *run) explain(ctx context.Context, s *settings.Settings) *Explanation {
	explanation := &Explanation{Skipped: slices.Concat(r.skipped, r.merger.Unselected())}
	for _, items := range r.parts() {
		part := Part{Role: items[0].Role}
		if part.Role.IsPool() {
			part.Pool = items[0].Pool
		}
		for _, d := range s.Catalogue {
			explained := r.explainVariable(ctx, d, items)
			part.Skipped = append(part.Skipped, r.withoutOverwritten(d, &explained, items)...)
			if len(explained.Fields)+len(explained.Lost) > 0 {
				part.Variables = append(part.Variables, explained)
			} else if d.Scope == definition.ScopeNode && items[0].selection.Skipped && (r.values[d.Name] != nil || r.merger.VariesByPlace(d)) {
				part.Skipped = append(part.Skipped, explained.Name+" is skipped: the pool's class is in skipWorkerClasses")
			}
		}
		explanation.Parts = append(explanation.Parts, part)
	}
	return explanation
}

// explainVariable returns no fields if the variable has no effect on the templates of a part.
func (r *run) explainVariable(ctx context.Context, d *definition.Definition, items []item) Explained {
	explained := Explained{Name: r.resolver.NameOnCluster(d)}
	var at resolve.Place
	var selections []*Selection
	var v *definition.Value
	for _, it := range items {
		selections = append(selections, it.selection)
		if d.Scope == definition.ScopeCluster && it.Role == RoleInfrastructure || d.Scope != definition.ScopeCluster && it.selection.ReadsVariable(d.Name) {
			at, v = it.given, resolve.InEffect(d.Name, r.values, it.overrides)
		}
	}
	if v == nil {
		return explained
	}
	usage := usageIn(selections, d.Name)
	usage.Override, usage.OnPool, usage.WithDefaults = true, items[0].Role.IsPool(), true
	isElsewhere := func(v *definition.Value, f merge.Field) bool {
		return d.Scope != definition.ScopeCluster && slices.ContainsFunc(v.Unused(v, usage), func(p definition.Problem) bool { return f.IsAt(p.Field) })
	}
	explained.Value = v.Plain
	explained.Fields = slices.DeleteFunc(r.merger.Fields(ctx, d.Name, at), func(f resolve.Field) bool { return isElsewhere(v, f.Field) })
	explained.Lost = slices.DeleteFunc(r.merger.Lost(ctx, d.Name, at), func(l resolve.Lost) bool { return isElsewhere(l.Layer, l.Field.Field) })
	return explained
}
