package node

import (
	"time"

	"capivara.dev/capivara/variables/internal/shared"
)

// Kubelet tunes the kubelet, with fields that have the same names as in KubeletConfiguration. They go into a kubeadm patch,
// which is applied after the class's own patches, on init and on join. Write durations like `90s` or `1h30m`, and quantities
// like `200m` or `1Gi`.
//
// A field is refused if a flag of the kubelet, a file in its `--config-dir` or another `--config` would override it. Checks
// that compare two fields use this value and the kubelet's defaults. They do not see the class's patches.
//
// A field is also refused if the machines' Kubernetes version lacks it, or if it needs a feature gate that is off.
//
// Left out are the fields that kubeadm depends on, such as `authentication`, `cgroupDriver` and `staticPodPath`, and those
// that differ for each machine, such as `providerID`. For `registerWithTaints`, use `node.taints`.
//
// Unlike in the kubelet's own configuration, a signal that evictionHard leaves out keeps its default. With
// protectKernelDefaults, Capivara also sets the sysctls that the kubelet then expects.
// +capivara:variable
// +kubebuilder:validation:XValidation:rule=`self.?imageGCLowThresholdPercent.orValue(80) < self.?imageGCHighThresholdPercent.orValue(85)`,message="imageGCLowThresholdPercent (80 by default) must be less than imageGCHighThresholdPercent (85 by default)"
// +kubebuilder:validation:XValidation:rule=`!has(self.imageMaximumGCAge) || duration(self.imageMaximumGCAge) == duration('0s') || duration(self.imageMaximumGCAge) > duration(self.?imageMinimumGCAge.orValue('2m'))`,message="imageMaximumGCAge must be longer than imageMinimumGCAge (2m by default)"
// +kubebuilder:validation:XValidation:rule=`!self.?serializeImagePulls.orValue(false) || self.?maxParallelImagePulls.orValue(1) == 1`,message="maxParallelImagePulls above 1 needs serializeImagePulls to be false or unset"
// +kubebuilder:validation:XValidation:rule=`!has(self.evictionSoft) && !has(self.evictionSoftGracePeriod) || has(self.evictionSoft) && has(self.evictionSoftGracePeriod) && self.evictionSoft.size() == self.evictionSoftGracePeriod.size() && self.evictionSoft.all(s, s in self.evictionSoftGracePeriod)`,message="evictionSoft and evictionSoftGracePeriod must name the same signals"
// +kubebuilder:validation:XValidation:rule=`self.?cpuManagerPolicy.orValue('none') != 'static' || has(self.reservedSystemCPUs) || has(self.kubeReserved) && 'cpu' in self.kubeReserved && self.kubeReserved['cpu'].matches('[1-9]') || has(self.systemReserved) && 'cpu' in self.systemReserved && self.systemReserved['cpu'].matches('[1-9]')`,message="cpuManagerPolicy static needs reserved CPU: set kubeReserved.cpu, systemReserved.cpu or reservedSystemCPUs"
// +kubebuilder:validation:XValidation:rule=`!has(self.cpuManagerPolicyOptions) || self.cpuManagerPolicyOptions.size() == 0 || self.?cpuManagerPolicy.orValue('none') == 'static'`,message="cpuManagerPolicyOptions need cpuManagerPolicy static"
// +kubebuilder:validation:XValidation:rule=`(self.?memoryManagerPolicy.orValue('None') == 'Static') == (has(self.reservedMemory) && self.reservedMemory.size() > 0)`,message="memoryManagerPolicy Static and reservedMemory need each other"
// +kubebuilder:validation:XValidation:rule=`duration(self.?shutdownGracePeriodCriticalPods.orValue('0s')) <= duration(self.?shutdownGracePeriod.orValue('0s'))`,message="shutdownGracePeriodCriticalPods is part of shutdownGracePeriod, and must not be longer"
// +kubebuilder:validation:XValidation:rule=`!has(self.memorySwap) || !has(self.memorySwap.swapBehavior) || self.memorySwap.swapBehavior != 'LimitedSwap' || !self.?failSwapOn.orValue(true)`,message="memorySwap.swapBehavior LimitedSwap needs failSwapOn to be false"
// +kubebuilder:validation:XValidation:rule=`!has(self.enforceNodeAllocatable) || has(self.kubeReservedCgroup) || !('kube-reserved' in self.enforceNodeAllocatable || 'kube-reserved-compressible' in self.enforceNodeAllocatable)`,message="enforcing kube-reserved needs kubeReservedCgroup"
// +kubebuilder:validation:XValidation:rule=`!has(self.enforceNodeAllocatable) || has(self.systemReservedCgroup) || !('system-reserved' in self.enforceNodeAllocatable || 'system-reserved-compressible' in self.enforceNodeAllocatable)`,message="enforcing system-reserved needs systemReservedCgroup"
// +kubebuilder:validation:XValidation:rule=`!has(self.kubeReservedCgroup) || !has(self.reservedSystemCPUs)`,message="set only one of kubeReservedCgroup and reservedSystemCPUs"
// +kubebuilder:validation:XValidation:rule=`!has(self.systemReservedCgroup) || !has(self.reservedSystemCPUs)`,message="set only one of systemReservedCgroup and reservedSystemCPUs"
// +kubebuilder:validation:XValidation:rule=`!has(self.preloadedImagesVerificationAllowlist) || self.preloadedImagesVerificationAllowlist.size() == 0 || self.?imagePullCredentialsVerificationPolicy.orValue('NeverVerify') == 'NeverVerifyAllowlistedImages'`,message="preloadedImagesVerificationAllowlist needs imagePullCredentialsVerificationPolicy NeverVerifyAllowlistedImages"
// +kubebuilder:validation:XValidation:rule=`!has(self.enableSystemLogQuery) || !self.enableSystemLogQuery || self.?enableSystemLogHandler.orValue(true)`,message="enableSystemLogQuery needs enableSystemLogHandler to be true or unset"
// +kubebuilder:validation:XValidation:rule=`!has(self.shutdownGracePeriodByPodPriority) || self.shutdownGracePeriodByPodPriority.size() == 0 || duration(self.?shutdownGracePeriod.orValue('0s')) == duration('0s')`,message="set only one of shutdownGracePeriodByPodPriority and shutdownGracePeriod"
// +kubebuilder:validation:XValidation:rule=`!has(self.tlsCipherSuites) || self.tlsCipherSuites.size() == 0 || self.?tlsMinVersion.orValue('VersionTLS12') == 'VersionTLS13' || 'TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256' in self.tlsCipherSuites || 'TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256' in self.tlsCipherSuites`,message="below VersionTLS13, tlsCipherSuites must have TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 or TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, which HTTP/2 requires"
type Kubelet struct {
	KubeletSecurity  `json:",inline"`
	KubeletResources `json:",inline"`
	KubeletOperation `json:",inline"`

	// maxPods is the maximum number of pods on a node.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	MaxPods *int32 `json:"maxPods,omitempty"`

	// podPidsLimit is the maximum number of processes in a pod, or -1 for no limit.
	// +kubebuilder:validation:Minimum=-1
	// +kubebuilder:validation:Maximum=4194304
	PodPidsLimit *int32 `json:"podPidsLimit,omitempty"`

	// kubeReserved reserves `cpu`, `memory`, `ephemeral-storage` and `pid` for the kubelet and the container runtime.
	KubeReserved Reservation `json:"kubeReserved,omitempty"`

	// systemReserved reserves `cpu`, `memory`, `ephemeral-storage` and `pid` for the rest of the system.
	SystemReserved Reservation `json:"systemReserved,omitempty"`

	// reservedSystemCPUs are the CPUs that are reserved for Kubernetes and the system, such as `0-1,4`.
	// The kubelet then ignores the `cpu` of kubeReserved and systemReserved, so those are refused unless they add up to
	// zero or to the number of these CPUs.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[0-9]{1,4}(-[0-9]{1,4})?(,[0-9]{1,4}(-[0-9]{1,4})?)*$')`,message="must list CPU numbers and ranges, such as 0-1,4; separate them with commas and no spaces"
	ReservedSystemCPUs string `json:"reservedSystemCPUs,omitempty"`

	// reservedMemory divides the reserved memory among NUMA nodes. It must add up to kubeReserved, systemReserved and
	// the hard eviction threshold for memory.
	// +kubebuilder:validation:MaxItems=16
	ReservedMemory []MemoryReservation `json:"reservedMemory,omitempty"`

	// evictionHard are the thresholds for evicting pods at once, as quantities above zero or percentages. The signals are
	// `memory.available`, `nodefs.available`, `nodefs.inodesFree`, `imagefs.available`, `imagefs.inodesFree` and
	// `pid.available`. A signal that you leave out keeps the class's threshold or the kubelet's default.
	EvictionHard Thresholds `json:"evictionHard,omitempty"`

	// evictionSoft are the thresholds for evicting pods after a grace period, in the same form as evictionHard.
	EvictionSoft Thresholds `json:"evictionSoft,omitempty"`

	// evictionSoftGracePeriod is the grace period of each signal. It must name the same signals as evictionSoft.
	// +kubebuilder:validation:MaxProperties=8
	EvictionSoftGracePeriod map[string]Duration `json:"evictionSoftGracePeriod,omitempty"`

	// evictionMaxPodGracePeriod is the maximum number of seconds that a pod gets to stop in a soft eviction.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=86400
	EvictionMaxPodGracePeriod *int32 `json:"evictionMaxPodGracePeriod,omitempty"`

	// evictionPressureTransitionPeriod is how long a node keeps a pressure condition. It must be above `0s`.
	// +kubebuilder:validation:XValidation:rule=`duration(self) > duration('0s')`,message="must be above 0s, because the kubelet treats 0s as unset"
	EvictionPressureTransitionPeriod Duration `json:"evictionPressureTransitionPeriod,omitempty"`

	// imageGCHighThresholdPercent is the disk usage at which the kubelet starts to remove unused images. Its default is 85.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	ImageGCHighThresholdPercent *int32 `json:"imageGCHighThresholdPercent,omitempty"`

	// imageGCLowThresholdPercent is the disk usage at which the kubelet stops removing unused images. Its default is 80. It
	// must be less than imageGCHighThresholdPercent.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=99
	ImageGCLowThresholdPercent *int32 `json:"imageGCLowThresholdPercent,omitempty"`

	// imageMinimumGCAge is the shortest time that an unused image is kept. It must be above `0s`. The kubelet's default is
	// `2m`.
	// +kubebuilder:validation:XValidation:rule=`duration(self) > duration('0s')`,message="must be above 0s, because the kubelet treats 0s as unset"
	ImageMinimumGCAge Duration `json:"imageMinimumGCAge,omitempty"`

	// imageMaximumGCAge is the longest time that an unused image is kept. It must be longer than imageMinimumGCAge, or `0s`
	// for no limit. It needs Kubernetes 1.30.
	ImageMaximumGCAge Duration `json:"imageMaximumGCAge,omitempty"`

	// containerLogMaxSize is the size at which a container's log is rotated.
	ContainerLogMaxSize Quantity `json:"containerLogMaxSize,omitempty"`

	// containerLogMaxFiles is the maximum number of log files of a container.
	// +kubebuilder:validation:Minimum=2
	// +kubebuilder:validation:Maximum=1000
	ContainerLogMaxFiles *int32 `json:"containerLogMaxFiles,omitempty"`

	// serializeImagePulls pulls one image at a time. Defaults to false when maxParallelImagePulls is above 1.
	SerializeImagePulls *bool `json:"serializeImagePulls,omitempty"`

	// maxParallelImagePulls is the maximum number of pulls at a time. Above 1, serializeImagePulls must not be true.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	MaxParallelImagePulls *int32 `json:"maxParallelImagePulls,omitempty"`

	// registryPullQPS is the maximum number of pulls that start in a second, or 0 for no limit.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10000
	RegistryPullQPS *int32 `json:"registryPullQPS,omitempty"`

	// registryBurst is how many pulls may exceed registryPullQPS for a moment.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	RegistryBurst *int32 `json:"registryBurst,omitempty"`

	// cpuManagerPolicy set to static gives whole CPUs to guaranteed pods. It then needs reserved CPU, from kubeReserved,
	// systemReserved or reservedSystemCPUs.
	// +kubebuilder:validation:Enum=none;static
	CPUManagerPolicy string `json:"cpuManagerPolicy,omitempty"`

	// cpuManagerPolicyOptions are options such as `full-pcpus-only`, and need the static policy. Some also need a feature
	// gate, which Capivara does not check.
	// +kubebuilder:validation:MaxProperties=8
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^[a-z][-a-z]{0,62}$'))`,message="keys must be option names such as full-pcpus-only"
	CPUManagerPolicyOptions map[string]Switch `json:"cpuManagerPolicyOptions,omitempty"`

	// memoryManagerPolicy set to Static pins the memory of guaranteed pods to NUMA nodes. Set Static and reservedMemory
	// together.
	// +kubebuilder:validation:Enum=None;Static
	MemoryManagerPolicy string `json:"memoryManagerPolicy,omitempty"`

	// topologyManagerPolicy is how strictly a pod's resources must share a NUMA node.
	// +kubebuilder:validation:Enum=none;best-effort;restricted;single-numa-node
	TopologyManagerPolicy string `json:"topologyManagerPolicy,omitempty"`

	// topologyManagerScope says whether topologyManagerPolicy applies to each container or to the whole pod.
	// +kubebuilder:validation:Enum=container;pod
	TopologyManagerScope string `json:"topologyManagerScope,omitempty"`

	// shutdownGracePeriod is how long a shutdown waits for pods. It must be `0s`, or at least `1s`.
	// +kubebuilder:validation:XValidation:rule=`duration(self) == duration('0s') || duration(self) >= duration('1s')`,message="must be 0s, or at least 1s"
	ShutdownGracePeriod Duration `json:"shutdownGracePeriod,omitempty"`

	// shutdownGracePeriodCriticalPods is the part of shutdownGracePeriod for critical pods. It must be `0s`, or at least
	// `1s`.
	// +kubebuilder:validation:XValidation:rule=`duration(self) == duration('0s') || duration(self) >= duration('1s')`,message="must be 0s, or at least 1s"
	ShutdownGracePeriodCriticalPods Duration `json:"shutdownGracePeriodCriticalPods,omitempty"`

	// featureGates turn features on and off. Capivara cannot know which gates a version has, and the kubelet does not
	// start with one that it does not know.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^[A-Z][A-Za-z0-9]{0,127}$'))`,message="keys must be names of feature gates, such as GracefulNodeShutdown"
	FeatureGates map[string]bool `json:"featureGates,omitempty"`
}

