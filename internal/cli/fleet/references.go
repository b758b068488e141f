package fleet

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/manifest"
)

// Reference is a class's pointer to a template.
type Reference struct {
	TemplateKey
	Version string
	// Field is where the class has it, by the names of v1beta2.
	Field string
}

// ReferenceTo resolves a reference of the class.
func ReferenceTo(class *clusterv1.ClusterClass, ref clusterv1.ClusterClassTemplateReference) Reference {
	gvk := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	name := types.NamespacedName{Namespace: class.Namespace, Name: ref.Name}
	return Reference{TemplateKey: TemplateKey{gvk.GroupKind(), name}, Version: gvk.Version}
}

// References lists the templates of a class, each once.
func References(class *clusterv1.ClusterClass) []Reference {
	var references []Reference
	add := func(field string, ref clusterv1.ClusterClassTemplateReference) {
		reference := ReferenceTo(class, ref)
		same := func(other Reference) bool {
			return other.TemplateKey == reference.TemplateKey && other.Version == reference.Version
		}
		if ref.IsDefined() && !slices.ContainsFunc(references, same) {
			reference.Field = field
			references = append(references, reference)
		}
	}
	add("spec.infrastructure", class.Spec.Infrastructure.TemplateRef)
	add("spec.controlPlane", class.Spec.ControlPlane.TemplateRef)
	add("spec.controlPlane.machineInfrastructure", class.Spec.ControlPlane.MachineInfrastructure.TemplateRef)
	for _, pool := range class.Spec.Workers.MachineDeployments {
		add("spec.workers.machineDeployments["+pool.Class+"].bootstrap", pool.Bootstrap.TemplateRef)
		add("spec.workers.machineDeployments["+pool.Class+"].infrastructure", pool.Infrastructure.TemplateRef)
	}
	for _, pool := range class.Spec.Workers.MachinePools {
		add("spec.workers.machinePools["+pool.Class+"].bootstrap", pool.Bootstrap.TemplateRef)
		add("spec.workers.machinePools["+pool.Class+"].infrastructure", pool.Infrastructure.TemplateRef)
	}
	return references
}

// Template returns the template that a class refers to.
func (f *Fleet) Template(ref Reference) (*Template, error) {
	template, ok := f.Templates[ref.TemplateKey]
	if !ok {
		hint := namespaceHint(f.Templates, func(other TemplateKey) (string, bool) {
			return other.Namespace, other.GroupKind == ref.GroupKind && other.Name == ref.Name
		})
		return nil, fmt.Errorf("%s: the template %s %s is missing%s", ref.Field, ref.Kind, ref.NamespacedName, hint)
	}
	// Only the provider's conversion webhook could convert between the two versions.
	if version := template.GroupVersionKind().Version; version != ref.Version && !kinds.IsClusterAPI(ref.GroupKind) {
		return nil, fmt.Errorf("%s: names version %s of %s, which is given as %s; give it in the version that the class names",
			ref.Field, ref.Version, template, version)
	}
	return template, nil
}

// namespaceHint names the first namespace that has a missing object. match returns the namespace of an object, and
// whether the object has the missing one's kind and name.
func namespaceHint[K comparable, V any](objects map[K]V, match func(K) (string, bool)) string {
	var namespaces []string
	for key := range objects {
		if namespace, ok := match(key); ok {
			namespaces = append(namespaces, namespace)
		}
	}
	if len(namespaces) == 0 {
		return ""
	}
	return fmt.Sprintf(" (namespace %s has one of that name)", slices.Min(namespaces))
}

// Class returns the class of a Cluster.
func (f *Fleet) Class(cluster *clusterv1.Cluster) (*Entry[*clusterv1.ClusterClass], error) {
	key := cluster.GetClassKey()
	if class, ok := f.Classes[key]; ok {
		return class, nil
	}
	if key.Name == "" {
		return nil, errors.New("spec.topology: names no ClusterClass")
	}
	hint := namespaceHint(f.Classes, func(other types.NamespacedName) (string, bool) { return other.Namespace, other.Name == key.Name })
	return nil, fmt.Errorf("spec.topology: the ClusterClass %s is missing%s", key, hint)
}

