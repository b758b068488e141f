package pack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/variables/internal/layer"
	"capivara.dev/capivara/variables/internal/merge"
)

// addValues adds a layer for each variable that an entry of values sets or computes.
func (p *Pack) addValues(entry v1alpha1.ValuesEntry) []error {
	switch {
	case !validName.MatchString(entry.Name):
		return []error{errors.New("the name must be made of letters, digits, hyphens and underscores")}
	case slices.ContainsFunc(p.Layers, func(l *layer.Layer) bool { return l.Entry == entry.Name }):
		return []error{errors.New("is defined twice")}
	case len(entry.Set)+len(entry.Compute) == 0:
		return []error{errors.New("needs set or compute")}
	}
	specs := map[string]*layer.Spec{}
	specOf := func(variable string) *layer.Spec {
		if specs[variable] == nil {
			specs[variable] = &layer.Spec{Pack: p.Name, Entry: entry.Name, Variable: variable, Enforce: entry.Enforce, Selector: entry.ClusterSelector}
		}
		return specs[variable]
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(entry.Set)) {
		if !validName.MatchString(name) {
			errs = append(errs, fmt.Errorf("set: %q is not the name of a variable; write a field inside its variable, as in kubelet: {maxPods: 200}", name))
			continue
		}
		specOf(name).Set = merge.Encode(entry.Set[name])
	}
	for _, text := range slices.Sorted(maps.Keys(entry.Compute)) {
		keys, err := parseKeys(text)
		if err != nil {
			errs = append(errs, fmt.Errorf("compute: %q %w", text, err))
			continue
		}
		spec := specOf(keys[0])
		spec.Compute = append(spec.Compute, layer.Computed{Keys: keys[1:], Expression: string(entry.Compute[text])})
	}
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		compiled, err := layer.Compile(*specs[name])
		p.Layers, errs = append(p.Layers, compiled), append(errs, err)
	}
	return errs
}

func parseKeys(text string) ([]string, error) {
	parsed, err := parsePath(text)
	if err != nil {
		return nil, err
	}
	keys := make([]string, len(parsed))
	for i, s := range parsed {
		if s.isIndex {
			return nil, errors.New("must lead through objects only; compute the list, which is then merged like any other")
		}
		keys[i] = s.key
	}
	return keys, nil
}

// CheckLayers returns an [*Error] with what check finds in the pack's layers, or the error of ctx.
func (p *Pack) CheckLayers(ctx context.Context, check func(*layer.Layer) []error) error {
	var found problems
	for _, l := range p.Layers {
		found.add("values "+l.Entry, errors.Join(check(l)...))
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return found.err(p.Name)
}

// mergeRules replaces each list of a variable, unless its entry has append. It reads no schema, so that a merged value
// cannot depend on a CRD.
func (n *node) mergeRules() *merge.Rules {
	rules := &merge.Rules{Append: n.entry != nil && n.entry.Append, Fields: map[string]*merge.Rules{}}
	for _, child := range n.children {
		rules.Fields[child.name] = child.mergeRules()
	}
	return rules
}
