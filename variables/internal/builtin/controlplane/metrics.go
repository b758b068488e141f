package controlplane

import (
	"net"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// Metrics says where the control plane's components serve their metrics, so that Prometheus can reach them. A component that
// you leave out keeps the class's setting. The addresses are IPv6 if the Cluster's first service range is IPv6. If the
// Cluster has no service range, its first pod range decides.
// +capivara:variable
type Metrics struct {
	// controllerManager says where the controller manager listens. It serves metrics on port 10257, with authentication.
	ControllerManager Exposure `json:"controllerManager,omitempty"`

	// scheduler says where the scheduler listens. It serves metrics on port 10259, with authentication.
	Scheduler Exposure `json:"scheduler,omitempty"`

	// etcd says where etcd listens. It serves metrics on port 2381, over plain HTTP and with no authentication.
	Etcd Exposure `json:"etcd,omitempty"`
}

// Exposure is where a component listens.
// +kubebuilder:validation:Enum=Localhost;AllInterfaces
type Exposure string

func (e Exposure) address(network kubeadm.Network) string {
	if network.IsIPv6() {
		return map[Exposure]string{"Localhost": "::1", "AllInterfaces": "::"}[e]
	}
	return map[Exposure]string{"Localhost": "127.0.0.1", "AllInterfaces": "0.0.0.0"}[e]
}

// Declare binds each component.
func (m Metrics) Declare(controlPlane *kubeadm.ControlPlane) {
	network := controlPlane.Network()
	if m.ControllerManager != "" {
		controlPlane.At("controllerManager").Argument(kubeadm.ControllerManager, "bind-address", m.ControllerManager.address(network))
	}
	if m.Scheduler != "" {
		controlPlane.At("scheduler").Argument(kubeadm.Scheduler, "bind-address", m.Scheduler.address(network))
	}
	if m.Etcd != "" {
		controlPlane.At("etcd").Argument(kubeadm.Etcd, "listen-metrics-urls", "http://"+net.JoinHostPort(m.Etcd.address(network), "2381"))
	}
}

// Bypasses has the flags that move a component's metrics, or serve them to anyone.
func (Metrics) Bypasses() shared.Bypasses {
	return shared.Bypasses{
		"controllerManager": shared.ByFlags("controllerManager", "secure-port", "authorization-always-allow-paths"),
		"scheduler":         shared.ByFlags("scheduler", "secure-port", "authorization-always-allow-paths"),
		"etcd":              shared.ByFlags("etcd", "config-file", "listen-client-urls", "listen-client-http-urls"),
	}
}

// AboutMetrics holds the documentation that does not come from the schema.
var AboutMetrics = shared.About{
	Rollout: shared.RollsControlPlane,
	Verified: "The addresses are in the manifests that kubeadm 1.34 writes, for IPv4 and IPv6. On a guest, the components listen there, and etcd " +
		"serves its metrics.",
	Example: `
controllerManager: AllInterfaces
scheduler: AllInterfaces
etcd: Localhost`,
}
