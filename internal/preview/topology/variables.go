package topology

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	coreadmission "sigs.k8s.io/cluster-api/core/webhooks/admission"

	"capivara.dev/capivara/internal/preview/kinds"
	"capivara.dev/capivara/internal/suggest"
)

var anyValue = clusterv1.VariableSchema{OpenAPIV3Schema: clusterv1.JSONSchemaProps{XPreserveUnknownFields: new(true)}}

// valid holds the values that have passed validation, each with the digest of its schema.
var valid sync.Map

// WithDefaults returns a copy of the Cluster with what its webhook would fill in.
func (c *Class) WithDefaults(cluster *clusterv1.Cluster) (*clusterv1.Cluster, []error) {
	cluster = withVersionPrefix(cluster)
	if errs := coreadmission.DefaultVariables(cluster, c.forCluster(cluster)); len(errs) > 0 {
		return nil, c.explain(cluster, kinds.Causes(errs.ToAggregate()))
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
	class := c.forCluster(cluster)

	// Cluster API compiles a variable's rules anew for each value, which would be most of a fleet's cost. So a
	// variable that has passed with the same schema and values is not checked again.
	values := valuesByName(cluster, old)
	for i, variable := range class.Status.Variables {
		if _, passed := valid.Load(c.discovery.schemas[variable.Name] + values[variable.Name]); passed {
			class.Status.Variables[i].Definitions = []clusterv1.ClusterClassStatusVariableDefinition{{Schema: anyValue}}
		}
	}
	if errs := (&coreadmission.Cluster{}).DefaultAndValidateVariables(ctx, cluster, old, class); len(errs) > 0 {
		return nil, kinds.Causes(errs.ToAggregate())
	}
	for variable := range variablesOf(cluster) {
		valid.Store(c.discovery.schemas[variable.Name]+values[variable.Name], true)
	}
	return cluster, nil
}

// valuesByName spells out, for each variable, where the Clusters set it and to what.
func valuesByName(clusters ...*clusterv1.Cluster) map[string]string {
	values := map[string]string{}
	for i, cluster := range clusters {
		if cluster != nil {
			for variable, place := range variablesOf(cluster) {
				values[variable.Name] += fmt.Sprintf("%d %q %q %s\n", i, variable.Name, place, variable.Value.Raw)
			}
		}
	}
	return values
}

// variablesOf yields a Cluster's variables and overrides, each with the part that it is set on.
func variablesOf(cluster *clusterv1.Cluster) iter.Seq2[clusterv1.ClusterVariable, string] {
	return func(yield func(clusterv1.ClusterVariable, string) bool) {
		more := true
		each := func(place string, variables []clusterv1.ClusterVariable) {
			for _, variable := range variables {
				more = more && yield(variable, place)
			}
		}
		topology := &cluster.Spec.Topology
		each("", topology.Variables)
		each(string(ControlPlane), topology.ControlPlane.Variables.Overrides)
		for _, pool := range topology.Workers.MachineDeployments {
			each(string(MachineDeployment)+pool.Name, pool.Variables.Overrides)
		}
		for _, pool := range topology.Workers.MachinePools {
			each(string(MachinePool)+pool.Name, pool.Variables.Overrides)
		}
	}
}

// undefined lists the variables that the Cluster sets and the class's status lacks.
func (c *Class) undefined(cluster *clusterv1.Cluster) []string {
	var names []string
	for variable := range variablesOf(cluster) {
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
	if len(c.foreignDefiners) == 0 {
		return &class
	}
	for _, name := range c.undefined(cluster) {
		variable := clusterv1.ClusterClassStatusVariable{Name: name}
		for _, patch := range c.foreignDefiners {
			variable.Definitions = append(variable.Definitions, clusterv1.ClusterClassStatusVariableDefinition{From: patch, Schema: anyValue})
		}
		class.Status.Variables = append(class.Status.Variables, variable)
	}
	return &class
}

// explain adds the remedy to Cluster API's message for a variable that the class does not have.
func (c *Class) explain(cluster *clusterv1.Cluster, errs []error) []error {
	var defined []string
	for _, variable := range c.Status.Variables {
		defined = append(defined, variable.Name)
	}
	for _, name := range c.undefined(cluster) {
		for i, err := range errs {
			if field, _, ok := strings.Cut(err.Error(), "["+name+"]: "); ok && strings.HasSuffix(err.Error(), "variable is not defined") {
				message := fmt.Sprintf("%s[%s]: variable is not defined by ClusterClass %s", field, name, c.Name)
				if nearest := suggest.Nearest(name, defined); nearest != "" {
					message += "; the nearest that it has is " + nearest
				}
				errs[i] = errors.New(message)
			}
		}
	}
	return errs
}
