package controlplane

import (
	"net"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// KubeProxy chooses kube-proxy's mode when a cluster is created, or leaves kube-proxy out.
//
// **It has an effect only when the cluster is created**, because only `kubeadm init` installs kube-proxy. So a change of a
// Cluster's value is refused at admission. To change a running cluster, edit the ConfigMap `kube-system/kube-proxy` and
// restart its DaemonSet, or delete both. If the first machine does not exist yet, remove the variable and add it again.
//
// Cluster API shows no earlier value when the variable is added or removed, or when it comes from a pack or the settings.
// Such a change is accepted. It can roll the control plane, and leaves kube-proxy as it is. `capivara plan` says so.
//
// The choice lasts through upgrades. Cluster API only updates the image of a DaemonSet that exists, so it neither brings
// kube-proxy back nor changes its mode. The class needs no `skip-kube-proxy` annotation.
// +capivara:variable
// +kubebuilder:validation:XValidation:rule=`self == oldSelf`,message="cannot be changed, because only kubeadm init reads it; keep the value, and edit the ConfigMap kube-system/kube-proxy in the workload cluster. Before the first machine exists, remove the variable and add it again"
// +kubebuilder:validation:XValidation:rule=`!has(self.ipvs) || !has(self.ipvs.scheduler) && !has(self.ipvs.strictARP) || has(self.mode) && self.mode == 'IPVS'`,message="ipvs needs the mode IPVS"
// +kubebuilder:validation:XValidation:rule=`!has(self.metrics) && (!has(self.conntrack) || !has(self.conntrack.maxPerCore) && !has(self.conntrack.min) && !has(self.conntrack.tcpEstablishedTimeout) && !has(self.conntrack.tcpCloseWaitTimeout)) || !has(self.mode) || self.mode != 'Disabled'`,message="conntrack and metrics cannot be set if the mode is Disabled"
type KubeProxy struct {
	// mode is how kube-proxy forwards traffic. Disabled installs no kube-proxy, for a network plugin that replaces it, such
	// as Cilium. NFTables needs Kubernetes 1.31 and Linux 5.13. IPVS needs the kernel's `ip_vs` modules on every node, and
	// is deprecated since Kubernetes 1.35. Defaults to kube-proxy's own choice, which is IPTables.
	// +kubebuilder:validation:Enum=IPTables;IPVS;NFTables;Disabled
	Mode string `json:"mode,omitempty"`

	// ipvs holds the settings of the mode IPVS.
	IPVS IPVS `json:"ipvs,omitempty,omitzero"`

	// conntrack holds the kernel's settings that kube-proxy writes when it starts, over those of `node.sysctls`.
	Conntrack Conntrack `json:"conntrack,omitempty,omitzero"`

	// metrics says where kube-proxy serves metrics, on port 10249 and with no authentication. Defaults to Localhost.
	Metrics Exposure `json:"metrics,omitempty"`
}

// IPVS is part of kube-proxy's configuration, under its own names.
type IPVS struct {
	// scheduler is the algorithm that picks an endpoint. Defaults to rr, which is round robin.
	// +kubebuilder:validation:Enum=rr;wrr;lc;wlc;lblc;lblcr;sh;dh;sed;nq;mh
	Scheduler string `json:"scheduler,omitempty"`

	// strictARP keeps nodes from answering ARP for the addresses of Services. MetalLB needs it, and so does kube-vip if it
	// serves Services. Defaults to false.
	StrictARP bool `json:"strictARP,omitempty"`
}

// Conntrack is part of kube-proxy's configuration, under its own names.
type Conntrack struct {
	// maxPerCore is the number of connections to track for each CPU core. 0 leaves `nf_conntrack_max` as it is. Defaults to 32768.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=16777216
	MaxPerCore *int32 `json:"maxPerCore,omitempty"`

	// min is the least number of connections to track, unless maxPerCore is 0. Defaults to 131072.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1073741824
	Min *int32 `json:"min,omitempty"`

	// tcpEstablishedTimeout is how long an idle TCP connection is tracked. `0s` leaves the kernel's setting. Defaults to `24h`.
	TCPEstablishedTimeout Timeout `json:"tcpEstablishedTimeout,omitempty"`

	// tcpCloseWaitTimeout is how long a connection in CLOSE_WAIT is tracked. `0s` leaves the kernel's setting. Defaults to `1h`.
	TCPCloseWaitTimeout Timeout `json:"tcpCloseWaitTimeout,omitempty"`
}

// Timeout is a whole number of seconds, minutes or hours.
// +kubebuilder:validation:MaxLength=7
// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]{1,6}s|[0-9]{1,4}[mh])$')`,message="must be a whole number of seconds, minutes or hours, such as 90s or 24h"
type Timeout string

type kubeProxyConfiguration struct {
	APIVersion         string    `json:"apiVersion"`
	Kind               string    `json:"kind"`
	Mode               string    `json:"mode,omitempty"`
	IPVS               IPVS      `json:"ipvs,omitzero"`
	Conntrack          Conntrack `json:"conntrack,omitzero"`
	MetricsBindAddress string    `json:"metricsBindAddress,omitempty"`
}

var (
	kubeProxyScript       = kubeadm.ReadScript(scripts, "kube-proxy.sh")
	kubeProxyDockerScript = kubeadm.ReadScript(scripts, "kube-proxy-docker.sh")
)

// Declare has kubeadm init skip kube-proxy, or gives it kube-proxy's configuration. Cluster API has no field for that
// configuration, so a script appends it to kubeadm's.
func (k KubeProxy) Declare(controlPlane *kubeadm.ControlPlane) {
	const phase, kind = "addon/kube-proxy", "KubeProxyConfiguration"
	switch {
	case k.Mode == "Disabled":
		controlPlane.At("mode").SkipInitPhase(phase)
		return
	case k.Mode == "NFTables" && !controlPlane.KubernetesAtLeast(31):
		controlPlane.At("mode").Refuse("is NFTables, which needs Kubernetes 1.31 or later; choose another mode or a later version")
	case k.Mode == "IPVS" && controlPlane.KubernetesAtLeast(35):
		controlPlane.At("mode").Warn("is IPVS, which is deprecated since Kubernetes 1.35; use NFTables for a new cluster")
	}
	if controlPlane.ClassSkipsInitPhase(phase) {
		controlPlane.Refuse("configures kube-proxy, which the class leaves out with initConfiguration.skipPhases; remove one of them")
	}
	for _, file := range controlPlane.ClassFilesWith(kind) {
		controlPlane.Refuse("cannot be used with the %s in the class's %s, because kubeadm takes only one; remove one of them", kind, file)
	}

	configuration := kubeProxyConfiguration{APIVersion: "kubeproxy.config.k8s.io/v1alpha1", Kind: kind, Mode: strings.ToLower(k.Mode), IPVS: k.IPVS, Conntrack: k.Conntrack}
	if k.Metrics != "" {
		configuration.MetricsBindAddress = net.JoinHostPort(k.Metrics.address(controlPlane.Network()), "10249")
	}
	if controlPlane.OnDocker() {
		configuration.Conntrack.mergeWithDockers(controlPlane.At("conntrack"))
	}
	controlPlane.File(kubeadm.File{Path: "/etc/capivara/kube-proxy.yaml", Content: shared.YAML(configuration)})
	controlPlane.Script(kubeadm.Configure, kubeProxyScript)
}

// mergeWithDockers takes over the only setting of the KubeProxyConfiguration that the Docker provider appends to kubeadm's
// file. A container cannot set nf_conntrack_max, and kube-proxy exits if it tries.
func (c *Conntrack) mergeWithDockers(controlPlane *kubeadm.ControlPlane) {
	for name, limit := range map[string]*int32{"maxPerCore": c.MaxPerCore, "min": c.Min} {
		if ptr.Deref(limit, 0) > 0 && ptr.Deref(c.MaxPerCore, 1) > 0 {
			controlPlane.At("%s", name).Refuse("cannot work with the Docker provider, whose machines share the host's nf_conntrack_max; remove it")
		}
	}
	c.MaxPerCore = new(int32(0))
	controlPlane.Script(kubeadm.Configure, kubeProxyDockerScript)
}

// Bypasses has the modes in which kube-proxy ignores a field. The limit of conntrack is the larger of two.
func (KubeProxy) Bypasses() shared.Bypasses {
	disabled := shared.ByWhen(shared.Is("Disabled"), "kubeProxy.mode")
	notIPVS := shared.ByWhen(shared.IsNot("IPVS"), "kubeProxy.mode")
	return shared.Bypasses{
		"mode":                            nil,
		"metrics":                         disabled,
		"ipvs.scheduler":                  notIPVS,
		"ipvs.strictARP":                  notIPVS,
		"conntrack.maxPerCore":            slices.Concat(disabled, shared.By("kubeProxy.conntrack.min")),
		"conntrack.min":                   slices.Concat(disabled, shared.ByWhen(shared.Is("0"), "kubeProxy.conntrack.maxPerCore")),
		"conntrack.tcpEstablishedTimeout": disabled,
		"conntrack.tcpCloseWaitTimeout":   disabled,
	}
}

// AboutKubeProxy holds the documentation that does not come from the schema.
var AboutKubeProxy = shared.About{
	Rollout: shared.RollsControlPlane + " Setting or removing only `mode: Disabled` rolls at most the machine that ran `kubeadm init`.",
	Verified: "kubeadm 1.34 puts each mode into kube-proxy's ConfigMap on a real API server. Under the real control plane controller, an upgrade keeps " +
		"the mode, and creates no kube-proxy where it is Disabled. On guests, kube-proxy writes its rules with NFTables, and Disabled installs " +
		"none. Cilium is not run.",
	Example: `mode: Disabled`,
}
