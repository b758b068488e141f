package topology

import (
	"bytes"
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	kjson "sigs.k8s.io/json"

	"capivara.dev/capivara/internal/openapi"
)

// rules are a variable's CEL rules, compiled once. Cluster API compiles them again for each value, which would take
// much of the time for a fleet. So if a value passes here, Cluster API gets the schema without its rules. Any other
// value is checked with the whole schema, so that every error message is Cluster API's own.
type rules struct {
	*openapi.Schema
	withoutRules clusterv1.JSONSchemaProps
}

// compiledRules are shared by all classes with the same schema.
var compiledRules sync.Map

// rulesOf returns a function that compiles the rules. It gives nil if there are none, or if they need an old value.
func rulesOf(schema clusterv1.JSONSchemaProps) func() *rules {
	shared, _ := compiledRules.LoadOrStore(digest(withoutMetadata(schema)), sync.OnceValue(func() *rules {
		props, err := openapi.FromVariable(schema)
		if err != nil || bytes.Contains(mustMarshal(schema), []byte("oldSelf")) {
			return nil
		}
		compiled, err := openapi.Compile(props, false)
		if err != nil || compiled.Rules() == nil {
			return nil
		}
		withoutRules := schema.DeepCopy()
		dropRules(withoutRules)
		return &rules{compiled, *withoutRules}
	}))
	return shared.(func() *rules)
}

func dropRules(schema *clusterv1.JSONSchemaProps) {
	if schema == nil {
		return
	}
	schema.XValidations = nil
	dropRules(schema.Items)
	dropRules(schema.AdditionalProperties)
	for name, property := range schema.Properties {
		dropRules(&property)
		schema.Properties[name] = property
	}
}

func (r *rules) pass(ctx context.Context, variable clusterv1.ClusterVariable) bool {
	var value any
	if r == nil || kjson.UnmarshalCaseSensitivePreserveInts(variable.Value.Raw, &value) != nil || value == nil || !r.OpenAPI.Validate(value).IsValid() {
		return false
	}
	errs, _ := r.Rules().Validate(ctx, field.NewPath("value"), r.Structural, value, nil, celconfig.RuntimeCELCostBudget)
	return len(errs) == 0
}

// skipPassedRules takes the rules out of the definitions whose values in the Cluster all pass them.
func (c *Class) skipPassedRules(ctx context.Context, cluster *clusterv1.Cluster, definitions []clusterv1.ClusterClassStatusVariable) {
	passed := map[string]bool{}
	for _, variable := range variablesOf(cluster) {
		if allPassed, seen := passed[variable.Name]; c.discovery.rules[variable.Name] != nil && (allPassed || !seen) {
			passed[variable.Name] = c.discovery.rules[variable.Name]().pass(ctx, variable)
		}
	}
	for i, variable := range definitions {
		if passed[variable.Name] {
			definition := variable.Definitions[0]
			definition.Schema.OpenAPIV3Schema = c.discovery.rules[variable.Name]().withoutRules
			definitions[i].Definitions = []clusterv1.ClusterClassStatusVariableDefinition{definition}
		}
	}
}
