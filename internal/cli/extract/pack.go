package extract

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"
	"k8s.io/utils/ptr"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/fieldpath"
)

// lineWidth is the longest entry that is written on one line.
const lineWidth = 116

// maxDescription is the limit of an entry's description. A longer one stays in the schema.
const maxDescription = 4096

// item is one of a pack's variables, before it is written.
type item struct {
	name string
	// entry is nil for an item that only declares a schema.
	entry    *entry
	required bool
	fields   []string
	comment  string

	description, defaultValue, schema *yaml.Node
}

// packWriter writes the pack for one run of inline patches.
type packWriter struct {
	*conversion
	targets []v1alpha1.Target
}

func (c *conversion) packNode(run int) *yaml.Node {
	w := &packWriter{conversion: c}
	var items []item
	for i, variable := range c.class.Spec.Variables {
		if c.runOfVariable[variable.Name] == run {
			own := w.itemsOf(variable.Name, c.schemaNode(i), variable.Schema.OpenAPIV3Schema, ptr.Deref(variable.Required, false))
			own[0].comment = itemsOf(get(c.node, "spec", "variables"))[i].HeadComment
			items = append(items, own...)
		}
	}
	// Items keep the order of the class's variables, unless one must wait for another whose field it overwrites.
	variables := sequence()
	for len(items) > 0 {
		i := slices.IndexFunc(items, func(it item) bool {
			return it.entry == nil || !slices.ContainsFunc(items, func(other item) bool { return other.entry != nil && c.mustPrecede(other.entry, it.entry) })
		})
		variables.Content = append(variables.Content, w.itemNode(items[i]))
		items = slices.Delete(items, i, i+1)
	}

	spec := mapping()
	set(spec, "targets", nilIfEmpty(w.targetsNode()))
	set(spec, "variables", nilIfEmpty(variables))
	set(spec, "patches", nilIfEmpty(c.keptPatches(run)))
	pack := nodeOf(map[string]string{"apiVersion": v1alpha1.GroupVersion.String(), "kind": v1alpha1.VariablePackKind})
	set(orEmpty(pack, "metadata"), "name", nodeOf(c.packName(run)))
	set(pack, "spec", spec)
	return pack
}

// schemaNode returns a copy of a variable's schema. Its metadata moves into x-metadata, which has replaced it in Cluster API.
func (c *conversion) schemaNode(index int) *yaml.Node {
	variable := cloneNode(itemsOf(get(c.node, "spec", "variables"))[index])
	schema := get(variable, "schema", "openAPIV3Schema")
	metadata := cmp.Or(get(variable, "metadata"), get(variable, "deprecatedV1Beta1Metadata"))
	for _, kind := range []string{"labels", "annotations"} {
		for pair := range slices.Chunk(itemsOf(get(metadata, kind)), 2) {
			if get(schema, "x-metadata", kind, pair[0].Value) == nil {
				set(orEmpty(orEmpty(schema, "x-metadata"), kind), pair[0].Value, pair[1])
			}
		}
	}
	return schema
}

// itemsOf returns the item of a variable or a field, and those of the fields below it.
func (w *packWriter) itemsOf(name string, node *yaml.Node, schema ownSchema, required bool) []item {
	own := item{name: name, entry: w.findEntry(name), required: required, defaultValue: take(node, "default"), schema: node}
	if len(schema.Description) <= maxDescription {
		own.description = take(node, "description")
	}
	below := slices.DeleteFunc(slices.Clone(w.entries), func(e *entry) bool { return !strings.HasPrefix(e.name(), name+".") })
	var fields []item
	switch {
	case len(below) == 0 && own.entry != nil && w.takesSchemaFromCRD(own.entry):
		own.schema = withoutTypes(node)
	case own.entry == nil && hasOnlyNamedFields(schema) && slices.ContainsFunc(below, w.takesSchemaFromCRD):
		take(node, "type")
		take(node, "required")
		for pair := range slices.Chunk(take(node, "properties").Content, 2) {
			field := pair[0].Value
			fields = append(fields, w.itemsOf(name+"."+field, pair[1], schema.Properties[field], slices.Contains(schema.Required, field))...)
		}
		own.schema = nilIfEmpty(node)
		fields = w.foldIntoFields(&own, fields)
	default:
		for _, e := range below {
			fields = append(fields, item{name: e.name(), entry: e})
		}
	}
	return append([]item{own}, fields...)
}

func hasOnlyNamedFields(s ownSchema) bool {
	for name := range s.Properties {
		if !fieldpath.IsPlain(name) {
			return false
		}
	}
	return s.AdditionalProperties == nil && !ptr.Deref(s.XPreserveUnknownFields, false) && len(s.AllOf)+len(s.AnyOf)+len(s.OneOf) == 0 && s.Not == nil
}

// withoutTypes leaves of a schema what the CRD's does not say: the class's own limits, defaults and descriptions.
func withoutTypes(schema *yaml.Node) *yaml.Node {
	take(schema, "type")
	prune := func(parent *yaml.Node, key string) {
		if below := get(parent, key); below != nil && withoutTypes(below) == nil {
			take(parent, key)
		}
	}
	prune(schema, "items")
	prune(schema, "additionalProperties")
	properties := get(schema, "properties")
	for pair := range slices.Chunk(slices.Clone(itemsOf(properties)), 2) {
		prune(properties, pair[0].Value)
	}
	if nilIfEmpty(properties) == nil {
		take(schema, "properties")
	}
	return nilIfEmpty(schema)
}

