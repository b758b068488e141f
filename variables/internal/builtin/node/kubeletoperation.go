package node

// KubeletOperation has the fields of [Kubelet] for DNS, its use of the API server, its timing and its logs.
type KubeletOperation struct {
	// clusterDNS are the DNS servers that pods get, such as the address of a node-local cache. They replace the address of the
	// cluster's DNS Service.
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=45
	// +kubebuilder:validation:items:XValidation:rule=`isIP(self)`,message="must be an IP address"
	ClusterDNS []string `json:"clusterDNS,omitempty" merge:"replace"`

	// resolvConf is the file from which pods get the node's DNS settings, or `""` for none. On a node with systemd-resolved,
	// kubeadm's default is `/run/systemd/resolve/resolv.conf`.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule=`self.matches('^(/[!-~]+)?$')`,message="must be an absolute path with no spaces, or empty"
	ResolvConf *string `json:"resolvConf,omitempty"`

	// hairpinMode is how a pod reaches itself through a Service.
	// +kubebuilder:validation:Enum=promiscuous-bridge;hairpin-veth;none
	HairpinMode string `json:"hairpinMode,omitempty"`

	// makeIPTablesUtilChains set to false stops the kubelet from creating its iptables chains.
	MakeIPTablesUtilChains *bool `json:"makeIPTablesUtilChains,omitempty"`

	// kubeAPIQPS is the maximum number of requests in a second to the API server.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100000
	KubeAPIQPS *int32 `json:"kubeAPIQPS,omitempty"`

	// kubeAPIBurst is how many requests may exceed kubeAPIQPS for a moment.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100000
	KubeAPIBurst *int32 `json:"kubeAPIBurst,omitempty"`

	// eventRecordQPS is the maximum number of Events that the kubelet creates in a second. Its default is 50. 0 means
	// no limit from Kubernetes 1.37, and a limit of 5 before that.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	EventRecordQPS *int32 `json:"eventRecordQPS,omitempty"`

	// eventBurst is how many Events may exceed eventRecordQPS for a moment.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100000
	EventBurst *int32 `json:"eventBurst,omitempty"`

	// contentType is the format of the kubelet's requests to the API server.
	// +kubebuilder:validation:Enum="application/json";"application/vnd.kubernetes.protobuf"
	ContentType string `json:"contentType,omitempty"`

	// configMapAndSecretChangeDetectionStrategy is how the kubelet learns that a ConfigMap or a Secret has changed.
	// +kubebuilder:validation:Enum=Get;Cache;Watch
	ConfigMapAndSecretChangeDetectionStrategy string `json:"configMapAndSecretChangeDetectionStrategy,omitempty"`

	// nodeStatusUpdateFrequency is how often the kubelet computes the node's status. Keep it well below the controller manager's
	// `--node-monitor-grace-period`.
	// +kubebuilder:validation:XValidation:rule=`duration(self) > duration('0s')`,message="must be above 0s, because the kubelet treats 0s as unset"
	NodeStatusUpdateFrequency Duration `json:"nodeStatusUpdateFrequency,omitempty"`

	// nodeStatusReportFrequency is how often the kubelet reports a status that has not changed.
	// +kubebuilder:validation:XValidation:rule=`duration(self) > duration('0s')`,message="must be above 0s, because the kubelet treats 0s as unset"
	NodeStatusReportFrequency Duration `json:"nodeStatusReportFrequency,omitempty"`

	// nodeLeaseDurationSeconds is how long the node's Lease lasts. The kubelet renews it after a quarter of that.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=86400
	NodeLeaseDurationSeconds *int32 `json:"nodeLeaseDurationSeconds,omitempty"`

	// nodeStatusMaxImages is the maximum number of images in the node's status, or -1 for no limit.
	// +kubebuilder:validation:Minimum=-1
	// +kubebuilder:validation:Maximum=100000
	NodeStatusMaxImages *int32 `json:"nodeStatusMaxImages,omitempty"`

	// syncFrequency is the longest time between two checks that a pod's containers and volumes match its spec.
	// +kubebuilder:validation:XValidation:rule=`duration(self) > duration('0s')`,message="must be above 0s, because the kubelet treats 0s as unset"
	SyncFrequency Duration `json:"syncFrequency,omitempty"`

	// fileCheckFrequency is how often the kubelet reads the manifests of static pods.
	// +kubebuilder:validation:XValidation:rule=`duration(self) > duration('0s')`,message="must be above 0s, because the kubelet treats 0s as unset"
	FileCheckFrequency Duration `json:"fileCheckFrequency,omitempty"`

	// volumeStatsAggPeriod is how often the kubelet measures the disk usage of volumes.
	// +kubebuilder:validation:XValidation:rule=`duration(self) > duration('0s')`,message="must be above 0s, because the kubelet treats 0s as unset"
	VolumeStatsAggPeriod Duration `json:"volumeStatsAggPeriod,omitempty"`

	// runtimeRequestTimeout is how long the kubelet waits for the container runtime, except for pulls and streams.
	// +kubebuilder:validation:XValidation:rule=`duration(self) > duration('0s')`,message="must be above 0s, because the kubelet treats 0s as unset"
	RuntimeRequestTimeout Duration `json:"runtimeRequestTimeout,omitempty"`

	// crashLoopBackOff has the settings for restarting containers. It needs Kubernetes 1.32, and before 1.35 the feature gate
	// KubeletCrashLoopBackOffMax.
	CrashLoopBackOff CrashLoopBackOff `json:"crashLoopBackOff,omitempty,omitzero"`

	// shutdownGracePeriodByPodPriority is how long a shutdown waits for the pods of each priority. It takes the place of
	// shutdownGracePeriod.
	// +kubebuilder:validation:MaxItems=16
	ShutdownGracePeriodByPodPriority []ShutdownPeriod `json:"shutdownGracePeriodByPodPriority,omitempty"`

	// enableControllerAttachDetach set to false has the kubelet attach volumes itself, which CSI drivers do not support.
	EnableControllerAttachDetach *bool `json:"enableControllerAttachDetach,omitempty"`

	// volumePluginDir is the folder of FlexVolume plugins. Set it on an image whose `/usr` is read-only.
	VolumePluginDir AbsolutePath `json:"volumePluginDir,omitempty"`

	// podLogsDir is the folder of the containers' logs. Most log collectors expect the default, `/var/log/pods`. It needs
	// Kubernetes 1.30.
	// +kubebuilder:validation:XValidation:rule=`!self.endsWith('/')`,message="must not end in a slash"
	PodLogsDir AbsolutePath `json:"podLogsDir,omitempty"`

	// containerLogMaxWorkers is the maximum number of logs that are rotated at a time. It needs Kubernetes 1.30.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	ContainerLogMaxWorkers *int32 `json:"containerLogMaxWorkers,omitempty"`

	// containerLogMonitorInterval is how often the kubelet looks for logs to rotate. It needs Kubernetes 1.30.
	// +kubebuilder:validation:XValidation:rule=`duration(self) >= duration('3s')`,message="must be at least 3s"
	ContainerLogMonitorInterval Duration `json:"containerLogMonitorInterval,omitempty"`

	// logging has the settings for the kubelet's own log.
	Logging Logging `json:"logging,omitempty,omitzero"`

	// tracing sends the kubelet's traces to an OpenTelemetry collector.
	Tracing Tracing `json:"tracing,omitempty,omitzero"`
}

