package node

import (
	"strings"

	"capivara.dev/capivara/variables/internal/kubeadm"
)

var (
	registriesScript         = kubeadm.ReadScript(scripts, "registries.sh", "unit-containerd.sh", "containerd.sh")
	containerdSettingsScript = kubeadm.ReadScript(scripts, "containerd-settings.sh", "unit-containerd.sh", "containerd.sh")
)

// requireContainerd refuses a field of registries if the class runs another runtime.
func requireContainerd(node *kubeadm.Node, field string) {
	for _, socket := range node.RuntimeSockets() {
		if !strings.Contains(socket, "containerd") {
			node.At("%s", field).Refuse("configures containerd, and the class names the runtime socket %s; remove %s, and configure that runtime in the class", socket, field)
		}
	}
}