// foldIntoFields moves into the parent's `fields` the items that only copy to a field of the same name, and returns the rest.
func (w *packWriter) foldIntoFields(parent *item, items []item) []item {
	var to *place
	var folded []string
	rest := slices.DeleteFunc(slices.Clone(items), func(it item) bool {
		if it.entry == nil || !reflect.DeepEqual(it, item{name: it.name, entry: it.entry}) || it.entry.When != "" || !w.takesSchemaFromCRD(it.entry) ||
			slices.ContainsFunc(w.entries, func(e *entry) bool { return w.mustPrecede(e, it.entry) || w.mustPrecede(it.entry, e) }) {
			return false
		}
		destinations := it.entry.destinations()
		object := place{destinations[0].templates, destinations[0].path.Parent()}
		if len(destinations) > 1 || len(object.path) < len(templateSpec) || it.name != parent.name+"."+destinations[0].lastKey() || to != nil && !reflect.DeepEqual(*to, object) {
			return false
		}
		to = &object
		folded = append(folded, destinations[0].lastKey())
		return true
	})
	if len(folded) < 2 {
		return items
	}
	parent.entry = &entry{writes: []write{{place: *to}}}
	parent.fields = folded
	return rest
}

func (w *packWriter) itemNode(it item) *yaml.Node {
	node := mapping()
	node.HeadComment = it.comment
	set(node, "name", nodeOf(it.name))
	set(node, "description", it.description)
	var e entry
	if it.entry != nil {
		e = *it.entry
		set(node, "sets", onOneLineIfShort(nodeOf(w.paths(it.entry)), lineWidth-len("sets: ")))
		if e.writes[0].appends() {
			set(node, "append", nodeOf(true))
		}
	}
	if len(it.fields) > 0 {
		set(node, "fields", onOneLineIfShort(nodeOf(it.fields), lineWidth-len("fields: ")))
	}
	set(node, "when", expressionNode(e.When))
	set(node, "value", expressionNode(e.Value))
	if it.required {
		set(node, "required", nodeOf(true))
	}
	set(node, "default", it.defaultValue)
	if it.schema != nil {
		set(node, "schema", onOneLineIfShort(it.schema, lineWidth-len("schema: ")))
	}
	if it.description != nil || e.When+e.Value != "" {
		return node
	}
	return onOneLineIfShort(node, lineWidth)
}

// expressionNode uses double quotes where YAML needs any, since CEL's strings have single ones.
func expressionNode(cel string) *yaml.Node {
	if cel == "" {
		return nil
	}
	node := nodeOf(cel)
	if node.Style == yaml.SingleQuotedStyle {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// paths writes an entry's sets, and adds the targets that those need.
func (w *packWriter) paths(e *entry) []string {
	var paths []string
	for _, to := range e.destinations() {
		below := withItems(to.field(), to.templates[0].object)[len(templateSpec):]
		// The conversion has checked that there are targets for each entry.
		targets, _ := w.targetsFor(to.templates)
		for _, target := range targets {
			paths = append(paths, w.nameOf(target)+below.Suffix())
		}
	}
	return paths
}

func (w *packWriter) nameOf(target v1alpha1.Target) string {
	for _, known := range w.targets {
		name := known.Name
		if known.Name = ""; reflect.DeepEqual(known, target) {
			return name
		}
	}
	target.Name = unusedName(nameFor(target, w.templates), "", func(name string) bool {
		return slices.ContainsFunc(w.targets, func(other v1alpha1.Target) bool { return other.Name == name })
	})
	w.targets = append(w.targets, target)
	return target.Name
}

func unusedName(name, separator string, isTaken func(string) bool) string {
	candidate := name
	for number := 2; isTaken(candidate); number++ {
		candidate = fmt.Sprint(name, separator, number)
	}
	return candidate
}

// targetsNode lists the targets in the order of the class's templates.
func (w *packWriter) targetsNode() *yaml.Node {
	position := func(target v1alpha1.Target) int {
		return slices.IndexFunc(w.templates, func(t *template) bool { return t.kind == target.Kind })
	}
	slices.SortStableFunc(w.targets, func(a, b v1alpha1.Target) int {
		return cmp.Or(cmp.Compare(position(a), position(b)), cmp.Compare(len(a.Classes), len(b.Classes)), cmp.Compare(a.Role, b.Role))
	})
	list := sequence()
	for _, target := range w.targets {
		node := nodeOf(struct {
			Name       string
			APIVersion string `yaml:"apiVersion"`
			Kind       string
			Role       v1alpha1.TargetRole `yaml:",omitempty"`
			Classes    []string            `yaml:",omitempty,flow"`
		}(target))
		list.Content = append(list.Content, node)
	}
	return list
}

// keptPatches copies the class's patches without the operations that are no longer needed.
func (c *conversion) keptPatches(run int) *yaml.Node {
	patches := sequence()
	for i, original := range itemsOf(get(c.node, "spec", "patches")) {
		patch := cloneNode(original)
		definitions := sequence()
		for j, definition := range itemsOf(get(patch, "definitions")) {
			list := get(definition, "jsonPatches")
			var kept []*yaml.Node
			for _, o := range c.operations {
				if o.patchIndex == i && o.definitionIndex == j && o.run == run && c.isKept(o) {
					kept = append(kept, list.Content[o.items[0]:o.items[0]+len(o.items)]...)
				}
			}
			if len(kept) > 0 {
				list.Content = kept
				definitions.Content = append(definitions.Content, definition)
			}
		}
		if len(definitions.Content) > 0 {
			set(patch, "definitions", definitions)
			patches.Content = append(patches.Content, patch)
		}
	}
	return patches
}
