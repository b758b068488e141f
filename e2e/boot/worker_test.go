//go:build boot

package boot

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/guest"
	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/registry"
	"capivara.dev/capivara/variables"
)

// kubeletDisk mounts a disk over the folder that the pull Secret goes into.
const kubeletDisk = `
diskSetup: {filesystems: [{device: /dev/vdb, partition: none, filesystem: ext4, label: kubelet}]}
mounts: [[LABEL=kubelet, /var/lib/kubelet]]`

// workerKubelet is written as /configz prints it.
const workerKubelet = `
maxPods: 42
podPidsLimit: 4096
kubeReserved: {memory: 128Mi}
systemReserved: {cpu: "1", memory: 64Mi}
reservedSystemCPUs: "0"
cpuManagerPolicy: static
topologyManagerPolicy: best-effort
evictionSoft: {nodefs.available: 15%}
evictionSoftGracePeriod: {nodefs.available: 1m30s}
imageGCHighThresholdPercent: 70
imageGCLowThresholdPercent: 50
containerLogMaxSize: 50Mi
maxParallelImagePulls: 4
registryPullQPS: 0
eventRecordQPS: 0
protectKernelDefaults: true
seccompDefault: true
serverTLSBootstrap: true
tlsMinVersion: VersionTLS12
tlsCipherSuites: [TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256]
clusterDNS: [169.254.20.10]
allowedUnsafeSysctls: [net.core.somaxconn]
enforceNodeAllocatable: [pods]
failSwapOn: false
memorySwap: {swapBehavior: LimitedSwap}
shutdownGracePeriod: 2m0s
shutdownGracePeriodCriticalPods: 10s`

const (
	password     = "open sesame"
	passwordHash = "$6$capivara$dj7CFpASpwaoZWdGkKOWk7CK6GAgcxoHwuSJg91acVrasYPFMgP.KYNHgky.65XbXB/2Us4.oWoDIH2xCMkiw/"

	// A guest cannot resolve these names. The proxy knows the first, and the second has a mirror.
	publicHost   = "public.capivara.test"
	mirroredHost = "mirrored.capivara.test"
)

const credentialProvider = `#!/bin/sh
cat >/dev/null
printf '{"apiVersion": "credentialprovider.kubelet.k8s.io/v1", "kind": "CredentialProviderResponse", "cacheKeyType": "Registry",
  "auth": {"%s": {"username": "plugin", "password": "%s"}}}' "$HOST" "$1+$PART"
`

// site is what a worker finds around it.
type site struct {
	// public is behind the proxy, and needs the login of the pull Secret.
	public *imageServer
	// mirror needs the robot's login, and has the pause image.
	mirror *imageServer
	// cloud needs the login that a credential provider has.
	cloud *imageServer
	// curious is a mirror that accepts only the login that the pull Secret has for the registry behind it.
	curious *imageServer
	proxy   *proxyServer
	key     guest.Key
}

func TestWorker(t *testing.T) {
	t.Parallel()
	s := site{
		public:  startRegistry(t, registry.Login{Username: "puller", Password: "public-password", Tokens: true}),
		mirror:  startRegistry(t, robot),
		cloud:   startRegistry(t, registry.Login{Username: "plugin", Password: "argument+environment"}),
		curious: startRegistry(t, registry.Login{Username: "puller", Password: "upstream-password"}),
		key:     guest.NewKey(t),
	}
	s.proxy = startProxy(t, url.UserPassword("user", "p@ssword"), map[string]string{publicHost + ":443": s.public.port.Address()})
	s.mirror.addSleeping("k8s/pause:chosen")

	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Settings: settings(), Worker: kubeletDisk})
	values := s.values(ns)
	wantEveryVariable(t, variables.ScopeNode, values)
	api, worker := createWorker(t, ns, values)
	m := bootNode(t, api, guest.Spec{
		Image: guest.Containerd2, UserData: ns.UserDataOf(worker),
		Servers: []process.Port{api.Port, s.proxy.port, s.mirror.port, s.cloud.port, s.curious.port},
	})
	fixture.Must(t, ns.ProvisionMachine(t.Context(), worker, "demo://"+guest.Name))
	ns.WaitCondition(worker, clusterv1.MachineNodeReadyCondition, metav1.ConditionTrue)
	m.approveServingCertificate()

	s.check(t, m, "first")
	if t.Failed() {
		return
	}
	m.runPods(slowToStop(publicHost + "/app:first"))
	m.Reboot()
	s.check(t, m, "second")
	outputs{"cat /var/tmp/stopped": "in order"}.check(t, m.Guest)

	s.mirror.wantPulled("k8s/pause:chosen", "hub/library/app:first", "hub/library/app:second")
	s.proxy.wantAskedForItsRoutes(t)
	m.wantOnlyRootToKnow(robot)
	for _, request := range s.curious.Requests() {
		if request.Password == "mirror-password" {
			t.Errorf("the pull Secret's entry for a mirror was used for %s, and the docs say that it never is", request.Path)
		}
	}
}

