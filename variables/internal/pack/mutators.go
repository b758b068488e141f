package pack

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/pack/expression"
)

// Mutators returns the mutators of the pack's patches, then those of its variables. offered has all that can have a value.
func (p *Pack) Mutators(offered []string) []engine.Mutator {
	var mutators []engine.Mutator
	for _, t := range p.targets {
		mutators = append(mutators, p.refuseOtherVersion(t))
	}
	for _, patch := range p.patches {
		mutators = append(mutators, engine.Mutator{
			Name:    "the patch " + patch.Name + " of " + Label(p.Name),
			Matches: patch.matches,
			Reads:   engineReads(patch.reads, offered, patch.leavesTemplateSpec),
			Mutate: func(doc *document.Document, in engine.Input) []definition.Problem {
				if err := patch.apply(doc, in); err != nil {
					doc.Fail(fmt.Errorf("%s: patch %s: %w", Label(p.Name), patch.Name, err))
				}
				return nil
			},
		})
	}
	for _, e := range p.entries {
		reads := engineReads(e.reads, offered, false)
		reads.Variables = append(reads.Variables, e.Name)
		name := "the variable " + e.Name + " of " + Label(p.Name)
		mutators = append(mutators, engine.Mutator{Name: name, Matches: e.matches, Reads: reads, Mutate: func(doc *document.Document, in engine.Input) []definition.Problem {
			i := slices.IndexFunc(in.Values, func(v *definition.Value) bool { return v.Name == e.variable })
			// A built-in variable may have the name of one that the class does not take from this pack.
			if i < 0 || !in.Values[i].FromPack {
				return nil
			}
			if err := e.apply(doc, in, in.Values[i]); err != nil {
				return []definition.Problem{{Origin: in.Values[i].Origin.At(e.within.String()), Detail: fmt.Sprintf("in %s, %v", Label(p.Name), err)}}
			}
			return nil
		}})
	}
	return mutators
}

func engineReads(reads expression.Reads, offered []string, wholeSpec bool) engine.Reads {
	converted := engine.Reads{Variables: slices.Clip(reads.Variables), Builtins: reads.Builtins, KubernetesVersion: reads.Version, WholeSpec: wholeSpec}
	if reads.AllVariables {
		converted.Variables = slices.Clip(offered)
	}
	return converted
}

// refuseOtherVersion fails whether or not a value is set, since the same path may mean something else in another version.
func (p *Pack) refuseOtherVersion(t *target) engine.Mutator {
	return engine.Mutator{
		Matches: func(template engine.Target) bool { return t.selects(template) && template.Version != t.kind.Version },
		Mutate: func(doc *document.Document, in engine.Input) []definition.Problem {
			doc.Fail(fmt.Errorf("%s: target %s is for %s in %s, and the class names that kind in %s; use the same API version in both",
				Label(p.Name), t.Name, t.Kind, t.APIVersion, in.GroupVersion()))
			return nil
		},
	}
}

func (e *entry) matches(template engine.Target) bool {
	return slices.ContainsFunc(e.sets, func(d destination) bool { return d.target.selects(template) })
}

// apply writes the entry's part of a variable's value, if that is set.
func (e *entry) apply(doc *document.Document, in engine.Input, v *definition.Value) error {
	self := e.within.get(v.Plain)
	if self == nil {
		return nil
	}
	enforced := e.enforcedParts(v)
	value, err := e.evaluate(in, self)
	if value == nil {
		for _, part := range enforced {
			in.Enforcement.Skip(part.Enforced, "the when of the variable "+e.Name+" is false, or its value is null")
		}
		return err
	}
	spec := document.Read[any](doc, nil)
	for _, to := range e.sets {
		if !to.target.selects(in.Target) {
			continue
		}
		for _, field := range e.fieldsOf(value) {
			spec, err = e.write(spec, to.child(field), field.get(value))
			if err != nil {
				return fmt.Errorf("%s cannot be set: %w", to.child(field), err)
			}
		}
		e.protect(in.Enforcement, enforced, to, value, spec)
	}
	doc.Set(nil, spec)
	return nil
}

