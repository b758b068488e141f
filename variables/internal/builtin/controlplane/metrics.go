package controlplane

import (
	"net"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/value"
)

// Metrics says where the control plane's components serve their metrics, so that Prometheus can reach them.
// Addresses are IPv6 when the Cluster's first service range, or else its first pod range, is. A component that is not
// named stays as the class has it.
// +capivara:variable
type Metrics struct {
	// controllerManager serves on port 10257, with authentication.
	ControllerManager Exposure `json:"controllerManager,omitempty"`

	// scheduler serves on port 10259, with authentication.
	Scheduler Exposure `json:"scheduler,omitempty"`

	// etcd serves on port 2381, over plain HTTP and with no authentication.
	Etcd Exposure `json:"etcd,omitempty"`
}

// Exposure is where a component listens.
// +kubebuilder:validation:Enum=Localhost;AllInterfaces
type Exposure string

// Declare binds each component.
func (m Metrics) Declare(controlPlane *kubeadm.ControlPlane) {
	addresses := map[Exposure]string{"Localhost": "127.0.0.1", "AllInterfaces": "0.0.0.0"}
	if controlPlane.Network().IsIPv6() {
		addresses = map[Exposure]string{"Localhost": "::1", "AllInterfaces": "::"}
	}
	if m.ControllerManager != "" {
		controlPlane.At("controllerManager").Argument(kubeadm.ControllerManager, "bind-address", addresses[m.ControllerManager])
	}
	if m.Scheduler != "" {
		controlPlane.At("scheduler").Argument(kubeadm.Scheduler, "bind-address", addresses[m.Scheduler])
	}
	if m.Etcd != "" {
		controlPlane.At("etcd").Argument(kubeadm.Etcd, "listen-metrics-urls", "http://"+net.JoinHostPort(addresses[m.Etcd], "2381"))
	}
}

// AboutMetrics completes the reference.
var AboutMetrics = value.About{
	Rollout:  value.RollsControlPlane,
	Verified: "The addresses are in the manifests that kubeadm 1.34 writes, for IPv4 and IPv6. The components were not scraped.",
	Example: `
controllerManager: AllInterfaces
scheduler: AllInterfaces
etcd: Localhost`,
}
