// Package engine turns a Cluster's values into patches. It runs the mutators that match each distinct template, and
// writes one patch for it. It knows no variable and no kind of template by name.
package engine

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/resolve"
	"capivara.dev/capivara/variables/internal/settings"
)

// Run validates a Cluster's values and runs the mutators, in their order, on its templates. It calls reserve with the
// size of each patch and each merged value, and stops if that fails or ctx ends.
// Any other error is a [*definition.Error] with all that is wrong.
func Run(ctx context.Context, s *settings.Settings, mutators []Mutator, topology Topology, reserve func(bytes int) error) (Result, error) {
	r := &run{Topology: topology}
	result, err := r.patchAll(ctx, s, mutators, reserve)
	if err == nil {
		err = r.checkGeneratedNames(ctx, s, mutators, result.Patches)
	}
	// A value that was not validated to the end is not at fault.
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return Result{}, err
	}
	return result, nil
}

func (r *run) patchAll(ctx context.Context, s *settings.Settings, mutators []Mutator, reserve func(bytes int) error) (Result, error) {
	topology := r.Topology
	r.resolver, r.items = resolve.New(s), make([]item, 0, len(topology.Templates))
	r.patches, r.documents, r.valueIDs = map[patchKey]patch{}, map[patchKey]*document.Document{}, map[*definition.Value]int{}
	r.values = r.resolver.Cluster(ctx, topology.Values)
	r.controlPlane = sync.OnceValue(func() *ControlPlane { return r.patchedControlPlane(ctx) })
	r.catalogue, r.templateSecrets = s.Catalogue, sync.OnceValue(func() sets.Set[string] { return r.secretsInTemplates(ctx) })

	selections := map[Target]*Selection{}
	for i := range topology.Templates {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		t := &topology.Templates[i]
		target := Target{
			GroupVersionKind: schema.FromAPIVersionAndKind(gjson.GetBytes(t.Object, "apiVersion").Str, gjson.GetBytes(t.Object, "kind").Str),
			Role:             t.Role, Machine: t.Machine, WorkerClass: t.WorkerClass,
			Skipped: t.Role.IsPool() && slices.Contains(s.SkipWorkerClasses, t.WorkerClass),
		}
		if selections[target] == nil {
			selections[target] = Select(mutators, target)
			selections[target].firstTemplate = t.Object
			selections[target].addComputedFrom(s)
			r.selections = append(r.selections, selections[target])
		}
		r.items = append(r.items, item{Template: t, selection: selections[target], overrides: r.resolver.Given(ctx, t.Overrides)})
	}

	for _, key := range s.IgnoredValues {
		r.skipped = append(r.skipped, key+" is skipped: the class does not offer that variable")
	}
	r.checkClusterValues(s)
	r.checkOverrides()
	if r.report.Err() == nil && (len(s.Layers) > 0 || s.MergeOverrides || topology.Explain || topology.WarnOfOverrides) {
		if err := r.mergeLayers(ctx, s, reserve); err != nil {
			return Result{}, err
		}
	}
	r.checkControllers()
	// With a value missing, the mutators could only add confusing messages.
	if err := r.report.Err(); err != nil {
		return Result{}, err
	}

	patches := make([][]byte, len(r.items))
	for i, it := range r.items {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		patches[i] = r.patch(ctx, it)
		if len(patches[i]) == 0 || reserve == nil {
			continue
		}
		if err := reserve(len(patches[i])); err != nil {
			return Result{}, err
		}
	}
	if r.report.Err() == nil {
		r.checkKept()
	}
	if err := r.report.Err(); err != nil {
		return Result{}, err
	}
	r.skipped = append(r.skipped, r.unwritten.Messages()...)
	slices.Sort(r.skipped)
	result := Result{Patches: patches, Skipped: r.skipped}
	if topology.WarnOfOverrides {
		r.warnOfOverrides(ctx, s)
	}
	if topology.Explain {
		result.Explanation = r.explain(ctx, s)
	}
	result.Warnings = r.warnings.Messages()
	return result, nil
}

