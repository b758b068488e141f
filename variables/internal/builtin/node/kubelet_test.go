package node_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	"sigs.k8s.io/yaml"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

// startKubelet has kubeadm write the kubelet's files, as on init or on join.
func startKubelet(t *testing.T, machine testnode.Machine) (configuration, flags string) {
	t.Helper()
	root, command := install(t, machine), "init"
	if machine.Join {
		command = "join"
	}
	root.Kubeadm(command, "phase", "kubelet-start")
	return root.Text(testnode.DryRunFolder + "config.yaml"), root.Text(testnode.DryRunFolder + "kubeadm-flags.env")
}

// kubeletErrors returns the real kubelet's errors about its flags and configuration. One more invalid setting is
// added, so that it always exits after validating and never touches this machine.
func kubeletErrors(t *testing.T, configuration string, args ...string) string {
	t.Helper()
	root := testnode.NewRoot(t)
	root.Write("/config.yaml", configuration)
	cmd := exec.Command(testprogram.Find(t, "kubelet"), append(args, "--config", root.Path("/config.yaml"), "--healthz-port=99999")...)
	output, err := cmd.CombinedOutput()
	_, failure, _ := strings.Cut(string(output), `"command failed" err=`)
	if err == nil || !strings.Contains(failure, "failed to validate kubelet") || strings.Contains(string(output), "lenient decoding") {
		t.Fatalf("the kubelet ended with %v:\n%s", err, output)
	}
	const planted = `"failed to validate kubelet configuration, error: invalid configuration: healthzPort (--healthz-port) 99999 must be between 1 and 65535, inclusive`
	failure, _, _ = strings.Cut(failure, ", path: ")
	return strings.TrimPrefix(failure, planted)
}

func TestKubeadmAppliesEveryFieldAndTheKubeletAcceptsThem(t *testing.T) {
	for _, value := range valuesFor134(t) {
		checkKubeadmApplies(t, value)
	}
}

func checkKubeadmApplies(t *testing.T, value string) {
	cluster := hook.Cluster{Values: hook.Values{"kubelet": value}}
	for _, machine := range []testnode.Machine{controlPlane(t, cluster), worker(t, cluster)} {
		configuration, _ := startKubelet(t, machine)
		var got, want map[string]json.RawMessage
		if yaml.Unmarshal([]byte(configuration), &got) != nil || json.Unmarshal([]byte(value), &want) != nil {
			t.Fatalf("cannot read:\n%s", configuration)
		}
		if want["maxParallelImagePulls"] != nil {
			want["serializeImagePulls"] = []byte("false")
		}
		delete(want, "evictionHard")
		for name := range want {
			if name == "logging" {
				// kubeadm writes the defaults of its other fields.
				got[name] = []byte(gjson.GetBytes(got[name], "{flushFrequency,format,verbosity}").Raw)
			}
			// kubeadm writes 2m as 2m0s.
			if !strings.HasPrefix(string(got[name]), strings.TrimSuffix(string(want[name]), `"`)) || !strings.HasSuffix(string(want[name]), `"`) && len(got[name]) != len(want[name]) {
				t.Errorf("join=%v: %s is %s, want %s", machine.Join, name, got[name], want[name])
			}
		}
		if problems := kubeletErrors(t, configuration); problems != "" {
			t.Errorf("the kubelet reports: %s", problems)
		}
	}
}

