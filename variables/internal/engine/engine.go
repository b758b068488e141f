// Package engine turns a Cluster's values into patches. It runs the mutators that match each distinct template, and
// writes one patch for it. It knows no variable and no kind of template by name.
package engine

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/settings"
	"capivara.dev/capivara/variables/internal/values"
)

// Run validates a Cluster's values and runs the mutators, in their order, on its templates. It calls reserve with the
// size of each patch and each merged value, and stops if that fails or ctx ends.
// Any other error is a [*values.Error] with all that one step has found wrong.
func Run(ctx context.Context, s *settings.Settings, mutators []Mutator, topology Topology, reserve func(bytes int) error) (Result, error) {
	r := &run{
		Topology: topology, ctx: ctx, settings: s, mutators: mutators, reserve: reserve,
		patches: map[patchKey]*patch{}, documents: map[patchKey]*document.Document{}, valueIDs: map[*values.Value]int{},
	}
	for _, step := range []func(){
		// Find the mutators of each template, and so the variables that have an effect on it.
		r.selectMutators,
		// Validate each value of the Cluster, and each override, on its own.
		r.checkGivenValues,
		// Merge them with those of the class and the packs into the values in effect.
		r.resolveValues,
		// Run the mutators, and make one patch for each template.
		r.patchTemplates,
		// Refuse a value that another has overwritten in every template.
		r.checkDisplacedWrites,
		// Refuse a patch that depends on its own template's name, and so would roll machines without end.
		r.checkGeneratedNames,
		// Say what was skipped, and explain the values if the caller asks for that.
		r.describe,
	} {
		step()
		// The context comes first, since a value that was not validated to the end is not at fault.
		if err := cmp.Or(ctx.Err(), r.err, r.problems.Err()); err != nil {
			return Result{}, err
		}
	}
	return r.result, nil
}

// run holds the work of one request. Nothing in it outlives the call.
type run struct {
	Topology
	ctx      context.Context
	settings *settings.Settings
	mutators []Mutator
	reserve  func(bytes int) error

	items []item
	// selections are the distinct ones of the items.
	selections []*Selection
	resolver   *values.Resolver
	// values are those in effect for the whole Cluster.
	values values.Values

	patches map[patchKey]*patch
	// documents are the distinct templates, unchanged. Their keys have only the selection and the spec.
	documents map[patchKey]*document.Document
	// valueIDs number the distinct values of the items, which keeps a patchKey short.
	valueIDs map[*values.Value]int
	// These are computed on first use. clusterBuiltins is builtin.cluster, decoded.
	clusterBuiltins any
	controlPlane    func() *ControlPlane
	templateSecrets sets.Set[string]

	result Result
	// err is a failure that is not the fault of a value.
	err                error
	problems, warnings values.Report
	// unwritten has the enforced fields that an expression kept from a template.
	unwritten values.Report
}

// item is a template with its mutators and its values.
type item struct {
	*Template
	selection *Selection
	at        values.Place
	// values are those in effect that differ from the whole Cluster's.
	values values.Values
}

// valueFor returns a variable's value in effect for a template, or nil.
func (r *run) valueFor(it item, name string) *values.Value {
	return cmp.Or(it.values[name], r.values[name])
}

// report records the problems and warnings of a template. Those of the zero item are the whole Cluster's.
func (r *run) report(it item, problems []values.Problem) {
	for _, problem := range problems {
		if problem.Warning {
			r.warnings.Add(it.place(), problem)
		} else {
			r.problems.Add(it.place(), problem)
		}
	}
}

func (r *run) describe() {
	r.result.Skipped = append(r.result.Skipped, r.unwritten.Messages()...)
	slices.Sort(r.result.Skipped)
	if r.WarnOfOverrides {
		r.warnOfOverrides()
	}
	if r.Explain {
		r.result.Explanation = r.explain()
	}
	r.result.Warnings = r.warnings.Messages()
}