// values creates the Secrets that they name.
func (s site) values(ns *fixture.Namespace) fixture.Variables {
	ns.Create(
		secret("files", map[string]string{"hash": passwordHash, "public.crt": s.public.ca, "token": "from a Secret", "part": "environment"}),
		secret("proxy", map[string]string{"username": "user", "password": "p@ssword"}),
		secret("robot", map[string]string{"username": robot.Username, "password": robot.Password}),
		secret("pull", map[string]string{corev1.DockerConfigJsonKey: fmt.Sprintf(`{"auths": {
			%q: {"username": "puller", "password": "public-password"},
			%q: {"username": "puller", "password": "upstream-password"},
			%q: {"username": "puller", "password": "mirror-password"}}}`, publicHost, mirroredHost, s.curious.host())}),
	)
	return fixture.Variables{
		"ntp": "servers: [10.0.2.123, 10.0.2.124]",
		"users": fmt.Sprintf(`
- {name: ops, groups: [adm, operators], shell: /bin/bash, sudo: "ALL=(ALL) NOPASSWD: ALL", sshAuthorizedKeys: [%[1]q]}
- {name: careful, sudo: "ALL=(ALL) ALL", sshAuthorizedKeys: [%[1]q], passwordHashFrom: {name: files, key: hash}}`, s.key.Public),
		"proxy":      fmt.Sprintf("{http: %[1]q, https: %[1]q, credentialsSecretName: proxy, noProxy: [%s]}", s.proxy.url(), guest.MirrorHost),
		"trustedCAs": fmt.Sprintf("[{name: public, pemFrom: {name: files, key: public.crt}}, {name: cloud, pem: %q}]", s.cloud.ca),
		"registries": fmt.Sprintf(`
pullSecretName: pull
sandboxImage: registry.k8s.io/pause:chosen
hosts:
- {host: registry.k8s.io, mirrors: [{url: "https://%[1]s/v2/k8s", ca: %[2]q, credentialsSecretName: robot, forwardCredentials: true}]}
- {host: docker.io, mirrors: [{url: "https://%[1]s/v2/hub", ca: %[2]q, credentialsSecretName: robot, forwardCredentials: true}]}
- {host: %[3]s, mirrors: [{url: "https://%[4]s", ca: %[5]q, forwardCredentials: true}]}`, s.mirror.host(), s.mirror.ca, mirroredHost, s.curious.host(), s.curious.ca),
		"kubelet": workerKubelet,
		"node": `
labels: {example.com/tier: gold}
taints: [{key: dedicated, value: batch, effect: NoSchedule}]
kernelModules: [br_netfilter, ip_vs]
sysctls: {net.ipv4.conf.*.log_martians: "1", vm.max_map_count: "262144", net.bridge.bridge-nf-call-arptables: "0", net.ipv4.ip_local_port_range: "20000 65000"}`,
		"nodeSetup": `
files:
- {path: /home/ops/.config/tool/settings, content: "{{ as typed }}", owner: "ops:ops", permissions: "0600"}
- {path: /etc/token, contentFrom: {name: files, key: token}}
- {path: /usr/local/bin/login-plugin, permissions: "0755", content: ` + strconv.Quote(credentialProvider) + `}
preKubeadmCommands: ["test -e /etc/kubernetes/kubelet.conf || echo before >>/var/tmp/commands"]
postKubeadmCommands: ["test -e /etc/kubernetes/kubelet.conf && echo after >>/var/tmp/commands"]`,
		"extraArgs":           `kubeletJinja: {provider-id: "demo://{{ v1.local_hostname }}"}`,
		"credentialProviders": fmt.Sprintf("[{name: login-plugin, matchImages: [%q], args: [argument], env: [{name: PART, valueFrom: {name: files, key: part}}, {name: HOST, value: %[1]q}]}]", s.cloud.host()),
	}
}

