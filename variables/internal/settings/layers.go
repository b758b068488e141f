package settings

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/layer"
)

// IsLayered reports whether a variable's value may be merged from several, none of which has to be complete.
func (s *Settings) IsLayered(d *definition.Definition) bool {
	return len(s.Layers[d.Name]) > 0 || s.MergeOverrides && d.Scope != definition.ScopeCluster
}

// ParseValue validates a value from the class or a Cluster, as far as it can be judged before it is merged.
func (s *Settings) ParseValue(ctx context.Context, d *definition.Definition, label string, raw []byte) *definition.Value {
	if s.IsLayered(d) {
		return d.ParsePartial(ctx, d.OriginOf(label), raw)
	}
	return d.Parse(ctx, label, raw)
}

func (p *parser) parseOverrides(text string) error {
	text = strings.TrimSpace(text)
	p.MergeOverrides = text == "Merge"
	if !slices.Contains([]string{"", "Replace", "Merge"}, text) {
		return fmt.Errorf("must be Replace or Merge, and is %q", text)
	}
	return nil
}

// chooseLayers keeps the layers of the variables that the class offers, and of all node and control plane variables.
func (p *parser) chooseLayers(layers []*layer.Layer) {
	var kept []*layer.Layer
	for _, l := range layers {
		i := slices.IndexFunc(p.Catalogue, func(d *definition.Definition) bool { return d.Name == l.Variable })
		if i >= 0 && (p.offered[p.Catalogue[i]] || p.Catalogue[i].Scope == definition.ScopeNode || p.Catalogue[i].Scope == definition.ScopeControlPlane) {
			kept = append(kept, l)
		} else {
			p.IgnoredValues = append(p.IgnoredValues, fmt.Sprintf("%s (from %s)", l.Variable, l))
		}
	}
	p.Layers = layer.NewSet(kept)
}
