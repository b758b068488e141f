package fleet

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"capivara.dev/capivara/internal/cli/kinds"
)

// Without returns the objects of the fleet that the other one lacks.
func (f *Fleet) Without(other *Fleet) *Fleet {
	return &Fleet{
		Clusters:        without(f.Clusters, other.Clusters),
		Classes:         without(f.Classes, other.Classes),
		Extensions:      without(f.Extensions, other.Extensions),
		Packs:           without(f.Packs, other.Packs),
		Policies:        without(f.Policies, other.Policies),
		Templates:       without(f.Templates, other.Templates),
		Secrets:         without(f.Secrets, other.Secrets),
		NamespaceLabels: without(f.NamespaceLabels, other.NamespaceLabels),
		Definitions:     without(f.Definitions, other.Definitions),
	}
}

func without[M ~map[K]V, K comparable, V any](all, other M) M {
	return only(all, func(key K) bool {
		_, found := other[key]
		return !found
	})
}

func only[M ~map[K]V, K comparable, V any](all M, keep func(K) bool) M {
	kept := maps.Clone(all)
	maps.DeleteFunc(kept, func(key K, _ V) bool { return !keep(key) })
	return kept
}

// PrunedBy returns what is deleted if the tree takes the fleet's place: the objects that the tree lacks, and those in
// a Namespace that it lacks.
func (f *Fleet) PrunedBy(tree *Fleet) *Fleet {
	deleted := f.Without(tree)
	goesWithNamespace := func(key types.NamespacedName) bool {
		_, found := deleted.NamespaceLabels[key.Namespace]
		return found
	}
	maps.Copy(deleted.Clusters, only(f.Clusters, goesWithNamespace))
	maps.Copy(deleted.Classes, only(f.Classes, goesWithNamespace))
	maps.Copy(deleted.Secrets, only(f.Secrets, goesWithNamespace))
	maps.Copy(deleted.Templates, only(f.Templates, func(key TemplateKey) bool { return goesWithNamespace(key.NamespacedName) }))
	return deleted
}

// LooksLikeWholeTree reports whether the fleet seems meant to replace the other, and not to hold only what was edited.
// That is so if it repeats a Cluster unchanged, if it has both Clusters and classes, or if it changes nothing at all.
func (f *Fleet) LooksLikeWholeTree(before *Fleet) bool {
	sameClusters := countSame(f.Clusters, before.Clusters)
	if len(f.Clusters) > 0 {
		return sameClusters > 0 || len(f.Classes) > 0
	}
	for key, template := range f.Templates {
		if old := before.Templates[key]; old == nil || !equality.Semantic.DeepEqual(old.Unstructured, template.Unstructured) {
			return false
		}
	}
	same := countSame(f.Classes, before.Classes) + countSame(f.Extensions, before.Extensions) + countSame(f.Packs, before.Packs) + countSame(f.Policies, before.Policies)
	return len(f.Classes) > 0 && same == len(f.Classes)+len(f.Extensions)+len(f.Packs)+len(f.Policies)
}

func countSame[T any](entries, others map[types.NamespacedName]*Entry[T]) int {
	same := 0
	for key, entry := range entries {
		if other := others[key]; other != nil && equality.Semantic.DeepEqual(entry.Value, other.Value) {
			same++
		}
	}
	return same
}

// Name identifies an object.
type Name struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (n Name) String() string { return n.Kind + " " + strings.TrimPrefix(n.Namespace+"/"+n.Name, "/") }

// Names lists the fleet's objects by kind, namespace and name, with the Clusters first.
func (f *Fleet) Names() []Name {
	others := slices.Concat(namesOf(kinds.ClusterClass.Kind, f.Classes), namesOf(kinds.ExtensionConfig.Kind, f.Extensions),
		namesOf(kinds.VariablePack.Kind, f.Packs), namesOf(kinds.RolloutPolicy.Kind, f.Policies), namesOf(secretKind.Kind, f.Secrets))
	for key := range f.Templates {
		others = append(others, Name{key.Kind, key.Namespace, key.Name})
	}
	for name := range f.NamespaceLabels {
		others = append(others, Name{Kind: kinds.Namespace.Kind, Name: name})
	}
	for name := range f.Definitions.ByName() {
		others = append(others, Name{Kind: kinds.Definition.Kind, Name: name})
	}
	slices.SortFunc(others, func(a, b Name) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return append(namesOf(kinds.Cluster.Kind, f.Clusters), others...)
}

func namesOf[V any](kind string, entries map[types.NamespacedName]V) []Name {
	var names []Name
	for _, key := range Sorted(entries) {
		names = append(names, Name{kind, key.Namespace, key.Name})
	}
	return names
}
