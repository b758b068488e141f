package node

import (
	"cmp"
	_ "embed"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/value"
)

// Registries configures registry mirrors and CAs for containerd, and a pull Secret for the kubelet.
//
// At boot, after the class's commands, a script sets `config_path` in containerd's configuration if it is unset, and checks
// that nothing else changed. containerd does not allow `config_path` together with the deprecated `registry.mirrors` or
// `registry.configs.*.tls`. On an image that uses those, the boot stops with a message.
// +capivara:variable
type Registries struct {
	// hosts are the registries to configure. Each needs mirrors, ca, caFrom or insecureSkipVerify.
	// +kubebuilder:validation:MaxItems=16
	Hosts []Registry `json:"hosts,omitempty"`

	// pullSecretName names a Secret of the type kubernetes.io/dockerconfigjson. The kubelet uses it for every pod, with any
	// runtime. kubeadm's own pulls and containerd's pull of the pause image do not use it. It is copied into the user data
	// with no escaping, so put a password that contains `{{`, `{%` or `{#` only in the base64 field `auth`.
	PullSecretName value.SecretName `json:"pullSecretName,omitempty" capivara:"secretName"`
}

// Registry is how to reach the images of one registry.
// +kubebuilder:validation:XValidation:rule=`has(self.mirrors) && self.mirrors.size() > 0 || has(self.ca) || has(self.caFrom) || has(self.insecureSkipVerify) && self.insecureSkipVerify`,message="set mirrors, ca, caFrom or insecureSkipVerify"
type Registry struct {
	// host is the registry as it is written in image names, such as `docker.io` or `registry.example.com:5000`. Use
	// `_default` for all registries that are not listed.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule=`self.matches('^(_default|([a-z0-9]([-a-z0-9.]*[a-z0-9])?|[[][0-9a-f:]+[]])(:[0-9]{1,5})?)$')`,message="must be _default, or a host such as docker.io or registry.example.com:5000, with no scheme or path"
	Host string `json:"host" merge:"key"`

	// mirrors are tried in order, and then the registry itself.
	// +kubebuilder:validation:MaxItems=4
	Mirrors []Mirror `json:"mirrors,omitempty"`

	RegistryTLS `json:",inline"`
}

// Mirror is a server that has a registry's images.
type Mirror struct {
	// url is the mirror's http or https URL. It may have a port and a path, but no user, password or query. `/v2` is put in
	// front of a path that does not contain it.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`isURL(self) && self.matches('^https?://([A-Za-z0-9][-A-Za-z0-9._]*|[[][0-9A-Fa-f:.]+[]])(:[0-9]{1,5})?(/[-A-Za-z0-9._~/]*)?$')`,message="must be an http or https URL with no user, password or query"
	URL string `json:"url"`

	RegistryTLS `json:",inline"`
}

// RegistryTLS says how to trust a server.
// +kubebuilder:validation:XValidation:rule=`[has(self.ca), has(self.caFrom), has(self.insecureSkipVerify) && self.insecureSkipVerify].filter(set, set).size() <= 1`,message="set at most one of ca, caFrom and insecureSkipVerify"
type RegistryTLS struct {
	// ca is the server's CA certificate in PEM, trusted for this server only. Set at most one of ca, caFrom and
	// insecureSkipVerify.
	CA value.Certificates `json:"ca,omitempty"`

	// caFrom takes the server's CA certificate from a Secret.
	CAFrom *value.SecretFile `json:"caFrom,omitempty"`

	// insecureSkipVerify accepts any certificate. Defaults to false.
	InsecureSkipVerify bool `json:"insecureSkipVerify,omitempty"`
}

//go:embed scripts/registries.sh
var registriesSource string

var registriesScript = kubeadm.NewScript("registries.sh", registriesSource)

