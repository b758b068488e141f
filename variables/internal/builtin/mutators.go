package builtin

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"

	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/value"
)

// Mutators returns the mutators that apply a catalogue of built-in variables.
func Mutators(catalogue definition.Catalogue) []engine.Mutator {
	return []engine.Mutator{
		kubeadmMutator(kubeadm.ControlPlaneTemplate, catalogue.Names(func(d *definition.Definition) bool { return d.Scope != definition.ScopeCluster })),
		kubeadmMutator(kubeadm.WorkerTemplate, catalogue.Names(func(d *definition.Definition) bool { return d.Scope == definition.ScopeNode })),
		openStackMutator(catalogue.Names(func(d *definition.Definition) bool { return d.Name == OpenStackName })),
	}
}

// A node variable declares what it wants on every kubeadm template, and a control plane variable on the control plane's.
type (
	nodeVariable interface {
		variable
		Declare(*kubeadm.Node)
	}
	controlPlaneVariable interface {
		variable
		Declare(*kubeadm.ControlPlane)
	}
)

func onNodes[T nodeVariable](name string, about value.About) *definition.Definition {
	return define[T](name, definition.ScopeNode, about, func(v *definition.Value, usage definition.Usage) []definition.Problem {
		return append(unusedByKubeadm(v, usage), ignoredByDocker(v, usage)...)
	})
}

func onControlPlane[T controlPlaneVariable](name string, about value.About) *definition.Definition {
	return define[T](name, definition.ScopeControlPlane, about, unusedByKubeadm)
}

func kubeadmMutator(kind schema.GroupKind, variables []string) engine.Mutator {
	return engine.Mutator{
		Matches: func(t engine.Target) bool { return t.GroupKind() == kind && !t.Skipped },
		Reads:   engine.Reads{Variables: variables, KubernetesVersion: true},
		Mutate: func(doc *document.Document, in engine.Input) []definition.Problem {
			// An empty value patches nothing, which is how a Cluster or a pool opts out.
			values := slices.DeleteFunc(slices.Clone(in.Values), func(v *definition.Value) bool { return jsonvalue.IsEmpty(v.Plain) })
			if len(values) == 0 || !checkAPIVersion(doc, in.Version) {
				return nil
			}
			network := kubeadm.Network{Pods: in.Network.Pods, Services: in.Network.Services, ServiceDomain: ptr.Deref(in.Network.ServiceDomain, "")}
			editor := kubeadm.NewEditor(doc, in.GroupVersionKind, in.KubernetesVersion, network)
			editor.Cluster = clusterOf(in, values)
			for _, v := range values {
				switch typed := v.Typed.(type) {
				case nodeVariable:
					typed.Declare(editor.Node(v.Origin))
				case controlPlaneVariable:
					typed.Declare(editor.Node(v.Origin).ControlPlane())
				}
			}
			return editor.Apply()
		},
	}
}

func clusterOf(in engine.Input, values []*definition.Value) kubeadm.Cluster {
	return kubeadm.Cluster{
		Values: values, Provided: in.Provided, ProvidesSecret: in.ProvidesSecret,
		OnDocker: func() bool { return onDocker(in.Templates()) },
		ControlPlane: func() (*kubeadm.Editor, bool) {
			controlPlane := in.ControlPlane()
			if controlPlane == nil || controlPlane.GroupKind() != kubeadm.ControlPlaneTemplate {
				return nil, false
			}
			_, skipsKubeProxy := controlPlane.Annotations.Map()[controlplanev1.SkipKubeProxyAnnotation]
			return kubeadm.NewEditor(controlPlane.Document, controlPlane.GroupVersionKind, "", kubeadm.Network{}), skipsKubeProxy
		},
	}
}

func checkAPIVersion(doc *document.Document, version string) (supported bool) {
	if version != "v1beta1" && version != "v1beta2" {
		doc.Fail(fmt.Errorf("the template's API version is %q, and Capivara patches v1beta1 and v1beta2; name one of those in the class", version))
		return false
	}
	return true
}

func unusedByKubeadm(v *definition.Value, usage definition.Usage) []definition.Problem {
	switch {
	case jsonvalue.IsEmpty(v.Plain):
		return nil
	case usage.Override && usage.Skipped:
		return v.Problem("cannot reach a pool whose class is in skipWorkerClasses; remove the override")
	case usage.Override && !usage.Read:
		return v.Problem("needs a kubeadm template, and the class has another kind here; remove the override")
	case usage.OnPool:
		return controlPlaneFields(v, "applies to the control plane only; remove it from the override")
	case usage.Override || usage.ReadForControlPlane:
		return nil
	case v.Scope == definition.ScopeControlPlane:
		return v.Problem("needs a KubeadmControlPlaneTemplate, and this Cluster has none")
	// A Cluster with no machines may keep the value, or a hosted control plane's last pool could not be deleted.
	case !usage.Read && usage.HasMachines:
		return v.Problem("needs a KubeadmControlPlaneTemplate, or a KubeadmConfigTemplate outside skipWorkerClasses, and this Cluster has none")
	}
	return controlPlaneFields(v, "needs a KubeadmControlPlaneTemplate, and this Cluster has none")
}

// controlPlaneFields returns a problem for each field of a node variable that is set, and that only a control plane can take.
func controlPlaneFields(v *definition.Value, detail string) []definition.Problem {
	var problems []definition.Problem
	if typed, ok := v.Typed.(interface{ ControlPlaneFields() []string }); ok {
		for _, name := range typed.ControlPlaneFields() {
			problems = append(problems, definition.Problem{Origin: v.Origin.At(name), Detail: detail})
		}
	}
	return problems
}
