package variables_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables/internal/builtin"
	"capivara.dev/capivara/variables/internal/shared"
	"capivara.dev/capivara/variables/internal/values"
)

// enforceable returns the paths of the fields that a pack can enforce on their own, with the maps among them.
func enforceable(path string, s clusterv1.JSONSchemaProps, rules *values.MergeRules) map[string]clusterv1.JSONSchemaProps {
	if len(s.Properties) == 0 || !rules.MergesKeys() {
		return map[string]clusterv1.JSONSchemaProps{path: s}
	}
	fields := map[string]clusterv1.JSONSchemaProps{}
	for name, property := range s.Properties {
		maps.Copy(fields, enforceable(path+"."+name, property, rules.Field(name)))
	}
	return fields
}

func TestEveryFieldSaysWhatCanUndoIt(t *testing.T) {
	fields := map[string]clusterv1.JSONSchemaProps{shared.MachineLabels: {}, shared.ClusterNetwork: {}}
	for _, d := range builtin.Catalogue() {
		maps.Copy(fields, enforceable(d.Name, d.Schema(), d.Merge))
	}
	// A path is that of a field, of an object with fields, or of an entry in a map.
	exists := func(path string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(fields)), func(field string) bool {
			return strings.HasPrefix(field+".", path+".") || fields[field].AdditionalProperties != nil && strings.HasPrefix(path, field+".")
		})
	}
	for _, d := range builtin.Catalogue() {
		for field := range enforceable(d.Name, d.Schema(), d.Merge) {
			if _, decided := d.Bypasses()[strings.TrimPrefix(strings.TrimPrefix(field, d.Name), ".")]; !decided {
				t.Errorf("%s is not in its variable's Bypasses; list the fields that can undo it, or give it nil", field)
			}
		}
		for field, bypasses := range d.Bypasses() {
			if field != "" && !exists(d.Name+"."+field) {
				t.Errorf("the Bypasses of %s have %s, which is not a field", d.Name, field)
			}
			for _, bypass := range bypasses {
				if !exists(bypass.Path) {
					t.Errorf("%s.%s names %s, which is not a field", d.Name, field, bypass.Path)
				}
			}
		}
	}
}

// underEnforced returns a Cluster whose class enforces some values, and gives others that are not enforced.
func underEnforced(enforced, provided string) hook.Cluster {
	entries := "{name: base, enforce: true, set: " + enforced + "}"
	if provided != "" {
		entries += ", {name: more, set: " + provided + "}"
	}
	return hook.Cluster{
		Settings: settings{"variables": hook.AllVariables(), "pack": "values: [" + entries + "]"}, Infrastructure: openStack,
	}
}

