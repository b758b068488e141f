package variables

import (
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// Scope says where a variable applies, and so where a Cluster may override it.
type Scope string

// The scopes.
const (
	// ScopeCluster has one value per Cluster, and no overrides.
	ScopeCluster Scope = "Cluster"
	// ScopeNode applies to the control plane and to workers, and may be overridden on each.
	ScopeNode Scope = "Node"
	// ScopeControlPlane applies to the control plane, and may not be overridden on a pool.
	ScopeControlPlane Scope = "ControlPlane"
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
	// Verified says which real programs have judged the variable's output, and which have not.
	Verified string
	Schema   clusterv1.JSONSchemaProps
}

func (e *entry) describe() Variable {
	props := e.schema()
	summary, _, _ := strings.Cut(strings.ReplaceAll(props.Description, "\n", " "), ". ")
	return Variable{
		Name:     e.name,
		Scope:    e.scope,
		OptIn:    !slices.Contains(defaultSet, e.name),
		Summary:  strings.TrimSuffix(summary, ".") + ".",
		Rollout:  e.about.Rollout,
		Example:  strings.TrimSpace(e.about.Example) + "\n",
		Verified: e.about.Verified,
		Schema:   *props.DeepCopy(),
	}
}
