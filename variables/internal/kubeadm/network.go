package kubeadm

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
)

// Network is a Cluster's spec.clusterNetwork.
type Network struct {
	Pods, Services []string
	ServiceDomain  string
}

// Network returns the Cluster's network.
func (n *Node) Network() Network {
	given := n.editor.in.Network
	return Network{Pods: given.Pods, Services: given.Services, ServiceDomain: ptr.Deref(given.ServiceDomain, "")}
}

// WithDefaults fills in what kubeadm would.
func (n Network) WithDefaults() Network {
	n.ServiceDomain = cmp.Or(n.ServiceDomain, "cluster.local")
	if len(n.Services) == 0 {
		n.Services = []string{"10.96.0.0/12"}
	}
	return n
}

// IsIPv6 says whether the Cluster's first address family is IPv6.
func (n Network) IsIPv6() bool {
	ranges := slices.Concat(n.Services, n.Pods)
	return len(ranges) > 0 && strings.Contains(ranges[0], ":")
}
