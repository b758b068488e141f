package node

import (
	"net"
	"regexp"
	"slices"
	"strings"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// Proxy sends the nodes' outside traffic through an HTTP proxy. containerd or CRI-O, the kubelet and the boot commands use
// it. kubeadm and the control plane's pods do not.
//
// These are always reached directly: loopback, the Cluster's pod and service ranges, `.svc`, the service domain, the
// metadata address 169.254.169.254, the control plane endpoint and the node's own addresses. The node finds the last two as
// it boots.
//
// Give a login in credentialsSecretName. A password in a URL must be percent-encoded, and anyone who can read the Cluster,
// its templates or Cluster API's log can see it. It is refused in a class's settings and in a pack.
// +capivara:variable
// +kubebuilder:validation:XValidation:rule=`has(self.http) || has(self.https) || !(has(self.noProxy) && self.noProxy.size() > 0 || has(self.apiServer) && self.apiServer)`,message="noProxy and apiServer need http or https"
type Proxy struct {
	// http is the proxy for http URLs, such as `http://proxy.example.com:3128`. Its scheme is http, https, socks5 or
	// socks5h.
	HTTP ProxyURL `json:"http,omitempty"`

	// https is the proxy for https URLs, which include nearly all image pulls. It has the same form as http.
	HTTPS ProxyURL `json:"https,omitempty"`

	// credentialsSecretName is a Secret in the Cluster's namespace with the keys `username` and `password`, which are the
	// login for both proxies. A change inside it reaches new machines only. It needs http or https.
	CredentialsSecretName shared.SecretName `json:"credentialsSecretName,omitempty" capivara:"secretName"`

	// noProxy are further hosts, `.domains`, addresses and CIDR ranges to reach directly. It needs http or https.
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:XValidation:rule=`self.matches('^(\\*?\\.)?[-A-Za-z0-9_.:\\[\\]]+(/[0-9]{1,3})?$')`,message="must be one host, .domain, IP address or CIDR range; give each its own entry, with no scheme, space or comma"
	NoProxy []string `json:"noProxy,omitempty"`

	// apiServer makes the API server use the proxy too, for example to reach an OIDC issuer. Add the nodes' subnet to
	// noProxy, or its calls to kubelets also use the proxy. It needs http or https, and Kubernetes 1.31. It is refused beside
	// a login, which kubeadm would put into a ConfigMap that every node can read. Defaults to false.
	APIServer bool `json:"apiServer,omitempty"`
}

// ProxyURL is the address of a proxy.
// +kubebuilder:validation:MaxLength=512
// +kubebuilder:validation:XValidation:rule=`isURL(self) && self.matches('^(https?|socks5h?)://([-A-Za-z0-9._~%!$&()*+,;=:]+@)?([A-Za-z0-9][-A-Za-z0-9._]*|[[][0-9A-Fa-f:.]+[]])(:[0-9]{1,5})?/?$')`,message="must be a URL such as http://proxy.example.com:3128, with no path, and with special characters of a password percent-encoded"
type ProxyURL string

var proxyScript = kubeadm.ReadScript(scripts, "proxy.sh")

// Both systemd and the shell read this file. systemd expands nothing in it, and unlike a unit it can be readable by root
// only.
const proxyEnvironmentFile = "/etc/capivara/proxy.env"

var notAnAddress = regexp.MustCompile(`[^-A-Za-z0-9_.:/]`)

// ControlPlaneFields returns the fields that are set and that apply only to a control plane.
func (p Proxy) ControlPlaneFields() []string {
	if p.APIServer {
		return []string{"apiServer"}
	}
	return nil
}

// Declare writes the environment, and hands it to the units and commands that need it.
func (p Proxy) Declare(node *kubeadm.Node) {
	p.checkLogin(node)
	if p.HTTP == "" && p.HTTPS == "" {
		return
	}
	// Cluster API checks only the length of these, and they go into a file that root's shell reads.
	network := node.Network().WithDefaults()
	if slices.ContainsFunc(slices.Concat(network.Pods, network.Services, []string{network.ServiceDomain}), notAnAddress.MatchString) {
		node.Refuse("needs the Cluster's spec.clusterNetwork to hold only CIDR ranges and a domain name; correct it")
	}
	for i, entry := range p.NoProxy {
		if !canMatch(entry) {
			node.At("noProxy[%d]", i).Refuse("is not a whole address or CIDR range, and matches nothing; write it like 10.0.0.1, 10.0.0.0/8 or fd00::1")
		}
	}
	hasLogin := p.CredentialsSecretName != "" || strings.Contains(string(p.HTTP+p.HTTPS), "@")
	if p.APIServer && node.ControlPlane() != nil && hasLogin {
		node.At("apiServer").Refuse("would put the proxy's login into the ConfigMap kubeadm-config, which every node and bootstrap token can read; " +
			"remove apiServer, or have the proxy admit the machines by their addresses and remove the login")
	}
	var file strings.Builder
	var names []string
	for _, variable := range [][2]string{{"HTTP_PROXY", string(p.HTTP)}, {"HTTPS_PROXY", string(p.HTTPS)}, {"NO_PROXY", p.noProxyList(network)}} {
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
	p.declareLogin(node)
	node.ExportToCommands(kubeadm.Proxy, proxyEnvironmentFile, names)
	node.RestartRuntime()
}

var looksLikeAddress = regexp.MustCompile(`^[*.0-9]*$|^[.0-9]+\.[0-9]+-[.0-9]+$|:`)

// canMatch says whether an entry of NO_PROXY is a range, an address or a name. Go takes a broken address for a name.
func canMatch(entry string) bool {
	if strings.Contains(entry, "/") {
		_, _, err := net.ParseCIDR(entry)
		return err == nil
	}
	if host, _, err := net.SplitHostPort(entry); err == nil {
		entry = host
	}
	return net.ParseIP(entry) != nil || !looksLikeAddress.MatchString(entry)
}

// noProxyList returns the part of NO_PROXY that is known before the node boots.
func (p Proxy) noProxyList(network kubeadm.Network) string {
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

// Bypasses has all that adds to NO_PROXY, unless it stays in a private network. A mirror over http needs no https proxy.
func (Proxy) Bypasses() shared.Bypasses {
	direct := slices.Concat(
		shared.ByWhen(func(_, entry shared.Field) bool { return !isPrivate(entry.Str) }, "proxy.noProxy"),
		shared.ByWhen(coversTheInternet, shared.ClusterNetwork),
	)
	return shared.Bypasses{
		"http":      direct,
		"https":     slices.Concat(direct, shared.ByWhen(hasPublicHTTPMirror, "registries.hosts")),
		"apiServer": direct,
		"noProxy":   nil,

		"credentialsSecretName": nil,
	}
}

// AboutProxy holds the documentation that does not come from the schema.
var AboutProxy = shared.About{
	Rollout: shared.RollsNodes + " A change to the Cluster's network rolls them too.",
	Verified: "The boot commands run in a temporary folder. Go's httpproxy checks which addresses use the proxy, systemd-analyze checks the drop-ins, " +
		"and kubeadm's manifests show which pods get the proxy. On guests, containerd pulls through a proxy with a login, and the API server " +
		"reaches its OIDC issuer through one without. CRI-O is not run.",
	Example: `
http: http://proxy.example.com:3128
https: http://proxy.example.com:3128
noProxy: [.example.com, 10.8.0.0/20]`,
}
