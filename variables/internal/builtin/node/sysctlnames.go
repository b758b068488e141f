package node

import (
	"path"
	"slices"
	"strings"

	"capivara.dev/capivara/variables/internal/shared"
)

// sameSysctl maps a parameter to another that is the same setting, or that the kernel resets when the first is written.
var sameSysctl = map[string]string{
	"net/nf_conntrack_max":      "net/netfilter/nf_conntrack_max",
	"net/ipv4/ip_forward":       "net/ipv4/conf/all/forwarding",
	"vm/dirty_bytes":            "vm/dirty_ratio",
	"vm/dirty_background_bytes": "vm/dirty_background_ratio",
	"vm/overcommit_kbytes":      "vm/overcommit_ratio",
}

// setsTheSameSysctl reports whether two keys can reach one parameter with different values.
func setsTheSameSysctl(enforced, given shared.Field) bool {
	for _, one := range affectedSysctls(enforced.Key) {
		for _, other := range affectedSysctls(given.Key) {
			if enforced.Str != given.Str && slices.EqualFunc(strings.Split(one, "/"), strings.Split(other, "/"), mayBeTheSameName) {
				return true
			}
		}
	}
	return false
}

var swapSeparators = strings.NewReplacer(".", "/", "/", ".")

// sysctlPath returns the file below /proc/sys that a key names, or a pattern for such files.
func sysctlPath(key string) string {
	file := strings.TrimPrefix(key, "-")
	// If the first separator is a dot, a slash stands for a dot, as in the name of a VLAN.
	if first, _, _ := strings.Cut(file, "/"); strings.Contains(first, ".") {
		return swapSeparators.Replace(file)
	}
	return file
}

// affectedSysctls returns patterns for the files below /proc/sys whose effect a key decides.
func affectedSysctls(key string) []string {
	files := []string{path.Clean(sysctlPath(key))}
	for alias, name := range sameSysctl {
		if matches, _ := path.Match(files[0], alias); matches {
			files = append(files, name)
		}
	}
	// The kernel combines the settings for all interfaces, and for new ones, with those of each interface.
	for i := range files {
		files[i] = strings.NewReplacer("/conf/all/", "/conf/*/", "/conf/default/", "/conf/*/").Replace(files[i])
	}
	return files
}

// mayBeTheSameName takes two patterns to overlap unless the plain text at their starts or ends differs.
func mayBeTheSameName(one, other string) bool {
	const special = "*?[]"
	if !strings.ContainsAny(one, special) {
		one, other = other, one
	}
	if !strings.ContainsAny(other, special) {
		matches, _ := path.Match(one, other)
		return matches
	}
	startOne, startOther := one[:strings.IndexAny(one, special)], other[:strings.IndexAny(other, special)]
	endOne, endOther := one[strings.LastIndexAny(one, special)+1:], other[strings.LastIndexAny(other, special)+1:]
	return (strings.HasPrefix(startOne, startOther) || strings.HasPrefix(startOther, startOne)) &&
		(strings.HasSuffix(endOne, endOther) || strings.HasSuffix(endOther, endOne))
}
