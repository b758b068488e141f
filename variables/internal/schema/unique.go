package schema

import (
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/jsonvalue"
)

// maxComparedItems is the longest list whose uniqueItems Cluster API checks.
const maxComparedItems = 256

// WithCheapUniqueness returns a copy of a schema in which uniqueItems is not checked for a long list. The OpenAPI
// validator compares each item with every other, even in a list that is past its maxItems, and that takes Cluster API
// minutes for one Cluster. It does stop at the first alternative of an anyOf that fits.
func WithCheapUniqueness(props clusterv1.JSONSchemaProps) clusterv1.JSONSchemaProps {
	return EditCopy(props, func(s *clusterv1.JSONSchemaProps) {
		for _, alternatives := range [][]clusterv1.JSONSchemaProps{s.AllOf, s.AnyOf, s.OneOf} {
			for i := range alternatives {
				alternatives[i] = WithCheapUniqueness(alternatives[i])
			}
		}
		if s.Not != nil {
			s.Not = new(WithCheapUniqueness(*s.Not))
		}
		if ptr.Deref(s.UniqueItems, false) {
			s.UniqueItems = nil
			s.AllOf = append(s.AllOf, clusterv1.JSONSchemaProps{AnyOf: []clusterv1.JSONSchemaProps{
				{MinItems: new(int64(maxComparedItems + 1))},
				// The message is that of the alternative with the most checks that pass, which items adds to.
				{UniqueItems: new(true), Items: &clusterv1.JSONSchemaProps{MinItems: new(int64(0))}},
			}})
		}
	})
}

func hasDuplicates(items []any) bool {
	distinct := sets.New[string]()
	for _, item := range items {
		distinct.Insert(string(jsonvalue.Encode(item)))
	}
	return len(distinct) < len(items)
}
