package kubeadm

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"capivara.dev/capivara/variables/internal/shared"
)

// ValueOf returns the value in effect of the variable with the type T, and all that the class's settings and its packs
// give that variable. Both are empty if the variable does not apply to the template.
func ValueOf[T any](n *Node) (inEffect T, provided []T) {
	for _, v := range n.editor.in.Values {
		typed, found := v.Typed.(*T)
		if !found {
			continue
		}
		inEffect = *typed
		for _, layer := range n.editor.in.Provided(v.Definition) {
			if given, valid := layer.Typed.(*T); valid {
				provided = append(provided, *given)
			}
		}
	}
	return inEffect, provided
}

// ProvidesSecret says whether the class's templates, its settings or its packs name a Secret.
func (n *Node) ProvidesSecret(name shared.SecretName) bool {
	return name != "" && n.editor.in.ProvidesSecret(string(name))
}

// OnDocker says whether the machines are containers of Cluster API's Docker provider. That is the same for all
// templates, so a patch may depend on it.
func (n *Node) OnDocker() bool { return UsesDocker(n.editor.in.Templates()) }

// UsesDocker is like [Node.OnDocker], for some templates in JSON.
func UsesDocker(templates [][]byte) bool {
	return slices.ContainsFunc(templates, func(template []byte) bool {
		if !strings.HasPrefix(gjson.GetBytes(template, "apiVersion").Str, "infrastructure.cluster.x-k8s.io/") {
			return false
		}
		switch gjson.GetBytes(template, "kind").Str {
		case "DockerMachineTemplate", "DockerMachinePoolTemplate":
			return true
		case "DevMachineTemplate", "DevMachinePoolTemplate":
			return gjson.GetBytes(template, "spec.template.spec.backend.docker").Exists()
		default:
			return false
		}
	})
}
