package preview

import (
	"context"
	"slices"

	"k8s.io/client-go/rest"

	"capivara.dev/capivara/internal/preview/explain"
	"capivara.dev/capivara/internal/preview/jsonschema"
)

// ClusterSchema returns a JSON Schema of a class's Clusters. It finds the class as [ClassVariables] does.
func ClusterSchema(ctx context.Context, in Input, config *rest.Config, name string) (_ *jsonschema.Schema, warnings []string, err error) {
	defer maskError(&err)
	offer, err := in.offerOf(ctx, config, name)
	if err != nil {
		return nil, nil, err
	}
	offered := slices.Clone(offer.variables)
	for i, v := range offered {
		if v.Scope == explain.ScopeClass {
			offered[i].ClusterSchema = v.Schema
		}
	}
	return jsonschema.ForClass(offer.class, offered, offer.hasOthers), offer.warnings, nil
}
