package node

import (
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/publicsuffix"
	"sigs.k8s.io/cluster-api/util/labels"

	"capivara.dev/capivara/variables/internal/value"
)

// Bypasses has nothing, since the enforced servers stay in the list.
func (NTP) Bypasses() value.Bypasses { return value.Bypasses{"servers": nil} }

// Bypasses has nothing, since an enforced user stays whoever else is added.
func (Users) Bypasses() value.Bypasses { return value.Bypasses{"": nil} }

// Bypasses has nothing, since an enforced CA stays trusted.
func (TrustedCAs) Bypasses() value.Bypasses { return value.Bypasses{"": nil} }

// Bypasses has nothing. Another variable's file at the same path is refused in any case.
func (Setup) Bypasses() value.Bypasses {
	return value.Bypasses{"files": nil, "preKubeadmCommands": nil, "postKubeadmCommands": nil}
}

// Bypasses has the flags that give the kubelet other plugins.
func (CredentialProviders) Bypasses() value.Bypasses {
	return value.Bypasses{"": value.ByFlags("kubelet", "image-credential-provider-config", "image-credential-provider-bin-dir")}
}

// Bypasses has the other ways to configure pulls. containerd uses _default only for a registry that has no entry.
func (Registries) Bypasses() value.Bypasses {
	otherRuntime := value.ByFlags("kubelet", "container-runtime-endpoint", "image-service-endpoint")
	return value.Bypasses{
		"hosts": slices.Concat(otherRuntime,
			value.ByWhen(func(enforced, _ value.Field) bool { return enforced.Get("host").Str == "_default" }, "registries.hosts")),
		"pullSecretName": nil,
		"sandboxImage":   slices.Concat(otherRuntime, value.ByRedirectedImage),
	}
}

// Bypasses has all that adds to NO_PROXY, unless it stays in a private network. A mirror over http needs no https proxy.
func (Proxy) Bypasses() value.Bypasses {
	direct := slices.Concat(
		value.ByWhen(func(_, entry value.Field) bool { return !isPrivate(entry.Str) }, "proxy.noProxy"),
		value.ByWhen(coversTheInternet, value.ClusterNetwork),
	)
	return value.Bypasses{
		"http":      direct,
		"https":     slices.Concat(direct, value.ByWhen(hasPublicHTTPMirror, "registries.hosts")),
		"apiServer": direct,
		"noProxy":   nil,

		"credentialsSecretName": nil,
	}
}

var privateRanges = []netip.Prefix{
	netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("172.16.0.0/12"), netip.MustParsePrefix("192.168.0.0/16"),
	netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("169.254.0.0/16"),
	netip.MustParsePrefix("fc00::/7"), netip.MustParsePrefix("fe80::/10"), netip.MustParsePrefix("::1/128"),
}

// isPrivate reports whether a host, a domain or a range can never be on the Internet.
func isPrivate(entry string) bool {
	host := (&url.URL{Host: entry}).Hostname()
	prefix, err := netip.ParsePrefix(entry)
	for _, text := range []string{host, entry} {
		if address, notAnAddress := netip.ParseAddr(text); notAnAddress == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
	}
	if err == nil {
		return slices.ContainsFunc(privateRanges, func(private netip.Prefix) bool {
			return private.Bits() <= prefix.Bits() && private.Contains(prefix.Addr())
		})
	}
	return slices.ContainsFunc([]string{".internal", ".local", ".localhost", ".home.arpa", ".svc"}, func(suffix string) bool {
		return strings.HasSuffix("."+strings.TrimSuffix(host, "."), suffix)
	})
}

// coversTheInternet finds a top-level domain as the service domain, and a range that is wider than any cluster needs.
// A narrower public range, or a company's domain, can be the cluster's own.
func coversTheInternet(_, network value.Field) bool {
	return slices.ContainsFunc(network.Array(), func(entry gjson.Result) bool {
		if isPrivate(entry.Str) {
			return false
		}
		if prefix, err := netip.ParsePrefix(entry.Str); err == nil {
			return prefix.Bits() < prefix.Addr().BitLen()/4
		}
		_, isPublicSuffix := publicsuffix.PublicSuffix(strings.Trim(entry.Str, "."))
		return isPublicSuffix && !strings.Contains(strings.Trim(entry.Str, "."), ".")
	})
}

func hasPublicHTTPMirror(_, registry value.Field) bool {
	return slices.ContainsFunc(registry.Get("mirrors.#.url").Array(), func(mirror gjson.Result) bool {
		parsed, err := url.Parse(mirror.Str)
		return err == nil && parsed.Scheme == "http" && !isPrivate(parsed.Host)
	})
}

