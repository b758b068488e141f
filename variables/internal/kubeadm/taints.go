package kubeadm

import (
	"strings"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables/internal/document"
)

// ControlPlaneTaintKey is the key of the taint that kubeadm gives to a control plane node, with the effect NoSchedule.
const ControlPlaneTaintKey = "node-role.kubernetes.io/control-plane"

var taints = listShape{noun: "taint", limit: 100, nameOf: func(entry any) string {
	return namedBy("key")(entry) + ":" + namedBy("effect")(entry)
}}

// Taint adds a taint to those that the node registers with. It replaces the class's taint of the same key and effect.
func (n *Node) Taint(key, value, effect string) {
	e := n.editor
	for _, run := range e.kubeadmRuns() {
		at := run.Child("nodeRegistration", "taints")
		// kubeadm taints a control plane node only while there is no list. If the class has a list, even an empty one, its
		// author has decided about that taint.
		if e.isControlPlane() && document.Read[[]any](e.doc, at) == nil {
			n.declareControlPlaneTaint(at)
		}
		e.declareEntry(n.origin, at, taints, withoutEmpty(object{"key": key, "value": value, "effect": effect}))
	}
}

func (n *Node) declareControlPlaneTaint(at fieldpath.Path) {
	n.editor.declare(at, taints, declaredEntry{origin: n.origin, value: object{"key": ControlPlaneTaintKey, "effect": "NoSchedule"}, yields: true})
}

// KeepControlPlaneTaint gives the nodes kubeadm's taint, even if the class has a list without it.
func (c *ControlPlane) KeepControlPlaneTaint() {
	for _, run := range c.editor.kubeadmRuns() {
		if at := run.Child("nodeRegistration", "taints"); document.Read[[]any](c.editor.doc, at) != nil {
			c.declareControlPlaneTaint(at)
		}
	}
}

// RemoveControlPlaneTaint takes kubeadm's taint out of the list. An empty list stays, or kubeadm would add the taint again.
func (c *ControlPlane) RemoveControlPlaneTaint() {
	for _, run := range c.editor.kubeadmRuns() {
		c.editor.declare(run.Child("nodeRegistration", "taints"), taints,
			declaredEntry{origin: c.origin, value: object{"key": ControlPlaneTaintKey, "effect": "NoSchedule"}, removes: true})
	}
	c.RefuseArguments(Kubelet, func(name, value string) bool {
		return name == "register-with-taints" && strings.Contains(value, ControlPlaneTaintKey)
	}, "which adds the taint again")
}
