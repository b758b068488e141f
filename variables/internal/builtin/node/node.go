package node

import (
	"slices"
	"strings"

	"sigs.k8s.io/cluster-api/util/labels"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// Node sets the labels, taints, sysctls and kernel modules that a node starts with.
// +capivara:variable
type Node struct {
	// labels are added to the labels that the class has the kubelet register. Under kubernetes.io and k8s.io, the kubelet
	// may set only `node.kubernetes.io`, `kubelet.kubernetes.io` and well-known labels such as
	// `topology.kubernetes.io/zone`. For a `node-role.kubernetes.io` label, use the pool's metadata in the topology, which
	// also rolls no machine.
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule=`self.all(k, !format.qualifiedName().validate(k).hasValue())`,message="keys must be valid label keys"
	// +kubebuilder:validation:XValidation:rule=`self.all(k, !k.matches('^([^/]*[.])?(kubernetes|k8s)[.]io/') || k.matches('^(([^/]*[.])?(kubelet|node)[.]kubernetes[.]io/.*|kubernetes[.]io/(hostname|arch|os)|beta[.]kubernetes[.]io/(arch|os|instance-type)|(topology|failure-domain[.]beta)[.]kubernetes[.]io/(zone|region))$'))`,message="under kubernetes.io and k8s.io the kubelet may only set node.kubernetes.io, kubelet.kubernetes.io and well-known labels such as topology.kubernetes.io/zone; put others in the pool's metadata"
	Labels map[string]LabelValue `json:"labels,omitempty"`

	// taints are added to the class's taints. A control plane node keeps its default taint, unless the class sets its own
	// list of taints, even an empty one. A taint with the same key and effect replaces either.
	// +kubebuilder:validation:MaxItems=32
	Taints []Taint `json:"taints,omitempty"`

	// schedulableControlPlane lets ordinary pods run on the control plane, as a Cluster with no workers needs. True leaves
	// out the taint `node-role.kubernetes.io/control-plane:NoSchedule`, and keeps all others. False keeps that taint, even
	// if the class's list lacks it. Defaults to the class's choice.
	SchedulableControlPlane *bool `json:"schedulableControlPlane,omitempty"`

	// controlPlaneInLoadBalancers removes kubeadm's label `node.kubernetes.io/exclude-from-external-load-balancers` from
	// each control plane node after it has joined. Without this, a Service of type LoadBalancer in a Cluster with no workers
	// has no node to send traffic to. The image needs kubectl. Defaults to false.
	ControlPlaneInLoadBalancers bool `json:"controlPlaneInLoadBalancers,omitempty"`

	// sysctls are kernel parameters such as `vm.max_map_count`, with values as strings. They are set after the class's
	// commands, and again on every reboot. The boot stops if the kernel refuses one. A value that the kubelet or kube-proxy
	// would overwrite is refused, such as `nf_conntrack_max` unless kube-proxy's `conntrack.maxPerCore` is 0. A key with
	// `*`, `?` or `[0-9]`, such as `net.ipv4.conf.lxc*.rp_filter`, is a pattern. A key that names one parameter wins over
	// it. systemd 245 or later applies a pattern to network interfaces that appear later too. A key that starts with `-` may
	// fail.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^-?[a-z][a-z0-9_]*[./][]*?[A-Za-z0-9_./-]{1,200}$'))`,message="keys must be sysctl names such as vm.max_map_count, or patterns such as net.ipv4.conf.lxc*.rp_filter"
	Sysctls map[string]SysctlValue `json:"sysctls,omitempty"`

	// kernelModules are loaded before the sysctls are set, and again on every reboot.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=64
	// +kubebuilder:validation:items:XValidation:rule=`self.matches('^[A-Za-z0-9][-A-Za-z0-9_]*$')`,message="must be the name of a kernel module, such as br_netfilter; use letters, digits, hyphens and underscores, and start with a letter or digit"
	KernelModules []string `json:"kernelModules,omitempty"`
}

// LabelValue is the value of a label or a taint.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:XValidation:rule=`self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')`,message="must be a label value; use letters, digits, hyphens, underscores and dots, and start and end with a letter or digit"
type LabelValue string

// SysctlValue is one line of text, in quotes if it is a number.
// +kubebuilder:validation:MaxLength=256
// +kubebuilder:validation:XValidation:rule=`self.matches('^[!-~]([ -~]*[!-~])?$')`,message="must be one line of printable ASCII text that is not empty; remove line breaks, tabs, and spaces at the start and end"
type SysctlValue string

// Taint keeps pods that do not tolerate it off the node.
type Taint struct {
	// key identifies the taint, together with its effect. It has the form of a label key.
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:XValidation:rule=`!format.qualifiedName().validate(self).hasValue()`,message="must be a valid label key"
	Key string `json:"key" merge:"key"`

	// value is the value that a toleration can match. It has the form of a label value.
	Value LabelValue `json:"value,omitempty"`

	// effect is what happens to pods that do not tolerate the taint.
	// +kubebuilder:validation:Enum=NoSchedule;PreferNoSchedule;NoExecute
	Effect string `json:"effect" merge:"key"`
}

// Validate refuses a taint that is listed twice, and a sysctl that the kubelet would overwrite.
func (n Node) Validate() field.ErrorList {
	errs := shared.Duplicates(field.NewPath("taints"), n.Taints, "key and effect", func(t Taint) string { return t.Key + ":" + t.Effect })
	return append(errs, validateSysctls(n.Sysctls)...)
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

	if controlPlane := node.ControlPlane(); controlPlane != nil {
		n.declareScheduling(controlPlane)
	}

	// systemd reads both files on every boot. On the first boot it does so before they exist, so commands apply them too.
	if len(n.KernelModules) > 0 {
		modules := node.At("kernelModules")
		modules.File(kubeadm.File{Path: "/etc/modules-load.d/capivara.conf", Content: strings.Join(n.KernelModules, "\n") + "\n"})
		modules.Run(kubeadm.Kernel, "modprobe", append([]string{"-a"}, n.KernelModules...)...)
	}
	if len(n.Sysctls) > 0 {
		declareSysctls(node, n.Sysctls)
	}
}

// Bypasses has the labels that Cluster API copies from a Machine to its node, and the other names of a sysctl.
func (Node) Bypasses() shared.Bypasses {
	const controlPlaneTaint = "node-role.kubernetes.io/control-plane"
	registration := slices.Concat(shared.ByFlags("kubelet", "config-dir"), byKubeletFlag(shared.IsNot("true"), "register-node"))
	return shared.Bypasses{
		"labels": slices.Concat(registration, shared.ByWhen(func(enforced, given shared.Field) bool {
			return shared.OverwritesKey(enforced, given) && len(labels.GetManagedLabels(map[string]string{given.Key: given.Str})) > 0
		}, shared.MachineLabels)),
		"taints": slices.Concat(registration, shared.ByWhen(func(taint, schedulable shared.Field) bool {
			return taint.Get("key").Str == controlPlaneTaint && schedulable.Bool()
		}, "node.schedulableControlPlane")),
		"schedulableControlPlane": slices.Concat(shared.ByFlags("kubelet", "register-with-taints"), shared.ByWhen(func(schedulable, taint shared.Field) bool {
			return schedulable.Bool() && taint.Get("key").Str == controlPlaneTaint
		}, "node.taints")),
		"controlPlaneInLoadBalancers": nil,
		"kernelModules":               nil,
		"sysctls": slices.Concat(
			shared.ByWhen(setsTheSameSysctl, "node.sysctls"),
			shared.ByWhen(func(sysctl, strict shared.Field) bool { return strict.Bool() && strings.Contains(sysctl.Key, "arp_") }, "kubeProxy.ipvs.strictARP"),
		),
	}
}

// AboutNode holds the documentation that does not come from the schema.
var AboutNode = shared.About{
	Rollout: shared.RollsNodes + " `schedulableControlPlane` and `controlPlaneInLoadBalancers` roll only the control plane.",
	Verified: "kubeadm 1.34 turns the labels and taints into kubelet flags, and the real kubelet agrees on which labels it may set. On a guest, the " +
		"Node has them, and the sysctls and modules survive a reboot. The scheduler places pods on a schedulable control plane, which loses " +
		"kubeadm's label for load balancers.",
	Example: `
labels: {example.com/tier: gold}
taints: [{key: dedicated, value: batch, effect: NoSchedule}]
sysctls: {vm.max_map_count: "262144"}
kernelModules: [br_netfilter]`,
}
