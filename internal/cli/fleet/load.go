package fleet

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	conversionutil "sigs.k8s.io/cluster-api/util/conversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/manifest"
)

// Load sorts the objects into a fleet and ignores those of other kinds. An object with no namespace gets the given
// one. The fleet is returned even with an error, so that the caller can add what Check finds.
func Load(objects []manifest.Object, namespace string) (*Fleet, error) {
	f := New()
	var errs []error
	for _, object := range objects {
		errs = append(errs, f.Add(object, namespace))
	}
	return f, errors.Join(errs...)
}

// Add adds one object, and may change it.
func (f *Fleet) Add(object manifest.Object, namespace string) error {
	kind := object.GroupVersionKind().GroupKind()
	switch {
	case kind == kinds.Cluster:
		return f.addCluster(normalize(object, namespace))
	case kind == kinds.ClusterClass:
		return addEntry(f.Classes, normalize(object, namespace))
	case kind == kinds.ExtensionConfig:
		object.SetNamespace("")
		return addEntry(f.Extensions, normalize(object, ""))
	case kind == kinds.VariablePack:
		object.SetNamespace("")
		return addEntry(f.Packs, normalize(object, ""))
	case kind == kinds.RolloutPolicy:
		object.SetNamespace("")
		return f.addPolicy(normalize(object, ""))
	case kind == kinds.SettingsRevision:
		object.SetNamespace("")
		return addEntry(f.Revisions, normalize(object, ""))
	case kind == secretKind:
		f.Secrets[client.ObjectKeyFromObject(normalize(object, namespace))] = newSecret(object.Unstructured)
	case kind == kinds.Namespace:
		f.NamespaceLabels[object.GetName()] = object.GetLabels()
	case kind == kinds.Definition:
		if err := f.Definitions.Add(object.Unstructured); err != nil {
			return object.Errorf("%w", err)
		}
	case strings.HasSuffix(kind.Kind, clusterv1.TemplateSuffix) && kind.Group != "":
		f.addTemplate(object, namespace)
	default:
		return checkKindAndVersion(object)
	}
	return nil
}

// normalize sets the default namespace and removes the fields that the server adds. A live Cluster keeps its managed
// fields and its status, which a plan reads.
func normalize(object manifest.Object, namespace string) manifest.Object {
	object.Document = nil
	if object.GetNamespace() == "" && namespace != "" {
		object.SetNamespace(namespace)
	}
	if object.FromFile() || object.GetKind() != kinds.Cluster.Kind {
		delete(object.Object, "status")
		for _, name := range []string{"managedFields", "resourceVersion", "generation", "creationTimestamp"} {
			unstructured.RemoveNestedField(object.Object, "metadata", name)
		}
	}
	for _, key := range []string{corev1.LastAppliedConfigAnnotation, conversionutil.DataAnnotation} {
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", key)
	}
	return object
}

func addEntry[T client.Object](entries map[types.NamespacedName]*Entry[T], object manifest.Object) error {
	key := client.ObjectKeyFromObject(object)
	if first, ok := entries[key]; ok && key.Name != "" {
		return duplicate(object, first.Origin)
	}
	origin := manifest.Object{Unstructured: &unstructured.Unstructured{}, Source: object.Source}
	origin.SetGroupVersionKind(object.GroupVersionKind())
	origin.SetNamespace(key.Namespace)
	origin.SetName(key.Name)

	typed, errs := decode(object)
	entry := &Entry[T]{Origin: origin, EmptyFields: kinds.EmptyFields(object.Unstructured)}
	if len(errs) == 0 {
		entry.Value, _ = typed.(T)
	}
	entries[key] = entry
	return errors.Join(slices.Concat(object.DuplicateKeys, errs)...)
}

