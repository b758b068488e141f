package node

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/value"
)

// Proxy sends the nodes' outside traffic through an HTTP proxy. It reaches containerd or CRI-O, the kubelet and the
// boot commands, and stays out of kubeadm and the control plane's pods.
//
// These never use it: loopback, the Cluster's pod and service ranges, `.svc`, the service domain, the metadata address
// 169.254.169.254, the control plane endpoint and the node's own addresses. The node finds the last two as it boots.
// A password in a URL is visible to whoever can read the Cluster or its templates.
// +capivara:variable
// +kubebuilder:validation:XValidation:rule=`has(self.http) || has(self.https) || !(has(self.noProxy) && self.noProxy.size() > 0 || has(self.apiServer) && self.apiServer)`,message="noProxy and apiServer need http or https"
type Proxy struct {
	// http is the proxy for http URLs.
	HTTP ProxyURL `json:"http,omitempty"`

	// https is the proxy for https URLs, which include nearly all image pulls.
	HTTPS ProxyURL `json:"https,omitempty"`

	// noProxy are further hosts, `.domains`, addresses and CIDR ranges to reach directly.
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^(\*?\.)?[-A-Za-z0-9_.:\[\]]+(/[0-9]{1,3})?$`
	NoProxy []string `json:"noProxy,omitempty"`

	// apiServer lets the API server use the proxy too, as to reach an OIDC issuer. List the nodes' subnet in noProxy
	// then, or its calls to kubelets go through the proxy. It needs Kubernetes 1.31. Defaults to false.
	APIServer bool `json:"apiServer,omitempty"`
}

// ProxyURL is the address of a proxy.
// +kubebuilder:validation:MaxLength=512
// +kubebuilder:validation:XValidation:rule=`isURL(self) && self.matches('^(https?|socks5h?)://([-A-Za-z0-9._~%!$&()*+,;=:]+@)?([A-Za-z0-9][-A-Za-z0-9._]*|[[][0-9A-Fa-f:.]+[]])(:[0-9]{1,5})?/?$')`,message="must be a URL such as http://proxy.example.com:3128, with no path, and with special characters of a password percent-encoded"
type ProxyURL string

//go:embed scripts/proxy.sh
var proxySource string

var proxyScript = kubeadm.NewScript("proxy.sh", proxySource)

// One file serves systemd and the shell. systemd expands nothing in it, and unlike a unit it can be hidden from users.
const proxyEnvironmentFile = "/etc/capivara/proxy.env"

var notAnAddress = regexp.MustCompile(`[^-A-Za-z0-9_.:/]`)

// ControlPlaneFields names what a pool cannot take.
func (p Proxy) ControlPlaneFields() []string {
	if p.APIServer {
		return []string{"apiServer"}
	}
	return nil
}

// Declare writes the environment, and hands it to the units and commands that need it.
func (p Proxy) Declare(node *kubeadm.Node) {
	if p.HTTP == "" && p.HTTPS == "" {
		return
	}
	// Cluster API checks only the length of these, and they go into a file that root's shell reads.
	network := node.Network().WithDefaults()
	if slices.ContainsFunc(slices.Concat(network.Pods, network.Services, []string{network.ServiceDomain}), notAnAddress.MatchString) {
		node.Refuse("needs the Cluster's spec.clusterNetwork to hold only CIDR ranges and a domain name; correct it")
	}
	var file strings.Builder
	var names []string
	for _, variable := range [][2]string{{"HTTP_PROXY", string(p.HTTP)}, {"HTTPS_PROXY", string(p.HTTPS)}, {"NO_PROXY", p.direct(network)}} {
		name, setting := variable[0], variable[1]
		if setting == "" {
			continue
		}
		// Go reads either case, and curl only http_proxy.
		for _, name := range []string{name, strings.ToLower(name)} {
			file.WriteString(name + "='" + setting + "'\n")
			names = append(names, name)
		}
		if controlPlane := node.ControlPlane(); controlPlane != nil && p.APIServer {
			if name == "NO_PROXY" {
				setting = strings.Join(append([]string{setting}, controlPlane.ExternalEtcdHosts()...), ",")
			}
			controlPlane.At("apiServer").APIServerEnv(name, setting)
		}
	}
	node.File(kubeadm.File{Path: proxyEnvironmentFile, Permissions: "0600", Content: file.String()})
	for _, unit := range []string{"containerd", "crio", "kubelet"} {
		node.File(kubeadm.File{
			Path:    "/etc/systemd/system/" + unit + ".service.d/capivara-proxy.conf",
			Content: "[Service]\nEnvironmentFile=" + proxyEnvironmentFile + "\n",
		})
	}
	node.Script(kubeadm.Proxy, proxyScript)
	node.ExportToCommands(kubeadm.Proxy, proxyEnvironmentFile, names)
	node.RestartRuntime()
}

// direct returns NO_PROXY, as far as it is known before the node boots.
func (p Proxy) direct(network kubeadm.Network) string {
	domain := "." + strings.Trim(network.ServiceDomain, ".")
	var hosts []string
	for _, host := range slices.Concat(
		[]string{"localhost", "127.0.0.1", "::1", "169.254.169.254"}, network.Pods, network.Services,
		[]string{".svc", domain, domain + "."}, p.NoProxy,
	) {
		if !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return strings.Join(hosts, ",")
}

// AboutProxy completes the reference.
var AboutProxy = value.About{
	Rollout: value.RollsNodes + " A change to the Cluster's network rolls them too.",
	Verified: "The boot commands run in a scratch root. Go's httpproxy judges the result on inside and outside addresses, systemd-analyze " +
		"the drop-ins, and kubeadm's manifests show where the proxy went. No unit was restarted by a real systemd, and CRI-O was not run.",
	Example: `
http: http://proxy.example.com:3128
https: http://proxy.example.com:3128
noProxy: [.example.com, 10.8.0.0/20]`,
}
