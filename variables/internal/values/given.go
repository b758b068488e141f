package values

import (
	"slices"
	"strings"

	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/internal/jsonvalue"
)

const (
	requiredMessage = "is required; set it in spec.topology.variables"
	// roundedMessage is for a Cluster's values, which Cluster API's defaulting reads as float64 and writes back.
	roundedMessage = "has a number of 2^53 or more, and Cluster API rounds those in a Cluster; make it smaller, or give it in the class's settings or in a pack's values"
)

// givenKey is a value as a Cluster gives it.
type givenKey struct{ nameOnCluster, json string }

// Parse returns those of a Cluster's variables or overrides that are Capivara's, valid or not.
func (r *Resolver) Parse(given []runtimehooksv1.Variable) Values {
	var values Values
	for _, variable := range given {
		if variable.Name == runtimehooksv1.BuiltinsName {
			continue
		}
		v, seen := r.parsed[givenKey{variable.Name, string(variable.Value.Raw)}]
		if !seen {
			v = r.parse(variable.Name, variable.Value.Raw)
			r.parsed[givenKey{variable.Name, string(variable.Value.Raw)}] = v
		}
		if v == nil {
			continue
		}
		if values == nil {
			values = Values{}
		}
		// A valid value must not hide a refused one that came under another prefix.
		if other := values[v.Name]; other == nil || len(other.Problems) == 0 {
			values[v.Name] = v
		}
	}
	return values
}

func (r *Resolver) parse(name string, raw []byte) *Value {
	i := slices.IndexFunc(r.class.Offers, func(offer Offer) bool { return offer.NameOnCluster == name })
	if i < 0 {
		return r.refuseIfNoLongerOffered(name, raw)
	}
	offer := r.class.Offers[i]
	v := r.class.parse(r.ctx, offer.Definition, name, raw)
	switch {
	case offer.Locked:
		v.Problems = v.Problem(lockedMessage)
	case jsonvalue.MayBeRounded(v.Plain):
		v.Problems = v.Problem(roundedMessage)
	case len(v.Problems) == 0:
		v.Problems = append(r.class.checkMetadataKeys(v), checkNames(v, v.ArgoCDProjects, r.class.ArgoCDProjects, projectNotAllowed)...)
	}
	return v
}

// refuseIfNoLongerOffered refuses a value of ours that the settings have stopped offering. Cluster API sends one between
// an edit of the ExtensionConfig and its next discovery, and to drop its patch in that moment would roll machines.
func (r *Resolver) refuseIfNoLongerOffered(name string, raw []byte) *Value {
	for _, d := range r.class.Catalogue {
		if !MayName(name, d.Name) {
			continue
		}
		// An empty value of a built-in variable has no patch to lose.
		if v := r.class.parse(r.ctx, d, name, raw); len(v.Problems) == 0 && (d.FromPack || !jsonvalue.IsEmpty(v.Plain)) {
			return d.refused(v.Origin, "is not offered under the settings variables and variablePrefix; restore them, or remove it from the Cluster")
		}
	}
	if r.class.WasOffered != nil && r.class.WasOffered(name) {
		d := &Definition{Name: name, FromPack: true}
		return d.refused(d.originOf(name), "is in none of the packs that the settings name; restore them, or remove it from the Cluster")
	}
	return nil
}

// MayName reports whether a name on a Cluster is that of a variable, under any prefix or none.
func MayName(nameOnCluster, variable string) bool {
	return nameOnCluster == variable || strings.HasSuffix(nameOnCluster, Capitalise(variable))
}

