package resolve

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/layer"
	"capivara.dev/capivara/variables/internal/pack/expression"
)

// Place is the control plane or a pool, as one of its templates sees it. The zero value is the Cluster as a whole.
type Place struct {
	Overrides definition.Values
	// Version is the Kubernetes version of the machines. If it is empty, it is the Cluster's.
	Version string
	// Builtins is the place's own half of the variable builtin in JSON, and BuiltinsField its key there. It needs only
	// the fields in [Merger.Builtins].
	BuiltinsField, Builtins string
}

// Merger merges one Cluster's values with those of the packs. It merges and validates each distinct combination once.
type Merger struct {
	*Resolver
	// Builtins are the paths below builtin that the computed fields read.
	Builtins [][]string
	// Reserve, if set, is called with about the memory that each new value takes.
	Reserve func(bytes int) error
	// Err is the error of Reserve or of a context. Once it is set, every value is refused.
	Err error

	// own are the Cluster's values, or else the class's.
	own definition.Values
	// selected are the layers whose entries apply to the Cluster.
	selected layer.Set
	usage    func(name string) definition.Usage
	cluster  gjson.Result

	// enforcedVariables are the sorted names of those that have an enforced layer.
	enforcedVariables []string
	guardsOfLayer     map[*definition.Value]map[string][]guard

	merged  map[mergeKey]*merged
	skipped map[string]bool
}

// mergeKey is all that a merged value depends on within one Cluster.
type mergeKey struct {
	name     string
	override *definition.Value
	// inputs is empty unless a field is computed.
	inputs string
}

// merged is a variable's value at a place, which may be nil, with the layers that it was made of.
type merged struct {
	value *definition.Value
	stack []ranked
}

// ranked is one layer's value.
type ranked struct {
	*definition.Value
	kind SourceKind
	// entry is set if a pack gives the value.
	entry *layer.Layer
}

func (r ranked) isEnforced() bool { return r.entry != nil && r.entry.Enforce }

// NewMerger takes the result of [Resolver.Cluster], and the variable builtin in JSON. usage says which of the Cluster's
// templates read a variable, so that a pack's value is skipped if none can take it.
func (r *Resolver) NewMerger(own definition.Values, builtins []byte, usage func(name string) definition.Usage) *Merger {
	m := &Merger{
		Resolver: r, own: maps.Clone(own), selected: layer.Set{}, usage: usage, cluster: gjson.GetBytes(builtins, "cluster"),
		merged: map[mergeKey]*merged{}, skipped: map[string]bool{}, guardsOfLayer: map[*definition.Value]map[string][]guard{},
	}
	clusterLabels := m.labels()
	for name, layers := range r.settings.Layers {
		for _, l := range layers {
			if l.Selects(clusterLabels) {
				m.selected[name], m.Builtins = append(m.selected[name], l), append(m.Builtins, l.Reads.Builtins...)
			}
		}
		if slices.ContainsFunc(m.selected[name], func(l *layer.Layer) bool { return l.Enforce }) {
			m.enforcedVariables = append(m.enforcedVariables, name)
		}
	}
	slices.Sort(m.enforcedVariables)
	return m
}

func (m *Merger) labels() map[string]string {
	clusterLabels := map[string]string{}
	for key, value := range m.cluster.Get("metadata.labels").ForEach {
		clusterLabels[key.Str] = value.Str
	}
	return clusterLabels
}

// VariesByPlace reports whether a variable has a computed field that must be evaluated for each template.
func (m *Merger) VariesByPlace(d *definition.Definition) bool {
	return d.Scope != definition.ScopeCluster && m.isComputed(d.Name)
}

func (m *Merger) isComputed(name string) bool {
	return slices.ContainsFunc(m.selected[name], func(l *layer.Layer) bool { return len(l.Compute) > 0 })
}

// SkipUnread records that no template reads a variable for which [Merger.VariesByPlace] is true.
func (m *Merger) SkipUnread(name string) {
	for _, l := range m.selected[name] {
		m.skipped[fmt.Sprintf("%s (from %s) is skipped: no template of this Cluster takes it", name, l)] = true
	}
}

// Skipped returns a sentence for each value of a pack or the class that had no effect in the merges so far, in any order.
func (m *Merger) Skipped() []string { return slices.Collect(maps.Keys(m.skipped)) }

// InEffect returns a variable's value at a place, valid or not, or nil if it has none.
func (m *Merger) InEffect(ctx context.Context, name string, at Place) *definition.Value {
	resolved := m.resolve(ctx, name, at)
	if resolved.value == nil || len(resolved.value.Problems) > 0 {
		return resolved.value
	}
	if problems := m.bypasses(ctx, resolved, at); len(problems) > 0 {
		return &definition.Value{Definition: resolved.value.Definition, Origin: problems[0].Origin, Problems: problems}
	}
	return resolved.value
}

// Enforces reports whether any entry that selects the Cluster is enforced.
func (m *Merger) Enforces() bool { return len(m.enforcedVariables) > 0 }

