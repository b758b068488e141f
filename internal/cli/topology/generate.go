package topology

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/exp/topology/desiredstate"
	"sigs.k8s.io/cluster-api/exp/topology/scope"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/jsonvalue"
)

// ErrInconclusive marks a failure that may happen only in a preview, because a patch can depend on another extension's.
var ErrInconclusive = errors.New("the cause may be that another extension's patch is not run")

// noWorkloadClusters is never called, since the generator sees no MachinePool with nodes.
type noWorkloadClusters struct{ clustercache.ClusterCache }

// Generate returns the state in which Cluster API would leave a defaulted Cluster, once every upgrade has finished.
// Objects keep the names that they have in the existing state, which may be nil.
func (c *Class) Generate(ctx context.Context, cluster *clusterv1.Cluster, existing *State) (*State, error) {
	return c.Regenerate(ctx, cluster, existing, nil)
}

// Regenerate is like Generate, but may reuse the work for an earlier state. That state may be nil. Otherwise it must be
// the existing one, or have been generated with it.
func (c *Class) Regenerate(ctx context.Context, cluster *clusterv1.Cluster, existing, earlier *State) (*State, error) {
	var state *State
	var err error
	extensions := c.newExtensionClient()
	// The shortcut may give up after it has called the hook, which would then explain its values twice.
	if patch := c.lastPatch(); patch != nil && explainerOf(ctx) == nil {
		var base *unpatched
		base, err = c.generateUnpatched(ctx, cluster, existing, earlier)
		if err == nil {
			state, err = base.withLastPatch(kinds.WithoutLogs(ctx), patch, extensions)
		}
	}
	if state == nil && err == nil {
		extensions = c.newExtensionClient()
		state, err = c.runGenerator(ctx, cluster, existing, extensions)
	}
	if err != nil {
		return nil, err
	}

	dropUnsetEndpoint(state.Parts[0].Object)
	dropUnsetEndpoint(state.Parts[1].Object)
	state.PatchedKinds = extensions.patched
	for _, warning := range slices.Concat(extensions.warnings, kubeVIPWarnings(state.Parts[1].Object, ControlPlaneEndpoint(cluster, state.Parts[0].Object))) {
		state.Warnings = append(state.Warnings, fmt.Sprintf("Cluster %s: %s", client.ObjectKeyFromObject(cluster), warning))
	}
	for _, warning := range extensions.skipped {
		state.Warnings = append(state.Warnings, fmt.Sprintf("ClusterClass %s: %s", client.ObjectKeyFromObject(c), warning))
	}
	if unchecked := c.undefinedVariables(cluster); len(unchecked) > 0 {
		state.Warnings = append(state.Warnings, fmt.Sprintf("ClusterClass %s: these variables are assumed to belong to another extension: %s",
			client.ObjectKeyFromObject(c), strings.Join(unchecked, ", ")))
	}
	return state, nil
}

func (c *Class) runGenerator(ctx context.Context, cluster *clusterv1.Cluster, existing *State, extensions *extensionClient) (*State, error) {
	cluster = cluster.DeepCopy()
	kinds.DropAnnotations(cluster, runtimev1.PendingHooksAnnotation)
	s := scope.New(cluster)
	s.Blueprint = c.blueprint(cluster)
	c.fillCurrentState(s.Current, s.Blueprint, existing)

	generator, err := desiredstate.NewGenerator(&fakeClient{contracts: c.contracts}, noWorkloadClusters{}, extensions, nil, nil)
	if err != nil {
		return nil, err
	}
	desired, err := generator.Generate(kinds.WithoutLogs(ctx), s)
	switch {
	case extensions.failure != nil:
		return nil, extensions.failure
	case err != nil && len(c.OtherExtensionPatches) > 0:
		return nil, fmt.Errorf("%w; %w", err, ErrInconclusive)
	case err != nil:
		return nil, err
	}

	state, err := stateOf(desired)
	if err != nil {
		return nil, err
	}
	for _, part := range state.Parts {
		part.OtherExtensionInput = strings.Join(extensions.otherExtensionInputs[part.holder()], ",")
	}
	return state, nil
}

