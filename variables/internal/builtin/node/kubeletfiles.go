package node

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/cpuset"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/values"
)

// dropIns returns the template's files that the kubelet lays over its configuration.
func dropIns(node *kubeadm.Node) []kubeadm.File {
	folders := node.KubeletArguments("config-dir")
	if len(folders) == 0 {
		return nil
	}
	return slices.DeleteFunc(node.Files(), func(file kubeadm.File) bool {
		return path.Ext(file.Path) != ".conf" || !slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(file.Path, path.Clean(folder)+"/") })
	})
}

// refuseOverridingFiles refuses each field of the patch to which a file in the kubelet's --config-dir gives another value.
func refuseOverridingFiles(node *kubeadm.Node, patch string) {
	for _, file := range dropIns(node) {
		var ours, theirs map[string]any
		if yaml.Unmarshal([]byte(patch), &ours) != nil || yaml.Unmarshal([]byte(file.Content), &theirs) != nil {
			continue
		}
		for _, overridden := range (*values.MergeRules)(nil).Conflicts(ours, theirs) {
			node.At("%s", overridden.Path).Refuse("is overridden by %s in the kubelet's --config-dir; remove one of them", file.Path)
		}
	}
}

// checkReservedCPU refuses a reserved amount of CPU that the kubelet would replace with the number of reserved CPUs.
func (k Kubelet) checkReservedCPU(node *kubeadm.Node) {
	amount := sum(k.KubeReserved["cpu"], k.SystemReserved["cpu"])
	if amount.IsZero() {
		return
	}
	for source, cpus := range k.reservedCPUs(node) {
		if cpus == "" || amount.Equal(countCPUs(cpus)) {
			continue
		}
		for name, reserved := range map[string]Reservation{"kubeReserved": k.KubeReserved, "systemReserved": k.SystemReserved} {
			if own := sum(reserved["cpu"]); !own.IsZero() {
				node.At("%s[cpu]", name).Refuse(`is ignored by the kubelet, which reserves the CPUs of %s instead; remove one of them, or set it to "0"`, source)
			}
		}
	}
}

// reservedCPUs returns each list of CPUs that the kubelet may get, by where it is set.
func (k Kubelet) reservedCPUs(node *kubeadm.Node) map[string]string {
	if k.ReservedSystemCPUs != "" {
		return map[string]string{"reservedSystemCPUs": k.ReservedSystemCPUs}
	}
	lists := map[string]string{}
	for _, cpus := range node.KubeletArguments("reserved-cpus") {
		lists["its --reserved-cpus"] = cpus
	}
	for _, file := range slices.Concat(node.KubeletPatches(), dropIns(node)) {
		var configuration struct{ ReservedSystemCPUs string }
		if yaml.Unmarshal([]byte(file.Content), &configuration) == nil {
			lists["reservedSystemCPUs in "+file.Path] = configuration.ReservedSystemCPUs
		}
	}
	return lists
}

// No schema limits a list from the class or extraArgs, and the parser takes memory for each CPU of a range.
var shortCPUList = regexp.MustCompile(`^[0-9]{1,4}([-,][0-9]{1,4}){0,127}$`)

// countCPUs returns zero for a list that is not valid.
func countCPUs(list string) resource.Quantity {
	if !shortCPUList.MatchString(list) {
		return resource.Quantity{}
	}
	cpus, _ := cpuset.Parse(list)
	return *resource.NewQuantity(int64(cpus.Size()), resource.DecimalSI)
}
