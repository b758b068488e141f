package engine

import (
	"fmt"
	"slices"

	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/values"
)

// Enforcement follows what the enforced values of the packs' variables write to one template.
type Enforcement struct {
	written []written
	skipped []string
}

type written struct {
	values.Enforced
	destination string
	holds       func(*document.Document) bool
	// overwrittenBy is empty while the template has what was written.
	overwrittenBy string
}

// Wrote records that an enforced field was written to a destination. holds must be true once all packs have run.
func (e *Enforcement) Wrote(field values.Enforced, destination string, holds func(*document.Document) bool) {
	// A pack may write a field with its parent, and then again in another form.
	e.written = slices.DeleteFunc(e.written, func(w written) bool {
		return w.Origin == field.Origin && w.By == field.By && w.destination == destination
	})
	e.written = append(e.written, written{Enforced: field, destination: destination, holds: holds})
}

// Skip records why an enforced field was not written.
func (e *Enforcement) Skip(field values.Enforced, reason string) {
	e.skipped = append(e.skipped, fmt.Sprintf("%s (enforced by %s) is skipped: %s", field.Origin, field.By, reason))
}

// check notes what a mutator has overwritten, or put back. blame names what has overwritten a field.
func (e *Enforcement) check(doc *document.Document, blame func(*written) string) {
	for i := range e.written {
		if w := &e.written[i]; w.holds(doc) {
			w.overwrittenBy = ""
		} else if w.overwrittenBy == "" {
			w.overwrittenBy = blame(w)
		}
	}
}

// builtinRun is one call of a mutator that applies several built-in variables at once.
type builtinRun struct {
	mutator Mutator
	input   Input
	// before is the template as the mutator got it.
	before *document.Document
}

// find names the variable that makes a change, by applying each on its own. The value is nil if no single one does.
func (b builtinRun) find(isChanged func(*document.Document) bool) (name string, value *values.Value) {
	for _, v := range b.input.Values {
		doc := b.before.Copy()
		alone := b.input
		alone.Values = []*values.Value{v}
		b.mutator.Mutate(doc, alone)
		doc.Commit()
		if isChanged(doc) {
			return "the variable " + v.Origin.String(), v
		}
	}
	return "a built-in variable", nil
}

func (e *Enforcement) problems() []values.Problem {
	var problems []values.Problem
	for _, w := range e.written {
		if w.overwrittenBy != "" {
			problems = append(problems, values.Problem{Origin: w.Origin, Detail: fmt.Sprintf(
				"is enforced by %s, and %s overwrites it in %s; remove that, or make it write the same value", w.By, w.overwrittenBy, w.destination)})
		}
	}
	return problems
}
