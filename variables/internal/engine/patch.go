package engine

import (
	"slices"
	"strconv"

	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/values"
)

// patchKey is all that a patch depends on within one request.
type patchKey struct {
	selection                                    *Selection
	spec, kubernetesVersion, builtins, overrides string
}

type patch struct {
	json     []byte
	problems []values.Problem
	skipped  []string
	writes   Writes
	err      error
}

// noPatch is that of a template without mutators.
var noPatch = &patch{}

// patchTemplates makes the patch of each template, and stops if there is no room for it.
func (r *run) patchTemplates() {
	r.result.Patches = make([][]byte, len(r.items))
	for i, it := range r.items {
		if r.ctx.Err() != nil || r.err != nil {
			return
		}
		p := r.patchOf(it)
		if p.err != nil {
			r.problems.AddMessage(it.place(), p.err.Error())
		} else {
			r.report(it, p.problems)
		}
		for _, sentence := range p.skipped {
			r.unwritten.AddMessage(it.place(), sentence)
		}
		if len(p.json) > 0 && r.reserve != nil {
			r.err = r.reserve(len(p.json))
		}
		r.result.Patches[i] = p.json
	}
}

// patchOf runs the mutators once for all templates that have the same key.
func (r *run) patchOf(it item) *patch {
	if len(it.selection.mutators) == 0 {
		return noPatch
	}
	key := r.keyOf(it)
	p, done := r.patches[key]
	if !done {
		source := patchKey{selection: key.selection, spec: key.spec}
		if r.documents[source] == nil {
			r.documents[source] = document.New(key.spec, it.selection.WholeSpec)
		}
		p = r.mutate(it, r.documents[source].Copy())
		r.patches[key] = p
	}
	return p
}

// keyOf only finds the template's spec. Most templates of a large Cluster repeat another, and are never decoded.
func (r *run) keyOf(it item) patchKey {
	key := patchKey{selection: it.selection, spec: document.Source(it.Object, it.selection.WholeSpec), builtins: it.ownBuiltins(it.selection.Builtins)}
	if it.selection.KubernetesVersion {
		key.kubernetesVersion = it.KubernetesVersion
	}
	for _, name := range it.selection.Variables {
		if v := it.values[name]; v != nil {
			if r.valueIDs[v] == 0 {
				r.valueIDs[v] = len(r.valueIDs) + 1
			}
			key.overrides += strconv.Itoa(r.valueIDs[v]) + " "
		}
	}
	return key
}

// mutate runs a template's mutators in their order, until one fails.
func (r *run) mutate(it item, doc *document.Document) *patch {
	p := &patch{writes: Writes{run: r, item: it, fields: map[string]*precedenceIndex{}, precedences: map[variableField]values.Precedence{}}}
	var enforcement Enforcement
	surroundings := &Surroundings{run: r, item: it, doc: doc}
	for _, m := range it.selection.mutators {
		in := r.inputOf(it, m.Reads)
		in.Surroundings = surroundings
		in.Enforcement = &enforcement
		in.Writes = &p.writes
		before := *doc
		p.problems = append(p.problems, m.Mutate(doc, in)...)
		doc.Fail(r.ctx.Err())
		if p.isRefused() || doc.Failed() {
			break
		}
		doc.Commit()
		if m.Name != "" {
			enforcement.check(doc, func(*written) string { return m.Name })
			continue
		}
		applied := builtinRun{mutator: m, input: in, before: &before}
		enforcement.check(doc, func(w *written) string {
			name, _ := applied.find(func(doc *document.Document) bool { return !w.holds(doc) })
			return name
		})
		p.problems = append(p.problems, p.writes.checkBuiltins(doc, applied)...)
	}
	if !p.isRefused() {
		p.problems = append(p.problems, enforcement.problems()...)
		p.skipped = enforcement.skipped
	}
	p.json, p.err = doc.Patch()
	return p
}

func (p *patch) isRefused() bool {
	return slices.ContainsFunc(p.problems, func(problem values.Problem) bool { return !problem.Warning })
}

func (r *run) inputOf(it item, reads Reads) Input {
	in := Input{Target: it.selection.Target, Network: r.Network, Context: r.ctx}
	if reads.KubernetesVersion {
		in.KubernetesVersion = it.KubernetesVersion
	}
	if len(reads.Builtins) > 0 {
		in.Builtins = r.builtinsFor(it.Template, reads.Builtins)
	}
	for _, name := range reads.Variables {
		if v := r.valueFor(it, variableOf(name)); v != nil {
			in.Values = append(in.Values, v)
		}
	}
	return in
}
