package node

import (
	"cmp"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"capivara.dev/capivara/variables/internal/kubeadm"
)

// kubeProxySysctl is a sysctl that kube-proxy may set as it starts.
type kubeProxySysctl struct {
	// value returns what kube-proxy sets, or 0 if it leaves the sysctl alone.
	value func(*kubeadm.KubeProxyConfiguration) int64
	// remedy follows "remove it, or".
	remedy string
}

const (
	conntrackMax      = "net.netfilter.nf_conntrack_max"
	conntrackMaxAlias = "net.nf_conntrack_max"
)

func conntrackTimeout(remedy string, unset time.Duration, field func(*kubeadm.KubeProxyConfiguration) *metav1.Duration) kubeProxySysctl {
	return kubeProxySysctl{remedy: remedy, value: func(c *kubeadm.KubeProxyConfiguration) int64 {
		return int64(ptr.Deref(field(c), metav1.Duration{Duration: unset}).Seconds())
	}}
}

func setIf(remedy string, value int64, applies func(*kubeadm.KubeProxyConfiguration) bool) kubeProxySysctl {
	return kubeProxySysctl{remedy: remedy, value: func(c *kubeadm.KubeProxyConfiguration) int64 {
		if applies(c) {
			return value
		}
		return 0
	}}
}

func isIPVS(c *kubeadm.KubeProxyConfiguration) bool       { return c.Mode == "ipvs" }
func hasStrictARP(c *kubeadm.KubeProxyConfiguration) bool { return isIPVS(c) && c.IPVS.StrictARP }

func hasLocalhostNodePorts(c *kubeadm.KubeProxyConfiguration) bool {
	return cmp.Or(c.Mode, "iptables") == "iptables" && ptr.Deref(c.IPTables.LocalhostNodePorts, true) && len(c.NodePortAddresses) == 0
}

// leastConntrackMax is what kube-proxy sets on a machine with one core.
var leastConntrackMax = kubeProxySysctl{remedy: "set kube-proxy's conntrack.maxPerCore to 0", value: func(c *kubeadm.KubeProxyConfiguration) int64 {
	if conntrackPerCore(c) <= 0 {
		return 0
	}
	return max(conntrackPerCore(c), ptr.Deref(c.Conntrack.Min, 131072))
}}

func conntrackPerCore(c *kubeadm.KubeProxyConfiguration) int64 {
	return ptr.Deref(c.Conntrack.MaxPerCore, 32768)
}

var kubeProxySysctls = map[string]kubeProxySysctl{
	conntrackMax:      leastConntrackMax,
	conntrackMaxAlias: leastConntrackMax,
	"net.netfilter.nf_conntrack_tcp_timeout_established": conntrackTimeout("set kube-proxy's conntrack.tcpEstablishedTimeout to 0s", 24*time.Hour,
		func(c *kubeadm.KubeProxyConfiguration) *metav1.Duration { return c.Conntrack.TCPEstablishedTimeout }),
	"net.netfilter.nf_conntrack_tcp_timeout_close_wait": conntrackTimeout("set kube-proxy's conntrack.tcpCloseWaitTimeout to 0s", time.Hour,
		func(c *kubeadm.KubeProxyConfiguration) *metav1.Duration { return c.Conntrack.TCPCloseWaitTimeout }),
	"net.netfilter.nf_conntrack_udp_timeout": conntrackTimeout("set kube-proxy's conntrack.udpTimeout to 0s", 0,
		func(c *kubeadm.KubeProxyConfiguration) *metav1.Duration { return &c.Conntrack.UDPTimeout }),
	"net.netfilter.nf_conntrack_udp_timeout_stream": conntrackTimeout("set kube-proxy's conntrack.udpStreamTimeout to 0s", 0,
		func(c *kubeadm.KubeProxyConfiguration) *metav1.Duration { return &c.Conntrack.UDPStreamTimeout }),
	"net.netfilter.nf_conntrack_tcp_be_liberal": setIf("turn off kube-proxy's conntrack.tcpBeLiberal", 1,
		func(c *kubeadm.KubeProxyConfiguration) bool { return c.Conntrack.TCPBeLiberal }),

	"net.ipv4.conf.all.route_localnet":      setIf("give kube-proxy another mode than IPTables", 1, hasLocalhostNodePorts),
	"net.ipv4.conf.all.arp_ignore":          setIf("turn off kube-proxy's ipvs.strictARP", 1, hasStrictARP),
	"net.ipv4.conf.all.arp_announce":        setIf("turn off kube-proxy's ipvs.strictARP", 2, hasStrictARP),
	"net.ipv4.ip_forward":                   setIf("give kube-proxy another mode than IPVS", 1, isIPVS),
	"net.ipv4.vs.conntrack":                 setIf("give kube-proxy another mode than IPVS", 1, isIPVS),
	"net.ipv4.vs.expire_nodest_conn":        setIf("give kube-proxy another mode than IPVS", 1, isIPVS),
	"net.ipv4.vs.expire_quiescent_template": setIf("give kube-proxy another mode than IPVS", 1, isIPVS),
}

// checkAgainstKubeProxy refuses a value of a sysctl that kube-proxy would overwrite.
func checkAgainstKubeProxy(node *kubeadm.Node, name string, setting SysctlValue) {
	configuration, known := node.KubeProxy()
	if configuration == nil {
		return
	}
	sysctl := kubeProxySysctls[name]
	wanted, _ := strconv.ParseInt(string(setting), 0, 64) // The kernel refuses anything else.
	set := sysctl.value(configuration)
	isMax := name == conntrackMax || name == conntrackMaxAlias
	switch {
	case set == 0, set == wanted && !isMax:
	case isMax && wanted >= set && (node.KubernetesAtLeast(37) || wanted == ptr.Deref(configuration.Conntrack.Min, 0)):
		// From 1.37, kube-proxy only raises the limit, and never beyond this for the sake of cores.
		const mostForCores = 1 << 20
		const mostCores = 1024
		cores := wanted / conntrackPerCore(configuration)
		if cores < mostCores && (wanted < mostForCores || !node.KubernetesAtLeast(37)) {
			node.Warn("is overwritten by kube-proxy on a machine with more than %d cores; remove it, or %s", cores, sysctl.remedy)
		}
	case known:
		node.Refuse("is overwritten by kube-proxy; remove it, or %s. For a cluster without kube-proxy, set kubeProxy.mode to Disabled, "+
			"or give the control plane the annotation controlplane.cluster.x-k8s.io/skip-kube-proxy", sysctl.remedy)
	default:
		node.Warn("is overwritten if kube-proxy runs with its defaults, which the control plane's template does not show; if so, remove it, or %s", sysctl.remedy)
	}
}