// run holds the work of one request. Nothing in it outlives the call.
type run struct {
	Topology
	catalogue definition.Catalogue
	resolver  *resolve.Resolver
	// merger is nil if no value has several layers, and nothing is to be explained.
	merger *resolve.Merger
	// values are those for the whole Cluster.
	values definition.Values
	// clusterBuiltins is builtin.cluster, decoded on first use.
	clusterBuiltins any
	items           []item
	// selections are the distinct ones of the items.
	selections []*Selection
	// These are computed on first use.
	controlPlane    func() *ControlPlane
	templateSecrets func() sets.Set[string]

	patches map[patchKey]patch
	// documents are the distinct templates, unchanged. Their keys have only the selection and the spec.
	documents map[patchKey]*document.Document
	// valueIDs number the distinct overrides, which keeps a patchKey short.
	valueIDs         map[*definition.Value]int
	report, warnings definition.Report
	skipped          []string
	// unwritten has the enforced fields that an expression kept from a template.
	unwritten definition.Report
}

// item is a template with its mutators and its overrides.
type item struct {
	*Template
	selection *Selection
	// overrides are the values that differ from the whole Cluster's. Once they are merged, given has the original ones.
	overrides definition.Values
	given     resolve.Place
}

// patchKey is all that a patch depends on within one request.
type patchKey struct {
	selection                                    *Selection
	spec, kubernetesVersion, builtins, overrides string
}

type patch struct {
	json               []byte
	problems, warnings []definition.Problem
	skipped            []string
	writes             Writes
	err                error
}

func (r *run) patch(ctx context.Context, it item) []byte {
	if len(it.selection.mutators) == 0 {
		return nil
	}
	key := r.keyOf(it)
	p, done := r.patches[key]
	if !done {
		source := patchKey{selection: key.selection, spec: key.spec}
		if r.documents[source] == nil {
			r.documents[source] = document.New(key.spec, it.selection.WholeSpec)
		}
		p = r.mutate(ctx, it, r.documents[source].Copy())
		r.patches[key] = p
	}
	if p.err != nil {
		r.report.AddMessage(it.place(), p.err.Error())
	} else if len(p.problems) > 0 {
		r.report.Add(it.place(), p.problems...)
	}
	if len(p.warnings) > 0 {
		r.warnings.Add(it.place(), p.warnings...)
	}
	for _, sentence := range p.skipped {
		r.unwritten.AddMessage(it.place(), sentence)
	}
	return p.json
}

// keyOf only finds the template's spec. Most templates of a large Cluster repeat another, and are never decoded.
func (r *run) keyOf(it item) patchKey {
	key := patchKey{selection: it.selection, spec: document.Source(it.Object, it.selection.WholeSpec)}
	if len(it.selection.Builtins) > 0 {
		key.builtins = it.ownBuiltins(it.selection.Builtins)
	}
	if it.selection.KubernetesVersion {
		key.kubernetesVersion = it.KubernetesVersion
	}
	for _, name := range it.selection.Variables {
		if v := it.overrides[name]; v != nil {
			if r.valueIDs[v] == 0 {
				r.valueIDs[v] = len(r.valueIDs) + 1
			}
			key.overrides += strconv.Itoa(r.valueIDs[v]) + " "
		}
	}
	return key
}

func (r *run) mutate(ctx context.Context, it item, doc *document.Document) patch {
	var p patch
	var enforcement Enforcement
	writes := r.newWrites(ctx, it)
	for _, m := range it.selection.mutators {
		in := r.inputOf(it, m.Reads)
		in.Context, in.Enforcement, in.Writes = ctx, &enforcement, writes
		in.Surroundings = r.surroundingsOf(ctx, it, doc)
		before := *doc
		for _, problem := range m.Mutate(doc, in) {
			if problem.Warning {
				p.warnings = append(p.warnings, problem)
			} else {
				p.problems = append(p.problems, problem)
			}
		}
		doc.Fail(ctx.Err())
		if len(p.problems) > 0 || doc.Failed() {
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
		p.problems = append(p.problems, writes.checkBuiltins(doc, applied)...)
	}
	if len(p.problems) == 0 {
		p.problems, p.skipped = enforcement.problems(), enforcement.skipped
	}
	p.writes = *writes
	p.json, p.err = doc.Patch()
	return p
}

func (r *run) inputOf(it item, reads Reads) Input {
	in := Input{Target: it.selection.Target, Network: r.Network}
	if reads.KubernetesVersion {
		in.KubernetesVersion = it.KubernetesVersion
	}
	if len(reads.Builtins) > 0 {
		in.Builtins = r.builtinsFor(it.Template, reads.Builtins)
	}
	for _, name := range reads.Variables {
		if v := resolve.InEffect(variableOf(name), r.values, it.overrides); v != nil {
			in.Values = append(in.Values, v)
		}
	}
	return in
}
