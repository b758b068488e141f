package controlplane

import (
	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/value"
)

// Images says where kubeadm finds the control plane's images, as for an air-gapped site. The pause image is not among
// them: containerd's configuration names it, so give its registry a mirror with the registries variable.
// +capivara:variable
type Images struct {
	// repository holds the images of the API server, controller manager, scheduler and kube-proxy, and by default those
	// of etcd and CoreDNS. CoreDNS is `<repository>/coredns` there, without the second `coredns` of its usual name.
	Repository Repository `json:"repository,omitempty"`

	// etcd is the image of the etcd that kubeadm runs.
	Etcd Image `json:"etcd,omitempty"`

	// coreDNS is the image of CoreDNS. Cluster API refuses a downgrade, and a version whose Corefile it cannot migrate.
	// +kubebuilder:validation:XValidation:rule=`!has(self.tag) || self.tag.matches('^v?[0-9]+[.][0-9]+[.][0-9]+')`,message="tag must start with a version such as v1.12.1"
	CoreDNS Image `json:"coreDNS,omitempty"`
}

// Image overrides one image.
type Image struct {
	// repository holds the image, whose own name is added. Defaults to the control plane's.
	Repository Repository `json:"repository,omitempty"`

	// tag is the image's tag. Defaults to kubeadm's choice.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][-A-Za-z0-9_.]*$`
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

// AboutImages completes the reference.
var AboutImages = value.About{
	Rollout:  value.RollsControlPlane + " A change of `coreDNS` alone rolls nothing.",
	Verified: "`kubeadm config images list` of 1.34 names the images. None was pulled from such a repository.",
	Example: `
repository: registry.example.com/k8s
etcd: {tag: 3.6.4-0}
coreDNS: {tag: v1.12.1}`,
}
