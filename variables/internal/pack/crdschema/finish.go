package crdschema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/bounds"
	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/internal/openapi"
)

// Finish makes a variable's whole schema acceptable to Cluster API, which stops every Cluster of a class over one
// schema that it refuses. Its own checks cannot be imported, so they are made here in the same way, and a test holds the
// two together. A rule that Cluster API would refuse is dropped, unless mustKeep says that it is an error.
func Finish(ctx context.Context, s clusterv1.JSONSchemaProps, mustKeep func(rule string) bool) (clusterv1.JSONSchemaProps, error) {
	s = *s.DeepCopy()
	root := field.NewPath("schema")
	if s.Items != nil {
		for _, rule := range MoveRulesToItems(&s) {
			if mustKeep(rule.Rule) {
				return props{}, fmt.Errorf("%s: Cluster API allows no rule on a variable that is itself a list; put the rule on its items", root)
			}
		}
	}
	fitIntoStatus(&s)
	// The API server's checks need an object at the top.
	wrapped, err := openapi.CompileVariable(props{Type: "object", Properties: map[string]props{"value": s}})
	if err != nil {
		return props{}, err
	}
	if errs := structuralschema.ValidateStructural(root, wrapped.Structural); len(errs) > 0 {
		return props{}, errors.New(strings.ReplaceAll(errs.ToAggregate().Error(), "schema.properties[value]", "schema"))
	}
	internal := wrapped.Props.Properties["value"]
	f := &finisher{ctx: ctx, mustKeep: mustKeep}
	f.walk(root, &s, &internal, crdvalidation.RootCELContext(&internal))
	// Bounding a rule has made it longer.
	fitIntoStatus(&s)
	// Once ctx has ended, a rule or an enum's value may have been dropped for no other reason.
	if err := cmp.Or(ctx.Err(), errors.Join(f.errs...)); err != nil {
		return props{}, err
	}
	return s, checkDefaults(ctx, root, s)
}

var usesSelf = regexp.MustCompile(`\bself\b`)

// MoveRulesToItems takes all rules off a list. Those that only say something about each item go to the items, and the
// others are returned.
func MoveRulesToItems(list *clusterv1.JSONSchemaProps) (dropped []clusterv1.ValidationRule) {
	items := *list.Items
	for _, rule := range list.XValidations {
		loop, isLoop := strings.CutPrefix(strings.TrimSpace(rule.Rule), "self.all(")
		if isLoop && strings.HasSuffix(loop, ")") && !usesSelf.MatchString(loop) {
			items.XValidations = append(slices.Clip(items.XValidations), clusterv1.ValidationRule{Rule: "[self].all(" + loop, Message: rule.Message, Reason: rule.Reason})
		} else {
			dropped = append(dropped, rule)
		}
	}
	list.Items = &items
	list.XValidations = nil
	return dropped
}

func checkDefaults(ctx context.Context, root *field.Path, s props) error {
	compiled, err := openapi.CompileVariable(s)
	if err != nil {
		return err
	}
	errs, err := defaulting.ValidateDefaults(ctx, root, compiled.Structural, false, true)
	if err != nil || len(errs) == 0 {
		return err
	}
	openapi.OmitValues(errs)
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs.ToAggregate()
}

// MaxRuleLength is the length of the longest rule that Cluster API accepts.
const MaxRuleLength = 4096

const maxRootMessageLength = 512

// fitIntoStatus keeps to the limits of ClusterClass's own CRD, which apply to the top level of a schema only.
func fitIntoStatus(s *props) {
	s.Description = truncate(s.Description, 4096)
	if len(s.Pattern) > 512 {
		s.AllOf = append(s.AllOf, props{Pattern: s.Pattern})
		s.Pattern = ""
	}
	if len(s.Enum) > 100 {
		s.AllOf = append(s.AllOf, props{Enum: s.Enum})
		s.Enum = nil
	}
	var rules []clusterv1.ValidationRule
	for _, rule := range s.XValidations {
		rule.Message = truncate(rule.Message, maxRootMessageLength)
		if len(rule.MessageExpression) > 1024 {
			rule.MessageExpression = ""
		}
		if !slices.ContainsFunc(rules, func(other clusterv1.ValidationRule) bool { return other.Rule == rule.Rule }) {
			rules = append(rules, rule)
		}
	}
	s.XValidations = rules
}

