package engine

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/document"
)

// Mutator changes the templates that it matches.
type Mutator struct {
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
	// Variables are names without a prefix.
	Variables         []string
	KubernetesVersion bool
}

// Input is all that a mutator knows besides the template.
type Input struct {
	Target
	// Values are those of Reads.Variables that are set, in the same order, with the overrides applied.
	Values []*definition.Value
	// KubernetesVersion is as in [Template], and empty unless Reads asks for it.
	KubernetesVersion string
	Network           runtimehooksv1.ClusterNetworkBuiltins
}

// Selection is the mutators that match one target, and all that they read.
type Selection struct {
	Target
	Reads
	mutators []Mutator
}

// Select returns the mutators that match a target, in their order.
func Select(mutators []Mutator, target Target) *Selection {
	s := &Selection{Target: target}
	for _, m := range mutators {
		if m.Matches(target) {
			s.mutators = append(s.mutators, m)
			s.Variables = append(s.Variables, m.Reads.Variables...)
			s.KubernetesVersion = s.KubernetesVersion || m.Reads.KubernetesVersion
		}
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
