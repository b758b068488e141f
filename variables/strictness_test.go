package variables_test

import (
	"fmt"
	"os"
	"testing"

	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

// withPack returns a Cluster of a class in v1beta1 that names one pack.
func withPack(spec, class string) hook.Cluster {
	installed := &hook.Installed{}
	installed.AddPack("fleet", spec)
	return hook.Cluster{
		APIVersion: "v1beta1", Class: class, Packs: variables.NewPacks(installed),
		Settings: map[string]string{"packs": "fleet", "variables": "default,extraArgs,admission"},
	}
}

// hardeningSpecs returns the shipped pack as it is, and with all entries enforced.
func hardeningSpecs(t *testing.T) (plain, enforced string) {
	t.Helper()
	text, err := os.ReadFile("../packs/hardening.yaml")
	var pack v1alpha1.VariablePack
	if err != nil || yaml.UnmarshalStrict(text, &pack) != nil {
		t.Fatalf("cannot read the pack: %v", err)
	}
	plain = hook.JSON(pack.Spec)
	for i := range pack.Spec.Values {
		pack.Spec.Values[i].Enforce = true
	}
	return plain, hook.JSON(pack.Spec)
}

func classWithFlags(component, flags string, files ...string) string {
	class := fmt.Sprintf("clusterConfiguration: {%s: {extraArgs: {%s}}}\n", component, flags)
	for i, file := range files {
		if i == 0 {
			class += "files:\n"
		}
		class += "- {" + file + "}\n"
	}
	return class
}

func classWithAuditRules(rules string) string {
	return classWithFlags("apiServer", "audit-policy-file: /a.yaml", "path: /a.yaml, content: 'rules: "+rules+"'")
}

func classWithPlugin(plugin string, files ...string) string {
	configuration := "path: /etc/a.yaml, content: '{kind: AdmissionConfiguration, plugins: [ {" + plugin + "} ]}'"
	return classWithFlags("apiServer", "admission-control-config-file: /etc/a.yaml", append(files, configuration)...)
}

func classWithKubeletPatch(name, source string) string {
	return "joinConfiguration: {patches: {directory: /patches/}}\nfiles: [{path: '/patches/" + name + "', " + source + "}]"
}

func TestHardeningWeakensNothingOfTheClass(t *testing.T) {
	const (
		accepted = ""
		ecdsa    = "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256"
		rsa      = "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256"
		fromFile = "name: EventRateLimit, path: limits.yaml"
	)
	apiServer := func(flags string) string { return classWithFlags("apiServer", flags) }
	threshold := func(pods string) string {
		return classWithFlags("controllerManager", "terminated-pod-gc-threshold: '"+pods+"'")
	}
	limits := func(limit string) string {
		return classWithPlugin("name: EventRateLimit, configuration: {limits: [ {" + limit + "} ] } ")
	}
	kubelet := func(patch string) string {
		return classWithKubeletPatch("kubeletconfiguration.yaml", "content: "+hook.JSON(patch))
	}
	plain, enforced := hardeningSpecs(t)
	for _, tc := range []struct{ class, refusal string }{
		{apiServer("tls-min-version: VersionTLS13"), "the class's stricter --tls-min-version of the API server"},
		{apiServer("tls-min-version: VersionTLS11"), accepted},
		{apiServer("tls-cipher-suites: '" + ecdsa + "'"), "stricter --tls-cipher-suites"},
		{apiServer("tls-cipher-suites: '" + ecdsa + "," + rsa + ",TLS_RSA_WITH_AES_128_CBC_SHA'"), accepted},
		{apiServer("profiling: 'true', service-account-lookup: 'false'"), accepted},
		{threshold("10"), "stricter --terminated-pod-gc-threshold of the controller manager"},
		{threshold("12500"), accepted},
		{threshold("0"), accepted},

		{apiServer("audit-log-maxage: '365'"), "audit.log.maxAgeDays (from entry control-plane of VariablePack fleet): would replace"},
		{apiServer("audit-log-maxbackup: '0'"), "stricter --audit-log-maxbackup"},
		{apiServer("audit-log-maxsize: '500'"), "stricter --audit-log-maxsize"},
		{apiServer("audit-log-maxage: '7', audit-log-path: /var/log/a.log"), accepted},
		{classWithAuditRules("[{level: Request, verbs: [delete]}, {level: None}]"), "the class's audit policy /a.yaml, which may log more"},
		{apiServer("audit-policy-file: /in-the-image.yaml"), "which may log more"},
		{classWithAuditRules("[{level: None, verbs: [get]}, {level: Metadata}]"), accepted},

		{limits("type: User, qps: 10, burst: 100"), "the limits in the class's admission configuration"},
		{limits("type: Server, qps: 5000, burst: 5000"), "the limits in the class's admission configuration"},
		{limits("type: User, qps: 50, burst: 500"), accepted},
		{classWithPlugin(fromFile), "the limits in the class's admission configuration"},
		{classWithPlugin(fromFile, "path: /etc/limits.yaml, content: 'limits: [{type: User, qps: 99, burst: 999}]'"), accepted},

		{kubelet("tlsMinVersion: VersionTLS13"), "the stricter tlsMinVersion in the class's /patches/kubeletconfiguration.yaml"},
		{kubelet("tlsCipherSuites: [" + ecdsa + "]"), "the stricter tlsCipherSuites"},
		{kubelet("providerID: {{ v1.instance_id }}\n---\npodPidsLimit: 1024"), "the stricter podPidsLimit"},
		{kubelet("streamingConnectionIdleTimeout: 90s"), "the stricter streamingConnectionIdleTimeout"},
		{kubelet("podPidsLimit: -1\nstreamingConnectionIdleTimeout: 4h\nreadOnlyPort: 10255\nseccompDefault: false"), accepted},
		{classWithKubeletPatch("kubeletconfiguration0+json.json", `content: '[{"op": "add", "path": "/podPidsLimit", "value": 9}]'`), "the stricter podPidsLimit"},
		{classWithKubeletPatch("kubeletconfiguration.json", "contentFrom: {secret: {name: a, key: b}}"), "which comes from a Secret"},
		{classWithKubeletPatch("etcd.json", "contentFrom: {secret: {name: a, key: b}}"), accepted},
		{"joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {tls-min-version: VersionTLS13}}}", "which would override it"},
	} {
		for _, spec := range []string{plain, enforced} {
			t.Run(tc.class, func(t *testing.T) {
				if cluster := withPack(spec, tc.class); tc.refusal == accepted {
					cluster.Patch(t)
				} else {
					cluster.Refused(t, tc.refusal)
				}
			})
		}
	}
}

func TestOnlyAFieldThatIsLeftToAPackMayNotWeakenTheClass(t *testing.T) {
	plain, _ := hardeningSpecs(t)
	cluster := withPack(plain, classWithFlags("apiServer", "tls-min-version: VersionTLS13, audit-log-maxage: '365'"))
	cluster.Values = hook.Values{"extraArgs": "{apiServer: {tls-min-version-other: a}}", "audit": "{log: {maxBackups: 20}}"}
	cluster.Refused(t, "stricter --tls-min-version", "stricter --audit-log-maxage")

	cluster.Values = hook.Values{"audit": "{log: {maxAgeDays: 90}}"}
	cluster.Settings["values.extraArgs"] = "{apiServer: {tls-min-version: VersionTLS12}}"
	cluster.Unwarned(t)
}

func TestNoPackWeakensTheClass(t *testing.T) {
	baseline := classWithPlugin("name: PodSecurity, configuration: {defaults: {enforce: baseline} } ")
	const someRules = "[{level: Request, verbs: [get]}]"
	for _, tc := range []struct{ class, weaker, other string }{
		{baseline, "podSecurity: {enforce: privileged}", "podSecurity: {enforce: restricted, warn: privileged}"},
		{classWithAuditRules(someRules), "audit: {policy: {rules: [{level: Request, verbs: [list]}]}}", "audit: {policy: {rules: " + someRules + "}}"},
		{classWithAuditRules(someRules), "audit: {policyFrom: {name: a, key: b}}", "audit: {policy: {rules: [{level: RequestResponse}]}}"},
		{classWithFlags("scheduler", "profiling: 'false'"), "extraArgs: {scheduler: {profiling: 'true'}}", "extraArgs: {scheduler: {profiling: 'False'}}"},
		{classWithFlags("scheduler", "bind-address: '::1'"), "controlPlaneMetrics: {scheduler: AllInterfaces}", "controlPlaneMetrics: {scheduler: Localhost}"},
		{
			classWithFlags("apiServer", "enable-admission-plugins: 'AlwaysPullImages,DefaultStorageClass'"),
			"admission: {disable: [AlwaysPullImages]}", "admission: {disable: [DefaultStorageClass]}",
		},
		{
			"joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {read-only-port: '0', v: '4'}}}",
			"extraArgs: {kubelet: {read-only-port: '10255'}}", "extraArgs: {kubelet: {v: '2'}}",
		},
		{
			classWithKubeletPatch("kubeletconfiguration.yaml", "content: 'podPidsLimit: 100'"),
			"extraArgs: {kubelet: {pod-max-pids: '200'}}", "extraArgs: {kubelet: {pod-max-pids: '50'}}",
		},
	} {
		t.Run(tc.weaker, func(t *testing.T) {
			withPack("values: [{name: a, set: {"+tc.weaker+"}}]", tc.class).Refused(t, "would replace")
			withPack("values: [{name: a, set: {"+tc.other+"}}]", tc.class).Patch(t)
		})
	}
}
