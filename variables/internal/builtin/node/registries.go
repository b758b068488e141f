package node

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// Registries configures containerd's mirrors, CAs and sandbox image, and a pull Secret for the kubelet.
//
// At boot, after the class's commands, a script sets `config_path` in containerd's configuration if it is unset, and checks
// that nothing else changed. containerd does not allow `config_path` together with the deprecated `registry.mirrors` or
// `registry.configs.*.tls`. On an image that uses those, the boot stops with a message.
//
// [An air-gapped site](../air-gap.md) shows the fields together.
// +capivara:variable
type Registries struct {
	// hosts are the registries to configure. Each needs mirrors, ca, caFrom or insecureSkipVerify.
	// +kubebuilder:validation:MaxItems=16
	Hosts []Registry `json:"hosts,omitempty"`

	// pullSecretName names a Secret of the type kubernetes.io/dockerconfigjson. The kubelet uses it for every pod, with any
	// runtime. kubeadm's own pulls and containerd's pull of the pause image do not use it. It is copied into the user data
	// with no escaping, so put a password that contains `{{`, `{%` or `{#` only in the base64 field `auth`.
	//
	// Each mirror needs `forwardCredentials` beside this field. An entry for a mirror is not used, so give a mirror its
	// login with `credentialsSecretName`.
	PullSecretName shared.SecretName `json:"pullSecretName,omitempty" capivara:"secretName"`

	// sandboxImage is the pause image that containerd starts each pod with, such as `registry.example.com/k8s/pause:3.10.1`.
	// It needs a tag or a digest. kubeadm pulls a pause image of its own choice too, from `controlPlaneImages.repository`, so
	// name the same one. Defaults to the one in containerd's configuration.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([a-z0-9][-a-z0-9.]*(:[0-9]{1,5})?/)?[a-z0-9][-a-z0-9._]*(/[a-z0-9][-a-z0-9._]*)*(:[A-Za-z0-9_][-A-Za-z0-9_.]*|(:[A-Za-z0-9_][-A-Za-z0-9_.]*)?@sha256:[0-9a-f]{64})$')`,message="must be an image with a tag or a digest and no scheme, such as registry.example.com/k8s/pause:3.10.1"
	SandboxImage string `json:"sandboxImage,omitempty"`
}

// otherHosts stands for all registries that are not listed.
const otherHosts = "_default"

// Registry is how to reach the images of one registry.
// +kubebuilder:validation:XValidation:rule=`has(self.mirrors) && self.mirrors.size() > 0 || has(self.ca) || has(self.caFrom) || has(self.insecureSkipVerify) && self.insecureSkipVerify`,message="set mirrors, ca, caFrom or insecureSkipVerify"
type Registry struct {
	// host is the registry as it is written in image names, such as `docker.io` or `registry.example.com:5000`. Use
	// `_default` for all registries that are not listed.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule=`self.matches('^(_default|([a-z0-9]([-a-z0-9.]*[a-z0-9])?|[[][0-9a-f:]+[]])(:[0-9]{1,5})?)$')`,message="must be _default, or a host such as docker.io or registry.example.com:5000, with no scheme or path"
	Host string `json:"host" merge:"key"`

	// mirrors are tried in order, and then the registry itself unless mirrorsOnly is set.
	// +kubebuilder:validation:MaxItems=4
	Mirrors []Mirror `json:"mirrors,omitempty"`

	// mirrorsOnly keeps containerd from trying the registry itself, so a pull fails at once if no mirror has the image.
	// Defaults to false.
	MirrorsOnly bool `json:"mirrorsOnly,omitempty"`

	RegistryTLS `json:",inline"`
}

// Mirror is a server that has a registry's images.
type Mirror struct {
	// url is the mirror's http or https URL. It may have a port and a path, but no user, password or query. In a path, write
	// `/v2` where the mirror has it: `/v2/<project>` for Harbor, and `/repository/<name>/v2` for Nexus. A path without it
	// gets it in front.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`isURL(self) && self.matches('^https?://([A-Za-z0-9][-A-Za-z0-9._]*|[[][0-9A-Fa-f:.]+[]])(:[0-9]{1,5})?(/[-A-Za-z0-9._~/]*)?$')`,message="must be an http or https URL with no user, password or query"
	URL string `json:"url"`

	// credentialsSecretName names a Secret with the keys `username` and `password`. containerd logs in to this mirror with
	// them for every pull: kubeadm's, the pause image's and the kubelet's. The registry itself never gets them. A control
	// character in a value can break the user data. If a pod has its own credentials for the registry, containerd asks the
	// mirror for a token with those instead. It needs https, except on loopback.
	CredentialsSecretName shared.SecretName `json:"credentialsSecretName,omitempty" capivara:"secretName"`

	// forwardCredentials lets this mirror get the logins that the kubelet has for the registry, from pullSecretName or a
	// credential provider. containerd always sends them, so without this consent the two cannot be used together. Setting it
	// changes no template. Defaults to false.
	ForwardCredentials bool `json:"forwardCredentials,omitempty"`

	RegistryTLS `json:",inline"`
}

