package values

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/suggest"
	"capivara.dev/capivara/variables/internal/pack/crdschema"
	"capivara.dev/capivara/variables/internal/schema"
)

// CheckSet returns what is wrong with the fields that an entry sets, whatever the other layers hold.
func (p *PackValue) CheckSet(ctx context.Context, d *Definition) []error {
	if p.Set == nil {
		return nil
	}
	errs := p.checkEmpty(d)
	if len(errs) > 0 {
		return errs
	}
	for _, problem := range p.fixedValue(ctx, d).Problems {
		// What a computed field completes can be judged only with its result.
		if !p.computes(problem.Field) {
			errs = append(errs, fmt.Errorf("%s%s: %s", d.Name, problem.Field, problem.Detail))
		}
	}
	slices.SortFunc(errs, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}

// checkEmpty finds each enforced {} or [] that has no effect.
func (p *PackValue) checkEmpty(d *Definition) []error {
	if !p.Enforce {
		return nil
	}
	var errs []error
	for _, f := range d.Merge.Split(p.fixed) {
		if isOptOut(f.Value) && !f.IsItem() && !p.computes(f.Name) && enforcesNothing(d, f) {
			errs = append(errs, fmt.Errorf("%s%s: is empty, so it enforces nothing; to stop Clusters from setting it, use the setting locked", d.Name, f.Name))
		}
	}
	return errs
}

// enforcesNothing takes a field that is {} or []. That has an effect if it replaces the weaker value. An object with
// named fields may also turn something on by being there, as openstack.cloudConfig does.
func enforcesNothing(d *Definition, f Field) bool {
	if !d.FromPack && len(f.Path) == 0 {
		return true
	}
	rules := d.Merge
	for _, step := range f.Path {
		rules = rules.Field(step.Key)
	}
	if _, isList := f.Value.([]any); isList {
		return rules.mergesItems()
	}
	if !d.FromPack {
		return rules.MergesKeys() && (rules == nil || !rules.isPointer)
	}
	return schema.At(d.Schema(), f.Path).AdditionalProperties != nil
}

// CheckCompute checks that the computed fields exist, and that the expressions fit their types. An expression may read
// variables that the catalogue lacks.
func (p *PackValue) CheckCompute(d *Definition, catalogue Catalogue) []error {
	schemas := map[string]clusterv1.JSONSchemaProps{}
	for _, other := range catalogue {
		if slices.Contains(p.Reads.Variables, other.Name) {
			schemas[other.Name] = other.Schema()
		}
	}
	var errs []error
	for i, computed := range p.Compute {
		field, err := existingSchemaAt(d.Schema(), computed.Keys)
		var result clusterv1.JSONSchemaProps
		if err == nil {
			// self has no type, because it is null if no layer sets the field.
			result, err = p.expressions[i].Check(clusterv1.JSONSchemaProps{}, schemas)
		}
		if err == nil {
			err = crdschema.CheckAssignable(result, field)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("compute %s%s: %w", d.Name, computed.path().Suffix(), err))
		}
	}
	return errs
}

// existingSchemaAt is like [schema.At], with an error for a field that the schema does not allow.
func existingSchemaAt(s clusterv1.JSONSchemaProps, keys []string) (clusterv1.JSONSchemaProps, error) {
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

// CheckInputs returns what is wrong with the variables that one of the packs' values reads.
func (s PackValues) CheckInputs(p *PackValue, catalogue Catalogue) []error {
	own := catalogue.Get(p.Variable)
	var errs []error
	for _, name := range slices.Compact(slices.Sorted(slices.Values(p.Reads.Variables))) {
		if name == p.Variable {
			continue
		}
		inputs := append(s.Inputs(name), name)
		if slices.Contains(inputs, p.Variable) {
			errs = append(errs, fmt.Errorf("compute: %s and %s are computed from each other; set one of them instead", p.Variable, name))
		}
		// The controllers would need its values.<name> in the class's status, and that may hold a password.
		for _, d := range catalogue {
			if own != nil && own.Scope == ScopeCluster && !d.FromPack && d.Scope != ScopeCluster && slices.Contains(inputs, d.Name) {
				errs = append(errs, fmt.Errorf("compute: %s has one value for the whole Cluster, so it cannot be computed from %s, which is a value for machines", p.Variable, d.Name))
			}
		}
	}
	return errs
}

// CheckEnforced returns where a pack's value contradicts an earlier enforced one that must apply to some of the same Clusters.
func (s PackValues) CheckEnforced(p *PackValue, d *Definition) []error {
	var errs []error
	for _, other := range s[p.Variable][:slices.Index(s[p.Variable], p)] {
		if !p.Enforce || !other.Enforce || p.fixed == nil || other.fixed == nil ||
			!p.selector.Empty() && !other.selector.Empty() && p.selector.String() != other.selector.String() {
			continue
		}
		for _, f := range d.Merge.Conflicts(p.fixed, other.fixed) {
			errs = append(errs, fmt.Errorf("%s%s: contradicts what entry %s enforces; give the two entries selectors that exclude each other", d.Name, f.Name, other.Entry))
		}
	}
	return errs
}
