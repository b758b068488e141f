package builtin

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"capivara.dev/capivara/internal/jsonvalue"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
	"capivara.dev/capivara/variables/internal/values"
)

// Mutators returns the mutators that apply a catalogue of built-in variables.
func Mutators(catalogue values.Catalogue) []engine.Mutator {
	return []engine.Mutator{
		kubeadmMutator(kubeadm.ControlPlaneTemplate, catalogue.Names(func(d *values.Definition) bool { return d.Scope != values.ScopeCluster })),
		kubeadmMutator(kubeadm.WorkerTemplate, catalogue.Names(func(d *values.Definition) bool { return d.Scope == values.ScopeNode })),
		openStackMutator(catalogue.Names(func(d *values.Definition) bool { return d.Name == OpenStackName })),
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

func onNodes[T nodeVariable](name string, about shared.About) *values.Definition {
	return define[T](name, values.ScopeNode, about, func(v *values.Value, usage values.Usage) []values.Problem {
		return append(unusedByKubeadm(v, usage), ignoredByDocker(v, usage)...)
	})
}

func onControlPlane[T controlPlaneVariable](name string, about shared.About) *values.Definition {
	return define[T](name, values.ScopeControlPlane, about, unusedByKubeadm)
}

func kubeadmMutator(kind schema.GroupKind, variables []string) engine.Mutator {
	return engine.Mutator{
		Matches: func(t engine.Target) bool { return t.GroupKind() == kind && !t.Skipped },
		Reads:   engine.Reads{Variables: variables, KubernetesVersion: true},
		Mutate: func(doc *document.Document, in engine.Input) []values.Problem {
			// An empty value patches nothing, which is how a Cluster or a pool opts out.
			in.Values = slices.DeleteFunc(slices.Clone(in.Values), func(v *values.Value) bool { return jsonvalue.IsEmpty(v.Plain) })
			if len(in.Values) == 0 || !checkAPIVersion(doc, in.Version) {
				return nil
			}
			editor := kubeadm.NewEditor(doc, in)
			for _, v := range in.Values {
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

func checkAPIVersion(doc *document.Document, version string) (supported bool) {
	if version != "v1beta1" && version != "v1beta2" {
		doc.Fail(fmt.Errorf("the template's API version is %q, and Capivara patches v1beta1 and v1beta2; name one of those in the class", version))
		return false
	}
	return true
}

func unusedByKubeadm(v *values.Value, usage values.Usage) []values.Problem {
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
	case v.Scope == values.ScopeControlPlane:
		return v.Problem("needs a KubeadmControlPlaneTemplate, and this Cluster has none")
	// A Cluster with no machines may keep the value, or a hosted control plane's last pool could not be deleted.
	case !usage.Read && usage.HasMachines:
		return v.Problem("needs a KubeadmControlPlaneTemplate, or a KubeadmConfigTemplate outside skipWorkerClasses, and this Cluster has none")
	}
	return controlPlaneFields(v, "needs a KubeadmControlPlaneTemplate, and this Cluster has none")
}

// controlPlaneFields returns a problem for each field of a node variable that is set, and that only a control plane can take.
func controlPlaneFields(v *values.Value, detail string) []values.Problem {
	var problems []values.Problem
	if typed, ok := v.Typed.(interface{ ControlPlaneFields() []string }); ok {
		for _, name := range typed.ControlPlaneFields() {
			problems = append(problems, values.Problem{Origin: v.Origin.At(name), Detail: detail})
		}
	}
	return problems
}
