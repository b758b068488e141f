package topology

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"
	"sync"
	"text/template"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/exp/topology/scope"
)

const (
	suffixLength = 5
	// suffixAlphabet is that of Kubernetes' generated names.
	suffixAlphabet = "bcdfghjklmnpqrstvwxz2456789"

	defaultNaming = "{{ .cluster.name }}-{{ .random }}"
	poolNaming    = "{{ .cluster.name }}-{{ .machineDeployment.topologyName }}-{{ .random }}"
)

// namer gives each object the name that it has, or else one that looks generated but is the same on every run.
type namer struct {
	cluster  *clusterv1.Cluster
	existing *State
}

type partNames struct{ object, bootstrap, infrastructure string }

func (n namer) part(role Role, pool, naming string) partNames {
	standard := defaultNaming
	if pool != "" {
		standard = poolNaming
	}
	var existing Part
	if part := n.existing.Part(role, pool); part != nil {
		existing = *part
	}
	name := func(object *unstructured.Unstructured, naming, purpose string) string {
		if object != nil {
			return object.GetName()
		}
		return n.generate(naming, pool, string(role)+purpose)
	}
	return partNames{
		object:         name(existing.Object, cmp.Or(naming, standard), ""),
		bootstrap:      name(existing.Bootstrap, standard, "/bootstrap"),
		infrastructure: name(existing.Infrastructure, standard, "/infrastructure"),
	}
}

// parsedNamings holds a function for each naming template that parses it.
var parsedNamings sync.Map

func (n namer) generate(naming, pool, purpose string) string {
	sum := sha256.Sum256([]byte(strings.Join([]string{n.cluster.Name, pool, purpose}, "/")))
	suffix := make([]byte, suffixLength)
	for i := range suffix {
		suffix[i] = suffixAlphabet[int(sum[i])%len(suffixAlphabet)]
	}
	topologyName := map[string]string{"topologyName": pool}
	var name strings.Builder
	parse, _ := parsedNamings.LoadOrStore(naming, sync.OnceValues(func() (*template.Template, error) { return template.New("").Parse(naming) }))
	parsed, err := parse.(func() (*template.Template, error))()
	if err == nil {
		err = parsed.Execute(&name, map[string]any{
			"cluster": map[string]string{"name": n.cluster.Name}, "random": string(suffix),
			"machineDeployment": topologyName, "machinePool": topologyName,
		})
	}
	if err != nil {
		// The generator evaluates the template too, and reports it.
		return string(suffix)
	}
	if name.Len() > validation.DNS1123LabelMaxLength {
		return name.String()[:validation.DNS1123LabelMaxLength-suffixLength] + string(suffix)
	}
	return name.String()
}

// fillCurrentState sets just enough of the current state to make the generator use our names. It puts everything at the
// topology's version, because the generator would otherwise return the next step of an upgrade, and not its end.
func (c *Class) fillCurrentState(state *scope.ClusterState, blueprint *scope.ClusterBlueprint, existing *State) {
	cluster := state.Cluster
	names := namer{cluster, existing}
	version := cluster.Spec.Topology.Version

	ref := &cluster.Spec.InfrastructureRef
	ref.Name = cmp.Or(ref.Name, names.part(Infrastructure, "", c.Spec.Infrastructure.Naming.Template).object)

	controlPlane := names.part(ControlPlane, "", c.Spec.ControlPlane.Naming.Template)
	ref = &cluster.Spec.ControlPlaneRef
	ref.Name = cmp.Or(ref.Name, controlPlane.object)
	gvk := blueprint.ControlPlane.Template.GroupVersionKind()
	gvk.Kind = strings.TrimSuffix(gvk.Kind, clusterv1.TemplateSuffix)
	state.ControlPlane = &scope.ControlPlaneState{Object: stableControlPlane(gvk, ref.Name, version)}
	if machines := blueprint.ControlPlane.InfrastructureMachineTemplate; machines != nil {
		// The two contracts read this reference from different places, and read different fields of it.
		reference := map[string]any{
			"apiVersion": machines.GetAPIVersion(), "apiGroup": machines.GroupVersionKind().Group,
			"kind": machines.GetKind(), "namespace": cluster.Namespace, "name": controlPlane.infrastructure,
		}
		state.ControlPlane.Object.Object["spec"] = map[string]any{"version": version, "machineTemplate": map[string]any{
			"infrastructureRef": reference, "spec": map[string]any{"infrastructureRef": reference},
		}}
	}

	placeholder := &unstructured.Unstructured{}
	state.MachineDeployments = scope.MachineDeploymentsStateMap{}
	for _, pool := range cluster.Spec.Topology.Workers.MachineDeployments {
		classes := c.Spec.Workers.MachineDeployments
		if i := slices.IndexFunc(classes, func(class clusterv1.MachineDeploymentClass) bool { return class.Class == pool.Class }); i >= 0 {
			named := names.part(MachineDeployment, pool.Name, classes[i].Naming.Template)
			object := &clusterv1.MachineDeployment{}
			object.Name = named.object
			object.Spec.Template.Spec = named.machineSpec(version)
			state.MachineDeployments[pool.Name] = &scope.MachineDeploymentState{Object: object, BootstrapTemplate: placeholder, InfrastructureMachineTemplate: placeholder}
		}
	}
	state.MachinePools = scope.MachinePoolsStateMap{}
	for _, pool := range cluster.Spec.Topology.Workers.MachinePools {
		classes := c.Spec.Workers.MachinePools
		if i := slices.IndexFunc(classes, func(class clusterv1.MachinePoolClass) bool { return class.Class == pool.Class }); i >= 0 {
			named := names.part(MachinePool, pool.Name, classes[i].Naming.Template)
			object := &clusterv1.MachinePool{}
			object.Name = named.object
			object.Spec.Template.Spec = named.machineSpec(version)
			state.MachinePools[pool.Name] = &scope.MachinePoolState{Object: object, BootstrapObject: placeholder, InfrastructureMachinePoolObject: placeholder}
		}
	}
}

func (n partNames) machineSpec(version string) clusterv1.MachineSpec {
	spec := clusterv1.MachineSpec{Version: version}
	spec.Bootstrap.ConfigRef.Name = n.bootstrap
	spec.InfrastructureRef.Name = n.infrastructure
	return spec
}

// stableControlPlane returns a control plane that is neither provisioning nor upgrading.
func stableControlPlane(gvk schema.GroupVersionKind, name, version string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: map[string]any{
		"spec":   map[string]any{"version": version},
		"status": map[string]any{"version": version},
	}}
	object.SetGroupVersionKind(gvk)
	object.SetName(name)
	return object
}
