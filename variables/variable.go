package variables

import (
	"fmt"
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

// TypeName names a field's type, as in "list of string".
func TypeName(schema clusterv1.JSONSchemaProps) string {
	switch {
	case schema.Items != nil:
		return "list of " + TypeName(*schema.Items)
	case schema.AdditionalProperties != nil:
		return "map of " + TypeName(*schema.AdditionalProperties)
	}
	return schema.Type
}

// Limits puts a field's limits into words, with those of its items where they have no fields of their own.
func Limits(schema clusterv1.JSONSchemaProps) []string {
	var limits []string
	bound := func(format string, limit *int64) {
		if limit != nil {
			limits = append(limits, fmt.Sprintf(format, *limit))
		}
	}
	if len(schema.Enum) > 0 {
		choices := make([]string, len(schema.Enum))
		for i, choice := range schema.Enum {
			choices[i] = strings.Trim(string(choice.Raw), `"`)
		}
		limits = append(limits, "one of "+strings.Join(choices, ", "))
	}
	bound("at least %d", schema.Minimum)
	bound("at most %d", schema.Maximum)
	bound("%d or more items", schema.MinItems)
	bound("at most %d items", schema.MaxItems)
	bound("at most %d entries", schema.MaxProperties)
	bound("%d or more characters", schema.MinLength)
	bound("at most %d characters", schema.MaxLength)
	if schema.Pattern != "" {
		limits = append(limits, "matches `"+schema.Pattern+"`")
	}
	for _, rule := range schema.XValidations {
		limits = append(limits, rule.Message)
	}
	for _, item := range []*clusterv1.JSONSchemaProps{schema.Items, schema.AdditionalProperties} {
		if item != nil {
			for _, limit := range Limits(*item) {
				limits = append(limits, "each: "+limit)
			}
		}
	}
	return limits
}
