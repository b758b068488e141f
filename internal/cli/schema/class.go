package schema

import (
	"context"
	"slices"

	"k8s.io/client-go/rest"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/variables"
)

// OfClass returns a JSON Schema of a class's Clusters. It finds the class as [variables.OfClass] does.
func OfClass(ctx context.Context, in cli.Input, config *rest.Config, name string) (_ *Schema, warnings []string, err error) {
	offer, err := variables.OfClass(ctx, in, config, name)
	if err != nil {
		return nil, nil, err
	}
	offered := slices.Clone(offer.Variables)
	for i, v := range offered {
		if v.Scope == variables.ScopeClass {
			offered[i].ClusterSchema = v.Schema
		}
	}
	return forClass(offer.Class, offered, offer.HasOthers), offer.Warnings, nil
}
