package kubeadm

import (
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/variables/internal/engine"
)

// KubeProxyConfiguration has the fields of kube-proxy's configuration that decide which sysctls it sets.
type KubeProxyConfiguration struct {
	Kind              string   `json:"kind"`
	Mode              string   `json:"mode"`
	NodePortAddresses []string `json:"nodePortAddresses"`
	IPTables          struct {
		LocalhostNodePorts *bool `json:"localhostNodePorts"`
	} `json:"iptables"`
	IPVS struct {
		StrictARP bool `json:"strictARP"`
	} `json:"ipvs"`
	Conntrack struct {
		MaxPerCore            *int64           `json:"maxPerCore"`
		Min                   *int64           `json:"min"`
		TCPEstablishedTimeout *metav1.Duration `json:"tcpEstablishedTimeout"`
		TCPCloseWaitTimeout   *metav1.Duration `json:"tcpCloseWaitTimeout"`
		TCPBeLiberal          bool             `json:"tcpBeLiberal"`
		UDPTimeout            metav1.Duration  `json:"udpTimeout"`
		UDPStreamTimeout      metav1.Duration  `json:"udpStreamTimeout"`
	} `json:"conntrack"`
}

var (
	documentSeparator = regexp.MustCompile(`(?m)^---.*$`)
	mentionsKubeProxy = regexp.MustCompile(`kube-proxy|KubeProxyConfiguration`).MatchString
)

// KubeProxy returns the configuration with which kubeadm installs kube-proxy, or nil if the cluster has no kube-proxy.
// known is false if the control plane's template does not show that, and the configuration is then the default one.
// Call it from [Node.WhenMerged].
func (n *Node) KubeProxy() (configuration *KubeProxyConfiguration, known bool) {
	template := n.editor.in.ControlPlane()
	if template == nil || template.GroupKind() != ControlPlaneTemplate {
		return &KubeProxyConfiguration{}, false
	}
	controlPlane := NewEditor(template.Document, engine.Input{Target: template.Target}).Node(n.origin).ControlPlane()
	_, skipped := template.Annotations.Map()[controlplanev1.SkipKubeProxyAnnotation]
	if skipped || controlPlane.ClassSkipsInitPhase("addon/kube-proxy") {
		return nil, true
	}
	configuration, known = controlPlane.kubeProxyConfiguration()
	if configuration.Conntrack.MaxPerCore == nil && n.OnDocker() {
		configuration.Conntrack.MaxPerCore = new(int64(0))
	}
	return configuration, known
}

func (c *ControlPlane) kubeProxyConfiguration() (configuration *KubeProxyConfiguration, known bool) {
	// A script may write the configuration, or delete kube-proxy.
	known = !slices.ContainsFunc(c.ClassCommands(), mentionsKubeProxy)
	for _, file := range c.Files() {
		if !mentionsKubeProxy(file.Path) && !mentionsKubeProxy(file.Content) {
			continue
		}
		for _, text := range documentSeparator.Split(file.Content, -1) {
			var found KubeProxyConfiguration
			if yaml.Unmarshal([]byte(text), &found) == nil && found.Kind == "KubeProxyConfiguration" {
				return &found, true
			}
		}
		// An audit policy may name kube-proxy's user.
		known = known && !mentionsKubeProxy(file.Path) && !isScript(file.Content)
	}
	return &KubeProxyConfiguration{}, known
}

var isScript = regexp.MustCompile(`^#!`).MatchString
