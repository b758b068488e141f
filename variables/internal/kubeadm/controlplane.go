package kubeadm

import (
	"net/url"
	"path"
	"strings"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables/internal/document"
)

// ControlPlane is one variable's view of a KubeadmControlPlaneTemplate.
type ControlPlane struct{ *Node }

// ControlPlane returns the view that has the control plane's methods too, or nil on workers.
func (n *Node) ControlPlane() *ControlPlane {
	if !n.editor.isControlPlane() {
		return nil
	}
	return &ControlPlane{n}
}

// At returns a view whose messages name a field of the variable.
func (c *ControlPlane) At(format string, args ...any) *ControlPlane {
	return &ControlPlane{c.Node.At(format, args...)}
}

func (c *ControlPlane) cluster(names ...string) fieldpath.Path {
	return c.editor.kubeadm.Child("clusterConfiguration").Child(names...)
}

var certSANs = listShape{noun: "certificate name", limit: 100, nameOf: namedByItself}

// CertSANs adds names to the API server's certificate, after those of the class.
func (c *ControlPlane) CertSANs(names []string) {
	for _, name := range names {
		c.editor.declareEntry(c.origin, c.cluster("apiServer", "certSANs"), certSANs, name)
	}
}

var environment = listShape{noun: "environment variable", limit: 100, nameOf: namedBy("name")}

// APIServerEnv declares an environment variable of the API server.
func (c *ControlPlane) APIServerEnv(name, value string) {
	// Cluster API drops the field for older versions of kubeadm, and does not say so.
	if !c.KubernetesAtLeast(31) {
		c.Refuse("needs Kubernetes 1.31 or later, whose kubeadm can set the API server's environment; upgrade first")
	}
	c.checkPodText(value)
	c.editor.declareEntry(c.origin, c.cluster("apiServer", "extraEnvs"), environment, object{"name": name, "value": value})
}

var volumes = listShape{noun: "volume", limit: 100, nameOf: namedBy("name")}

// APIServerFile writes a file that only root can read, mounts it in the API server and names it in a flag.
func (c *ControlPlane) APIServerFile(argument string, file File) {
	file.Permissions = "0600"
	c.File(file)
	c.mount(argument, file.Path, object{"pathType": "File", "readOnly": true})
	c.Argument(APIServer, argument, file.Path)
}

// APIServerOutput names a file for the API server to write in a flag, and mounts its folder.
func (c *ControlPlane) APIServerOutput(argument, file string) {
	c.mount(argument, path.Dir(file), object{"pathType": "DirectoryOrCreate"})
	c.Argument(APIServer, argument, file)
}

func (c *ControlPlane) mount(argument, hostPath string, volume object) {
	name := "capivara-" + argument
	for _, class := range c.classVolumes() {
		if text(class, "name") == name || path.Clean(text(class, "mountPath")) != hostPath {
			continue
		}
		// A pod cannot mount two volumes at one path, so the class's volume must serve.
		if path.Clean(text(class, "hostPath")) != hostPath || class["readOnly"] == true && volume["readOnly"] != true {
			c.Refuse("needs %s in the API server, where the class mounts its volume %s differently; remove that volume from the class", hostPath, text(class, "name"))
		}
		return
	}
	volume["name"] = name
	volume["hostPath"] = hostPath
	volume["mountPath"] = hostPath
	c.editor.declareEntry(c.origin, c.cluster("apiServer", "extraVolumes"), volumes, volume)
}

func (c *ControlPlane) classVolumes() []object {
	return document.ReadList[object](c.editor.doc, c.cluster("apiServer", "extraVolumes"))
}

// HostPath returns where a path in the API server's pod lies on the node, going by the class's volumes.
func (c *ControlPlane) HostPath(inPod string) string {
	onHost := inPod
	deepest := ""
	for _, volume := range c.classVolumes() {
		mountPath := path.Clean(text(volume, "mountPath"))
		if rest, below := strings.CutPrefix(inPod+"/", mountPath+"/"); below && len(mountPath) > len(deepest) {
			onHost = path.Join(text(volume, "hostPath"), rest)
			deepest = mountPath
		}
	}
	return onHost
}

// ImageRepository sets where kubeadm finds its images. Like the two below, it leaves what is empty to the class.
func (c *ControlPlane) ImageRepository(repository string) { c.image(c.cluster(), repository, "") }

// CoreDNSImage sets the repository and tag of CoreDNS.
func (c *ControlPlane) CoreDNSImage(repository, tag string) {
	c.image(c.cluster("dns"), repository, tag)
}

// EtcdImage sets the repository and tag of etcd.
func (c *ControlPlane) EtcdImage(repository, tag string) {
	if (repository != "" || tag != "") && c.requireLocalEtcd() {
		c.image(c.cluster("etcd", "local"), repository, tag)
	}
}

func (c *ControlPlane) image(at fieldpath.Path, repository, tag string) {
	for name, value := range withoutEmpty(object{"imageRepository": repository, "imageTag": tag}) {
		c.editor.declareField(c.origin, at.Child(name), value)
	}
}

// ExternalEtcdHosts returns the hosts of the class's external etcd, if it has one.
func (c *ControlPlane) ExternalEtcdHosts() []string {
	var hosts []string
	for _, endpoint := range document.ReadList[string](c.editor.doc, c.cluster("etcd", "external", "endpoints")) {
		if parsed, err := url.Parse(endpoint); err == nil && parsed.Hostname() != "" {
			hosts = append(hosts, parsed.Hostname())
		}
	}
	return hosts
}

func (c *ControlPlane) requireLocalEtcd() bool {
	if len(document.Read[object](c.editor.doc, c.cluster("etcd", "external"))) > 0 {
		c.Refuse("configures etcd, and the class uses an external one; remove the field")
		return false
	}
	return true
}

// CertificateValidityDays returns how long the machines' certificates last.
func (c *ControlPlane) CertificateValidityDays() int {
	if days := document.Read[int64](c.editor.doc, c.cluster("certificateValidityPeriodDays")); days > 0 {
		return int(days)
	}
	return 365
}

// RollBeforeCertificatesExpire has a machine replaced this many days before its certificates expire.
func (c *ControlPlane) RollBeforeCertificatesExpire(days int) {
	at := fieldpath.New("rollout", "before", "certificatesExpiryDays")
	if c.editor.isV1Beta1() {
		at = fieldpath.New("rolloutBefore", "certificatesExpiryDays")
	}
	c.editor.declareField(c.origin, at, int64(days))
}
