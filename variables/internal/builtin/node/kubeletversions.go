package node

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/utils/ptr"

	"capivara.dev/capivara/variables/internal/kubeadm"
)

// firstMinor has the minor version of Kubernetes from which each field works as it does today. All other fields are in 1.28.
// An older kubelet would skip a field that it does not know, and only log that.
var firstMinor = map[string]uint{
	"containerLogMaxWorkers":                 30,
	"containerLogMonitorInterval":            30,
	"imageMaximumGCAge":                      30,
	"memorySwap":                             30,
	"podLogsDir":                             30,
	"failCgroupV1":                           31,
	"crashLoopBackOff":                       32,
	"singleProcessOOMKill":                   32,
	"imagePullCredentialsVerificationPolicy": 33,
	"mergeDefaultEvictionSettings":           33,
	"preloadedImagesVerificationAllowlist":   33,
	"userNamespaces":                         33,
	"memoryReservationPolicy":                36,
	"tlsCurvePreferences":                    36,
}

// checkVersion refuses the fields of the patch that the machines' kubelet lacks, or has turned off.
func (k Kubelet) checkVersion(node *kubeadm.Node, patch string) {
	for name, minor := range firstMinor {
		if gjson.Get(patch, name).Exists() && !node.KubernetesAtLeast(minor) {
			node.At("%s", name).Refuse("needs Kubernetes 1.%d or later; upgrade first", minor)
		}
	}
	for i, option := range k.EnforceNodeAllocatable {
		if strings.HasSuffix(string(option), "-compressible") && !node.KubernetesAtLeast(32) {
			node.At("enforceNodeAllocatable[%d]", i).Refuse("needs Kubernetes 1.32 or later; upgrade first")
		}
	}
	for _, g := range k.gatedFields() {
		if !g.used || !node.KubernetesAtLeast(firstMinor[g.name]) {
			continue
		}
		if on, set := k.FeatureGates[g.gate]; !on && (set || g.onFrom == offByDefault || !node.KubernetesAtLeast(g.onFrom)) {
			node.At("%s", g.name).Refuse("needs the feature gate %s; set it to true in featureGates", g.gate)
		}
	}
}

// gatedField is a field that the kubelet refuses or ignores while a feature gate is off.
type gatedField struct {
	name, gate string
	// onFrom is the minor version of Kubernetes from which the gate is on by default.
	onFrom uint
	used   bool
}

const offByDefault = 0

func (k Kubelet) gatedFields() []gatedField {
	period := k.CPUCFSQuotaPeriod.value()
	return []gatedField{
		{"cpuCFSQuotaPeriod", "CustomCPUCFSQuotaPeriod", 36, period != 0 && period != 100*time.Millisecond},
		{"crashLoopBackOff", "KubeletCrashLoopBackOffMax", 35, k.CrashLoopBackOff != CrashLoopBackOff{}},
		{"enableSystemLogQuery", "NodeLogQuery", 36, ptr.Deref(k.EnableSystemLogQuery, false)},
		{"imageMaximumGCAge", "ImageMaximumGCAge", 30, k.ImageMaximumGCAge.value() > 0},
		{"imagePullCredentialsVerificationPolicy", "KubeletEnsureSecretPulledImages", 35, k.ImagePullCredentialsVerificationPolicy != ""},
		{"memoryReservationPolicy", "MemoryQoS", 37, k.MemoryReservationPolicy == "TieredReservation"},
		{"memorySwap", "NodeSwap", 30, k.MemorySwap != MemorySwap{}},
		{"memoryThrottlingFactor", "MemoryQoS", 37, k.MemoryThrottlingFactor != nil},
		{"qosReserved", "QOSReserved", offByDefault, len(k.QOSReserved) > 0},
		{"serverTLSBootstrap", "RotateKubeletServerCertificate", 12, ptr.Deref(k.ServerTLSBootstrap, false)},
		{"shutdownGracePeriod", "GracefulNodeShutdown", 21, k.ShutdownGracePeriod.value() > 0},
		{"shutdownGracePeriodByPodPriority", "GracefulNodeShutdown", 21, len(k.ShutdownGracePeriodByPodPriority) > 0},
		{"shutdownGracePeriodByPodPriority", "GracefulNodeShutdownBasedOnPodPriority", 24, len(k.ShutdownGracePeriodByPodPriority) > 0},
	}
}
