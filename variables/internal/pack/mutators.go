package pack

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/pack/expression"
	"capivara.dev/capivara/variables/internal/values"
)

// Mutators returns the mutators of the pack's patches, then those of its variables. offered has all that can have a value.
func (p *Pack) Mutators(offered []string) []engine.Mutator {
	var mutators []engine.Mutator
	for _, t := range p.targets {
		mutators = append(mutators, p.refuseOtherVersion("target "+t.Name, t.APIVersion, func(template engine.Target) bool {
			return t.selects(template) && template.Version != t.kind.Version
		}))
	}
	for _, patch := range p.patches {
		// Another patch of the pack may be for the template's version.
		isUnpatched := func(template engine.Target) bool {
			return patch.selects(template) && !slices.ContainsFunc(p.patches, func(other *inlinePatch) bool { return other.kind == template.GroupVersionKind })
		}
		mutators = append(mutators, p.refuseOtherVersion("patch "+patch.name, patch.kind.GroupVersion().String(), isUnpatched), p.patchMutator(patch, offered))
	}
	for _, e := range p.entries {
		mutators = append(mutators, p.entryMutator(e, offered))
	}
	return mutators
}

func (p *Pack) patchMutator(patch *inlinePatch, offered []string) engine.Mutator {
	reads := engineReads(patch.reads, offered, patch.leavesTemplateSpec)
	writer := &engine.Writer{Name: "the patch " + patch.name + " of " + Label(p.Name), Matches: patch.matches, IsPatch: true, Reads: reads.Variables}
	return engine.Mutator{Name: writer.Name, Matches: patch.matches, Reads: reads, Mutate: func(doc *document.Document, in engine.Input) []values.Problem {
		writes, err := patch.apply(doc, in)
		if err != nil {
			doc.Fail(fmt.Errorf("%s: patch %s: %w", Label(p.Name), patch.name, err))
			return nil
		}
		return in.Writes.Add(writer, writes, doc)
	}}
}

func (p *Pack) entryMutator(e *entry, offered []string) engine.Mutator {
	reads := engineReads(e.reads, offered, false)
	writer := &engine.Writer{
		Name: "the variable " + e.Name + " of " + Label(p.Name), Matches: e.matches, Reads: reads.Variables,
		IsConditional: e.when != nil && !reflect.ValueOf(e.when.Reads).IsZero(),
	}
	reads.Variables = append(reads.Variables, e.Name)
	return engine.Mutator{Name: writer.Name, Matches: e.matches, Reads: reads, Mutate: func(doc *document.Document, in engine.Input) []values.Problem {
		v := valueNamed(in, e.variable)
		// A built-in variable may have the name of one that the class does not take from this pack.
		if v == nil || !v.FromPack {
			return nil
		}
		writes, err := e.apply(doc, in, v)
		if err != nil {
			return []values.Problem{{Origin: v.Origin.At(e.within.String()), Detail: fmt.Sprintf("in %s, %v", Label(p.Name), err)}}
		}
		// Most entries of a pack are not set, and then leave the template unread.
		if len(writes) == 0 {
			return nil
		}
		return in.Writes.Add(writer, writes, doc)
	}}
}

// valueNamed returns nil if the variable is not set.
func valueNamed(in engine.Input, name string) *values.Value {
	if i := slices.IndexFunc(in.Values, func(v *values.Value) bool { return v.Name == name }); i >= 0 {
		return in.Values[i]
	}
	return nil
}

func engineReads(reads expression.Reads, offered []string, wholeSpec bool) engine.Reads {
	converted := engine.Reads{Variables: slices.Clip(reads.Variables), Builtins: reads.Builtins, KubernetesVersion: reads.Version, WholeSpec: wholeSpec}
	if reads.AllVariables {
		converted.Variables = slices.Clip(offered)
	}
	return converted
}

