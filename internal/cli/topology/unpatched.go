package topology

import (
	"context"
	"reflect"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/internal/cli/fleet"
)

// poolsPerRun limits the pools in one run of Cluster API's generator. To find a pool's template, its patch engine parses
// the variables of every pool before it, so the time of a run grows with the square of their number.
const poolsPerRun = 20

// unpatched is what Cluster API generates before Capivara's patch, where that is the last one. Nothing in it is changed
// afterwards, so both sides of a plan can share it.
type unpatched struct {
	// classDigest and cluster are what it was generated from.
	classDigest string
	cluster     *clusterv1.Cluster

	state *State
	// request is what Cluster API asks Capivara, without the settings.
	request *runtimehooksv1.GeneratePatchesRequest
}

// generateUnpatched reuses the work of the earlier state, which may be nil, if only Capivara's settings or packs differ.
func (c *Class) generateUnpatched(ctx context.Context, cluster *clusterv1.Cluster, existing, earlier *State) (*unpatched, error) {
	if earlier != nil && earlier.unpatched != nil && earlier.unpatched.classDigest == c.digest() && reflect.DeepEqual(earlier.unpatched.cluster, cluster) {
		return earlier.unpatched, nil
	}
	u := &unpatched{classDigest: c.digest(), cluster: cluster.DeepCopy()}
	for _, workers := range splitPools(cluster.Spec.Topology.Workers) {
		smaller := *cluster
		smaller.Spec.Topology.Workers = workers
		extensions := c.newExtensionClient()
		extensions.onlyRecord = true
		state, err := c.runGenerator(ctx, &smaller, existing, extensions)
		if err != nil {
			return nil, err
		}
		if u.state == nil {
			u.state = state
			u.request = extensions.recorded
			continue
		}
		u.state.Parts = append(u.state.Parts, slices.DeleteFunc(state.Parts, func(part *Part) bool { return part.Name == "" })...)
		u.request.Items = append(u.request.Items, slices.DeleteFunc(extensions.recorded.Items, func(item runtimehooksv1.GeneratePatchesRequestItem) bool {
			return !isPool(item.HolderReference)
		})...)
	}
	u.state.Cluster.Spec.Topology.Workers = u.cluster.Spec.Topology.Workers
	return u, nil
}

// splitPools returns at least one group, and keeps the pools' order.
func splitPools(workers clusterv1.WorkersTopology) []clusterv1.WorkersTopology {
	if len(workers.MachineDeployments)+len(workers.MachinePools) <= poolsPerRun {
		return []clusterv1.WorkersTopology{workers}
	}
	var groups []clusterv1.WorkersTopology
	for pools := range slices.Chunk(workers.MachineDeployments, poolsPerRun) {
		groups = append(groups, clusterv1.WorkersTopology{MachineDeployments: pools})
	}
	for pools := range slices.Chunk(workers.MachinePools, poolsPerRun) {
		groups = append(groups, clusterv1.WorkersTopology{MachinePools: pools})
	}
	return groups
}

// digestWithoutSettings covers all that the generator reads of a class, up to its last patch, which must be Capivara's.
func (c *Class) digestWithoutSettings() string {
	spec := c.Spec.DeepCopy()
	spec.Patches[len(spec.Patches)-1].External.Settings = nil
	inputs := []any{c.Namespace, c.Name, spec, c.contracts}
	for _, ref := range fleet.References(c.ClusterClass) {
		ref.Field = ""
		inputs = append(inputs, c.templates[ref])
	}
	for _, variable := range c.Status.Variables {
		for _, definition := range variable.Definitions {
			inputs = append(inputs, variable.Name, definition.From)
		}
	}
	otherSettings := map[string]map[string]string{}
	for name, extension := range c.extensions {
		if !extension.isCapivara {
			otherSettings[name] = extension.settings
		}
	}
	return digest(inputs, otherSettings)
}