// check looks at the effect of each value. The images with that tag are new to the guest.
func (s site) check(t *testing.T, m *machine, tag string) {
	node := m.readyNode()
	if runtime := node.Status.NodeInfo.ContainerRuntimeVersion; !strings.HasPrefix(runtime, "containerd://2.") {
		t.Errorf("the runtime is %s", runtime)
	}
	if node.Labels["example.com/tier"] != "gold" || !slices.Contains(node.Spec.Taints, corev1.Taint{Key: "dedicated", Value: "batch", Effect: corev1.TaintEffectNoSchedule}) {
		t.Errorf("the Node has the labels %v and the taints %v", node.Labels, node.Spec.Taints)
	}
	m.wantKubeletConfiguration(workerKubelet)

	for user, commands := range map[string]string{"ops": "sudo -n id -un", "careful": "! sudo -n true && echo " + password + " | sudo -S id -un"} {
		if got, err := m.RunAs(user, s.key, commands); got != "root" {
			t.Errorf("%s did not become root: %q, %v", user, got, err)
		}
	}
	outputs{
		"id -Gn ops; getent passwd ops":                 `ops adm operators\n.*:/bin/bash`,
		"chronyc -n -c sources | cut -d, -f3 | sort":    `10.0.2.123\n10.0.2.124`,
		"sysctl -n vm.max_map_count":                    "262144",
		"sysctl -n net.bridge.bridge-nf-call-arptables": "0",
		"sysctl -n net.ipv4.ip_local_port_range":        `20000\s65000`,
		"sysctl -n net.ipv4.conf.lo.log_martians":       "1",
		"curl -sS --noproxy '*' --cacert /etc/kubernetes/pki/ca.crt https://" + guest.Address + ":10250/healthz": "Unauthorized",
		"cat /sys/module/ip_vs/initstate":                     "live",
		"cd /home/ops; stat -c %U . .config .config/tool":     `ops\nops\nops`,
		"cd /home/ops/.config/tool; stat -c '%U %a' *; cat *": `ops 600\n{{ as typed }}`,
		"stat -c '%U %a' /etc/token; cat /etc/token":          `root 600\nfrom a Secret`,
		"cat /var/tmp/commands":                               `before\nafter`,
		"findmnt -no SOURCE -T /var/lib/kubelet/config.json":  "/dev/vdb",
		"stat -c '%U %a' /var/lib/kubelet/config.json":        "root 600",
		"containerd --version":                                `.* 1\.6\..*`,
		logindDelay:                                           "t 120000000",
		// The registry behind the proxy is on loopback too, and qemu's gateway would lead there.
		fmt.Sprintf("curl -ks -m 3 --noproxy '*' https://10.0.2.2:%s; echo $?", s.public.port): "7|28",
	}.check(t, m.Guest)

	s.public.addSleeping("app:" + tag)
	s.mirror.addSleeping("hub/library/app:" + tag)
	s.curious.addSleeping("app:" + tag)
	s.cloud.addSleeping("app:" + tag)
	m.runPods(newPod(publicHost+"/app:"+tag), newPod(s.cloud.host()+"/app:"+tag), newPod("app:"+tag), newPod(mirroredHost+"/app:"+tag))
}

// slowToStop returns a pod that needs longer to stop than the 30 seconds that unattended-upgrades tells logind to wait.
func slowToStop(image string) *corev1.Pod {
	pod := newPod(image)
	pod.Spec.TerminationGracePeriodSeconds = new(int64(100))
	pod.Spec.Volumes = []corev1.Volume{{Name: "host", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/var/tmp"}}}}
	container := &pod.Spec.Containers[0]
	container.VolumeMounts = []corev1.VolumeMount{{Name: "host", MountPath: "/host"}}
	container.Command = []string{"/bin/busybox", "sh", "-c", "trap 'sleep 35; echo in order >/host/stopped; exit' TERM; sleep 1000000 & wait"}
	return pod
}
