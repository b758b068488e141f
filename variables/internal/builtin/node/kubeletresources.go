package node

// KubeletResources has the fields of [Kubelet] for swap, cgroups and the limits of containers.
type KubeletResources struct {
	// failSwapOn set to false lets the kubelet start on a machine that has swap. Capivara makes no swap space, and does not stop
	// an image or a class from turning it off.
	FailSwapOn *bool `json:"failSwapOn,omitempty"`

	// memorySwap says whether containers may use swap. It needs Kubernetes 1.30, and cgroup v2.
	MemorySwap MemorySwap `json:"memorySwap,omitempty,omitzero"`

	// failCgroupV1 stops the kubelet on a machine with cgroup v1. It needs Kubernetes 1.31, and is true by default from 1.35.
	FailCgroupV1 *bool `json:"failCgroupV1,omitempty"`

	// enforceNodeAllocatable names what the kubelet holds to its share of the node. The kubelet's default is `[pods]`. For
	// nothing, write `[none]`, since an empty list keeps the default. The options that end in `-compressible` limit only CPU,
	// and need Kubernetes 1.32.
	// +kubebuilder:validation:MaxItems=3
	// +kubebuilder:validation:XValidation:rule=`!('none' in self) || self.size() == 1`,message="none must stand alone"
	// +kubebuilder:validation:XValidation:rule=`!('kube-reserved' in self && 'kube-reserved-compressible' in self) && !('system-reserved' in self && 'system-reserved-compressible' in self)`,message="must not have both an option and its compressible form"
	EnforceNodeAllocatable []Enforcement `json:"enforceNodeAllocatable,omitempty" merge:"replace"`

	// kubeReservedCgroup is the cgroup that kubeReserved is enforced on, such as `/runtime.slice`. The image must create it.
	KubeReservedCgroup AbsolutePath `json:"kubeReservedCgroup,omitempty"`

	// systemReservedCgroup is the cgroup that systemReserved is enforced on, such as `/system.slice`. The image must create it.
	SystemReservedCgroup AbsolutePath `json:"systemReservedCgroup,omitempty"`

	// podsPerCore is the maximum number of pods for each CPU, or 0 for no limit. maxPods still applies.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=65535
	PodsPerCore *int32 `json:"podsPerCore,omitempty"`

	// evictionMinimumReclaim is how far beyond each signal's threshold an eviction frees resources.
	// +kubebuilder:validation:MaxProperties=8
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k in ['memory.available', 'nodefs.available', 'nodefs.inodesFree', 'imagefs.available', 'imagefs.inodesFree', 'pid.available'])`,message="keys must be memory.available, nodefs.available, nodefs.inodesFree, imagefs.available, imagefs.inodesFree or pid.available"
	EvictionMinimumReclaim map[string]Reclaim `json:"evictionMinimumReclaim,omitempty"`

	// mergeDefaultEvictionSettings set to false turns off the signals that evictionHard and the class leave out. They otherwise
	// keep the kubelet's defaults. It needs Kubernetes 1.33.
	MergeDefaultEvictionSettings *bool `json:"mergeDefaultEvictionSettings,omitempty"`

	// kernelMemcgNotification has the kernel tell the kubelet when memory crosses an eviction threshold.
	KernelMemcgNotification *bool `json:"kernelMemcgNotification,omitempty"`

	// localStorageCapacityIsolation set to false turns off the requests and limits of ephemeral storage.
	LocalStorageCapacityIsolation *bool `json:"localStorageCapacityIsolation,omitempty"`

	// cpuCFSQuota set to false stops the kubelet from enforcing the CPU limits of containers.
	CPUCFSQuota *bool `json:"cpuCFSQuota,omitempty"`

	// cpuCFSQuotaPeriod is the period over which CPU limits are measured. Before Kubernetes 1.36, any but the default of `100ms`
	// needs the feature gate CustomCPUCFSQuotaPeriod.
	// +kubebuilder:validation:XValidation:rule=`duration(self) >= duration('1ms') && duration(self) <= duration('1s')`,message="must be from 1ms to 1s"
	CPUCFSQuotaPeriod Duration `json:"cpuCFSQuotaPeriod,omitempty"`

	// cpuManagerReconcilePeriod is how often the CPU manager corrects the CPUs of containers.
	// +kubebuilder:validation:XValidation:rule=`duration(self) > duration('0s')`,message="must be above 0s, because the kubelet treats 0s as unset"
	CPUManagerReconcilePeriod Duration `json:"cpuManagerReconcilePeriod,omitempty"`

	// topologyManagerPolicyOptions are options such as `prefer-closest-numa-nodes`. Some need a feature gate, which Capivara
	// does not check.
	// +kubebuilder:validation:MaxProperties=8
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^[a-z][-a-z]{0,62}$'))`,message="keys must be option names such as prefer-closest-numa-nodes"
	TopologyManagerPolicyOptions map[string]OptionValue `json:"topologyManagerPolicyOptions,omitempty"`

	// qosReserved is the share of the `memory` that pods request which pods of a lower QoS class cannot use. It needs the
	// feature gate QOSReserved.
	// +kubebuilder:validation:MaxProperties=1
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k == 'memory')`,message="the only key is memory"
	QOSReserved map[string]Percentage `json:"qosReserved,omitempty"`

	// memoryThrottlingFactor is the share of a container's memory above its request at which it is throttled. Before
	// Kubernetes 1.37 it needs the feature gate MemoryQoS, and is 0.9 by default. From 1.37, nothing is throttled without it.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=number
	// +kubebuilder:validation:XValidation:rule=`self > 0.0 && self <= 1.0`,message="must be above 0, and at most 1"
	MemoryThrottlingFactor *float64 `json:"memoryThrottlingFactor,omitempty"`

	// memoryReservationPolicy set to TieredReservation keeps the kernel from reclaiming the memory that pods request. It needs
	// Kubernetes 1.36, and before 1.37 that policy needs the feature gate MemoryQoS.
	// +kubebuilder:validation:Enum=None;TieredReservation
	MemoryReservationPolicy string `json:"memoryReservationPolicy,omitempty"`

	// singleProcessOOMKill makes the kernel kill one process of a container that runs out of memory, instead of all. It needs
	// Kubernetes 1.32. On cgroup v1, the kubelet does not start with false.
	SingleProcessOOMKill *bool `json:"singleProcessOOMKill,omitempty"`

	// oomScoreAdj is how readily the kernel kills the kubelet itself when memory runs out.
	// +kubebuilder:validation:Minimum=-1000
	// +kubebuilder:validation:Maximum=1000
	OOMScoreAdj *int32 `json:"oomScoreAdj,omitempty"`

	// maxOpenFiles is the maximum number of files that the kubelet has open.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1073741816
	MaxOpenFiles *int32 `json:"maxOpenFiles,omitempty"`
}

// MemorySwap has the settings for swap.
type MemorySwap struct {
	// swapBehavior set to LimitedSwap gives Burstable pods swap in proportion to their memory requests. It then needs failSwapOn
	// to be false.
	// +kubebuilder:validation:Enum=NoSwap;LimitedSwap
	SwapBehavior string `json:"swapBehavior,omitempty"`
}

// Enforcement is a part of the node that the kubelet can hold to its share.
// +kubebuilder:validation:Enum=none;pods;kube-reserved;kube-reserved-compressible;system-reserved;system-reserved-compressible
type Enforcement string

// Reclaim is a quantity, or a percentage above zero.
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]+([.][0-9]+)?(k|M|G|T|Ki|Mi|Gi|Ti)?|(100|[1-9][0-9]?([.][0-9]+)?|0[.][0-9]*[1-9][0-9]*)%)$')`,message="must be a quantity such as 500Mi, or a percentage above zero such as 5%"
type Reclaim string

// Percentage is a whole percentage.
// +kubebuilder:validation:MaxLength=4
// +kubebuilder:validation:XValidation:rule=`self.matches('^(100|[0-9]{1,2})%$')`,message="must be a whole percentage such as 50%"
type Percentage string

// OptionValue is "true", "false" or a number, in quotes.
// +kubebuilder:validation:MaxLength=8
// +kubebuilder:validation:XValidation:rule=`self.matches('^(true|false|[0-9]+)$')`,message="must be true, false or a whole number, in quotes"
type OptionValue string
