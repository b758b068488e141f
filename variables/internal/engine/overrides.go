package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/internal/truncate"
	"capivara.dev/capivara/variables/internal/values"
)

// warnOfOverrides names each override that changes nothing, and the fields that each one drops without mentioning them.
func (r *run) warnOfOverrides() {
	for _, items := range r.parts() {
		for _, d := range r.settings.Catalogue {
			switch override := items[0].at.Overrides[d.Name]; {
			case override == nil:
			case r.changesNoComputedValue(d, items):
				r.warnings.Add(items[0].place(), override.Problem("is read only by computed values here, and the override changes none of them")...)
			case !r.settings.MergeOverrides:
				r.warnOfDropped(items[0].place(), r.explainVariable(d, items))
			}
		}
	}
}

// changesNoComputedValue reports whether a part of the Cluster reads a variable only to compute others, which are the
// same without its override.
func (r *run) changesNoComputedValue(d *values.Definition, items []item) bool {
	isInput := false
	for _, it := range items {
		if !it.selection.ReadsVariable(d.Name) {
			continue
		}
		if !slices.Contains(it.selection.onlyInputs, d.Name) {
			return false
		}
		isInput = true
		without := it.at
		without.Overrides = maps.Clone(without.Overrides)
		delete(without.Overrides, d.Name)
		for _, computed := range r.settings.Catalogue {
			if computed != d && it.selection.ReadsVariable(computed.Name) && r.resolver.VariesByPlace(computed) &&
				!sameValue(r.resolver.Value(computed.Name, it.at), r.resolver.Value(computed.Name, without)) {
				return false
			}
		}
	}
	return isInput
}

func sameValue(a, b *values.Value) bool {
	return a == b || a != nil && b != nil && jsonvalue.Equal(a.Plain, b.Plain)
}

func (r *run) warnOfDropped(place string, explained Explained) {
	const most = 10
	var names []string
	var from values.Source
	for _, lost := range explained.Lost {
		if lost.Dropped && lost.By.Kind == values.FromOverride {
			names = append(names, explained.Name+lost.Name)
			from = lost.Source
		}
	}
	if len(names) > 0 {
		r.warnings.AddMessage(place, fmt.Sprintf("%s: the override replaces the value from %s, and so drops %s; repeat that in the override, or give the class the setting overrides: Merge",
			explained.Name, from, strings.Join(truncate.List(names, most), ", ")))
	}
}
