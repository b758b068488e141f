package controlplane

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"capivara.dev/capivara/variables/internal/value"
)

// Bypasses has the flags with which the API server presents another certificate.
func (APIServer) Bypasses() value.Bypasses {
	return value.Bypasses{"certSANs": value.ByFlags("apiServer", "tls-cert-file", "tls-sni-cert-key")}
}

// Bypasses has the other ways to log in under the names that an enforced issuer gives.
func (OIDC) Bypasses() value.Bypasses {
	return value.Bypasses{"issuers": slices.Concat(
		value.ByWhen(sharesNames, "oidc.issuers"),
		value.ByFlags("apiServer", "authentication-config", "authentication-token-webhook-config-file", "token-auth-file"),
	)}
}

// sharesNames reports whether two issuers can name the same user or group. An expression can give any name.
func sharesNames(enforced, given value.Field) bool {
	overlap := func(a, b gjson.Result) bool {
		one, other := a.Get("prefix").Str, b.Get("prefix").Str
		return a.Exists() && b.Exists() && (strings.HasPrefix(one, other) || strings.HasPrefix(other, one))
	}
	administrators := gjson.Parse(`{"prefix": "system:"}`)
	return overlap(administrators, given.Get("groups")) || overlap(enforced.Get("username"), given.Get("username")) || overlap(enforced.Get("groups"), given.Get("groups"))
}

// Bypasses has what keeps less of the log than the defaults do.
func (Audit) Bypasses() value.Bypasses {
	flags := value.ByWhen(func(_, flag value.Field) bool {
		return strings.HasPrefix(flag.Key, "audit-log-") && flag.Key != "audit-log-compress"
	}, "extraArgs.apiServer")
	shorter := slices.Concat(flags,
		value.ByWhen(value.Is("true"), "audit.log.stdout"),
		value.ByWhen(value.IsBelow(defaultAuditMaxAgeDays), "audit.log.maxAgeDays"),
		value.ByWhen(value.IsBelow(defaultAuditMaxBackups), "audit.log.maxBackups"),
		value.ByWhen(value.IsBelow(defaultAuditMaxSizeMB), "audit.log.maxSizeMB"),
	)
	return value.Bypasses{
		"preset": shorter, "policy": shorter, "policyFrom": shorter,
		"log.maxAgeDays": shorter, "log.maxBackups": shorter, "log.maxSizeMB": shorter,
		// Collectors of container logs look in the default folder.
		"log.stdout": slices.Concat(flags, value.ByWhen(func(stdout, _ value.Field) bool { return stdout.Bool() }, "kubelet.podLogsDir")),
	}
}

// Bypasses has the exemptions and the older standards. v1.0 of the level restricted checks next to nothing.
func (PodSecurity) Bypasses() value.Bypasses {
	off := slices.Concat(value.ByWhen(value.Is("PodSecurity"), "admission.disable"), value.ByFlags("apiServer", "admission-control", "admission-control-config-file"))
	relaxed := slices.Concat(off,
		value.ByWhen(value.IsNot("latest"), "podSecurity.version"),
		value.ByWhen(value.IsNot("kube-system"), "podSecurity.exemptNamespaces"),
		value.By("podSecurity.exemptUsernames", "podSecurity.exemptRuntimeClasses"),
		value.ByFlags("apiServer", "emulated-version"),
		value.ByWhen(func(_, gates value.Field) bool { return strings.Contains(gates.Str, "PodSecurityStandards") }, "extraArgs.apiServer.feature-gates"),
	)
	return value.Bypasses{
		"enforce": relaxed, "audit": relaxed, "warn": relaxed, "version": off,
		"exemptNamespaces": nil, "exemptUsernames": nil, "exemptRuntimeClasses": nil,
	}
}