func truncate(text string, length int) string {
	if len(text) <= length {
		return text
	}
	return strings.ToValidUTF8(text[:length-3], "") + "..."
}

type finisher struct {
	ctx       context.Context
	mustKeep  func(rule string) bool
	totalCost uint64
	errs      []error
}

var validTypes = []string{"", "object", "array", "string", "number", "integer", "boolean"}

// walk goes through a schema and its copy in the API server's type together.
func (f *finisher) walk(at *field.Path, s *props, internal *apiextensions.JSONSchemaProps, rules *crdvalidation.CELSchemaContext) {
	if f.ctx.Err() != nil {
		return
	}
	f.checkKeywords(at, s)
	f.fitRules(at, s, rules)
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		property := s.Properties[name]
		internalProperty := internal.Properties[name]
		f.walk(at.Child("properties").Key(name), &property, &internalProperty, rules.ChildPropertyContext(&internalProperty, name))
		s.Properties[name] = property
	}
	if s.Items != nil {
		f.walk(at.Child("items"), s.Items, internal.Items.Schema, rules.ChildItemsContext(internal.Items.Schema))
	}
	if s.AdditionalProperties != nil {
		additional := internal.AdditionalProperties.Schema
		f.walk(at.Child("additionalProperties"), s.AdditionalProperties, additional, rules.ChildAdditionalPropertiesContext(additional))
	}
	f.fitSamples(at, s)
}

func (f *finisher) checkKeywords(at *field.Path, s *props) {
	errs := append(metav1validation.ValidateLabels(s.XMetadata.Labels, at.Child("x-metadata", "labels")),
		apivalidation.ValidateAnnotations(s.XMetadata.Annotations, at.Child("x-metadata", "annotations"))...)
	if !slices.Contains(validTypes, s.Type) {
		errs = append(errs, field.NotSupported(at.Child("type"), s.Type, validTypes[1:]))
	}
	if s.AdditionalProperties != nil && len(s.Properties) > 0 {
		errs = append(errs, field.Forbidden(at, "an object has either properties or additionalProperties"))
	}
	var value any
	if s.Default != nil && utiljson.Unmarshal(s.Default.Raw, &value) == nil && jsonvalue.MayBeRounded(value) {
		errs = append(errs, field.Forbidden(at.Child("default"), "Cluster API rounds a number of 2^53 or more when it writes it into a Cluster; give it in the pack's values instead"))
	}
	for _, err := range errs {
		f.errs = append(f.errs, err)
	}
}

// fitSamples handles an enum's values and an example, which Cluster API validates against the rest of the schema. An
// enum's value that fails can never be chosen, so dropping it changes nothing.
func (f *finisher) fitSamples(at *field.Path, s *props) {
	if len(s.Enum) == 0 && s.Example == nil {
		return
	}
	compiled, err := openapi.CompileVariable(*s)
	if err != nil {
		f.errs = append(f.errs, fmt.Errorf("%s: %w", at, err))
		return
	}
	isRefused := func(sample apiextensionsv1.JSON) bool {
		var value any
		if utiljson.Unmarshal(sample.Raw, &value) != nil || value == nil || len(validation.ValidateCustomResource(at, value, compiled.OpenAPI)) > 0 {
			return true
		}
		errs, _ := compiled.Rules().Validate(f.ctx, at, compiled.Structural, value, nil, celconfig.RuntimeCELCostBudget)
		return len(errs) > 0
	}
	if s.Example != nil && isRefused(*s.Example) {
		f.errs = append(f.errs, fmt.Errorf("%s: the example does not match the schema", at))
	}
	if len(s.Enum) > 0 {
		s.Enum = slices.DeleteFunc(s.Enum, isRefused)
		if len(s.Enum) == 0 {
			f.errs = append(f.errs, fmt.Errorf("%s: no value of the enum matches the schema", at))
		}
	}
}

