package node_test

import (
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

func TestReservedCPUThatTheKubeletIgnoresIsRefused(t *testing.T) {
	const ignored = "kubelet.kubeReserved[cpu]: is ignored by the kubelet, which reserves the CPUs of "
	flag := func(cpus string) string {
		return "joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: reserved-cpus, value: '" + cpus + "'}]}}"
	}
	patch := func(name, cpus string) string {
		return "joinConfiguration: {patches: {directory: /p}}\nfiles: [{path: /p/" + name + ", content: 'reservedSystemCPUs: \"" + cpus + "\"'}]"
	}
	for _, tc := range []struct{ class, value, message string }{
		{"", "{reservedSystemCPUs: '0', kubeReserved: {cpu: '2'}}", ignored + "reservedSystemCPUs instead"},
		{"", "{reservedSystemCPUs: '0', systemReserved: {cpu: 200m}}", "kubelet.systemReserved[cpu]: is ignored"},
		{"", "{reservedSystemCPUs: '0-1', kubeReserved: {cpu: 500m}, systemReserved: {cpu: '1.5'}}", ""},
		{"", "{reservedSystemCPUs: '0', kubeReserved: {cpu: '0', memory: 1Gi}}", ""},
		{flag("0"), "{kubeReserved: {cpu: '2'}}", ignored + "its --reserved-cpus"},
		{flag("0,2"), "{kubeReserved: {cpu: '2'}}", ""},
		{flag("0-99999999999"), "{kubeReserved: {cpu: '2'}}", ignored},
		{patch("kubeletconfiguration0.yaml", "0-99999999999"), "{kubeReserved: {cpu: '2'}}", ignored + "reservedSystemCPUs in /p/kubeletconfiguration0.yaml"},
		{patch("other.yaml", "0"), "{kubeReserved: {cpu: '2'}}", ""},
	} {
		wantRefusal(t, hook.Cluster{Class: tc.class, Values: hook.Values{"kubelet": tc.value}}, tc.message)
	}
}

func TestFieldThatADropInOverridesIsRefused(t *testing.T) {
	cluster := hook.Cluster{Class: `
joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: config-dir, value: /d/}]}}
files:
- {path: /d/10.conf, content: "{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, maxPods: 50, kubeReserved: {pid: '9'}}"}
- {path: /d/unread.yaml, content: "podsPerCore: 1"}`}
	cluster.Values = hook.Values{"kubelet": "{maxPods: 60}"}
	cluster.Refused(t, "kubelet.maxPods: is overridden by /d/10.conf")
	cluster.Values = hook.Values{"kubelet": "{maxPods: 50, podsPerCore: 2, kubeReserved: {memory: 1Gi}}"}
	cluster.Unwarned(t)
}
