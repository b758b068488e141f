package topology

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/manifest"
)

// Engine prepares each class once, however many Clusters and fleets share it. It is safe for concurrent use.
type Engine struct {
	// ExtensionConfigs are the names under which Capivara is registered. Other extensions use the same handler names.
	ExtensionConfigs []string

	classes, packs sync.Map
}

// Class returns a class of the fleet, ready to generate Clusters. Two fleets give the same pointer if they share the
// class and all that it refers to.
func (e *Engine) Class(ctx context.Context, f *fleet.Fleet, class *clusterv1.ClusterClass) *Class {
	var identity strings.Builder
	fmt.Fprintf(&identity, "%p", class)
	for _, ref := range fleet.References(class) {
		fmt.Fprintf(&identity, " %p", f.Templates[ref.TemplateKey])
	}
	for _, name := range fleet.ExtensionNames(class) {
		fmt.Fprintf(&identity, " %p", f.Extension(name))
	}
	identity.WriteString(packsIdentity(f, class))
	prepare, _ := e.classes.LoadOrStore(identity.String(), sync.OnceValue(func() *Class { return e.prepare(ctx, f, class) }))
	return prepare.(func() *Class)()
}

// ClassOf returns the class of a Cluster, or why the Cluster cannot reconcile with it.
func (e *Engine) ClassOf(ctx context.Context, f *fleet.Fleet, cluster *clusterv1.Cluster) (*Class, []error) {
	entry, err := f.Class(cluster)
	if err != nil {
		return nil, []error{err}
	}
	class := e.Class(ctx, f, entry.Value)
	var errs []error
	for _, err := range class.Errors {
		errs = append(errs, &ClassError{entry.Origin.Errorf("%w", err)})
	}
	for _, name := range fleet.ExtensionNames(entry.Value) {
		for _, namespace := range slices.Compact([]string{entry.Value.Namespace, cluster.Namespace}) {
			if !selectsNamespace(f, name, namespace) {
				errs = append(errs, fmt.Errorf("the namespaceSelector of ExtensionConfig %s leaves out namespace %s", name, namespace))
			}
		}
	}
	return class, errs
}

// ClassError is a mistake in a class, and so is the same for all its Clusters. It names the class.
type ClassError struct{ error }

// ErrorsOf joins the errors of one Cluster, and puts its file and name before each that is not a ClassError.
func ErrorsOf(cluster manifest.Object, errs []error) error {
	located := slices.Clone(errs)
	for i, err := range errs {
		if _, ofClass := errors.AsType[*ClassError](err); !ofClass {
			located[i] = cluster.Errorf("%w", err)
		}
	}
	return errors.Join(located...)
}

// selectsNamespace reports whether an ExtensionConfig applies to a namespace. If the Namespace object was not read, a
// requirement on its labels is assumed to match.
func selectsNamespace(f *fleet.Fleet, extensionName, namespace string) bool {
	config := f.Extension(extensionName)
	if config == nil || config.Value.Spec.NamespaceSelector == nil {
		return true
	}
	selector, err := metav1.LabelSelectorAsSelector(config.Value.Spec.NamespaceSelector)
	if err != nil {
		return false
	}
	set := labels.Set{corev1.LabelMetadataName: namespace}
	namespaceLabels, known := f.NamespaceLabels[namespace]
	maps.Copy(set, namespaceLabels)
	requirements, _ := selector.Requirements()
	return !slices.ContainsFunc(requirements, func(requirement labels.Requirement) bool {
		return (known || requirement.Key() == corev1.LabelMetadataName) && !requirement.Matches(set)
	})
}
