package node

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"capivara.dev/capivara/variables/internal/kubeadm"
)

// overridingFlags names the kubelet's flag for each field that has one.
var overridingFlags = map[string]string{
	"allowedUnsafeSysctls":             "allowed-unsafe-sysctls",
	"clusterDNS":                       "cluster-dns",
	"containerLogMaxFiles":             "container-log-max-files",
	"containerLogMaxSize":              "container-log-max-size",
	"contentType":                      "kube-api-content-type",
	"cpuCFSQuota":                      "cpu-cfs-quota",
	"cpuCFSQuotaPeriod":                "cpu-cfs-quota-period",
	"cpuManagerPolicy":                 "cpu-manager-policy",
	"cpuManagerPolicyOptions":          "cpu-manager-policy-options",
	"cpuManagerReconcilePeriod":        "cpu-manager-reconcile-period",
	"enableContentionProfiling":        "contention-profiling",
	"enableControllerAttachDetach":     "enable-controller-attach-detach",
	"enableDebuggingHandlers":          "enable-debugging-handlers",
	"enforceNodeAllocatable":           "enforce-node-allocatable",
	"eventBurst":                       "event-burst",
	"eventRecordQPS":                   "event-qps",
	"evictionHard":                     "eviction-hard",
	"evictionMaxPodGracePeriod":        "eviction-max-pod-grace-period",
	"evictionMinimumReclaim":           "eviction-minimum-reclaim",
	"evictionPressureTransitionPeriod": "eviction-pressure-transition-period",
	"evictionSoft":                     "eviction-soft",
	"evictionSoftGracePeriod":          "eviction-soft-grace-period",
	"failCgroupV1":                     "fail-cgroupv1",
	"failSwapOn":                       "fail-swap-on",
	"fileCheckFrequency":               "file-check-frequency",
	"hairpinMode":                      "hairpin-mode",
	"imageGCHighThresholdPercent":      "image-gc-high-threshold",
	"imageGCLowThresholdPercent":       "image-gc-low-threshold",
	"imageMinimumGCAge":                "minimum-image-ttl-duration",
	"kernelMemcgNotification":          "kernel-memcg-notification",
	"kubeAPIBurst":                     "kube-api-burst",
	"kubeAPIQPS":                       "kube-api-qps",
	"kubeReserved":                     "kube-reserved",
	"kubeReservedCgroup":               "kube-reserved-cgroup",
	"localStorageCapacityIsolation":    "local-storage-capacity-isolation",
	"logging.flushFrequency":           "log-flush-frequency",
	"logging.format":                   "logging-format",
	"logging.verbosity":                "v",
	"makeIPTablesUtilChains":           "make-iptables-util-chains",
	"maxOpenFiles":                     "max-open-files",
	"maxPods":                          "max-pods",
	"memoryManagerPolicy":              "memory-manager-policy",
	"nodeStatusMaxImages":              "node-status-max-images",
	"nodeStatusUpdateFrequency":        "node-status-update-frequency",
	"oomScoreAdj":                      "oom-score-adj",
	"podPidsLimit":                     "pod-max-pids",
	"podsPerCore":                      "pods-per-core",
	"port":                             "port",
	"protectKernelDefaults":            "protect-kernel-defaults",
	"qosReserved":                      "qos-reserved",
	"readOnlyPort":                     "read-only-port",
	"registryBurst":                    "registry-burst",
	"registryPullQPS":                  "registry-qps",
	"reservedMemory":                   "reserved-memory",
	"reservedSystemCPUs":               "reserved-cpus",
	"resolvConf":                       "resolv-conf",
	"runtimeRequestTimeout":            "runtime-request-timeout",
	"seccompDefault":                   "seccomp-default",
	"serializeImagePulls":              "serialize-image-pulls",
	"serverTLSBootstrap":               "rotate-server-certificates",
	"streamingConnectionIdleTimeout":   "streaming-connection-idle-timeout",
	"syncFrequency":                    "sync-frequency",
	"systemReserved":                   "system-reserved",
	"systemReservedCgroup":             "system-reserved-cgroup",
	"tlsCipherSuites":                  "tls-cipher-suites",
	"tlsMinVersion":                    "tls-min-version",
	"topologyManagerPolicy":            "topology-manager-policy",
	"topologyManagerPolicyOptions":     "topology-manager-policy-options",
	"topologyManagerScope":             "topology-manager-scope",
	"volumePluginDir":                  "volume-plugin-dir",
	"volumeStatsAggPeriod":             "volume-stats-agg-period",
}

// repeatable are the fields whose flag may stay if it has the same value. Classes often have these flags, and the value
// cannot always leave the field out: swap needs the first, and a pack for hardening gives the others to every class.
var repeatable = []string{
	"failSwapOn", "makeIPTablesUtilChains", "protectKernelDefaults", "readOnlyPort", "seccompDefault", "tlsCipherSuites", "tlsMinVersion",
}

// refuseOverridingFlags refuses the flag of each field of the patch.
func refuseOverridingFlags(node *kubeadm.Node, patch string) {
	for name, flag := range overridingFlags {
		if field := gjson.Get(patch, name); field.Exists() {
			node.At("%s", name).RefuseArguments(kubeadm.Kubelet, func(candidate, setting string) bool {
				return candidate == flag && (setting != kubeadm.AsFlag(field) || !slices.Contains(repeatable, name))
			}, "which would override it")
		}
	}
}

// contradictsGates matches a --feature-gates flag that names a gate of k. The kubelet merges other gates with those in its
// file.
func (k Kubelet) contradictsGates(name, gates string) bool {
	return name == "feature-gates" && slices.ContainsFunc(strings.Split(gates, ","), func(pair string) bool {
		gate, _, _ := strings.Cut(pair, "=")
		_, declared := k.FeatureGates[strings.TrimSpace(gate)]
		return declared
	})
}