// Bypasses has the labels that Cluster API copies from a Machine to its node, and the other names of a sysctl.
func (Node) Bypasses() value.Bypasses {
	const controlPlaneTaint = "node-role.kubernetes.io/control-plane"
	registration := value.ByFlags("kubelet", "register-node", "config-dir")
	return value.Bypasses{
		"labels": slices.Concat(registration, value.ByWhen(func(enforced, given value.Field) bool {
			return value.OverwritesKey(enforced, given) && len(labels.GetManagedLabels(map[string]string{given.Key: given.Str})) > 0
		}, value.MachineLabels)),
		"taints": slices.Concat(registration, value.ByWhen(func(taint, schedulable value.Field) bool {
			return taint.Get("key").Str == controlPlaneTaint && schedulable.Bool()
		}, "node.schedulableControlPlane")),
		"schedulableControlPlane": slices.Concat(value.ByFlags("kubelet", "register-with-taints"), value.ByWhen(func(schedulable, taint value.Field) bool {
			return schedulable.Bool() && taint.Get("key").Str == controlPlaneTaint
		}, "node.taints")),
		"controlPlaneInLoadBalancers": nil,
		"kernelModules":               nil,
		"sysctls": slices.Concat(
			value.ByWhen(setsTheSameSysctl, "node.sysctls"),
			value.ByWhen(func(sysctl, strict value.Field) bool { return strict.Bool() && strings.Contains(sysctl.Key, "arp_") }, "kubeProxy.ipvs.strictARP"),
		),
	}
}

// sameSysctl maps a parameter to another that is the same setting, or that the kernel resets when the first is written.
var sameSysctl = map[string]string{
	"net/nf_conntrack_max":      "net/netfilter/nf_conntrack_max",
	"net/ipv4/ip_forward":       "net/ipv4/conf/all/forwarding",
	"vm/dirty_bytes":            "vm/dirty_ratio",
	"vm/dirty_background_bytes": "vm/dirty_background_ratio",
	"vm/overcommit_kbytes":      "vm/overcommit_ratio",
}

// setsTheSameSysctl reports whether two keys can reach one parameter with different values.
func setsTheSameSysctl(enforced, given value.Field) bool {
	for _, one := range sysctlFiles(enforced.Key) {
		for _, other := range sysctlFiles(given.Key) {
			if enforced.Str != given.Str && slices.EqualFunc(strings.Split(one, "/"), strings.Split(other, "/"), mayBeTheSameName) {
				return true
			}
		}
	}
	return false
}

// sysctlFiles returns patterns for the files below /proc/sys whose effect a key decides.
func sysctlFiles(key string) []string {
	file := strings.TrimPrefix(key, "-")
	// If the first separator is a dot, a slash stands for a dot, as in the name of a VLAN.
	if first, _, _ := strings.Cut(file, "/"); strings.Contains(first, ".") {
		file = strings.NewReplacer(".", "/", "/", ".").Replace(file)
	}
	files := []string{path.Clean(file)}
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

// Bypasses has the flags that are known to undo others. Two values for one flag are refused in any case.
func (ExtraArgs) Bypasses() value.Bypasses {
	admissionOff := slices.Concat(value.By("admission.disable"), value.ByFlags("apiServer", "admission-control", "disable-admission-plugins"))
	bypasses := value.Bypasses{
		"apiServer": value.ByWhen(func(enforced, given value.Field) bool {
			return strings.HasPrefix(enforced.Key, "audit-") && strings.HasPrefix(given.Key, "audit-")
		}, "extraArgs.apiServer"),
		"apiServer.authorization-mode":                  value.ByFlags("apiServer", "authorization-config"),
		"apiServer.admission-control-config-file":       admissionOff,
		"apiServer.enable-admission-plugins":            admissionOff,
		"controllerManager":                             nil,
		"controllerManager.terminated-pod-gc-threshold": value.ByFlags("controllerManager", "controllers"),
		// These two ignore flags if they are given a file.
		"scheduler":                value.ByFlags("scheduler", "config"),
		"etcd":                     value.ByFlags("etcd", "config-file"),
		"kubelet":                  nil,
		"kubeletJinja":             nil,
		"mounts.apiServer":         nil,
		"mounts.controllerManager": nil,
		"mounts.scheduler":         nil,
	}
	// What undoes a field of the kubelet undoes its flag too.
	for field, by := range kubeletBypasses() {
		if flag := flagOf(field); flag != "" {
			bypasses["kubelet."+flag] = append(bypasses["kubelet."+flag], by...)
			bypasses["kubeletJinja."+flag] = bypasses["kubelet."+flag]
		}
	}
	return bypasses
}
