package variables

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/suggest"
	"capivara.dev/capivara/variables/internal/pack"
	"capivara.dev/capivara/variables/internal/values"
)

// checkValues checks the values of a class's packs against its variables, whichever Clusters they select.
//
// A VariablePack may have a value for a variable of a pack that this class does not use, which is skipped. A name that
// no pack has is a mistake.
func (p *Packs) checkValues(ctx context.Context, s *Settings) error {
	catalogue := s.parsed.Catalogue
	return s.checkEachValue(ctx, func(v *values.PackValue) []error {
		d, err := catalogue.Find(v.Variable)
		switch {
		case err == nil:
			return append(v.CheckSet(ctx, d), s.parsed.PackValues.CheckInputs(v, catalogue)...)
		case v.Pack != "" && slices.Contains(p.installedVariables(ctx), v.Variable):
			return nil
		}
		return []error{err}
	})
}

// checkComputedFields checks types. It costs too much for each GeneratePatches call, which validates the results instead.
func (s *Settings) checkComputedFields(ctx context.Context) error {
	return s.checkEachValue(ctx, func(v *values.PackValue) []error {
		if d := s.parsed.Catalogue.Get(v.Variable); d != nil {
			return v.CheckCompute(d, s.parsed.Catalogue)
		}
		return nil
	})
}

func (s *Settings) checkEachValue(ctx context.Context, check func(*values.PackValue) []error) error {
	var errs []error
	for _, compiled := range s.packs {
		errs = append(errs, compiled.CheckValues(ctx, check))
	}
	return errors.Join(errs...)
}

// checkValuesAlone checks a pack's values with no class. own has the pack's variables. Several packs may define a
// variable with one name, such as two versions of a pack, and it is then enough that the value fits one of them.
func (p *Packs) checkValuesAlone(ctx context.Context, compiled *pack.Pack, own values.Catalogue) error {
	catalogue := slices.Concat(own, slices.DeleteFunc(slices.Clone(builtins), func(d *values.Definition) bool { return own.Get(d.Name) != nil }))
	all := values.ByVariable(compiled.Values)
	derived := map[*v1alpha1.VariablePack]values.Catalogue{}
	return compiled.CheckValues(ctx, func(v *values.PackValue) []error {
		check := func(d *values.Definition) []error {
			return slices.Concat(v.CheckSet(ctx, d), v.CheckCompute(d, catalogue), all.CheckInputs(v, catalogue), all.CheckEnforced(v, d))
		}
		var first []error
		if d := catalogue.Get(v.Variable); d != nil {
			// A class that uses the pack cannot have another variable with the name of one of its own.
			if first = check(d); len(first) == 0 || d.FromPack {
				return first
			}
		}
		for _, d := range p.installedDefinitions(ctx, v.Variable, derived) {
			errs := check(d)
			if len(errs) == 0 {
				return nil
			} else if first == nil {
				first = errs
			}
		}
		if first == nil {
			nearest := suggest.Nearest(v.Variable, append(catalogue.Names(nil), p.installedVariables(ctx)...))
			return []error{fmt.Errorf("there is no variable %q, built in or in a valid pack; did you mean %q?", v.Variable, nearest)}
		}
		return first
	})
}

// installedDefinitions returns the variables with a name from all packs that compile, in the order of the packs' names.
// It keeps each pack's variables in derived.
func (p *Packs) installedDefinitions(ctx context.Context, name string, derived map[*v1alpha1.VariablePack]values.Catalogue) values.Catalogue {
	installed, _ := p.orDefault().source.Packs(ctx)
	var found values.Catalogue
	for _, packName := range slices.Sorted(maps.Keys(installed)) {
		object := installed[packName]
		if !slices.ContainsFunc(object.Spec.Variables, func(v v1alpha1.Variable) bool { return strings.HasPrefix(v.Name+".", name+".") }) {
			continue
		}
		if compiled, err := p.compile(ctx, object); err == nil && derived[object] == nil {
			// What is wrong with that pack shows in its own condition.
			if derived[object], _, err = p.derive(ctx, compiled); err != nil {
				derived[object] = compiled.Unchecked
			}
		}
		if d := derived[object].Get(name); d != nil {
			found = append(found, d)
		}
	}
	return found
}
