package engine

import "capivara.dev/capivara/variables/internal/resolve"

// strength orders the sources of values as their layers are ordered. An enforced value comes before a Cluster's,
// since a Cluster that contradicts it is refused.
type strength int

const (
	byDefault strength = iota
	byPack
	byClass
	byEnforcing
	byCluster
	byOverride
)

var strengths = map[resolve.SourceKind]strength{
	resolve.FromDefault: byDefault, resolve.FromPack: byPack, resolve.FromClass: byClass, resolve.FromCluster: byCluster, resolve.FromOverride: byOverride,
}

// strengthIndex has strengths by the names of fields, such as ".disk.size".
type strengthIndex struct {
	// within has, for each name, the strongest of that field and all below it.
	at, within map[string]strength
}

func newStrengthIndex() *strengthIndex {
	return &strengthIndex{at: map[string]strength{}, within: map[string]strength{}}
}

func (x *strengthIndex) add(name string, s strength) {
	x.at[name] = max(x.at[name], s)
	for _, parent := range withParents(name) {
		x.within[parent] = max(x.within[parent], s)
	}
}

// overlapping returns the strongest of a field, those below it and those above it.
func (x *strengthIndex) overlapping(name string) (strongest strength, found bool) {
	strongest, found = x.within[name]
	for _, parent := range withParents(name) {
		if s, isSet := x.at[parent]; isSet {
			strongest, found = max(strongest, s), true
		}
	}
	return strongest, found
}

// withParents returns the name of a field, and of each that it lies below.
func withParents(name string) []string {
	names := []string{name}
	for i, character := range name {
		if character == '.' || character == '[' {
			names = append(names, name[:i])
		}
	}
	return names
}

// variableField is a field of a variable's value.
type variableField struct{ variable, field string }

func (w *Write) source() variableField { return variableField{w.Value.Name, w.Field} }

// strengthOf returns that of the strongest part of what was written.
func (w *Writes) strengthOf(write *Write) strength {
	strongest, isKnown := w.strengths[write.source()]
	if isKnown {
		return strongest
	}
	strongest, _ = w.fields(write.Value.Name).overlapping(write.Field)
	if strongest == byCluster && write.IsDefault() {
		strongest = byDefault
	}
	w.strengths[write.source()] = strongest
	return strongest
}

func indexFields(fields []resolve.Field) *strengthIndex {
	index := newStrengthIndex()
	for _, f := range fields {
		if f.Source.Enforced {
			index.add(f.Name, byEnforcing)
		} else {
			index.add(f.Name, strengths[f.Source.Kind])
		}
	}
	return index
}
