package node_test

import (
	"fmt"
	"maps"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	cliflag "k8s.io/component-base/cli/flag"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testprogram"
	"capivara.dev/capivara/variables"
	"capivara.dev/capivara/variables/internal/builtin/node"
)

// excludedFields has the reason why each field of KubeletConfiguration that is not offered is left out.
var excludedFields = map[string]string{
	"authentication":              "kubeadm sets it up for the API server, and any change would open the kubelet or cut it off",
	"authorization":               "the only other mode lets every client run commands in every pod",
	"enableServer":                "the API server needs the kubelet's server",
	"rotateCertificates":          "kubeadm turns it on, and the node would drop out when its certificate expires",
	"staticPodPath":               "kubeadm puts the control plane's manifests there",
	"healthzPort":                 "kubeadm waits for the kubelet there",
	"healthzBindAddress":          "kubeadm waits for the kubelet there",
	"clusterDomain":               "it must match CoreDNS, and comes from the Cluster's serviceDomain",
	"registerNode":                "kubeadm and Cluster API wait for the Node",
	"registerWithTaints":          "kubeadm passes the taints as a flag; node.taints sets them",
	"containerRuntimeEndpoint":    "kubeadm sets it from the class's criSocket",
	"imageServiceEndpoint":        "it belongs to the image's container runtime",
	"cgroupDriver":                "it must match the image's container runtime",
	"cgroupRoot":                  "the image lays out the cgroups",
	"cgroupsPerQOS":               "the image lays out the cgroups",
	"kubeletCgroups":              "the image lays out the cgroups",
	"systemCgroups":               "the image lays out the cgroups",
	"address":                     "it differs for each machine",
	"providerID":                  "it differs for each machine",
	"tlsCertFile":                 "it differs for each machine; serverTLSBootstrap gets a certificate",
	"tlsPrivateKeyFile":           "it differs for each machine; serverTLSBootstrap gets a certificate",
	"staticPodURL":                "it runs pods from a URL, with no admission",
	"staticPodURLHeader":          "it is for staticPodURL, and would put a credential into the template",
	"httpCheckFrequency":          "it is for staticPodURL",
	"podCIDR":                     "it is for a kubelet with no API server",
	"runOnce":                     "the kubelet refuses it",
	"iptablesDropBit":             "it has no effect",
	"iptablesMasqueradeBit":       "it has no effect",
	"showHiddenMetricsForVersion": "it must name the previous minor version, so an upgrade would stop the kubelet",
	"logging.options":             "all of them are alpha",
	"logging.vmodule":             "it names source files of one version of the kubelet",
}

// otherFields has what the full value lacks, or cannot have beside its own fields.
const otherFields = `
featureGates: {CustomCPUCFSQuotaPeriod: true, KubeletCrashLoopBackOffMax: true, KubeletEnsureSecretPulledImages: true, MemoryQoS: true, NodeLogQuery: true, QOSReserved: true}
serializeImagePulls: true
userNamespaces: {idsPerPod: 131072}
imagePullCredentialsVerificationPolicy: NeverVerifyAllowlistedImages
preloadedImagesVerificationAllowlist: ["registry.example.com:5000/*", registry.k8s.io/pause, "registry.k8s.io/*"]
serverTLSBootstrap: true
port: 10260
streamingConnectionIdleTimeout: 5m
enableDebuggingHandlers: true
enableProfilingHandler: false
enableContentionProfiling: false
enableDebugFlagsHandler: false
enableSystemLogHandler: true
enableSystemLogQuery: true
failCgroupV1: false
enforceNodeAllocatable: [pods, kube-reserved, system-reserved-compressible]
kubeReservedCgroup: /runtime.slice
systemReservedCgroup: /system.slice
podsPerCore: 0
evictionMinimumReclaim: {memory.available: 0Mi, nodefs.available: 0.5%}
mergeDefaultEvictionSettings: true
kernelMemcgNotification: true
localStorageCapacityIsolation: false
cpuCFSQuota: false
cpuCFSQuotaPeriod: 10ms
cpuManagerReconcilePeriod: 5s
topologyManagerPolicyOptions: {max-allowable-numa-nodes: "16"}
qosReserved: {memory: 50%}
memoryThrottlingFactor: 0.8
singleProcessOOMKill: true
oomScoreAdj: 0
maxOpenFiles: 2000000
resolvConf: ""
hairpinMode: hairpin-veth
makeIPTablesUtilChains: false
kubeAPIQPS: 100
kubeAPIBurst: 200
eventBurst: 10
contentType: application/json
configMapAndSecretChangeDetectionStrategy: Cache
nodeStatusUpdateFrequency: 5s
nodeStatusReportFrequency: 1m
nodeLeaseDurationSeconds: 20
nodeStatusMaxImages: -1
syncFrequency: 30s
fileCheckFrequency: 10s
volumeStatsAggPeriod: 2m
runtimeRequestTimeout: 15m
crashLoopBackOff: {maxContainerRestartPeriod: 30s}
shutdownGracePeriodByPodPriority: [{priority: 0, shutdownGracePeriodSeconds: 30}, {priority: 1000, shutdownGracePeriodSeconds: 15}]
enableControllerAttachDetach: false
volumePluginDir: /opt/libexec/volume/exec/
podLogsDir: /data/pods
containerLogMaxWorkers: 2
containerLogMonitorInterval: 5s
logging: {format: text, verbosity: 0, flushFrequency: 1s}
tracing: {endpoint: "localhost:4317", samplingRatePerMillion: 0}`

