package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1" //nolint:staticcheck // Cluster API still serves it.
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/variables"
)

// forClass returns the schema of a class's Clusters, in both of Cluster API's versions. othersAllowed is true if
// another extension gives the class variables that are not among the offered ones.
func forClass(class *clusterv1.ClusterClass, offered []variables.Variable, othersAllowed bool) *Schema {
	offered = slices.DeleteFunc(slices.Clone(offered), func(v variables.Variable) bool { return v.Locked })
	definitions := map[string]*Schema{
		"variables":             listOf(offered, othersAllowed),
		"controlPlaneOverrides": listOf(offered, othersAllowed, variables.ScopeCluster),
		"poolOverrides":         listOf(offered, othersAllowed, variables.ScopeCluster, variables.ScopeControlPlane),
	}
	topologyRequires := []string{"version"}
	for i, v := range offered {
		definitions[definitionName(i)] = fromVariable(v.ClusterSchema, true)
		if v.Required && v.ClusterSchema.Default == nil {
			topologyRequires = []string{"version", "variables"}
			definitions["variables"].AllOf = append(definitions["variables"].AllOf, &Schema{Contains: hasField("name", v.Name)})
		}
	}

	current, old := fromGoType(reflect.TypeFor[clusterv1.Cluster]()), fromGoType(reflect.TypeFor[clusterv1beta1.Cluster]())
	for _, cluster := range []*Schema{current, old} {
		cluster.Required = []string{"apiVersion", "kind", "metadata", "spec"}
		cluster.at("spec").Required = []string{"topology"}
		cluster.Properties["apiVersion"] = oneOfNames(clusterv1.GroupVersion.String(), clusterv1beta1.GroupVersion.String())
		cluster.Properties["kind"] = oneOfNames(clusterv1.ClusterKind)
		cluster.Properties["status"] = &Schema{}
		fillTopology(cluster.at("spec", "topology"), class)
	}
	topology := current.at("spec", "topology")
	topology.Required = append([]string{"classRef"}, topologyRequires...)
	topology.at("classRef").Required = []string{"name"}
	topology.at("classRef").Properties["name"] = oneOfNames(class.Name)
	topology = old.at("spec", "topology")
	topology.Required = append([]string{"class"}, topologyRequires...)
	topology.Properties["class"] = oneOfNames(class.Name)

	return &Schema{
		Dialect: "http://json-schema.org/draft-07/schema#", Title: "Cluster of ClusterClass " + class.Name, Type: types{"object"},
		If: hasField("apiVersion", clusterv1beta1.GroupVersion.String()), Then: old, Else: current, Definitions: definitions,
	}
}

// definitionName uses a number, since a class's own variable may have any character in its name.
func definitionName(index int) string { return fmt.Sprint("variable", index) }

func reference(definition string) *Schema { return &Schema{Ref: "#/definitions/" + definition} }

func hasField(name, value string) *Schema {
	return &Schema{Type: types{"object"}, Properties: map[string]*Schema{name: oneOfNames(value)}, Required: []string{name}}
}

func (s *Schema) at(path ...string) *Schema {
	for _, name := range path {
		s = s.Properties[name]
	}
	return s
}

func fillTopology(topology *Schema, class *clusterv1.ClusterClass) {
	topology.Properties["variables"] = reference("variables")
	topology.at("controlPlane", "variables").Properties["overrides"] = reference("controlPlaneOverrides")
	classes := map[string][]string{"machineDeployments": nil, "machinePools": nil}
	for _, pool := range class.Spec.Workers.MachineDeployments {
		classes["machineDeployments"] = append(classes["machineDeployments"], pool.Class)
	}
	for _, pool := range class.Spec.Workers.MachinePools {
		classes["machinePools"] = append(classes["machinePools"], pool.Class)
	}
	for kind, names := range classes {
		pool := topology.at("workers", kind).Items
		pool.Required = []string{"class", "name"}
		pool.Properties["class"] = oneOfNames(names...)
		pool.at("variables").Properties["overrides"] = reference("poolOverrides")
	}
}

// listOf returns the schema of a list of variables. In each item, the name chooses the schema of the value.
func listOf(offered []variables.Variable, othersAllowed bool, without ...variables.Scope) *Schema {
	item := &Schema{Type: types{"object"}, Required: []string{"name", "value"}, AdditionalProperties: &additional{}}
	var names []string
	for i, v := range offered {
		if slices.Contains(without, v.Scope) || slices.Contains(names, v.Name) {
			continue
		}
		names = append(names, v.Name)
		description := strings.TrimSpace(v.ClusterSchema.Description + "\n\nDoes a change roll machines? " + v.Rollout)
		item.AllOf = append(item.AllOf, &Schema{
			If:   hasField("name", v.Name),
			Then: &Schema{Properties: map[string]*Schema{"name": {Description: description}, "value": reference(definitionName(i))}},
		})
	}
	name := oneOfNames(names...)
	if othersAllowed {
		name = &Schema{AnyOf: []*Schema{name, {Type: types{"string"}}}}
	}
	// definitionFrom is in v1beta1, where it must be empty.
	item.Properties = map[string]*Schema{"name": name, "value": {}, "definitionFrom": {Type: types{"string"}, MaxLength: new(int64(0))}}
	return &Schema{Type: types{"array"}, Items: item}
}

// fromGoType describes the fields of one of Cluster API's types, so that a misspelt one is found. It leaves their limits
// to the API server, because the CRD that has them is seldom at hand.
func fromGoType(t reflect.Type) *Schema {
	if t.Kind() == reflect.Pointer {
		return fromGoType(t.Elem())
	}
	if kinds.DecodesItself(t) || t == reflect.TypeFor[metav1.ManagedFieldsEntry]() {
		return &Schema{}
	}
	switch t.Kind() {
	case reflect.Struct:
		s := &Schema{Type: types{"object"}, Properties: map[string]*Schema{}, AdditionalProperties: &additional{}}
		for name, field := range kinds.JSONFields(t) {
			s.Properties[name] = fromGoType(field.Type)
		}
		return s
	case reflect.Map:
		return &Schema{Type: types{"object"}, AdditionalProperties: &additional{fromGoType(t.Elem())}}
	case reflect.Slice:
		return &Schema{Type: types{"array"}, Items: fromGoType(t.Elem())}
	case reflect.String:
		return &Schema{Type: types{"string"}}
	case reflect.Bool:
		return &Schema{Type: types{"boolean"}}
	case reflect.Int32, reflect.Int64:
		return &Schema{Type: types{"integer"}}
	default:
		return &Schema{}
	}
}
