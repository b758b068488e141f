// Package schema holds the schemas generated from the variables' types, and validates values as the API server would.
package schema

import (
	"embed"
	"encoding/json"
	"fmt"
	"reflect"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

//go:embed generated
var generated embed.FS

// Of returns the schema generated from a type. It panics if there is none, which any test of the catalogue reveals.
func Of(goType reflect.Type) clusterv1.JSONSchemaProps {
	raw, err := generated.ReadFile("generated/" + goType.String() + ".json")
	if err != nil {
		panic(fmt.Sprintf("%s has no schema: mark it +capivara:variable and run make generate", goType))
	}
	var props clusterv1.JSONSchemaProps
	if err := json.Unmarshal(raw, &props); err != nil {
		panic(fmt.Sprintf("the schema of %s: %v", goType, err))
	}
	return props
}
