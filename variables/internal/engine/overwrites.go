package engine

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/values"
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

// Writes follows what the packs write to one template, so that no value is lost in silence under another.
type Writes struct {
	run  *run
	item item
	// These keep what [Writes.fieldsOf] and [Writes.precedenceOf] have found.
	fields      map[string]*precedenceIndex
	precedences map[variableField]values.Precedence

	all []*Write
	// displaced are those that are lost unless another template keeps their values.
	displaced []displacedWrite
	// bytes is the size of all that was reserved.
	bytes int
}

type displacedWrite struct {
	*Write
	remedy string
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

// Add takes what a writer has written, and commits the document. It returns a problem for each earlier value that is
// now gone, unless the later one is meant to take its place.
func (w *Writes) Add(writer *Writer, writes []*Write, doc *document.Document) []values.Problem {
	doc.Commit()
	spec := document.Read[any](doc, nil)
	var problems []values.Problem
	later := sync.OnceValue(func() *overwriter { return w.newOverwriter(writer, writes) })
	for _, earlier := range w.all {
		if earlier.overwrittenBy != "" || earlier.isIn(spec) {
			continue
		}
		earlier.overwrittenBy = writer.Name
		if w.run.ctx.Err() != nil {
			return nil
		}
		if remedy, unlessKept := w.checkOverwrite(earlier, later()); unlessKept {
			w.displaced = append(w.displaced, displacedWrite{earlier, remedy})
		} else if remedy != "" {
			problems = append(problems, earlier.lost(remedy))
		}
	}
	for _, write := range writes {
		// A patch may have removed again what it added.
		if write.isIn(spec) {
			write.writer = writer
			w.all = append(w.all, write)
		}
	}
	return problems
}

// checkBuiltins returns a problem for each of the Cluster's values that a built-in variable has replaced, unless that
// comes from a stronger layer.
func (w *Writes) checkBuiltins(doc *document.Document, applied builtinRun) []values.Problem {
	var problems []values.Problem
	for _, earlier := range w.all {
		isReplaced := func(doc *document.Document) bool { return earlier.isReplaced(document.Read[any](doc, nil)) }
		if earlier.overwrittenBy != "" || !isReplaced(doc) {
			continue
		}
		if w.run.ctx.Err() != nil {
			return nil
		}
		name, culprit := applied.find(isReplaced)
		earlier.overwrittenBy = name
		lost := w.precedenceOf(earlier)
		winner := values.OfDefault
		if culprit != nil {
			winner, _ = w.fieldsOf(culprit.Name).overlapping(nil)
		}
		if lost >= values.OfCluster && (winner < lost || winner == lost && !earlier.IsOnlyEnabled) {
			problems = append(problems, earlier.lost("remove one of the two, or make them agree"))
		}
	}
	return problems
}

func (w *Write) lost(remedy string) values.Problem {
	origin := w.Value.Origin.WithField(w.Field.Suffix())
	return values.Problem{Origin: origin, Detail: fmt.Sprintf("would be lost, because %s overwrites it in %s; %s", w.overwrittenBy, w.destination(), remedy)}
}

// overwriter is a writer that has overwritten an earlier value, with all that it has written to the template.
type overwriter struct {
	*Writer
	paths   *precedenceIndex
	sources map[variableField]bool
}

func (w *Writes) newOverwriter(writer *Writer, writes []*Write) *overwriter {
	o := &overwriter{Writer: writer, paths: newPrecedenceIndex(), sources: map[variableField]bool{}}
	for _, write := range writes {
		o.paths.add(write.Path, w.precedenceOf(write))
		o.sources[write.source()] = true
	}
	return o
}

// repeats is true where a pack writes a field with its parent, and then again in another form.
func (o *overwriter) repeats(earlier *Write) bool {
	return slices.ContainsFunc(withParents(earlier.Field), func(field string) bool { return o.sources[variableField{earlier.Value.Name, field}] })
}

// checkOverwrite returns what the user must do if a later writer may not overwrite an earlier value, and otherwise "".
// With unlessKept, it may if another template keeps that value.
func (w *Writes) checkOverwrite(earlier *Write, later *overwriter) (remedy string, unlessKept bool) {
	lost := w.precedenceOf(earlier)
	switch {
	case lost == values.OfDefault, slices.Contains(later.Reads, earlier.Value.Name), later.IsPatch && earlier.writer.IsPatch:
		return "", false
	case lost == values.OfEnforced && !earlier.writer.IsPatch:
		// Enforcement reports that.
		return "", false
	case later.IsPatch && lost >= values.OfCluster:
		return "remove the value, or put that pack first in the class", false
	case later.IsPatch, later.repeats(earlier):
		return "", false
	}
	winner, isReplaced := later.paths.overlapping(earlier.Path)
	if !isReplaced {
		winner, _ = later.paths.overlapping(nil)
	}
	isNarrower := isReplaced && lost != values.OfOverride && w.isNarrower(later.Writer, earlier.writer)
	unlessKept = isNarrower && lost != values.OfEnforced
	switch {
	case winner > lost, winner == lost && (isNarrower || isReplaced && (later.IsConditional || earlier.IsOnlyEnabled)):
		return "", false
	case winner == values.OfDefault:
		return "that variable has its default, so give it this value too", unlessKept
	}
	return "remove one of the two, or make them agree", unlessKept
}

// checkDisplacedWrites reports each value that gave way to a weaker one for fewer templates, and that no template has in the end.
func (r *run) checkDisplacedWrites() {
	type value struct {
		variableField
		values.Precedence
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(r.patches)), func(p *patch) bool { return len(p.writes.displaced) > 0 }) {
		return
	}
	kept := map[value]bool{}
	for _, p := range r.patches {
		for _, write := range p.writes.all {
			if write.overwrittenBy == "" {
				kept[value{write.source(), p.writes.precedenceOf(write)}] = true
			}
		}
	}
	for _, it := range r.items {
		writes := &r.patchOf(it).writes
		for _, d := range writes.displaced {
			if !kept[value{d.source(), writes.precedenceOf(d.Write)}] {
				r.problems.Add(it.place(), d.lost(d.remedy))
			}
		}
	}
}

// isNarrower reports whether the later writer leaves some template to the earlier, as a size for workers leaves the control plane.
func (w *Writes) isNarrower(later, earlier *Writer) bool {
	kind := w.item.selection.GroupVersionKind
	targets := []Target{{GroupVersionKind: kind, Role: RoleControlPlane}, {GroupVersionKind: kind, Role: RoleMachineDeployment}}
	for _, s := range w.run.selections {
		targets = append(targets, s.Target)
	}
	return slices.ContainsFunc(targets, func(t Target) bool { return earlier.Matches(t) && !later.Matches(t) })
}
