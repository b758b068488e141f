package node

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/cpuset"
	"k8s.io/utils/ptr"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// The kubelet sets all other thresholds to zero as soon as one is set, so its defaults have to be written out.
var defaultEvictionHard = Thresholds{
	"memory.available": "100Mi", "nodefs.available": "10%", "nodefs.inodesFree": "5%", "imagefs.available": "15%", "imagefs.inodesFree": "5%",
}

// Validate refuses values that would stop the kubelet from starting, and that are too costly to check in CEL.
func (k Kubelet) Validate() field.ErrorList {
	reserved := field.NewPath("reservedMemory")
	errs := shared.Duplicates(reserved, k.ReservedMemory, "numaNode", func(r MemoryReservation) int32 { return r.NUMANode })
	if _, err := cpuset.Parse(k.ReservedSystemCPUs); err != nil {
		errs = append(errs, field.Forbidden(field.NewPath("reservedSystemCPUs"), "has a range that runs backwards; write the lower number first"))
	}
	if k.ReadOnlyPort != nil && *k.ReadOnlyPort == ptr.Deref(k.Port, 10250) {
		errs = append(errs, field.Required(field.NewPath("readOnlyPort"), "must differ from port, which is 10250 by default"))
	}
	const healthzPort = 10248
	for name, port := range map[string]*int32{"port": k.Port, "readOnlyPort": k.ReadOnlyPort} {
		if ptr.Deref(port, 0) == healthzPort {
			errs = append(errs, field.Forbidden(field.NewPath(name), "is the port of the kubelet's health check, which kubeadm waits for; choose another"))
		}
	}
	errs = append(errs, shared.Duplicates(field.NewPath("enforceNodeAllocatable"), k.EnforceNodeAllocatable, "value", func(e Enforcement) Enforcement { return e })...)
	errs = append(errs, shared.Duplicates(field.NewPath("shutdownGracePeriodByPodPriority"), k.ShutdownGracePeriodByPodPriority, "priority", func(p ShutdownPeriod) int32 { return p.Priority })...)

	unset := Threshold("0")
	if k.keepsDefaultThresholds() {
		unset = defaultEvictionHard["memory.available"]
	}
	// A percentage does not parse, and cannot be checked, because the amount depends on the machine's memory.
	threshold, err := resource.ParseQuantity(string(cmp.Or(k.EvictionHard["memory.available"], unset)))
	if err != nil || isTooLarge(threshold) || len(k.ReservedMemory) == 0 {
		return errs
	}
	want := sum(Quantity(threshold.String()), k.KubeReserved["memory"], k.SystemReserved["memory"])
	var limits []Quantity
	for _, reservation := range k.ReservedMemory {
		limits = append(limits, reservation.Limits["memory"])
	}
	if !want.Equal(sum(limits...)) {
		errs = append(errs, field.Required(reserved, "must add up to "+want.String()+" of memory, the sum of kubeReserved, systemReserved and evictionHard (100Mi by default)"))
	}
	return errs
}

// isTooLarge says whether an amount overflows in the kubelet.
func isTooLarge(amount resource.Quantity) bool { return amount.CmpInt64(math.MaxInt64) > 0 }

func (k Kubelet) checkThresholds(node *kubeadm.Node) {
	for name, thresholds := range map[string]Thresholds{"evictionHard": k.EvictionHard, "evictionSoft": k.EvictionSoft} {
		for signal, threshold := range thresholds {
			if isTooLarge(sum(Quantity(threshold))) {
				node.At("%s[%s]", name, signal).Refuse("is more than any machine has; write a quantity such as 500Mi, or a percentage")
			}
		}
	}
}

func sum(amounts ...Quantity) (total resource.Quantity) {
	for _, amount := range amounts {
		if parsed, err := resource.ParseQuantity(string(amount)); err == nil {
			total.Add(parsed)
		}
	}
	return total
}

// kubeletFolder is where kubeadm writes the kubelet's configuration, and the default of the kubelet's --root-dir.
const kubeletFolder = "/var/lib/kubelet"

