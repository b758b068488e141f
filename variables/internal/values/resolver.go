package values

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
)

// Cluster is all that the values of one Cluster depend on, besides its class and its overrides.
type Cluster struct {
	// Variables are the Cluster's own. Names that are not Capivara's are ignored.
	Variables []runtimehooksv1.Variable
	// Builtin is Cluster API's variable builtin, in JSON.
	Builtin []byte
	// Usage says which of the Cluster's templates read a variable.
	Usage func(name string) Usage
	// Reserve, if set, is called with about the memory that each merged value takes.
	Reserve func(bytes int) error
}

// Place is the control plane or a pool, as one of its templates sees it. The zero value is the Cluster as a whole.
type Place struct {
	// Overrides come from [Resolver.Parse].
	Overrides Values
	// Version is the Kubernetes version of the machines. If it is empty, it is the Cluster's.
	Version string
	// Builtins is the place's own half of the variable builtin in JSON, and BuiltinsField its key there. It needs only
	// the fields in [Resolver.Builtins].
	BuiltinsField, Builtins string
}

// Resolver resolves the values of one Cluster, for one call. It validates each distinct value once, and merges each
// distinct set of layers once, however many pools repeat them.
type Resolver struct {
	// Builtins are the paths below builtin that the computed fields read.
	Builtins [][]string
	// Err is the error of the context or of [Cluster.Reserve]. Once it is set, every value is refused.
	Err error

	ctx     context.Context
	class   *Class
	cluster Cluster
	// builtin is the Cluster's half of the variable builtin.
	builtin gjson.Result
	// own has the Cluster's values, or else those of the class or the defaults.
	own map[string]layer
	// selected are the packs' values whose entries apply to the Cluster.
	selected PackValues
	// enforced has the sorted names of the variables that a selected entry enforces.
	enforced []string
	// varying are the variables with a computed field that may differ from place to place.
	varying Catalogue
	skipped sets.Set[string]

	// These keep what was worked out before.
	parsed          map[givenKey]*Value
	resolved        map[resolvedKey]*resolved
	secretsProblems map[*Value][]Problem
	guardsOfLayer   map[*Value]map[string][]guard
}

// resolvedKey is all that a resolved value depends on within one Cluster.
type resolvedKey struct {
	name     string
	override *Value
	// inputs is empty unless a field is computed.
	inputs string
}

// resolved is a variable's value at a place, which may be nil, with the layers that it was made of.
type resolved struct {
	value  *Value
	layers []layer
}

// NewResolver returns the resolver for a Cluster of the class. Once ctx has ended, its values are not to be used.
func (c *Class) NewResolver(ctx context.Context, cluster Cluster) *Resolver {
	r := &Resolver{
		ctx: ctx, class: c, cluster: cluster, builtin: gjson.GetBytes(cluster.Builtin, "cluster"),
		own: map[string]layer{}, selected: PackValues{}, skipped: sets.New[string](),
		parsed: map[givenKey]*Value{}, resolved: map[resolvedKey]*resolved{},
		secretsProblems: map[*Value][]Problem{}, guardsOfLayer: map[*Value]map[string][]guard{},
	}
	r.chooseOwnLayers()
	r.selectPackValues()
	return r
}

// selectPackValues finds the packs' values whose entries select the Cluster by its labels.
func (r *Resolver) selectPackValues() {
	clusterLabels := labels.Set{}
	for key, value := range r.builtin.Get("metadata.labels").ForEach {
		clusterLabels[key.Str] = value.Str
	}
	for _, name := range slices.Sorted(maps.Keys(r.class.PackValues)) {
		for _, p := range r.class.PackValues[name] {
			if p.selector.Matches(clusterLabels) {
				r.selected[name] = append(r.selected[name], p)
				r.Builtins = append(r.Builtins, p.Reads.Builtins...)
			}
		}
		if slices.ContainsFunc(r.selected[name], func(p *PackValue) bool { return p.Enforce }) {
			r.enforced = append(r.enforced, name)
		}
		if d := r.class.Catalogue.Get(name); d != nil && d.Scope != ScopeCluster && r.isComputed(name) {
			r.varying = append(r.varying, d)
		}
	}
}

func (r *Resolver) isComputed(name string) bool {
	return slices.ContainsFunc(r.selected[name], func(p *PackValue) bool { return len(p.Compute) > 0 })
}

