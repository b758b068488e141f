package kubeadm

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Kind is a kind of template that the editor can patch.
type Kind int

// The kinds. Every other template is Foreign, and is left alone.
const (
	Foreign Kind = iota
	KubeadmControlPlane
	KubeadmWorker
	OpenStackCluster
)

// KindOf recognises a template by its API group and kind.
func KindOf(apiVersion, kind string) Kind {
	group, _, _ := strings.Cut(apiVersion, "/")
	switch {
	case group == "controlplane.cluster.x-k8s.io" && kind == "KubeadmControlPlaneTemplate":
		return KubeadmControlPlane
	case group == "bootstrap.cluster.x-k8s.io" && kind == "KubeadmConfigTemplate":
		return KubeadmWorker
	case group == "infrastructure.cluster.x-k8s.io" && kind == "OpenStackClusterTemplate":
		return OpenStackCluster
	}
	return Foreign
}

// Template is all of a template that a patch depends on. It is comparable, so equal templates can share one patch.
type Template struct {
	Kind    Kind
	version string
	spec    string // spec.template.spec in JSON
}

// Read takes a template in JSON. It only finds the spec, since most templates of a large Cluster repeat another and
// never need decoding.
func Read(object []byte) Template {
	root := gjson.ParseBytes(object)
	apiVersion := root.Get("apiVersion").Str
	_, version, _ := strings.Cut(apiVersion, "/")
	return Template{Kind: KindOf(apiVersion, root.Get("kind").Str), version: version, spec: root.Get("spec.template.spec").Raw}
}
