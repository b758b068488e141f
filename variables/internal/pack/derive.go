package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables/internal/pack/crdschema"
	"capivara.dev/capivara/variables/internal/pack/expression"
	"capivara.dev/capivara/variables/internal/schema"
	"capivara.dev/capivara/variables/internal/values"
)

type props = clusterv1.JSONSchemaProps

// Derive returns the variables with their schemas from the CRDs, and checks the pack against those. The warnings name
// the targets whose CRD is not at hand. The error is an [*Error], unless a CRD could not be read or ctx has ended.
func (p *Pack) Derive(ctx context.Context, crds CRDs) (catalogue values.Catalogue, warnings []string, err error) {
	d := &deriver{pack: p, schemas: map[*target]providerSchemas{}}
	for _, t := range p.targets {
		d.schemas[t], err = crds.schemasOf(t)
		d.fail("target "+t.Name, err)
		if err == nil && d.schemas[t].template == nil {
			warnings = append(warnings, fmt.Sprintf(
				"%s: values for %s went unchecked, because the CRD of that kind was not given or could not be read; add it with -f", Label(p.Name), t.Kind))
		}
	}
	catalogue, err = d.definitions(ctx)
	return catalogue, slices.Compact(warnings), err
}

// NeedsCRDs reports whether any variable's schema comes from a CRD.
func (p *Pack) NeedsCRDs() bool { return slices.ContainsFunc(p.variables, needsCRD) }

func needsCRD(n *node) bool {
	return n.entry != nil && len(n.entry.sets) > 0 && n.entry.schema.Type == "" || slices.ContainsFunc(n.children, needsCRD)
}

// deriver makes the schemas of one pack. With no CRDs, each field of a provider accepts every value.
type deriver struct {
	pack    *Pack
	schemas map[*target]providerSchemas

	found       problems
	unavailable error
	// incomplete is true while the current variable lacks a CRD, and ownRules has the rules that its author wrote.
	incomplete bool
	ownRules   map[string]bool
}

func (d *deriver) fail(where string, err error) {
	if unavailable, ok := errors.AsType[unavailableError](err); ok {
		d.unavailable = unavailable.error
	}
	d.found.add(where, err)
}

func (d *deriver) definitions(ctx context.Context) (values.Catalogue, error) {
	var catalogue values.Catalogue
	schemas := map[string]props{}
	for _, variable := range d.pack.variables {
		d.incomplete = false
		d.ownRules = map[string]bool{}
		before := len(d.found)
		s, required := d.schemaOf(variable)
		// Without its CRD a field has no type, so even a correct rule may not compile.
		finished, err := crdschema.Finish(ctx, s, func(rule string) bool { return d.ownRules[rule] && !d.incomplete })
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if len(d.found) == before {
			d.fail("variable "+variable.name, err)
		}
		if len(d.found) > before {
			finished = crdschema.Unchecked()
		}
		schemas[variable.name] = finished
		catalogue = append(catalogue, d.pack.define(variable, finished, required))
	}
	for _, e := range d.pack.entries {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		d.fail("variable "+e.Name, d.checkTypes(e, schemas))
	}
	if d.unavailable != nil {
		return nil, fmt.Errorf("%s: %w", Label(d.pack.Name), d.unavailable)
	}
	return catalogue, d.found.err(d.pack.Name)
}

func (d *deriver) schemaOf(n *node) (s props, required bool) {
	e := n.entry
	if e == nil {
		return d.impliedObject(n)
	}
	where := "variable " + e.Name
	collectRules(e.schema, d.ownRules)
	standsAlone := e.schema.Type != "" || len(e.sets) == 0 && len(n.children) == 0
	switch {
	case standsAlone && e.Schema == nil:
		d.fail(where, errors.New("needs sets, or a schema of its own"))
	case standsAlone:
		s = *e.schema.DeepCopy()
	case len(e.sets) == 0:
		s = props{Type: "object"}
	default:
		var err error
		s, err = d.derived(e)
		d.fail(where, err)
	}
	for _, child := range n.children {
		_, inOwnSchema := s.Properties[child.name]
		childSchema, childRequired := d.schemaOf(child)
		if !standsAlone || !inOwnSchema {
			d.fail(where, addProperty(&s, child.name, childSchema))
		} else if child.entry != nil {
			s.Properties[child.name] = child.entry.withOwnKeys(s.Properties[child.name])
		}
		if childRequired && !slices.Contains(s.Required, child.name) {
			s.Required = append(s.Required, child.name)
		}
	}
	if !standsAlone && e.Schema != nil {
		var err error
		s, err = crdschema.Overlay(s, e.schema)
		d.fail(where, err)
	}
	return e.withOwnKeys(s), e.Required
}

func (e *entry) withOwnKeys(s props) props {
	s.Description = cmp.Or(e.Description, s.Description)
	s.Default = cmp.Or(e.Default, s.Default)
	return s
}

// impliedObject is the parent of entries such as network.tags, where the pack has no entry for network itself. Their
// defaults and their being required must take effect even if a Cluster leaves the parent out.
func (d *deriver) impliedObject(n *node) (s props, required bool) {
	s = props{Type: "object"}
	var hasDefaults bool
	for _, child := range n.children {
		childSchema, childRequired := d.schemaOf(child)
		crdschema.SetProperty(&s, child.name, childSchema)
		hasDefaults = hasDefaults || childSchema.Default != nil
		if childRequired && childSchema.Default == nil {
			s.Required = append(s.Required, child.name)
		}
	}
	if hasDefaults && len(s.Required) == 0 {
		s.Default = &apiextensionsv1.JSON{Raw: []byte("{}")}
	}
	return s, len(s.Required) > 0
}