// fieldsOf136 are too new for the kubelet that the tests run.
const fieldsOf136 = "{tlsCurvePreferences: [29], memoryReservationPolicy: None}"

// valuesFor134 returns values in JSON that together set every field of Kubernetes 1.34 that is offered.
func valuesFor134(t *testing.T) []string {
	t.Helper()
	return []string{hook.FullValues()["kubelet"], toJSON(t, otherFields)}
}

func toJSON(t *testing.T, text string) string {
	t.Helper()
	raw, err := yaml.YAMLToJSONStrict([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

func kubeletSchema(t *testing.T) clusterv1.JSONSchemaProps {
	t.Helper()
	variable, err := variables.Lookup("kubelet")
	if err != nil {
		t.Fatal(err)
	}
	return variable.Schema
}

// missingFields returns the fields of an upstream struct that the schema lacks. It fails on a field that upstream lacks.
func missingFields(t *testing.T, prefix string, upstream reflect.Type, schema clusterv1.JSONSchemaProps) (missing []string) {
	unmatched := maps.Clone(schema.Properties)
	for field := range upstream.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property, offered := schema.Properties[name]
		delete(unmatched, name)
		if !offered && name != "" {
			missing = append(missing, prefix+name)
		}
		if property.Items != nil {
			property = *property.Items
		}
		if below := field.Type; len(property.Properties) > 0 {
			if below.Kind() != reflect.Struct {
				below = below.Elem()
			}
			missing = append(missing, missingFields(t, prefix+name+".", below, property)...)
		}
	}
	for name := range unmatched {
		t.Errorf("%s%s is not a field of KubeletConfiguration", prefix, name)
	}
	return missing
}

func TestEachUpstreamFieldIsOfferedOrExcludedWithAReason(t *testing.T) {
	missing := missingFields(t, "", reflect.TypeFor[kubeletv1beta1.KubeletConfiguration](), kubeletSchema(t))
	slices.Sort(missing)
	if diff := cmp.Diff(slices.Sorted(maps.Keys(excludedFields)), missing); diff != "" {
		t.Errorf("offer each new field with its first version and its flag, or exclude it (-excluded +not offered):\n%s", diff)
	}
}

func TestEachOfferedFieldIsTried(t *testing.T) {
	values := append(valuesFor134(t), toJSON(t, fieldsOf136))
	for name := range kubeletSchema(t).Properties {
		if !slices.ContainsFunc(values, func(value string) bool { return gjson.Get(value, name).Exists() }) {
			t.Errorf("no value sets %s", name)
		}
	}
}

func TestTheKubeletKnowsEachOverridingFlagAndCipherSuite(t *testing.T) {
	help, err := exec.Command(testprogram.Find(t, "kubelet"), "--help").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, help)
	}
	values := valuesFor134(t)
	for name, flag := range node.OverridingFlags {
		if !regexp.MustCompile(`(?m)^ +(-\w, )?--` + flag + ` `).Match(help) {
			t.Errorf("the kubelet has no --%s", flag)
		}
		if !slices.ContainsFunc(values, func(value string) bool { return gjson.Get(value, name).Exists() }) {
			t.Errorf("--%s is for %s, which is not a field", flag, name)
		}
	}
	for _, suite := range kubeletSchema(t).Properties["tlsCipherSuites"].Items.Enum {
		if _, err := cliflag.TLSCipherSuites([]string{gjson.ParseBytes(suite.Raw).String()}); err != nil {
			t.Error(err)
		}
	}
}