// RegistryTLS says how to trust a server.
// +kubebuilder:validation:XValidation:rule=`[has(self.ca), has(self.caFrom), has(self.insecureSkipVerify) && self.insecureSkipVerify].filter(set, set).size() <= 1`,message="set at most one of ca, caFrom and insecureSkipVerify"
type RegistryTLS struct {
	// ca is the server's CA certificate in PEM, trusted for this server only. Set at most one of ca, caFrom and
	// insecureSkipVerify.
	CA shared.Certificates `json:"ca,omitempty"`

	// caFrom takes the server's CA certificate from a Secret.
	CAFrom *shared.SecretFile `json:"caFrom,omitempty"`

	// insecureSkipVerify accepts any certificate. Defaults to false.
	InsecureSkipVerify bool `json:"insecureSkipVerify,omitempty"`
}

// Validate refuses an invalid certificate, a host or mirror that is listed twice, and mirrorsOnly without mirrors.
func (r Registries) Validate() field.ErrorList {
	hosts := field.NewPath("hosts")
	errs := shared.Duplicates(hosts, r.Hosts, "host", func(registry Registry) string { return registry.Host })
	for i, registry := range r.Hosts {
		mirrors := hosts.Index(i).Child("mirrors")
		errs = append(errs, registry.CA.Validate(hosts.Index(i).Child("ca"))...)
		errs = append(errs, shared.Duplicates(mirrors, registry.Mirrors, "url", func(m Mirror) string { address, _ := m.address(); return address })...)
		if registry.MirrorsOnly && len(registry.Mirrors) == 0 {
			errs = append(errs, field.Forbidden(hosts.Index(i).Child("mirrorsOnly"), "leaves no server to pull from; add mirrors, or remove it"))
		}
		for j, mirror := range registry.Mirrors {
			errs = append(errs, mirror.CA.Validate(mirrors.Index(j).Child("ca"))...)
		}
	}
	return errs
}

// Declare writes a hosts.toml for each registry, and has containerd read them.
func (r Registries) Declare(node *kubeadm.Node) {
	if r.PullSecretName != "" {
		r.declarePullSecret(node.At("pullSecretName"))
	}
	if len(r.Hosts) > 0 {
		r.declareHosts(node)
	}
	if r.SandboxImage != "" {
		requireContainerd(node, "sandboxImage")
	}
	if logins := r.declareLogins(node); len(logins) > 0 || r.SandboxImage != "" {
		node.Script(kubeadm.Configure, containerdSettingsScript, append([]string{cmp.Or(r.SandboxImage, "-")}, logins...)...)
		node.RestartRuntime()
	}
}

func (r Registries) declareHosts(node *kubeadm.Node) {
	requireContainerd(node, "hosts")
	names := make([]string, len(r.Hosts))
	for i, registry := range r.Hosts {
		registry.declare(node.At("hosts[%d]", i))
		names[i] = registry.Host
	}
	received := node.Files()
	node.WhenMerged(func() { r.checkForwardedLogins(node, received) })
	node.Script(kubeadm.Configure, registriesScript, names...)
	node.RestartRuntime()
}

func (r Registries) declarePullSecret(node *kubeadm.Node) {
	secret := &shared.SecretFile{SecretKey: shared.SecretKey{Name: r.PullSecretName, Key: ".dockerconfigjson"}}
	node.FileAfterCommands(kubeadm.File{Path: kubeletFolder + "/config.json", Permissions: "0600", From: secret})
	node.RefuseArguments(kubeadm.Kubelet, func(name, folder string) bool { return name == "root-dir" && path.Clean(folder) != kubeletFolder },
		"with which the kubelet reads config.json from that folder, where nodeSetup can write it")
}

// hostTable is a server in hosts.toml.
type hostTable struct {
	Server       string   `toml:"server,omitempty"`
	Capabilities []string `toml:"capabilities,omitempty"`
	CA           string   `toml:"ca,omitempty"`
	SkipVerify   bool     `toml:"skip_verify,omitempty"`
	OverridePath bool     `toml:"override_path,omitempty"`
}