func (f *Fleet) addTemplate(object manifest.Object, namespace string) {
	template := &Template{Object: object}
	if !object.FromFile() {
		template.Created = object.GetCreationTimestamp()
		template.Edited = lastEdit(object)
	}
	normalize(object, namespace)
	key := TemplateKey{object.GroupVersionKind().GroupKind(), client.ObjectKeyFromObject(object)}
	if first, ok := f.Templates[key]; ok {
		first.Problems = append(first.Problems, duplicate(object, first.Object))
		return
	}
	_, problems := decode(object)
	template.Problems = slices.Concat(object.DuplicateKeys, problems)
	f.Templates[key] = template
}

// lastEdit returns the zero time for a live object whose spec is still the one that it was created with.
func lastEdit(object manifest.Object) metav1.Time {
	if object.GetGeneration() <= 1 {
		return metav1.Time{}
	}
	last := object.GetCreationTimestamp()
	for _, entry := range object.GetManagedFields() {
		if last.Before(entry.Time) && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:spec"`)) {
			last = *entry.Time
		}
	}
	return last
}

func duplicate(object, first manifest.Object) error {
	return object.Errorf("duplicate object, first defined at %s", first.Source)
}

// decode returns no object for another provider's kind, but checks what it can.
func decode(object manifest.Object) (client.Object, []error) {
	if object.FromFile() {
		// An unfilled ${REPLICAS} is a wrong type too, but that is not the cause.
		if errs := object.Placeholders(); len(errs) > 0 {
			return nil, errs
		}
	}
	var typed client.Object
	var errs []error
	if kind := object.GroupVersionKind().GroupKind(); kinds.IsClusterAPI(kind) || kind.Group == v1alpha1.GroupVersion.Group {
		typed, errs = kinds.Decode(object.Unstructured)
	}
	if typed != nil && !object.FromFile() {
		return typed, nil
	}
	if len(errs) == 0 && object.GetName() == "" {
		errs = append(errs, errors.New("metadata.name: must be set"))
	}
	for i, err := range errs {
		errs[i] = object.Errorf("%w", err)
	}
	return typed, errs
}

// otherCoreKinds share the group of Cluster and ClusterClass.
var otherCoreKinds = map[string]bool{
	"Machine": true, "MachineSet": true, "MachineDeployment": true, "MachinePool": true,
	"MachineHealthCheck": true, "MachineDrainRule": true,
}

// checkKindAndVersion refuses an object that was meant for Cluster API but has a wrong apiVersion or kind. Ignoring it would
// leave it out of the plan.
func checkKindAndVersion(object manifest.Object) error {
	apiVersion := object.GetAPIVersion()
	kind := object.GetKind()
	group, _, _ := strings.Cut(apiVersion, "/")
	_, hasTopology, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "topology", "version")
	var meant schema.GroupKind
	switch {
	case group == clusterv1.GroupVersion.Group && kind == "":
		return object.Errorf("kind: must be set")
	case kind == kinds.Cluster.Kind && (hasTopology || apiVersion == "" || group == kinds.Cluster.Group):
		meant = kinds.Cluster
	case kind == kinds.VariablePack.Kind || kind == kinds.RolloutPolicy.Kind && (apiVersion == "" || strings.HasPrefix(group, "capivara")):
		return object.Errorf("apiVersion: must be %s", v1alpha1.GroupVersion)
	case group == kinds.VariablePack.Group && !strings.HasSuffix(kind, "List"):
		return object.Errorf("kind: %s has no such kind; did you mean VariablePack or RolloutPolicy?", group)
	case kind == kinds.ClusterClass.Kind:
		meant = kinds.ClusterClass
	case kind == kinds.ExtensionConfig.Kind && (apiVersion == "" || strings.HasSuffix(group, kinds.Cluster.Group)):
		meant = kinds.ExtensionConfig
	case group == clusterv1.GroupVersion.Group && !otherCoreKinds[kind] && !strings.HasSuffix(kind, "List"):
		return object.Errorf("kind: %s has no such kind; did you mean Cluster or ClusterClass?", group)
	default:
		return nil
	}
	return object.Errorf("apiVersion: must be %s", meant.WithVersion(kinds.HubVersion).GroupVersion())
}
