package node_test

import (
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/http/httpproxy"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

// The password has characters that systemd, the shell and sed would each expand.
const proxyURL = "http://user:p%40$h&(x);*@proxy.example.com:3128"

func proxyCluster(extra string) hook.Cluster {
	return hook.Cluster{
		Values: hook.Values{"proxy": `{http: "` + proxyURL + `", https: "` + proxyURL + `", noProxy: [.corp.example, 10.8.0.0/20]` + extra + `}`},
		Class:  `{preKubeadmCommands: ['env >"$CAPIVARA_ROOT/before.env"'], postKubeadmCommands: ['env >"$CAPIVARA_ROOT/after.env"']}`,
		Network: runtimehooksv1.ClusterNetworkBuiltins{
			Pods: []string{"192.168.0.0/16", "fd00:1::/56"}, Services: []string{"10.128.0.0/12", "fd00:2::/108"}, ServiceDomain: new("k8s.example"),
		},
	}
}

// withoutLogin returns a Cluster whose proxy the API server may use.
func withoutLogin(extra string) hook.Cluster {
	cluster := proxyCluster(extra)
	cluster.Values["proxy"] = strings.ReplaceAll(cluster.Values["proxy"], proxyURL, openProxyURL)
	return cluster
}

const openProxyURL = "http://proxy.example.com:3128"

func environment(text string) map[string]string {
	variables := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		variables[name] = value
	}
	return variables
}

func TestProxyIsUsedForOutsideAddressesOnly(t *testing.T) {
	eachFormat(t, proxyCluster(""), func(t *testing.T, cluster hook.Cluster) {
		first, joining := controlPlane(t, cluster), worker(t, cluster)
		first.Endpoint, joining.Endpoint = "api.example.net:6443", "[2001:db8::6443]:6443"
		for _, machine := range []testnode.Machine{first, joining} {
			root := install(t, machine).RecordKubeadmEnvironment().MustBoot()
			if strings.Contains(strings.ToLower(root.Text("/kubeadm.env")), "_proxy=") {
				t.Errorf("kubeadm ran with the proxy:\n%s", root.Text("/kubeadm.env"))
			}
			for _, file := range []string{"/before.env", "/after.env"} {
				env := environment(root.Text(file))
				if env["http_proxy"] != proxyURL || env["no_proxy"] != env["NO_PROXY"] {
					t.Errorf("%s: the lower-case variables are %q and %q", file, env["http_proxy"], env["no_proxy"])
				}
				proxyFor := (&httpproxy.Config{HTTPSProxy: env["HTTPS_PROXY"], NoProxy: env["NO_PROXY"]}).ProxyFunc()
				outside := []string{"registry.k8s.io", "203.0.113.5", "[2001:db8::1]", "10.8.16.1", "other.example.net"}
				inside := []string{
					machine.Endpoint, "198.51.100.7:10250", "localhost", "169.254.169.254", "192.168.3.4", "[fd00:1::5]", "10.128.0.1", "[fd00:2::1]",
					"webhook.ns.svc", "webhook.ns.svc.k8s.example", "webhook.ns.svc.k8s.example.", "git.corp.example", "10.8.15.1",
				}
				for _, host := range slices.Concat(outside, inside) {
					proxy, err := proxyFor(&url.URL{Scheme: "https", Host: host})
					if err != nil || (proxy != nil) != slices.Contains(outside, host) {
						t.Errorf("%s: %s goes through %v (%v)", file, host, proxy, err)
					}
				}
			}
		}
	})
}

func TestNoProxyEntryThatGoCannotMatchIsAMistake(t *testing.T) {
	for entry, meant := range map[string]string{
		"10.0.0.0/8": "10.0.0.1", "10.0.0.1/8": "10.0.0.2", "10.0.0.1": "10.0.0.1", "10.0.0.1:443": "10.0.0.1", "fd00::/8": "[fd00::1]", "fd00::1": "[fd00::1]",
		"[fd00::1]:443": "[fd00::1]", "*.example.com": "a.example.com", "example.com:443": "example.com", "10.example": "10.example",
		"10.0.0/8": "10.0.0.1", "10.0.0.0/33": "10.0.0.0", "10.0.0": "10.0.0.1", "10.": "10.0.0.1", "10.0.0.256": "10.0.0.255", "010.0.0.1": "10.0.0.1",
		"10.0.0.1-10.0.0.9": "10.0.0.2", "10.0.0.1-9": "10.0.0.2", "example.com/24": "example.com", "fd00:/8": "[fd00::1]", "fd00:::1": "[fd00::1]", "[fd00::1]": "[fd00::1]",
	} {
		cluster := hook.Cluster{Values: hook.Values{"proxy": "{https: 'http://proxy', noProxy: ['" + entry + "']}"}}
		if proxy, _ := (&httpproxy.Config{HTTPSProxy: "proxy", NoProxy: entry}).ProxyFunc()(&url.URL{Scheme: "https", Host: meant}); proxy == nil {
			cluster.Unwarned(t)
		} else {
			cluster.Refused(t, "proxy.noProxy[0]: is not a whole address or CIDR range")
		}
	}
}

func TestPasswordForTheAPIServerIsRefusedAndNotQuoted(t *testing.T) {
	message := proxyCluster(", apiServer: true").Refused(t, "[control plane] proxy.apiServer: would put the proxy's login into the ConfigMap kubeadm-config")
	if strings.Contains(message, "p%40") {
		t.Errorf("the message shows the password: %s", message)
	}
	proxyCluster("").Unwarned(t)
	hook.Cluster{Values: hook.Values{"proxy": "{https: 'http://proxy', apiServer: true}"}}.Unwarned(t)
}

