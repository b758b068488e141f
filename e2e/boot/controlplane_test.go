//go:build boot

package boot

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/guest"
	"capivara.dev/capivara/internal/testutil/issuer"
	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/registry"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/variables"
)

// etcdTag tells kubeadm which flags the etcd of the guests knows.
const etcdTag = "3.4.16-0"

// slowControlPlane is the part of a class that suits an emulated machine, and an etcd that has no /livez or /readyz.
const slowControlPlane = `
clusterConfiguration:
  encryptionAlgorithm: ECDSA-P256
  controllerManager: {extraArgs: [{name: leader-elect, value: "false"}]}
  scheduler: {extraArgs: [{name: leader-elect, value: "false"}]}
initConfiguration:
  patches: {directory: /etc/kubernetes/patches}
  timeouts: {controlPlaneComponentHealthCheckSeconds: 900, kubeletHealthCheckSeconds: 600, kubernetesAPICallSeconds: 300}
joinConfiguration:
  timeouts: {controlPlaneComponentHealthCheckSeconds: 900}
files:
- path: /etc/kubernetes/patches/etcd.yaml
  content: |
    spec:
      containers:
      - name: etcd
        startupProbe: {httpGet: {path: /health}}
        livenessProbe: {httpGet: {path: /health}}
        readinessProbe: {httpGet: {path: /health}, periodSeconds: 10}`

// virtualAddress is the endpoint of a control plane with kubeVIP.
const virtualAddress = "10.0.2.20"

// kubeVIP stands in for that program. Like it, it holds the address during kubeadm init only with super-admin.conf.
const kubeVIP = `grep 'user: ' /etc/kubernetes/admin.conf | tee /dev/stderr | grep -q super-admin &&
  /bin/busybox ip address add "$address/$vip_subnet" dev "$vip_interface"
trap exit TERM; sleep 1000000 & wait`

const etcdctl = "cd /etc/kubernetes/pki/etcd; etcdctl --cacert ca.crt --cert healthcheck-client.crt --key healthcheck-client.key --command-timeout 1m "

// createControlPlane makes a Cluster whose endpoint is at address. It returns the first machine's user data, and the
// clients of the API server that this machine will run.
func createControlPlane(t *testing.T, ns *fixture.Namespace, address string, values fixture.Variables) (*stack.APIServer, []byte) {
	t.Helper()
	api, err := stack.ExpectAPIServer()
	fixture.Must(t, err)
	t.Cleanup(api.Close)
	api.Endpoint = clusterv1.APIEndpoint{Host: address, Port: 6443}
	cluster := ns.CreateCluster(fixture.Cluster{Version: version, Variables: values})
	ns.ProvisionAt(cluster, api)
	return api, ns.UserData(cluster)
}

// addKubernetes adds the images of Kubernetes' programs to a folder, and returns their names.
func (s *imageServer) addKubernetes(folder string, programs ...string) []string {
	var images []string
	for _, program := range append(programs, "kube-apiserver", "kube-controller-manager", "kube-scheduler") {
		s.addProgram(folder, program, version)
		images = append(images, folder+"/"+program+":"+version)
	}
	return images
}