// evaluate returns what to write, or nil if `when` is false.
func (e *entry) evaluate(in engine.Input, self any) (any, error) {
	if e.when == nil && e.value == nil {
		return self, nil
	}
	input := expression.Input{Self: self, Vars: plainValues(in), Builtin: in.Builtins, Version: in.KubernetesVersion}
	if e.when != nil {
		result, err := e.when.Evaluate(input)
		if err != nil {
			return nil, fmt.Errorf("when: %w", err)
		}
		if enabled, isBool := result.(bool); !isBool {
			return nil, errors.New("when: the result must be true or false")
		} else if !enabled {
			return nil, nil
		}
	}
	if e.value == nil {
		return self, nil
	}
	result, err := e.value.Evaluate(input)
	if err != nil {
		return nil, fmt.Errorf("value: %w", err)
	}
	return result, nil
}

func plainValues(in engine.Input) map[string]any {
	values := make(map[string]any, len(in.Values)+1)
	for _, v := range in.Values {
		values[v.Name] = v.Plain
	}
	return values
}

// fieldsOf returns the parts of a value that are written one by one. The empty path is the whole value.
func (e *entry) fieldsOf(value any) []path {
	if len(e.Fields) == 0 {
		return []path{nil}
	}
	fields := e.fields
	if object, _ := value.(map[string]any); e.allFields {
		for _, name := range slices.Sorted(maps.Keys(object)) {
			if !e.node.hasChild(name) {
				fields = append(fields, path{{key: name}})
			}
		}
	}
	return fields
}

func (e *entry) write(spec any, to destination, value any) (any, error) {
	items, isList := value.([]any)
	switch {
	case value == nil || e.Append && isList && len(items) == 0:
		return spec, nil
	case e.Append && !isList:
		return nil, errors.New("append needs a list")
	case to.target.holdsOwnedField(to.path, value):
		return nil, errors.New("Cluster API takes that from the Cluster's topology, and would ignore the value") //nolint:staticcheck // It starts with a name.
	case !e.Append:
		return to.path.update(spec, func(any) (any, error) { return value, nil })
	}
	return to.path.update(spec, func(old any) (any, error) {
		list, isList := old.([]any)
		if !isList && old != nil {
			return nil, errors.New("append needs a list, and the template has something else there")
		}
		list = slices.Clip(list)
		for _, item := range items {
			if !slices.ContainsFunc(list, func(other any) bool { return reflect.DeepEqual(item, other) }) {
				list = append(list, item)
			}
		}
		return list, nil
	})
}

// define makes the definition of one variable.
func (p *Pack) define(variable *node, s props, required bool) *definition.Definition {
	return definition.New(definition.Definition{
		Name: variable.name, Merge: variable.mergeRules(), Scope: definition.ScopePack, FromPack: true, Pack: p.Name, Required: required,
		Schema: func() props { return s },
		Unused: p.unused,
	})
}

// unused finds the entries that a value sets and no template reads. A default is not the Cluster's doing, so it is left out.
func (p *Pack) unused(v *definition.Value, usage definition.Usage) []definition.Problem {
	var problems []definition.Problem
	for _, e := range p.entries {
		if e.variable != v.Name || len(e.sets) == 0 && len(e.node.children) > 0 || usage.Reads(e.Name) {
			continue
		}
		if value := e.within.get(v.Plain); value == nil || !usage.WithDefaults && reflect.DeepEqual(value, definition.DefaultOf(propertyAt(v.Schema(), e.within))) {
			continue
		}
		detail := "is read by no patch or expression that applies here"
		if len(e.sets) > 0 {
			var targets []string
			for _, to := range e.sets {
				targets = append(targets, to.target.describe())
			}
			detail = "reaches no template here; " + Label(p.Name) + " writes it to " + strings.Join(slices.Compact(targets), " and ")
		}
		problems = append(problems, definition.Problem{Origin: v.Origin.At(e.within.String()), Detail: detail})
	}
	return problems
}
