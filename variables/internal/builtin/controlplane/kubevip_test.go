package controlplane_test

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
)

const kubeVIPManifest = "/etc/kubernetes/manifests/kube-vip.yaml"

// readKubeVIP returns a manifest's environment, and the file of the node that the pod uses as its kubeconfig.
func readKubeVIP(t *testing.T, manifest string) (env map[string]string, kubeconfig string) {
	t.Helper()
	var pod corev1.Pod
	if err := yaml.UnmarshalStrict([]byte(manifest), &pod); err != nil || len(pod.Spec.Containers) != 1 {
		t.Fatalf("%v:\n%s", err, manifest)
	}
	env = map[string]string{}
	for _, variable := range pod.Spec.Containers[0].Env {
		if _, repeated := env[variable.Name]; repeated {
			t.Errorf("%s is set twice", variable.Name)
		}
		env[variable.Name] = variable.Value
	}
	if at := pod.Spec.Containers[0].VolumeMounts[0].MountPath; at != "/etc/kubernetes/admin.conf" {
		t.Errorf("the kubeconfig is mounted at %s, where kube-vip does not look", at)
	}
	return env, pod.Spec.Volumes[0].HostPath.Path
}

func kubeVIP(value string) hook.Cluster { return hook.Cluster{Values: hook.Values{"kubeVIP": value}} }

func installAt(t *testing.T, cluster hook.Cluster, endpoint string, join bool) *testnode.Root {
	t.Helper()
	m := machine(t, cluster)
	m.Endpoint, m.Join = endpoint, join
	return testnode.NewRoot(t).Install(m.Read(t))
}

func TestKubeVIPIsSuperAdminOnlyDuringInit(t *testing.T) {
	for _, tc := range []struct{ value, endpoint, address, length string }{
		{"{address: 192.0.2.20}", "192.0.2.20:6443", "192.0.2.20", "32"},
		{"{address: '2001:DB8::20'}", "[2001:db8::20]:6443", "2001:db8::20", "128"},
		{"{address: 192.0.2.20}", "api.example.com:6443", "192.0.2.20", "32"},
		{"{interface: eth0}", "192.0.2.21:6443", "192.0.2.21", "32"},
		{"{interface: eth0}", "[2001:db8::21]:6443", "2001:db8::21", "128"},
	} {
		for _, run := range []struct{ ignition, join bool }{{false, false}, {false, true}, {true, false}, {true, true}} {
			t.Run(fmt.Sprintf("%s at %s %+v", tc.value, tc.endpoint, run), func(t *testing.T) {
				cluster := kubeVIP(tc.value)
				cluster.Ignition, cluster.Class = run.ignition, "{postKubeadmCommands: [record]}"
				root := installAt(t, cluster, tc.endpoint, run.join)
				root.Program("kubeadm", `cp "$CAPIVARA_ROOT`+kubeVIPManifest+`" "$CAPIVARA_ROOT/during-kubeadm"`)
				root.Program("record", `cp "$CAPIVARA_ROOT`+kubeVIPManifest+`" "$CAPIVARA_ROOT/during-commands"`)
				if output, err := root.Boot(); err != nil || output != "" {
					t.Fatalf("%v: %s", err, output)
				}

				during := "/etc/kubernetes/super-admin.conf"
				if run.join {
					during = "/etc/kubernetes/admin.conf"
				}
				for file, want := range map[string]string{"/during-kubeadm": during, "/during-commands": during, kubeVIPManifest: "/etc/kubernetes/admin.conf"} {
					if env, kubeconfig := readKubeVIP(t, root.Text(file)); kubeconfig != want || env["address"] != tc.address || env["vip_subnet"] != tc.length {
						t.Errorf("%s uses %s, with %v", file, kubeconfig, env)
					}
				}
				if files, err := os.ReadDir(root.Path("/etc/kubernetes/manifests")); err != nil || len(files) != 1 {
					t.Errorf("the kubelet's folder has %v: %v", files, err)
				}
			})
		}
	}
}

