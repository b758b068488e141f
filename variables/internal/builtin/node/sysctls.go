package node

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/kubeadm"
)

// kubeletSysctls are the sysctls that the kubelet sets as it starts.
var kubeletSysctls = map[string]SysctlValue{
	"vm.overcommit_memory": "1", "vm.panic_on_oom": "0", "kernel.panic": "10", "kernel.panic_on_oops": "1",
	"kernel.keys.root_maxkeys": "1000000", "kernel.keys.root_maxbytes": "25000000",
}

var sysctlsScript = kubeadm.ReadScript(scripts, "sysctls.sh")

// needsScript says whether a key is a pattern or is optional. The sysctl of many images knows neither.
func needsScript(key string) bool {
	return strings.ContainsAny(key, "*?[]") || strings.HasPrefix(key, "-")
}

// matchingSysctls returns the names in a table that a key sets, in order.
func matchingSysctls[V any](key string, table map[string]V) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(table)), func(name string) bool {
		matches, _ := path.Match(sysctlPath(key), sysctlPath(name))
		return !matches
	})
}

// emptyPart also finds the two separators that would become .. in a path.
var emptyPart = regexp.MustCompile(`[./]{2}`)

// validateSysctls refuses a damaged pattern, and a sysctl that the kubelet would overwrite.
func validateSysctls(sysctls map[string]SysctlValue) (errs field.ErrorList) {
	for key, setting := range sysctls {
		at := field.NewPath("sysctls").Key(key)
		if _, err := path.Match(sysctlPath(key), ""); needsScript(key) && (err != nil || emptyPart.MatchString(key)) {
			errs = append(errs, field.Forbidden(at, "has an empty part, or a [ without a ]; write it like net.ipv4.conf.eth[0-3].rp_filter"))
		}
		for _, name := range matchingSysctls(key, kubeletSysctls) {
			if setting != kubeletSysctls[name] {
				errs = append(errs, field.Forbidden(at, "is set back to "+string(kubeletSysctls[name])+" by the kubelet; remove it"))
				break
			}
		}
	}
	return errs
}

// checkOverwritten refuses a value that kube-proxy would overwrite, or another key for the same parameter.
func checkOverwritten(node *kubeadm.Node, sysctls map[string]SysctlValue) {
	keys := slices.Sorted(maps.Keys(sysctls))
	byFile := map[string]string{}
	for _, key := range keys {
		if other, taken := byFile[sysctlPath(key)]; taken && sysctls[other] != sysctls[key] {
			node.At("sysctls[%s]", key).Refuse("is another way to write %s, which has another value; keep one of them", other)
		}
		byFile[sysctlPath(key)] = key
	}
	for _, key := range keys {
		for _, name := range matchingSysctls(key, kubeProxySysctls) {
			// A key that names the parameter wins over a pattern.
			if cmp.Or(byFile[sysctlPath(name)], key) == key {
				checkAgainstKubeProxy(node.At("sysctls[%s]", key), name, sysctls[key])
			}
		}
	}
}

// declareSysctls writes the file that systemd reads on every later boot, and applies it.
func declareSysctls(node *kubeadm.Node, sysctls map[string]SysctlValue) {
	// The last file wins, and images have a 99-sysctl.conf.
	const file = "/etc/sysctl.d/zz-capivara.conf"
	var content strings.Builder
	keys := slices.Sorted(maps.Keys(sysctls))
	for _, key := range keys {
		content.WriteString(key + " = " + string(sysctls[key]) + "\n")
	}
	node.WhenMerged(func() { checkOverwritten(node, sysctls) })
	node.At("sysctls").File(kubeadm.File{Path: file, Content: content.String()})
	if slices.ContainsFunc(keys, needsScript) {
		node.At("sysctls").Script(kubeadm.Kernel, sysctlsScript, file)
	} else {
		node.At("sysctls").Run(kubeadm.Kernel, "sysctl", "-p", file)
	}
}
