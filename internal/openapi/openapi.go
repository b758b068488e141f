// Package openapi compiles an OpenAPI schema into the validators that the API server would use for it.
package openapi

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/bounds"
)

// Schema is a compiled schema. It is costly to make and safe to share.
type Schema struct {
	Props      *apiextensions.JSONSchemaProps
	Structural *structuralschema.Structural
	OpenAPI    validation.SchemaValidator
	// Rules compiles the CEL rules on first use. It returns nil if there are none.
	Rules func() *cel.Validator
}

// Compile compiles a schema. isResourceRoot says that it describes a whole object, whose rules may read its metadata.
func Compile(props *apiextensionsv1.JSONSchemaProps, isResourceRoot bool) (*Schema, error) {
	var internal apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(props, &internal, nil); err != nil {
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
	rules := sync.OnceValue(func() *cel.Validator {
		return cel.NewValidator(withBoundedRules(structural), isResourceRoot, celconfig.PerCallLimit)
	})
	return &Schema{Props: &internal, Structural: structural, OpenAPI: openAPI, Rules: rules}, nil
}

// CompileVariable compiles a variable's schema.
func CompileVariable(props clusterv1.JSONSchemaProps) (*Schema, error) {
	converted, err := FromVariable(props)
	if err != nil {
		return nil, err
	}
	return Compile(converted, false)
}

// withBoundedRules keeps a provider's rule from making the CLI hang on a value.
func withBoundedRules(structural *structuralschema.Structural) *structuralschema.Structural {
	copied := structural.DeepCopy()
	visitor := structuralschema.Visitor{Structural: func(s *structuralschema.Structural) bool {
		s.XValidations = slices.Clone(s.XValidations)
		for i := range s.XValidations {
			for _, source := range []*string{&s.XValidations[i].Rule, &s.XValidations[i].MessageExpression} {
				if bounded, err := bounds.Rule(*source); err == nil {
					*source = bounded
				}
			}
		}
		return true
	}}
	visitor.Visit(copied)
	return copied
}

// Accepts reports whether a JSON value is valid as a new value. It removes any unknown fields from the value, and refuses it for them.
func (s *Schema) Accepts(ctx context.Context, value any) bool {
	if value == nil || !s.OpenAPI.Validate(value).IsValid() {
		return false
	}
	unknown := pruning.PruneWithOptions(value, s.Structural, false, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	errs, _ := s.Rules().Validate(ctx, field.NewPath("value"), s.Structural, value, nil, celconfig.RuntimeCELCostBudget)
	return len(unknown) == 0 && len(errs) == 0
}

// quotedAfterType matches the end of the validator's message about a type or a format. For a format, it is the value.
var quotedAfterType = regexp.MustCompile(`(?s)(must be of type [^:]*): ".*"$`)

// OmitValues takes the values out of a validator's errors, because they may be secret and end up in conditions and logs.
func OmitValues(errs field.ErrorList) {
	for _, err := range errs {
		err.BadValue = field.OmitValueType{}
		err.Detail = quotedAfterType.ReplaceAllString(err.Detail, "$1")
	}
}

// FromVariable converts a variable's schema. Cluster API's keywords are a subset of a CRD's, with the same JSON.
func FromVariable(props clusterv1.JSONSchemaProps) (*apiextensionsv1.JSONSchemaProps, error) {
	raw, err := json.Marshal(props)
	if err != nil {
		return nil, err
	}
	converted := &apiextensionsv1.JSONSchemaProps{}
	return converted, json.Unmarshal(raw, converted)
}
