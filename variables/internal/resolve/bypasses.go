package resolve

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/layer"
	"capivara.dev/capivara/variables/internal/merge"
	"capivara.dev/capivara/variables/internal/value"
)

// guard is an enforced field, together with one of the fields that can undo it.
type guard struct {
	value.Bypass
	enforced value.Field
	// name is that of the enforced field, and entry enforces it.
	name  string
	entry *layer.Layer
}

// guards returns what protects the enforced fields at a place, by the variable that could undo them.
func (m *Merger) guards(ctx context.Context, at Place) []map[string][]guard {
	var all []map[string][]guard
	for _, name := range m.enforcedVariables {
		resolved := m.resolve(ctx, name, at)
		for _, r := range resolved.stack {
			if !r.isEnforced() || r.FromPack || len(r.Problems) > 0 {
				continue
			}
			if m.guardsOfLayer[r.Value] == nil {
				m.guardsOfLayer[r.Value] = m.newGuards(r)
			}
			all = append(all, m.guardsOfLayer[r.Value])
		}
	}
	return all
}

func (m *Merger) newGuards(r ranked) map[string][]guard {
	guards := map[string][]guard{}
	for _, f := range r.Merge.Split(r.Plain) {
		keys := f.Keys()
		for length := range len(keys) + 1 {
			for _, bypass := range r.Bypasses()[strings.Join(keys[:length], ".")] {
				variable, _, _ := strings.Cut(bypass.Path, ".")
				guards[variable] = append(guards[variable], guard{bypass, fieldBelow(f, length), m.NameOnCluster(r.Definition) + f.Name, r.entry})
			}
		}
	}
	return guards
}

// fieldBelow returns a field as it is seen from a path with this many keys.
func fieldBelow(f merge.Field, length int) value.Field {
	return value.Field{Key: strings.Join(f.Keys()[length:], "."), Result: gjson.ParseBytes(merge.Encode(f.Value))}
}

// undone returns a problem for each field of a variable that can undo an enforced one.
func undone(guards []map[string][]guard, variable string, origin definition.Origin, fields []merge.Field, remedy string) []definition.Problem {
	var problems []definition.Problem
	for _, f := range fields {
		keys := f.Keys()
		for _, ofLayer := range guards {
			for _, g := range ofLayer[variable] {
				path := strings.Split(g.Path, ".")[1:]
				if len(path) > len(keys) || !slices.Equal(path, keys[:len(path)]) || g.When != nil && !g.When(g.enforced, fieldBelow(f, len(path))) {
					continue
				}
				origin.Field = f.Name
				problems = append(problems, definition.Problem{Origin: origin, Detail: fmt.Sprintf("can undo %s, which is enforced by %s; %s", g.name, g.entry, remedy)})
				break
			}
		}
	}
	return problems
}

// bypasses checks the layers of a valid value that the Cluster gives. It may repeat what the class or a pack sets.
func (m *Merger) bypasses(ctx context.Context, resolved *merged, at Place) []definition.Problem {
	d := resolved.value.Definition
	if d.FromPack || !m.Enforces() {
		return nil
	}
	var provided []merge.Index
	if class := m.offerOf(d.Name).Value; class != nil {
		provided = append(provided, d.Merge.Index(class.Plain))
	}
	for _, r := range resolved.stack {
		// A computed field may only repeat what the Cluster has given.
		if r.kind == FromPack {
			provided = append(provided, d.Merge.Index(r.entry.Fixed))
		}
	}
	var problems []definition.Problem
	for _, r := range resolved.stack {
		if r.kind != FromCluster && r.kind != FromOverride {
			continue
		}
		added := slices.DeleteFunc(d.Merge.Split(r.Plain), func(f merge.Field) bool {
			return merge.IsOptOut(f.Value) || slices.ContainsFunc(provided, func(index merge.Index) bool { return index.Holds(f) })
		})
		problems = append(problems, undone(m.guards(ctx, at), d.Name, r.Origin, added, "remove it from the Cluster, or have a pack give it")...)
	}
	return problems
}

// CheckCluster returns what can undo an enforced field outside the Cluster's variables. machineLabels are those that
// Cluster API gives to the machines of a place, in JSON.
func (m *Merger) CheckCluster(ctx context.Context, at Place, machineLabels string) []definition.Problem {
	guards := m.guards(ctx, at)
	parts := map[string]string{value.MachineLabels: machineLabels, value.ClusterNetwork: m.cluster.Get("network").Raw}
	var problems []definition.Problem
	for _, path := range slices.Sorted(maps.Keys(parts)) {
		label, key, _ := strings.Cut(path, ".")
		if slices.ContainsFunc(guards, func(ofLayer map[string][]guard) bool { return len(ofLayer[label]) > 0 }) {
			fields := (*merge.Rules)(nil).Split(map[string]any{key: gjson.Parse(parts[path]).Value()})
			problems = append(problems, undone(guards, label, definition.Origin{Label: label}, fields, "change it in the Cluster")...)
		}
	}
	return problems
}
