// Package resolve is the one place for precedence, locks and limits. It gives the values in effect to the hooks and the
// controllers alike, and states the same locks and limits in the schemas, so that admission applies them too.
package resolve

import (
	"context"
	"maps"
	"slices"
	"strings"

	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/settings"
)

// Resolver resolves the values of one Cluster. It validates each distinct value once, however many pools repeat it.
type Resolver struct {
	settings *settings.Settings
	offers   map[string]settings.Offer
	// parsed holds values by their name on the Cluster, then by their JSON.
	parsed          map[string]map[string]*definition.Value
	secretsProblems map[*definition.Value][]definition.Problem
}

// New returns a resolver for a Cluster whose class has these settings.
func New(s *settings.Settings) *Resolver {
	r := &Resolver{
		settings: s, offers: make(map[string]settings.Offer, len(s.Offers)),
		parsed: map[string]map[string]*definition.Value{}, secretsProblems: map[*definition.Value][]definition.Problem{},
	}
	for _, offer := range s.Offers {
		r.offers[offer.NameOnCluster] = offer
	}
	return r
}

// offerOf takes a name without the prefix. The result has no definition if the class does not offer the variable.
func (r *Resolver) offerOf(name string) settings.Offer {
	if i := slices.IndexFunc(r.settings.Offers, func(offer settings.Offer) bool { return offer.Name == name }); i >= 0 {
		return r.settings.Offers[i]
	}
	return settings.Offer{}
}

const requiredMessage = "is required; set it in spec.topology.variables"

// Cluster returns the values for the Cluster as a whole. Its own value replaces the class's. A [Merger] adds those of the packs.
func (r *Resolver) Cluster(ctx context.Context, given []runtimehooksv1.Variable) definition.Values {
	values := definition.Values{}
	for _, offer := range r.settings.Offers {
		if offer.Value != nil {
			values[offer.Name] = offer.Value
		} else if offer.Required && !r.settings.IsLayered(offer.Definition) {
			values[offer.Name] = refused(offer.Definition, offer.NameOnCluster, requiredMessage)
		}
	}
	maps.Copy(values, r.Given(ctx, given))
	return values
}

// InEffect returns a variable's value for the control plane or a pool, or nil. An override replaces the Cluster's value.
func InEffect(name string, cluster, overrides definition.Values) *definition.Value {
	if v := overrides[name]; v != nil {
		return v
	}
	return cluster[name]
}

// Given returns those of a Cluster's variables or overrides that are Capivara's, valid or not.
func (r *Resolver) Given(ctx context.Context, given []runtimehooksv1.Variable) definition.Values {
	var values definition.Values
	for _, variable := range given {
		if variable.Name == runtimehooksv1.BuiltinsName {
			continue
		}
		v, seen := r.parsed[variable.Name][string(variable.Value.Raw)]
		if !seen {
			if r.parsed[variable.Name] == nil {
				r.parsed[variable.Name] = map[string]*definition.Value{}
			}
			v = r.parse(ctx, variable.Name, variable.Value.Raw)
			r.parsed[variable.Name][string(variable.Value.Raw)] = v
		}
		if v == nil {
			continue
		}
		if values == nil {
			values = definition.Values{}
		}
		// A valid value must not hide a refused one that came under another prefix.
		if other := values[v.Name]; other == nil || len(other.Problems) == 0 {
			values[v.Name] = v
		}
	}
	return values
}

// roundedMessage is for a Cluster's values, which Cluster API's defaulting reads as float64 and writes back.
const roundedMessage = "has a number of 2^53 or more, and Cluster API rounds those in a Cluster; make it smaller, or give it in the class's settings or in a pack's values"

func (r *Resolver) parse(ctx context.Context, name string, raw []byte) *definition.Value {
	offer, offered := r.offers[name]
	if !offered {
		return r.refuseIfNoLongerOffered(ctx, name, raw)
	}
	v := r.settings.ParseValue(ctx, offer.Definition, name, raw)
	switch {
	case offer.Locked:
		v.Problems = v.Problem(lockedMessage)
	case jsonvalue.MayBeRounded(v.Plain):
		v.Problems = v.Problem(roundedMessage)
	case len(v.Problems) == 0:
		v.Problems = append(checkMetadataKeys(r.settings.MetadataKeys, v), checkProjects(r.settings.ArgoCDProjects, v)...)
	}
	return v
}

// refuseIfNoLongerOffered refuses a value of ours that the settings have stopped offering. Cluster API sends one between
// an edit of the ExtensionConfig and its next discovery, and to drop its patch in that moment would roll machines.
func (r *Resolver) refuseIfNoLongerOffered(ctx context.Context, name string, raw []byte) *definition.Value {
	for _, d := range r.settings.Catalogue {
		if name != d.Name && !strings.HasSuffix(name, definition.Capitalise(d.Name)) {
			continue
		}
		// An empty value of a built-in variable has no patch to lose.
		if v := r.settings.ParseValue(ctx, d, name, raw); len(v.Problems) == 0 && (d.FromPack || !jsonvalue.IsEmpty(v.Plain)) {
			return refused(d, name, "is not offered under the settings variables and variablePrefix; restore them, or remove it from the Cluster")
		}
	}
	if r.settings.WasOffered != nil && r.settings.WasOffered(name) {
		return refused(&definition.Definition{Name: name, FromPack: true}, name, "is in none of the packs that the settings name; restore them, or remove it from the Cluster")
	}
	return nil
}

func refused(d *definition.Definition, label, detail string) *definition.Value {
	v := &definition.Value{Definition: d, Origin: d.OriginOf(label)}
	v.Problems = v.Problem(detail)
	return v
}