func TestEachPoolIsRefusedTheFieldsThatItsVersionLacks(t *testing.T) {
	for value, first := range map[string]int{
		"{memorySwap: {swapBehavior: NoSwap}}":  30,
		"{podLogsDir: /a}":                      30,
		"{failCgroupV1: false}":                 31,
		"{singleProcessOOMKill: true}":          32,
		"{mergeDefaultEvictionSettings: true}":  33,
		"{userNamespaces: {idsPerPod: 131072}}": 33,
		fieldsOf136:                             36,

		"{enforceNodeAllocatable: [kube-reserved-compressible], kubeReservedCgroup: /a}":                        32,
		"{crashLoopBackOff: {maxContainerRestartPeriod: 9s}, featureGates: {KubeletCrashLoopBackOffMax: true}}": 32,
	} {
		older, newer := fmt.Sprintf("v1.%d.9", first-1), fmt.Sprintf("v1.%d.0", first)
		cluster := hook.Cluster{
			Values: hook.Values{"kubelet": value}, ControlPlane: hook.Template{Version: newer},
			Pools: []hook.Template{{Name: "new", Version: newer}, {Name: "old", Version: older}},
		}
		message := cluster.Refused(t, "[MachineDeployment old] kubelet.", fmt.Sprintf("needs Kubernetes 1.%d or later", first))
		if strings.Contains(message, "new") {
			t.Errorf("%s is refused for the new pool: %s", value, message)
		}
		cluster.Pools = cluster.Pools[:1]
		cluster.Patch(t)
	}
}

func TestFeatureGateIsNeededOnlyWhileItIsOffByDefault(t *testing.T) {
	cluster := hook.Cluster{
		Values: hook.Values{"kubelet": "{crashLoopBackOff: {maxContainerRestartPeriod: 9s}}"}, ControlPlane: hook.Template{Version: "v1.35.0"},
	}
	cluster.Refused(t, "[MachineDeployment md-0] kubelet.crashLoopBackOff: needs the feature gate")
	cluster.Pools = []hook.Template{{Name: "a", Version: "v1.35.0"}}
	cluster.Patch(t)
}

func TestMemoryQoSIsOnFrom137(t *testing.T) {
	for _, field := range []string{"memoryReservationPolicy: TieredReservation", "memoryThrottlingFactor: 0.8"} {
		cluster := hook.Cluster{
			Values: hook.Values{"kubelet": "{" + field + "}"}, ControlPlane: hook.Template{Version: "v1.37.0"}, Pools: []hook.Template{{Name: "a", Version: "v1.36.9"}},
		}
		cluster.Refused(t, "[MachineDeployment a] kubelet.memory", "needs the feature gate MemoryQoS")
		cluster.Pools[0].Version = "v1.37.0"
		cluster.Patch(t)
		cluster.Values["kubelet"] = "{" + field + ", featureGates: {MemoryQoS: false}}"
		cluster.Refused(t, "needs the feature gate MemoryQoS")
	}
}

func TestFieldIsRefusedIfItsGateIsTurnedOff(t *testing.T) {
	hook.Refusals(t, "kubelet", map[string]string{
		"{shutdownGracePeriod: 30s, featureGates: {GracefulNodeShutdown: false}}": "needs the feature gate GracefulNodeShutdown",
		"{imageMaximumGCAge: 1h, featureGates: {ImageMaximumGCAge: false}}":       "needs the feature gate ImageMaximumGCAge",
		"{memorySwap: {swapBehavior: NoSwap}, featureGates: {NodeSwap: false}}":   "needs the feature gate NodeSwap",
	})
}

func TestZeroAndFalseReplaceWhatTheClassPatches(t *testing.T) {
	const value = `{readOnlyPort: 0, eventRecordQPS: 0, seccompDefault: false, protectKernelDefaults: false, failSwapOn: false, resolvConf: "", clusterDNS: [169.254.20.10]}`
	cluster := hook.Cluster{Values: hook.Values{"kubelet": value}, Class: `
joinConfiguration: {patches: {directory: /patches}}
files:
- path: /patches/kubeletconfiguration.yaml
  permissions: "0600"
  content: "{readOnlyPort: 10255, eventRecordQPS: 9, seccompDefault: true, protectKernelDefaults: true, failSwapOn: true, resolvConf: /a}"`}
	configuration, _ := startKubelet(t, worker(t, cluster))
	got := gjson.Get(toJSON(t, configuration), "{clusterDNS,eventRecordQPS,failSwapOn,protectKernelDefaults,readOnlyPort,resolvConf,seccompDefault}").Raw
	if want := toJSON(t, value); got != want {
		t.Errorf("the kubelet gets %s, want %s", got, want)
	}
}