func TestKubeVIPChecksTheEndpointAtBoot(t *testing.T) {
	installAt(t, kubeVIP("{interface: eth0}"), "api.example.com:6443", false).BootFails("'api.example.com' is not an IP address; set kubeVIP.address")

	output, err := installAt(t, kubeVIP("{address: 192.0.2.20}"), "192.0.2.2:6443", true).Boot()
	if err != nil || !strings.Contains(output, "kubeVIP.address is not the control plane endpoint, 192.0.2.2") {
		t.Errorf("%v: %s", err, output)
	}
}

func TestKubeVIPDoesNotHideThatKubeadmFailed(t *testing.T) {
	root := installAt(t, kubeVIP("{interface: eth0}"), "192.0.2.20:6443", false)
	root.Program("kubeadm", "exit 1")
	if output, err := root.Boot(); err == nil || !strings.Contains(output, "kubeadm did not finish") {
		t.Errorf("%v: %s", err, output)
	}
	root.Program("kubeadm", "")
	if env, kubeconfig := readKubeVIP(t, root.MustBoot().Text(kubeVIPManifest)); kubeconfig != "/etc/kubernetes/admin.conf" || env["address"] != "192.0.2.20" {
		t.Errorf("after a second boot, it uses %s, with %v", kubeconfig, env)
	}
}

func TestKubeVIPGetsThePrefixLengthByTheNameThatItsVersionReads(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for image, name := range map[string]string{
		"kube-vip:v0.6.4": "vip_cidr", "kube-vip:v0.8.10": "vip_cidr", "kube-vip:main": "vip_cidr", "example.com:5000/kube-vip" + digest: "vip_cidr",
		"kube-vip:v0.9.0": "vip_subnet", "kube-vip:v0.10.0": "vip_subnet", "example.com:5000/kube-vip:v1.0.0" + digest: "vip_subnet",
	} {
		manifest := machine(t, kubeVIP("{address: 192.0.2.20, image: '"+image+"'}")).Read(t).Text(kubeVIPManifest)
		if env, _ := readKubeVIP(t, manifest); env[name] != "32" || env["vip_cidr"]+env["vip_subnet"] != "32" || !strings.Contains(manifest, image) {
			t.Errorf("%s gets:\n%s", image, manifest)
		}
	}
}

