package schema

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/openapi"
	"capivara.dev/capivara/internal/suggest"
)

// Validator validates values against one schema. It is costly to make and safe to share.
type Validator struct{ *openapi.Schema }

// NewValidator compiles a schema.
func NewValidator(props clusterv1.JSONSchemaProps) (*Validator, error) {
	converted, err := openapi.FromVariable(props)
	if err != nil {
		return nil, err
	}
	compiled, err := openapi.Compile(converted, false)
	return &Validator{compiled}, err
}

// Validate returns what is wrong with a decoded JSON value, with paths relative to it.
func (v *Validator) Validate(value any) field.ErrorList {
	// The API server's validators need a root with a name.
	root := field.NewPath("value")
	errs := append(unknownFields(root, *v.Structural, value), validation.ValidateCustomResource(root, value, v.OpenAPI)...)
	for _, err := range errs {
		// The OpenAPI validator repeats the path, as in "servers[0] in body should match".
		if _, detail, found := strings.Cut(err.Detail, " in body "); found {
			err.Detail = detail
		}
	}
	if len(errs) == 0 && v.Rules() != nil {
		errs, _ = v.Rules().Validate(context.Background(), root, v.Structural, value, nil, celconfig.RuntimeCELCostBudget)
	}
	for _, err := range errs {
		err.Field = strings.TrimPrefix(strings.TrimPrefix(err.Field, root.String()), ".")
	}
	return errs
}

// unknownFields finds what the API server would prune, and names the field that was probably meant.
func unknownFields(path *field.Path, s structuralschema.Structural, value any) field.ErrorList {
	var errs field.ErrorList
	switch value := value.(type) {
	case []any:
		if s.Items == nil {
			return nil
		}
		for i, item := range value {
			errs = append(errs, unknownFields(path.Index(i), *s.Items, item)...)
		}
	case map[string]any:
		if s.Type != "object" || s.XPreserveUnknownFields {
			return nil
		}
		for name, child := range value {
			if property, known := s.Properties[name]; known {
				errs = append(errs, unknownFields(path.Child(name), property, child)...)
			} else if s.AdditionalProperties != nil {
				errs = append(errs, unknownFields(path.Key(name), *s.AdditionalProperties.Structural, child)...)
			} else {
				nearest := suggest.Nearest(name, slices.Collect(maps.Keys(s.Properties)))
				errs = append(errs, field.Forbidden(path.Child(name), fmt.Sprintf("is not a field; did you mean %q?", nearest)))
			}
		}
	}
	return errs
}