// VariesByPlace reports whether a variable has a computed field that must be evaluated for each template.
func (r *Resolver) VariesByPlace(d *Definition) bool { return slices.Contains(r.varying, d) }

// Value returns a variable's value in effect at a place, valid or not, or nil if it has none.
func (r *Resolver) Value(name string, at Place) *Value {
	found := r.resolve(name, at)
	if found.value == nil || len(found.value.Problems) > 0 {
		return found.value
	}
	if problems := r.bypasses(found, at); len(problems) > 0 {
		return &Value{Definition: found.value.Definition, Origin: problems[0].Origin, Problems: problems}
	}
	return found.value
}

// ClusterValues returns the valid values of the whole Cluster, and the problems of the others. It leaves out the
// variables that vary by place.
func (r *Resolver) ClusterValues() (Values, []Problem) {
	var names []string
	for _, d := range r.class.Catalogue {
		if r.own[d.Name].Value == nil && len(r.selected[d.Name]) == 0 && !d.Required {
			continue
		}
		if !r.VariesByPlace(d) {
			names = append(names, d.Name)
		} else if !r.cluster.Usage(d.Name).Read {
			for _, p := range r.selected[d.Name] {
				r.skipped.Insert(fmt.Sprintf("%s (from %s) is skipped: no template of this Cluster takes it", d.Name, p))
			}
		}
	}
	return r.validValues(names, Place{})
}

// PlaceValues is like [Resolver.ClusterValues] for the values that differ at a place. Of the variables that vary by
// place it takes only those that are read there, because an expression may use what only some templates have, such as
// builtin.machineDeployment.
func (r *Resolver) PlaceValues(at Place, isRead func(name string) bool) (Values, []Problem) {
	names := r.varying.Names(func(d *Definition) bool { return isRead(d.Name) })
	for name, override := range at.Overrides {
		if !r.VariesByPlace(override.Definition) {
			names = append(names, name)
		}
	}
	return r.validValues(names, at)
}

func (r *Resolver) validValues(names []string, at Place) (valid Values, problems []Problem) {
	if len(names) > 0 {
		valid = Values{}
	}
	for _, name := range names {
		v := r.Value(name, at)
		if v == nil {
			continue
		}
		if found := r.problemsOf(v); len(found) > 0 {
			problems = append(problems, found...)
		} else {
			valid[name] = v
		}
	}
	return valid, problems
}

// Skipped returns a sentence for each value of a pack or the class that has had no effect so far, in any order.
func (r *Resolver) Skipped() []string {
	sentences := r.skipped.UnsortedList()
	for _, name := range r.class.Ignored {
		sentences = append(sentences, name+" is skipped: the class does not offer that variable")
	}
	return sentences
}

// resolve merges a variable's layers at a place. Every value in effect comes from here.
func (r *Resolver) resolve(name string, at Place) *resolved {
	d := r.class.Offer(name).Definition
	if d == nil && len(r.selected[name]) > 0 {
		// A pack may give a value to a variable that the class does not offer.
		d = r.class.Catalogue.Get(name)
	}
	if d == nil {
		return &resolved{}
	}
	if d.Scope == ScopeCluster {
		at = Place{}
	}
	key := resolvedKey{name: name, override: at.Overrides[name]}
	if r.isComputed(name) {
		key.inputs = at.Version + " " + at.BuiltinsField + at.Builtins
		for _, input := range r.selected.Inputs(name) {
			key.inputs += fmt.Sprintf(" %p", at.Overrides[input])
		}
	}
	result := r.resolved[key]
	if result == nil {
		// It is stored first, so that this would end even if two variables were computed from each other.
		result = &resolved{}
		r.resolved[key] = result
		result.layers = r.layersAt(d, at)
		result.value = r.combine(d, result.layers)
		if len(result.layers) > 1 {
			r.account(result.value)
		}
	}
	return result
}

// account keeps a request with many pools from filling the memory with a large merged value for each.
func (r *Resolver) account(v *Value) {
	// A value is held as JSON, decoded, and in its Go type.
	const copies = 3
	r.Err = cmp.Or(r.Err, r.ctx.Err())
	if r.Err == nil && r.cluster.Reserve != nil {
		r.Err = r.cluster.Reserve(copies * len(v.JSON))
	}
}
