package main

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables"
)

// field is an item of the nested list on a variable's page.
type field struct {
	Name, Path string
	Depth      int
	// Type is empty for an optional string or object.
	Type string
	// Description continues the sentence that the name starts.
	Description string
	// SameAs is the path of an earlier field that has the same fields, which are then not listed again.
	SameAs string

	properties map[string]clusterv1.JSONSchemaProps
}

// fieldsOf lists a variable's fields, each followed by its own.
func fieldsOf(variable variables.Variable) []field {
	var fields []field
	var add func(parent string, depth int, schema clusterv1.JSONSchemaProps)
	add = func(parent string, depth int, schema clusterv1.JSONSchemaProps) {
		if schema.Items != nil {
			add(parent+"[]", depth, *schema.Items)
		}
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			property := schema.Properties[name]
			path := strings.TrimPrefix(parent+"."+name, ".")
			f := field{
				Name:        name,
				Path:        path,
				Depth:       depth,
				Type:        typeOf(property, slices.Contains(schema.Required, name), variable.Merges[path]),
				Description: strings.ReplaceAll(strings.TrimPrefix(property.Description, name+" "), "\n\n", " "),
			}
			if !isSecretKey(property) {
				f.properties = itemOf(property).Properties
			}
			if i := slices.IndexFunc(fields, f.hasSameFields); i >= 0 {
				f.SameAs = fields[i].Path
			}
			fields = append(fields, f)
			if f.properties != nil && f.SameAs == "" {
				add(path, depth+1, property)
			}
		}
	}
	add("", 0, variable.Schema)
	return fields
}

func (f field) hasSameFields(other field) bool {
	return f.properties != nil && reflect.DeepEqual(f.properties, other.properties)
}

// typeOf says whether a field is required, what its type or its choices are, and how it merges if that is unusual.
// Ranges and sizes are left to `capivara variables`.
func typeOf(schema clusterv1.JSONSchemaProps, required bool, merges string) string {
	var parts []string
	if required {
		parts = append(parts, "required")
	}
	if isSecretKey(schema) {
		return strings.Join(append(parts, secretKeyType(schema)), ", ")
	}
	if name := variables.TypeName(schema); name != "string" && name != "object" {
		parts = append(parts, strings.NewReplacer(" of string", "", " of object", "").Replace(name))
	}
	// A schema with only the choices has no other limit.
	parts = append(parts, variables.Limits(clusterv1.JSONSchemaProps{Enum: itemOf(schema).Enum})...)
	if merges != "" {
		parts = append(parts, merges)
	}
	return strings.Join(parts, ", ")
}

// itemOf returns the schema of a list's items or of a map's values, and any other schema as it is.
func itemOf(schema clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	switch {
	case schema.Items != nil:
		return *schema.Items
	case schema.AdditionalProperties != nil:
		return *schema.AdditionalProperties
	}
	return schema
}

// isSecretKey reports whether a field refers to a key of a Secret. The index explains those once.
func isSecretKey(schema clusterv1.JSONSchemaProps) bool {
	return slices.Equal(schema.Required, []string{"key", "name"})
}

func secretKeyType(schema clusterv1.JSONSchemaProps) string {
	if _, found := schema.Properties["encoding"]; found {
		return "[Secret file](README.md#fields)"
	}
	return "[Secret key](README.md#fields)"
}

// byType returns the paths of the fields that have each type. It leaves out an object whose fields say all about it.
func byType(fields []field) map[string][]string {
	paths := map[string][]string{}
	for _, f := range fields {
		if f.Type != "" || f.properties == nil {
			paths[f.Type] = append(paths[f.Type], f.Path)
		}
	}
	return paths
}