func TestAClusterCannotUndoAnEnforcedValueThroughAnotherField(t *testing.T) {
	const (
		restricted    = "{podSecurity: {enforce: restricted}}"
		defaultMirror = "{registries: {hosts: [{host: _default, mirrors: [{url: 'https://m'}], mirrorsOnly: true}]}}"
		hubMirror     = "{registries: {hosts: [{host: docker.io, mirrors: [{url: 'https://m'}]}]}}"
		proxied       = "{proxy: {https: 'http://proxy:3128'}}"
		audited       = "{audit: {preset: Metadata}}"
		images        = "{controlPlaneImages: {repository: r.example.com/k8s}}"
		issuer        = "{oidc: {issuers: [{url: 'https://a', audiences: [a], username: {claim: sub, prefix: 'corp:'}, groups: {claim: g, prefix: 'corp:'}}]}}"
		collected     = "{extraArgs: {controllerManager: {terminated-pod-gc-threshold: '10'}}}"
		reserved      = "{kubelet: {kubeReserved: {cpu: '2', memory: 1Gi}}}"
		shutdown      = "{kubelet: {shutdownGracePeriod: 20s}}"
		kptr          = "{node: {sysctls: {kernel.kptr_restrict: '2'}}}"
		cloudConfig   = "{openstack: {credentials: {secretName: a}, cloudConfig: {loadBalancer: {floatingNetworkID: a}, sections: {BlockStorage: {bs-version: v3}}}}}"
	)
	// field is the one that is refused, or empty if the value is harmless.
	for _, tc := range []struct{ enforced, variable, given, field string }{
		{restricted, "podSecurity", "{version: v1.0}", ".version"},
		{restricted, "podSecurity", "{exemptNamespaces: [kube-system, default]}", ".exemptNamespaces[1]"},
		{restricted, "podSecurity", "{exemptUsernames: [ana]}", ".exemptUsernames[0]"},
		{restricted, "podSecurity", "{exemptRuntimeClasses: [runc]}", ".exemptRuntimeClasses[0]"},
		{restricted, "podSecurity", "{version: latest, warn: restricted, exemptNamespaces: [kube-system]}", ""},
		{restricted, "admission", "{disable: [PodSecurity]}", ".disable[0]"},
		{restricted, "admission", "{disable: [DefaultStorageClass]}", ""},
		{restricted, "extraArgs", "{apiServer: {admission-control: AlwaysAdmit}}", ".apiServer.admission-control"},
		{restricted, "extraArgs", "{apiServer: {event-ttl: 2h, feature-gates: A=true}}", ""},

		{defaultMirror, "registries", "{hosts: [{host: docker.io, mirrors: [{url: 'https://other'}]}]}", ".hosts[docker.io]"},
		{defaultMirror, "registries", "{hosts: [{host: docker.io, insecureSkipVerify: true}]}", ".hosts[docker.io]"},
		{hubMirror, "registries", "{hosts: [{host: _default, mirrors: [{url: 'https://other'}]}, {host: lab, insecureSkipVerify: true}]}", ""},
		{hubMirror, "extraArgs", "{kubelet: {image-service-endpoint: 'unix:///a'}}", ".kubelet.image-service-endpoint"},
		{"{registries: {sandboxImage: 'r.example.com/pause:3.10'}}", "registries", "{hosts: [{host: r.example.com, mirrors: [{url: 'https://other'}]}]}", ".hosts[r.example.com]"},
		{images, "registries", "{hosts: [{host: _default, mirrors: [{url: 'https://other'}]}]}", ".hosts[_default]"},
		{images, "registries", "{hosts: [{host: docker.io, mirrors: [{url: 'https://other'}]}]}", ""},
		{images, "controlPlaneImages", "{etcd: {repository: other.example.com}}", ".etcd.repository"},
		{images, "controlPlaneImages", "{coreDNS: {tag: v1.12.1}}", ""},

		{proxied, "proxy", "{noProxy: [0.0.0.0/0]}", ".noProxy[0]"},
		{proxied, "proxy", "{noProxy: [10.0.0.0/7]}", ".noProxy[0]"},
		{proxied, "proxy", "{noProxy: [10.0.0.1, .io]}", ".noProxy[1]"},
		{proxied, "proxy", "{noProxy: [10.1.0.0/16, '192.168.0.1:8443', 'fd00::1', .corp.internal]}", ""},
		{proxied, "registries", "{hosts: [{host: docker.io, mirrors: [{url: 'http://mirror.example.com'}]}]}", ".hosts[docker.io]"},
		{proxied, "registries", "{hosts: [{host: docker.io, mirrors: [{url: 'http://10.0.0.1:5000'}, {url: 'https://mirror.example.com'}]}]}", ""},

		{audited, "audit", "{log: {maxBackups: 1}}", ".log.maxBackups"},
		{audited, "audit", "{log: {maxSizeMB: 1}}", ".log.maxSizeMB"},
		{audited, "audit", "{log: {stdout: true}}", ".log.stdout"},
		{audited, "audit", "{log: {maxAgeDays: 90, maxBackups: 10}}", ""},
		{audited, "extraArgs", "{apiServer: {audit-log-truncate-max-event-size: '1'}}", ".apiServer.audit-log-truncate-max-event-size"},
		{audited, "extraArgs", "{apiServer: {audit-log-mode: batch}}", ".apiServer.audit-log-mode"},
		{audited, "extraArgs", "{apiServer: {audit-log-mode: blocking-strict, audit-log-format: json}}", ""},
		{collected, "extraArgs", "{controllerManager: {controllers: '*,-podgc'}}", ".controllerManager.controllers"},
		{collected, "extraArgs", "{controllerManager: {controllers: '*,tokencleaner,-node-ipam-controller'}}", ""},
		{"{admission: {enable: [NodeRestriction]}}", "extraArgs", "{apiServer: {authorization-mode: AlwaysAllow}}", ".apiServer.authorization-mode"},
		{"{admission: {enable: [NodeRestriction]}}", "extraArgs", "{apiServer: {authorization-mode: 'Node,RBAC'}}", ""},
		{issuer, "oidc", "{issuers: [{url: 'https://b', audiences: [a], username: {claim: sub, prefix: 'ci:'}, groups: {claim: g, prefix: 'kubeadm:'}}]}", ".issuers[https://b]"},
		{issuer, "oidc", "{issuers: [{url: 'https://b', audiences: [a], username: {claim: sub, prefix: 'system:'}}]}", ".issuers[https://b]"},
		{audited, "extraArgs", "{apiServer: {audit-log-path: /dev/null}}", ".apiServer.audit-log-path"},
		{issuer, "oidc", "{issuers: [{url: 'https://b', audiences: [a], username: {claim: sub, prefix: ''}}]}", ".issuers[https://b]"},
		{issuer, "oidc", "{issuers: [{url: 'https://b', audiences: [a], username: {expression: claims.sub}}]}", ".issuers[https://b]"},
		{issuer, "oidc", "{issuers: [{url: 'https://b', audiences: [a], username: {claim: sub, prefix: 'ci:'}, groups: {claim: g, prefix: 'system:'}}]}", ".issuers[https://b]"},
		{issuer, "oidc", "{issuers: [{url: 'https://b', audiences: [a], username: {claim: sub, prefix: 'ci:'}}]}", ""},
		{"{controlPlaneMetrics: {etcd: Localhost}}", "extraArgs", "{etcd: {config-file: /a}}", ".etcd.config-file"},
		{"{extraArgs: {scheduler: {profiling: 'false'}}}", "extraArgs", "{scheduler: {config: /a}}", ".scheduler.config"},
		{"{kubeProxy: {conntrack: {min: 1000000}}}", "kubeProxy", "{conntrack: {maxPerCore: 0}}", ".conntrack.maxPerCore"},

		{reserved, "extraArgs", "{kubelet: {reserved-cpus: '0'}}", ".kubelet.reserved-cpus"},
		{reserved, "extraArgs", "{kubeletJinja: {config-dir: /a}}", ".kubeletJinja.config-dir"},
		{reserved, "extraArgs", "{kubelet: {cgroups-per-qos: 'false'}}", ".kubelet.cgroups-per-qos"},
		{reserved, "extraArgs", "{kubelet: {cgroups-per-qos: 'true'}}", ""},
		{reserved, "kubelet", "{enforceNodeAllocatable: [none]}", ".enforceNodeAllocatable"},
		{reserved, "kubelet", "{maxPods: 200, enforceNodeAllocatable: [pods], systemReserved: {memory: 1Gi}}", ""},
		{"{kubelet: {kubeReserved: {memory: 1Gi}}}", "kubelet", "{reservedSystemCPUs: '0'}", ""},
		{"{extraArgs: {kubelet: {kube-reserved: cpu=2}}}", "kubelet", "{reservedSystemCPUs: '0'}", ".reservedSystemCPUs"},
		{shutdown, "kubelet", "{featureGates: {GracefulNodeShutdown: false}}", ".featureGates.GracefulNodeShutdown"},
		{shutdown, "kubelet", "{featureGates: {GracefulNodeShutdown: true, Other: false}}", ""},
		{shutdown, "extraArgs", "{kubelet: {feature-gates: 'Other=true,AllBeta=0'}}", ".kubelet.feature-gates"},
		{"{kubelet: {allowedUnsafeSysctls: [net.core.somaxconn]}}", "kubelet", "{allowedUnsafeSysctls: [net.core.somaxconn, 'net.*']}", ".allowedUnsafeSysctls[1]"},
		{"{kubelet: {enableProfilingHandler: true}}", "kubelet", "{enableDebuggingHandlers: false}", ".enableDebuggingHandlers"},
		{"{kubelet: {enableProfilingHandler: false}}", "kubelet", "{enableDebuggingHandlers: false}", ""},
		{"{kubelet: {evictionHard: {memory.available: 1Gi}}}", "kubelet", "{mergeDefaultEvictionSettings: false}", ".mergeDefaultEvictionSettings"},

		{kptr, "node", "{sysctls: {kernel/kptr_restrict: '0'}}", `.sysctls["kernel/kptr_restrict"]`},
		{kptr, "node", "{sysctls: {-kernel.kptr_restrict: '0'}}", `.sysctls["-kernel.kptr_restrict"]`},
		{kptr, "node", "{sysctls: {vm/../kernel//kptr_restrict: '0'}}", `.sysctls["vm/../kernel//kptr_restrict"]`},
		{kptr, "node", "{sysctls: {kernel/kptr_restrict: '2', kernel.dmesg_restrict: '0'}}", ""},
		{"{node: {sysctls: {'net.ipv4.conf.*.rp_filter': '1'}}}", "node", "{sysctls: {net.ipv4.conf.eth0.rp_filter: '0'}}", `.sysctls["net.ipv4.conf.eth0.rp_filter"]`},
		{"{node: {sysctls: {net.ipv4.conf.all.accept_redirects: '0'}}}", "node", "{sysctls: {'net.ipv4.conf.eth?.accept_redirects': '1'}}", `.sysctls["net.ipv4.conf.eth?.accept_redirects"]`},
		{"{node: {sysctls: {'net.ipv4.conf.eth*.rp_filter': '1'}}}", "node", "{sysctls: {'net.ipv4.conf.lxc*.rp_filter': '0'}}", ""},
		{"{node: {sysctls: {vm.dirty_ratio: '10'}}}", "node", "{sysctls: {vm.dirty_bytes: '8192'}}", `.sysctls["vm.dirty_bytes"]`},

		{"{argoCD: {project: a}}", "argoCD", "{enabled: false}", ".enabled"},
		{"{kubeconfig: {fromCluster: {labels: [example.com/*]}}}", "kubeconfig", "{metadata: {labels: {example.com/env: dev}}}", `.metadata.labels["example.com/env"]`},
		{cloudConfig, "openstack", "{credentials: {cloud: admin}}", ".credentials.cloud"},
		{cloudConfig, "openstack", "{cloudConfig: {target: {name: unused}}}", ".cloudConfig.target.name"},
		{cloudConfig, "openstack", "{cloudConfig: {repeatedOptions: {blockstorage: {bs-version: [v2]}}}}", ".cloudConfig.repeatedOptions.blockstorage.bs-version"},
		{cloudConfig, "openstack", `{cloudConfig: {sections: {'LoadBalancerClass "a"': {floating-network-id: b}}}}`, `.cloudConfig.sections["LoadBalancerClass \"a\""].floating-network-id`},
		{cloudConfig, "openstack", "{cloudConfig: {region: a, sections: {BlockStorage: {ignore-volume-az: 'true'}}}}", ""},
		{"{users: [{name: ops}], ntp: {servers: [a]}}", "users", "[{name: ana, sudo: 'ALL=(ALL) ALL'}]", ""},
		{"{users: [{name: ops}], ntp: {servers: [a]}}", "ntp", "{servers: [b]}", ""},
	} {
		t.Run(tc.variable+" "+tc.given, func(t *testing.T) {
			cluster := underEnforced(tc.enforced, "")
			cluster.Values = hook.Values{tc.variable: tc.given}
			if tc.field == "" {
				cluster.Patch(t)
				return
			}
			refusal := []string{tc.variable + tc.field + ": can undo ", "which is enforced by entry base of the setting pack"}
			cluster.Refused(t, refusal...)
			if d, _ := builtin.Catalogue().Find(tc.variable); d.Scope != "Cluster" {
				cluster.Values, cluster.ControlPlane.Overrides = nil, cluster.Values
				cluster.Refused(t, append(refusal, "[control plane] ")...)
			}
		})
	}
}