// Bypasses has the flags that choose or configure the plugins. One plugin in both lists is refused in any case.
func (Admission) Bypasses() value.Bypasses {
	flags := value.ByFlags("apiServer", "admission-control", "admission-control-config-file", "disable-admission-plugins")
	return value.Bypasses{
		"enable": slices.Concat(flags, value.ByWhen(func(plugin, _ value.Field) bool { return plugin.Str == nodeRestriction },
			value.FlagPaths("apiServer", "authorization-mode", "authorization-config")...)),
		"disable":               value.ByFlags("apiServer", "admission-control", "enable-admission-plugins"),
		"eventRateLimit.limits": flags,
	}
}

// Bypasses has nothing but the variable's own flag.
func (EncryptionAtRest) Bypasses() value.Bypasses {
	return value.Bypasses{"configFrom": value.ByFlags("apiServer", "encryption-provider-config")}
}

// Bypasses has the flags that move a component's metrics, or serve them to anyone.
func (Metrics) Bypasses() value.Bypasses {
	return value.Bypasses{
		"controllerManager": value.ByFlags("controllerManager", "secure-port", "authorization-always-allow-paths"),
		"scheduler":         value.ByFlags("scheduler", "secure-port", "authorization-always-allow-paths"),
		"etcd":              value.ByFlags("etcd", "config-file", "listen-client-urls", "listen-client-http-urls"),
	}
}

// Bypasses has the other places that an image can come from. A tag means nothing in a repository of the Cluster's choice.
func (Images) Bypasses() value.Bypasses {
	return value.Bypasses{
		"repository":         slices.Concat(value.ByRedirectedImage, value.By("controlPlaneImages.etcd.repository", "controlPlaneImages.coreDNS.repository")),
		"etcd.repository":    value.ByRedirectedImage,
		"coreDNS.repository": value.ByRedirectedImage,
		"etcd.tag":           value.By("controlPlaneImages.repository", "controlPlaneImages.etcd.repository"),
		"coreDNS.tag":        value.By("controlPlaneImages.repository", "controlPlaneImages.coreDNS.repository"),
	}
}

// Bypasses has nothing.
func (CertificateRenewal) Bypasses() value.Bypasses { return value.Bypasses{"daysBeforeExpiry": nil} }

// Bypasses has what makes kube-vip serve no control plane, run in another mode, or be another program.
func (KubeVIP) Bypasses() value.Bypasses {
	off := value.By("kubeVIP.env.cp_enable", "kubeVIP.env.config_file")
	mode := value.By("kubeVIP.env.vip_arp", "kubeVIP.env.bgp_enable", "kubeVIP.env.vip_routingtable")
	return value.Bypasses{
		"address":              off,
		"port":                 off,
		"interface":            slices.Concat(off, value.By("kubeVIP.env.vip_servicesinterface")),
		"image":                value.ByRedirectedImage,
		"env":                  value.By("kubeVIP.image", "kubeVIP.env.config_file"),
		"env.vip_arp":          mode,
		"env.bgp_enable":       mode,
		"env.vip_routingtable": mode,
	}
}

// Bypasses has the modes in which kube-proxy ignores a field. The limit of conntrack is the larger of two.
func (KubeProxy) Bypasses() value.Bypasses {
	disabled := value.ByWhen(value.Is("Disabled"), "kubeProxy.mode")
	notIPVS := value.ByWhen(value.IsNot("IPVS"), "kubeProxy.mode")
	return value.Bypasses{
		"mode":                            nil,
		"metrics":                         disabled,
		"ipvs.scheduler":                  notIPVS,
		"ipvs.strictARP":                  notIPVS,
		"conntrack.maxPerCore":            slices.Concat(disabled, value.By("kubeProxy.conntrack.min")),
		"conntrack.min":                   slices.Concat(disabled, value.ByWhen(value.Is("0"), "kubeProxy.conntrack.maxPerCore")),
		"conntrack.tcpEstablishedTimeout": disabled,
		"conntrack.tcpCloseWaitTimeout":   disabled,
	}
}
