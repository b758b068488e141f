package resolve

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/layer"
	"capivara.dev/capivara/variables/internal/merge"
)

func (m *Merger) mergeStack(d *definition.Definition, stack []ranked) any {
	layers := make([]merge.Layer, len(stack))
	for i, r := range stack {
		layers[i] = merge.Layer{Value: r.Plain, Enforced: r.isEnforced(), Position: slices.Index(m.selected[d.Name], r.entry) + 1}
	}
	return d.Merge.Stack(layers)
}

// combine merges the layers, and validates the result as a whole.
func (m *Merger) combine(ctx context.Context, d *definition.Definition, stack []ranked) *definition.Value {
	offer := m.offerOf(d.Name)
	var problems []definition.Problem
	for _, r := range stack {
		problems = append(problems, r.Problems...)
	}
	if len(problems) == 0 {
		problems = m.contradictions(d, stack)
	}
	switch {
	case len(problems) > 0:
		return &definition.Value{Definition: d, Origin: problems[0].Origin, Problems: problems}
	case len(stack) == 0 && offer.Definition != nil && offer.Required:
		return refused(d, offer.NameOnCluster, requiredMessage)
	case len(stack) == 0:
		return nil
	case len(stack) == 1 && !m.settings.IsLayered(d):
		return stack[0].Value
	case len(stack) == 1:
		return m.withEnforcedFields(d.ParseAt(ctx, stack[0].Origin, stack[0].JSON), stack)
	}
	origin := d.OriginOf(m.NameOnCluster(d))
	sources := make([]string, len(stack))
	for i, r := range stack {
		sources[i], origin.HasPackLayer = r.source().String(), origin.HasPackLayer || r.entry != nil
	}
	origin.From = "merged from " + strings.Join(sources, ", ")
	origin.OwnFields = ownFields(d, stack)
	return m.withEnforcedFields(d.ParseAt(ctx, origin, merge.Encode(m.mergeStack(d, stack))), stack)
}

func ownFields(d *definition.Definition, stack []ranked) string {
	var names strings.Builder
	for _, r := range stack {
		if r.entry != nil {
			continue
		}
		for _, f := range d.Merge.Split(r.Plain) {
			names.WriteString(f.Name + "\n")
		}
	}
	return names.String()
}

// withEnforcedFields marks what is enforced of a pack's variable, since another one may write to the same field of a template.
func (m *Merger) withEnforcedFields(v *definition.Value, stack []ranked) *definition.Value {
	for _, r := range stack {
		if !v.FromPack || !r.isEnforced() {
			continue
		}
		origin, by := v.OriginOf(m.NameOnCluster(v.Definition)), r.entry.String()
		for _, f := range v.Merge.Split(r.Plain) {
			origin.Field = f.Name
			if f.IsItem() {
				origin.Field = f.Name[:strings.LastIndex(f.Name, "[")]
			}
			v.Enforced = append(v.Enforced, definition.Enforced{Field: f, Origin: origin, By: by})
		}
	}
	return v
}

// contradictions compares each enforced layer with the Cluster's layers and the earlier enforced ones.
func (m *Merger) contradictions(d *definition.Definition, stack []ranked) []definition.Problem {
	var problems []definition.Problem
	for i, enforced := range stack {
		if !enforced.isEnforced() {
			continue
		}
		for _, r := range stack[:i] {
			if r.kind == FromPack && !r.isEnforced() {
				continue
			}
			for _, f := range d.Merge.Conflicts(r.Plain, enforced.Plain) {
				origin := r.Origin
				origin.Field = f.Name
				switch {
				case r.isEnforced():
					problems = append(problems, definition.Problem{
						Origin: origin, Detail: fmt.Sprintf("is enforced with another value by %s; give the two entries selectors that exclude each other", enforced.entry),
					})
				case merge.IsOptOut(f.Value):
				case r.kind == FromClass:
					m.skipped[fmt.Sprintf("%s is skipped: %s enforces another value", origin, enforced.entry)] = true
				default:
					problems = append(problems, definition.Problem{Origin: origin, Detail: enforcedMessage(enforced.entry)})
				}
			}
		}
	}
	return problems
}

// enforcedMessage follows a field's name, at admission and in the hook alike.
func enforcedMessage(l *layer.Layer) string {
	return "is enforced by " + l.String() + "; remove it from the Cluster, or give it the same value"
}