func TestKubeVIPEnvironmentReplacesOursAndStaysData(t *testing.T) {
	cluster := kubeVIP(`{env: {vip_leaseduration: "30", vip_nodename: a, "no": '{{ "a" }} $(port) #\'}}`)
	env, _ := readKubeVIP(t, machine(t, cluster).Read(t).Text(kubeVIPManifest))
	if env["vip_leaseduration"] != "30" || env["vip_nodename"] != "a" || env["no"] != `{{ "a" }} $$(port) #\` {
		t.Errorf("got %v", env)
	}
}

// kubeVIPContainer returns the container for a value of env.
func kubeVIPContainer(t *testing.T, env string) corev1.Container {
	t.Helper()
	var pod corev1.Pod
	if err := yaml.UnmarshalStrict([]byte(machine(t, kubeVIP("{address: 192.0.2.20, env: {"+env+"}}")).Read(t).Text(kubeVIPManifest)), &pod); err != nil {
		t.Fatal(err)
	}
	return pod.Spec.Containers[0]
}

func TestKubeVIPGetsOneMode(t *testing.T) {
	const peer = "bgp_peers: '192.0.2.1:65001::false'"
	for env, want := range map[string]string{
		"bgp_enable: 'false'":                                    "bgp_enable=false vip_arp=true",
		"vip_routingtable: 'true'":                               "vip_arp=false vip_routingtable=true",
		"bgp_enable: 'True', " + peer:                            "bgp_routerid=status.hostIP bgp_enable=True vip_arp=false",
		"bgp_enable: '1', bgp_routerid: 192.0.2.3, " + peer:      "bgp_enable=1 bgp_routerid=192.0.2.3 vip_arp=false",
		"bgp_enable: 'true', bgp_routerinterface: eth0, " + peer: "bgp_enable=true vip_arp=false",
	} {
		var got []string
		for _, variable := range kubeVIPContainer(t, env).Env {
			if variable.ValueFrom != nil {
				variable.Value = variable.ValueFrom.FieldRef.FieldPath
			}
			if slices.Contains([]string{"bgp_enable", "bgp_routerid", "vip_arp", "vip_routingtable"}, variable.Name) {
				got = append(got, variable.Name+"="+variable.Value)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gives %v, want %s", env, got, want)
		}
	}
}

func TestKubeVIPGetsTheImageAndThePrivilegesThatItNeeds(t *testing.T) {
	for env, want := range map[string]string{
		"svc_enable: 'false'":                         "kube-vip:v1.1.1",
		"svc_enable: 'true'":                          "kube-vip:v1.1.2",
		"lb_enable: 'true'":                           "kube-vip:v1.1.1",
		"lb_fwdmethod: masquerade":                    "kube-vip:v1.1.1",
		"lb_enable: 'true', lb_fwdmethod: masquerade": "kube-vip-iptables:v1.1.1 privileged",
	} {
		container := kubeVIPContainer(t, env)
		got := strings.TrimPrefix(container.Image, "ghcr.io/kube-vip/")
		if container.SecurityContext.Privileged != nil {
			got += " privileged"
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", env, got, want)
		}
	}
}

func TestKubeVIPRefusesAnEnvironmentThatStopsIt(t *testing.T) {
	hook.Refusals(t, "kubeVIP", map[string]string{
		"{env: {vip_arp: 'true', bgp_enable: 'true'}}":          "turns on vip_arp and bgp_enable",
		"{env: {vip_routingtable: 'true', bgp_enable: 'true'}}": "turns on bgp_enable and vip_routingtable",
		"{env: {vip_arp: 'false'}}":                             "turns on no other mode",
		"{env: {vip_wireguard: 'true'}}":                        "turns on vip_wireguard",
		"{env: {cp_enable: 'false'}}":                           "nothing to serve",
		"{env: {bgp_enable: 'true'}}":                           "names no peer",
		"{env: {svc_enable: 'yes'}}":                            "env[svc_enable]: is not a boolean",
		"{env: {vip_leaseduration: 30s}}":                       "env[vip_leaseduration]: is not a whole number",
		"{env: {vip_leaseduration: '10'}}":                      "make vip_leaseduration (15 by default) greater",
		"{env: {vip_retryperiod: '9'}}":                         "greater than 1.2 times vip_retryperiod",

		"{image: 'ghcr.io/kube-vip/kube-vip:v1.1.2', env: {lb_enable: 'true', lb_fwdmethod: masquerade}}": "image: has no iptables",
	})
	cluster := kubeVIP("{env: {bgp_enable: 'true', bgp_peeraddress: '2001:db8::1'}}")
	cluster.Network.Services = []string{"fd00::/108"}
	cluster.Refused(t, "cannot be its router ID")
	kubeVIP("{env: {vip_leaseduration: '5', vip_renewdeadline: '3', vip_retryperiod: '1'}}").Unwarned(t)
}

func TestWritingOutKubeVIPsDefaultPortRollsNothing(t *testing.T) {
	if got, want := machine(t, kubeVIP("{interface: eth0, port: 6443}")).Spec, machine(t, kubeVIP("{interface: eth0}")).Spec; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestKubeVIPAndTheAPIServerAgreeOnThePort(t *testing.T) {
	const both = "{initConfiguration: {localAPIEndpoint: {bindPort: 8443}}, joinConfiguration: {controlPlane: {localAPIEndpoint: {bindPort: 8443}}}}"
	for _, version := range []string{"v1beta1", "v1beta2"} {
		for value, want := range map[string]int32{"{address: 192.0.2.20}": 8443, "{address: 192.0.2.20, port: 443}": 443} {
			cluster := kubeVIP(value)
			cluster.APIVersion, cluster.Class = version, both
			root, spec := install(t, cluster), machine(t, cluster).Spec
			env, _ := readKubeVIP(t, root.Text(kubeVIPManifest))
			if command := root.StaticPods()["kube-apiserver"].Spec.Containers[0].Command; !slices.Contains(command, "--secure-port="+env["port"]) ||
				env["port"] != fmt.Sprint(want) || spec.JoinConfiguration.ControlPlane.LocalAPIEndpoint.BindPort != want {
				t.Errorf("%s: kube-vip has %v, the API server %v, and a join %+v", value, env, command, spec.JoinConfiguration.ControlPlane)
			}
			if names := spec.ClusterConfiguration.APIServer.CertSANs; !slices.Equal(names, []string{"192.0.2.20"}) {
				t.Errorf("the certificate is for %v", names)
			}
		}
	}
}

func TestKubeVIPWithAClassThatDisagrees(t *testing.T) {
	cluster := kubeVIP("{interface: eth0}")
	for class, message := range map[string]string{
		"{files: [{path: /etc/kubernetes/manifests/vip.yaml, content: 'image: kube-vip'}]}":         "the file /etc/kubernetes/manifests/vip.yaml, which runs kube-vip too",
		"{initConfiguration: {localAPIEndpoint: {bindPort: 8443}}}":                                 "kubeVIP.port: is needed",
		"{clusterConfiguration: {controlPlaneEndpoint: 'api.example.com:6443'}}":                    "kubeVIP.address: is needed",
		"{clusterConfiguration: {apiServer: {extraArgs: [{name: bind-address, value: 10.0.0.1}]}}}": "--bind-address from the class",
		"{clusterConfiguration: {apiServer: {extraArgs: [{name: secure-port, value: '443'}]}}}":     "--secure-port from the class",
	} {
		cluster.Class = class
		cluster.Refused(t, message)
	}

	cluster = kubeVIP("{address: 192.0.2.20}")
	cluster.Class = "{clusterConfiguration: {controlPlaneEndpoint: '192.0.2.21:6443'}}"
	cluster.Warned(t, "kubeVIP.address: is not the class's controlPlaneEndpoint, 192.0.2.21")
	cluster.Class = "{clusterConfiguration: {controlPlaneEndpoint: 192.0.2.20}, files: [{path: /etc/kube-vip.hosts, content: a}]}"
	cluster.Unwarned(t)
	cluster.Class = "{files: [{path: " + kubeVIPManifest + ", content: old}]}"
	if files := cluster.Warned(t, "replaces the class's "+kubeVIPManifest).Kubeadm(hook.ControlPlane).Files; files[0].Path != kubeVIPManifest || files[0].Content == "old" {
		t.Errorf("the first file is %+v", files[0])
	}
	cluster.ControlPlane.Version = "v1.28.0"
	cluster.Refused(t, "needs Kubernetes 1.29")

	hook.Refusals(t, "kubeVIP", map[string]string{
		"{address: 192.0.2.20/24}":     "with no prefix length",
		"{address: 127.0.0.1}":         "not a loopback",
		"{address: api.example.com}":   "must be a unicast IP address",
		"{interface: 'eth 0'}":         "must be the name of a network interface",
		"{image: kube-vip}":            "must be an image with a tag",
		"{env: {vip_interface: eth0}}": "set interface instead",
	})
}

func TestKubeVIPFindsWhatIsLeftFromRunningItByHand(t *testing.T) {
	const command = "'kube-vip manifest pod >/etc/kubernetes/manifests/vip.yaml'"
	for left, warning := range map[string]string{
		"{preKubeadmCommands: [" + command + "]}":                  "is used with a boot command",
		"{postKubeadmCommands: [" + command + "]}":                 "is used with a boot command",
		"{files: [{path: /opt/vip.sh, content: " + command + "}]}": "is used with the file /opt/vip.sh",
	} {
		inClass, inVariable := kubeVIP("{interface: eth0}"), kubeVIP("{interface: eth0}")
		inClass.Class, inVariable.Values["nodeSetup"] = left, left
		inClass.Warned(t, warning)
		inVariable.Warned(t, warning)
	}

	cluster := kubeVIP("{interface: eth0}")
	cluster.Values["nodeSetup"] = "{files: [{path: /etc/kubernetes/manifests/vip.yaml, content: 'image: kube-vip'}]}"
	cluster.Refused(t, "the file /etc/kubernetes/manifests/vip.yaml, which runs kube-vip too")
	cluster.Values["nodeSetup"] = "{preKubeadmCommands: ['crictl pull kube-vip:v1.0.0', 'ls /etc/kubernetes/manifests']}"
	cluster.Unwarned(t)
}
