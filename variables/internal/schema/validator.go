package schema

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/suggest"
)

// Validator judges values by one schema. It is costly to make and safe to share.
type Validator struct {
	structural *structuralschema.Structural
	openAPI    validation.SchemaValidator
	rules      *cel.Validator
}

// NewValidator compiles a schema.
func NewValidator(props clusterv1.JSONSchemaProps) (*Validator, error) {
	// Cluster API's dialect is a subset of a CRD's, with the same JSON.
	raw, err := json.Marshal(props)
	if err != nil {
		return nil, err
	}
	var external apiextensionsv1.JSONSchemaProps
	if err := json.Unmarshal(raw, &external); err != nil {
		return nil, err
	}
	var internal apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &internal, nil); err != nil {
		return nil, err
	}
	structural, err := structuralschema.NewStructural(&internal)
	if err != nil {
		return nil, err
	}
	openAPI, _, err := validation.NewSchemaValidator(&internal)
	if err != nil {
		return nil, err
	}
	return &Validator{structural: structural, openAPI: openAPI, rules: cel.NewValidator(structural, false, celconfig.PerCallLimit)}, nil
}

// Validate returns what is wrong with a decoded JSON value, with paths relative to it.
func (v *Validator) Validate(value any) field.ErrorList {
	// The API server's validators need a root with a name.
	root := field.NewPath("value")
	errs := append(unknownFields(root, *v.structural, value), validation.ValidateCustomResource(root, value, v.openAPI)...)
	for _, err := range errs {
		// The OpenAPI validator repeats the path, as in "servers[0] in body should match".
		if _, detail, found := strings.Cut(err.Detail, " in body "); found {
			err.Detail = detail
		}
	}
	if len(errs) == 0 && v.rules != nil {
		errs, _ = v.rules.Validate(context.Background(), root, v.structural, value, nil, celconfig.RuntimeCELCostBudget)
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
