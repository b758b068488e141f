package values

import (
	"cmp"
	"fmt"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/pack/expression"
)

// layer is one of the values that are merged at a place.
type layer struct {
	*Value
	kind SourceKind
	// entry is set if a pack gives the value. position then counts the variable's entries from 1, enforced or not.
	entry    *PackValue
	position int
}

func (l layer) isEnforced() bool { return l.entry != nil && l.entry.Enforce }

// layersAt returns a variable's layers at a place, the weakest first.
func (r *Resolver) layersAt(d *Definition, at Place) []layer {
	if r.Err != nil {
		return []layer{{Value: d.refused(d.originOf(d.Name), r.Err.Error())}}
	}
	var in expression.Input
	if r.isComputed(d.Name) {
		var invalid *Value
		if in, invalid = r.inputOf(d, at); invalid != nil {
			return []layer{{Value: invalid}}
		}
	}
	return r.rank(d, at, func(p *PackValue) *Value {
		if r.Err != nil {
			return d.refused(d.originOf(d.Name), r.Err.Error())
		}
		v := p.value(r.ctx, d, in)
		if len(p.Compute) > 0 {
			r.account(v)
		}
		if !r.isUsed(v) {
			return nil
		}
		return v
	})
}

// rank puts the layers in the order that the package's comment gives. valueOf returns nil for an entry to leave out.
func (r *Resolver) rank(d *Definition, at Place, valueOf func(*PackValue) *Value) []layer {
	var weak, enforced []layer
	for i, p := range r.selected[d.Name] {
		l := layer{Value: valueOf(p), kind: FromPack, entry: p, position: i + 1}
		if l.Value != nil && p.Enforce {
			enforced = append(enforced, l)
		} else if l.Value != nil {
			weak = append(weak, l)
		}
	}
	own := r.own[d.Name]
	override := at.Overrides[d.Name]
	// A default stands in only if nothing else gives a value.
	isReplaced := override != nil && !r.class.MergeOverrides || own.kind == FromDefault && len(weak)+len(enforced) > 0
	if own.Value != nil && !isReplaced {
		weak = append(weak, own)
	}
	if override != nil {
		weak = append(weak, layer{Value: override, kind: FromOverride})
	}
	return append(weak, enforced...)
}

// inputOf returns what a variable's expressions read at a place, or else an invalid value that is among that.
func (r *Resolver) inputOf(d *Definition, at Place) (in expression.Input, invalid *Value) {
	in = expression.Input{Vars: map[string]any{}, Builtin: map[string]any{}, Version: cmp.Or(at.Version, r.builtin.Get("topology.version").Str)}
	for field, raw := range map[string]string{"cluster": r.builtin.Raw, at.BuiltinsField: at.Builtins} {
		var decoded any
		if utiljson.Unmarshal([]byte(raw), &decoded) == nil {
			in.Builtin[field] = decoded
		}
	}
	for _, p := range r.selected[d.Name] {
		for _, name := range p.Reads.Variables {
			if name == d.Name {
				continue
			}
			if v := r.resolve(name, at).value; v != nil && len(v.Problems) > 0 {
				return in, v
			} else if v != nil {
				in.Vars[name] = v.Plain
			}
		}
	}
	in.Self = d.Merge.mergeLayers(r.rank(d, at, func(p *PackValue) *Value {
		if p.fixed == nil {
			return nil
		}
		return &Value{Plain: p.fixed}
	}))
	if in.Self != nil {
		in.Vars[d.Name] = in.Self
	}
	return in, nil
}

// combine merges the layers, and validates the result as a whole.
func (r *Resolver) combine(d *Definition, layers []layer) *Value {
	var problems []Problem
	for _, l := range layers {
		problems = append(problems, l.Problems...)
	}
	if len(problems) == 0 {
		problems = r.contradictions(d, layers)
	}
	origin := d.originOf(r.class.NameOnCluster(d))
	var v *Value
	switch {
	case len(problems) > 0:
		return &Value{Definition: d, Origin: problems[0].Origin, Problems: problems}
	case len(layers) == 0 && d.Required && r.class.Offer(d.Name).Definition != nil:
		return d.refused(origin, requiredMessage)
	case len(layers) == 0:
		return nil
	case len(layers) == 1 && !r.class.IsLayered(d):
		// It was validated as a whole already.
		return layers[0].Value
	case len(layers) == 1:
		v = d.parse(r.ctx, layers[0].Origin, layers[0].JSON, whole)
	default:
		v = d.parse(r.ctx, mergedOrigin(origin, layers), jsonvalue.Encode(d.Merge.mergeLayers(layers)), whole)
	}
	if d.FromPack {
		v.Enforced = enforcedFields(origin, layers)
	}
	return v
}

// mergedOrigin adds the layers to the origin of a value that was merged from them.
func mergedOrigin(origin Origin, layers []layer) Origin {
	var sources []string
	var ownFields strings.Builder
	for _, l := range layers {
		sources = append(sources, l.source().String())
		if l.entry != nil {
			origin.HasPackLayer = true
			continue
		}
		for _, f := range l.Merge.Split(l.Plain) {
			ownFields.WriteString(f.Name + "\n")
		}
	}
	origin.From = "merged from " + strings.Join(sources, ", ")
	origin.OwnFields = ownFields.String()
	return origin
}

// enforcedFields is for a pack's variable, since another one may write to the same field of a template.
func enforcedFields(origin Origin, layers []layer) []Enforced {
	var fields []Enforced
	for _, l := range layers {
		if !l.isEnforced() {
			continue
		}
		by := l.entry.String()
		for _, f := range l.Merge.Split(l.Plain) {
			fields = append(fields, Enforced{Field: f, Origin: origin.WithField(f.KeyPath().Suffix()), By: by})
		}
	}
	return fields
}

// contradictions compares each enforced layer with the Cluster's layers and the earlier enforced ones.
func (r *Resolver) contradictions(d *Definition, layers []layer) []Problem {
	var problems []Problem
	for i, enforced := range layers {
		if !enforced.isEnforced() {
			continue
		}
		for _, l := range layers[:i] {
			if l.kind == FromPack && !l.isEnforced() {
				continue
			}
			for _, f := range d.Merge.Conflicts(l.Plain, enforced.Plain) {
				origin := l.Origin.WithField(f.Name)
				switch {
				case l.isEnforced():
					problems = append(problems, Problem{
						Origin: origin, Detail: fmt.Sprintf("is enforced with another value by %s; give the two entries selectors that exclude each other", enforced.entry),
					})
				case isOptOut(f.Value):
				case l.kind == FromClass:
					r.skipped.Insert(fmt.Sprintf("%s is skipped: %s enforces another value", origin, enforced.entry))
				default:
					problems = append(problems, Problem{Origin: origin, Detail: enforcedMessage(enforced.entry)})
				}
			}
		}
	}
	return problems
}

// enforcedMessage follows a field's name, at admission and in the hook alike.
func enforcedMessage(p *PackValue) string {
	return "is enforced by " + p.String() + "; remove it from the Cluster, or give it the same value"
}
