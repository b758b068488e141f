package kubeadm

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"

	"capivara.dev/capivara/variables/internal/document"
)

// HostMount is a file or a folder of the node that a control plane pod sees at the same path.
type HostMount struct {
	Path string
	// Type is that of a hostPath volume.
	Type     string
	Writable bool
}

var trustFolders = []string{
	"/etc/ssl/certs", "/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/ca-certificates", "/usr/share/ca-certificates", "/usr/local/share/ca-certificates",
}

// podsWithVolumes has each component's section of kubeadm's configuration, and the paths that kubeadm mounts by itself.
// kubeadm takes no volumes for etcd.
var podsWithVolumes = map[Component]struct {
	section string
	mounted []string
}{
	APIServer:         {"apiServer", append([]string{"/etc/kubernetes/pki"}, trustFolders...)},
	ControllerManager: {"controllerManager", append([]string{"/etc/kubernetes/pki", "/etc/kubernetes/controller-manager.conf"}, trustFolders...)},
	Scheduler:         {"scheduler", []string{"/etc/kubernetes/scheduler.conf"}},
}

// Mount mounts a path in the pod of the API server, the controller manager or the scheduler.
func (c *ControlPlane) Mount(component Component, mount HostMount) {
	pod := podsWithVolumes[component]
	if slices.Contains(pod.mounted, mount.Path) {
		c.Refuse("names a path that kubeadm already mounts in %s; remove it", component)
	}
	// A name is too short for a path, and one from the position in a list would change when the list does.
	digest := sha256.Sum256([]byte(mount.Path))
	name := fmt.Sprintf("capivara-%x", digest[:6])
	volume := object{"name": name, "hostPath": mount.Path, "mountPath": mount.Path, "pathType": mount.Type}
	if !mount.Writable {
		volume["readOnly"] = true
	}
	at := c.cluster(pod.section, "extraVolumes")
	c.editor.declareEntry(c.origin, at, volumes, volume)
	c.WhenMerged(func() {
		for _, other := range document.ReadList[any](c.editor.doc, at) {
			if otherName := namedBy("name")(other); otherName != name && path.Clean(namedBy("mountPath")(other)) == mount.Path {
				c.Refuse("names a path where %s already has the volume %s; remove it", component, otherName)
			}
		}
	})
}

// RequireMounted refuses a flag's value that is one of the node's files, if the component's pod cannot see that file.
func (c *ControlPlane) RequireMounted(component Component, file, remedy string) {
	pod, takesVolumes := podsWithVolumes[component]
	if !takesVolumes || !path.IsAbs(file) {
		return
	}
	e := c.editor
	c.WhenMerged(func() {
		mounted := slices.Clone(pod.mounted)
		for _, volume := range document.ReadList[any](e.doc, c.cluster(pod.section, "extraVolumes")) {
			mounted = append(mounted, namedBy("mountPath")(volume))
		}
		written := slices.ContainsFunc(document.ReadList[any](e.doc, e.kubeadm.Child("files")), func(entry any) bool { return e.files().nameOf(entry) == yamlScalar(file) })
		if !written || slices.ContainsFunc(mounted, func(at string) bool { return isBelow(file+"/", at) }) {
			return
		}
		report := c.Refuse
		if c.mayBeMountedOtherwise(file) {
			report = c.Warn
		}
		report("names a file of the node that is not mounted in %s; %s", component, remedy)
	})
}

// mayBeMountedOtherwise is true where a patch of the class can add a volume, and for the folders that kubeadm mounts only
// in some versions or configurations.
func (c *ControlPlane) mayBeMountedOtherwise(file string) bool {
	certificates := document.Read[string](c.editor.doc, c.cluster("certificatesDir"))
	return isBelow(file, "/etc/pki") || certificates != "" && isBelow(file, certificates) ||
		slices.ContainsFunc(c.editor.patchFolders(), func(folder string) bool { return folder != ownPatchFolder })
}
