package proof

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/topology"
)

// unusedOverride matches the hook's refusal of an override that has no effect, which a class accepts in silence. The
// groups are the first places that have it, and its field.
var unusedOverride = regexp.MustCompile(`\[([^\]]+)\] [-\w]+(\.?)\S*: (?:would be lost|.*; remove the override)`)

// runChanged runs a case with the changed class. A generated case has an override everywhere, so it loses those that are
// refused for having no effect. Its objects must be the same without them.
func runChanged(ctx context.Context, class *topology.Class, c *Case) outcome {
	result := run(ctx, class, c.Cluster)
	if c.IsGiven || result.failure == nil {
		return result
	}
	for cluster := result.defaulted.DeepCopy(); ; {
		match := unusedOverride.FindStringSubmatch(fmt.Sprint(result.failure))
		if match == nil {
			return result
		}
		if !removeOverrides(cluster, strings.Split(match[1], ", ")) {
			return result
		}
		// The override's other fields may have an effect, so it can neither stay nor go.
		if match[2] != "" {
			result.isIncomparable = true
			return result
		}
		result.state, result.failure = class.Generate(ctx, cluster, nil)
	}
}

// removeOverrides takes the places as the hook names them, and reports whether one had an override.
func removeOverrides(cluster *clusterv1.Cluster, places []string) (removed bool) {
	remove := func(place string, overrides *[]clusterv1.ClusterVariable) {
		if slices.Contains(places, place) && len(*overrides) > 0 {
			*overrides = nil
			removed = true
		}
	}
	remove("control plane", &cluster.Spec.Topology.ControlPlane.Variables.Overrides)
	workers := &cluster.Spec.Topology.Workers
	for i, pool := range workers.MachineDeployments {
		remove("MachineDeployment "+pool.Name, &workers.MachineDeployments[i].Variables.Overrides)
	}
	for i, pool := range workers.MachinePools {
		remove("MachinePool "+pool.Name, &workers.MachinePools[i].Variables.Overrides)
	}
	return removed
}