// Validate refuses an invalid certificate, and a host or mirror that is listed twice.
func (r Registries) Validate() field.ErrorList {
	hosts := field.NewPath("hosts")
	errs := value.Duplicates(hosts, r.Hosts, "host", func(registry Registry) string { return registry.Host })
	for i, registry := range r.Hosts {
		mirrors := hosts.Index(i).Child("mirrors")
		errs = append(errs, registry.CA.Validate(hosts.Index(i).Child("ca"))...)
		errs = append(errs, value.Duplicates(mirrors, registry.Mirrors, "url", func(m Mirror) string { address, _ := m.address(); return address })...)
		for j, mirror := range registry.Mirrors {
			errs = append(errs, mirror.CA.Validate(mirrors.Index(j).Child("ca"))...)
		}
	}
	return errs
}

// Declare writes a hosts.toml for each registry, and has containerd read them.
func (r Registries) Declare(node *kubeadm.Node) {
	if r.PullSecretName != "" {
		secret := &value.SecretFile{SecretKey: value.SecretKey{Name: r.PullSecretName, Key: ".dockerconfigjson"}}
		node.At("pullSecretName").File(kubeadm.File{Path: "/var/lib/kubelet/config.json", Permissions: "0600", From: secret})
	}
	if len(r.Hosts) == 0 {
		return
	}
	for _, socket := range node.RuntimeSockets() {
		if !strings.Contains(socket, "containerd") {
			node.At("hosts").Refuse("configures containerd, and the class names the runtime socket %s; remove hosts, and configure that runtime in the class", socket)
		}
	}
	names := make([]string, len(r.Hosts))
	for i, registry := range r.Hosts {
		registry.declare(node.At("hosts[%d]", i))
		names[i] = registry.Host
	}
	node.Script(kubeadm.Configure, registriesScript, names...)
	node.RestartRuntime()
}

// hostTable is a server in hosts.toml.
type hostTable struct {
	Capabilities []string `toml:"capabilities,omitempty"`
	CA           string   `toml:"ca,omitempty"`
	SkipVerify   bool     `toml:"skip_verify,omitempty"`
	OverridePath bool     `toml:"override_path,omitempty"`
}

func (r Registry) declare(node *kubeadm.Node) {
	folder := "/etc/containerd/certs.d/" + r.Host + "/"
	// containerd 1.x needs the host table even when it is empty.
	const hostHeader = "[host]\n"
	tables := []string{encodeTOML(r.RegistryTLS.declare(node, folder, "ca.crt")), hostHeader}

	// The order of the tables is the order of the mirrors, so they are encoded one by one.
	for i, mirror := range r.Mirrors {
		table := mirror.declare(node.At("mirrors[%d]", i), folder, fmt.Sprintf("mirror-%d-ca.crt", i))
		table.Capabilities = []string{"pull", "resolve"}
		var address string
		address, table.OverridePath = mirror.address()
		tables = append(tables, strings.TrimPrefix(encodeTOML(map[string]map[string]hostTable{"host": {address: table}}), hostHeader))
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

// address returns the URL for hosts.toml. containerd adds /v2 after a path, where registries want it before.
func (m Mirror) address() (address string, hasPath bool) {
	parsed, err := url.Parse(m.URL)
	if err != nil {
		return m.URL, false
	}
	server, path := parsed.Scheme+"://"+parsed.Host, strings.TrimRight(parsed.Path, "/")
	if cmp.Or(path, "/v2") == "/v2" {
		return server, false
	}
	if !slices.Contains(strings.Split(path, "/"), "v2") {
		path = "/v2" + path
	}
	return server + path, true
}

func encodeTOML[T hostTable | map[string]map[string]hostTable](tables T) string {
	text, err := toml.Marshal(tables)
	if err != nil {
		panic(err) // Strings and booleans always encode.
	}
	return string(text)
}

// AboutRegistries holds the documentation that does not come from the schema.
var AboutRegistries = value.About{
	Rollout: value.RollsNodes + " A change inside a Secret reaches new machines only.",
	Verified: "containerd 1.6 and 2.2 dump the edited configuration, and each pulls an image through a mirror on loopback that has a port, " +
		"a path and a private CA. No kubelet uses the pull Secret.",
	Example: `
hosts:
- host: docker.io
  mirrors:
  - url: https://mirror.example.com:8443/docker-hub
    caFrom: {name: lab-ca, key: ca.crt}
pullSecretName: regcred`,
}
