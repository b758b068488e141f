package node

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"capivara.dev/capivara/variables/internal/value"
)

// Bypasses adds --config-dir to every field, since its files win over the patch. The flag of a field, and --config, are
// refused in any case.
func (Kubelet) Bypasses() value.Bypasses {
	bypasses := kubeletBypasses()
	for field := range bypasses {
		bypasses[field] = slices.Concat(bypasses[field], value.ByFlags("kubelet", "config-dir"))
	}
	return bypasses
}

// kubeletBypasses has what the kubelet itself lets one setting do to another.
func kubeletBypasses() value.Bypasses {
	noDebugging := byKubelet(value.Is("false"), "enableDebuggingHandlers")
	noCgroups := byKubeletFlag(value.IsNot("true"), "cgroups-per-qos")
	notAllocatable := slices.Concat(noCgroups, byKubeletFlag(value.IsNot("false"), "experimental-allocatable-ignore-eviction"))
	podsUnlimited := slices.Concat(noCgroups, byKubelet(lacks("pods"), "enforceNodeAllocatable"))
	noStorageLimits := byKubelet(value.Is("false"), "localStorageCapacityIsolation")
	noTopologyManager := byKubelet(value.Is("none"), "topologyManagerPolicy")
	noGracefulShutdown := byGates("GracefulNodeShutdown")
	verification := byGates("KubeletEnsureSecretPulledImages")
	sameSignal := func(enforced, given value.Field) bool {
		return given.Key == "" || enforced.Key == "" || enforced.Key == given.Key
	}

	bypasses := value.Bypasses{
		"allowedUnsafeSysctls":             byKubelet(nil, "allowedUnsafeSysctls"),
		"containerLogMaxFiles":             byKubelet(nil, "containerLogMonitorInterval"),
		"containerLogMaxSize":              byKubelet(nil, "containerLogMonitorInterval"),
		"cpuCFSQuota":                      noCgroups,
		"cpuCFSQuotaPeriod":                slices.Concat(byKubelet(value.Is("false"), "cpuCFSQuota"), byGates("CustomCPUCFSQuotaPeriod")),
		"cpuManagerPolicyOptions":          byGates("CPUManagerPolicyOptions", "CPUManagerPolicyBetaOptions", "CPUManagerPolicyAlphaOptions"),
		"enableContentionProfiling":        ifTrue(noDebugging, byKubelet(value.Is("false"), "enableProfilingHandler")),
		"enableDebugFlagsHandler":          ifTrue(noDebugging),
		"enableProfilingHandler":           ifTrue(noDebugging),
		"enableSystemLogHandler":           ifTrue(noDebugging),
		"enableSystemLogQuery":             ifTrue(noDebugging, byKubelet(value.Is("false"), "enableSystemLogHandler"), byGates("NodeLogQuery")),
		"enforceNodeAllocatable":           slices.Concat(notAllocatable, byKubelet(enforces("kube-reserved"), "kubeReservedCgroup"), byKubelet(enforces("system-reserved"), "systemReservedCgroup")),
		"eventBurst":                       byKubelet(nil, "eventRecordQPS"),
		"eventRecordQPS":                   byKubelet(nil, "eventBurst"),
		"evictionHard":                     slices.Concat(notAllocatable, byKubelet(value.Is("false"), "mergeDefaultEvictionSettings")),
		"evictionSoft":                     slices.Concat(byKubelet(sameSignal, "evictionSoftGracePeriod"), byKubelet(nil, "evictionMaxPodGracePeriod")),
		"evictionSoftGracePeriod":          byKubelet(sameSignal, "evictionSoft"),
		"imageGCHighThresholdPercent":      byKubelet(nil, "imageMinimumGCAge"),
		"imageGCLowThresholdPercent":       slices.Concat(byKubelet(nil, "imageMinimumGCAge"), byKubelet(value.Is("100"), "imageGCHighThresholdPercent")),
		"imageMaximumGCAge":                byGates("ImageMaximumGCAge"),
		"kubeAPIBurst":                     byKubelet(nil, "kubeAPIQPS"),
		"kubeAPIQPS":                       byKubelet(nil, "kubeAPIBurst"),
		"kubeReserved":                     podsUnlimited,
		"kubeReserved.cpu":                 byKubelet(nil, "reservedSystemCPUs"),
		"kubeReserved.ephemeral-storage":   noStorageLimits,
		"kubeReservedCgroup":               byKubelet(lacks("kube-reserved"), "enforceNodeAllocatable"),
		"logging.verbosity":                value.ByFlags("kubelet", "vmodule"),
		"memoryManagerPolicy":              byGates("MemoryManager"),
		"memoryReservationPolicy":          byGates("MemoryQoS"),
		"memorySwap.swapBehavior":          byGates("NodeSwap"),
		"memoryThrottlingFactor":           byGates("MemoryQoS"),
		"nodeStatusReportFrequency":        byKubelet(nil, "nodeStatusUpdateFrequency"),
		"podPidsLimit":                     noCgroups,
		"port":                             byKubeletFlag(value.IsNot("true"), "enable-server"),
		"protectKernelDefaults":            byGatesSetTo(true, "KubeletInUserNamespace"),
		"qosReserved":                      slices.Concat(noCgroups, byGates("QOSReserved")),
		"readOnlyPort":                     slices.Concat(byKubeletFlag(value.IsNot("false"), "anonymous-auth"), byKubeletFlag(value.IsNot("Webhook"), "authorization-mode")),
		"registryBurst":                    byKubelet(nil, "registryPullQPS"),
		"registryPullQPS":                  byKubelet(nil, "registryBurst"),
		"serverTLSBootstrap":               slices.Concat(byGates("RotateKubeletServerCertificate"), value.ByFlags("kubelet", "tls-cert-file", "tls-private-key-file")),
		"shutdownGracePeriod":              slices.Concat(noGracefulShutdown, byKubelet(nil, "shutdownGracePeriodCriticalPods", "shutdownGracePeriodByPodPriority")),
		"shutdownGracePeriodByPodPriority": slices.Concat(byGates("GracefulNodeShutdown", "GracefulNodeShutdownBasedOnPodPriority"), byKubelet(nil, "shutdownGracePeriodByPodPriority")),
		"shutdownGracePeriodCriticalPods":  noGracefulShutdown,
		"systemReserved":                   podsUnlimited,
		"systemReserved.cpu":               byKubelet(nil, "reservedSystemCPUs"),
		"systemReserved.ephemeral-storage": noStorageLimits,
		"systemReservedCgroup":             byKubelet(lacks("system-reserved"), "enforceNodeAllocatable"),
		"tlsCipherSuites":                  byKubelet(value.Is("VersionTLS10", "VersionTLS11"), "tlsMinVersion"),
		"topologyManagerPolicyOptions":     slices.Concat(noTopologyManager, byGates("TopologyManagerPolicyOptions", "TopologyManagerPolicyBetaOptions", "TopologyManagerPolicyAlphaOptions")),
		"topologyManagerScope":             noTopologyManager,
		"tracing.endpoint":                 slices.Concat(byGates("KubeletTracing"), byKubelet(value.Is("0"), "tracing.samplingRatePerMillion")),
		"tracing.samplingRatePerMillion":   slices.Concat(byGates("KubeletTracing"), byKubelet(nil, "tracing.endpoint")),
		"userNamespaces.idsPerPod":         byGates("UserNamespacesSupport"),

		"crashLoopBackOff.maxContainerRestartPeriod": byGates("KubeletCrashLoopBackOffMax"),
		"imagePullCredentialsVerificationPolicy":     slices.Concat(verification, byKubelet(nil, "preloadedImagesVerificationAllowlist")),
		"preloadedImagesVerificationAllowlist":       slices.Concat(verification, byKubelet(nil, "preloadedImagesVerificationAllowlist")),
	}
	// No other setting weakens these, or the schema refuses the combinations that would.
	for field := range strings.FieldsSeq(`clusterDNS configMapAndSecretChangeDetectionStrategy containerLogMaxWorkers
		containerLogMonitorInterval contentType cpuManagerPolicy cpuManagerReconcilePeriod enableControllerAttachDetach
		enableDebuggingHandlers evictionMaxPodGracePeriod evictionMinimumReclaim evictionPressureTransitionPeriod failCgroupV1
		failSwapOn featureGates fileCheckFrequency hairpinMode imageMinimumGCAge kernelMemcgNotification
		localStorageCapacityIsolation logging.flushFrequency logging.format makeIPTablesUtilChains maxOpenFiles
		maxParallelImagePulls maxPods mergeDefaultEvictionSettings nodeLeaseDurationSeconds nodeStatusMaxImages
		nodeStatusUpdateFrequency oomScoreAdj podLogsDir podsPerCore reservedMemory reservedSystemCPUs resolvConf
		runtimeRequestTimeout seccompDefault serializeImagePulls singleProcessOOMKill streamingConnectionIdleTimeout
		syncFrequency tlsCurvePreferences tlsMinVersion topologyManagerPolicy volumePluginDir volumeStatsAggPeriod`) {
		bypasses[field] = nil
	}
	return bypasses
}

