package plan

import (
	"cmp"
	"net/netip"
	"slices"

	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/cli/topology"
)

// fileOf returns the file at a path. Its Path is empty if there is none.
func fileOf(spec *bootstrapv1.KubeadmConfigSpec, path string) bootstrapv1.File {
	for _, file := range spec.Files {
		if file.Path == path {
			return file
		}
	}
	return bootstrapv1.File{}
}

// explainKubeProxy says that a change of kube-proxy does not reach a cluster that exists, since only kubeadm init installs it.
func explainKubeProxy(target *Target, before, after *bootstrapv1.KubeadmConfigSpec) {
	const (
		configuration = "/etc/capivara/kube-proxy.yaml"
		onlyAtInit    = "kube-proxy is set up only when a cluster is created, so "
	)
	skips := func(spec *bootstrapv1.KubeadmConfigSpec) bool {
		return slices.Contains(spec.InitConfiguration.SkipPhases, "addon/kube-proxy") || slices.Contains(spec.InitConfiguration.SkipPhases, "addon")
	}
	switch {
	case !skips(before) && skips(after):
		target.addReason(InPlace, onlyAtInit+"it keeps running; to remove it, delete the DaemonSet and the ConfigMap kube-system/kube-proxy")
	case skips(before) && !skips(after):
		target.addReason(InPlace, onlyAtInit+"this does not install it; on a control plane machine, run `kubeadm init phase addon kube-proxy` "+
			"with a --config that has the cluster's ClusterConfiguration and kube-proxy's settings")
	case fileOf(before, configuration).Content != fileOf(after, configuration).Content:
		target.addReason(InPlace, onlyAtInit+"it keeps its settings; edit the ConfigMap kube-system/kube-proxy, and restart the DaemonSet")
	}
}

// endpoint returns what is known of the control plane's endpoint. The earlier one counts, since Cluster API keeps it.
func (c *comparison) endpoint() (endpoint clusterv1.APIEndpoint) {
	for _, s := range []*side{c.after, c.before} {
		if s == nil || s.generated == nil {
			continue
		}
		if known := topology.ControlPlaneEndpoint(s.cluster, s.generated.Parts[0].Object); known.IsValid() {
			endpoint = known
		}
	}
	return endpoint
}

// checkKubeVIP reports a control plane that stops serving its endpoint, which Cluster API cannot change.
func checkKubeVIP(target *Target, before, after *bootstrapv1.KubeadmConfigSpec, endpoint clusterv1.APIEndpoint) {
	was, is := topology.ReadKubeVIP(before.Files, endpoint), topology.ReadKubeVIP(after.Files, endpoint)
	if !was.FromVariable && !is.FromVariable {
		return
	}
	if !is.Exists {
		target.addDanger("kubeVIP is removed, so nothing holds the virtual address once the control plane has rolled; " +
			"unless something else serves the Cluster's endpoint, the cluster becomes unreachable")
		return
	}
	if is.LacksAddress() {
		target.addDanger("kubeVIP has no address, and the Cluster's endpoint is a name, so no new control plane machine boots; set kubeVIP.address")
	}
	if was.Exists && !was.Address.IsValid() && is.Address.IsValid() && !endpoint.IsValid() {
		target.addReason(InPlace, "the Cluster's endpoint is not in the files; unless kubeVIP.address is that endpoint, the cluster becomes unreachable")
	}
	address, _ := netip.ParseAddr(endpoint.Host)
	addressMoves := was.Address.IsValid() && is.Address.IsValid() && is.Address != was.Address && is.Address != address
	oldPort := cmp.Or(was.Port, before.InitConfiguration.LocalAPIEndpoint.BindPort, 6443)
	if addressMoves || is.Port != 0 && is.Port != oldPort && is.Port != endpoint.Port {
		target.addDanger("the address or port of kubeVIP changes, but nodes and kubeconfigs keep the old endpoint, " +
			"so the cluster becomes unreachable once the control plane has rolled; create a new Cluster instead")
	}
}