// Check reports the objects that these Clusters and classes refer to and that the files lack. It leaves the references
// of live objects for the plan to report. It also skips any object that readErr, from manifest.Read, may hide.
func (f *Fleet) Check(clusters, classes []types.NamespacedName, readErr error) error {
	var errs []error
	needed := map[types.NamespacedName]*Entry[*clusterv1.ClusterClass]{}
	for _, key := range classes {
		needed[key] = f.Classes[key]
	}
	for _, key := range clusters {
		cluster := f.Clusters[key]
		if cluster.Value == nil {
			// It is malformed, so it may use any class.
			maps.Copy(needed, f.Classes)
		}
		if cluster.Value == nil || !cluster.Value.Spec.Topology.IsDefined() {
			continue
		}
		if class, err := f.Class(cluster.Value); err == nil {
			needed[cluster.Value.GetClassKey()] = class
		} else if cluster.Origin.FromFile() && !manifest.HasUnparsed(readErr, kinds.ClusterClass.Kind) {
			errs = append(errs, cluster.Origin.Errorf("%w", err))
		}
	}
	malformed := false
	for _, key := range Sorted(needed) {
		class := needed[key]
		if class.Value == nil {
			malformed = true
			continue
		}
		for _, ref := range References(class.Value) {
			template, err := f.Template(ref)
			switch given := f.Templates[ref.TemplateKey]; {
			case err == nil:
				errs = append(errs, template.Problems...)
			case manifest.HasUnparsed(readErr, ref.Kind):
			case class.Origin.FromFile() || given != nil && given.FromFile():
				errs = append(errs, class.Origin.Errorf("%w", err))
			}
		}
	}
	if malformed {
		errs = append(errs, f.templateProblems()...)
	}
	return errors.Join(errs...)
}

// templateProblems returns the problems of all templates, because a malformed class may use any of them.
func (f *Fleet) templateProblems() []error {
	var errs []error
	for _, template := range f.Templates {
		errs = append(errs, template.Problems...)
	}
	slices.SortFunc(errs, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}

// IsComplete reports whether a Cluster and all that it depends on are there and well formed.
func (f *Fleet) IsComplete(key types.NamespacedName) bool {
	cluster := f.Clusters[key].Value
	if cluster == nil {
		return false
	}
	class, err := f.Class(cluster)
	return err == nil && class.Value != nil && f.Check([]types.NamespacedName{key}, nil, nil) == nil &&
		!slices.ContainsFunc(ExtensionNames(class.Value), func(name string) bool {
			config := f.Extension(name)
			return config != nil && config.Value == nil
		}) && !f.hasMalformedPack(class.Value)
}

// ExtensionNames lists the ExtensionConfigs that a class's patches call.
func ExtensionNames(class *clusterv1.ClusterClass) []string {
	var names []string
	for _, patch := range class.Spec.Patches {
		if external := patch.External; external != nil {
			for _, handler := range []string{external.DiscoverVariablesExtension, external.GeneratePatchesExtension, external.ValidateTopologyExtension} {
				if _, name, ok := strings.Cut(handler, "."); ok && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// AffectedBy returns the classes and the Clusters of the fleet that the changes hold or could alter.
func (f *Fleet) AffectedBy(changes *Fleet) (clusters, classes []types.NamespacedName) {
	affected := map[types.NamespacedName]bool{}
	for key, class := range f.Classes {
		// A pack takes its schemas from CRDs, and a new one can make it invalid.
		if changes.Classes[key] != nil || class.Value != nil && (changes.hasDependencyOf(class.Value) || changes.hasAnyPack(f.PackNames(class.Value)) ||
			changes.Policy(f.PolicyName(class.Value)) != nil || len(changes.Definitions) > 0 && f.UsesPacks(class.Value)) {
			affected[key] = true
		}
	}
	for _, key := range Sorted(f.Clusters) {
		cluster := f.Clusters[key].Value
		if changes.Clusters[key] != nil || cluster != nil && affected[cluster.GetClassKey()] {
			clusters = append(clusters, key)
		}
	}
	return clusters, Sorted(affected)
}

func (f *Fleet) hasDependencyOf(class *clusterv1.ClusterClass) bool {
	return slices.ContainsFunc(References(class), func(ref Reference) bool { return f.Templates[ref.TemplateKey] != nil }) ||
		slices.ContainsFunc(ExtensionNames(class), func(name string) bool { return f.Extension(name) != nil })
}
