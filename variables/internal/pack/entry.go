package pack

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	kjson "sigs.k8s.io/json"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables/internal/pack/expression"
)

// entry is one item of a pack's variables.
type entry struct {
	v1alpha1.Variable
	// variable is the name up to its first dot, and within is the rest.
	variable string
	within   fieldpath.Path
	node     *node

	sets []destination
	// fields are relative to the value and to each destination. allFields is true for ["*"].
	fields    []fieldpath.Path
	allFields bool

	schema      clusterv1.JSONSchemaProps
	when, value *expression.Expression
	reads       expression.Reads
}

// destination is a field of a target.
type destination struct {
	target *target
	path   fieldpath.Path
}

func (d destination) String() string { return fieldpath.New(d.target.Name).Join(d.path).String() }

func (d destination) child(below fieldpath.Path) destination {
	return destination{d.target, d.path.Join(below)}
}

// node is a variable, or a field of one that an entry's name leads to or through.
type node struct {
	name string
	// entry is nil if only longer names mention the node.
	entry    *entry
	children []*node
}

func (n *node) hasChild(name string) bool {
	return slices.ContainsFunc(n.children, func(child *node) bool { return child.name == name })
}

func findOrAdd(nodes *[]*node, name string) *node {
	i := slices.IndexFunc(*nodes, func(n *node) bool { return n.name == name })
	if i < 0 {
		i = len(*nodes)
		*nodes = append(*nodes, &node{name: name})
	}
	return (*nodes)[i]
}

func (p *Pack) addEntry(given v1alpha1.Variable) error {
	names := strings.Split(given.Name, ".")
	if slices.ContainsFunc(names, func(name string) bool { return !fieldpath.IsPlain(name) }) {
		return errors.New("the name must be made of letters, digits, hyphens and underscores, with a dot before each field")
	}
	if names[0] == runtimehooksv1.BuiltinsName {
		return errors.New("Cluster API keeps the name builtin for itself; choose another") //nolint:staticcheck // It starts with a name.
	}
	e := &entry{Variable: given, variable: names[0], within: fieldpath.New(names[1:]...), node: findOrAdd(&p.variables, names[0])}
	for _, name := range names[1:] {
		e.node = findOrAdd(&e.node.children, name)
	}
	if e.node.entry != nil {
		return errors.New("is defined twice; to set more fields, list them all in one sets")
	}
	e.node.entry = e
	err := errors.Join(e.checkKeys(), e.parseSets(p), e.parseFields(), e.parseSchema(), e.compileExpressions())
	if err == nil {
		err = e.checkOverlap(p.entries)
	}
	for _, to := range e.sets {
		err = cmp.Or(err, checkOwnName(e.reads, to.target.kind, to.target.Classes, to.target.selects))
	}
	p.entries = append(p.entries, e)
	return err
}

func (e *entry) checkKeys() error {
	switch {
	case len(e.Sets) == 0 && (len(e.Fields) > 0 || e.Append || e.When != "" || e.Value != ""):
		return errors.New("fields, append, when and value have no effect without sets")
	case len(e.Fields) > 0 && (e.Append || e.Value != ""):
		return fmt.Errorf("fields cannot go with append or value; give that field an entry of its own, named %s.<field>", e.Name)
	}
	return nil
}

func (e *entry) parseSets(p *Pack) error {
	var errs []error
	for _, text := range e.Sets {
		parsed, err := fieldpath.Parse(text)
		if err != nil {
			errs = append(errs, fmt.Errorf("sets: %q %w", text, err))
			continue
		}
		d := destination{target: p.findTarget(parsed[0].Key), path: parsed[1:]}
		if d.target == nil {
			errs = append(errs, fmt.Errorf("sets %s: there is no target %q%s", text, parsed[0].Key, p.hintForTarget(parsed)))
			continue
		}
		e.sets = append(e.sets, d)
		errs = append(errs, checkNotOwned(d))
	}
	return errors.Join(errs...)
}

func checkNotOwned(d destination) error {
	if d.target.isOwnedByTopology(d.path) {
		return fmt.Errorf("sets %s: Cluster API takes that field from the Cluster's topology, and would ignore the value", d)
	}
	return nil
}

func (e *entry) parseFields() error {
	if slices.Equal(e.Fields, []string{"*"}) {
		e.allFields = true
		return nil
	}
	var errs []error
	for _, text := range e.Fields {
		field, err := fieldpath.Parse(text)
		switch {
		case err != nil:
			errs = append(errs, fmt.Errorf("fields: %q %w", text, err))
		case field.HasItem() || slices.Contains(field.Keys(), "*"):
			errs = append(errs, fmt.Errorf(`fields: %q must lead through objects only, and "*" must stand alone`, text))
		case slices.ContainsFunc(e.fields, func(other fieldpath.Path) bool { return field.HasPrefix(other) || other.HasPrefix(field) }):
			errs = append(errs, fmt.Errorf("fields: %s is defined twice, or together with a part of it", field))
		default:
			e.fields = append(e.fields, field)
			for _, d := range e.sets {
				errs = append(errs, checkNotOwned(d.child(field)))
			}
		}
	}
	return errors.Join(errs...)
}

// checkOverlap finds a field that is both in one entry's fields and the name of another entry.
func (e *entry) checkOverlap(earlier []*entry) error {
	for _, other := range earlier {
		for _, pair := range [][2]*entry{{e, other}, {other, e}} {
			parent, child := pair[0], pair[1]
			if parent.variable == child.variable && slices.ContainsFunc(parent.fields, func(field fieldpath.Path) bool {
				return child.within.HasPrefix(parent.within.Join(field))
			}) {
				return fmt.Errorf("%s is defined twice: it has an entry, and it is among the fields of %s", child.Name, parent.Name)
			}
		}
	}
	return nil
}

// parseSchema is strict, since a misspelt limit would otherwise be no limit.
func (e *entry) parseSchema() error {
	if e.Schema == nil {
		return nil
	}
	unknown, err := kjson.UnmarshalStrict(e.Schema.Raw, &e.schema, kjson.DisallowUnknownFields)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", strings.TrimSuffix("schema: "+wrongType.Field, " "), wrongType.Value)
	} else if err != nil {
		return fmt.Errorf("schema: %w", err)
	}
	var errs []error
	for _, err := range unknown {
		field := strings.Trim(strings.TrimPrefix(err.Error(), "unknown field "), `"`)
		errs = append(errs, fmt.Errorf("schema: %s is not a keyword of a variable's schema%s", field, hintForKeyword(field)))
	}
	for _, key := range slices.Sorted(maps.Keys(e.schema.XMetadata.Annotations)) {
		if strings.HasPrefix(key, v1alpha1.GroupVersion.Group+"/") {
			errs = append(errs, fmt.Errorf("schema: the annotation %s belongs to Capivara; choose another", key))
		}
	}
	return errors.Join(errs...)
}

func keywords() []string {
	var names []string
	for f := range reflect.TypeFor[clusterv1.JSONSchemaProps]().Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}

func (e *entry) compileExpressions() error {
	var errs []error
	compile := func(key, source string) *expression.Expression {
		if source == "" {
			return nil
		}
		compiled, err := expression.Compile(source)
		if err != nil && strings.Contains(source, "{{") {
			err = fmt.Errorf("must be CEL, such as self or vars.name, and not a Go template: %w", err)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", key, err))
			return nil
		}
		e.reads.Add(compiled.Reads)
		return compiled
	}
	e.when = compile("when", e.When)
	e.value = compile("value", e.Value)
	return errors.Join(errs...)
}
