package plan

import (
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/topology"
)

// pool is a MachineDeployment or a MachinePool, as a Cluster's topology has it.
type pool struct {
	role     topology.Role
	name     string
	replicas int
	// deferredBy is the annotation that keeps the pool from a new version, if any.
	deferredBy string
}

func (p pool) is(part *topology.Part) bool { return p.role == part.Role && p.name == part.Name }

func poolsOf(cluster *clusterv1.Cluster) []pool {
	var pools []pool
	sequenceHeld := map[topology.Role]bool{}
	add := func(role topology.Role, name string, replicas *int32, annotations map[string]string) {
		added := pool{role: role, name: name, replicas: int(ptr.Deref(replicas, 1))}
		if _, holds := annotations[clusterv1.ClusterTopologyHoldUpgradeSequenceAnnotation]; holds || sequenceHeld[role] {
			sequenceHeld[role] = true
			added.deferredBy = clusterv1.ClusterTopologyHoldUpgradeSequenceAnnotation
		} else if _, deferred := annotations[clusterv1.ClusterTopologyDeferUpgradeAnnotation]; deferred {
			added.deferredBy = clusterv1.ClusterTopologyDeferUpgradeAnnotation
		}
		pools = append(pools, added)
	}
	for _, pool := range cluster.Spec.Topology.Workers.MachineDeployments {
		add(topology.MachineDeployment, pool.Name, pool.Replicas, pool.Metadata.Annotations)
	}
	for _, pool := range cluster.Spec.Topology.Workers.MachinePools {
		add(topology.MachinePool, pool.Name, pool.Replicas, pool.Metadata.Annotations)
	}
	return pools
}

// deferredBy returns the annotation that keeps a pool from a new version, if any.
func (s *side) deferredBy(part *topology.Part) string {
	if s.deferredPools == nil {
		s.deferredPools = map[[2]string]string{}
		for _, pool := range poolsOf(s.cluster) {
			s.deferredPools[[2]string{string(pool.role), pool.name}] = pool.deferredBy
		}
	}
	return s.deferredPools[[2]string{string(part.Role), part.Name}]
}

// machinesOf counts a part's machines. Where an autoscaler decides and nothing is live, it returns the minimum.
func machinesOf(part *topology.Part) int {
	if part.Infrastructure == nil {
		return 0
	}
	if replicas, found, _ := unstructured.NestedInt64(part.Object.Object, "spec", "replicas"); found {
		return int(replicas)
	}
	if minimum, err := strconv.Atoi(part.Object.GetAnnotations()[clusterv1.AutoscalerMinSizeAnnotation]); err == nil {
		return minimum
	}
	return 1
}

func versionOf(part *topology.Part) string {
	path := []string{"spec", "template", "spec", "version"}
	if part.Role == topology.ControlPlane {
		path = []string{"spec", "version"}
	}
	version, _, _ := unstructured.NestedString(part.Object.Object, path...)
	return version
}
