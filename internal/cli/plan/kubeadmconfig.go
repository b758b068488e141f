package plan

import (
	"k8s.io/apimachinery/pkg/api/equality"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	kubeadm "sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg"
	"sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg/desiredstate"
)

// matchesNeitherForm reports whether a Machine's configuration, which may be nil, differs from both the one to join and
// the one to initialise. Cluster API finds the same, but spends much longer on describing the difference.
func matchesNeitherForm(config *bootstrapv1.KubeadmConfig, controlPlane *controlplanev1.KubeadmControlPlane, cluster *clusterv1.Cluster) bool {
	if config == nil {
		return false
	}
	for _, join := range []bool{true, false} {
		wanted, err := desiredstate.ComputeDesiredKubeadmConfig(controlPlane, cluster, join, config.Name, config)
		if err != nil {
			return false
		}
		if wanted, current := kubeadm.PrepareKubeadmConfigsForDiff(wanted, config, join); equality.Semantic.DeepEqual(&wanted.Spec, &current.Spec) {
			return false
		}
	}
	return true
}