// refuseOtherVersion fails whether or not a value is set, since the same path may mean something else in another
// version. part names the target or the patch that is for a version.
func (p *Pack) refuseOtherVersion(part, apiVersion string, matches func(engine.Target) bool) engine.Mutator {
	return engine.Mutator{Matches: matches, Mutate: func(doc *document.Document, in engine.Input) []values.Problem {
		doc.Fail(fmt.Errorf("%s: %s is for %s in %s, and the class names that kind in %s; use the same API version in both",
			Label(p.Name), part, in.Kind, apiVersion, in.GroupVersion()))
		return nil
	}}
}

func (e *entry) matches(template engine.Target) bool {
	return slices.ContainsFunc(e.sets, func(d destination) bool { return d.target.selects(template) })
}

// apply writes the entry's part of a variable's value, if that is set, and returns what it wrote.
func (e *entry) apply(doc *document.Document, in engine.Input, v *values.Value) ([]*engine.Write, error) {
	self := e.within.Get(v.Plain)
	if self == nil {
		return nil, nil
	}
	enforced := e.enforcedParts(v)
	value, err := e.evaluate(in, self)
	if value == nil {
		for _, part := range enforced {
			in.Enforcement.Skip(part.Enforced, "the when of the variable "+e.Name+" is false, or its value is null")
		}
		return nil, err
	}
	spec := document.Read[any](doc, nil)
	var writes []*engine.Write
	for _, to := range e.sets {
		if !to.target.selects(in.Target) {
			continue
		}
		if err := in.Writes.Reserve(jsonvalue.Size(value)); err != nil {
			return nil, err
		}
		for _, field := range e.fieldsOf(value) {
			at := to.child(field)
			content := field.Get(value)
			spec, err = e.write(spec, at, content)
			if err != nil {
				return nil, fmt.Errorf("%s cannot be set: %w", at, err)
			}
			if content != nil {
				w := engine.Write{Value: v, Field: e.within.Join(field), Content: content, Path: at.path, Target: to.target.Name}
				if e.value != nil {
					w.IsComputed = true
					w.Literals = field.Get(e.value.Literals)
				}
				writes = append(writes, w.Split()...)
			}
		}
		e.protect(in.Enforcement, enforced, to, value, spec)
	}
	doc.Set(nil, spec)
	return writes, nil
}

// evaluate returns what to write, or nil if `when` is false.
func (e *entry) evaluate(in engine.Input, self any) (any, error) {
	if e.when == nil && e.value == nil {
		return self, nil
	}
	input := expression.Input{Self: self, Vars: plainValues(in), Builtin: in.Builtins, Version: in.KubernetesVersion}
	if e.when != nil {
		result, err := e.when.Evaluate(in.Context, input)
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
	result, err := e.value.Evaluate(in.Context, input)
	if err != nil {
		return nil, fmt.Errorf("value: %w", err)
	}
	return result, nil
}

func plainValues(in engine.Input) map[string]any {
	plain := make(map[string]any, len(in.Values)+1)
	for _, v := range in.Values {
		plain[v.Name] = v.Plain
	}
	return plain
}

// fieldsOf returns the parts of a value that are written one by one. The empty path is the whole value.
func (e *entry) fieldsOf(value any) []fieldpath.Path {
	if len(e.Fields) == 0 {
		return []fieldpath.Path{nil}
	}
	fields := e.fields
	if object, _ := value.(map[string]any); e.allFields {
		for _, name := range slices.Sorted(maps.Keys(object)) {
			if !e.node.hasChild(name) {
				fields = append(fields, fieldpath.New(name))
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
	case e.Append:
		old := to.path.Get(spec)
		list, isList := old.([]any)
		if !isList && old != nil {
			return nil, errors.New("append needs a list, and the template has something else there")
		}
		value = slices.Concat(list, jsonvalue.Without(items, list))
	}
	changed, err := to.path.Set(spec, value)
	if err != nil {
		return nil, fmt.Errorf("the template's %w", err)
	}
	return changed, nil
}

// define makes the definition of one variable.
func (p *Pack) define(variable *node, s props, required bool) *values.Definition {
	return values.NewDefinition(values.Definition{
		Name: variable.name, Merge: variable.mergeRules(), Scope: values.ScopePack, FromPack: true, Pack: p.Name, Required: required,
		Schema: func() props { return s },
		Unused: p.unused,
	})
}
