package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/resolve"
	"capivara.dev/capivara/variables/internal/settings"
)

// addComputedFrom adds the packs' variables that those of the selection are computed from, since they have an effect too.
func (s *Selection) addComputedFrom(given *settings.Settings) {
	var inputs []string
	for _, d := range given.Catalogue {
		if len(given.Layers[d.Name]) > 0 && (s.ReadsVariable(d.Name) || d.Scope == definition.ScopeCluster && s.Role == RoleInfrastructure) {
			inputs = append(inputs, given.Layers.Inputs(d.Name)...)
		}
	}
	if len(inputs) > 0 {
		inputs = given.Catalogue.Names(func(d *definition.Definition) bool { return d.FromPack && slices.Contains(inputs, d.Name) })
		s.onlyInputs = slices.DeleteFunc(slices.Clone(inputs), s.ReadsVariable)
		s.fields, s.Variables = append(s.fields, inputs...), slices.Compact(slices.Sorted(slices.Values(append(s.Variables, inputs...))))
	}
}

// mergeLayers replaces the values that the Cluster and the class give with the merged ones, and reports what is wrong
// with those. It leaves alone each variable that has a single layer by design. Its error is that of
// reserve or ctx.
func (r *run) mergeLayers(ctx context.Context, s *settings.Settings, reserve func(bytes int) error) error {
	r.merger = r.resolver.NewMerger(r.values, builtinsIn(r.Values), func(name string) definition.Usage {
		usage := usageIn(r.selections, name)
		usage.HasMachines = r.HasMachines
		return usage
	})
	r.merger.Reserve = reserve
	var layered, varying definition.Catalogue
	for _, d := range s.Catalogue {
		// Any built-in variable may have a field that can undo an enforced one.
		if !s.IsLayered(d) && (d.FromPack || !r.merger.Enforces()) {
			continue
		}
		layered = append(layered, d)
		delete(r.values, d.Name)
		if r.merger.VariesByPlace(d) {
			varying = append(varying, d)
			if !usageIn(r.selections, d.Name).Read {
				r.merger.SkipUnread(d.Name)
			}
		} else if v := r.merger.InEffect(ctx, d.Name, resolve.Place{}); r.checkMerged("", v) {
			r.values[d.Name] = v
		}
	}
	for _, v := range r.values {
		if v.ValidateWith != nil && len(s.Layers) > 0 {
			r.report.Add("", v.FieldProblems(v.ValidateWith(v, r.values))...)
		}
	}
	for i := range r.items {
		it := &r.items[i]
		it.given = resolve.Place{Overrides: it.overrides, Version: it.KubernetesVersion}
		if len(r.merger.Builtins) > 0 {
			it.given.BuiltinsField, it.given.Builtins = it.Role.BuiltinField(), it.ownBuiltins(r.merger.Builtins)
		}
		if len(it.overrides) > 0 || len(varying) > 0 {
			it.overrides = r.mergeOverrides(ctx, *it, layered, varying)
		}
		if r.merger.Enforces() && it.Role != RoleInfrastructure && !it.Machine && !it.selection.Skipped {
			labels := gjson.GetBytes(builtinsIn(it.Overrides), it.Role.BuiltinField()+".metadata.labels")
			r.report.Add(it.place(), r.merger.CheckCluster(ctx, it.given, labels.Raw)...)
		}
	}
	r.skipped = append(r.skipped, r.merger.Skipped()...)
	return r.merger.Err
}

// mergeOverrides returns the values of one template that differ from those of the whole Cluster.
func (r *run) mergeOverrides(ctx context.Context, it item, layered, varying definition.Catalogue) definition.Values {
	values := definition.Values{}
	maps.Copy(values, it.overrides)
	for _, d := range layered {
		differs := it.overrides[d.Name] != nil
		if slices.Contains(varying, d) {
			// An expression may read what only some templates have, such as builtin.machineDeployment.
			differs = it.selection.ReadsVariable(d.Name)
		}
		delete(values, d.Name)
		if !differs {
			continue
		}
		if v := r.merger.InEffect(ctx, d.Name, it.given); r.checkMerged(it.place(), v) {
			values[d.Name] = v
		}
	}
	return values
}

// checkMerged reports what is wrong with a merged value, and returns false if there is no value to apply.
func (r *run) checkMerged(place string, v *definition.Value) bool {
	if v == nil {
		return false
	}
	problems := v.Problems
	if len(problems) == 0 {
		problems = r.resolver.CheckSecrets(v)
	}
	r.report.Add(place, problems...)
	return len(problems) == 0
}