func TestAClusterMayRepeatWhatThePlatformAllowsBesideAnEnforcedValue(t *testing.T) {
	cluster := underEnforced("{podSecurity: {enforce: restricted}}", "{podSecurity: {exemptNamespaces: [storage]}}")
	cluster.Settings["values.podSecurity"] = "{version: v1.33}"
	cluster.Patch(t)
	cluster.Values = hook.Values{"podSecurity": "{version: v1.33, exemptNamespaces: [storage]}"}
	cluster.Patch(t)
	cluster.Values = hook.Values{"podSecurity": "{version: v1.32}"}
	cluster.Refused(t, "podSecurity.version: can undo podSecurity.enforce")
}

func TestComputedAndSelectedValuesAreProtectedToo(t *testing.T) {
	cluster := hook.Cluster{
		Settings: settings{"variablePrefix": "acme", "pack": `values: [{name: base, enforce: true, clusterSelector: {matchLabels: {env: prod}},
  compute: {'node.sysctls["kernel.domainname"]': "has(builtin.machineDeployment) ? builtin.machineDeployment.topologyName : 'control'"}}]`},
		Pools: []hook.Template{{Name: "gpu", Overrides: hook.Values{"acmeNode": "{sysctls: {kernel/domainname: control}}"}}},
	}
	cluster.Patch(t)
	cluster.Labels = map[string]string{"env": "prod"}
	cluster.Refused(t, `[MachineDeployment gpu] acmeNode.sysctls["kernel/domainname"]: can undo acmeNode.sysctls["kernel.domainname"]`)
}

