package crdschema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/suggest"
)

// Overlay lays an author's schema over a derived one. A keyword replaces the same keyword, but rules and required
// fields are added to the provider's.
func Overlay(base, over clusterv1.JSONSchemaProps) (clusterv1.JSONSchemaProps, error) {
	keywords := over
	keywords.Properties, keywords.Items, keywords.AdditionalProperties = nil, nil, nil
	keywords.XValidations = slices.Concat(base.XValidations, over.XValidations)
	keywords.Required = slices.Compact(slices.Sorted(slices.Values(slices.Concat(base.Required, over.Required))))
	raw, err := json.Marshal(keywords)
	if err != nil {
		return props{}, err
	}
	merged := *base.DeepCopy()
	// Decoding into a list would keep fields of its old items.
	merged.XValidations = nil
	for list, replacement := range map[*[]props][]props{&merged.AllOf: over.AllOf, &merged.AnyOf: over.AnyOf, &merged.OneOf: over.OneOf} {
		if replacement != nil {
			*list = nil
		}
	}
	errs := []error{json.Unmarshal(raw, &merged), checkKeywordsApply(base, over)}
	if ptr.Deref(over.XIntOrString, false) {
		// It narrows a field that takes any value, and cannot stand beside that keyword.
		merged.XPreserveUnknownFields = nil
	}

	below := func(what, ofType string, base *props, over props) *props {
		if base == nil && !acceptsAnyField(merged) {
			errs = append(errs, fmt.Errorf("the schema has %s, and the CRD's schema has none there", what))
			return nil
		}
		if merged.Type == "" {
			merged.Type = ofType
		}
		result, err := Overlay(ptr.Deref(base, Unchecked()), over)
		errs = append(errs, err)
		return &result
	}
	if over.Items != nil {
		merged.Items = below("items", "array", merged.Items, *over.Items)
	}
	if over.AdditionalProperties != nil {
		merged.AdditionalProperties = below("additionalProperties", "object", merged.AdditionalProperties, *over.AdditionalProperties)
	}
	for _, name := range slices.Sorted(maps.Keys(over.Properties)) {
		property, found := base.Properties[name]
		if !found && !acceptsAnyField(base) {
			errs = append(errs, fmt.Errorf("the schema has the property %w", noSuchField(name, base)))
			continue
		} else if !found {
			property = Unchecked()
		}
		SetProperty(&merged, name, *below("properties", "object", &property, over.Properties[name]))
	}
	return merged, errors.Join(errs...)
}

// checkKeywordsApply finds a limit that would limit nothing, and a required field that no value could have. The author
// cannot see the derived schema, so both are easy to write.
func checkKeywordsApply(base, over props) error {
	types := typesOf(base)
	for _, limit := range []struct {
		keywords string
		given    bool
		forType  string
	}{
		{"minimum and maximum", over.Minimum != nil || over.Maximum != nil, "integer"},
		{"minLength, maxLength and pattern", over.MinLength != nil || over.MaxLength != nil || over.Pattern != "", "string"},
		{"minItems, maxItems and uniqueItems", over.MinItems != nil || over.MaxItems != nil || over.UniqueItems != nil, "array"},
		{"minProperties, maxProperties and required", over.MinProperties != nil || over.MaxProperties != nil || len(over.Required) > 0, "object"},
	} {
		if limit.given && types != nil && !slices.Contains(types, limit.forType) {
			return fmt.Errorf("schema: %s have no effect on a field of the type %s", limit.keywords, types[0])
		}
	}
	for _, name := range over.Required {
		if _, found := base.Properties[name]; !found && len(base.Properties) > 0 && !acceptsAnyField(base) {
			return fmt.Errorf("schema: required has %q, which is not a field of the variable; did you mean %q?",
				name, suggest.Nearest(name, slices.Collect(maps.Keys(base.Properties))))
		}
	}
	return nil
}

// SetProperty sets one property of an object's schema.
func SetProperty(s *clusterv1.JSONSchemaProps, name string, property clusterv1.JSONSchemaProps) {
	if s.Properties == nil {
		s.Properties = map[string]props{}
	}
	s.Properties[name] = property
}

func acceptsAnyField(s props) bool { return ptr.Deref(s.XPreserveUnknownFields, false) }

func noSuchField(name string, object props) error {
	if len(object.Properties) == 0 {
		return fmt.Errorf("%q, which the CRD does not have", name)
	}
	return fmt.Errorf("%q, which the CRD does not have; did you mean %q?", name, suggest.Nearest(name, slices.Collect(maps.Keys(object.Properties))))
}

// ErrWrongType is wrapped by the error of [CheckAssignable] if two types differ.
var ErrWrongType = errors.New("has the type")

// CheckAssignable returns an error if the values of a schema cannot be written into a field, because their types or the
// names of their fields differ. A schema with no type fits every field, and its anyOf are alternatives that must all fit.
func CheckAssignable(value, field clusterv1.JSONSchemaProps) error {
	return checkAssignable("", value, field)
}

func checkAssignable(at string, value, field props) error {
	if typesOf(field) == nil && len(field.Properties) == 0 {
		return nil
	}
	if typesOf(value) == nil {
		for _, alternative := range value.AnyOf {
			if err := checkAssignable(at, alternative, field); err != nil {
				return err
			}
		}
		return nil
	}
	if accepted := typesOf(field); accepted != nil && !slices.ContainsFunc(typesOf(value), func(t string) bool { return slices.Contains(accepted, t) }) {
		return fmt.Errorf("the value%s %w %s, and the field has the type %s", at, ErrWrongType, typesOf(value)[0], accepted[0])
	}
	if value.Items != nil && field.Items != nil {
		return checkAssignable(at+"[]", *value.Items, *field.Items)
	}
	if value.AdditionalProperties != nil && field.AdditionalProperties != nil {
		return checkAssignable(at+"[]", *value.AdditionalProperties, *field.AdditionalProperties)
	}
	for _, name := range slices.Sorted(maps.Keys(value.Properties)) {
		property, found := field.Properties[name]
		if !found && field.AdditionalProperties == nil && !acceptsAnyField(field) {
			return fmt.Errorf("the value%s has the field %w", at, noSuchField(name, field))
		}
		if err := checkAssignable(at+"."+name, value.Properties[name], ptr.Deref(field.AdditionalProperties, property)); err != nil {
			return err
		}
	}
	return nil
}

// typesOf returns the types that a schema's values can have, or nil for all.
func typesOf(s props) []string {
	switch {
	case ptr.Deref(s.XIntOrString, false):
		return []string{"integer", "string"}
	case s.Type == "number":
		return []string{"number", "integer"}
	case s.Type == "":
		return nil
	}
	return []string{s.Type}
}
