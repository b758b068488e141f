package values

import (
	"cmp"
	"context"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/jsonvalue"
)

// Value is one value of a variable, with the result of validating it.
type Value struct {
	*Definition
	Origin Origin
	// JSON is the value as it was given, Plain is that decoded, and Typed is what Definition.Decode made of it.
	JSON         []byte
	Plain, Typed any
	// Problems say why the value is not valid. Mutators get only values that have none.
	Problems []Problem
	// Enforced has the enforced fields of a pack's variable.
	Enforced []Enforced
}

// Enforced is a field that an entry of a pack's values enforces.
type Enforced struct {
	Field  Field
	Origin Origin
	// By names the entry and its pack.
	By string
}

// Values are the values in effect at one place, by the variables' names without a prefix.
type Values map[string]*Value

// originOf returns the origin of a value that the user wrote under the name label.
func (d *Definition) originOf(label string) Origin {
	if d.FromPack {
		// The name reaches metric labels, and any caller can make up a pack in the settings.
		return Origin{Variable: "pack", Label: label}
	}
	return Origin{Variable: d.Name, Label: label}
}

// completeness says what is asked of a value.
type completeness bool

const (
	whole completeness = true
	// partial accepts what another layer could complete, and applies only the defaults inside the items of lists.
	partial completeness = false
)

// parse decodes and validates a value in JSON. Once ctx has ended, every value has a problem.
func (d *Definition) parse(ctx context.Context, origin Origin, raw []byte, asked completeness) *Value {
	v := &Value{Definition: d, JSON: raw, Origin: origin}
	v.Problems = v.validate(ctx, asked)
	return v
}

// refused returns a value that has nothing but a problem.
func (d *Definition) refused(origin Origin, detail string) *Value {
	return &Value{Definition: d, Origin: origin, Problems: []Problem{{Origin: origin, Detail: detail}}}
}

// TooLargeMessage follows the name of something that holds a number beyond 64 bits.
const TooLargeMessage = "has a number of 2^63 or more, which Kubernetes would round; write it as a string, or make it smaller"

func (v *Value) validate(ctx context.Context, asked completeness) []Problem {
	if err := utiljson.Unmarshal(v.JSON, &v.Plain); err != nil || v.Plain == nil {
		return v.Problem("has no value in JSON; give it one, or remove it")
	}
	if jsonvalue.ExceedsInt64(v.Plain) {
		return v.Problem(TooLargeMessage)
	}
	compile := v.validator
	schemaOf := v.Schema
	if asked == partial {
		compile = v.partialValidator
		schemaOf = v.PartialSchema
	}
	if v.FromPack {
		applyDefaults(v.Plain, schemaOf())
	}
	validator, err := compile()
	if err != nil {
		return v.Problem("has a schema that does not compile, which is a bug in Capivara: " + err.Error())
	}
	errs := validator.Validate(ctx, v.Plain)
	if len(errs) == 0 && v.Decode != nil {
		v.Typed, errs = v.Decode(v.JSON)
		errs = slices.DeleteFunc(errs, func(err *field.Error) bool { return asked == partial && err.Type == field.ErrorTypeRequired })
	}
	return v.fieldProblems(errs)
}

// Problem returns one problem with the value as a whole.
func (v *Value) Problem(detail string) []Problem {
	return []Problem{{Origin: v.Origin, Detail: detail}}
}

// fieldProblems converts errors whose paths are relative to the value. It leaves out the bad values, which may be secret.
func (v *Value) fieldProblems(errs field.ErrorList) []Problem {
	var problems []Problem
	for _, err := range errs {
		problems = append(problems, Problem{Origin: v.Origin.At(err.Field), Detail: Detail(err)})
	}
	return problems
}

// Detail says what is wrong, without the field's path or its value.
func Detail(err *field.Error) string { return cmp.Or(err.Detail, strings.ToLower(err.Type.String())) }

// applyDefaults fills in missing fields, as Cluster API does for a Cluster's values, but not for those in the settings.
func applyDefaults(value any, s clusterv1.JSONSchemaProps) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if s.Items != nil {
				applyDefaults(item, *s.Items)
			}
		}
	case map[string]any:
		for name, field := range value {
			applyDefaults(field, ptr.Deref(s.AdditionalProperties, s.Properties[name]))
		}
		for name, property := range s.Properties {
			if property.Default != nil && value[name] == nil {
				value[name] = DefaultOf(property)
			}
		}
	}
}

// DefaultOf returns a schema's default, with the defaults of its own fields, or nil.
func DefaultOf(s clusterv1.JSONSchemaProps) (value any) {
	if s.Default != nil && utiljson.Unmarshal(s.Default.Raw, &value) == nil {
		applyDefaults(value, s)
	}
	return value
}
