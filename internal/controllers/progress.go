package controllers

import (
	"k8s.io/utils/ptr"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
)

// progress reads from the binding what Cluster API has done with content. The set's own condition
// does not tell: it names no payload, and can be true while one is missing.
func (r *round) progress(p parcel, content payload) *outcome {
	var record *addonsv1.ResourceBinding
	for _, set := range r.binding.Spec.Bindings {
		if set.ClusterResourceSetName == p.name {
			record = set.GetResource(addonsv1.ResourceRef{Kind: string(addonsv1.SecretClusterResourceSetResourceKind), Name: p.name})
		}
	}
	switch {
	case record == nil || record.Hash != content.hash():
		return r.pending(p)
	case ptr.Deref(record.Applied, false):
		return outcomef(reasonDelivered, "")
	case p.namespace != "":
		return outcomef(reasonApplyFailed, "Cluster API could not apply %s. If it exists there with another type or is immutable, "+
			"delete it there. Cluster API's log has the error, under ClusterResourceSet %s", p.delivers, p.name)
	default:
		return outcomef(reasonApplyFailed, "Cluster API could not apply %s. Its log has the error, under ClusterResourceSet %s", p.delivers, p.name)
	}
}

func (r *round) pending(p parcel) *outcome {
	switch {
	case !reachable(r.cluster):
		return outcomef(reasonWaitingForControlPlane, "Cluster API will apply %s once it can reach the workload cluster", p.delivers)
	case r.leaving != "":
		return outcomef(reasonApplying, "Cluster API will apply %s once it has deleted ClusterResourceSet %s", p.delivers, r.leaving)
	default:
		return outcomef(reasonApplying, "Cluster API has yet to apply %s through ClusterResourceSet %s", p.delivers, p.name)
	}
}

func reachable(cluster *clusterv1.Cluster) bool {
	return conditions.IsTrue(cluster, clusterv1.ClusterRemoteConnectionProbeCondition)
}
