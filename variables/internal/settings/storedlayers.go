package settings

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/utils/lru"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/layer"
	"capivara.dev/capivara/variables/internal/merge"
)

// maxStoredLayersBytes leaves room in the 256 KiB that Cluster API allows for a schema's annotations.
const maxStoredLayersBytes = 128 << 10

// storedLayers is the content of layersAnnotation: what the packs give to one cluster-scope variable. The controllers
// thus need no pack, and follow a class's status alone.
type storedLayers struct {
	// Layers are those of the variable and of its Inputs.
	Layers []layer.Spec `json:"layers"`
	// Inputs are the packs' variables that the variable is computed from.
	Inputs []storedInput `json:"inputs,omitempty"`
}

// storedInput has what it takes to resolve a pack's variable. Validating it is left to the hook.
type storedInput struct {
	Name          string                    `json:"name"`
	NameOnCluster string                    `json:"nameOnCluster"`
	Locked        bool                      `json:"locked,omitempty"`
	Value         json.RawMessage           `json:"value,omitempty"`
	Merge         *merge.Rules              `json:"merge,omitempty"`
	Defaults      clusterv1.JSONSchemaProps `json:"defaults"`
}

// storeLayers returns layersAnnotation for a cluster-scope variable that has layers.
func (s *Settings) storeLayers(name string) []byte {
	stored := storedLayers{Layers: specsOf(s.Layers[name])}
	inputs := s.Layers.Inputs(name)
	for _, offer := range s.Offers {
		if !offer.FromPack || !slices.Contains(inputs, offer.Name) {
			continue
		}
		input := storedInput{Name: offer.Name, NameOnCluster: offer.NameOnCluster, Locked: offer.Locked, Merge: offer.Merge}
		input.Defaults, _ = onlyDefaults(offer.Schema())
		isRead := s.readFields(append([]string{name}, inputs...), offer.Name)
		if offer.Value != nil && !offer.IsDefault {
			input.Value = onlyFields(offer.Value.JSON, isRead)
		}
		stored.Inputs = append(stored.Inputs, input)
		for _, spec := range specsOf(s.Layers[offer.Name]) {
			spec.Set = onlyFields(spec.Set, isRead)
			spec.Compute = slices.DeleteFunc(slices.Clone(spec.Compute), func(c layer.Computed) bool { return len(c.Keys) > 0 && !isRead(c.Keys[0]) })
			if spec.Set != nil || len(spec.Compute) > 0 {
				stored.Layers = append(stored.Layers, spec)
			}
		}
	}
	return merge.Encode(stored)
}

// readFields says which fields of an input the layers of some variables read. The others stay out of the class's status,
// because a password may stand beside a host's name.
func (s *Settings) readFields(readers []string, input string) func(field string) bool {
	var paths [][]string
	for _, name := range readers {
		for _, l := range s.Layers[name] {
			paths = append(paths, l.Reads.Fields...)
			if name == input && slices.ContainsFunc(l.Compute, func(c layer.Computed) bool { return len(c.Keys) == 0 }) {
				paths = append(paths, []string{input}) // It reads all of itself as self.
			}
		}
	}
	return func(field string) bool {
		return slices.ContainsFunc(paths, func(path []string) bool { return path[0] == input && (len(path) == 1 || path[1] == field) })
	}
}

// onlyFields returns an object without the fields that are not read, and any other value as it is.
func onlyFields(raw json.RawMessage, isRead func(field string) bool) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(raw, &fields) != nil || len(fields) == 0 {
		return raw
	}
	maps.DeleteFunc(fields, func(field string, _ json.RawMessage) bool { return !isRead(field) })
	if len(fields) == 0 {
		// An empty object would opt out of the weaker layers.
		return json.RawMessage(`{"(omitted)":true}`)
	}
	return merge.Encode(fields)
}