// Reservation is an amount of each resource.
// +kubebuilder:validation:MaxProperties=4
// +kubebuilder:validation:XValidation:rule=`self.all(k, k in ['cpu', 'memory', 'ephemeral-storage', 'pid'])`,message="keys must be cpu, memory, ephemeral-storage or pid"
type Reservation map[string]Quantity

// MemoryReservation is the reserved memory of one NUMA node.
type MemoryReservation struct {
	// numaNode is the number of the NUMA node.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1023
	NUMANode int32 `json:"numaNode" merge:"key"`

	// limits are the amounts of `memory` and `hugepages-<size>` to reserve. Each must be above zero.
	// +kubebuilder:validation:MaxProperties=4
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^(memory|hugepages-[0-9]+[KMG]i)$') && self[k].matches('[1-9]'))`,message="must give memory or hugepages-<size> an amount above zero"
	Limits map[string]Quantity `json:"limits"`
}

// Thresholds gives eviction signals a quantity or a percentage.
// +kubebuilder:validation:MaxProperties=8
// +kubebuilder:validation:XValidation:rule=`self.all(k, k in ['memory.available', 'nodefs.available', 'nodefs.inodesFree', 'imagefs.available', 'imagefs.inodesFree', 'pid.available'])`,message="keys must be memory.available, nodefs.available, nodefs.inodesFree, imagefs.available, imagefs.inodesFree or pid.available"
type Thresholds map[string]Threshold

