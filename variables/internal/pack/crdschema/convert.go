// Package crdschema turns parts of a CRD's schema into schemas that Cluster API accepts for variables.
//
// The result refuses no value that the provider accepts. Where Cluster API cannot express one of the provider's rules,
// the rule is left out, and the provider's own API refuses the template later.
package crdschema

import (
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/bounds"
	"capivara.dev/capivara/internal/openapi"
	"capivara.dev/capivara/variables/internal/schema"
)

type (
	props    = clusterv1.JSONSchemaProps
	crdProps = apiextensionsv1.JSONSchemaProps
)

// Unchecked returns the schema that accepts every value.
func Unchecked() clusterv1.JSONSchemaProps { return props{XPreserveUnknownFields: new(true)} }

// Convert converts a CRD's schema. It drops defaults, because Cluster API would write them into every Cluster.
func Convert(crd *apiextensionsv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	s := props{
		Description: crd.Description, Type: crd.Type, Format: crd.Format, Pattern: crd.Pattern, Enum: crd.Enum,
		MinLength: crd.MinLength, MaxLength: crd.MaxLength, MinItems: crd.MinItems, MaxItems: crd.MaxItems,
		MinProperties: crd.MinProperties, MaxProperties: crd.MaxProperties,
		XIntOrString: trueOrNil(crd.XIntOrString), UniqueItems: trueOrNil(crd.UniqueItems || ptr.Deref(crd.XListType, "") == "set"),
		XPreserveUnknownFields: trueOrNil(ptr.Deref(crd.XPreserveUnknownFields, false) || crd.XEmbeddedResource),
		AllOf:                  convertAll(crd.AllOf), AnyOf: convertAll(crd.AnyOf), OneOf: convertAll(crd.OneOf),
		Required: slices.Clone(crd.Required),
	}
	if crd.Not != nil {
		s.Not = new(Convert(crd.Not))
	}
	if crd.Items != nil && crd.Items.Schema != nil {
		s.Items = new(Convert(crd.Items.Schema))
	}
	if additional := crd.AdditionalProperties; additional != nil && additional.Schema != nil {
		s.AdditionalProperties = new(Convert(additional.Schema))
	} else if additional != nil && additional.Allows {
		s.XPreserveUnknownFields = new(true)
	}
	if len(crd.Properties) > 0 {
		s.Properties = make(map[string]props, len(crd.Properties))
	}
	for name, property := range crd.Properties {
		s.Properties[name] = Convert(&property)
		if property.Default != nil {
			makeOptional(&s, name)
		}
	}
	// That is in the pattern of a resource.Quantity, which the provider parses.
	if strings.Contains(crd.Pattern, "[KMGTPE]i") && strings.Contains(crd.Pattern, "[eE]") {
		s.AllOf = append(s.AllOf, props{Pattern: bounds.QuantityPattern})
	}
	for _, rule := range crd.XValidations {
		s.XValidations = append(s.XValidations, convertRule(clusterv1.ValidationRule{
			Rule: rule.Rule, Message: rule.Message, MessageExpression: rule.MessageExpression,
			FieldPath: rule.FieldPath, Reason: clusterv1.FieldValueErrorReason(ptr.Deref(rule.Reason, "")),
		}, crd)...)
	}
	convertNumber(crd, &s)
	convertListMap(crd, &s)
	return s
}

func trueOrNil(b bool) *bool {
	if b {
		return &b
	}
	return nil
}

func convertAll(list []crdProps) []props {
	var converted []props
	for i := range list {
		converted = append(converted, Convert(&list[i]))
	}
	return converted
}

// WithoutDefaults returns a schema that has no default at any depth, and that accepts what the defaults would have
// completed. It treats the rules that count on a default as [Convert] does.
func WithoutDefaults(s clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	var isRewritten bool
	s = schema.EditCopy(s, func(s *props) {
		s.Default = nil
		for name, property := range s.Properties {
			if property.Default != nil {
				makeOptional(s, name)
			}
		}
		rules := s.XValidations
		s.XValidations = nil
		for _, rule := range rules {
			crd, err := openapi.FromVariable(*s)
			if err == nil && mentionsDefaultBelow(rule.Rule+" "+rule.MessageExpression, crd) {
				isRewritten = true
				s.XValidations = append(s.XValidations, convertRule(rule, crd)...)
			} else {
				s.XValidations = append(s.XValidations, rule)
			}
		}
	})
	if !isRewritten {
		return s
	}
	// A rule may now be too long or too costly.
	finished, err := Finish(context.Background(), s, func(string) bool { return false })
	if err != nil {
		// Cluster API would refuse the schema, and with it the class.
		return Unchecked()
	}
	return finished
}

// makeOptional lets a value leave out a field that a default fills in later.
func makeOptional(s *props, name string) {
	s.Required = slices.DeleteFunc(s.Required, func(required string) bool { return required == name })
	if ptr.Deref(s.MinProperties, 0) > 0 {
		s.MinProperties = new(*s.MinProperties - 1)
	}
	for _, alternatives := range []*[]props{&s.AllOf, &s.AnyOf, &s.OneOf} {
		if slices.ContainsFunc(*alternatives, func(a props) bool { return slices.Contains(a.Required, name) }) {
			*alternatives = nil
		}
	}
}

