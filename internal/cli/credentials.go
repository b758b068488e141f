package cli

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/mask"
	"capivara.dev/capivara/internal/cli/topology"
	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
)

// Credentials are the values that are masked for the name of their variable or field. A patch may copy one to a field of
// any name, so they are hidden in the whole output.
type Credentials []string

// CredentialsOf searches these Clusters, and all classes, ExtensionConfigs, SettingsRevisions and packs. It skips what is
// malformed, which is reported elsewhere.
func CredentialsOf(clusters []types.NamespacedName, fleets ...*fleet.Fleet) (found Credentials) {
	for _, f := range fleets {
		for _, key := range clusters {
			if entry := f.Clusters[key]; entry != nil && entry.Value != nil {
				for _, variable := range topology.VariablesOf(entry.Value) {
					found.Add(variable.Name, jsonvalue.FromRaw(&variable.Value))
				}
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
		for _, revision := range f.Revisions {
			if revision.Value != nil {
				found.addSettings(f, revision.Value.Spec.Settings)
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

// Add searches the value of a variable or field.
func (c *Credentials) Add(name string, value any) { *c = append(*c, diff.Credentials(name, value)...) }

func (c *Credentials) addClass(f *fleet.Fleet, class *clusterv1.ClusterClass) {
	for _, variable := range class.Spec.Variables {
		c.addSchema(variable.Name, &variable.Schema.OpenAPIV3Schema)
	}
	for _, use := range f.HookSettings(class) {
		c.addSettings(f, use.Settings)
	}
}

func (c *Credentials) addSettings(f *fleet.Fleet, settings map[string]string) {
	for key, text := range settings {
		if name, isValue := strings.CutPrefix(key, "values."); isValue {
			raw, _ := yaml.YAMLToJSON([]byte(text))
			c.Add(name, jsonvalue.FromRaw(&apiextensionsv1.JSON{Raw: raw}))
		}
	}
	for _, pack := range f.PacksIn(settings) {
		c.addPack(&pack.Spec)
	}
}

func (c *Credentials) addPack(pack *v1alpha1.VariablePackSpec) {
	for _, variable := range pack.Variables {
		c.Add(variable.Name, jsonvalue.FromRaw(variable.Default))
		if variable.Schema != nil {
			var schema clusterv1.JSONSchemaProps
			_ = json.Unmarshal(variable.Schema.Raw, &schema) // It reads on after a keyword of the wrong type.
			c.addSchema(variable.Name, &schema)
		}
		c.addExpression(variable.Name, variable.Value)
	}
	for _, entry := range pack.Values {
		for name, value := range entry.Set {
			c.Add(name, jsonvalue.FromRaw(&value))
		}
		for path, expression := range entry.Compute {
			c.addExpression(path, string(expression))
		}
	}
}

// addSchema searches the defaults, examples and choices in the schema of a variable or field.
func (c *Credentials) addSchema(name string, schema *clusterv1.JSONSchemaProps) {
	c.Add(name, jsonvalue.FromRaw(schema.Default))
	c.Add(name, jsonvalue.FromRaw(schema.Example))
	for _, choice := range schema.Enum {
		c.Add(name, jsonvalue.FromRaw(&choice))
	}
	for _, below := range SameNamedSchemas(schema) {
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
func (c *Credentials) addExpression(path, expression string) {
	field := fieldpath.New(strings.Split(path, ".")...)
	for _, match := range stringInCEL.FindAllStringSubmatch(expression, -1) {
		value, _ := field.Set(nil, match[1]+match[2]) // Nothing is in the way.
		c.Add("", value)
	}
}

// SameNamedSchemas returns the schemas below s that describe no field with a name of its own.
func SameNamedSchemas(s *clusterv1.JSONSchemaProps) []*clusterv1.JSONSchemaProps {
	below := []*clusterv1.JSONSchemaProps{s.Items, s.AdditionalProperties, s.Not}
	for _, list := range [][]clusterv1.JSONSchemaProps{s.AllOf, s.AnyOf, s.OneOf} {
		for i := range list {
			below = append(below, &list[i])
		}
	}
	return slices.DeleteFunc(below, func(s *clusterv1.JSONSchemaProps) bool { return s == nil })
}