// flagOf returns the kubelet's flag for a field, or for the map that has it, or "".
func flagOf(field string) string {
	parent, _, _ := strings.Cut(field, ".")
	return cmp.Or(overridingFlags[field], overridingFlags[parent])
}

// byKubelet names fields of the variable kubelet, and their flags.
func byKubelet(when func(enforced, given value.Field) bool, fields ...string) []value.Bypass {
	var bypasses []value.Bypass
	for _, field := range fields {
		bypasses = append(bypasses, value.Bypass{Path: "kubelet." + field, When: when})
		if flag := flagOf(field); flag != "" {
			bypasses = append(bypasses, byKubeletFlag(when, flag)...)
		}
	}
	return bypasses
}

func byKubeletFlag(when func(enforced, given value.Field) bool, flag string) []value.Bypass {
	return value.ByWhen(when, value.FlagPaths("kubelet", flag)...)
}

// byGates is for a field that the kubelet ignores while one of these feature gates is off.
func byGates(gates ...string) []value.Bypass {
	return byGatesSetTo(false, append(gates, "AllBeta")...)
}

func byGatesSetTo(state bool, gates ...string) []value.Bypass {
	matches := func(gate, setting string) bool {
		// A setting that does not parse may be a Jinja expression.
		parsed, err := strconv.ParseBool(setting)
		return slices.Contains(gates, gate) && (err != nil || parsed == state)
	}
	inFlag := func(_, flag value.Field) bool {
		return slices.ContainsFunc(strings.Split(flag.Str, ","), func(pair string) bool {
			gate, setting, _ := strings.Cut(pair, "=")
			return matches(gate, setting)
		})
	}
	inField := func(_, gate value.Field) bool { return matches(gate.Key, gate.String()) }
	return slices.Concat(value.ByWhen(inField, "kubelet.featureGates"), byKubeletFlag(inFlag, "feature-gates"))
}

// ifTrue is for a switch that nothing else can turn on, and that these can turn off.
func ifTrue(lists ...[]value.Bypass) []value.Bypass {
	bypasses := slices.Concat(lists...)
	for i, bypass := range bypasses {
		bypasses[i].When = func(enforced, given value.Field) bool { return enforced.Bool() && bypass.When(enforced, given) }
	}
	return bypasses
}

// lacks and enforces read enforceNodeAllocatable, as a list or as a flag.
func lacks(share string) func(_, given value.Field) bool {
	return func(_, given value.Field) bool { return !strings.Contains(given.Raw, share) }
}

func enforces(share string) func(enforced, _ value.Field) bool {
	return func(enforced, _ value.Field) bool { return strings.Contains(enforced.Raw, share) }
}
