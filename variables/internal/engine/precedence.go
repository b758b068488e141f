package engine

import (
	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables/internal/values"
)

// precedenceIndex has precedences by the names of fields, such as ".disk.size".
type precedenceIndex struct {
	// within has, for each name, the highest of that field and all below it.
	at, within map[string]values.Precedence
}

func newPrecedenceIndex() *precedenceIndex {
	return &precedenceIndex{at: map[string]values.Precedence{}, within: map[string]values.Precedence{}}
}

func (x *precedenceIndex) add(path fieldpath.Path, p values.Precedence) {
	names := withParents(path)
	x.at[names[0]] = max(x.at[names[0]], p)
	for _, name := range names {
		x.within[name] = max(x.within[name], p)
	}
}

// overlapping returns the highest precedence of a field, those below it and those above it.
func (x *precedenceIndex) overlapping(path fieldpath.Path) (highest values.Precedence, found bool) {
	names := withParents(path)
	highest, found = x.within[names[0]]
	for _, name := range names {
		if p, isSet := x.at[name]; isSet {
			highest = max(highest, p)
			found = true
		}
	}
	return highest, found
}

// withParents returns the name of a field, and then of each that it lies below.
func withParents(path fieldpath.Path) []string {
	var names []string
	for length := len(path); length >= 0; length-- {
		names = append(names, path[:length].Suffix())
	}
	return names
}

// variableField is a field of a variable's value, as in {"machine", ".disk.size"}.
type variableField struct{ variable, field string }

func (w *Write) source() variableField { return variableField{w.Value.Name, w.Field.Suffix()} }

// precedenceOf returns the highest precedence of any part of what was written.
func (w *Writes) precedenceOf(write *Write) values.Precedence {
	source := write.source()
	highest, isKnown := w.precedences[source]
	if isKnown {
		return highest
	}
	highest, _ = w.fieldsOf(write.Value.Name).overlapping(write.Field)
	if highest == values.OfCluster && write.isDefault() {
		highest = values.OfDefault
	}
	w.precedences[source] = highest
	return highest
}

// fieldsOf returns the precedences of a variable's fields. They are needed only if one is overwritten.
func (w *Writes) fieldsOf(variable string) *precedenceIndex {
	if w.fields[variable] == nil {
		w.fields[variable] = newPrecedenceIndex()
		for _, f := range w.run.resolver.Fields(variable, w.item.at) {
			w.fields[variable].add(f.Path, f.Source.Precedence())
		}
	}
	return w.fields[variable]
}
