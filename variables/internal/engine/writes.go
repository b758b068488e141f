package engine

import (
	"context"
	"fmt"
	"slices"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/merge"
	"capivara.dev/capivara/variables/internal/resolve"
)

// Writer is a variable or a patch of a pack.
type Writer struct {
	// Name and Matches are those of its mutator.
	Name    string
	Matches func(Target) bool
	IsPatch bool
	// Reads has the variables that its expressions or templates read.
	Reads []string
	// IsConditional is true if it applies only under a condition on something else than its own value.
	IsConditional bool
}

// Write is what one field of a value has put into a template.
type Write struct {
	Value *definition.Value
	// Field continues the variable's name, as in ".disk.size".
	Field string
	// IsDefault reports whether the field has its default. Cluster API writes that into a Cluster, where it looks like any value.
	IsDefault func() bool
	// Path leads to the place in the template's spec, and Destination names that in a message.
	Path        []string
	Destination string
	// Holds reports whether a template's spec has what was written.
	Holds func(spec any) bool
	// IsReplaced reports whether a spec certainly has something else in its place.
	IsReplaced func(spec any) bool

	writer        *Writer
	overwrittenBy string
}

// Writes follows what the packs write to one template, so that no value is lost in silence under another.
type Writes struct {
	target Target
	// others are the targets for which two writers are compared, to see whether the later is for fewer templates.
	others []*Selection
	// fields returns the fields of a variable with their sources.
	fields func(variable string) []resolve.Field

	all []*Write
	// bytes is the size of all that was reserved.
	bytes int
}

// maxWrittenBytes is far more than an API server takes. It keeps a pack from filling the memory with copies of one value.
const maxWrittenBytes = 8 << 20

// Reserve is called with the size of each value before it is written.
func (w *Writes) Reserve(bytes int) error {
	w.bytes += bytes
	if w.bytes > maxWrittenBytes {
		return fmt.Errorf("the packs write more than %d MiB to one template; give them smaller values", maxWrittenBytes>>20)
	}
	return nil
}

// Add takes what a writer has written, and the template's spec after that. It returns a problem for each earlier value
// that is now gone, unless the later one is meant to take its place.
func (w *Writes) Add(writer *Writer, writes []*Write, spec any) []definition.Problem {
	var problems []definition.Problem
	for _, earlier := range w.all {
		if earlier.overwrittenBy != "" || earlier.Holds(spec) {
			continue
		}
		earlier.overwrittenBy = writer.Name
		if fix := w.objection(earlier, writer, writes); fix != "" {
			problems = append(problems, earlier.lost(fix))
		}
	}
	for _, write := range writes {
		// A patch may have removed again what it added.
		if write.Holds(spec) {
			write.writer, w.all = writer, append(w.all, write)
		}
	}
	return problems
}

// checkBuiltins returns a problem for each of the Cluster's values that a built-in variable has replaced, unless that
// comes from a stronger layer.
func (w *Writes) checkBuiltins(doc *document.Document, applied builtinRun) []definition.Problem {
	var problems []definition.Problem
	for _, earlier := range w.all {
		isReplaced := func(doc *document.Document) bool { return earlier.IsReplaced(document.Read[any](doc, nil)) }
		if earlier.overwrittenBy != "" || !isReplaced(doc) {
			continue
		}
		name, culprit := applied.find(isReplaced)
		earlier.overwrittenBy = name
		if lost := w.strengthOf(earlier); lost >= byCluster && (culprit == nil || w.strengthOf(&Write{Value: culprit, IsDefault: func() bool { return false }}) <= lost) {
			problems = append(problems, earlier.lost("remove one of the two, or make them agree"))
		}
	}
	return problems
}

func (w *Write) lost(fix string) definition.Problem {
	origin := w.Value.Origin
	origin.Field = w.Field
	return definition.Problem{Origin: origin, Detail: fmt.Sprintf("would be lost, because %s overwrites it in %s; %s", w.overwrittenBy, w.Destination, fix)}
}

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

// strengthOf returns that of the strongest part of what was written.
func (w *Writes) strengthOf(write *Write) strength {
	strongest := byDefault
	for _, f := range w.fields(write.Value.Name) {
		if !f.IsAt(write.Field) && !(merge.Field{Name: write.Field}).IsAt(f.Name) {
			continue
		}
		if f.Source.Enforced {
			strongest = max(strongest, byEnforcing)
		} else {
			strongest = max(strongest, strengths[f.Source.Kind])
		}
	}
	if strongest == byCluster && write.IsDefault() {
		return byDefault
	}
	return strongest
}