func (f *finisher) fitRules(at *field.Path, s *props, rules *crdvalidation.CELSchemaContext) {
	var kept []clusterv1.ValidationRule
	for _, written := range s.XValidations {
		rule, err := bounded(written)
		if err == nil && f.ctx.Err() == nil {
			err = f.admitRule(rule, rules)
		}
		if err == nil {
			kept = append(kept, rule)
		} else if f.mustKeep(written.Rule) {
			f.errs = append(f.errs, fmt.Errorf("%s: the rule %q %w", at, truncate(written.Rule, 100), err))
		}
	}
	s.XValidations = kept
}

// bounded bounds a rule and its message.
func bounded(rule clusterv1.ValidationRule) (clusterv1.ValidationRule, error) {
	written := rule.Rule
	var ruleErr, messageErr error
	rule.Rule, ruleErr = bounds.Rule(rule.Rule)
	rule.MessageExpression, messageErr = bounds.Rule(rule.MessageExpression)
	if rule.Rule != written && rule.Message == "" {
		// That is Kubernetes' own message, with the rule as its author knows it.
		rule.Message = truncate("failed rule: "+strings.Join(strings.Fields(written), " "), maxRootMessageLength)
	}
	return rule, cmp.Or(ruleErr, messageErr)
}

var (
	validReasons = []clusterv1.FieldValueErrorReason{"", clusterv1.FieldValueInvalid, clusterv1.FieldValueForbidden, clusterv1.FieldValueRequired, clusterv1.FieldValueDuplicate}
	lineBreak    = regexp.MustCompile(`[\n\r]`)
)

// admitRule adds a rule's cost to the total, or says why Cluster API would refuse the rule.
func (f *finisher) admitRule(rule clusterv1.ValidationRule, rules *crdvalidation.CELSchemaContext) error {
	info, err := rules.TypeInfo()
	message := strings.TrimSpace(rule.Message)
	switch {
	case err != nil || info == nil:
		return errors.New("stands on a value without a type, where Cluster API allows none")
	case strings.TrimSpace(rule.Rule) == "" || len(rule.Rule) > MaxRuleLength:
		return fmt.Errorf("must have from 1 to %d characters", MaxRuleLength)
	case len(message) > 2048 || lineBreak.MatchString(message) || message == "" && (rule.Message != "" || lineBreak.MatchString(strings.TrimSpace(rule.Rule))):
		return errors.New("needs a message of one line, with at most 2048 characters")
	case !slices.Contains(validReasons, rule.Reason):
		return fmt.Errorf("has a reason that is none of %v", validReasons[1:])
	}
	if rule.FieldPath != "" {
		if _, _, err := cel.ValidFieldPath(rule.FieldPath, info.Schema); err != nil {
			return fmt.Errorf("has a wrong fieldPath: %w", err)
		}
	}
	one := *info.Schema
	one.XValidations = apiextensionsv1.ValidationRules{{Rule: rule.Rule, MessageExpression: rule.MessageExpression}}
	results, err := cel.Compile(&one, info.DeclType, celconfig.PerCallLimit, environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()), cel.NewExpressionsEnvLoader())
	if err != nil {
		return fmt.Errorf("does not compile: %w", err)
	}
	result := results[0]
	overflow, cost := bits.Mul64(result.MaxCost, ptr.Deref(rules.MaxCardinality, result.MaxCardinality))
	if overflow > 0 {
		cost = math.MaxUint64
	}
	switch {
	case result.Error != nil:
		return fmt.Errorf("does not compile: %s", result.Error.Detail)
	case result.MessageExpressionError != nil:
		return fmt.Errorf("has a messageExpression that does not compile: %s", result.MessageExpressionError.Detail)
	case max(cost, result.MessageExpressionMaxCost) > crdvalidation.StaticEstimatedCostLimit,
		f.totalCost+cost+result.MessageExpressionMaxCost > crdvalidation.StaticEstimatedCRDCostLimit:
		return errors.New("may cost more than Cluster API allows; give its strings, lists and maps a maxLength, maxItems or maxProperties")
	}
	f.totalCost += cost + result.MessageExpressionMaxCost
	return nil
}
