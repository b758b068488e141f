package engine

import (
	"slices"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/settings"
)

// checkClusterValues reports each value that is not valid, that the class's limits forbid, or that would have no effect.
func (r *run) checkClusterValues(s *settings.Settings) {
	for name, v := range r.values {
		if len(v.Problems) > 0 {
			r.report.Add("", v.Problems...)
			delete(r.values, name)
			continue
		}
		usage := usageIn(r.selections, name)
		usage.HasMachines = r.HasMachines
		for _, problem := range v.Unused(v, usage) {
			r.reportUnused(v, problem)
			if problem.Field == "" && !v.FromPack {
				delete(r.values, name)
			}
		}
	}
	for _, v := range r.values {
		r.report.Add("", r.resolver.CheckSecrets(v)...)
		// Where packs give values, mergeLayers does this with the merged ones.
		if v.ValidateWith != nil && len(s.Layers) == 0 {
			r.report.Add("", v.FieldProblems(v.ValidateWith(v, r.values))...)
		}
	}
}

// usageIn says how the mutators of some templates read a variable.
func usageIn(selections []*Selection, name string) definition.Usage {
	usage := definition.Usage{Templates: templatesOf(selections), Reads: func(path string) bool {
		return slices.ContainsFunc(selections, func(s *Selection) bool { return s.readsField(path) })
	}}
	for _, s := range selections {
		if s.ReadsVariable(name) {
			usage.Read, usage.ReadForControlPlane = true, usage.ReadForControlPlane || s.Role == RoleControlPlane
		}
	}
	return usage
}

// reportUnused refuses a Cluster's own value. One from the settings may be meant for other classes, and one of a pack's
// variable for templates that the Cluster will have later, so those are not errors.
func (r *run) reportUnused(v *definition.Value, problem definition.Problem) {
	switch {
	case v.FromSettings:
		r.skipped = append(r.skipped, problem.String()+" is skipped: it "+problem.Detail)
	case problem.Warning:
		r.warnings.Add("", problem)
	default:
		problem.Detail += "; remove it from the Cluster"
		r.report.Add("", problem)
	}
}

// checkOverrides is like checkClusterValues. An override comes with each template of its pool, and any of them may read it.
func (r *run) checkOverrides() {
	type owner struct {
		role Role
		pool string
	}
	selections := map[owner][]*Selection{}
	for _, it := range r.items {
		if len(it.overrides) > 0 {
			selections[owner{it.Role, it.Pool}] = append(selections[owner{it.Role, it.Pool}], it.selection)
		}
	}
	for _, it := range r.items {
		for _, v := range it.overrides {
			r.checkOverride(it, v, selections[owner{it.Role, it.Pool}])
		}
	}
}

func (r *run) checkOverride(it item, v *definition.Value, selections []*Selection) {
	add := func(report *definition.Report, problems []definition.Problem) {
		if len(problems) > 0 {
			report.Add(it.place(), problems...)
		}
	}
	if len(v.Problems) > 0 {
		add(&r.report, v.Problems)
		return
	}
	add(&r.report, r.resolver.CheckSecrets(v))
	usage := usageIn(selections, v.Name)
	usage.Override, usage.OnPool, usage.Skipped = true, it.Role.IsPool(), it.selection.Skipped
	switch {
	case v.Scope == definition.ScopeCluster:
		add(&r.report, v.Problem("has one value for the whole Cluster; move the override to spec.topology.variables"))
	case v.Scope == definition.ScopeControlPlane && it.Role != RoleControlPlane:
		add(&r.report, v.Problem("applies to the control plane only; move the override to spec.topology.variables"))
	case v.FromPack:
		if inherited := r.values[v.Name]; inherited != nil {
			usage.Inherited = inherited.Plain
		}
		for _, problem := range v.Unused(v, usage) {
			if problem.Warning {
				r.warnings.Add(it.place(), problem)
			} else {
				problem.Detail += "; remove the override, or move it to spec.topology.variables"
				r.report.Add(it.place(), problem)
			}
		}
	default:
		add(&r.report, v.Unused(v, usage))
	}
}
