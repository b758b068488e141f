package pack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/values"
)

// addValues adds a value for each variable that an entry of values sets or computes.
func (p *Pack) addValues(entry v1alpha1.ValuesEntry) []error {
	switch {
	case !fieldpath.IsPlain(entry.Name):
		return []error{errors.New("the name must be made of letters, digits, hyphens and underscores")}
	case slices.ContainsFunc(p.Values, func(v *values.PackValue) bool { return v.Entry == entry.Name }):
		return []error{errors.New("is defined twice")}
	case len(entry.Set)+len(entry.Compute) == 0:
		return []error{errors.New("needs set or compute")}
	}
	specs := map[string]*values.PackValueSpec{}
	specOf := func(variable string) *values.PackValueSpec {
		if specs[variable] == nil {
			specs[variable] = &values.PackValueSpec{Pack: p.Name, Entry: entry.Name, Variable: variable, Enforce: entry.Enforce, Selector: entry.ClusterSelector}
		}
		return specs[variable]
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(entry.Set)) {
		if !fieldpath.IsPlain(name) {
			errs = append(errs, fmt.Errorf("set: %q is not the name of a variable; write a field inside its variable, as in kubelet: {maxPods: 200}", name))
			continue
		}
		specOf(name).Set = jsonvalue.Encode(entry.Set[name])
	}
	for _, text := range slices.Sorted(maps.Keys(entry.Compute)) {
		path, err := fieldpath.Parse(text)
		if path.HasItem() {
			err = errors.New("must lead through objects only; compute the list, which is then merged like any other")
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("compute: %q %w", text, err))
			continue
		}
		spec := specOf(path[0].Key)
		spec.Compute = append(spec.Compute, values.Computed{Keys: path[1:].Keys(), Expression: string(entry.Compute[text])})
	}
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		compiled, err := values.CompilePackValue(*specs[name])
		p.Values = append(p.Values, compiled)
		errs = append(errs, err)
	}
	return errs
}

// CheckValues returns an [*Error] with what check finds in the pack's values, or the error of ctx.
func (p *Pack) CheckValues(ctx context.Context, check func(*values.PackValue) []error) error {
	var found problems
	for _, v := range p.Values {
		found.add("values "+v.Entry, errors.Join(check(v)...))
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return found.err(p.Name)
}

// mergeRules replaces each list of a variable, unless its entry has append. It reads no schema, so that a merged value
// cannot depend on a CRD.
func (n *node) mergeRules() *values.MergeRules {
	rules := &values.MergeRules{Append: n.entry != nil && n.entry.Append, Fields: map[string]*values.MergeRules{}}
	for _, child := range n.children {
		rules.Fields[child.name] = child.mergeRules()
	}
	return rules
}
