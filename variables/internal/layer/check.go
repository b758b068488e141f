package layer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/suggest"
	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/merge"
	"capivara.dev/capivara/variables/internal/pack/crdschema"
)

// CheckSet returns what is wrong with the fields that a layer sets, whatever the other layers hold.
func (l *Layer) CheckSet(ctx context.Context, d *definition.Definition) []error {
	if l.Set == nil {
		return nil
	}
	errs := l.checkEmpty(d)
	if len(errs) > 0 {
		return errs
	}
	for _, problem := range l.setValue(ctx, d).Problems {
		// What a computed field completes can be judged only with its result.
		if !l.Computes(merge.Field{Name: problem.Field}) {
			errs = append(errs, fmt.Errorf("%s%s: %s", d.Name, problem.Field, problem.Detail))
		}
	}
	slices.SortFunc(errs, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}

// checkEmpty finds each enforced {} or [] that has no effect.
func (l *Layer) checkEmpty(d *definition.Definition) []error {
	if !l.Enforce {
		return nil
	}
	var errs []error
	for _, f := range d.Merge.Split(l.Fixed) {
		if merge.IsOptOut(f.Value) && !f.IsItem() && !l.Computes(f) && enforcesNothing(d, f) {
			errs = append(errs, fmt.Errorf("%s%s: is empty, so it enforces nothing; to stop Clusters from setting it, use the setting locked", d.Name, f.Name))
		}
	}
	return errs
}

// enforcesNothing takes a field that is {} or []. That has an effect if it replaces the weaker value. An object with
// named fields may also turn something on by being there, as openstack.cloudConfig does.
func enforcesNothing(d *definition.Definition, f merge.Field) bool {
	if !d.FromPack && len(f.Steps) == 0 {
		return true
	}
	rules, keys := d.Merge, make([]string, len(f.Steps))
	for i, step := range f.Steps {
		rules, keys[i] = rules.Field(*step.Key), *step.Key
	}
	if _, isList := f.Value.([]any); isList {
		return rules.MergesItems()
	}
	if !d.FromPack {
		return rules.MergesKeys() && !rules.EmptyDiffersFromUnset()
	}
	s, err := schemaAt(d.Schema(), keys)
	return err == nil && s.AdditionalProperties != nil
}

// CheckCompute checks that the computed fields exist, and that the expressions fit their types. An expression may read
// variables that the catalogue lacks.
func (l *Layer) CheckCompute(d *definition.Definition, catalogue definition.Catalogue) []error {
	schemas := map[string]clusterv1.JSONSchemaProps{}
	for _, other := range catalogue {
		if slices.Contains(l.Reads.Variables, other.Name) {
			schemas[other.Name] = other.Schema()
		}
	}
	var errs []error
	for i, computed := range l.Compute {
		field, err := schemaAt(d.Schema(), computed.Keys)
		var result clusterv1.JSONSchemaProps
		if err == nil {
			// self has no type, because it is null if no layer sets the field.
			result, err = l.expressions[i].Check(clusterv1.JSONSchemaProps{}, schemas)
		}
		if err == nil {
			err = crdschema.CheckAssignable(result, field)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("compute %s%s: %w", d.Name, computed.Name(), err))
		}
	}
	return errs
}

func schemaAt(s clusterv1.JSONSchemaProps, keys []string) (clusterv1.JSONSchemaProps, error) {
	for _, key := range keys {
		property, known := s.Properties[key]
		switch {
		case known || s.AdditionalProperties != nil:
			s = ptr.Deref(s.AdditionalProperties, property)
		case ptr.Deref(s.XPreserveUnknownFields, false):
			return crdschema.Unchecked(), nil
		case len(s.Properties) == 0:
			return s, fmt.Errorf("%s would be a field of something that is not an object; compute that as a whole", key)
		default:
			return s, fmt.Errorf("%s is not a field; did you mean %q?", key, suggest.Nearest(key, slices.Collect(maps.Keys(s.Properties))))
		}
	}
	return s, nil
}

// Set holds layers by their variable's name, each in the order of the packs and their entries.
type Set map[string][]*Layer

// NewSet sorts layers by variable.
func NewSet(layers []*Layer) Set {
	set := Set{}
	for _, l := range layers {
		set[l.Variable] = append(set[l.Variable], l)
	}
	return set
}

// Inputs returns the other variables that a variable is computed from, directly or not, in order. It has the variable
// itself only if that is computed from one of those.
func (s Set) Inputs(variable string) []string {
	found := map[string]bool{}
	for queue := []string{variable}; len(queue) > 0; queue = queue[1:] {
		for _, l := range s[queue[0]] {
			for _, name := range l.Reads.Variables {
				if name != queue[0] && !found[name] {
					found[name], queue = true, append(queue, name)
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// CheckInputs returns what is wrong with the variables that one of the set's layers reads.
func (s Set) CheckInputs(l *Layer, catalogue definition.Catalogue) []error {
	own, _ := catalogue.Find(l.Variable)
	var errs []error
	for _, name := range slices.Compact(slices.Sorted(slices.Values(l.Reads.Variables))) {
		if name == l.Variable {
			continue
		}
		inputs := append(s.Inputs(name), name)
		if slices.Contains(inputs, l.Variable) {
			errs = append(errs, fmt.Errorf("compute: %s and %s are computed from each other; set one of them instead", l.Variable, name))
		}
		// The controllers would need its values.<name> in the class's status, and that may hold a password.
		for _, d := range catalogue {
			if own != nil && own.Scope == definition.ScopeCluster && !d.FromPack && d.Scope != definition.ScopeCluster && slices.Contains(inputs, d.Name) {
				errs = append(errs, fmt.Errorf("compute: %s has one value for the whole Cluster, so it cannot be computed from %s, which is a value for machines", l.Variable, d.Name))
			}
		}
	}
	return errs
}

// CheckEnforced returns where a layer contradicts an earlier enforced one that must apply to some of the same Clusters.
func (s Set) CheckEnforced(l *Layer, d *definition.Definition) []error {
	var errs []error
	for _, other := range s[l.Variable][:slices.Index(s[l.Variable], l)] {
		if !l.Enforce || !other.Enforce || l.Fixed == nil || other.Fixed == nil ||
			!l.SelectsAll() && !other.SelectsAll() && l.SelectorText() != other.SelectorText() {
			continue
		}
		for _, f := range d.Merge.Conflicts(l.Fixed, other.Fixed) {
			errs = append(errs, fmt.Errorf("%s%s: contradicts what entry %s enforces; give the two entries selectors that exclude each other", d.Name, f.Name, other.Entry))
		}
	}
	return errs
}