// Declare writes the patch, and refuses the flags that would override it.
func (k Kubelet) Declare(node *kubeadm.Node) {
	if k.SerializeImagePulls == nil && k.MaxParallelImagePulls != nil && *k.MaxParallelImagePulls > 1 {
		k.SerializeImagePulls = new(false)
	}
	patch := kubeletPatch(k.fields())
	k.checkVersion(node, patch)
	refuseOverridingFlags(node, patch)
	node.At("featureGates").RefuseArguments(kubeadm.Kubelet, k.contradictsGates, "which would override it")
	node.RefuseArguments(kubeadm.Kubelet, func(name, file string) bool {
		return name == "config" && path.Clean(file) != kubeletFolder+"/config.yaml"
	}, "with which the kubelet never reads the file that kubeadm patches")
	k.allowShutdownDelay(node)
	if ptr.Deref(k.ProtectKernelDefaults, false) {
		setKernelDefaults(node.At("protectKernelDefaults"))
	}
	k.checkThresholds(node)
	node.WhenMerged(func() {
		k.checkReservedCPU(node)
		refuseOverridingFiles(node, patch)
	})
	if ptr.Deref(k.ServerTLSBootstrap, false) {
		node.At("serverTLSBootstrap").Warn("needs an approver of the kubelets' certificate requests in the workload cluster; without one, kubectl logs and exec fail")
	}

	node.KubeletPatch(patch)
	if len(k.EvictionHard) > 0 && k.keepsDefaultThresholds() {
		node.KubeletDefaults(defaultsPatch)
	}
}

// allowShutdownDelay raises logind's limit. The kubelet does that too, and has logind reload, but its 99-kubelet.conf loses
// to the file of unattended-upgrades, whose name sorts later.
func (k Kubelet) allowShutdownDelay(node *kubeadm.Node) {
	const logindLimit = 30 * time.Second
	name := "shutdownGracePeriod"
	period := k.ShutdownGracePeriod.value()
	for _, entry := range k.ShutdownGracePeriodByPodPriority {
		name = "shutdownGracePeriodByPodPriority"
		period += time.Duration(entry.ShutdownGracePeriodSeconds) * time.Second
	}
	if period > logindLimit {
		node.At("%s", name).File(kubeadm.File{
			Path:    "/etc/systemd/logind.conf.d/zz-capivara.conf",
			Content: fmt.Sprintf("[Login]\nInhibitDelayMaxSec=%.0f\n", math.Ceil(period.Seconds())),
		})
	}
}

// setKernelDefaults sets the sysctls that the kubelet may no longer set itself, and does not start without.
func setKernelDefaults(node *kubeadm.Node) {
	// The last file wins, and images have a 99-sysctl.conf.
	const file = "/etc/sysctl.d/zz-capivara-kubelet.conf"
	var content strings.Builder
	for _, name := range slices.Sorted(maps.Keys(kubeletSysctls)) {
		fmt.Fprintf(&content, "%s = %s\n", name, kubeletSysctls[name])
	}
	node.File(kubeadm.File{Path: file, Content: content.String()})
	node.Run(kubeadm.Kernel, "sysctl", "-p", file)
}

func (k Kubelet) keepsDefaultThresholds() bool {
	return len(k.EvictionHard) == 0 || ptr.Deref(k.MergeDefaultEvictionSettings, true)
}

var defaultsPatch = kubeletPatch(Kubelet{EvictionHard: defaultEvictionHard}.fields())

func kubeletPatch(fields map[string]json.RawMessage) string {
	fields["apiVersion"] = json.RawMessage(`"kubelet.config.k8s.io/v1beta1"`)
	fields["kind"] = json.RawMessage(`"KubeletConfiguration"`)
	return shared.JSON(fields)
}

// fields returns the fields that are set, by their names in KubeletConfiguration.
func (k Kubelet) fields() map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(shared.JSON(k)), &fields) // An encoded struct is an object.
	return fields
}
