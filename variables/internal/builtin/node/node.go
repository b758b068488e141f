package node

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/value"
)

// Node sets the labels, taints, sysctls and kernel modules that a node starts with.
// +capivara:variable
type Node struct {
	// labels are registered by the kubelet, beside the class's. It may not set most keys under kubernetes.io and k8s.io:
	// for a `node-role.kubernetes.io` label, use the pool's metadata in the topology, which also rolls nothing.
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule=`self.all(k, !format.qualifiedName().validate(k).hasValue())`,message="keys must be valid label keys"
	// +kubebuilder:validation:XValidation:rule=`self.all(k, !k.matches('^([^/]*[.])?(kubernetes|k8s)[.]io/') || k.matches('^(([^/]*[.])?(kubelet|node)[.]kubernetes[.]io/.*|kubernetes[.]io/(hostname|arch|os)|beta[.]kubernetes[.]io/(arch|os|instance-type)|(topology|failure-domain[.]beta)[.]kubernetes[.]io/(zone|region))$'))`,message="under kubernetes.io and k8s.io the kubelet may only set node.kubernetes.io, kubelet.kubernetes.io and well-known labels such as topology.kubernetes.io/zone; put others in the pool's metadata"
	Labels map[string]LabelValue `json:"labels,omitempty"`

	// taints are added to the class's. A control plane node keeps its own taint, unless the class sets other taints or none.
	// +kubebuilder:validation:MaxItems=32
	Taints []Taint `json:"taints,omitempty"`

	// sysctls are set after the class's commands, and again on every reboot. The boot stops if the kernel refuses one.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^[a-z][a-z0-9_]*[./][-A-Za-z0-9_./]{1,200}$'))`,message="keys must be sysctl names such as vm.max_map_count"
	Sysctls map[string]SysctlValue `json:"sysctls,omitempty"`

	// kernelModules are loaded before the sysctls are set, and again on every reboot.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=64
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9][-A-Za-z0-9_]*$`
	KernelModules []string `json:"kernelModules,omitempty"`
}

// LabelValue is the value of a label or a taint.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$`
type LabelValue string

// SysctlValue is one line of text, in quotes if it is a number.
// +kubebuilder:validation:MaxLength=256
// +kubebuilder:validation:Pattern=`^[!-~]([ -~]*[!-~])?$`
type SysctlValue string

// Taint keeps pods that do not tolerate it off the node.
type Taint struct {
	// key identifies the taint, together with its effect.
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:XValidation:rule=`!format.qualifiedName().validate(self).hasValue()`,message="must be a valid label key"
	Key string `json:"key"`

	// value is what a toleration may ask for.
	Value LabelValue `json:"value,omitempty"`

	// effect is what happens to other pods.
	// +kubebuilder:validation:Enum=NoSchedule;PreferNoSchedule;NoExecute
	Effect string `json:"effect"`
}

// kubeletSysctls are those that the kubelet sets as it starts.
var kubeletSysctls = map[string]SysctlValue{
	"vm.overcommit_memory": "1", "vm.panic_on_oom": "0", "kernel.panic": "10", "kernel.panic_on_oops": "1",
	"kernel.keys.root_maxkeys": "1000000", "kernel.keys.root_maxbytes": "25000000",
}

// Validate refuses a taint that is listed twice, and a sysctl that would not last.
func (n Node) Validate() field.ErrorList {
	errs := value.Duplicates(field.NewPath("taints"), n.Taints, "key and effect", func(t Taint) string { return t.Key + ":" + t.Effect })
	for name, setting := range n.Sysctls {
		if kubelets, managed := kubeletSysctls[strings.ReplaceAll(name, "/", ".")]; managed && setting != kubelets {
			errs = append(errs, field.Forbidden(field.NewPath("sysctls").Key(name), "is set back to "+string(kubelets)+" by the kubelet; remove it"))
		}
	}
	return errs
}

// Declare registers the labels and taints, and sets up the kernel.
func (n Node) Declare(node *kubeadm.Node) {
	labels := make(map[string]string, len(n.Labels))
	for key, label := range n.Labels {
		labels[key] = string(label)
	}
	node.At("labels").Labels(labels)

	for i, taint := range n.Taints {
		node.At("taints[%d]", i).Taint(taint.Key, string(taint.Value), taint.Effect)
	}
	if len(n.Taints) > 0 {
		node.At("taints").RefuseArguments(kubeadm.Kubelet, kubeadm.Named("register-with-taints"), "which would override them")
	}

	// systemd reads both files at each boot, but has done so before cloud-init first writes them.
	if len(n.KernelModules) > 0 {
		modules := node.At("kernelModules")
		modules.File(kubeadm.File{Path: "/etc/modules-load.d/capivara.conf", Content: strings.Join(n.KernelModules, "\n") + "\n"})
		modules.Run(kubeadm.Kernel, "modprobe", append([]string{"-a"}, n.KernelModules...)...)
	}
	if len(n.Sysctls) > 0 {
		// The last file wins, and images have a 99-sysctl.conf.
		const path = "/etc/sysctl.d/zz-capivara.conf"
		var content strings.Builder
		for _, name := range slices.Sorted(maps.Keys(n.Sysctls)) {
			content.WriteString(name + " = " + string(n.Sysctls[name]) + "\n")
		}
		node.At("sysctls").File(kubeadm.File{Path: path, Content: content.String()})
		node.At("sysctls").Run(kubeadm.Kernel, "sysctl", "-p", path)
	}
}

// AboutNode completes the reference.
var AboutNode = value.About{
	Rollout: value.RollsNodes,
	Verified: "kubeadm 1.34 turns the labels and taints into the kubelet's arguments, and the real kubelet agrees on which labels it may set. " +
		"Sysctls and modules are checked against golden outputs; no kernel was changed or rebooted.",
	Example: `
labels: {example.com/tier: gold}
taints: [{key: dedicated, value: batch, effect: NoSchedule}]
sysctls: {vm.max_map_count: "262144"}
kernelModules: [br_netfilter]`,
}
