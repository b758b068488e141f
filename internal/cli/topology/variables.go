package topology

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	coreadmission "sigs.k8s.io/cluster-api/core/webhooks/admission"

	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/suggest"
)

var anyValue = clusterv1.VariableSchema{OpenAPIV3Schema: clusterv1.JSONSchemaProps{XPreserveUnknownFields: new(true)}}

// WithDefaults returns a copy of the Cluster with what its webhook would fill in.
func (c *Class) WithDefaults(cluster *clusterv1.Cluster) (*clusterv1.Cluster, []error) {
	cluster = withVersionPrefix(cluster)
	class := c.skippingSchemas(cluster, func(schema *compiledSchema, _ []byte) bool { return !schema.hasDefaults })
	if errs := coreadmission.DefaultVariables(cluster, class); len(errs) > 0 {
		return nil, c.suggestVariableNames(cluster, kinds.Causes(errs.ToAggregate()))
	}
	return cluster, nil
}

func withVersionPrefix(cluster *clusterv1.Cluster) *clusterv1.Cluster {
	cluster = cluster.DeepCopy()
	if !strings.HasPrefix(cluster.Spec.Topology.Version, "v") {
		cluster.Spec.Topology.Version = "v" + cluster.Spec.Topology.Version
	}
	return cluster
}

// Default is WithDefaults, and then validates the variables. The old Cluster, which may be nil, is for rules that
// compare a value with the one before.
func (c *Class) Default(ctx context.Context, cluster, old *clusterv1.Cluster) (*clusterv1.Cluster, []error) {
	cluster, errs := c.WithDefaults(cluster)
	if len(errs) > 0 {
		return nil, errs
	}
	class := c.skippingSchemas(cluster, func(schema *compiledSchema, value []byte) bool { return schema.accepts(ctx, value) })
	if errs := (&coreadmission.Cluster{}).DefaultAndValidateVariables(ctx, cluster, old, class); len(errs) > 0 {
		return nil, kinds.Causes(errs.ToAggregate())
	}
	return cluster, nil
}

// VariablesOf returns a Cluster's variables and overrides.
func VariablesOf(cluster *clusterv1.Cluster) []clusterv1.ClusterVariable {
	topology := &cluster.Spec.Topology
	all := slices.Concat(topology.Variables, topology.ControlPlane.Variables.Overrides)
	for _, pool := range topology.Workers.MachineDeployments {
		all = append(all, pool.Variables.Overrides...)
	}
	for _, pool := range topology.Workers.MachinePools {
		all = append(all, pool.Variables.Overrides...)
	}
	return all
}

// undefinedVariables lists the variables that the Cluster sets and the class's status lacks.
func (c *Class) undefinedVariables(cluster *clusterv1.Cluster) []string {
	var names []string
	for _, variable := range VariablesOf(cluster) {
		defines := func(defined clusterv1.ClusterClassStatusVariable) bool { return defined.Name == variable.Name }
		if !slices.ContainsFunc(c.Status.Variables, defines) && !slices.Contains(names, variable.Name) {
			names = append(names, variable.Name)
		}
	}
	return names
}

// forCluster returns a shallow copy of the class in which any variable that is not known belongs to the other
// extensions, if there are any.
func (c *Class) forCluster(cluster *clusterv1.Cluster) *clusterv1.ClusterClass {
	class := *c.ClusterClass
	class.Status.Variables = slices.Clone(class.Status.Variables)
	if len(c.undiscoveredPatches) == 0 {
		return &class
	}
	for _, name := range c.undefinedVariables(cluster) {
		variable := clusterv1.ClusterClassStatusVariable{Name: name}
		for _, patch := range c.undiscoveredPatches {
			variable.Definitions = append(variable.Definitions, clusterv1.ClusterClassStatusVariableDefinition{From: patch, Schema: anyValue})
		}
		class.Status.Variables = append(class.Status.Variables, variable)
	}
	return &class
}

// suggestVariableNames adds the nearest name to Cluster API's message for a variable that the class does not have.
func (c *Class) suggestVariableNames(cluster *clusterv1.Cluster, errs []error) []error {
	var defined []string
	for _, variable := range c.Status.Variables {
		defined = append(defined, variable.Name)
	}
	for _, name := range c.undefinedVariables(cluster) {
		for i, err := range errs {
			if field, _, ok := strings.Cut(err.Error(), "["+name+"]: "); ok && strings.HasSuffix(err.Error(), "variable is not defined") {
				message := fmt.Sprintf("%s[%s]: variable is not defined by ClusterClass %s", field, name, c.Name)
				if nearest := suggest.Nearest(name, defined); nearest != "" {
					message += "; the nearest name is " + nearest
				}
				errs[i] = errors.New(message)
			}
		}
	}
	return errs
}
