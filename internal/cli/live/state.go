package live

import (
	"cmp"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/cli/topology"
)

// State returns the objects of a live Cluster, each in the API version that the classes name for its kind; the first
// class wins. A part that does not exist yet is left out.
func (s *States) State(ctx context.Context, cluster *clusterv1.Cluster, classes ...*clusterv1.ClusterClass) (*topology.State, error) {
	r := &stateReader{states: s, cluster: client.ObjectKeyFromObject(cluster), classes: classes, decoded: map[listKey][]*unstructured.Unstructured{}}
	state := &topology.State{Cluster: cluster, Live: true}
	if object := r.referenced(ctx, cluster.Spec.InfrastructureRef); object != nil {
		state.Parts = append(state.Parts, &topology.Part{Role: topology.Infrastructure, Object: object})
	}
	machines := r.machines(ctx)
	if object := r.referenced(ctx, cluster.Spec.ControlPlaneRef); object != nil {
		state.Parts = append(state.Parts, &topology.Part{
			Role: topology.ControlPlane, Object: object, Infrastructure: r.referenced(ctx, machineTemplateOf(object)),
			HealthCheck: r.owned(ctx, hub(kinds.MachineHealthCheck), object.GetName()),
			Machines:    r.withConfigs(ctx, withLabel(machines, clusterv1.MachineControlPlaneLabel, "")),
		})
	}
	state.Parts = append(state.Parts, r.pools(ctx, kinds.MachineDeployment, clusterv1.ClusterTopologyMachineDeploymentNameLabel, machines)...)
	state.Parts = append(state.Parts, r.pools(ctx, kinds.MachinePool, clusterv1.ClusterTopologyMachinePoolNameLabel, machines)...)
	return state, r.err
}

// stateReader reads nothing more after its first error.
type stateReader struct {
	states  *States
	cluster types.NamespacedName
	classes []*clusterv1.ClusterClass
	decoded map[listKey][]*unstructured.Unstructured
	err     error
}

func (r *stateReader) all(ctx context.Context, gvk schema.GroupVersionKind, label string) []*unstructured.Unstructured {
	key := listKey{gvk, label}
	if _, done := r.decoded[key]; !done && r.err == nil {
		r.decoded[key], r.err = r.states.objectsOf(ctx, r.cluster, key)
	}
	return r.decoded[key]
}

func (r *stateReader) named(ctx context.Context, gvk schema.GroupVersionKind, label, name string) *unstructured.Unstructured {
	for _, object := range r.all(ctx, gvk, label) {
		if object.GetName() == name {
			return object
		}
	}
	return nil
}

func (r *stateReader) owned(ctx context.Context, gvk schema.GroupVersionKind, name string) *unstructured.Unstructured {
	return r.named(ctx, gvk, clusterv1.ClusterTopologyOwnedLabel, name)
}

func (r *stateReader) referenced(ctx context.Context, ref clusterv1.ContractVersionedObjectReference) *unstructured.Unstructured {
	if ref.Name == "" {
		return nil
	}
	for _, class := range r.classes {
		for _, template := range fleet.References(class) {
			if template.Group == ref.APIGroup && (template.Kind == ref.Kind || template.Kind == ref.Kind+clusterv1.TemplateSuffix) {
				return r.owned(ctx, ref.GroupKind().WithVersion(template.Version), ref.Name)
			}
		}
	}
	return nil
}

// machineTemplateOf reads a control plane's reference under either contract.
func machineTemplateOf(controlPlane *unstructured.Unstructured) clusterv1.ContractVersionedObjectReference {
	if ref := referenceAt(controlPlane, "spec", "machineTemplate", "spec", "infrastructureRef"); ref.Name != "" {
		return ref
	}
	return referenceAt(controlPlane, "spec", "machineTemplate", "infrastructureRef")
}

func referenceAt(object *unstructured.Unstructured, path ...string) clusterv1.ContractVersionedObjectReference {
	ref, _, _ := unstructured.NestedStringMap(object.Object, path...)
	if ref["apiVersion"] != "" {
		ref["apiGroup"], _, _ = strings.Cut(ref["apiVersion"], "/")
	}
	return clusterv1.ContractVersionedObjectReference{APIGroup: ref["apiGroup"], Kind: ref["kind"], Name: ref["name"]}
}

func (r *stateReader) pools(ctx context.Context, kind schema.GroupKind, nameLabel string, machines []topology.Machine) []*topology.Part {
	var parts []*topology.Part
	for _, object := range r.all(ctx, hub(kind), clusterv1.ClusterTopologyOwnedLabel) {
		if name := object.GetLabels()[nameLabel]; name != "" && object.GetDeletionTimestamp() == nil {
			part := &topology.Part{
				Role: topology.Role(kind.Kind), Name: name, Object: object, Machines: withLabel(machines, nameLabel, name),
				Bootstrap:      r.referenced(ctx, referenceAt(object, "spec", "template", "spec", "bootstrap", "configRef")),
				Infrastructure: r.referenced(ctx, referenceAt(object, "spec", "template", "spec", "infrastructureRef")),
			}
			if kind == kinds.MachineDeployment {
				part.HealthCheck = r.owned(ctx, hub(kinds.MachineHealthCheck), object.GetName())
				part.MachineSets = r.machineSets(ctx, object)
			}
			parts = append(parts, part)
		}
	}
	return parts
}

func (r *stateReader) machineSets(ctx context.Context, deployment *unstructured.Unstructured) []*clusterv1.MachineSet {
	var sets []*clusterv1.MachineSet
	for _, object := range r.all(ctx, clusterv1.GroupVersion.WithKind("MachineSet"), clusterv1.MachineDeploymentNameLabel) {
		if metav1.IsControlledBy(object, deployment) {
			set := &clusterv1.MachineSet{}
			r.err = cmp.Or(r.err, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, set))
			sets = append(sets, set)
		}
	}
	return sets
}

func (r *stateReader) machines(ctx context.Context) []topology.Machine {
	var machines []topology.Machine
	for _, object := range r.all(ctx, hub(kinds.Machine), clusterv1.ClusterNameLabel) {
		typed, _ := kinds.Decode(object)
		if machine, ok := typed.(*clusterv1.Machine); ok {
			machines = append(machines, topology.Machine{Machine: machine})
		}
	}
	return machines
}

func withLabel(machines []topology.Machine, key, value string) []topology.Machine {
	return slices.DeleteFunc(slices.Clone(machines), func(machine topology.Machine) bool {
		got, ok := machine.Labels[key]
		return !ok || value != "" && got != value
	})
}

func (r *stateReader) withConfigs(ctx context.Context, machines []topology.Machine) []topology.Machine {
	for i, machine := range machines {
		if ref := machine.Spec.Bootstrap.ConfigRef; ref.GroupKind() == kinds.KubeadmConfig {
			if object := r.named(ctx, hub(kinds.KubeadmConfig), clusterv1.MachineControlPlaneLabel, ref.Name); object != nil {
				typed, _ := kinds.Decode(object)
				machines[i].Config, _ = typed.(*bootstrapv1.KubeadmConfig)
			}
		}
	}
	return machines
}
