package preview

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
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
				found.addClass(f, class.Value)
			}
		}
		for _, extension := range f.Extensions {
			if extension.Value != nil {
				found.addSettings(f, extension.Value.Spec.Settings)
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

func (c *credentials) addClass(f *fleet.Fleet, class *clusterv1.ClusterClass) {
	for _, variable := range class.Spec.Variables {
		c.addSchema(variable.Name, &variable.Schema.OpenAPIV3Schema)
	}
	for _, use := range f.HookSettings(class) {
		c.addSettings(f, use.Settings)
	}
}

func (c *credentials) addSettings(f *fleet.Fleet, settings map[string]string) {
	for key, text := range settings {
		if name, isValue := strings.CutPrefix(key, "values."); isValue {
			if raw, err := yaml.YAMLToJSON([]byte(text)); err == nil {
				c.addJSON(name, raw)
			}
		}
	}
	for _, pack := range f.PacksIn(settings) {
		c.addPack(&pack.Spec)
	}
}

func (c *credentials) addPack(pack *v1alpha1.VariablePackSpec) {
	for _, variable := range pack.Variables {
		if variable.Default != nil {
			c.addJSON(variable.Name, variable.Default.Raw)
		}
		if variable.Schema != nil {
			var schema clusterv1.JSONSchemaProps
			_ = json.Unmarshal(variable.Schema.Raw, &schema) // It reads on after a keyword of the wrong type.
			c.addSchema(variable.Name, &schema)
		}
		c.addExpression(variable.Name, variable.Value)
	}
	for _, entry := range pack.Values {
		for name, value := range entry.Set {
			c.addJSON(name, value.Raw)
		}
		for path, expression := range entry.Compute {
			c.addExpression(path, string(expression))
		}
	}
}

// addSchema searches the defaults, examples and choices in the schema of a variable or field.
func (c *credentials) addSchema(name string, schema *clusterv1.JSONSchemaProps) {
	for _, sample := range []*apiextensionsv1.JSON{schema.Default, schema.Example} {
		if sample != nil {
			c.addJSON(name, sample.Raw)
		}
	}
	for _, choice := range schema.Enum {
		c.addJSON(name, choice.Raw)
	}
	for _, below := range sameNamedSchemas(schema) {
		c.addSchema(name, below)
	}
	for field, property := range schema.Properties {
		if mask.Inherits(name, field) {
			field = name
		}
		c.addSchema(field, &property)
	}
}

var stringInCEL = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'`)

// addExpression takes each string in an expression for a value of the field that gets its result.
func (c *credentials) addExpression(path, expression string) {
	keys := strings.Split(path, ".")
	for _, match := range stringInCEL.FindAllStringSubmatch(expression, -1) {
		var value any = match[1] + match[2]
		for _, key := range slices.Backward(keys) {
			value = map[string]any{key: value}
		}
		c.add("", value)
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
