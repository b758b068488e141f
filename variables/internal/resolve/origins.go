package resolve

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/layer"
	"capivara.dev/capivara/variables/internal/merge"
)

// SourceKind is the kind of layer that a field comes from.
type SourceKind string

// The kinds of layers.
const (
	FromDefault  SourceKind = "Default"
	FromPack     SourceKind = "Pack"
	FromClass    SourceKind = "Class"
	FromCluster  SourceKind = "Cluster"
	FromOverride SourceKind = "Override"
)

// Source is where a field comes from.
type Source struct {
	Kind SourceKind `json:"kind"`
	// Pack and Entry name an entry of a pack's values. Pack is empty for the setting pack.
	Pack     string `json:"pack,omitempty"`
	Entry    string `json:"entry,omitempty"`
	Enforced bool   `json:"enforced,omitempty"`
	Computed bool   `json:"computed,omitempty"`
	// Setting is the key of the setting values.<name>.
	Setting string `json:"setting,omitempty"`
}

func (s Source) String() string {
	switch s.Kind {
	case FromPack:
		return (&layer.Layer{Spec: layer.Spec{Pack: s.Pack, Entry: s.Entry}}).String()
	case FromClass:
		return "the setting " + s.Setting
	case FromCluster:
		return "the Cluster"
	case FromOverride:
		return "the override"
	default:
		return "the variable's default"
	}
}

func (r ranked) source() Source {
	switch r.kind {
	case FromPack:
		return Source{Kind: FromPack, Pack: r.entry.Pack, Entry: r.entry.Entry, Enforced: r.entry.Enforce}
	case FromClass:
		return Source{Kind: FromClass, Setting: r.Origin.Label}
	default:
		return Source{Kind: r.kind}
	}
}

// Field is a field of a value, and the layer that gives it.
type Field struct {
	merge.Field
	Source Source
}

// Fields returns the fields of a variable's valid value at a place. Each comes from the strongest layer that has it.
func (m *Merger) Fields(ctx context.Context, name string, at Place) []Field {
	resolved := m.resolve(ctx, name, at)
	if resolved.value == nil {
		return nil
	}
	rules := resolved.value.Merge
	indexes := make([]merge.Index, len(resolved.stack))
	for i, r := range resolved.stack {
		indexes[i] = rules.Index(r.Plain)
	}
	var fields []Field
	for _, f := range rules.Split(resolved.value.Plain) {
		source := Source{Kind: FromDefault}
		for i, r := range resolved.stack {
			// A default may have been added inside a field, so it need not be equal.
			if given, found := indexes[i].Find(f); found {
				source = r.source()
				source.Computed = r.entry != nil && r.entry.Computes(given)
			}
		}
		fields = append(fields, Field{f, source})
	}
	return fields
}

// Lost is a field of a layer that the value in effect does not have.
type Lost struct {
	Field
	// Layer is the value that has the field.
	Layer *definition.Value
	// By is the layer that set the field to something else, that opted out of it, or that replaced its whole layer.
	By Source
	// Dropped is true in the last case: nothing that was written in By mentions the field.
	Dropped bool
}

// Lost returns what the layers of a variable give and its valid value at a place lacks, the weakest first.
func (m *Merger) Lost(ctx context.Context, name string, at Place) []Lost {
	resolved := m.resolve(ctx, name, at)
	if resolved.value == nil {
		return nil
	}
	rules := resolved.value.Merge
	inEffect := rules.Index(resolved.value.Plain)
	var lost []Lost
	add := func(r ranked, stronger []ranked, replacedBy *Source) {
		indexes := make([]merge.Index, len(stronger))
		for i, other := range stronger {
			indexes[i] = rules.Index(other.Plain)
		}
		for _, f := range rules.Split(r.Plain) {
			if merge.IsOptOut(f.Value) || inEffect.Holds(f) {
				continue
			}
			if i := slices.IndexFunc(indexes, func(index merge.Index) bool { return index.Decides(f) && !index.Holds(f) }); i >= 0 {
				lost = append(lost, Lost{Field: Field{f, r.source()}, Layer: r.Value, By: stronger[i].source()})
			} else if replacedBy != nil {
				lost = append(lost, Lost{Field: Field{f, r.source()}, Layer: r.Value, By: *replacedBy, Dropped: true})
			}
		}
	}
	for i, r := range resolved.stack {
		offer, own := m.offerOf(name), m.ownLayer(name)
		isFirstOfCluster := r.kind == FromCluster || r.kind == FromOverride && !m.settings.MergeOverrides
		if isFirstOfCluster && own.kind == FromCluster && offer.Value != nil && !offer.IsDefault {
			add(ranked{Value: offer.Value, kind: FromClass}, append([]ranked{own}, resolved.stack[i:]...), &Source{Kind: FromCluster})
		}
		if r.kind == FromOverride && !m.settings.MergeOverrides && own.Value != nil && own.kind != FromDefault {
			add(own, resolved.stack[i:], &Source{Kind: FromOverride})
		}
		add(r, resolved.stack[i+1:], nil)
	}
	return lost
}

// Unselected returns a sentence for each entry of a pack whose selector leaves the Cluster out.
func (m *Merger) Unselected() []string {
	sentences := map[string]bool{}
	for name, layers := range m.settings.Layers {
		for _, l := range layers {
			if !slices.Contains(m.selected[name], l) {
				sentences[fmt.Sprintf("%s is skipped: the Cluster's labels do not match %s", l, l.SelectorText())] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(sentences))
}

// NameOnCluster returns a variable's name with the class's prefix, or without if the class does not offer it.
func (r *Resolver) NameOnCluster(d *definition.Definition) string {
	return cmp.Or(r.offerOf(d.Name).NameOnCluster, d.Name)
}