func TestClassPatchesAndDefaultThresholdsAreKept(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{"kubelet": "{maxPods: 200, evictionHard: {memory.available: 500Mi}}"}, Class: `
initConfiguration: {patches: {directory: /etc/kubernetes/patches/}}
joinConfiguration: {patches: {directory: /etc/kubernetes/patches/}}
files:
- path: /etc/kubernetes/patches/kubeletconfiguration99+strategic.yaml
  permissions: "0600"
  content: "{maxPods: 50, podPidsLimit: 4096, evictionHard: {imagefs.inodesFree: 10%}}"
- path: /etc/kubernetes/patches/kubeletconfiguration+json.json
  permissions: "0600"
  content: '[{"op": "add", "path": "/evictionHard/nodefs.available", "value": "25%"}]'`}
	eachFormat(t, cluster, func(t *testing.T, cluster hook.Cluster) {
		configuration, _ := startKubelet(t, controlPlane(t, cluster))
		type fields struct {
			MaxPods, PodPidsLimit int
			EvictionHard          map[string]string
		}
		var got fields
		if err := yaml.Unmarshal([]byte(configuration), &got); err != nil {
			t.Fatal(err)
		}
		want := fields{200, 4096, map[string]string{
			"memory.available": "500Mi", "imagefs.inodesFree": "10%", "nodefs.available": "25%", "nodefs.inodesFree": "5%", "imagefs.available": "15%",
		}}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestClassDirectoryForInitIsNotTurnedOnForJoin(t *testing.T) {
	spec := controlPlane(t, hook.Cluster{Values: hook.Values{"kubelet": "{maxPods: 9}"}, Class: "{initConfiguration: {patches: {directory: /init}}}"}).Spec
	init, join := spec.InitConfiguration.Patches.Directory, spec.JoinConfiguration.Patches.Directory
	if init != "/init" || join == init || len(spec.Files) != 2 || !strings.HasPrefix(spec.Files[1].Path, join+"/") {
		t.Errorf("the directories are %s and %s, and the files %v", init, join, spec.Files)
	}
}

func TestFieldThatAFlagWouldOverrideIsRefused(t *testing.T) {
	cluster := hook.Cluster{APIVersion: "v1beta1", Class: "{joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {eviction-hard: 'nodefs.available<0%', feature-gates: 'A=true,B=false'}}}}"}
	cluster.Values = hook.Values{"kubelet": "{evictionHard: {memory.available: 1Gi}, featureGates: {B: true}}"}
	cluster.Refused(t, "kubelet.evictionHard: cannot be used with the kubelet's --eviction-hard from the class", "kubelet.featureGates: cannot be used")
	cluster.Values = hook.Values{"kubelet": "{maxPods: 9, featureGates: {C: true}}"}
	cluster.Patch(t)
}

func TestKubeletThatReadsAnotherFileIsAMistake(t *testing.T) {
	class := func(file string) string {
		return "{joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: config, value: " + file + "}]}}}"
	}
	cluster := hook.Cluster{Values: hook.Values{"kubelet": "{maxPods: 200}"}, Class: class("/etc/kubernetes/kubelet/config.yaml")}
	cluster.Refused(t, "kubelet: cannot be used with the kubelet's --config from the class")
	cluster.Class = class("/var/lib/kubelet/config.yaml")
	cluster.Unwarned(t)
}

func TestLogindWaitsAsLongAsTheShutdownGracePeriod(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{"kubelet": "{shutdownGracePeriod: 1m30.5s}"}}
	root := install(t, worker(t, cluster))
	root.Write("/etc/systemd/logind.conf", "[Login]\n")
	root.Write("/etc/systemd/logind.conf.d/99-kubelet.conf", "[Login]\nInhibitDelayMaxSec=90\n")
	root.Write("/usr/lib/systemd/logind.conf.d/unattended-upgrades-logind-maxdelay.conf", "[Login]\nInhibitDelayMaxSec=30\n")
	output, err := exec.Command(testprogram.Find(t, "systemd-analyze"), "--root", root.Dir, "cat-config", "systemd/logind.conf").CombinedOutput()
	if err != nil || !strings.HasSuffix(string(output), "InhibitDelayMaxSec=91\n") {
		t.Errorf("logind does not read 91 last (%v):\n%s", err, output)
	}
}

func TestWeRefuseWhatTheKubeletRefuses(t *testing.T) {
	for value, message := range map[string]string{
		"{imageGCHighThresholdPercent: 70}":                                                             "must be less than imageGCHighThresholdPercent",
		"{serializeImagePulls: true, maxParallelImagePulls: 2}":                                         "needs serializeImagePulls",
		"{imageMaximumGCAge: 1m}":                                                                       "must be longer than imageMinimumGCAge",
		"{shutdownGracePeriod: 10s, shutdownGracePeriodCriticalPods: 20s}":                              "must not be longer",
		"{shutdownGracePeriod: 500ms}":                                                                  "at least 1s",
		"{containerLogMaxFiles: 1}":                                                                     "containerLogMaxFiles",
		"{enforceNodeAllocatable: [none, pods]}":                                                        "none must stand alone",
		"{enforceNodeAllocatable: [pods, pods]}":                                                        "enforceNodeAllocatable[1]: has the same value",
		"{enforceNodeAllocatable: [kube-reserved]}":                                                     "needs kubeReservedCgroup",
		"{enforceNodeAllocatable: [system-reserved-compressible]}":                                      "needs systemReservedCgroup",
		"{enforceNodeAllocatable: [kube-reserved, kube-reserved-compressible], kubeReservedCgroup: /a}": "its compressible form",
		"{reservedSystemCPUs: '0', systemReservedCgroup: /a}":                                           "only one of systemReservedCgroup",
		"{memorySwap: {swapBehavior: UnlimitedSwap}}":                                                   "memorySwap.swapBehavior",
		"{cpuCFSQuotaPeriod: 10ms}":                                                                     "feature gate CustomCPUCFSQuotaPeriod",
		"{crashLoopBackOff: {maxContainerRestartPeriod: 1m}}":                                           "feature gate KubeletCrashLoopBackOffMax",
		"{imagePullCredentialsVerificationPolicy: AlwaysVerify}":                                        "feature gate KubeletEnsureSecretPulledImages",
		"{enableSystemLogQuery: true}":                                                                  "feature gate NodeLogQuery",
		"{serverTLSBootstrap: true, featureGates: {RotateKubeletServerCertificate: false}}":             "feature gate RotateKubeletServerCertificate",
		"{containerLogMonitorInterval: 1s}":                                                             "at least 3s",
		"{podLogsDir: /var/log/}":                                                                       "must not end in a slash",
		"{memoryThrottlingFactor: 1.5, featureGates: {MemoryQoS: true}}":                                "at most 1",
		"{shutdownGracePeriod: 10s, shutdownGracePeriodByPodPriority: [{priority: 0, shutdownGracePeriodSeconds: 5}]}": "only one of shutdownGracePeriodByPodPriority",
		"{topologyManagerScope: node}": "supported values",
		"{reservedSystemCPUs: '3-1'}":  "reservedSystemCPUs: has a range that runs backwards",
		"{memoryManagerPolicy: Static, reservedMemory: [{numaNode: 0, limits: {memory: 50Mi}}, {numaNode: 0, limits: {memory: 50Mi}}]}": "has the same numaNode",
	} {
		t.Run(message, func(t *testing.T) {
			t.Parallel()
			hook.Cluster{Values: hook.Values{"kubelet": value}}.Refused(t, message)
			if kubeletErrors(t, "---\n{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, "+value[1:]) == "" {
				t.Error("the kubelet accepts it")
			}
		})
	}
}

// The kubelet finds these faults only later in its start.
func TestKubeletRefusals(t *testing.T) {
	hook.Refusals(t, "kubelet", map[string]string{
		"{port: 10248}":              "port: is the port of the kubelet's health check",
		"{readOnlyPort: 10248}":      "readOnlyPort: is the port of the kubelet's health check",
		"{cpuManagerPolicy: static}": "static needs reserved CPU",
		"{cpuManagerPolicy: static, kubeReserved: {cpu: '0'}}":       "needs reserved CPU: set",
		"{cpuManagerPolicyOptions: {full-pcpus-only: 'true'}}":       "need cpuManagerPolicy static",
		"{memorySwap: {swapBehavior: LimitedSwap}}":                  "needs failSwapOn to be false",
		"{allowedUnsafeSysctls: [vm.swappiness]}":                    "allowedUnsafeSysctls[0]: must be a sysctl that each pod",
		"{tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384]}": "which HTTP/2 requires",
		"{clusterDNS: [dns.example.com]}":                            "clusterDNS[0]: must be an IP address",
		"{qosReserved: {memory: 50%}}":                               "feature gate QOSReserved",
		"{userNamespaces: {idsPerPod: 100000}}":                      "a multiple of 65536",
		"{preloadedImagesVerificationAllowlist: [a/b]}":              "needs imagePullCredentialsVerificationPolicy",
		"{preloadedImagesVerificationAllowlist: ['a/b:1']}":          "with no tag or digest",
		"{imageMinimumGCAge: 0s}":                                    "must be above 0s",
		"{memoryManagerPolicy: Static}":                              "need each other",
		"{evictionSoft: {memory.available: 1Gi}}":                    "must name the same signals",
		"{evictionHard: {memory.free: 1Gi}}":                         "keys must be memory.available",
		"{evictionHard: {memory.available: 120%}}":                   "a percentage such as",
		"{kubeReserved: {gpu: '1'}}":                                 "keys must be cpu",
		"{kubeReserved: {memory: 1GB}}":                              "kubeReserved[memory]: must be a quantity",
		"{memoryManagerPolicy: Static, kubeReserved: {memory: 1Gi}, reservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}]}": "must add up to 1124Mi",
	})
}

func TestThresholdsWithAnExponent(t *testing.T) {
	for threshold, message := range map[string]string{
		"5e8": "", "5E+008": "", "1e999": "is more than any machine has", "1e99999999": "must be a quantity", "1e-99999999": "must be a quantity",
	} {
		wantRefusal(t, hook.Cluster{Values: hook.Values{"kubelet": "{evictionHard: {memory.available: '" + threshold + "'}}"}}, message)
	}
}
