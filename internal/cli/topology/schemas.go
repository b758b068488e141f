package topology

import (
	"bytes"
	"context"
	"sync"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	kjson "sigs.k8s.io/json"

	"capivara.dev/capivara/internal/openapi"
)

// compiledSchema is a variable's schema, compiled once. Cluster API compiles it again for each value, which would take
// much of the time for a fleet. So if a value is valid here, Cluster API gets a schema that accepts anything. Any other
// value is checked with the real schema, so that every error message is Cluster API's own.
type compiledSchema struct {
	*openapi.Schema
	hasDefaults bool
	// valid has the values that have passed as its keys. Most values are the same before and after a change.
	valid sync.Map
}

// compiledSchemas are shared by all classes with the same schema.
var compiledSchemas sync.Map

// compileOnce returns a function that compiles the schema. It gives nil if the schema's rules need an old value.
func compileOnce(schema clusterv1.JSONSchemaProps) func() *compiledSchema {
	shared, _ := compiledSchemas.LoadOrStore(digest(withoutMetadata(schema)), sync.OnceValue(func() *compiledSchema {
		data := mustMarshal(withoutMetadata(schema))
		props, err := openapi.FromVariable(schema)
		if err != nil || bytes.Contains(data, []byte("oldSelf")) {
			return nil
		}
		compiled, err := openapi.Compile(props, false)
		if err != nil {
			return nil
		}
		return &compiledSchema{Schema: compiled, hasDefaults: bytes.Contains(data, []byte(`"default":`))}
	}))
	return shared.(func() *compiledSchema)
}

func (s *compiledSchema) accepts(ctx context.Context, raw []byte) bool {
	if _, passed := s.valid.Load(string(raw)); passed {
		return true
	}
	var value any
	if kjson.UnmarshalCaseSensitivePreserveInts(raw, &value) != nil || !s.Accepts(ctx, value) {
		return false
	}
	s.valid.Store(string(raw), true)
	return true
}

// skippingSchemas is like forCluster, but a variable accepts anything if canSkip is true of all its values in the Cluster.
func (c *Class) skippingSchemas(cluster *clusterv1.Cluster, canSkip func(schema *compiledSchema, value []byte) bool) *clusterv1.ClusterClass {
	skipped := map[string]bool{}
	for _, variable := range VariablesOf(cluster) {
		compile := c.discovery.schemas[variable.Name]
		if skippedSoFar, seen := skipped[variable.Name]; compile != nil && (skippedSoFar || !seen) {
			skipped[variable.Name] = compile() != nil && canSkip(compile(), variable.Value.Raw)
		}
	}
	class := c.forCluster(cluster)
	for i, variable := range class.Status.Variables {
		if skipped[variable.Name] {
			definition := variable.Definitions[0]
			definition.Schema = anyValue
			class.Status.Variables[i].Definitions = []clusterv1.ClusterClassStatusVariableDefinition{definition}
		}
	}
	return class
}