func (m *Merger) resolve(ctx context.Context, name string, at Place) *merged {
	d := m.offerOf(name).Definition
	if d == nil && len(m.selected[name]) > 0 {
		d, _ = m.settings.Catalogue.Find(name)
	}
	if d == nil {
		return &merged{}
	}
	if d.Scope == definition.ScopeCluster {
		at = Place{}
	}
	key := mergeKey{name: name, override: at.Overrides[name]}
	if m.isComputed(name) {
		key.inputs = at.Version + " " + at.BuiltinsField + at.Builtins
		for _, input := range m.selected.Inputs(name) {
			key.inputs += fmt.Sprintf(" %p", at.Overrides[input])
		}
	}
	if m.merged[key] == nil {
		// It is stored first, so that this would end even if two variables were computed from each other.
		result := &merged{}
		m.merged[key] = result
		result.stack = m.stack(ctx, d, at)
		result.value = m.combine(ctx, d, result.stack)
		if len(result.stack) > 1 {
			m.account(ctx, result.value)
		}
	}
	return m.merged[key]
}

// stack returns a variable's layers at a place, the weakest first.
func (m *Merger) stack(ctx context.Context, d *definition.Definition, at Place) []ranked {
	if m.Err != nil {
		return []ranked{{Value: refused(d, d.Name, m.Err.Error())}}
	}
	var in expression.Input
	if m.isComputed(d.Name) {
		var invalid *definition.Value
		if in, invalid = m.inputOf(ctx, d, at); invalid != nil {
			return []ranked{{Value: invalid}}
		}
	}
	return m.rank(d, at, func(l *layer.Layer) *definition.Value {
		if m.Err != nil {
			return refused(d, d.Name, m.Err.Error())
		}
		v := l.Value(ctx, d, in)
		if len(l.Compute) > 0 {
			m.account(ctx, v)
		}
		return m.ifUsed(v)
	})
}

// account keeps a request with many pools from filling the memory with a large merged value for each.
func (m *Merger) account(ctx context.Context, v *definition.Value) {
	// A value is held as JSON, decoded, and in its Go type.
	const copies = 3
	m.Err = cmp.Or(m.Err, ctx.Err())
	if m.Err == nil && m.Reserve != nil {
		m.Err = m.Reserve(copies * len(v.JSON))
	}
}

// rank is the order of precedence. valueOf returns nil for a layer to leave out.
func (m *Merger) rank(d *definition.Definition, at Place, valueOf func(*layer.Layer) *definition.Value) []ranked {
	var weak, enforced []ranked
	for _, l := range m.selected[d.Name] {
		if v := valueOf(l); v != nil && l.Enforce {
			enforced = append(enforced, ranked{v, FromPack, l})
		} else if v != nil {
			weak = append(weak, ranked{v, FromPack, l})
		}
	}
	own, override := m.ownLayer(d.Name), at.Overrides[d.Name]
	// A default stands in only if nothing else gives a value.
	isReplaced := override != nil && !m.settings.MergeOverrides || own.kind == FromDefault && len(weak)+len(enforced) > 0
	if own.Value != nil && !isReplaced {
		weak = append(weak, own)
	}
	if override != nil {
		weak = append(weak, ranked{Value: override, kind: FromOverride})
	}
	return append(weak, enforced...)
}

func (m *Merger) ownLayer(name string) ranked {
	switch v := m.own[name]; {
	case v == nil || !v.FromSettings:
		return ranked{Value: v, kind: FromCluster}
	case m.offerOf(name).IsDefault:
		return ranked{Value: v, kind: FromDefault}
	default:
		return ranked{Value: v, kind: FromClass}
	}
}

// ifUsed returns nil for a pack's value of a built-in variable that no template can take.
func (m *Merger) ifUsed(v *definition.Value) *definition.Value {
	if len(v.Problems) > 0 {
		return v
	}
	used := v
	for _, problem := range v.Unused(v, m.usage(v.Name)) {
		m.skipped[problem.String()+" is skipped: it "+problem.Detail] = true
		if problem.Field == "" && !v.FromPack {
			used = nil
		}
	}
	return used
}

// inputOf returns what a variable's expressions read at a place, or else an invalid value that is among that.
func (m *Merger) inputOf(ctx context.Context, d *definition.Definition, at Place) (in expression.Input, invalid *definition.Value) {
	in = expression.Input{Vars: map[string]any{}, Builtin: map[string]any{}, Version: at.Version}
	if in.Version == "" {
		in.Version = m.cluster.Get("topology.version").Str
	}
	for field, raw := range map[string]string{"cluster": m.cluster.Raw, at.BuiltinsField: at.Builtins} {
		var decoded any
		if utiljson.Unmarshal([]byte(raw), &decoded) == nil {
			in.Builtin[field] = decoded
		}
	}
	for _, l := range m.selected[d.Name] {
		for _, name := range l.Reads.Variables {
			if name == d.Name {
				continue
			}
			if v := m.resolve(ctx, name, at).value; v != nil && len(v.Problems) > 0 {
				return in, v
			} else if v != nil {
				in.Vars[name] = v.Plain
			}
		}
	}
	in.Self = m.mergeStack(d, m.rank(d, at, func(l *layer.Layer) *definition.Value {
		if l.Fixed == nil {
			return nil
		}
		return &definition.Value{Plain: l.Fixed}
	}))
	if in.Self != nil {
		in.Vars[d.Name] = in.Self
	}
	return in, nil
}
