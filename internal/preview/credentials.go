package preview

import (
	"encoding/json"
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/preview/diff"
	"capivara.dev/capivara/internal/preview/fleet"
	"capivara.dev/capivara/internal/preview/mask"
	"capivara.dev/capivara/internal/preview/plan"
)

// credentials are the values that are masked for the name of their variable or field. A patch may copy one to a field of
// any name, so they are hidden in the whole output.
type credentials []string

// credentialsOf searches these Clusters, and all classes, ExtensionConfigs and packs. It skips what is malformed, which
// is reported elsewhere.
func credentialsOf(clusters []types.NamespacedName, fleets ...*fleet.Fleet) (found credentials) {
	for _, f := range fleets {
		for _, key := range clusters {
			if entry := f.Clusters[key]; entry != nil && entry.Value != nil {
				found.addCluster(&entry.Value.Spec.Topology)
			}
		}
		for _, class := range f.Classes {
			if class.Value != nil {
				found.addClass(&class.Value.Spec)
			}
		}
		for _, extension := range f.Extensions {
			if extension.Value != nil {
				found.addSettings(extension.Value.Spec.Settings)
			}
		}
		for _, pack := range f.Packs {
			if pack.Value != nil {
				found.addPack(&pack.Value.Spec)
			}
		}
	}
	return found
}

func (c *credentials) add(name string, value any) { *c = append(*c, diff.Credentials(name, value)...) }

func (c *credentials) addJSON(name string, raw []byte) {
	var value any
	if utiljson.Unmarshal(raw, &value) == nil {
		c.add(name, value)
	}
}

func (c *credentials) addCluster(topology *clusterv1.Topology) {
	add := func(variables []clusterv1.ClusterVariable) {
		for _, variable := range variables {
			c.addJSON(variable.Name, variable.Value.Raw)
		}
	}
	add(topology.Variables)
	add(topology.ControlPlane.Variables.Overrides)
	for _, pool := range topology.Workers.MachineDeployments {
		add(pool.Variables.Overrides)
	}
	for _, pool := range topology.Workers.MachinePools {
		add(pool.Variables.Overrides)
	}
}

func (c *credentials) addClass(class *clusterv1.ClusterClassSpec) {
	for _, variable := range class.Variables {
		if schema, err := json.Marshal(variable.Schema.OpenAPIV3Schema); err == nil {
			c.addDefaults(variable.Name, schema)
		}
	}
	for _, patch := range class.Patches {
		if patch.External != nil {
			c.addSettings(patch.External.Settings)
		}
	}
}

func (c *credentials) addSettings(settings map[string]string) {
	for key, text := range settings {
		if name, isValue := strings.CutPrefix(key, "values."); isValue {
			if raw, err := yaml.YAMLToJSON([]byte(text)); err == nil {
				c.addJSON(name, raw)
			}
		}
	}
}

func (c *credentials) addPack(pack *v1alpha1.VariablePackSpec) {
	for _, variable := range pack.Variables {
		if variable.Default != nil {
			c.addJSON(variable.Name, variable.Default.Raw)
		}
		if variable.Schema != nil {
			c.addDefaults(variable.Name, variable.Schema.Raw)
		}
	}
	for _, entry := range pack.Values {
		for name, value := range entry.Set {
			c.addJSON(name, value.Raw)
		}
	}
}

// addDefaults searches the defaults in the schema of a variable or field.
func (c *credentials) addDefaults(name string, rawSchema []byte) {
	var schema struct {
		Default    json.RawMessage            `json:"default"`
		Items      json.RawMessage            `json:"items"`
		Properties map[string]json.RawMessage `json:"properties"`
	}
	if json.Unmarshal(rawSchema, &schema) != nil {
		return
	}
	c.addJSON(name, schema.Default)
	c.addDefaults(name, schema.Items)
	for field, property := range schema.Properties {
		if mask.Inherits(name, field) {
			field = name
		}
		c.addDefaults(field, property)
	}
}

// hideInPlan leaves the names of Clusters and targets, and the dangers, which are made of names alone.
func hideInPlan(known *mask.Known, result *plan.Plan) {
	if known == nil {
		return
	}
	known.Texts(result.Warnings[len(result.Dangers):])
	for _, class := range result.Classes {
		known.Texts(class.Reasons)
	}
	for _, cluster := range result.Clusters {
		for _, target := range cluster.Targets {
			known.Texts(target.Reasons)
			for i := range target.Changes {
				target.Changes[i].Hide(known)
			}
		}
	}
}

func hideInError(known *mask.Known, err error) error {
	if known == nil || err == nil {
		return err
	}
	return errors.New(known.Text(err.Error()))
}