func specsOf(layers []*layer.Layer) []layer.Spec {
	specs := make([]layer.Spec, len(layers))
	for i, l := range layers {
		specs[i] = l.Spec
	}
	return specs
}

// onlyDefaults returns a schema that accepts every value and has the same defaults, and whether there are any.
func onlyDefaults(s clusterv1.JSONSchemaProps) (kept clusterv1.JSONSchemaProps, found bool) {
	kept = clusterv1.JSONSchemaProps{Default: s.Default, XPreserveUnknownFields: new(true), Properties: map[string]clusterv1.JSONSchemaProps{}}
	below := func(s *clusterv1.JSONSchemaProps) *clusterv1.JSONSchemaProps {
		if s != nil {
			if defaults, has := onlyDefaults(*s); has {
				found = true
				return &defaults
			}
		}
		return nil
	}
	kept.Items, kept.AdditionalProperties = below(s.Items), below(s.AdditionalProperties)
	for name, property := range s.Properties {
		if defaults := below(&property); defaults != nil {
			kept.Properties[name] = *defaults
		}
	}
	return kept, found || s.Default != nil
}

// measureLayers returns the layers for [Settings.AddDigest], or an error if a class's status cannot hold them.
func (s *Settings) measureLayers() ([]byte, error) {
	for _, offer := range s.Offers {
		if offer.Scope == definition.ScopeCluster && len(s.storeLayers(offer.Name)) > maxStoredLayersBytes {
			return nil, fmt.Errorf("the packs' values for %s have more than %d KiB, which a class cannot hold; use fewer entries, or compute what differs", offer.Name, maxStoredLayersBytes>>10)
		}
	}
	var all []byte
	for _, name := range slices.Sorted(maps.Keys(s.Layers)) {
		all = append(all, merge.Encode(specsOf(s.Layers[name]))...)
	}
	return all, nil
}

// loadedLayers is a storedLayers that is ready to use.
type loadedLayers struct {
	layers layer.Set
	inputs []Offer
	err    error
}

// loaded saves compiling the same annotation for each Cluster of a class.
var loaded = lru.New(256)

func loadLayers(text string) loadedLayers {
	if cached, found := loaded.Get(text); found {
		return cached.(loadedLayers)
	}
	result := compileStored(text)
	loaded.Add(text, result)
	return result
}

func compileStored(text string) loadedLayers {
	var stored storedLayers
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return loadedLayers{err: err}
	}
	layers := make([]*layer.Layer, len(stored.Layers))
	for i, spec := range stored.Layers {
		var err error
		if layers[i], err = layer.Compile(spec); err != nil {
			return loadedLayers{err: err}
		}
	}
	result := loadedLayers{layers: layer.NewSet(layers)}
	for _, input := range stored.Inputs {
		d := definition.New(definition.Definition{
			Name: input.Name, Scope: definition.ScopePack, FromPack: true, Merge: input.Merge,
			Schema: func() clusterv1.JSONSchemaProps { return input.Defaults },
			Unused: func(*definition.Value, definition.Usage) []definition.Problem { return nil },
		})
		offer := Offer{Definition: d, NameOnCluster: input.NameOnCluster, Locked: input.Locked}
		if input.Value != nil {
			offer.Value = (&Settings{Layers: result.layers}).classValue(context.Background(), d, input.Value)
		} else if input.Defaults.Default != nil {
			offer.Value, offer.IsDefault = d.DefaultValue(), true
		}
		result.inputs = append(result.inputs, offer)
	}
	return result
}

// restoreLayers adds what [Settings.storeLayers] wrote.
func (s *Settings) restoreLayers(text string) error {
	stored := loadLayers(text)
	maps.Copy(s.Layers, stored.layers)
	for _, input := range stored.inputs {
		if !slices.ContainsFunc(s.Offers, func(offer Offer) bool { return offer.Name == input.Name }) {
			s.Offers = append(s.Offers, input)
		}
	}
	return stored.err
}
