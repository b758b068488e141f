package engine

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"capivara.dev/capivara/variables/internal/values"
)

// Selection is the mutators that match one target, and all that they read.
type Selection struct {
	Target
	Reads
	mutators []Mutator
	// firstTemplate is the JSON of the first template with this target.
	firstTemplate []byte
	// fields are the mutators' Reads.Variables as they gave them. The Variables of a Selection have no dots.
	fields []string
	// onlyInputs are those of Variables that no mutator reads, and that others are computed from.
	onlyInputs []string
}

// selectMutators makes an item of each template. Those with the same target share a selection.
func (r *run) selectMutators() {
	selections := map[Target]*Selection{}
	r.items = make([]item, len(r.Templates))
	for i := range r.Templates {
		if r.ctx.Err() != nil {
			return
		}
		t := &r.Templates[i]
		target := Target{
			GroupVersionKind: schema.FromAPIVersionAndKind(gjson.GetBytes(t.Object, "apiVersion").Str, gjson.GetBytes(t.Object, "kind").Str),
			Role:             t.Role, Machine: t.Machine, WorkerClass: t.WorkerClass,
			Skipped: t.Role.IsPool() && slices.Contains(r.settings.SkipWorkerClasses, t.WorkerClass),
		}
		selection := selections[target]
		if selection == nil {
			selection = Select(r.mutators, target)
			selection.firstTemplate = t.Object
			selection.addComputedFrom(&r.settings.Class)
			selections[target] = selection
			r.selections = append(r.selections, selection)
		}
		r.items[i] = item{Template: t, selection: selection}
	}
}

// Select returns the mutators that match a target, in their order.
func Select(mutators []Mutator, target Target) *Selection {
	s := &Selection{Target: target}
	for _, m := range mutators {
		if m.Matches(target) {
			s.mutators = append(s.mutators, m)
			s.fields = append(s.fields, m.Reads.Variables...)
			s.Builtins = append(s.Builtins, m.Reads.Builtins...)
			s.WholeSpec = s.WholeSpec || m.Reads.WholeSpec
			s.KubernetesVersion = s.KubernetesVersion || m.Reads.KubernetesVersion
		}
	}
	for _, field := range s.fields {
		s.Variables = append(s.Variables, variableOf(field))
	}
	slices.Sort(s.Variables)
	s.Variables = slices.Compact(s.Variables)
	return s
}

// addComputedFrom adds the packs' variables that those of the selection are computed from, since they have an effect too.
func (s *Selection) addComputedFrom(class *values.Class) {
	var inputs []string
	for _, d := range class.Catalogue {
		if len(class.PackValues[d.Name]) > 0 && (s.ReadsVariable(d.Name) || d.Scope == values.ScopeCluster && s.Role == RoleInfrastructure) {
			inputs = append(inputs, class.PackValues.Inputs(d.Name)...)
		}
	}
	if len(inputs) > 0 {
		inputs = class.Catalogue.Names(func(d *values.Definition) bool { return d.FromPack && slices.Contains(inputs, d.Name) })
		s.onlyInputs = slices.DeleteFunc(slices.Clone(inputs), s.ReadsVariable)
		s.fields = append(s.fields, inputs...)
		s.Variables = slices.Sorted(slices.Values(append(s.Variables, s.onlyInputs...)))
	}
}

// ReadsVariable reports whether any of the mutators reads a variable.
func (s *Selection) ReadsVariable(name string) bool {
	_, found := slices.BinarySearch(s.Variables, name)
	return found
}

// readsField reports whether any of the mutators reads a field of a variable, or something that holds it.
func (s *Selection) readsField(path string) bool {
	return slices.ContainsFunc(s.fields, func(field string) bool {
		rest, below := strings.CutPrefix(path, field)
		return below && (rest == "" || rest[0] == '.')
	})
}

func variableOf(field string) string {
	name, _, _ := strings.Cut(field, ".")
	return name
}

// usageIn says how the mutators of some templates read a variable.
func usageIn(selections []*Selection, name string) values.Usage {
	usage := values.Usage{Templates: templatesOf(selections), Reads: func(path string) bool {
		return slices.ContainsFunc(selections, func(s *Selection) bool { return s.readsField(path) })
	}}
	for _, s := range selections {
		if s.ReadsVariable(name) {
			usage.Read = true
			usage.ReadForControlPlane = usage.ReadForControlPlane || s.Role == RoleControlPlane
		}
	}
	return usage
}

func templatesOf(selections []*Selection) [][]byte {
	templates := make([][]byte, len(selections))
	for i, s := range selections {
		templates[i] = s.firstTemplate
	}
	return templates
}