// CrashLoopBackOff has the settings for restarting containers.
type CrashLoopBackOff struct {
	// maxContainerRestartPeriod is the longest wait before a failing container is restarted.
	// +kubebuilder:validation:XValidation:rule=`duration(self) >= duration('1s') && duration(self) <= duration('5m')`,message="must be from 1s to 5m"
	MaxContainerRestartPeriod Duration `json:"maxContainerRestartPeriod,omitempty"`
}

// ShutdownPeriod is the time that some pods get in a shutdown.
type ShutdownPeriod struct {
	// priority is the lowest priority of the pods that this entry is for.
	// +kubebuilder:validation:Minimum=-2147483648
	// +kubebuilder:validation:Maximum=2147483647
	Priority int32 `json:"priority" merge:"key"`

	// shutdownGracePeriodSeconds is how long the shutdown waits for them.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=86400
	ShutdownGracePeriodSeconds int32 `json:"shutdownGracePeriodSeconds"`
}

// Logging has the settings for the kubelet's log.
type Logging struct {
	// format is the format of each line.
	// +kubebuilder:validation:Enum=text;json
	Format string `json:"format,omitempty"`

	// verbosity is how much the kubelet logs.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10
	Verbosity *int32 `json:"verbosity,omitempty"`

	// flushFrequency is the longest time that a line stays in a buffer.
	// +kubebuilder:validation:XValidation:rule=`duration(self) > duration('0s')`,message="must be above 0s, because the kubelet treats 0s as unset"
	FlushFrequency Duration `json:"flushFrequency,omitempty"`
}

// Tracing says where traces go.
type Tracing struct {
	// endpoint is the collector's host and gRPC port. The kubelet's default is `localhost:4317`.
	// +kubebuilder:validation:MaxLength=260
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z0-9][-.a-z0-9]*:[0-9]{1,5}$')`,message="must be a host and a port, such as localhost:4317"
	Endpoint string `json:"endpoint,omitempty"`

	// samplingRatePerMillion is how many of a million spans are sent.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	SamplingRatePerMillion *int32 `json:"samplingRatePerMillion,omitempty"`
}

// AbsolutePath is a path on the node, or of a cgroup.
// +kubebuilder:validation:MaxLength=256
// +kubebuilder:validation:XValidation:rule=`self.matches('^(/[.]?[-_@A-Za-z0-9][-._@A-Za-z0-9]*)+/?$')`,message="must be an absolute path of letters, digits, hyphens, underscores and dots"
type AbsolutePath string
