// Package schema is `capivara schema`: a JSON Schema of the Cluster manifests of one class. It uses
// only the keywords of draft 7, which editors and validators agree on.
package schema

import (
	"bytes"
	"encoding/json"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/mask"
)

// Schema is a JSON Schema.
type Schema struct {
	Dialect     string `json:"$schema,omitempty"`
	Ref         string `json:"$ref,omitempty"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`

	Type    types                  `json:"type,omitempty"`
	Enum    []apiextensionsv1.JSON `json:"enum,omitempty"`
	Default *apiextensionsv1.JSON  `json:"default,omitempty"`

	Minimum          *int64 `json:"minimum,omitempty"`
	Maximum          *int64 `json:"maximum,omitempty"`
	ExclusiveMinimum *int64 `json:"exclusiveMinimum,omitempty"`
	ExclusiveMaximum *int64 `json:"exclusiveMaximum,omitempty"`

	MinLength *int64 `json:"minLength,omitempty"`
	MaxLength *int64 `json:"maxLength,omitempty"`
	Pattern   string `json:"pattern,omitempty"`

	Items       *Schema `json:"items,omitempty"`
	Contains    *Schema `json:"contains,omitempty"`
	MinItems    *int64  `json:"minItems,omitempty"`
	MaxItems    *int64  `json:"maxItems,omitempty"`
	UniqueItems bool    `json:"uniqueItems,omitempty"`

	Properties           map[string]*Schema `json:"properties,omitempty"`
	AdditionalProperties *additional        `json:"additionalProperties,omitempty"`
	Required             []string           `json:"required,omitempty"`
	MinProperties        *int64             `json:"minProperties,omitempty"`
	MaxProperties        *int64             `json:"maxProperties,omitempty"`

	AllOf []*Schema `json:"allOf,omitempty"`
	AnyOf []*Schema `json:"anyOf,omitempty"`
	OneOf []*Schema `json:"oneOf,omitempty"`
	Not   *Schema   `json:"not,omitempty"`
	If    *Schema   `json:"if,omitempty"`
	Then  *Schema   `json:"then,omitempty"`
	Else  *Schema   `json:"else,omitempty"`

	Definitions map[string]*Schema `json:"definitions,omitempty"`
}

// types is written as a string if there is only one.
type types []string

func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

// additional is the schema of an object's other fields. Without a schema, there may be none.
type additional struct{ schema *Schema }

func (a *additional) MarshalJSON() ([]byte, error) {
	if a.schema == nil {
		return []byte("false"), nil
	}
	return json.Marshal(a.schema)
}

func oneOfNames(names ...string) *Schema {
	if len(names) == 0 {
		return &Schema{Not: &Schema{}}
	}
	s := &Schema{Type: types{"string"}}
	for _, name := range slices.Compact(slices.Clone(names)) {
		raw, _ := json.Marshal(name) // A string always encodes.
		s.Enum = append(s.Enum, apiextensionsv1.JSON{Raw: raw})
	}
	return s
}

// fromVariable converts a variable's schema, without its CEL rules and formats. Cluster API refuses a field that the
// schema does not name, but the schemas below allOf and its like name only some fields, and so are not closed.
func fromVariable(v clusterv1.JSONSchemaProps, closed bool) *Schema {
	s := &Schema{
		Description: v.Description, Enum: v.Enum, Default: v.Default, Minimum: v.Minimum, Maximum: v.Maximum,
		MinLength: v.MinLength, MaxLength: v.MaxLength, Pattern: portablePattern(v.Pattern),
		MinItems: v.MinItems, MaxItems: v.MaxItems, UniqueItems: ptr.Deref(v.UniqueItems, false),
		MinProperties: v.MinProperties, MaxProperties: v.MaxProperties,
		// Cluster API applies the defaults before it validates.
		Required: slices.DeleteFunc(slices.Clone(v.Required), func(name string) bool { return v.Properties[name].Default != nil }),
	}
	// An editor would fill in a masked default as it stands.
	if v.Default != nil && bytes.Contains(v.Default.Raw, []byte(mask.Hidden)) {
		s.Default = nil
	}
	if ptr.Deref(v.XIntOrString, false) {
		s.Type = types{"integer", "string"}
	} else if v.Type != "" {
		s.Type = types{v.Type}
	}
	if ptr.Deref(v.ExclusiveMinimum, false) {
		s.Minimum = nil
		s.ExclusiveMinimum = v.Minimum
	}
	if ptr.Deref(v.ExclusiveMaximum, false) {
		s.Maximum = nil
		s.ExclusiveMaximum = v.Maximum
	}
	if v.Items != nil {
		s.Items = fromVariable(*v.Items, closed)
	}
	s.Properties = make(map[string]*Schema, len(v.Properties))
	for name, property := range v.Properties {
		s.Properties[name] = fromVariable(property, closed)
	}
	if v.AdditionalProperties != nil {
		s.AdditionalProperties = &additional{fromVariable(*v.AdditionalProperties, closed)}
	} else if closed && v.Type == "object" && !ptr.Deref(v.XPreserveUnknownFields, false) {
		s.AdditionalProperties = &additional{}
	}
	s.AllOf = fromAlternatives(v.AllOf)
	s.AnyOf = fromAlternatives(v.AnyOf)
	s.OneOf = fromAlternatives(v.OneOf)
	if v.Not != nil {
		s.Not = fromVariable(*v.Not, false)
	}
	return s
}

func fromAlternatives(list []clusterv1.JSONSchemaProps) []*Schema {
	var converted []*Schema
	for _, v := range list {
		converted = append(converted, fromVariable(v, false))
	}
	return converted
}
