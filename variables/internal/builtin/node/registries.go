package node

import (
	"cmp"
	_ "embed"
	"fmt"
	"net/url"
	"path"
	"regexp"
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
//
// The script checks with the containerd that the unit runs. Output revision 1 uses the one on the PATH, and so can stop the
// boot on an image with two versions, such as image-builder's Flatcar.
// +capivara:variable
type Registries struct {
	// hosts are the registries to configure. Each needs mirrors, ca, caFrom or insecureSkipVerify.
	// +kubebuilder:validation:MaxItems=16
	Hosts []Registry `json:"hosts,omitempty"`

	// pullSecretName names a Secret of the type kubernetes.io/dockerconfigjson. The kubelet uses it for every pod, with any
	// runtime. kubeadm's own pulls and containerd's pull of the pause image do not use it. It is copied into the user data
	// with no escaping, so put a password that contains `{{`, `{%` or `{#` only in the base64 field `auth`.
	//
	// The kubelet chooses the entry by the registry in the image's name, and containerd sends that password to the registry's
	// mirrors too. An entry for a mirror is not used. If the class mounts a disk at `/var/lib/kubelet`, use output revision 2.
	// That revision refuses this field if the kubelet has another `--root-dir`.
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
	// url is the mirror's http or https URL. It may have a port and a path, but no user, password or query. In a path, write `/v2`
	// where the mirror has it: `/v2/<project>` for Harbor, and `/repository/<name>/v2` for Nexus. A path without it gets it in
	// front, with a warning. Output revision 2 refuses such a path if it looks like one of Nexus or Artifactory.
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

//go:embed scripts/unit-containerd.sh
var unitContainerdSource string

var (
	registriesScriptRevision1 = kubeadm.NewScript("registries.sh", registriesSource)
	registriesScript          = kubeadm.NewScript("registries.sh", unitContainerdSource+strings.TrimPrefix(registriesSource, "#!/bin/sh"))
)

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
		r.declarePullSecret(node.At("pullSecretName"))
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
	if node.MayRunFlatcar() {
		node.At("hosts").CorrectedIn(2, "is set up with the containerd on the PATH, which can stop the boot where the unit runs another, as on image-builder's Flatcar")
	}
	script := registriesScript
	if !node.RevisionAtLeast(2) {
		script = registriesScriptRevision1
	}
	node.Script(kubeadm.Configure, script, names...)
	node.RestartRuntime()
}

func (r Registries) declarePullSecret(node *kubeadm.Node) {
	secret := &value.SecretFile{SecretKey: value.SecretKey{Name: r.PullSecretName, Key: ".dockerconfigjson"}}
	node.FileAfterCommands(kubeadm.File{Path: kubeletFolder + "/config.json", Permissions: "0600", From: secret})
	node.RefuseArgumentsFrom(2, kubeadm.Kubelet, func(name, folder string) bool { return name == "root-dir" && path.Clean(folder) != kubeletFolder },
		"with which the kubelet reads config.json from that folder, where nodeSetup can write it")
	if slices.ContainsFunc(r.Hosts, func(registry Registry) bool { return len(registry.Mirrors) > 0 }) {
		node.Warn("is used together with mirrors: the Secret's password for a registry is sent to that registry's mirrors, " +
			"and its entry for a mirror is not used; keep passwords that the mirrors may not see out of it")
	}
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
		mirror.checkPath(node.At("mirrors[%d].url", i))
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

// Nexus and Artifactory serve the registry API below these paths.
var wantsV2Last = regexp.MustCompile(`^(/[^/]+)?/(repository|api/docker)/[^/]`)

// checkPath reports a path that does not say where /v2 goes. containerd would fall back to the registry without a word.
func (m Mirror) checkPath(node *kubeadm.Node) {
	parsed, err := url.Parse(m.URL)
	if err != nil || strings.Trim(parsed.Path, "/") == "" || slices.Contains(strings.Split(parsed.Path, "/"), "v2") {
		return
	}
	if wantsV2Last.MatchString(parsed.Path) {
		node.RefuseFrom(2, "has a path like those of Nexus and Artifactory, which do not serve /v2 before it; end the URL with /v2, or write /v2 where the mirror has it")
	} else {
		node.Warn("has a path without /v2, which is put before it, as Harbor needs; write /v2 there to confirm that, or at the end if the mirror has it there")
	}
}

// address returns the URL for hosts.toml. containerd adds /v2 after a path, where most registries want it before.
func (m Mirror) address() (address string, hasPath bool) {
	parsed, err := url.Parse(m.URL)
	if err != nil {
		return m.URL, false
	}
	server, prefix := parsed.Scheme+"://"+parsed.Host, strings.TrimRight(parsed.Path, "/")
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

// AboutRegistries holds the documentation that does not come from the schema.
var AboutRegistries = value.About{
	Rollout: value.RollsNodes + " A change inside a Secret reaches new machines only.",
	Verified: "containerd 1.6 and 2.2 dump the edited configuration, and each pulls an image through a mirror on loopback that has a port, " +
		"a path and a private CA. No kubelet uses the pull Secret.",
	Example: `
hosts:
- host: docker.io
  mirrors:
  - url: https://mirror.example.com:8443/v2/docker-hub
    caFrom: {name: lab-ca, key: ca.crt}
pullSecretName: regcred`,
}
