package resolve

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables/internal/schema"
	"capivara.dev/capivara/variables/internal/settings"
)

// Definitions returns the variables that a class offers, with its locks and limits as rules in their schemas.
func Definitions(s *settings.Settings) []clusterv1.ClusterClassVariable {
	var definitions []clusterv1.ClusterClassVariable
	for _, offer := range s.Offers {
		props, layers := offer.Schema(), s.Layers[offer.Name]
		hasDefault := props.Default != nil
		if s.IsLayered(offer.Definition) {
			props = offer.PartialSchema()
			// An object's default would be written into Clusters without the defaults of its fields, and {} opts out of
			// what a pack may give later.
			if len(layers) == 0 && props.Type != "object" {
				props.Default = offer.Schema().Default
			}
		}
		// Cluster API would write a default into each Cluster, where it would hide the class's value, or break the lock.
		classDecides := offer.Locked || offer.Value != nil && !offer.IsDefault || len(layers) > 0 || hasDefault && props.Default == nil
		if classDecides {
			props.Default = nil
		}
		if offer.Locked {
			props = withLock(offer, props)
		} else {
			props = withEnforced(offer, layers, withLimits(s, offer, props))
		}
		if offer.FromPack {
			props = schema.WithCheapUniqueness(props)
		}
		props.XMetadata.Annotations = s.Annotations(offer)
		definitions = append(definitions, clusterv1.ClusterClassVariable{
			Name:     offer.NameOnCluster,
			Required: new(offer.Required && !classDecides),
			Schema:   clusterv1.VariableSchema{OpenAPIV3Schema: props},
		})
	}
	s.AddDigest(definitions)
	return definitions
}
