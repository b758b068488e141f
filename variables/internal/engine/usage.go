package engine

import (
	"capivara.dev/capivara/variables/internal/definition"
)

// checkClusterValues reports each value that is not valid, that the class's limits forbid, or that would have no effect.
func (r *run) checkClusterValues() {
	for name, v := range r.values {
		if len(v.Problems) > 0 {
			r.report.Add("", v.Problems...)
			delete(r.values, name)
			continue
		}
		usage := definition.Usage{HasMachines: r.HasMachines}
		for _, it := range r.items {
			// The control plane is one of the first items, so a large Cluster is rarely searched to its end.
			if it.selection.ReadsVariable(name) {
				usage.Read = true
				usage.ReadForControlPlane = it.Role == RoleControlPlane
			}
			if usage.ReadForControlPlane {
				break
			}
		}
		for _, problem := range v.Unused(v, usage) {
			r.reportUnused(v, problem)
			if problem.Field == "" {
				delete(r.values, name)
			}
		}
	}
	for _, v := range r.values {
		r.report.Add("", r.resolver.CheckSecrets(v)...)
		if v.ValidateWith != nil {
			r.report.Add("", v.FieldProblems(v.ValidateWith(v, r.values))...)
		}
	}
}

// reportUnused refuses a Cluster's own value. It only skips one from the settings, which may be meant for other classes.
func (r *run) reportUnused(v *definition.Value, problem definition.Problem) {
	if v.FromSettings {
		r.skipped = append(r.skipped, problem.String()+" is skipped: it "+problem.Detail)
		return
	}
	problem.Detail += "; remove it from the Cluster"
	r.report.Add("", problem)
}

// checkOverrides is like checkClusterValues. An override comes with each template of its pool, and any of them may read it.
func (r *run) checkOverrides() {
	type override struct {
		role  Role
		pool  string
		value *definition.Value
	}
	read := map[override]bool{}
	for _, it := range r.items {
		for name, v := range it.overrides {
			if it.selection.ReadsVariable(name) {
				read[override{it.Role, it.Pool, v}] = true
			}
		}
	}
	for _, it := range r.items {
		for _, v := range it.overrides {
			problems := v.Problems
			if len(problems) == 0 {
				problems = append(overrideProblems(it, v, read[override{it.Role, it.Pool, v}]), r.resolver.CheckSecrets(v)...)
			}
			if len(problems) > 0 {
				r.report.Add(it.place(), problems...)
			}
		}
	}
}

func overrideProblems(it item, v *definition.Value, read bool) []definition.Problem {
	switch {
	case v.Scope == definition.ScopeCluster:
		return v.Problem("has one value for the whole Cluster; move the override to spec.topology.variables")
	case v.Scope == definition.ScopeControlPlane && it.Role != RoleControlPlane:
		return v.Problem("applies to the control plane only; move the override to spec.topology.variables")
	}
	return v.Unused(v, definition.Usage{Override: true, OnPool: it.Role.IsPool(), Skipped: it.selection.Skipped, Read: read})
}