var usesOldSelf = regexp.MustCompile(`\boldSelf\b`)

// convertRule returns a rule that needs no defaults, or none. It leaves out a rule on oldSelf, which forbids a change of
// an object, since a changed variable makes a new one.
func convertRule(rule clusterv1.ValidationRule, crd *crdProps) []clusterv1.ValidationRule {
	expression, ok := withDefaults(rule.Rule, crd)
	if !ok || usesOldSelf.MatchString(rule.Rule) {
		return nil
	}
	rule.Rule = expression
	rule.MessageExpression, _ = withDefaults(rule.MessageExpression, crd)
	return []clusterv1.ValidationRule{rule}
}

// withDefaults rewrites an expression that counts on defaults, so that it also works on a value that has none yet.
// That is possible for self's own fields of simple types, and ok is false if it may read any other default.
func withDefaults(expression string, crd *crdProps) (rewritten string, ok bool) {
	rewritten = expression
	for _, name := range slices.Sorted(maps.Keys(crd.Properties)) {
		property := crd.Properties[name]
		if !mentions(expression, name) {
			continue
		}
		if mentionsDefaultBelow(expression, &property) || property.Default != nil && (property.Type == "object" || property.Type == "array") {
			return "", false
		}
		if property.Default != nil {
			field, _ := apiservercel.Escape(name)
			rewritten = regexp.MustCompile(`has\(self\.`+field+`\)|self\.\??`+field+`\b`).ReplaceAllStringFunc(rewritten, func(use string) string {
				value := fmt.Sprintf("(has(self.%s) ? self.%[1]s : %s)", field, property.Default.Raw)
				if strings.HasPrefix(use, "has") {
					return "true"
				} else if strings.Contains(use, "?") {
					return "optional.of" + value
				}
				return value
			})
		}
	}
	if len(crd.Properties) == 0 && mentionsDefaultBelow(expression, crd) {
		return "", false
	}
	return rewritten, true
}

func mentions(expression, name string) bool {
	field, _ := apiservercel.Escape(name)
	return strings.Contains(expression, field) && regexp.MustCompile(`\.\??`+field+`\b`).MatchString(expression)
}

func mentionsDefaultBelow(expression string, crd *crdProps) bool {
	for name, property := range crd.Properties {
		if mentions(expression, name) && (property.Default != nil || mentionsDefaultBelow(expression, &property)) {
			return true
		}
	}
	return crd.Items != nil && crd.Items.Schema != nil && mentionsDefaultBelow(expression, crd.Items.Schema) ||
		crd.AdditionalProperties != nil && crd.AdditionalProperties.Schema != nil && mentionsDefaultBelow(expression, crd.AdditionalProperties.Schema)
}

func addRule(s *props, rule, message string) {
	s.XValidations = append(s.XValidations, clusterv1.ValidationRule{Rule: rule, Message: message})
}

// convertNumber makes rules of multipleOf and of bounds with a fraction, since Cluster API has only whole bounds.
func convertNumber(crd *crdProps, s *props) {
	isWhole := func(f float64) bool { return f == math.Trunc(f) && math.Abs(f) < math.MaxInt64 }
	bound := func(limit *float64, exclusive bool, operator, words string) (*int64, *bool) {
		switch {
		case limit == nil || math.Abs(*limit) >= math.MaxInt64:
		case isWhole(*limit):
			return new(int64(*limit)), trueOrNil(exclusive)
		case exclusive:
			addRule(s, fmt.Sprintf("double(self) %s %v", operator, *limit), fmt.Sprintf("must be %s than %v", words, *limit))
		default:
			addRule(s, fmt.Sprintf("double(self) %s= %v", operator, *limit), fmt.Sprintf("must be %v or %s", *limit, words))
		}
		return nil, nil
	}
	s.Minimum, s.ExclusiveMinimum = bound(crd.Minimum, crd.ExclusiveMinimum, ">", "more")
	s.Maximum, s.ExclusiveMaximum = bound(crd.Maximum, crd.ExclusiveMaximum, "<", "less")
	if factor := ptr.Deref(crd.MultipleOf, 0); factor > 0 && isWhole(factor) && crd.Type == "integer" {
		addRule(s, fmt.Sprintf("self %% %d == 0", int64(factor)), fmt.Sprintf("must be a multiple of %d", int64(factor)))
	}
}

// convertListMap makes a rule of a list's keys. [Finish] drops it again if the list is so long that it would cost too much.
func convertListMap(crd *crdProps, s *props) {
	var terms []string
	for _, key := range crd.XListMapKeys {
		field, _ := apiservercel.Escape(key)
		if s.Items != nil && slices.Contains(s.Items.Required, key) {
			terms = append(terms, fmt.Sprintf("a.%s == b.%[1]s", field))
		} else {
			terms = append(terms, fmt.Sprintf("has(a.%s) == has(b.%[1]s) && (!has(a.%[1]s) || a.%[1]s == b.%[1]s)", field))
		}
	}
	if len(terms) > 0 {
		addRule(s, "self.all(a, self.exists_one(b, "+strings.Join(terms, " && ")+"))", "must not have two items with the same "+strings.Join(crd.XListMapKeys, " and "))
	}
}