// A rule that parses a quantity must first refuse a long exponent itself, because all rules run even if one fails, and
// 1e99999999 would keep Cluster API busy for hours.

// Threshold is a quantity or a percentage. `0%` turns its signal off.
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule=`self.matches('^(100|[0-9]{1,2}([.][0-9]+)?)%$') || !self.matches('[eE][-+]?0*[1-9][0-9]{4}') && isQuantity(self) && quantity(self).isGreaterThan(quantity('0'))`,message="must be a quantity above zero such as 500Mi, or a percentage such as 10%"
type Threshold string

// Quantity is an amount such as `200m` or `1Gi`, in quotes if it is a plain number.
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule=`self.matches('^[0-9]+(\\.[0-9]+)?(m|k|M|G|T|P|E|Ki|Mi|Gi|Ti|Pi|Ei)?$')`,message="must be a quantity such as 200m, 512Mi or 1Gi; write a number with no sign, then optionally one of m, k, M, G, T, P, E, Ki, Mi, Gi, Ti, Pi and Ei"
type Quantity string

// Duration is a time such as `90s` or `1h30m`.
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]{1,5}(\\.[0-9]+)?(ms|s|m|h))+$')`,message="must be a duration such as 90s or 1h30m; write numbers of at most five digits, each followed by ms, s, m or h"
type Duration string

// value is zero if the field is unset.
func (d Duration) value() time.Duration {
	parsed, _ := time.ParseDuration(string(d))
	return parsed
}

// Switch is "true" or "false", in quotes.
// +kubebuilder:validation:Enum="true";"false"
type Switch string

// AboutKubelet holds the documentation that does not come from the schema.
var AboutKubelet = shared.About{
	Rollout: shared.RollsNodes,
	Verified: "kubeadm 1.34 applies the patch beside a class's, and the real kubelet's validation accepts the result, for every field that 1.34 has. " +
		"Each field of KubeletConfiguration 1.36 is offered, or excluded with a reason. On a guest, the running kubelet reports the values at " +
		"/configz, gets a serving certificate, and stops pods in order at a shutdown. No other version of the kubelet is run, and the guest has " +
		"no swap and one NUMA node.",
	Example: `
maxPods: 200
kubeReserved: {cpu: 200m, memory: 512Mi}
evictionHard: {memory.available: 500Mi}`,
}
