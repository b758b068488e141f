package controlplane_test

import (
	"strings"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

// onlyKubeProxy leaves kubeadm init no phase but that of kube-proxy.
const onlyKubeProxy = `
initConfiguration:
  nodeRegistration: {criSocket: "unix:///nonexistent.sock"}
  skipPhases: [preflight, certs, kubeconfig, etcd, control-plane, kubelet-start, wait-control-plane, upload-config, upload-certs,
    mark-control-plane, bootstrap-token, kubelet-finalize, addon/coredns, show-join-command]`

func kubeProxy(value string) hook.Cluster {
	return hook.Cluster{Values: hook.Values{"kubeProxy": value}}
}

func TestKubeadmInstallsKubeProxyAsAsked(t *testing.T) {
	for value, fragments := range map[string][]string{
		"{mode: Disabled}":     nil,
		"{mode: IPTables}":     {"mode: iptables"},
		"{mode: NFTables}":     {"mode: nftables"},
		"{metrics: Localhost}": {`mode: ""`, "metricsBindAddress: 127.0.0.1:10249"},
		hook.FullValues()["kubeProxy"]: {
			"mode: ipvs", "strictARP: true", "scheduler: lc", "metricsBindAddress: 0.0.0.0:10249",
			"maxPerCore: 0", "min: 262144", "tcpEstablishedTimeout: 2h0m0s", "tcpCloseWaitTimeout: 0s",
		},
	} {
		for _, ignition := range []bool{false, true} {
			cluster := kubeProxy(value)
			cluster.Ignition, cluster.Class = ignition, onlyKubeProxy
			root := install(t, cluster)
			// The commands must be safe to run again after a failed boot.
			root.Program("kubeadm", "exit 1")
			if _, err := root.Boot(); err == nil {
				t.Fatal("the boot hid that kubeadm failed")
			}
			root.Program("kubeadm", "")
			output := root.MustBoot().WithEmptyCluster().Kubeadm("init")
			if strings.Contains(output, "kind: DaemonSet") != (fragments != nil) {
				t.Errorf("%s:\n%s", value, output)
			}
			for _, fragment := range fragments {
				if !strings.Contains(output, fragment) {
					t.Errorf("%s lacks %s:\n%s", value, fragment, output)
				}
			}
		}
	}
}

func TestKubeProxyMergesWithTheDockerProviders(t *testing.T) {
	const providers = "\n---\napiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\nconntrack:\n# A comment: here\n  maxPerCore: 0\n"
	cluster := kubeProxy("{mode: NFTables, conntrack: {tcpEstablishedTimeout: 2h}}")
	cluster.Machine, cluster.Class = hook.Template{Kind: "DevMachineTemplate", Spec: "{backend: {docker: {}}}"}, onlyKubeProxy
	for ignition, config := range map[bool]string{false: "/run/kubeadm/kubeadm.yaml", true: "/etc/kubeadm.yml"} {
		cluster.Ignition = ignition
		root := install(t, cluster)
		root.Write(config, root.Text(config)+providers)
		root.Program("kubeadm", "exit 1")
		if _, err := root.Boot(); err == nil {
			t.Fatal("the boot hid that kubeadm failed")
		}
		root.Program("kubeadm", "")
		output := root.MustBoot().WithEmptyCluster().Kubeadm("init")
		for _, fragment := range []string{"mode: nftables", "maxPerCore: 0", "tcpEstablishedTimeout: 2h0m0s"} {
			if !strings.Contains(output, fragment) {
				t.Errorf("kube-proxy lacks %s:\n%s", fragment, output)
			}
		}

		root = install(t, cluster)
		root.Write(config, root.Text(config)+providers+"mode: ipvs\n")
		root.BootFails("already given kubeadm a KubeProxyConfiguration")
	}

	for _, field := range []string{"maxPerCore", "min"} {
		cluster.Values["kubeProxy"] = "{conntrack: {" + field + ": 65536}}"
		cluster.Refused(t, "kubeProxy.conntrack."+field+": cannot work with the Docker provider")
	}
}

func TestKubeProxyLeavesAJoinAlone(t *testing.T) {
	cluster := kubeProxy("{mode: IPVS}")
	cluster.Ignition = true
	if config := installAt(t, cluster, "", true).MustBoot().Text("/tmp/kubeadm.yml"); !strings.Contains(config, "JoinConfiguration") || strings.Contains(config, "KubeProxy") {
		t.Errorf("kubeadm join got:\n%s", config)
	}
}

func TestKubeProxysEmptySectionsRollNothing(t *testing.T) {
	for plain, written := range map[string]string{
		"{mode: IPVS}":     "{mode: IPVS, ipvs: {strictARP: false}, conntrack: {}}",
		"{mode: NFTables}": "{mode: NFTables, ipvs: {}}",
		"{mode: Disabled}": "{mode: Disabled, ipvs: {}, conntrack: {}}",
		"{}":               "{ipvs: {}, conntrack: {}}",
	} {
		if got, want := kubeProxy(written).Patch(t).Spec(hook.ControlPlane), kubeProxy(plain).Patch(t).Spec(hook.ControlPlane); got != want {
			t.Errorf("%s gives:\n%s\nand %s gives:\n%s", written, got, plain, want)
		}
	}
}

func TestKubeProxyWithAClassThatDisagrees(t *testing.T) {
	cluster := kubeProxy("{mode: NFTables}")
	for class, message := range map[string]string{
		"{initConfiguration: {skipPhases: [addon/kube-proxy]}}":                       "which the class leaves out",
		"{initConfiguration: {skipPhases: [addon]}}":                                  "which the class leaves out",
		"{files: [{path: /etc/proxy.yaml, content: 'kind: KubeProxyConfiguration'}]}": "in the class's /etc/proxy.yaml",
	} {
		cluster.Class = class
		cluster.Refused(t, "kubeProxy", message)
	}
	cluster.Class = `{preKubeadmCommands: ["echo KubeProxyConfiguration >> /run/kubeadm/kubeadm.yaml"]}`
	install(t, cluster).BootFails("already given kubeadm a KubeProxyConfiguration")

	cluster.ControlPlane.Version = "v1.30.9"
	cluster.Refused(t, "kubeProxy.mode: is NFTables, which needs Kubernetes 1.31")
	cluster = kubeProxy("{mode: IPVS}")
	cluster.ControlPlane.Version = "v1.35.0"
	cluster.Warned(t, "deprecated")
	hook.Refusals(t, "kubeProxy", map[string]string{
		"{ipvs: {strictARP: true}}":              "ipvs needs the mode IPVS",
		"{mode: Disabled, metrics: Localhost}":   "metrics cannot be set",
		"{mode: Disabled, conntrack: {min: 0}}":  "conntrack and metrics cannot be set",
		"{conntrack: {tcpCloseWaitTimeout: 1d}}": "must be a whole number of seconds",
		"{mode: ipvs}":                           "IPVS",
	})
}
