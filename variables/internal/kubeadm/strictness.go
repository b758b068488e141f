package kubeadm

import (
	"cmp"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Whoever writes a pack for a fleet does not see its classes. So a value that only packs give may not replace a stricter
// one of the class. A class or a Cluster that sets the field itself has made that choice.

// strictness describes a flag of which some values are stricter than others.
type strictness struct {
	// kubeletField is the field of KubeletConfiguration that does the same, if there is one.
	kubeletField string
	isWeaker     func(ours, class string) bool
}

// strictFlags go by name, which means the same to every component that has it.
var strictFlags = map[string]strictness{
	"tls-min-version":   {"tlsMinVersion", cmp.Less[string]},
	"tls-cipher-suites": {"tlsCipherSuites", allowsMoreSuites},
	"cipher-suites":     {"", allowsMoreSuites},

	"audit-log-maxage":    {"", keepsLess},
	"audit-log-maxbackup": {"", keepsLess},
	"audit-log-maxsize":   {"", keepsLess},

	"cluster-signing-duration":             {"", allowsMore},
	"pod-max-pids":                         {"podPidsLimit", allowsMore},
	"service-account-max-token-expiration": {"", allowsMore},
	"streaming-connection-idle-timeout":    {"streamingConnectionIdleTimeout", allowsMore},
	"terminated-pod-gc-threshold":          {"", allowsMore},

	"anonymous-auth":                          {"authentication.anonymous.enabled", leaves(false)},
	"auto-tls":                                {"", leaves(false)},
	"client-cert-auth":                        {"", leaves(true)},
	"contention-profiling":                    {"enableContentionProfiling", leaves(false)},
	"enable-debugging-handlers":               {"enableDebuggingHandlers", leaves(false)},
	"make-iptables-util-chains":               {"makeIPTablesUtilChains", leaves(true)},
	"peer-auto-tls":                           {"", leaves(false)},
	"peer-client-cert-auth":                   {"", leaves(true)},
	"profiling":                               {"enableProfilingHandler", leaves(false)},
	"protect-kernel-defaults":                 {"protectKernelDefaults", leaves(true)},
	"rotate-server-certificates":              {"serverTLSBootstrap", leaves(true)},
	"seccomp-default":                         {"seccompDefault", leaves(true)},
	"service-account-extend-token-expiration": {"", leaves(false)},
	"service-account-lookup":                  {"", leaves(true)},
	"use-service-account-credentials":         {"", leaves(true)},

	"bind-address":             {"", leavesLoopback},
	"enable-admission-plugins": {"", dropsRestrictingPlugin},
	"read-only-port":           {"readOnlyPort", func(ours, class string) bool { return class == "0" && ours != "0" }},
}

// IsLeftToPack reports whether a pack gives the value, and neither the class's settings nor the Cluster sets this field.
func (n *Node) IsLeftToPack() bool { return n.origin.IsLeftToPack() }

// RefuseWeakening refuses the field if it is left to a pack. replaced names what the class has, and says that it is stricter.
func (n *Node) RefuseWeakening(replaced string) {
	if n.IsLeftToPack() {
		n.Refuse("would replace %s; use a copy of the pack that leaves this out or has the class's value, or remove that from the class", replaced)
	}
}

// checkReplacedFlag compares a flag with what the class has in its place.
func (n *Node) checkReplacedFlag(component Component, argument declaredArgument, ours string, class map[string]string) {
	if !n.IsLeftToPack() {
		return
	}
	strict, isStrict := strictFlags[argument.name]
	if component == Kubelet && strict.kubeletField != "" {
		n.checkAgainstKubeletPatches(strict, ours)
	}
	switch replaced, has := class[argument.name]; {
	case !has || replaced == ours:
	case isStrict && strict.isWeaker(ours, replaced):
		n.RefuseWeakening("the class's stricter --" + argument.name + " of " + string(component))
	case !isStrict && !argument.merges:
		n.Warn("replaces %s's --%s from the class; give both the same value, or remove one of them", component, argument.name)
	}
}

func leaves(strict bool) func(ours, class string) bool {
	is := func(text string) bool {
		setting, err := strconv.ParseBool(text)
		return err == nil && setting == strict
	}
	return func(ours, class string) bool { return is(class) && !is(ours) }
}

// limit reads a number or a duration. One that is not above zero sets no limit. Other text is NaN, and so neither
// greater nor less than any limit.
func limit(text string) float64 {
	amount, err := strconv.ParseFloat(text, 64)
	if duration, notDuration := time.ParseDuration(text); notDuration == nil {
		amount = duration.Seconds()
	} else if err != nil {
		return math.NaN()
	}
	if amount <= 0 {
		return math.Inf(1)
	}
	return amount
}

func allowsMore(ours, class string) bool { return limit(ours) > limit(class) }

func keepsLess(ours, class string) bool { return limit(ours) < limit(class) }

// allowsMoreSuites compares the suites below TLS 1.3, since Go lets no list limit the others.
func allowsMoreSuites(ours, class string) bool {
	suites := func(list string) []string {
		// The suites with ChaCha20 have two names.
		names := splitList(strings.ReplaceAll(list, "POLY1305_SHA256", "POLY1305"))
		return slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(name, "_WITH_") })
	}
	allowed := suites(class)
	return class != "" && (ours == "" || slices.ContainsFunc(suites(ours), func(name string) bool { return !slices.Contains(allowed, name) }))
}

func leavesLoopback(ours, class string) bool {
	isLoopback := func(text string) bool {
		address, _ := netip.ParseAddr(text)
		return address.IsLoopback()
	}
	return isLoopback(class) && !isLoopback(ours)
}

var restrictingPlugins = []string{
	"AlwaysPullImages", "DenyServiceExternalIPs", "EventRateLimit", "ImagePolicyWebhook", "NodeRestriction",
	"OwnerReferencesPermissionEnforcement", "PodNodeSelector", "PodSecurity", "PodTolerationRestriction",
}

func dropsRestrictingPlugin(ours, class string) bool {
	return slices.ContainsFunc(splitList(class), func(plugin string) bool {
		return slices.Contains(restrictingPlugins, plugin) && !slices.Contains(splitList(ours), plugin)
	})
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}
