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
	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/layer"
	"capivara.dev/capivara/variables/internal/pack"
)

// checkValues checks the values of a class's packs against its variables, whichever Clusters they select.
//
// A VariablePack may have a value for a variable of a pack that this class does not use, which is skipped. A name that
// no pack has is a mistake.
func (p *Packs) checkValues(ctx context.Context, s *Settings) error {
	catalogue, layers := s.parsed.Catalogue, s.parsed.Layers
	return s.checkLayers(ctx, func(l *layer.Layer) []error {
		d, err := catalogue.Find(l.Variable)
		switch {
		case err == nil:
			return append(l.CheckSet(ctx, d), layers.CheckInputs(l, catalogue)...)
		case l.Pack != "" && slices.Contains(p.installedVariables(ctx), l.Variable):
			return nil
		}
		return []error{err}
	})
}

// checkComputedFields checks types. It costs too much for each GeneratePatches call, which validates the results instead.
func (s *Settings) checkComputedFields(ctx context.Context) error {
	return s.checkLayers(ctx, func(l *layer.Layer) []error {
		if d, err := s.parsed.Catalogue.Find(l.Variable); err == nil {
			return l.CheckCompute(d, s.parsed.Catalogue)
		}
		return nil
	})
}

func (s *Settings) checkLayers(ctx context.Context, check func(*layer.Layer) []error) error {
	var errs []error
	for _, compiled := range s.packs {
		errs = append(errs, compiled.CheckLayers(ctx, check))
	}
	return errors.Join(errs...)
}

// checkValuesAlone checks a pack's values with no class. own has the pack's variables. Several packs may define a
// variable with one name, such as two versions of a pack, and it is then enough that the value fits one of them.
func (p *Packs) checkValuesAlone(ctx context.Context, compiled *pack.Pack, own definition.Catalogue) error {
	catalogue := slices.Concat(own, slices.DeleteFunc(slices.Clone(builtins), func(d *definition.Definition) bool {
		return slices.Contains(own.Names(nil), d.Name)
	}))
	layers, derived := layer.NewSet(compiled.Layers), map[*v1alpha1.VariablePack]definition.Catalogue{}
	return compiled.CheckLayers(ctx, func(l *layer.Layer) []error {
		check := func(d *definition.Definition) []error {
			return slices.Concat(l.CheckSet(ctx, d), l.CheckCompute(d, catalogue), layers.CheckInputs(l, catalogue), layers.CheckEnforced(l, d))
		}
		var first []error
		if d, err := catalogue.Find(l.Variable); err == nil {
			// A class that uses the pack cannot have another variable with the name of one of its own.
			if first = check(d); len(first) == 0 || d.FromPack {
				return first
			}
		}
		for _, d := range p.installedDefinitions(ctx, l.Variable, derived) {
			errs := check(d)
			if len(errs) == 0 {
				return nil
			} else if first == nil {
				first = errs
			}
		}
		if first == nil {
			nearest := suggest.Nearest(l.Variable, append(catalogue.Names(nil), p.installedVariables(ctx)...))
			return []error{fmt.Errorf("there is no variable %q, built in or in a valid pack; did you mean %q?", l.Variable, nearest)}
		}
		return first
	})
}

// installedDefinitions returns the variables with a name from all packs that compile, in the order of the packs' names.
// It keeps each pack's variables in derived.
func (p *Packs) installedDefinitions(ctx context.Context, name string, derived map[*v1alpha1.VariablePack]definition.Catalogue) definition.Catalogue {
	installed, _ := p.orDefault().source.Packs(ctx)
	var found definition.Catalogue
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
		if d, err := derived[object].Find(name); err == nil {
			found = append(found, d)
		}
	}
	return found
}