func addProperty(s *props, name string, property props) error {
	if s.Type != "object" && s.Type != "" || s.AdditionalProperties != nil {
		return fmt.Errorf("is not an object with named fields, so it cannot have the field %s", name)
	}
	s.Type = "object"
	crdschema.SetProperty(s, name, property)
	return nil
}

func collectRules(s props, rules map[string]bool) {
	for _, rule := range s.XValidations {
		// The second form is what the rule becomes if it is moved from a list to its items.
		rules[rule.Rule] = true
		rules[strings.Replace(strings.TrimSpace(rule.Rule), "self", "[self]", 1)] = true
	}
	for _, property := range s.Properties {
		collectRules(property, rules)
	}
	for _, below := range []*props{s.Items, s.AdditionalProperties} {
		if below != nil {
			collectRules(*below, rules)
		}
	}
}

func (d *deriver) fieldSchema(to destination) (props, error) {
	s, err := d.schemas[to.target].schemaAt(to.path)
	if err != nil {
		return s, fmt.Errorf("sets %s: in %s, %w", to, to.target.Kind, err)
	}
	return s, nil
}

// derived returns the schema that an entry gets from its first path.
func (d *deriver) derived(e *entry) (props, error) {
	to := e.sets[0]
	d.incomplete = d.incomplete || d.schemas[to.target].template == nil
	s, err := d.fieldSchema(to)
	switch {
	case err != nil:
		return s, err
	case e.Append && s.Type == "":
		return props{Type: "array", Items: new(crdschema.Unchecked())}, nil
	case e.Append && s.Items != nil:
		// The template's items count too, so what holds for the whole list need not hold for the value.
		s.MinItems = nil
		crdschema.MoveRulesToItems(&s)
	case e.allFields && (s.Type == "object" || s.Type == ""):
		// The template has the other fields, so nothing can be said about the object as a whole.
		maps.DeleteFunc(s.Properties, func(name string, _ props) bool { return to.target.isOwnedByTopology(to.path.Child(name)) })
		return props{
			Type: "object", Description: s.Description, Properties: s.Properties,
			AdditionalProperties: s.AdditionalProperties, MaxProperties: s.MaxProperties, XPreserveUnknownFields: s.XPreserveUnknownFields,
		}, nil
	case e.allFields:
		return s, fmt.Errorf("sets %s: fields needs an object, and that field has the type %s", to, s.Type)
	case len(e.fields) > 0:
		object := props{Type: "object", Description: s.Description}
		var errs []error
		for _, field := range e.fields {
			errs = append(errs, d.addField(&object, to, field))
		}
		return object, errors.Join(errs...)
	}
	return s, nil
}

// addField adds one of an entry's fields to an object, with the objects that lead to it.
func (d *deriver) addField(object *props, to destination, field fieldpath.Path) error {
	to = to.child(field[:1])
	s, err := d.fieldSchema(to)
	if len(field) > 1 && err == nil {
		parent, exists := object.Properties[field[0].Key]
		if !exists {
			parent = props{Type: "object", Description: s.Description}
		}
		err = d.addField(&parent, to, field[1:])
		s = parent
	}
	crdschema.SetProperty(object, field[0].Key, s)
	return err
}

// checkTypes checks an entry's expressions, and that what it writes fits each field that it sets.
func (d *deriver) checkTypes(e *entry, variables map[string]props) error {
	self := schema.At(variables[e.variable], e.within)
	written := self
	var errs []error
	check := func(key string, compiled *expression.Expression) props {
		result, err := compiled.Check(self, variables)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", key, err))
		}
		return result
	}
	if e.when != nil && crdschema.CheckAssignable(check("when", e.when), props{Type: "boolean"}) != nil {
		errs = append(errs, errors.New("when: the result must be true or false"))
	}
	if e.value != nil {
		written = check("value", e.value)
	}
	if e.allFields {
		written.Properties = maps.Clone(written.Properties)
		maps.DeleteFunc(written.Properties, func(name string, _ props) bool { return e.node.hasChild(name) })
	}
	if (e.allFields || len(e.fields) > 0) && crdschema.CheckAssignable(props{Type: self.Type}, props{Type: "object"}) != nil {
		errs = append(errs, errors.New("fields needs a schema of the type object"))
	}
	for _, to := range e.sets {
		if len(e.fields) == 0 {
			err := d.checkFits(written, to, e.Append)
			if errors.Is(err, crdschema.ErrWrongType) && e.value != nil && e.schema.Type == "" {
				err = fmt.Errorf("%w; self has the type of the first field in sets, unless the variable has a schema with a type", err)
			}
			errs = append(errs, err)
		}
		for _, field := range e.fields {
			errs = append(errs, d.checkFits(schema.At(written, field), to.child(field), false))
		}
	}
	return errors.Join(errs...)
}

func (d *deriver) checkFits(value props, to destination, appends bool) error {
	field, err := d.fieldSchema(to)
	if err != nil {
		return err
	}
	if appends && field.Type == "" {
		field = props{Type: "array"}
	} else if appends && field.Type != "array" {
		return fmt.Errorf("sets %s: append needs a list, and that field has the type %s", to, field.Type)
	}
	if err := crdschema.CheckAssignable(value, field); err != nil {
		return fmt.Errorf("sets %s: %w", to, err)
	}
	return nil
}