func TestControlPlane(t *testing.T) {
	t.Parallel()
	images := startRegistry(t, registry.Login{})
	images.addProgram("database", "etcd", etcdTag)
	// kubeadm pulls its pause image from the repository. Pods use the one that containerd names, which comes from the mirror.
	standIns := []string{"dns/coredns:v1.12.1", "k8s/pause:3.10.1", "mirror/pause:3.6"}
	images.addSleeping(standIns...)
	images.addScript("kube-vip:v1.0.0", kubeVIP)
	wantImages := slices.Concat(images.addKubernetes("k8s", "kube-proxy"), standIns, []string{"database/etcd:" + etcdTag, "kube-vip:v1.0.0"})

	people := issuer.Start(t)
	proxy := startProxy(t, nil, map[string]string{"id.capivara.test:443": strings.TrimPrefix(people.URL, "https://")})
	people.URL = "https://id.capivara.test"

	ns := fixture.NewNamespace(t)
	ns.Create(secret("files", map[string]string{"issuer.crt": people.CA, "encryption": encryptionConfiguration}))
	ns.CreateClass(fixture.Class{Settings: settings(), ControlPlane: slowControlPlane})
	values := fixture.Variables{
		// The test reaches the API server under this address.
		"apiServer": "certSANs: [127.0.0.1]",
		"oidc": fmt.Sprintf(`issuers: [{url: %q, audiences: [kubernetes], caFrom: {name: files, key: issuer.crt},
          username: {claim: sub, prefix: "oidc:"}, groups: {expression: "dyn(claims.groups).map(g, 'oidc:' + g)"}, requiredGroups: ["oidc:staff"]}]`, people.URL),
		"audit":               "preset: Metadata",
		"podSecurity":         "enforce: baseline",
		"encryptionAtRest":    "configFrom: {name: files, key: encryption}",
		"controlPlaneMetrics": "{controllerManager: AllInterfaces, scheduler: Localhost, etcd: AllInterfaces}",
		"controlPlaneImages": fmt.Sprintf(`{repository: "%[1]s/k8s", etcd: {repository: "%[1]s/database", tag: %[2]s}, coreDNS: {repository: "%[1]s/dns", tag: v1.12.1}}`,
			images.host(), etcdTag),
		"certificateRenewal": "daysBeforeExpiry: 30",
		"admission":          "{enable: [AlwaysPullImages], eventRateLimit: {limits: [{type: Server, qps: 50, burst: 100}]}}",
		"kubeProxy":          "{mode: NFTables, conntrack: {tcpEstablishedTimeout: 0s}}",
		"kubeVIP":            fmt.Sprintf(`{interface: eth0, image: "%s/kube-vip:v1.0.0"}`, images.host()),

		"extraArgs":  "{etcd: {quota-backend-bytes: '1000000000'}, apiServer: {token-auth-file: /etc/tokens}, mounts: {apiServer: [{path: /etc/tokens}]}}",
		"nodeSetup":  `files: [{path: /etc/tokens, content: "token-of-the-file,robot,1"}]`,
		"trustedCAs": fmt.Sprintf("[{name: images, pem: %q}]", images.ca),
		"registries": fmt.Sprintf(`hosts: [{host: registry.k8s.io, mirrors: [{url: "https://%s/v2/mirror"}]}]`, images.host()),
		"proxy":      fmt.Sprintf("{https: %q, noProxy: [%s], apiServer: true}", proxy.url(), guest.MirrorHost),
		"users":      "[{name: first}, {name: second, groups: [first]}]",
		"kubelet":    "shutdownGracePeriod: 2m0s",
		"node":       `{kernelModules: [nf_conntrack], sysctls: {net.netfilter.nf_conntrack_tcp_timeout_established: "1234"}}`,
	}
	wantEveryVariable(t, variables.ScopeControlPlane, values)
	api, userData := createControlPlane(t, ns, virtualAddress, values)
	m := bootNode(t, api, guest.Spec{Image: guest.Containerd1, UserData: userData, APIServer: api.Port, Servers: []process.Port{images.port, proxy.port}})

	if runtime := m.readyNode().Status.NodeInfo.ContainerRuntimeVersion; !strings.HasPrefix(runtime, "containerd://1.6.") {
		t.Errorf("the runtime is %s", runtime)
	}
	m.wantSecretsEncrypted()
	m.wantPrivilegedPodRefused()
	m.wantLogin(people.Token("ana", "kubernetes"), "oidc:ana [oidc:staff system:authenticated]")
	m.wantLogin("token-of-the-file", "robot [system:authenticated]")
	m.wantImagesAlwaysPulled()
	m.Eventually("kube-vip has admin.conf, and kube-proxy uses nftables", func() error {
		_, err := m.Run("grep 'user: kubernetes-admin' /var/log/pods/*/kube-vip/*.log && nft list table ip kube-proxy")
		return err
	})
	outputs{
		`grep -c '"verb":"create".*"resource":"secrets","namespace":"default","name":"password"' /var/log/kubernetes/audit/audit.log`: "1",
		"curl -sS --noproxy '*' http://" + guest.Address + ":2381/metrics | grep ^etcd_server_quota":                                  `etcd_server_quota_backend_bytes 1e\+09`,
		"ss -Hltn 'sport = 10257' | awk '{print $4}'":                                                                                 `\*:10257`,
		"ss -Hltn 'sport = 10259' | awk '{print $4}'":                                                                                 "127.0.0.1:10259",
		"sysctl -n net.netfilter.nf_conntrack_tcp_timeout_established":                                                                "1234",
		"id -Gn second": "second first",
		logindDelay:     "t 120000000",
	}.check(t, m.Guest)

	images.wantPulled(wantImages...)
	proxy.wantAskedForItsRoutes(t)
}

var encryptionConfiguration = `apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources: [{resources: [secrets], providers: [{secretbox: {keys: [{name: one, secret: "` + base64.StdEncoding.EncodeToString(make([]byte, 32)) + `"}]}}]}]`

func (m *machine) wantSecretsEncrypted() {
	m.t.Helper()
	const content = "content-of-the-secret"
	stored := secret("password", map[string]string{"password": content})
	stored.Namespace = metav1.NamespaceDefault
	fixture.Must(m.t, m.api.Client.Create(m.t.Context(), stored))
	if raw, err := m.Run(etcdctl + "get /registry/secrets/default/password"); !strings.Contains(raw, "k8s:enc:secretbox:v1:one:") || strings.Contains(raw, content) {
		m.t.Errorf("etcd holds the Secret as %q, %v", raw, err)
	}
}

func (m *machine) wantPrivilegedPodRefused() {
	m.t.Helper()
	pod := newPod("app")
	pod.Spec.Containers[0].SecurityContext = &corev1.SecurityContext{Privileged: new(true)}
	// Until the namespace has its ServiceAccount, another plugin refuses the pod first.
	m.Eventually("Pod Security refuses a privileged pod", func() error {
		err := m.api.Client.Create(m.t.Context(), pod)
		if err == nil {
			m.t.Fatal("a privileged pod was admitted")
		}
		if strings.Contains(err.Error(), "violates PodSecurity") {
			return nil
		}
		return err
	})
}

// wantLogin takes the user's name and groups.
func (m *machine) wantLogin(token, want string) {
	m.t.Helper()
	config := rest.AnonymousClientConfig(m.api.Config)
	config.BearerToken = token
	user, err := client.New(config, client.Options{})
	fixture.Must(m.t, err)
	m.Eventually("a token logs in as "+want, func() error {
		review := &authenticationv1.SelfSubjectReview{}
		if err := user.Create(m.t.Context(), review); err != nil {
			return err
		}
		if got := fmt.Sprint(review.Status.UserInfo.Username, " ", review.Status.UserInfo.Groups); got != want {
			return errors.New("it is " + got)
		}
		return nil
	})
}
