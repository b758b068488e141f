package node

import (
	"k8s.io/utils/ptr"

	"capivara.dev/capivara/variables/internal/kubeadm"
)

var loadBalancersScript = kubeadm.ReadScript(scripts, "load-balancers.sh")

// ControlPlaneFields returns the fields that ask for something that only a control plane can do.
func (n Node) ControlPlaneFields() []string {
	var fields []string
	if ptr.Deref(n.SchedulableControlPlane, false) {
		fields = append(fields, "schedulableControlPlane")
	}
	if n.ControlPlaneInLoadBalancers {
		fields = append(fields, "controlPlaneInLoadBalancers")
	}
	return fields
}

// declareScheduling lets the control plane's nodes do the work of workers.
func (n Node) declareScheduling(controlPlane *kubeadm.ControlPlane) {
	switch field := controlPlane.At("schedulableControlPlane"); {
	case n.SchedulableControlPlane == nil:
	case *n.SchedulableControlPlane:
		field.RemoveControlPlaneTaint()
	default:
		field.KeepControlPlaneTaint()
	}
	if n.ControlPlaneInLoadBalancers {
		controlPlane.At("controlPlaneInLoadBalancers").Script(kubeadm.Joined, loadBalancersScript)
	}
}
