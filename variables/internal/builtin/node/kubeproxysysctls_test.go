package node_test

import (
	"testing"

	"github.com/tidwall/gjson"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

const (
	established = "net.netfilter.nf_conntrack_tcp_timeout_established"
	overwritten = "is overwritten by kube-proxy; remove it"
)

// poolWithSysctls gives the sysctls to a pool alone, whose template knows nothing of kube-proxy.
func poolWithSysctls(sysctls, kubeProxy string) hook.Cluster {
	cluster := hook.Cluster{Pools: []hook.Template{{Name: "a", Overrides: hook.Values{"node": "{sysctls: {" + sysctls + "}}"}}}}
	if kubeProxy != "" {
		cluster.Values = hook.Values{"kubeProxy": kubeProxy}
	}
	return cluster
}

func TestSysctlThatKubeProxyOverwritesIsRefused(t *testing.T) {
	for _, tc := range []struct{ sysctls, kubeProxy, message string }{
		{established + ": '60'", "", "node.sysctls[" + established + "]: " + overwritten},
		{established + ": '86400'", "", ""},
		{established + ": '60'", "{mode: Disabled}", ""},
		{established + ": '60'", "{conntrack: {tcpEstablishedTimeout: 0s}}", ""},
		{established + ": '60'", "{conntrack: {tcpEstablishedTimeout: 1m}}", ""},
		{established + ": '60'", "{conntrack: {tcpEstablishedTimeout: 2m}}", overwritten},
		{"'-net.netfilter.*_close_wait': '60'", "", "conntrack.tcpCloseWaitTimeout"},
		{"'net.netfilter.*_established': '60', " + established + ": '86400'", "", ""},
		{"net/netfilter/nf_conntrack_max: '1048576'", "", overwritten},
		{"net.nf_conntrack_max: '131072'", "", overwritten},
		{"net.nf_conntrack_max: '1000'", "{conntrack: {maxPerCore: 0}}", ""},
		{"net.nf_conntrack_max: '500000'", "{conntrack: {maxPerCore: 1, min: 500000}}", ""},
		{"net.netfilter.nf_conntrack_buckets: '1', net.netfilter.nf_conntrack_udp_timeout: '1'", "", ""},
		{"net.ipv4.conf.all.route_localnet: '0'", "", overwritten},
		{"net.ipv4.conf.all.route_localnet: '0'", "{mode: NFTables}", ""},
		{"net.ipv4.conf.all.arp_ignore: '2'", "{mode: IPVS}", ""},
		{"net.ipv4.conf.all.arp_ignore: '2'", "{mode: IPVS, ipvs: {strictARP: true}}", overwritten},
	} {
		cluster := poolWithSysctls(tc.sysctls, tc.kubeProxy)
		wantRefusal(t, cluster, tc.message)
		cluster.ControlPlane.Overrides, cluster.Pools = cluster.Pools[0].Overrides, nil
		wantRefusal(t, cluster, tc.message)
	}
}

func TestKubeProxyOnlyRaisesTheLimitOfConnectionsFrom137(t *testing.T) {
	withLimit := func(limit string) hook.Cluster {
		cluster := poolWithSysctls("net.nf_conntrack_max: '"+limit+"'", "")
		cluster.ControlPlane.Version, cluster.Pools[0].Version = "v1.37.0", "v1.37.0"
		return cluster
	}
	withLimit("1048576").Unwarned(t)
	withLimit("262144").Warned(t, "on a machine with more than 8 cores")
	withLimit("1000").Refused(t, overwritten)
}

func TestPoolLearnsOfKubeProxyFromTheControlPlane(t *testing.T) {
	withControlPlane := func(kubeadm string) hook.Cluster {
		cluster := poolWithSysctls(established+": '60'", "")
		cluster.ControlPlane.Spec = "{kubeadmConfigSpec: {" + kubeadm + "}}"
		return cluster
	}
	const configuration = `files: [{path: /a.yaml, content: "---\nkind: KubeProxyConfiguration\n`
	withControlPlane("initConfiguration: {skipPhases: [addon]}").Unwarned(t)
	withControlPlane(configuration + `conntrack: {tcpEstablishedTimeout: 0s}"}]`).Unwarned(t)
	withControlPlane(configuration+`mode: ipvs"}]`).Refused(t, overwritten)
	withControlPlane(`files: [{path: /audit.yaml, content: "users: [system:kube-proxy]"}]`).Refused(t, overwritten)

	const unknown = "is overwritten if kube-proxy runs with its defaults"
	withControlPlane("postKubeadmCommands: [kubectl delete daemonset kube-proxy]").Warned(t, unknown)
	hosted := withControlPlane("")
	hosted.ControlPlane.Kind = "KamajiControlPlaneTemplate"
	hosted.Warned(t, unknown)

	request := withControlPlane("").Request()
	for i, item := range request.Items {
		if item.UID == hook.ControlPlane {
			builtins := &request.Items[i].Variables[0].Value
			builtins.Raw = []byte(`{"controlPlane": {"version": ` + gjson.GetBytes(builtins.Raw, "controlPlane.version").Raw +
				`, "metadata": {"annotations": {"controlplane.cluster.x-k8s.io/skip-kube-proxy": ""}}}}`)
		}
	}
	if _, err := hook.Call(request); err != nil {
		t.Errorf("with the annotation: %v", err)
	}
}
