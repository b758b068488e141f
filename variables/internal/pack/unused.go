package pack

import (
	"slices"
	"strings"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/schema"
	"capivara.dev/capivara/variables/internal/values"
)

// unused finds the entries that a value sets and no template reads. A default is not the Cluster's doing, so it is left
// out. A problem is a warning where the value can still be right.
func (p *Pack) unused(v *values.Value, usage values.Usage) []values.Problem {
	var problems []values.Problem
	for _, e := range p.entries {
		if e.variable != v.Name || len(e.sets) == 0 && len(e.node.children) > 0 || usage.Reads(e.Name) {
			continue
		}
		value := e.within.Get(v.Plain)
		if value == nil || !usage.WithDefaults && jsonvalue.Equal(value, values.DefaultOf(schema.At(v.Schema(), e.within))) {
			continue
		}
		problem := values.Problem{Origin: v.Origin.At(e.within.String()), Detail: "is read by no patch or expression that applies here"}
		if len(e.sets) > 0 {
			var targets []string
			for _, to := range e.sets {
				targets = append(targets, to.target.describe())
			}
			problem.Detail = "reaches no template here; " + Label(p.Name) + " writes it to " + strings.Join(slices.Compact(targets), " and ")
		}
		switch isRead := p.reads(v.Name); {
		case len(e.sets) == 0 && !isRead:
			// The value is there for another program to read.
			problem.Warning = true
		case usage.Override:
			// An override replaces the whole value, so it may have to repeat a field that is for other templates.
			problem.Warning = e.Required && usage.Read || jsonvalue.Equal(value, e.within.Get(usage.Inherited))
		default:
			problem.Warning = e.Required || isRead || slices.ContainsFunc(e.sets, func(to destination) bool { return to.target.maySelectWorkers() })
		}
		problems = append(problems, problem)
	}
	return problems
}

// reads reports whether an expression or a patch of the pack names a variable.
func (p *Pack) reads(variable string) bool {
	return slices.ContainsFunc(p.entries, func(e *entry) bool { return slices.Contains(e.reads.Variables, variable) }) ||
		slices.ContainsFunc(p.patches, func(patch *inlinePatch) bool { return slices.Contains(patch.reads.Variables, variable) }) ||
		slices.ContainsFunc(p.Values, func(v *values.PackValue) bool { return slices.Contains(v.Reads.Variables, variable) })
}

// maySelectWorkers reports whether a pool that the Cluster gets later could have one of the target's templates.
func (t *target) maySelectWorkers() bool {
	return t.Role != v1alpha1.RoleControlPlane && !strings.HasSuffix(t.Kind, "ClusterTemplate") && !strings.HasSuffix(t.Kind, "ControlPlaneTemplate")
}