func (r Registry) declare(node *kubeadm.Node) {
	folder := "/etc/containerd/certs.d/" + r.Host + "/"
	// containerd 1.x needs the host table even when it is empty.
	const hostHeader = "[host]\n"
	own := r.RegistryTLS.declare(node, folder, "ca.crt")
	if r.MirrorsOnly {
		// containerd ends its list with the registry itself unless another server is named. That one can neither resolve nor
		// pull, so no mirror is asked twice.
		own.Server, _ = r.Mirrors[0].address()
		own.Capabilities = []string{"push"}
		if r.RegistryTLS != (RegistryTLS{}) {
			node.At("mirrorsOnly").Refuse("leaves the registry's own ca, caFrom or insecureSkipVerify unused; move that to each mirror that needs it")
		}
	}
	tables := []string{encodeTOML(own), hostHeader}

	// The order of the tables is the order of the mirrors, so they are encoded one by one.
	for i, mirror := range r.Mirrors {
		mirror.checkPath(node.At("mirrors[%d].url", i))
		table := mirror.declare(node.At("mirrors[%d]", i), folder, fmt.Sprintf("mirror-%d-ca.crt", i))
		table.Capabilities = []string{"pull", "resolve"}
		var address string
		address, table.OverridePath = mirror.address()
		tables = append(tables, strings.TrimPrefix(encodeTOML(map[string]map[string]hostTable{"host": {address: table}}), hostHeader), mirror.loginTable())
	}
	node.File(kubeadm.File{Path: folder + "hosts.toml", Content: strings.Join(tables, "")})
}

func (t RegistryTLS) declare(node *kubeadm.Node, folder, caName string) hostTable {
	if t.CA == "" && t.CAFrom == nil {
		return hostTable{SkipVerify: t.InsecureSkipVerify}
	}
	node.At("ca").File(kubeadm.File{Path: folder + caName, Content: t.CA.File(), From: t.CAFrom, FromField: "caFrom"})
	return hostTable{CA: caName}
}

// Nexus and Artifactory serve the registry API below these paths.
var wantsV2Last = regexp.MustCompile(`^(/[^/]+)?/(repository|api/docker)/[^/]`)

// checkPath reports a path that does not say where /v2 goes. containerd would fall back to the registry without a word.
func (m Mirror) checkPath(node *kubeadm.Node) {
	parsed := m.server()
	if strings.Trim(parsed.Path, "/") == "" || slices.Contains(strings.Split(parsed.Path, "/"), "v2") {
		return
	}
	if wantsV2Last.MatchString(parsed.Path) {
		node.Refuse("has a path like those of Nexus and Artifactory, which do not serve /v2 before it; end the URL with /v2, or write /v2 where the mirror has it")
	} else {
		node.Warn("has a path without /v2, which is put before it, as Harbor needs; write /v2 there to confirm that, or at the end if the mirror has it there")
	}
}

// server returns the mirror's URL, which the schema has checked.
func (m Mirror) server() url.URL {
	parsed, _ := url.Parse(m.URL)
	return ptr.Deref(parsed, url.URL{})
}

// isUnencrypted says whether what is sent to the mirror can be read on the network.
func (m Mirror) isUnencrypted() bool {
	server := m.server()
	isLoopback := strings.EqualFold(server.Hostname(), "localhost") || net.ParseIP(server.Hostname()).IsLoopback()
	return server.Scheme == "http" && !isLoopback
}

// address returns the URL for hosts.toml. containerd adds /v2 after a path, where most registries want it before.
func (m Mirror) address() (address string, hasPath bool) {
	parsed := m.server()
	server := parsed.Scheme + "://" + parsed.Host
	prefix := strings.TrimRight(parsed.Path, "/")
	if cmp.Or(prefix, "/v2") == "/v2" {
		return server, false
	}
	if !slices.Contains(strings.Split(prefix, "/"), "v2") {
		prefix = "/v2" + prefix
	}
	return server + prefix, true
}

func encodeTOML[T hostTable | map[string]map[string]hostTable](tables T) string {
	text, err := toml.Marshal(tables)
	if err != nil {
		panic(err) // Strings and booleans always encode.
	}
	return string(text)
}

// Bypasses has the other ways to configure pulls. containerd uses _default only for a registry that has no entry.
func (Registries) Bypasses() shared.Bypasses {
	otherRuntime := shared.ByFlags("kubelet", "container-runtime-endpoint", "image-service-endpoint")
	return shared.Bypasses{
		"hosts": slices.Concat(otherRuntime,
			shared.ByWhen(func(enforced, _ shared.Field) bool { return enforced.Get("host").Str == otherHosts }, "registries.hosts")),
		"pullSecretName": nil,
		"sandboxImage":   slices.Concat(otherRuntime, shared.ByRedirectedImage),
	}
}

// AboutRegistries holds the documentation that does not come from the schema.
var AboutRegistries = shared.About{
	Rollout: shared.RollsNodes + " A change inside a Secret reaches new machines only.",
	Verified: "containerd 1.6 and 2.2 dump the edited configuration. For kubeadm, each pulls images through a mirror on loopback that has a port, a " +
		"path and a private CA, and that asks for Basic authentication or hands out tokens. containerd 2.2 does so with and without its transfer " +
		"service. On guests, the kubelet uses the pull Secret, and kubeadm, the pause image and pods use a mirror's login. The mirror is a test " +
		"server, not Harbor.",
	Example: `
hosts:
- host: docker.io
  mirrors:
  - url: https://mirror.example.com:8443/v2/docker-hub
    caFrom: {name: lab-ca, key: ca.crt}
    forwardCredentials: true
pullSecretName: regcred`,
}
