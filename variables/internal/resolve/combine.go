package resolve

import (
	"fmt"
	"strings"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/layer"
	"capivara.dev/capivara/variables/internal/merge"
)

func mergeStack(d *definition.Definition, stack []ranked) (plain any) {
	for _, r := range stack {
		if r.isEnforced() {
			plain = d.Merge.Enforce(plain, r.Plain)
		} else {
			plain = d.Merge.Over(plain, r.Plain)
		}
	}
	return plain
}

// combine merges the layers, and validates the result as a whole.
func (m *Merger) combine(d *definition.Definition, stack []ranked) *definition.Value {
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
		return d.ParseAt(stack[0].Origin, stack[0].JSON)
	}
	origin := d.OriginOf(m.NameOnCluster(d))
	sources := make([]string, len(stack))
	for i, r := range stack {
		sources[i] = r.source().String()
	}
	origin.From = "merged from " + strings.Join(sources, ", ")
	return d.ParseAt(origin, merge.Encode(mergeStack(d, stack)))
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
