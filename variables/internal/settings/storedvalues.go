package settings

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/utils/lru"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/values"
)

// maxStoredBytes leaves room in the 256 KiB that Cluster API allows for a schema's annotations.
const maxStoredBytes = 128 << 10

// storedValues is the content of packValuesAnnotation: what the packs give to one cluster-scope variable. The controllers
// thus need no pack, and follow a class's status alone.
type storedValues struct {
	// Specs are those of the variable and of its Inputs.
	Specs []values.PackValueSpec `json:"layers"`
	// Inputs are the packs' variables that the variable is computed from.
	Inputs []storedInput `json:"inputs,omitempty"`
}

// storedInput has what it takes to resolve a pack's variable. Validating it is left to the hook.
type storedInput struct {
	Name          string                    `json:"name"`
	NameOnCluster string                    `json:"nameOnCluster"`
	Locked        bool                      `json:"locked,omitempty"`
	Value         json.RawMessage           `json:"value,omitempty"`
	Merge         *values.MergeRules        `json:"merge,omitempty"`
	Defaults      clusterv1.JSONSchemaProps `json:"defaults"`
}

// storePackValues returns packValuesAnnotation for a cluster-scope variable to which packs give values.
func (s *Settings) storePackValues(name string) []byte {
	stored := storedValues{Specs: specsOf(s.PackValues[name])}
	inputs := s.PackValues.Inputs(name)
	for _, offer := range s.Offers {
		if !offer.FromPack || !slices.Contains(inputs, offer.Name) {
			continue
		}
		input := storedInput{Name: offer.Name, NameOnCluster: offer.NameOnCluster, Locked: offer.Locked, Merge: offer.Merge}
		input.Defaults, _ = onlyDefaults(offer.Schema())
		isRead := s.readFields(append([]string{name}, inputs...), offer.Name)
		if offer.Value != nil {
			input.Value = onlyFields(offer.Value.JSON, isRead)
		}
		stored.Inputs = append(stored.Inputs, input)
		for _, spec := range specsOf(s.PackValues[offer.Name]) {
			spec.Set = onlyFields(spec.Set, isRead)
			spec.Compute = slices.DeleteFunc(slices.Clone(spec.Compute), func(c values.Computed) bool { return len(c.Keys) > 0 && !isRead(c.Keys[0]) })
			if spec.Set != nil || len(spec.Compute) > 0 {
				stored.Specs = append(stored.Specs, spec)
			}
		}
	}
	return jsonvalue.Encode(stored)
}

// readFields says which fields of an input the packs' values for some variables read. The others stay out of the class's status,
// because a password may stand beside a host's name.
func (s *Settings) readFields(readers []string, input string) func(field string) bool {
	var paths [][]string
	for _, name := range readers {
		for _, v := range s.PackValues[name] {
			paths = append(paths, v.Reads.Fields...)
			if name == input && slices.ContainsFunc(v.Compute, func(c values.Computed) bool { return len(c.Keys) == 0 }) {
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
	return jsonvalue.Encode(fields)
}

func specsOf(list []*values.PackValue) []values.PackValueSpec {
	specs := make([]values.PackValueSpec, len(list))
	for i, v := range list {
		specs[i] = v.PackValueSpec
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
	kept.Items = below(s.Items)
	kept.AdditionalProperties = below(s.AdditionalProperties)
	for name, property := range s.Properties {
		if defaults := below(&property); defaults != nil {
			kept.Properties[name] = *defaults
		}
	}
	return kept, found || s.Default != nil
}

// measurePackValues returns the packs' values for the digest, or an error if a class's status cannot hold them.
func (s *Settings) measurePackValues() ([]byte, error) {
	for _, offer := range s.Offers {
		if offer.Scope == values.ScopeCluster && len(s.storePackValues(offer.Name)) > maxStoredBytes {
			return nil, fmt.Errorf("the packs' values for %s have more than %d KiB, which a class cannot hold; use fewer entries, or compute what differs", offer.Name, maxStoredBytes>>10)
		}
	}
	var all []byte
	for _, name := range slices.Sorted(maps.Keys(s.PackValues)) {
		all = append(all, jsonvalue.Encode(specsOf(s.PackValues[name]))...)
	}
	return all, nil
}

// loaded saves compiling the same annotation for each Cluster of a class. It holds the results of compileStored.
var loaded = lru.New(256)

// compileStored returns a class that has the stored values, and that offers their inputs.
func compileStored(text string) (*values.Class, error) {
	var stored storedValues
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return nil, err
	}
	compiled := make([]*values.PackValue, len(stored.Specs))
	for i, spec := range stored.Specs {
		var err error
		if compiled[i], err = values.CompilePackValue(spec); err != nil {
			return nil, err
		}
	}
	class := &values.Class{PackValues: values.ByVariable(compiled)}
	for _, input := range stored.Inputs {
		d := values.NewDefinition(values.Definition{
			Name: input.Name, Scope: values.ScopePack, FromPack: true, Merge: input.Merge,
			Schema: func() clusterv1.JSONSchemaProps { return input.Defaults },
		})
		offer := values.Offer{Definition: d, NameOnCluster: input.NameOnCluster, Locked: input.Locked}
		if input.Value != nil {
			offer.Value = class.ParseSetting(context.Background(), d, input.Value)
		}
		class.Offers = append(class.Offers, offer)
	}
	return class, nil
}

// restorePackValues adds what [Settings.storePackValues] wrote.
func (s *Settings) restorePackValues(text string) error {
	cached, found := loaded.Get(text)
	if !found {
		cached = sync.OnceValues(func() (*values.Class, error) { return compileStored(text) })
		loaded.Add(text, cached)
	}
	stored, err := cached.(func() (*values.Class, error))()
	if err != nil {
		return err
	}
	maps.Copy(s.PackValues, stored.PackValues)
	for _, input := range stored.Offers {
		if s.Offer(input.Name).Definition == nil {
			s.Offers = append(s.Offers, input)
		}
	}
	return nil
}