func TestCommonFlagsMayRepeatTheirFields(t *testing.T) {
	cluster := hook.Cluster{APIVersion: "v1beta1", Class: `
joinConfiguration:
  nodeRegistration: {kubeletExtraArgs: {fail-swap-on: "false", read-only-port: "0", tls-cipher-suites: "TLS_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", v: "2"}}`}
	cluster.Values = hook.Values{"kubelet": "{failSwapOn: false, readOnlyPort: 0, tlsCipherSuites: [TLS_AES_128_GCM_SHA256, TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256], logging: {format: json}}"}
	cluster.Patch(t)
	cluster.Values = hook.Values{"kubelet": "{failSwapOn: true, readOnlyPort: 1, tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256], logging: {verbosity: 4}}"}
	cluster.Refused(t, "kubelet.failSwapOn: cannot", "kubelet.readOnlyPort: cannot", "kubelet.tlsCipherSuites: cannot", "kubelet.logging.verbosity: cannot")
}

func TestProtectKernelDefaultsSetsTheSysctlsBeforeKubeadm(t *testing.T) {
	const want = "kernel.keys.root_maxbytes = 25000000\nkernel.keys.root_maxkeys = 1000000\nkernel.panic = 10\n" +
		"kernel.panic_on_oops = 1\nvm.overcommit_memory = 1\nvm.panic_on_oom = 0\n"
	const file = "/etc/sysctl.d/zz-capivara-kubelet.conf"
	eachFormat(t, hook.Cluster{Values: hook.Values{"kubelet": "{protectKernelDefaults: true}"}}, func(t *testing.T, cluster hook.Cluster) {
		root := install(t, worker(t, cluster)).MustBoot()
		if got, calls := root.Text(file), root.Calls(); got != want || !strings.HasPrefix(calls, "sysctl -p "+root.Path(file)+"\nkubeadm join") {
			t.Errorf("the boot ran:\n%s\nwith:\n%s", calls, got)
		}
	})
	if spec := worker(t, hook.Cluster{Values: hook.Values{"kubelet": "{protectKernelDefaults: false}"}}).Spec; len(spec.PreKubeadmCommands) > 0 {
		t.Errorf("false runs %v", spec.PreKubeadmCommands)
	}
}

func TestServerTLSBootstrapWarnsOfTheApprover(t *testing.T) {
	hook.Cluster{Values: hook.Values{"kubelet": "{serverTLSBootstrap: true}"}}.Warned(t, "kubelet.serverTLSBootstrap: needs an approver")
	hook.Cluster{Values: hook.Values{"kubelet": "{serverTLSBootstrap: false}"}}.Unwarned(t)
}

func TestLogindWaitsForThePeriodsOfAllPriorities(t *testing.T) {
	root := install(t, worker(t, hook.Cluster{Values: hook.Values{"kubelet": otherFields}}))
	if got := root.Text("/etc/systemd/logind.conf.d/zz-capivara.conf"); !strings.HasSuffix(got, "InhibitDelayMaxSec=45\n") {
		t.Errorf("logind gets %q", got)
	}
}

func TestDefaultThresholdsCanBeLeftOut(t *testing.T) {
	configuration, _ := startKubelet(t, worker(t, hook.Cluster{Values: hook.Values{"kubelet": "{mergeDefaultEvictionSettings: false, evictionHard: {pid.available: 5%}}"}}))
	if got := gjson.Get(toJSON(t, configuration), "evictionHard").Raw; got != `{"pid.available":"5%"}` {
		t.Errorf("the thresholds are %s", got)
	}
}

func TestClusterCannotAddToEnforcedCipherSuites(t *testing.T) {
	hook.Cluster{
		Settings: map[string]string{"pack": "values: [{name: a, enforce: true, set: {kubelet: {tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]}}}]"},
		Values:   hook.Values{"kubelet": "{tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, TLS_RSA_WITH_AES_128_CBC_SHA]}"},
	}.Refused(t, "kubelet.tlsCipherSuites: is enforced")
}

// The kubelet's own validation accepts this, but it cannot open the port twice.
func TestTheReadOnlyPortMustDifferFromThePort(t *testing.T) {
	hook.Cluster{Values: hook.Values{"kubelet": "{readOnlyPort: 10250}"}}.Refused(t, "must differ from port")
	hook.Cluster{Values: hook.Values{"kubelet": "{readOnlyPort: 10250, port: 10260}"}}.Patch(t)
}
