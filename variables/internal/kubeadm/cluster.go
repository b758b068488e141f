package kubeadm

import (
	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/value"
)

// Cluster is what the editor knows besides its template. Only OnDocker may change a patch, since it is the same for
// all templates. The rest may lead to a refusal.
type Cluster struct {
	// Values are the built-in variables that apply to the template.
	Values []*definition.Value
	// Provided returns what the class's settings and its packs give a variable, whether or not it is in effect.
	Provided func(*definition.Definition) []*definition.Value
	// ProvidesSecret says whether the class's templates, its settings or its packs name a Secret.
	ProvidesSecret func(name string) bool
	// ControlPlane returns an editor of the changed KubeadmControlPlaneTemplate, or nil. skipsKubeProxy is true if the
	// control plane has Cluster API's annotation for that.
	ControlPlane func() (editor *Editor, skipsKubeProxy bool)
	// OnDocker says whether the machines are containers of Cluster API's Docker provider.
	OnDocker func() bool
}

// ValueOf returns the value in effect of the variable with the type T, and all that the class's settings and its packs
// give that variable. Both are empty if the variable does not apply to the template.
func ValueOf[T any](n *Node) (inEffect T, provided []T) {
	cluster := n.editor.Cluster
	for _, v := range cluster.Values {
		typed, found := v.Typed.(*T)
		if !found {
			continue
		}
		inEffect = *typed
		for _, layer := range cluster.Provided(v.Definition) {
			if given, valid := layer.Typed.(*T); valid {
				provided = append(provided, *given)
			}
		}
	}
	return inEffect, provided
}

// ProvidesSecret is [Cluster.ProvidesSecret].
func (n *Node) ProvidesSecret(name value.SecretName) bool {
	return name != "" && n.editor.Cluster.ProvidesSecret(string(name))
}

// OnDocker is [Cluster.OnDocker].
func (n *Node) OnDocker() bool { return n.editor.Cluster.OnDocker() }
