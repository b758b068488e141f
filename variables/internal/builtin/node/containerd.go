package node

import (
	_ "embed"
	"strings"

	"capivara.dev/capivara/variables/internal/kubeadm"
)

var (
	//go:embed scripts/unit-containerd.sh
	unitContainerdSource string
	//go:embed scripts/containerd.sh
	containerdSource string
	//go:embed scripts/registries.sh
	registriesSource string
	//go:embed scripts/containerd-settings.sh
	containerdSettingsSource string
)

var (
	registriesScript         = joinScripts("registries.sh", unitContainerdSource, containerdSource, registriesSource)
	containerdSettingsScript = joinScripts("containerd-settings.sh", unitContainerdSource, containerdSource, containerdSettingsSource)
)

func joinScripts(name string, sources ...string) kubeadm.Script {
	const shebang = "#!/bin/sh\n"
	return kubeadm.NewScript(name, shebang+strings.ReplaceAll(strings.Join(sources, ""), shebang, ""))
}

// requireContainerd refuses a field of registries if the class runs another runtime.
func requireContainerd(node *kubeadm.Node, field string) {
	for _, socket := range node.RuntimeSockets() {
		if !strings.Contains(socket, "containerd") {
			node.At("%s", field).Refuse("configures containerd, and the class names the runtime socket %s; remove %s, and configure that runtime in the class", socket, field)
		}
	}
}
