package template

import (
	"encoding/json"
	"fmt"
	"strings"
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
	spec    rawJSON // spec.template.spec
}

type rawJSON string

func (r *rawJSON) UnmarshalJSON(data []byte) error {
	*r = rawJSON(data)
	return nil
}

// Read takes a template in JSON. It leaves the spec undecoded, since most templates of a large Cluster repeat another.
func Read(object []byte) (Template, error) {
	var outline struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Spec       struct {
			Template struct {
				Spec rawJSON `json:"spec"`
			} `json:"template"`
		} `json:"spec"`
	}
	if err := json.Unmarshal(object, &outline); err != nil {
		return Template{}, fmt.Errorf("the template cannot be read: %w", err)
	}
	_, version, _ := strings.Cut(outline.APIVersion, "/")
	return Template{Kind: KindOf(outline.APIVersion, outline.Kind), version: version, spec: outline.Spec.Template.Spec}, nil
}
