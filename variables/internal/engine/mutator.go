package engine

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/document"
)

// Mutator changes the templates that it matches.
type Mutator struct {
	// Name is set for a variable or a patch of a pack.
	Name    string
	Matches func(Target) bool
	// Reads lists the inputs that Mutate needs. It gets no others, so templates that agree on them can share a patch.
	Reads Reads
	// Mutate returns the problems of the values. It reports a fault of the template to the document.
	Mutate func(*document.Document, Input) []definition.Problem
}

// Target is what a mutator selects templates by. A pool's name and size are not part of it.
type Target struct {
	schema.GroupVersionKind
	Role Role
	// Machine is as in [Template].
	Machine     bool
	WorkerClass string
	// Skipped is true if WorkerClass is in the setting skipWorkerClasses.
	Skipped bool
}

// Reads names the inputs that can differ between two templates of one Cluster.
type Reads struct {
	// Variables are names without a prefix. One with dots, such as network.tags, says which field of the variable has
	// an effect here. The mutator still gets the whole value.
	Variables []string
	// Builtins are paths below Cluster API's variable builtin. The empty path stands for all of it.
	Builtins          [][]string
	KubernetesVersion bool
	// WholeSpec gives the document all of the template's spec. Without it, there is only spec.template.spec.
	WholeSpec bool
}

// Input is all that a mutator knows besides the template.
type Input struct {
	Target
	Surroundings
	// Values are those of Reads.Variables that are set, in the same order, with the overrides applied.
	Values []*definition.Value
	// KubernetesVersion is as in [Template], and empty unless Reads asks for it.
	KubernetesVersion string
	Network           runtimehooksv1.ClusterNetworkBuiltins
	// Builtins has the parts of builtin that Reads asks for, decoded.
	Builtins map[string]any
	// Enforcement and Writes are shared by the mutators of one template.
	Enforcement *Enforcement
	Writes      *Writes
	// Context ends when the caller leaves.
	Context context.Context
}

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

// Select returns the mutators that match a target, in their order.
func Select(mutators []Mutator, target Target) *Selection {
	s := &Selection{Target: target}
	for _, m := range mutators {
		if m.Matches(target) {
			s.mutators = append(s.mutators, m)
			s.fields, s.Builtins = append(s.fields, m.Reads.Variables...), append(s.Builtins, m.Reads.Builtins...)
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
