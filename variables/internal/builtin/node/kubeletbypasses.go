package node

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"capivara.dev/capivara/variables/internal/shared"
)

// Bypasses adds --config-dir to every field, since its files win over the patch. The flag of a field, and --config, are
// refused in any case.
func (Kubelet) Bypasses() shared.Bypasses {
	bypasses := kubeletBypasses()
	for field := range bypasses {
		bypasses[field] = slices.Concat(bypasses[field], shared.ByFlags("kubelet", "config-dir"))
	}
	return bypasses
}

// kubeletBypasses has what the kubelet itself lets one setting do to another.
func kubeletBypasses() shared.Bypasses {
	noDebugging := byKubelet(shared.Is("false"), "enableDebuggingHandlers")
	noCgroups := byKubeletFlag(shared.IsNot("true"), "cgroups-per-qos")
	notAllocatable := slices.Concat(noCgroups, byKubeletFlag(shared.IsNot("false"), "experimental-allocatable-ignore-eviction"))
	podsUnlimited := slices.Concat(noCgroups, byKubelet(lacks("pods"), "enforceNodeAllocatable"))
	noStorageLimits := byKubelet(shared.Is("false"), "localStorageCapacityIsolation")
	noTopologyManager := byKubelet(shared.Is("none"), "topologyManagerPolicy")
	noGracefulShutdown := byGates("GracefulNodeShutdown")
	verification := byGates("KubeletEnsureSecretPulledImages")
	sameSignal := func(enforced, given shared.Field) bool {
		return given.Key == "" || enforced.Key == "" || enforced.Key == given.Key
	}

	bypasses := shared.Bypasses{
		"allowedUnsafeSysctls":             byKubelet(nil, "allowedUnsafeSysctls"),
		"containerLogMaxFiles":             byKubelet(nil, "containerLogMonitorInterval"),
		"containerLogMaxSize":              byKubelet(nil, "containerLogMonitorInterval"),
		"cpuCFSQuota":                      noCgroups,
		"cpuCFSQuotaPeriod":                slices.Concat(byKubelet(shared.Is("false"), "cpuCFSQuota"), byGates("CustomCPUCFSQuotaPeriod")),
		"cpuManagerPolicyOptions":          byGates("CPUManagerPolicyOptions", "CPUManagerPolicyBetaOptions", "CPUManagerPolicyAlphaOptions"),
		"enableContentionProfiling":        ifTrue(noDebugging, byKubelet(shared.Is("false"), "enableProfilingHandler")),
		"enableDebugFlagsHandler":          ifTrue(noDebugging),
		"enableProfilingHandler":           ifTrue(noDebugging),
		"enableSystemLogHandler":           ifTrue(noDebugging),
		"enableSystemLogQuery":             ifTrue(noDebugging, byKubelet(shared.Is("false"), "enableSystemLogHandler"), byGates("NodeLogQuery")),
		"enforceNodeAllocatable":           slices.Concat(notAllocatable, byKubelet(enforces("kube-reserved"), "kubeReservedCgroup"), byKubelet(enforces("system-reserved"), "systemReservedCgroup")),
		"eventBurst":                       byKubelet(nil, "eventRecordQPS"),
		"eventRecordQPS":                   byKubelet(nil, "eventBurst"),
		"evictionHard":                     slices.Concat(notAllocatable, byKubelet(shared.Is("false"), "mergeDefaultEvictionSettings")),
		"evictionSoft":                     slices.Concat(byKubelet(sameSignal, "evictionSoftGracePeriod"), byKubelet(nil, "evictionMaxPodGracePeriod")),
		"evictionSoftGracePeriod":          byKubelet(sameSignal, "evictionSoft"),
		"imageGCHighThresholdPercent":      byKubelet(nil, "imageMinimumGCAge"),
		"imageGCLowThresholdPercent":       slices.Concat(byKubelet(nil, "imageMinimumGCAge"), byKubelet(shared.Is("100"), "imageGCHighThresholdPercent")),
		"imageMaximumGCAge":                byGates("ImageMaximumGCAge"),
		"kubeAPIBurst":                     byKubelet(nil, "kubeAPIQPS"),
		"kubeAPIQPS":                       byKubelet(nil, "kubeAPIBurst"),
		"kubeReserved":                     podsUnlimited,
		"kubeReserved.cpu":                 byKubelet(nil, "reservedSystemCPUs"),
		"kubeReserved.ephemeral-storage":   noStorageLimits,
		"kubeReservedCgroup":               byKubelet(lacks("kube-reserved"), "enforceNodeAllocatable"),
		"logging.verbosity":                shared.ByFlags("kubelet", "vmodule"),
		"memoryManagerPolicy":              byGates("MemoryManager"),
		"memoryReservationPolicy":          byGates("MemoryQoS"),
		"memorySwap.swapBehavior":          byGates("NodeSwap"),
		"memoryThrottlingFactor":           byGates("MemoryQoS"),
		"nodeStatusReportFrequency":        byKubelet(nil, "nodeStatusUpdateFrequency"),
		"podPidsLimit":                     noCgroups,
		"port":                             byKubeletFlag(shared.IsNot("true"), "enable-server"),
		"protectKernelDefaults":            byGatesSetTo(true, "KubeletInUserNamespace"),
		"qosReserved":                      slices.Concat(noCgroups, byGates("QOSReserved")),
		"readOnlyPort":                     slices.Concat(byKubeletFlag(shared.IsNot("false"), "anonymous-auth"), byKubeletFlag(shared.IsNot("Webhook"), "authorization-mode")),
		"registryBurst":                    byKubelet(nil, "registryPullQPS"),
		"registryPullQPS":                  byKubelet(nil, "registryBurst"),
		"serverTLSBootstrap":               slices.Concat(byGates("RotateKubeletServerCertificate"), shared.ByFlags("kubelet", "tls-cert-file", "tls-private-key-file")),
		"shutdownGracePeriod":              slices.Concat(noGracefulShutdown, byKubelet(nil, "shutdownGracePeriodCriticalPods", "shutdownGracePeriodByPodPriority")),
		"shutdownGracePeriodByPodPriority": slices.Concat(byGates("GracefulNodeShutdown", "GracefulNodeShutdownBasedOnPodPriority"), byKubelet(nil, "shutdownGracePeriodByPodPriority")),
		"shutdownGracePeriodCriticalPods":  noGracefulShutdown,
		"systemReserved":                   podsUnlimited,
		"systemReserved.cpu":               byKubelet(nil, "reservedSystemCPUs"),
		"systemReserved.ephemeral-storage": noStorageLimits,
		"systemReservedCgroup":             byKubelet(lacks("system-reserved"), "enforceNodeAllocatable"),
		"tlsCipherSuites":                  byKubelet(shared.Is("VersionTLS10", "VersionTLS11"), "tlsMinVersion"),
		"topologyManagerPolicyOptions":     slices.Concat(noTopologyManager, byGates("TopologyManagerPolicyOptions", "TopologyManagerPolicyBetaOptions", "TopologyManagerPolicyAlphaOptions")),
		"topologyManagerScope":             noTopologyManager,
		"tracing.endpoint":                 slices.Concat(byGates("KubeletTracing"), byKubelet(shared.Is("0"), "tracing.samplingRatePerMillion")),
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
func byKubelet(when func(enforced, given shared.Field) bool, fields ...string) []shared.Bypass {
	var bypasses []shared.Bypass
	for _, field := range fields {
		bypasses = append(bypasses, shared.Bypass{Path: "kubelet." + field, When: when})
		if flag := flagOf(field); flag != "" {
			bypasses = append(bypasses, byKubeletFlag(when, flag)...)
		}
	}
	return bypasses
}

func byKubeletFlag(when func(enforced, given shared.Field) bool, flag string) []shared.Bypass {
	return shared.ByWhen(when, shared.FlagPaths("kubelet", flag)...)
}

// byGates is for a field that the kubelet ignores while one of these feature gates is off.
func byGates(gates ...string) []shared.Bypass {
	return byGatesSetTo(false, append(gates, "AllBeta")...)
}

func byGatesSetTo(state bool, gates ...string) []shared.Bypass {
	matches := func(gate, setting string) bool {
		// A setting that does not parse may be a Jinja expression.
		parsed, err := strconv.ParseBool(setting)
		return slices.Contains(gates, gate) && (err != nil || parsed == state)
	}
	inFlag := func(_, flag shared.Field) bool {
		return slices.ContainsFunc(strings.Split(flag.Str, ","), func(pair string) bool {
			gate, setting, _ := strings.Cut(pair, "=")
			return matches(gate, setting)
		})
	}
	inField := func(_, gate shared.Field) bool { return matches(gate.Key, gate.String()) }
	return slices.Concat(shared.ByWhen(inField, "kubelet.featureGates"), byKubeletFlag(inFlag, "feature-gates"))
}

// ifTrue is for a switch that nothing else can turn on, and that these can turn off.
func ifTrue(lists ...[]shared.Bypass) []shared.Bypass {
	bypasses := slices.Concat(lists...)
	for i, bypass := range bypasses {
		bypasses[i].When = func(enforced, given shared.Field) bool { return enforced.Bool() && bypass.When(enforced, given) }
	}
	return bypasses
}

// lacks and enforces read enforceNodeAllocatable, as a list or as a flag.
func lacks(share string) func(_, given shared.Field) bool {
	return func(_, given shared.Field) bool { return !strings.Contains(given.Raw, share) }
}

func enforces(share string) func(enforced, _ shared.Field) bool {
	return func(enforced, _ shared.Field) bool { return strings.Contains(enforced.Raw, share) }
}