func TestProxyScriptFindsTheEndpointOfFileDiscoveryAndCanRunTwice(t *testing.T) {
	root := install(t, worker(t, proxyCluster("")))
	root.Write("/run/kubeadm/kubeadm-join-config.yaml", "discovery:\n  file:\n    kubeConfigPath: /etc/discovery.yaml\n")
	root.Write("/etc/discovery.yaml", "clusters:\n- cluster:\n    server: https://api.example.net:6443\n")
	once := root.MustBoot().Text("/etc/capivara/proxy.env")
	if twice := root.MustBoot().Text("/etc/capivara/proxy.env"); twice != once || !strings.Contains(once, ",api.example.net,") {
		t.Errorf("first:\n%s\nsecond:\n%s", once, twice)
	}
}

func TestProxyRestartsOnlyTheRuntimeThatExists(t *testing.T) {
	calls := install(t, worker(t, proxyCluster(""))).MustBoot().Calls()
	reload, restart := strings.Index(calls, "daemon-reload"), strings.Index(calls, "try-restart --job-mode=ignore-dependencies containerd.service")
	if reload < 0 || restart < reload || strings.Count(calls, "restart") != 1 {
		t.Errorf("want a reload and then one restart, of containerd:\n%s", calls)
	}

	root := install(t, worker(t, proxyCluster("")))
	root.Program("systemctl", `case "$1" in show) echo LoadState=loaded ;; try-restart) exit 1 ;; esac`)
	root.BootFails("capivara: restart.sh failed")
}

func TestSystemdAcceptsTheProxyDropIns(t *testing.T) {
	analyze := testprogram.Find(t, "systemd-analyze")
	node := worker(t, proxyCluster("")).Read(t)
	if file := node.Files["/etc/capivara/proxy.env"]; file.Mode != 0o600 {
		t.Errorf("the password is in a file with the mode %o", file.Mode)
	}
	root := testnode.NewRoot(t).Install(node)
	for _, unit := range []string{"containerd", "crio", "kubelet"} {
		path := "/etc/systemd/system/" + unit + ".service"
		root.Write(path, "[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/bin/true\n")
		cmd := exec.Command(analyze, "verify", "--man=no", root.Path(path))
		// At this level it prints the unit as it understood it.
		cmd.Env = []string{"SYSTEMD_LOG_LEVEL=debug", "SYSTEMD_UNIT_PATH=" + root.Path("/etc/systemd/system")}
		output, err := cmd.CombinedOutput()
		if err != nil || !strings.Contains(string(output), "EnvironmentFile: /etc/capivara/proxy.env") || strings.Contains(string(output), "capivara-proxy.conf:") {
			t.Errorf("%s: %v\n%s", unit, err, output)
		}
	}
}

func TestProxyReachesControlPlanePodsOnlyWhenAskedFor(t *testing.T) {
	for extra, want := range map[string][]string{"": nil, ", apiServer: true": {"kube-apiserver"}} {
		var got []string
		for name, pod := range install(t, controlPlane(t, withoutLogin(extra))).RecordKubeadmEnvironment().MustBoot().StaticPods() {
			for _, variable := range pod.Spec.Containers[0].Env {
				if variable.Name == "HTTPS_PROXY" && variable.Value == openProxyURL {
					got = append(got, name)
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("with %q the proxy is in %v, want %v", extra, got, want)
		}
	}
}

func TestProxyForTheAPIServerIsRefusedWhereItWouldBeLost(t *testing.T) {
	cluster := withoutLogin(", apiServer: true")
	cluster.ControlPlane.Version = "v1.30.5"
	cluster.Refused(t, "proxy.apiServer: needs Kubernetes 1.31")
}

func TestAPIServerReachesAnExternalEtcdDirectly(t *testing.T) {
	cluster := withoutLogin(", apiServer: true")
	cluster.Class = "{clusterConfiguration: {etcd: {external: {endpoints: ['https://etcd.example.net:2379', 'https://[fd00:9::1]:2379']}}}}"
	env := *controlPlane(t, cluster).Spec.ClusterConfiguration.APIServer.ExtraEnvs
	if last := env[len(env)-1]; last.Name != "NO_PROXY" || !strings.HasSuffix(last.Value, ",etcd.example.net,fd00:9::1") {
		t.Errorf("the API server has %v", last)
	}
}

// Whoever edits a Cluster sets its network, even where the class locks the variable.
func TestClustersNetworkCannotReachTheShell(t *testing.T) {
	for _, network := range []runtimehooksv1.ClusterNetworkBuiltins{{ServiceDomain: new("a'$(id)'b")}, {Pods: []string{"10.0.0.0/8\nid"}}, {Services: []string{"#&"}}} {
		cluster := proxyCluster("")
		cluster.Network = network
		cluster.Refused(t, "proxy: needs the Cluster's spec.clusterNetwork")
	}
}

func TestProxyRefusals(t *testing.T) {
	hook.Refusals(t, "proxy", map[string]string{
		"{http: 'proxy.example.com:3128'}":          "http: must be a URL",
		`{https: "http://u:it's@proxy"}`:            "https: must be a URL",
		"{https: 'http://u:100%@proxy'}":            "percent-encoded",
		"{noProxy: [a]}":                            "need http or https",
		"{http: 'http://proxy', noProxy: ['a, b']}": "noProxy[0]: must be one host",
	})
}
