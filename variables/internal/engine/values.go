package engine

import (
	"github.com/tidwall/gjson"

	"capivara.dev/capivara/variables/internal/values"
)

// checkGivenValues reports what is wrong with each value before any is merged.
func (r *run) checkGivenValues() {
	r.resolver = r.settings.NewResolver(r.ctx, values.Cluster{
		Variables: r.Values, Builtin: builtinsIn(r.Values), Reserve: r.reserve,
		Usage: func(name string) values.Usage {
			usage := usageIn(r.selections, name)
			usage.HasMachines = r.HasMachines
			return usage
		},
	})
	usable, problems := r.resolver.CheckGiven()
	r.report(item{}, problems)
	r.checkOverrides()
	if r.problems.Err() != nil {
		// Nothing will be merged, and one message should name all that is wrong.
		r.checkTogether(usable)
	}
}

// checkOverrides gives each template its place. An override comes with each template of its pool, and any of them may read it.
func (r *run) checkOverrides() {
	type owner struct {
		role Role
		pool string
	}
	selections := map[owner][]*Selection{}
	for i := range r.items {
		if r.ctx.Err() != nil {
			return
		}
		it := &r.items[i]
		it.at = values.Place{Overrides: r.resolver.Parse(it.Overrides), Version: it.KubernetesVersion}
		if len(r.resolver.Builtins) > 0 {
			it.at.BuiltinsField = it.Role.BuiltinField()
			it.at.Builtins = it.ownBuiltins(r.resolver.Builtins)
		}
		if len(it.at.Overrides) > 0 {
			selections[owner{it.Role, it.Pool}] = append(selections[owner{it.Role, it.Pool}], it.selection)
		}
	}
	for _, it := range r.items {
		for name, v := range it.at.Overrides {
			usage := usageIn(selections[owner{it.Role, it.Pool}], name)
			usage.Override = true
			usage.OnPool = it.Role.IsPool()
			usage.Skipped = it.selection.Skipped
			r.report(it, r.resolver.CheckOverride(v, usage, it.Role == RoleControlPlane))
		}
	}
}

// resolveValues finds the values in effect for the whole Cluster, and those that differ for each template.
func (r *run) resolveValues() {
	var problems []values.Problem
	r.values, problems = r.resolver.ClusterValues()
	r.report(item{}, problems)
	r.checkTogether(r.values)
	for i, it := range r.items {
		r.items[i].values, problems = r.resolver.PlaceValues(it.at, it.selection.ReadsVariable)
		r.report(it, problems)
		if r.resolver.Enforces() && it.Role != RoleInfrastructure && !it.Machine && !it.selection.Skipped {
			labels := gjson.GetBytes(builtinsIn(it.Overrides), it.Role.BuiltinField()+".metadata.labels")
			r.report(it, r.resolver.CheckCluster(it.at, labels.Raw))
		}
	}
	r.result.Skipped = r.resolver.Skipped()
	r.err = r.resolver.Err
}

// controlled is a value that a controller acts on.
type controlled interface {
	// NeedsController returns the field that asks for the controller, which is "" for the value as a whole.
	NeedsController() (field string, needed bool)
}

// checkTogether refuses the values of the whole Cluster that clash, and those that no controller would act on.
func (r *run) checkTogether(cluster values.Values) {
	r.report(item{}, cluster.CheckTogether())
	for name, v := range cluster {
		typed, isControlled := v.Typed.(controlled)
		if !isControlled || r.MissingController == nil {
			continue
		}
		field, needed := typed.NeedsController()
		if cause, remedy := r.MissingController(name); needed && cause != "" {
			r.problems.Add("", values.Problem{
				Origin: v.Origin.At(field), Detail: "would have no effect, because " + cause + "; remove it, or have an administrator " + remedy,
			})
		}
	}
}