// blueprint copies the templates, because the generator writes to them.
func (c *Class) blueprint(cluster *clusterv1.Cluster) *scope.ClusterBlueprint {
	template := func(ref clusterv1.ClusterClassTemplateReference) *unstructured.Unstructured {
		return c.templates[fleet.ReferenceTo(c.ClusterClass, ref)].DeepCopy()
	}
	blueprint := &scope.ClusterBlueprint{
		Topology:                      cluster.Spec.Topology,
		ClusterClass:                  c.forCluster(cluster),
		InfrastructureClusterTemplate: template(c.Spec.Infrastructure.TemplateRef),
		ControlPlane: &scope.ControlPlaneBlueprint{
			Template:                      template(c.Spec.ControlPlane.TemplateRef),
			InfrastructureMachineTemplate: template(c.Spec.ControlPlane.MachineInfrastructure.TemplateRef),
			HealthCheck:                   c.Spec.ControlPlane.HealthCheck,
		},
		MachineDeployments: map[string]*scope.MachineDeploymentBlueprint{},
		MachinePools:       map[string]*scope.MachinePoolBlueprint{},
	}
	for _, pool := range c.Spec.Workers.MachineDeployments {
		blueprint.MachineDeployments[pool.Class] = &scope.MachineDeploymentBlueprint{
			Metadata:                      *pool.Metadata.DeepCopy(),
			BootstrapTemplate:             template(pool.Bootstrap.TemplateRef),
			InfrastructureMachineTemplate: template(pool.Infrastructure.TemplateRef),
			HealthCheck:                   pool.HealthCheck,
		}
	}
	for _, pool := range c.Spec.Workers.MachinePools {
		blueprint.MachinePools[pool.Class] = &scope.MachinePoolBlueprint{
			Metadata:                          *pool.Metadata.DeepCopy(),
			BootstrapTemplate:                 template(pool.Bootstrap.TemplateRef),
			InfrastructureMachinePoolTemplate: template(pool.Infrastructure.TemplateRef),
		}
	}
	return blueprint
}

func stateOf(desired *scope.ClusterState) (*State, error) {
	var errs []error
	encode := func(object client.Object) *unstructured.Unstructured {
		encoded, err := kinds.Encode(object)
		errs = append(errs, err)
		return encoded
	}
	healthCheck := func(object *clusterv1.MachineHealthCheck) *unstructured.Unstructured {
		if object == nil {
			return nil
		}
		return encode(object)
	}
	controlPlane := desired.ControlPlane
	state := &State{Cluster: desired.Cluster, Parts: []*Part{
		{Role: Infrastructure, Object: desired.InfrastructureCluster},
		{Role: ControlPlane, Object: controlPlane.Object, Infrastructure: controlPlane.InfrastructureMachineTemplate, HealthCheck: healthCheck(controlPlane.MachineHealthCheck)},
	}}
	for _, topology := range desired.Cluster.Spec.Topology.Workers.MachineDeployments {
		pool := desired.MachineDeployments[topology.Name]
		state.Parts = append(state.Parts, &Part{
			Role: MachineDeployment, Name: topology.Name, Object: encode(pool.Object),
			Bootstrap: pool.BootstrapTemplate, Infrastructure: pool.InfrastructureMachineTemplate, HealthCheck: healthCheck(pool.MachineHealthCheck),
		})
	}
	for _, topology := range desired.Cluster.Spec.Topology.Workers.MachinePools {
		pool := desired.MachinePools[topology.Name]
		state.Parts = append(state.Parts, &Part{
			Role: MachinePool, Name: topology.Name, Object: encode(pool.Object),
			Bootstrap: pool.BootstrapObject, Infrastructure: pool.InfrastructureMachinePoolObject,
		})
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	for _, part := range state.Parts {
		for _, object := range part.Objects() {
			object.Object = Intent(object)
		}
	}
	return state, nil
}

// Intent returns the fields of an object that the topology controller sets, except the owner references, whose UIDs
// only a server can give. The result shares its values with the object.
func Intent(object *unstructured.Unstructured) map[string]any {
	intent := map[string]any{"apiVersion": object.GetAPIVersion(), "kind": object.GetKind()}
	metadata := map[string]any{"name": object.GetName(), "namespace": object.GetNamespace()}
	for _, name := range []string{"labels", "annotations"} {
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", name)
		if entries, _ := value.(map[string]any); len(entries) > 0 {
			metadata[name] = entries
		}
	}
	intent["metadata"] = metadata
	if spec, ok := object.Object["spec"]; ok {
		intent["spec"] = spec
	}
	return intent
}

// dropUnsetEndpoint leaves an empty endpoint for the provider to fill in, as the topology controller does.
func dropUnsetEndpoint(object *unstructured.Unstructured) {
	spec, _ := object.Object["spec"].(map[string]any)
	endpoint, found := spec["controlPlaneEndpoint"].(map[string]any)
	maps.DeleteFunc(endpoint, func(name string, value any) bool {
		return (name == "host" || name == "port") && jsonvalue.IsZero(value)
	})
	if found && len(endpoint) == 0 {
		delete(spec, "controlPlaneEndpoint")
	}
}
