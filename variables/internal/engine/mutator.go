package engine

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/values"
)

// Mutator changes the templates that it matches.
type Mutator struct {
	// Name is set for a variable or a patch of a pack.
	Name    string
	Matches func(Target) bool
	// Reads lists the inputs that Mutate needs. It gets no others, so templates that agree on them can share a patch.
	Reads Reads
	// Mutate returns the problems of the values. It reports a fault of the template to the document.
	Mutate func(*document.Document, Input) []values.Problem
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
	*Surroundings
	// Values are those of Reads.Variables that are set, in the same order, with the overrides applied.
	Values []*values.Value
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
