package schema

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/internal/openapi"
	"capivara.dev/capivara/internal/suggest"
)

// Validator validates values against one schema. It is costly to create and safe to share.
type Validator struct {
	props clusterv1.JSONSchemaProps
	// patterns holds the pattern rules, by their text. Running them as regular expressions is much faster than CEL.
	patterns map[string]*regexp.Regexp
	// compiled is the schema without the pattern rules.
	compiled *openapi.Schema
	accepted openapi.Accepted
}

// NewValidator compiles a schema.
func NewValidator(props clusterv1.JSONSchemaProps) (*Validator, error) {
	v := &Validator{props: props, patterns: map[string]*regexp.Regexp{}}
	var err error
	v.compiled, err = openapi.CompileVariable(WithCheapUniqueness(EditCopy(props, func(s *clusterv1.JSONSchemaProps) {
		v.extractPatterns(s)
		// checkFields does that, in time that grows only with the list's length.
		s.UniqueItems = nil
	})))
	return v, err
}

// extractPatterns moves a field's pattern rules into v.patterns.
func (v *Validator) extractPatterns(s *clusterv1.JSONSchemaProps) {
	s.XValidations = slices.DeleteFunc(s.XValidations, func(rule clusterv1.ValidationRule) bool {
		pattern := patternOf(rule)
		compiled, err := regexp.Compile(pattern)
		if pattern == "" || err != nil || s.Type != "string" || s.Format != "" {
			return false
		}
		v.patterns[rule.Rule] = compiled
		return true
	})
}

// Validate returns what is wrong with a decoded JSON value, with paths relative to it. Once ctx has ended, it
// refuses every value.
func (v *Validator) Validate(ctx context.Context, value any) field.ErrorList {
	return v.accepted.Validate(value, func(value any) field.ErrorList { return v.validate(ctx, value) })
}

// maxValues limits the fields and items of one value. The OpenAPI validator cannot be interrupted, and it compares each
// of its errors with all others.
const maxValues = 25_000

func (v *Validator) validate(ctx context.Context, value any) field.ErrorList {
	if ctx.Err() != nil {
		return field.ErrorList{{Type: field.ErrorTypeInternal, Detail: "was not validated: " + ctx.Err().Error()}}
	}
	if jsonvalue.Count(value) > maxValues {
		return field.ErrorList{{Type: field.ErrorTypeTooMany, Detail: fmt.Sprintf("has more than %d fields and items; give it fewer", maxValues)}}
	}
	// The API server's validators need a root with a name.
	root := field.NewPath("value")
	errs := validation.ValidateCustomResource(root, value, v.compiled.OpenAPI)
	openapi.OmitValues(errs)
	for _, err := range errs {
		// The OpenAPI validator repeats the path, as in "servers[0] in body should match".
		if _, detail, found := strings.Cut(err.Detail, " in body "); found {
			err.Detail = detail
		}
		// A `pattern` from a provider's CRD has no message.
		if strings.HasPrefix(err.Detail, "should match ") {
			err.Detail = "is not in the form that this field accepts; it " + err.Detail
		}
	}
	errs = append(v.checkFields(root, v.props, value), errs...)
	if len(errs) == 0 && v.compiled.Rules() != nil {
		errs, _ = v.compiled.Rules().Validate(ctx, root, v.compiled.Structural, value, nil, celconfig.RuntimeCELCostBudget)
	}
	for _, err := range errs {
		err.Field = strings.TrimPrefix(strings.TrimPrefix(err.Field, root.String()), ".")
	}
	return errs
}

// checkFields applies the pattern rules and uniqueItems. It also reports each unknown field, with the name that was probably meant.
func (v *Validator) checkFields(path *field.Path, s clusterv1.JSONSchemaProps, value any) field.ErrorList {
	var errs field.ErrorList
	switch value := value.(type) {
	case string:
		for _, rule := range s.XValidations {
			if pattern := v.patterns[rule.Rule]; pattern != nil && rule.Message != "" && !pattern.MatchString(value) {
				errs = append(errs, field.Invalid(path, field.OmitValueType{}, rule.Message))
			}
		}
	case []any:
		if ptr.Deref(s.UniqueItems, false) && hasDuplicates(value) {
			errs = append(errs, field.Invalid(path, field.OmitValueType{}, "shouldn't contain duplicates"))
		}
		if s.Items == nil {
			return errs
		}
		for i, item := range value {
			errs = append(errs, v.checkFields(path.Index(i), *s.Items, item)...)
		}
	case map[string]any:
		for name, child := range value {
			if property, known := s.Properties[name]; known {
				errs = append(errs, v.checkFields(path.Child(name), property, child)...)
			} else if s.AdditionalProperties != nil {
				errs = append(errs, v.checkFields(path.Key(name), *s.AdditionalProperties, child)...)
			} else if s.Type == "object" && !ptr.Deref(s.XPreserveUnknownFields, false) {
				errs = append(errs, field.Forbidden(path.Child(name), unknownFieldMessage(name, s)))
			}
		}
	}
	return errs
}

func unknownFieldMessage(name string, object clusterv1.JSONSchemaProps) string {
	if len(object.Properties) == 0 {
		return "is not a field; the schema has neither properties nor additionalProperties"
	}
	return fmt.Sprintf("is not a field; did you mean %q?", suggest.Nearest(name, slices.Collect(maps.Keys(object.Properties))))
}