// objection returns what the user must do if a writer may not overwrite an earlier value, and otherwise "".
func (w *Writes) objection(earlier *Write, writer *Writer, writes []*Write) string {
	lost := w.strengthOf(earlier)
	switch {
	case lost == byDefault, slices.Contains(writer.Reads, earlier.Value.Name), writer.IsPatch && earlier.writer.IsPatch:
		return ""
	case lost == byEnforcing && !earlier.writer.IsPatch:
		// Enforcement reports that.
		return ""
	case writer.IsPatch && lost >= byCluster:
		return "remove the value, or put that pack first in the class"
	case writer.IsPatch, slices.ContainsFunc(writes, earlier.isSameField):
		return ""
	}
	replacements := slices.DeleteFunc(slices.Clone(writes), func(write *Write) bool { return !write.overlaps(earlier) })
	isReplaced := len(replacements) > 0
	if !isReplaced {
		replacements = writes
	}
	winner := byDefault
	for _, write := range replacements {
		winner = max(winner, w.strengthOf(write))
	}
	switch {
	case winner > lost:
		return ""
	case winner == lost && isReplaced && (writer.IsConditional || lost != byOverride && w.isNarrower(writer, earlier.writer)):
		return ""
	case winner == byDefault:
		return "that variable has its default, so give it this value too"
	}
	return "remove one of the two, or make them agree"
}

// isSameField is true where a pack writes a field with its parent, and then again in another form.
func (w *Write) isSameField(other *Write) bool {
	return w.Value == other.Value && merge.Field{Name: w.Field}.IsAt(other.Field)
}

func (w *Write) overlaps(other *Write) bool {
	shared := min(len(w.Path), len(other.Path))
	return slices.Equal(w.Path[:shared], other.Path[:shared])
}

// isNarrower reports whether the later writer leaves some template to the earlier, as a size for workers leaves the control plane.
func (w *Writes) isNarrower(later, earlier *Writer) bool {
	targets := []Target{{GroupVersionKind: w.target.GroupVersionKind, Role: RoleControlPlane}, {GroupVersionKind: w.target.GroupVersionKind, Role: RoleMachineDeployment}}
	for _, s := range w.others {
		targets = append(targets, s.Target)
	}
	return slices.ContainsFunc(targets, func(t Target) bool { return earlier.Matches(t) && !later.Matches(t) })
}

// newWrites needs the sources of fields only if one is overwritten, so it finds them on first use.
func (r *run) newWrites(ctx context.Context, it item) *Writes {
	known := map[string][]resolve.Field{}
	return &Writes{target: it.selection.Target, others: r.selections, fields: func(variable string) []resolve.Field {
		if known[variable] == nil {
			merger, at := r.merger, it.given
			if merger == nil {
				merger, at = r.resolver.NewMerger(r.values, nil, nil), resolve.Place{Overrides: it.overrides}
			}
			known[variable] = merger.Fields(ctx, variable, at)
		}
		return known[variable]
	}}
}

// withoutOverwritten takes the fields that are in none of a part's templates out of an explanation. It returns a
// sentence for each place where one was overwritten.
func (r *run) withoutOverwritten(d *definition.Definition, explained *Explained, items []item) (sentences []string) {
	var writes []*Write
	for _, it := range items {
		for _, write := range r.patches[r.keyOf(it)].writes {
			if write.Value.Name != d.Name {
				continue
			}
			writes = append(writes, write)
			if write.overwrittenBy != "" {
				sentences = append(sentences, fmt.Sprintf("%s%s is overwritten in %s by %s", explained.Name, write.Field, write.Destination, write.overwrittenBy))
			}
		}
	}
	explained.Fields = slices.DeleteFunc(explained.Fields, func(f resolve.Field) bool {
		own := slices.DeleteFunc(slices.Clone(writes), func(write *Write) bool { return !f.IsAt(write.Field) })
		return len(own) > 0 && !slices.ContainsFunc(own, func(write *Write) bool { return write.overwrittenBy == "" })
	})
	return slices.Compact(sentences)
}
