package engine

import (
	"fmt"
	"slices"

	"capivara.dev/capivara/variables/internal/values"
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
	Fields []values.SourcedField
	Lost   []values.Lost
}

// parts returns the templates of each part of the Cluster.
func (r *run) parts() [][]item {
	var parts [][]item
	places := map[string]int{}
	for _, it := range r.items {
		i, found := places[it.place()]
		if !found {
			i = len(parts)
			parts = append(parts, nil)
			places[it.place()] = i
		}
		parts[i] = append(parts[i], it)
	}
	return parts
}

func (r *run) explain() *Explanation {
	explanation := &Explanation{Skipped: slices.Concat(r.result.Skipped, r.resolver.Unselected())}
	for _, items := range r.parts() {
		part := Part{Role: items[0].Role}
		if part.Role.IsPool() {
			part.Pool = items[0].Pool
		}
		for _, d := range r.settings.Catalogue {
			explained := r.explainVariable(d, items)
			part.Skipped = append(part.Skipped, r.withoutOverwritten(d, &explained, items)...)
			if len(explained.Fields)+len(explained.Lost) > 0 {
				part.Variables = append(part.Variables, explained)
			} else if d.Scope == values.ScopeNode && items[0].selection.Skipped && (r.values[d.Name] != nil || r.resolver.VariesByPlace(d)) {
				part.Skipped = append(part.Skipped, explained.Name+" is skipped: the pool's class is in skipWorkerClasses")
			}
		}
		explanation.Parts = append(explanation.Parts, part)
	}
	return explanation
}

// explainVariable returns no fields if the variable has no effect on the templates of a part.
func (r *run) explainVariable(d *values.Definition, items []item) Explained {
	explained := Explained{Name: r.settings.NameOnCluster(d)}
	var at values.Place
	var selections []*Selection
	var v *values.Value
	for _, it := range items {
		selections = append(selections, it.selection)
		if d.Scope == values.ScopeCluster && it.Role == RoleInfrastructure || d.Scope != values.ScopeCluster && it.selection.ReadsVariable(d.Name) {
			at = it.at
			v = r.valueFor(it, d.Name)
		}
	}
	if v == nil {
		return explained
	}
	usage := usageIn(selections, d.Name)
	usage.Override = true
	usage.OnPool = items[0].Role.IsPool()
	usage.WithDefaults = true
	isElsewhere := func(v *values.Value, f values.Field) bool {
		return d.Scope != values.ScopeCluster && slices.ContainsFunc(v.Unused(v, usage), func(p values.Problem) bool { return f.IsAt(p.Field) })
	}
	explained.Value = v.Plain
	explained.Fields = slices.DeleteFunc(r.resolver.Fields(d.Name, at), func(f values.SourcedField) bool { return isElsewhere(v, f.Field) })
	explained.Lost = slices.DeleteFunc(r.resolver.Lost(d.Name, at), func(l values.Lost) bool { return isElsewhere(l.Layer, l.Field) })
	return explained
}

// withoutOverwritten takes the fields that are in none of a part's templates out of an explanation. It returns a
// sentence for each place where one was overwritten.
func (r *run) withoutOverwritten(d *values.Definition, explained *Explained, items []item) (sentences []string) {
	// isKept has each field that was written.
	isKept := map[string]bool{}
	for _, it := range items {
		for _, write := range r.patchOf(it).writes.all {
			if write.Value.Name != d.Name {
				continue
			}
			field := write.Field.Suffix()
			isKept[field] = isKept[field] || write.overwrittenBy == ""
			if write.overwrittenBy != "" {
				sentences = append(sentences, fmt.Sprintf("%s%s is overwritten in %s by %s", explained.Name, field, write.destination(), write.overwrittenBy))
			}
		}
	}
	explained.Fields = slices.DeleteFunc(explained.Fields, func(f values.SourcedField) bool {
		var isOverwritten bool
		for _, name := range withParents(f.Path) {
			kept, isWritten := isKept[name]
			if kept {
				return false
			}
			isOverwritten = isOverwritten || isWritten
		}
		return isOverwritten
	})
	return slices.Compact(sentences)
}
