package topology

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/variables"
)

// builtinSchemas are the schemas of the built-in variables when no setting narrows them, without their metadata.
var builtinSchemas = sync.OnceValue(func() []clusterv1.JSONSchemaProps {
	var names []string
	for _, variable := range variables.Catalogue() {
		names = append(names, variable.Name)
	}
	request := &runtimehooksv1.DiscoverVariablesRequest{}
	response := &runtimehooksv1.DiscoverVariablesResponse{}
	request.Settings = map[string]string{"variables": strings.Join(names, ",")}
	handlers.Hooks{}.DiscoverVariables(context.Background(), request, response)
	var schemas []clusterv1.JSONSchemaProps
	for _, variable := range response.Variables {
		schemas = append(schemas, withoutMetadata(variable.Schema.OpenAPIV3Schema))
	}
	return schemas
})

func withoutMetadata(schema clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	schema.XMetadata = clusterv1.VariableSchemaMetadata{}
	return schema
}

// stubs replace the built-in schemas while a class is reconciled. Compiling their rules would take most of the time
// of a `render`, and package variables already tests that Cluster API accepts them. A schema that a setting has
// changed is checked in full.
type stubs map[string]clusterv1.JSONSchemaProps

func (s stubs) replace(discovered []clusterv1.ClusterClassVariable) {
	for i := range discovered {
		schema := &discovered[i].Schema.OpenAPIV3Schema
		bare := withoutMetadata(*schema)
		if slices.ContainsFunc(builtinSchemas(), func(builtin clusterv1.JSONSchemaProps) bool { return reflect.DeepEqual(builtin, bare) }) {
			// Stubs differ where the schemas do, so that conflicts are still found.
			id := digest(schema)
			s[id] = *schema
			*schema = clusterv1.JSONSchemaProps{Type: "string", Description: id}
		}
	}
}

func (s stubs) restore(status []clusterv1.ClusterClassStatusVariable) {
	for _, variable := range status {
		for i := range variable.Definitions {
			schema := &variable.Definitions[i].Schema.OpenAPIV3Schema
			if original, ok := s[schema.Description]; ok {
				*schema = original
			}
		}
	}
}