func TestAPoolsLabelCannotReplaceAnEnforcedNodeLabel(t *testing.T) {
	const synced = "node.cluster.x-k8s.io/tier"
	for _, tc := range []struct {
		key, label string
		refused    bool
	}{{synced, "gold", true}, {synced, "bronze", false}, {"tier", "gold", false}} {
		request := underEnforced("{node: {labels: {"+tc.key+": bronze}}}", "").Request()
		for _, item := range request.Items {
			var builtins runtimehooksv1.Builtins
			must(t, json.Unmarshal(item.Variables[0].Value.Raw, &builtins))
			if builtins.MachineDeployment != nil {
				builtins.MachineDeployment.Metadata = &runtimehooksv1.ObjectMeta{Labels: map[string]string{tc.key: tc.label}}
				item.Variables[0].Value.Raw = []byte(hook.JSON(builtins))
			}
		}
		_, err := hook.Call(request)
		const refusal = `[MachineDeployment md-0] metadata.labels["node.cluster.x-k8s.io/tier"]: can undo node.labels["node.cluster.x-k8s.io/tier"]`
		if (err != nil) != tc.refused || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%s: %s gave %v", tc.key, tc.label, err)
		}
	}
}

func TestTheClusterNetworkCannotTakeTheInternetPastAnEnforcedProxy(t *testing.T) {
	cluster := underEnforced("{proxy: {https: 'http://proxy:3128'}}", "")
	cluster.Network = runtimehooksv1.ClusterNetworkBuiltins{Pods: []string{"11.0.0.0/8", "2001:db8::/48"}, ServiceDomain: new("k8s.example.com")}
	cluster.Patch(t)
	cluster.Network.Services = []string{"12.0.0.0/8", "13.0.0.0/8"}
	cluster.Refused(t, "spec.clusterNetwork.services: can undo proxy.https")
	for _, domain := range []string{"io", "COM", "co.uk"} {
		cluster.Network = runtimehooksv1.ClusterNetworkBuiltins{ServiceDomain: &domain}
		cluster.Refused(t, "spec.clusterNetwork.serviceDomain: can undo proxy.https")
	}
}

func TestAComputedFieldDoesNotVouchForWhatTheClusterGaveIt(t *testing.T) {
	cluster := underEnforced("{proxy: {https: 'http://proxy:3128'}}", `{}, compute: {proxy.noProxy: "vars.proxy.?noProxy.orValue([]) + ['a.example']"}`)
	cluster.Patch(t)
	cluster.Values = hook.Values{"proxy": "{noProxy: [.com]}"}
	cluster.Refused(t, "proxy.noProxy[0]: can undo proxy.https")
}

// The API server reads the flag as comma-separated values, which may have quotes.
func TestQuotesDoNotTurnPodSecurityOff(t *testing.T) {
	cluster := underEnforced("{podSecurity: {enforce: restricted}}", "")
	cluster.Values = hook.Values{"extraArgs": `{apiServer: {disable-admission-plugins: '"PodSecurity"'}}`}
	cluster.Refused(t, "which turns PodSecurity off")
}
