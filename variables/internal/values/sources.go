package values

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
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
		return "entry " + s.Entry + " of " + PackLabel(s.Pack)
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

// Precedence orders the sources of values, to decide between two variables that write to one field of a template.
type Precedence int

// The precedences, from the lowest. They follow the order of the layers, except that an enforced value comes before a
// Cluster's. A Cluster that contradicts it is refused for that.
const (
	OfDefault Precedence = iota
	OfPack
	OfClass
	OfEnforced
	OfCluster
	OfOverride
)

var precedences = map[SourceKind]Precedence{FromDefault: OfDefault, FromPack: OfPack, FromClass: OfClass, FromCluster: OfCluster, FromOverride: OfOverride}

// Precedence returns that of the source.
func (s Source) Precedence() Precedence {
	if s.Enforced {
		return OfEnforced
	}
	return precedences[s.Kind]
}

func (l layer) source() Source {
	switch l.kind {
	case FromPack:
		return l.entry.source()
	case FromClass:
		return Source{Kind: FromClass, Setting: l.Origin.Label}
	default:
		return Source{Kind: l.kind}
	}
}

// SourcedField is a field of a value, and the layer that gives it.
type SourcedField struct {
	Field
	Source Source
}

// Fields returns the fields of a variable's valid value at a place. Each comes from the strongest layer that has it.
func (r *Resolver) Fields(name string, at Place) []SourcedField {
	found := r.resolve(name, at)
	if found.value == nil {
		return nil
	}
	rules := found.value.Merge
	indexes := indexLayers(found.layers)
	var fields []SourcedField
	for _, f := range rules.Split(found.value.Plain) {
		source := Source{Kind: FromDefault}
		for i, l := range found.layers {
			// A default may have been added inside a field, so it need not be equal.
			if given, isGiven := indexes[i][f.id]; isGiven {
				source = l.source()
				source.Computed = l.entry != nil && l.entry.computes(given.Name)
			}
		}
		fields = append(fields, SourcedField{f, source})
	}
	return fields
}

func indexLayers(layers []layer) []fieldIndex {
	indexes := make([]fieldIndex, len(layers))
	for i, l := range layers {
		indexes[i] = l.Merge.index(l.Plain)
	}
	return indexes
}

// Lost is a field of a layer that the value in effect does not have.
type Lost struct {
	SourcedField
	// Layer is the value that has the field.
	Layer *Value
	// By is the layer that set the field to something else, that opted out of it, or that replaced its whole layer.
	By Source
	// Dropped is true in the last case: nothing that was written in By mentions the field.
	Dropped bool
}

// Lost returns what the layers of a variable give and its valid value at a place lacks, the weakest first.
func (r *Resolver) Lost(name string, at Place) []Lost {
	found := r.resolve(name, at)
	if found.value == nil {
		return nil
	}
	rules := found.value.Merge
	inEffect := rules.index(found.value.Plain)
	var lost []Lost
	add := func(l layer, stronger []layer, replacedBy *Source) {
		indexes := indexLayers(stronger)
		for _, f := range rules.Split(l.Plain) {
			if isOptOut(f.Value) || inEffect.holds(f) {
				continue
			}
			if i := slices.IndexFunc(indexes, func(index fieldIndex) bool { return index.decides(f) && !index.holds(f) }); i >= 0 {
				lost = append(lost, Lost{SourcedField: SourcedField{f, l.source()}, Layer: l.Value, By: stronger[i].source()})
			} else if replacedBy != nil {
				lost = append(lost, Lost{SourcedField: SourcedField{f, l.source()}, Layer: l.Value, By: *replacedBy, Dropped: true})
			}
		}
	}
	offer := r.class.Offer(name)
	own := r.own[name]
	for i, l := range found.layers {
		isFirstOfCluster := l.kind == FromCluster || l.kind == FromOverride && !r.class.MergeOverrides
		if isFirstOfCluster && own.kind == FromCluster && offer.Value != nil {
			add(layer{Value: offer.Value, kind: FromClass}, append([]layer{own}, found.layers[i:]...), &Source{Kind: FromCluster})
		}
		if l.kind == FromOverride && !r.class.MergeOverrides && own.Value != nil && own.kind != FromDefault {
			add(own, found.layers[i:], &Source{Kind: FromOverride})
		}
		add(l, found.layers[i+1:], nil)
	}
	return lost
}

// Unselected returns a sentence for each entry of a pack whose selector leaves the Cluster out.
func (r *Resolver) Unselected() []string {
	sentences := sets.New[string]()
	for name, list := range r.class.PackValues {
		for _, p := range list {
			if !slices.Contains(r.selected[name], p) {
				sentences.Insert(fmt.Sprintf("%s is skipped: the Cluster's labels do not match %s", p, p.selector))
			}
		}
	}
	return sets.List(sentences)
}

// Provided returns what the class's settings and its packs give a variable at a place, as opposed to what the Cluster
// gives. It includes what the Cluster has replaced, and the entries that do not select it, since it can change its labels.
func (r *Resolver) Provided(d *Definition, at Place) []*Value {
	var provided []*Value
	if offer := r.class.Offer(d.Name); offer.Definition != nil && offer.Fallback() != nil {
		provided = append(provided, offer.Fallback())
	}
	for _, p := range r.class.PackValues[d.Name] {
		if p.Set != nil {
			provided = append(provided, p.fixedValue(r.ctx, d))
		}
	}
	for _, l := range r.resolve(d.Name, at).layers {
		if l.entry != nil && len(l.entry.Compute) > 0 {
			provided = append(provided, l.Value)
		}
	}
	return provided
}
