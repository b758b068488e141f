package plan

import controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"

// explainRemovedImages says how to undo a setting whose removal undoes nothing. The control plane's controller takes an
// empty repository or CoreDNS tag to mean that the workload cluster keeps what it has.
func explainRemovedImages(target *Target, before, after *controlplanev1.KubeadmControlPlane) {
	was, is := before.Spec.KubeadmConfigSpec.ClusterConfiguration, after.Spec.KubeadmConfigSpec.ClusterConfiguration
	switch {
	case is.ImageRepository != "":
	case was.ImageRepository != "":
		target.addReason(InPlace, "removing the image repository does not undo it, and the cluster goes on pulling from %s; "+
			"to go back, set controlPlaneImages.repository, or the class's imageRepository, to registry.k8s.io", was.ImageRepository)
	case was.DNS.ImageRepository != "" && is.DNS.ImageRepository == "":
		target.addReason(InPlace, "removing the repository of CoreDNS does not undo it, and CoreDNS is still pulled from %s; "+
			"to go back, set it to registry.k8s.io/coredns", was.DNS.ImageRepository)
	}
	if was.DNS.ImageTag != "" && is.DNS.ImageTag == "" {
		target.addReason(InPlace, "removing the tag of CoreDNS does not undo it, and CoreDNS stays at %s", was.DNS.ImageTag)
	}
}
