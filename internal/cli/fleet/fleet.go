// Package fleet sorts objects into what Cluster API's topology code reads: Clusters, their classes, the classes'
// templates and the ExtensionConfigs. It finds what is malformed, duplicated or missing, and applies changes to a fleet.
package fleet

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/manifest"
)

// Fleet is one side of a comparison. Nothing in it is written to after it has been loaded.
type Fleet struct {
	Clusters   map[types.NamespacedName]*Entry[*clusterv1.Cluster]
	Classes    map[types.NamespacedName]*Entry[*clusterv1.ClusterClass]
	Extensions map[types.NamespacedName]*Entry[*runtimev1.ExtensionConfig]
	Packs      map[types.NamespacedName]*Entry[*v1alpha1.VariablePack]
	Policies   map[types.NamespacedName]*Entry[*v1alpha1.RolloutPolicy]
	Templates  map[TemplateKey]*Template
	// Revisions are Capivara's own records, so no change applies or deletes them.
	Revisions map[types.NamespacedName]*Entry[*v1alpha1.SettingsRevision]
	// Secrets come only from files.
	Secrets map[types.NamespacedName]*Secret
	// NamespaceLabels are for ExtensionConfigs' selectors, and hold the Namespaces that were given or could be read.
	NamespaceLabels map[string]map[string]string
	Definitions     kinds.Definitions
	// UninstalledCRDs has the names of the CRDs that a pack needs and the management cluster does not have.
	UninstalledCRDs map[string]bool
	// Managers has the managed fields of live objects, except Clusters, which keep their own.
	Managers map[Name][]metav1.ManagedFieldsEntry
	// Live is set when a management cluster was read, so that an ExtensionConfig that is not here does not exist.
	Live bool
	// Forbidden has the live objects that were left out because the user may not read them.
	Forbidden map[Name]bool

	// rolloutStates has the annotation of a rollout for each Cluster that had it.
	rolloutStates map[types.NamespacedName]string
}

// Entry is an object in its hub version. Origin has only its type, name and place, for messages.
type Entry[T any] struct {
	Origin manifest.Object
	// Value is nil if the object is malformed, which loading has reported.
	Value T
	// EmptyFields are those that a server would refuse, and that Value no longer shows.
	EmptyFields []error
	// Refusal says why a server would refuse a RolloutPolicy from a file.
	Refusal error
}

// NewEmptyFields returns the empty fields that the old entry, which may be nil, does not have.
func (e *Entry[T]) NewEmptyFields(old *Entry[T]) []error {
	if old == nil {
		return e.EmptyFields
	}
	return kinds.NewErrors(e.EmptyFields, old.EmptyFields)
}

// TemplateKey identifies a template in whichever API version it is written.
type TemplateKey struct {
	schema.GroupKind
	types.NamespacedName
}

// Template is an object that a class may refer to.
type Template struct {
	manifest.Object
	// Problems count only if a class does refer to it.
	Problems []error
	// Created is set for a live template. Edited is set too if its spec has changed since, to the last time that is recorded.
	Created, Edited metav1.Time
}

// New returns an empty fleet.
func New() *Fleet {
	return &Fleet{
		Clusters:        map[types.NamespacedName]*Entry[*clusterv1.Cluster]{},
		Classes:         map[types.NamespacedName]*Entry[*clusterv1.ClusterClass]{},
		Extensions:      map[types.NamespacedName]*Entry[*runtimev1.ExtensionConfig]{},
		Packs:           map[types.NamespacedName]*Entry[*v1alpha1.VariablePack]{},
		Policies:        map[types.NamespacedName]*Entry[*v1alpha1.RolloutPolicy]{},
		Revisions:       map[types.NamespacedName]*Entry[*v1alpha1.SettingsRevision]{},
		UninstalledCRDs: map[string]bool{},
		Templates:       map[TemplateKey]*Template{},
		Secrets:         map[types.NamespacedName]*Secret{},
		NamespaceLabels: map[string]map[string]string{},
		Definitions:     kinds.Definitions{},
		Managers:        map[Name][]metav1.ManagedFieldsEntry{},
		Forbidden:       map[Name]bool{},
		rolloutStates:   map[types.NamespacedName]string{},
	}
}

// With returns the fleet as it is once the changes are applied. Objects that are not among the changes stay.
func (f *Fleet) With(changes *Fleet) *Fleet {
	return &Fleet{
		Clusters:        overlay(f.Clusters, changes.Clusters),
		Classes:         overlay(f.Classes, changes.Classes),
		Extensions:      overlay(f.Extensions, changes.Extensions),
		Packs:           overlay(f.Packs, changes.Packs),
		Policies:        overlay(f.Policies, changes.Policies),
		UninstalledCRDs: f.UninstalledCRDs,
		Templates:       overlay(f.Templates, changes.Templates),
		Secrets:         overlay(f.Secrets, changes.Secrets),
		NamespaceLabels: overlay(f.NamespaceLabels, changes.NamespaceLabels),
		Definitions:     overlay(f.Definitions, changes.Definitions),
		Live:            f.Live,
	}
}

func overlay[M ~map[K]V, K comparable, V any](below, above M) M {
	merged := maps.Clone(below)
	maps.Copy(merged, above)
	return merged
}

// Empty reports whether the fleet holds nothing that could change a Cluster.
func (f *Fleet) Empty() bool { return len(f.Clusters) == 0 && !f.HasShared() }

// HasShared reports whether the fleet holds anything that several Clusters may depend on.
func (f *Fleet) HasShared() bool {
	return len(f.Classes)+len(f.Extensions)+len(f.Packs)+len(f.Policies)+len(f.Templates)+len(f.Definitions) > 0
}

// Sorted returns the keys by namespace and name.
func Sorted[V any](entries map[types.NamespacedName]V) []types.NamespacedName {
	return slices.SortedFunc(maps.Keys(entries), func(a, b types.NamespacedName) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}
