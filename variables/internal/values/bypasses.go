package values

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/shared"
)

// guard is an enforced field, together with one of the fields that can undo it.
type guard struct {
	shared.Bypass
	enforced shared.Field
	// name is that of the enforced field, and entry enforces it.
	name  string
	entry *PackValue
}

// guards returns what protects the enforced fields at a place, by the variable that could undo them.
func (r *Resolver) guards(at Place) []map[string][]guard {
	var all []map[string][]guard
	for _, name := range r.enforced {
		for _, l := range r.resolve(name, at).layers {
			if !l.isEnforced() || l.FromPack || len(l.Problems) > 0 {
				continue
			}
			if r.guardsOfLayer[l.Value] == nil {
				r.guardsOfLayer[l.Value] = r.newGuards(l)
			}
			all = append(all, r.guardsOfLayer[l.Value])
		}
	}
	return all
}

func (r *Resolver) newGuards(l layer) map[string][]guard {
	guards := map[string][]guard{}
	for _, f := range l.Merge.Split(l.Plain) {
		keys := f.Path.Keys()
		for length := range len(keys) + 1 {
			for _, bypass := range l.Bypasses()[strings.Join(keys[:length], ".")] {
				variable, _, _ := strings.Cut(bypass.Path, ".")
				guards[variable] = append(guards[variable], guard{bypass, fieldBelow(f, length), r.class.NameOnCluster(l.Definition) + f.Name, l.entry})
			}
		}
	}
	return guards
}

// fieldBelow returns a field as it is seen from a path with this many keys.
func fieldBelow(f Field, length int) shared.Field {
	return shared.Field{Key: strings.Join(f.Path.Keys()[length:], "."), Result: gjson.ParseBytes(jsonvalue.Encode(f.Value))}
}

// undone returns a problem for each field of a variable that can undo an enforced one.
func undone(guards []map[string][]guard, variable string, origin Origin, fields []Field, remedy string) []Problem {
	var problems []Problem
	for _, f := range fields {
		keys := f.Path.Keys()
		for _, ofLayer := range guards {
			for _, g := range ofLayer[variable] {
				path := strings.Split(g.Path, ".")[1:]
				if len(path) > len(keys) || !slices.Equal(path, keys[:len(path)]) || g.When != nil && !g.When(g.enforced, fieldBelow(f, len(path))) {
					continue
				}
				problems = append(problems, Problem{Origin: origin.WithField(f.Name), Detail: fmt.Sprintf("can undo %s, which is enforced by %s; %s", g.name, g.entry, remedy)})
				break
			}
		}
	}
	return problems
}

// Enforces reports whether any entry that selects the Cluster is enforced.
func (r *Resolver) Enforces() bool { return len(r.enforced) > 0 }

// bypasses checks the layers of a valid value that the Cluster gives. It may repeat what the class or a pack sets.
func (r *Resolver) bypasses(found *resolved, at Place) []Problem {
	d := found.value.Definition
	if d.FromPack || !r.Enforces() {
		return nil
	}
	var provided []fieldIndex
	if class := r.class.Offer(d.Name).Value; class != nil {
		provided = append(provided, d.Merge.index(class.Plain))
	}
	for _, l := range found.layers {
		// A computed field may only repeat what the Cluster has given.
		if l.kind == FromPack {
			provided = append(provided, d.Merge.index(l.entry.fixed))
		}
	}
	var problems []Problem
	for _, l := range found.layers {
		if l.kind != FromCluster && l.kind != FromOverride {
			continue
		}
		added := slices.DeleteFunc(d.Merge.Split(l.Plain), func(f Field) bool {
			return isOptOut(f.Value) || slices.ContainsFunc(provided, func(index fieldIndex) bool { return index.holds(f) })
		})
		problems = append(problems, undone(r.guards(at), d.Name, l.Origin, added, "remove it from the Cluster, or have a pack give it")...)
	}
	return problems
}

// CheckCluster returns what can undo an enforced field outside the Cluster's variables. machineLabels are those that
// Cluster API gives to the machines of a place, in JSON.
func (r *Resolver) CheckCluster(at Place, machineLabels string) []Problem {
	guards := r.guards(at)
	parts := map[string]string{shared.MachineLabels: machineLabels, shared.ClusterNetwork: r.builtin.Get("network").Raw}
	var problems []Problem
	for _, path := range slices.Sorted(maps.Keys(parts)) {
		label, key, _ := strings.Cut(path, ".")
		if slices.ContainsFunc(guards, func(ofLayer map[string][]guard) bool { return len(ofLayer[label]) > 0 }) {
			fields := (*MergeRules)(nil).Split(map[string]any{key: gjson.Parse(parts[path]).Value()})
			problems = append(problems, undone(guards, label, Origin{Label: label}, fields, "change it in the Cluster")...)
		}
	}
	return problems
}
