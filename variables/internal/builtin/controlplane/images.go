package controlplane

import (
	"slices"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// Images says where kubeadm finds the control plane's images, for example at an air-gapped site.
//
// kubeadm also pulls `<repository>/pause` on control plane machines, so the repository must have it. But pods use the pause
// image that containerd's configuration names. Set that one with `registries.sandboxImage`.
//
// Removing repository or coreDNS does not undo it, because Cluster API then leaves the workload cluster as it is. To go
// back, set repository to `registry.k8s.io`. `capivara plan` says so when a change removes one.
// +capivara:variable
type Images struct {
	// repository holds the images of the API server, controller manager, scheduler and kube-proxy. By default it also holds
	// etcd and CoreDNS, which is then `<repository>/coredns`, not `coredns/coredns`.
	Repository Repository `json:"repository,omitempty"`

	// etcd is the image of the etcd that kubeadm runs.
	Etcd Image `json:"etcd,omitempty"`

	// coreDNS is the image of CoreDNS. Its tag must start with a version such as `v1.12.1`. Cluster API refuses a downgrade,
	// and a version whose Corefile it cannot migrate.
	// +kubebuilder:validation:XValidation:rule=`!has(self.tag) || self.tag.matches('^v?[0-9]+[.][0-9]+[.][0-9]+')`,message="tag must start with a version such as v1.12.1"
	CoreDNS Image `json:"coreDNS,omitempty"`
}

// Image overrides one image.
type Image struct {
	// repository holds the image. kubeadm appends the image's name to it. Defaults to the control plane's repository.
	Repository Repository `json:"repository,omitempty"`

	// tag is the image's tag. Defaults to kubeadm's choice.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z0-9_][-A-Za-z0-9_.]*$')`,message="must be an image tag such as v1.2.3; use letters, digits, underscores, dots and hyphens, and do not start with a dot or hyphen"
	Tag string `json:"tag,omitempty"`
}

// Repository is a registry and a path in it.
// +kubebuilder:validation:MaxLength=200
// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?(:[0-9]{1,5})?(/[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*)*$')`,message="must be a repository such as registry.example.com/k8s, with no scheme, tag or trailing slash"
type Repository string

// Declare sets the images.
func (i Images) Declare(controlPlane *kubeadm.ControlPlane) {
	controlPlane.ImageRepository(string(i.Repository))
	controlPlane.At("etcd").EtcdImage(string(i.Etcd.Repository), i.Etcd.Tag)
	controlPlane.At("coreDNS").CoreDNSImage(string(i.CoreDNS.Repository), i.CoreDNS.Tag)
}

// Bypasses has the other places that an image can come from. A tag means nothing in a repository of the Cluster's choice.
func (Images) Bypasses() shared.Bypasses {
	return shared.Bypasses{
		"repository":         slices.Concat(shared.ByRedirectedImage, shared.By("controlPlaneImages.etcd.repository", "controlPlaneImages.coreDNS.repository")),
		"etcd.repository":    shared.ByRedirectedImage,
		"coreDNS.repository": shared.ByRedirectedImage,
		"etcd.tag":           shared.By("controlPlaneImages.repository", "controlPlaneImages.etcd.repository"),
		"coreDNS.tag":        shared.By("controlPlaneImages.repository", "controlPlaneImages.coreDNS.repository"),
	}
}

// AboutImages holds the documentation that does not come from the schema.
var AboutImages = shared.About{
	Rollout:  shared.RollsControlPlane + " A change of `coreDNS` alone rolls nothing.",
	Verified: "`kubeadm config images list` of 1.34 names the images. A guest pulls exactly those, pause among them, from such repositories.",
	Example: `
repository: registry.example.com/k8s
etcd: {tag: 3.6.4-0}
coreDNS: {tag: v1.12.1}`,
}