// chooseOwnLayers gives each variable the Cluster's value, or else the class's, or else its default.
func (r *Resolver) chooseOwnLayers() {
	for name, v := range r.Parse(r.cluster.Variables) {
		r.own[name] = layer{Value: v, kind: FromCluster}
	}
	for _, offer := range r.class.Offers {
		if r.own[offer.Name].Value != nil {
			continue
		}
		kind := FromClass
		if offer.Value == nil {
			kind = FromDefault
		}
		if v := offer.Fallback(); v != nil && r.isUsed(v) {
			r.own[offer.Name] = layer{Value: v, kind: kind}
		} else if offer.Required && !r.class.IsLayered(offer.Definition) {
			r.own[offer.Name] = layer{Value: offer.refused(offer.originOf(offer.NameOnCluster), requiredMessage), kind: FromCluster}
		}
	}
}

// isUsed is false for a value of the class or a pack that no template can take, if its variable is built in. That is
// no error, since the value may be meant for other Clusters.
func (r *Resolver) isUsed(v *Value) bool {
	if len(v.Problems) > 0 {
		return true
	}
	unused := v.Unused(v, r.cluster.Usage(v.Name))
	for _, problem := range unused {
		r.skipped.Insert(problem.String() + " is skipped: it " + problem.Detail)
	}
	return !v.isLeftOut(unused)
}

// isLeftOut takes what [Definition.Unused] returned. A pack's variable stays, since an expression may read it.
func (v *Value) isLeftOut(unused []Problem) bool {
	return !v.FromPack && slices.ContainsFunc(unused, func(p Problem) bool { return p.Field == "" })
}

// CheckGiven judges each value that the Cluster or else its class gives, before any is merged. It returns those that
// could be applied, and a problem for each that is not valid, that the class's limits forbid, or that would have no effect.
func (r *Resolver) CheckGiven() (usable Values, problems []Problem) {
	usable = Values{}
	for name, own := range r.own {
		if len(own.Problems) == 0 && own.kind == FromCluster {
			unused := own.Unused(own.Value, r.cluster.Usage(name))
			problems = append(problems, withRemedy(unused, "remove it from the Cluster")...)
			if own.isLeftOut(unused) {
				continue
			}
		}
		problems = append(problems, r.problemsOf(own.Value)...)
		if len(own.Problems) == 0 {
			usable[name] = own.Value
		}
	}
	return usable, problems
}

// CheckOverride is like [Resolver.CheckGiven] for one override. usage is that of the templates of its control plane or pool.
func (r *Resolver) CheckOverride(v *Value, usage Usage, onControlPlane bool) []Problem {
	if len(v.Problems) > 0 {
		return v.Problems
	}
	var problems []Problem
	switch {
	case v.Scope == ScopeCluster:
		problems = v.Problem("has one value for the whole Cluster; move the override to spec.topology.variables")
	case v.Scope == ScopeControlPlane && !onControlPlane:
		problems = v.Problem("applies to the control plane only; move the override to spec.topology.variables")
	case v.FromPack:
		if inherited := r.own[v.Name]; inherited.Value != nil && len(inherited.Problems) == 0 {
			usage.Inherited = inherited.Plain
		}
		problems = withRemedy(v.Unused(v, usage), "remove the override, or move it to spec.topology.variables")
	default:
		problems = v.Unused(v, usage)
	}
	return append(problems, r.checkSecrets(v)...)
}

// CheckTogether returns what is wrong with the combination of a Cluster's values.
func (values Values) CheckTogether() []Problem {
	var problems []Problem
	for _, v := range values {
		if v.ValidateWith != nil {
			problems = append(problems, v.fieldProblems(v.ValidateWith(v, values))...)
		}
	}
	return problems
}

// problemsOf returns why a value is not valid, or else which of its Secrets the class forbids.
func (r *Resolver) problemsOf(v *Value) []Problem {
	if len(v.Problems) > 0 {
		return v.Problems
	}
	return r.checkSecrets(v)
}

// withRemedy ends each problem that is not a warning with what the user must do.
func withRemedy(problems []Problem, remedy string) []Problem {
	for i := range problems {
		if !problems[i].Warning {
			problems[i].Detail += "; " + remedy
		}
	}
	return problems
}
