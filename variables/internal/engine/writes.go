package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/document"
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
	// IsOnlyEnabled is true if the value only turned on a patch, whose author chose what to write.
	IsOnlyEnabled bool
	// Path names the place in the template's spec in the form of Field, and Destination names that in a message.
	Path, Destination string
	// Holds reports whether a template's spec has what was written.
	Holds func(spec any) bool
	// IsReplaced reports whether a spec certainly has something else in its place.
	IsReplaced func(spec any) bool

	writer        *Writer
	overwrittenBy string
}

// Writes follows what the packs write to one template, so that no value is lost in silence under another.
type Writes struct {
	ctx    context.Context
	target Target
	// others are the targets for which two writers are compared, to see whether the later is for fewer templates.
	others []*Selection
	// fields returns the strengths of a variable's fields.
	fields    func(variable string) *strengthIndex
	strengths map[variableField]strength

	all []*Write
	// displaced are those that are lost unless another template keeps their values.
	displaced []displacedWrite
	// bytes is the size of all that was reserved.
	bytes int
}

type displacedWrite struct {
	*Write
	fix string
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
	later := sync.OnceValue(func() *step { return w.stepOf(writer, writes) })
	for _, earlier := range w.all {
		if earlier.overwrittenBy != "" || earlier.Holds(spec) {
			continue
		}
		earlier.overwrittenBy = writer.Name
		if w.ctx.Err() != nil {
			return nil
		}
		if fix, unlessKept := w.objection(earlier, later()); unlessKept {
			w.displaced = append(w.displaced, displacedWrite{earlier, fix})
		} else if fix != "" {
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
		if w.ctx.Err() != nil {
			return nil
		}
		name, culprit := applied.find(isReplaced)
		earlier.overwrittenBy = name
		lost, winner := w.strengthOf(earlier), byDefault
		if culprit != nil {
			winner, _ = w.fields(culprit.Name).overlapping("")
		}
		if lost >= byCluster && (winner < lost || winner == lost && !earlier.IsOnlyEnabled) {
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

// step is all that one writer has written to a template.
type step struct {
	*Writer
	paths   *strengthIndex
	sources map[variableField]bool
}

func (w *Writes) stepOf(writer *Writer, writes []*Write) *step {
	s := &step{Writer: writer, paths: newStrengthIndex(), sources: map[variableField]bool{}}
	for _, write := range writes {
		s.paths.add(write.Path, w.strengthOf(write))
		s.sources[write.source()] = true
	}
	return s
}

// repeats is true where a pack writes a field with its parent, and then again in another form.
func (s *step) repeats(earlier *Write) bool {
	return slices.ContainsFunc(withParents(earlier.Field), func(field string) bool { return s.sources[variableField{earlier.Value.Name, field}] })
}

// objection returns what the user must do if a step may not overwrite an earlier value, and otherwise "".
// With unlessKept, it may if another template keeps that value.
func (w *Writes) objection(earlier *Write, later *step) (fix string, unlessKept bool) {
	lost := w.strengthOf(earlier)
	switch {
	case lost == byDefault, slices.Contains(later.Reads, earlier.Value.Name), later.IsPatch && earlier.writer.IsPatch:
		return "", false
	case lost == byEnforcing && !earlier.writer.IsPatch:
		// Enforcement reports that.
		return "", false
	case later.IsPatch && lost >= byCluster:
		return "remove the value, or put that pack first in the class", false
	case later.IsPatch, later.repeats(earlier):
		return "", false
	}
	winner, isReplaced := later.paths.overlapping(earlier.Path)
	if !isReplaced {
		winner, _ = later.paths.overlapping("")
	}
	isNarrower := isReplaced && lost != byOverride && w.isNarrower(later.Writer, earlier.writer)
	unlessKept = isNarrower && lost != byEnforcing
	switch {
	case winner > lost, winner == lost && (isNarrower || isReplaced && (later.IsConditional || earlier.IsOnlyEnabled)):
		return "", false
	case winner == byDefault:
		return "that variable has its default, so give it this value too", unlessKept
	}
	return "remove one of the two, or make them agree", unlessKept
}

// checkKept reports each value that gave way to a weaker one for fewer templates, and that no template has in the end.
func (r *run) checkKept() {
	type value struct {
		variableField
		strength
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(r.patches)), func(p patch) bool { return len(p.writes.displaced) > 0 }) {
		return
	}
	kept := map[value]bool{}
	for _, p := range r.patches {
		for _, write := range p.writes.all {
			if write.overwrittenBy == "" {
				kept[value{write.source(), p.writes.strengthOf(write)}] = true
			}
		}
	}
	for _, it := range r.items {
		writes := r.patches[r.keyOf(it)].writes
		for _, d := range writes.displaced {
			if !kept[value{d.source(), writes.strengthOf(d.Write)}] {
				r.report.Add(it.place(), d.lost(d.fix))
			}
		}
	}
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
	known := map[string]*strengthIndex{}
	return &Writes{ctx: ctx, target: it.selection.Target, others: r.selections, strengths: map[variableField]strength{}, fields: func(variable string) *strengthIndex {
		if known[variable] == nil {
			merger, at := r.merger, it.given
			if merger == nil {
				merger, at = r.resolver.NewMerger(r.values, nil, nil), resolve.Place{Overrides: it.overrides}
			}
			known[variable] = indexFields(merger.Fields(ctx, variable, at))
		}
		return known[variable]
	}}
}

// withoutOverwritten takes the fields that are in none of a part's templates out of an explanation. It returns a
// sentence for each place where one was overwritten.
func (r *run) withoutOverwritten(d *definition.Definition, explained *Explained, items []item) (sentences []string) {
	// isKept has each field that was written.
	isKept := map[string]bool{}
	for _, it := range items {
		for _, write := range r.patches[r.keyOf(it)].writes.all {
			if write.Value.Name != d.Name {
				continue
			}
			isKept[write.Field] = isKept[write.Field] || write.overwrittenBy == ""
			if write.overwrittenBy != "" {
				sentences = append(sentences, fmt.Sprintf("%s%s is overwritten in %s by %s", explained.Name, write.Field, write.Destination, write.overwrittenBy))
			}
		}
	}
	explained.Fields = slices.DeleteFunc(explained.Fields, func(f resolve.Field) bool {
		var isOverwritten bool
		for _, name := range withParents(f.Name) {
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
