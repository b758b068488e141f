package variables

import (
	"cmp"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables/internal/builtin"
	"capivara.dev/capivara/variables/internal/schema"
	"capivara.dev/capivara/variables/internal/settings"
	"capivara.dev/capivara/variables/internal/values"
)

// The built-in variables are made once, so that all calls share their compiled schemas.
var (
	builtins        = builtin.Catalogue()
	builtinMutators = builtin.Mutators(builtins)
)

// Scope says where a variable applies, and so where a Cluster may override it.
type Scope = values.Scope

// The scopes.
const (
	// ScopeCluster has one value per Cluster, and no overrides.
	ScopeCluster = values.ScopeCluster
	// ScopeNode applies to the control plane and to workers, and may be overridden on each.
	ScopeNode = values.ScopeNode
	// ScopeControlPlane applies to the control plane, and may not be overridden on a pool.
	ScopeControlPlane = values.ScopeControlPlane
	// ScopePack is that of a pack's variable. It applies to the pack's targets, and may be overridden wherever they are.
	ScopePack = values.ScopePack
)

// Variable describes a variable to people.
type Variable struct {
	Name  string
	Scope Scope
	// OptIn is true when a class has to name the variable in its `variables` setting.
	OptIn   bool
	Summary string
	// Rollout says whether a change rolls machines.
	Rollout string
	// Example is a value in YAML.
	Example string
	// Verified says which real programs have checked the variable's output, and which have not.
	Verified string
	Schema   clusterv1.JSONSchemaProps
	// Merges says in words how each list that is not joined, and each object that is replaced as a whole, merges with that of a weaker layer.
	// Its keys are paths such as "hosts" or "cloudConfig.target", and "" for the variable itself.
	Merges map[string]string
	// Pack names the pack that defines the variable, and is empty for a built-in one. The setting pack has the name "pack".
	Pack string
	// These are set by [Settings.Variables], where Name has the class's prefix and PlainName does not.
	PlainName        string
	Required, Locked bool
	// ClusterSchema is what a Cluster may write. Where a value is merged from layers, it asks for less than Schema.
	ClusterSchema clusterv1.JSONSchemaProps
}

// Catalogue describes every built-in variable.
func Catalogue() []Variable {
	all := make([]Variable, len(builtins))
	for i, d := range builtins {
		all[i] = describe(d)
	}
	return all
}

// Lookup describes one built-in variable. Its error suggests the nearest name.
func Lookup(name string) (Variable, error) {
	d, err := builtins.Find(name)
	if err != nil {
		return Variable{}, err
	}
	return describe(d), nil
}

const packRollout = "Yes, if it changes a machine template, a bootstrap template or the control plane's machines. `capivara plan` says which."

func describe(d *values.Definition) Variable {
	props := d.Schema()
	summary, _, _ := strings.Cut(strings.ReplaceAll(props.Description, "\n", " "), ". ")
	if summary != "" {
		summary = strings.TrimSuffix(summary, ".") + "."
	}
	if d.FromPack {
		return Variable{Name: d.Name, Scope: d.Scope, Summary: summary, Rollout: packRollout, Schema: *props.DeepCopy(), Merges: d.Merge.Describe(props), Pack: cmp.Or(d.Pack, settings.PackKey)}
	}
	return Variable{
		Name:     d.Name,
		Scope:    d.Scope,
		OptIn:    d.OptIn,
		Summary:  summary,
		Rollout:  d.About.Rollout,
		Example:  strings.TrimSpace(d.About.Example) + "\n",
		Verified: d.About.Verified,
		Schema:   schema.WithPatterns(props),
		Merges:   d.Merge.Describe(props),
	}
}
