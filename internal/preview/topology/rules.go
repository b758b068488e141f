package topology

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	kjson "sigs.k8s.io/json"

	"capivara.dev/capivara/internal/preview/kinds"
)

// rules are a variable's CEL rules, compiled once. Cluster API compiles them anew for each value, which would be much
// of a fleet's cost. So values that pass here go to Cluster API with the rest of the schema, and any other with all of
// it: a refusal is always Cluster API's own.
type rules struct {
	accepts func(context.Context, map[string]any) bool
	rest    clusterv1.JSONSchemaProps
}

// compiledRules are shared by all classes with the same schema.
var compiledRules sync.Map

// rulesOf returns a function that gives nil if there is nothing to gain, or if the rules need an old value.
func rulesOf(schema clusterv1.JSONSchemaProps) func() *rules {
	shared, _ := compiledRules.LoadOrStore(digest(withoutMetadata(schema)), sync.OnceValue(func() *rules {
		data, err := json.Marshal(schema)
		var props apiextensionsv1.JSONSchemaProps
		if err != nil || !bytes.Contains(data, []byte("x-kubernetes-validations")) || bytes.Contains(data, []byte("oldSelf")) || json.Unmarshal(data, &props) != nil {
			return nil
		}
		accepts := kinds.Accepts(&apiextensionsv1.JSONSchemaProps{Type: "object", Properties: map[string]apiextensionsv1.JSONSchemaProps{"value": props}})
		rest := schema.DeepCopy()
		dropRules(rest)
		return &rules{accepts, *rest}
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
	return r != nil && kjson.UnmarshalCaseSensitivePreserveInts(variable.Value.Raw, &value) == nil && value != nil &&
		r.accepts(ctx, map[string]any{"value": value})
}

// skipPassedRules takes the rules out of the definitions whose values in the Cluster all pass them.
func (c *Class) skipPassedRules(ctx context.Context, cluster *clusterv1.Cluster, definitions []clusterv1.ClusterClassStatusVariable) {
	passed := map[string]bool{}
	for variable := range variablesOf(cluster) {
		if sofar, seen := passed[variable.Name]; c.discovery.rules[variable.Name] != nil && (sofar || !seen) {
			passed[variable.Name] = c.discovery.rules[variable.Name]().pass(ctx, variable)
		}
	}
	for i, variable := range definitions {
		if passed[variable.Name] {
			definition := variable.Definitions[0]
			definition.Schema.OpenAPIV3Schema = c.discovery.rules[variable.Name]().rest
			definitions[i].Definitions = []clusterv1.ClusterClassStatusVariableDefinition{definition}
		}
	}
}
