package node_test

import (
	"slices"
	"strings"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

func TestKubeadmPassesEachFlagOnce(t *testing.T) {
	cluster := hook.Cluster{
		APIVersion: "v1beta1", Values: hook.Values{"extraArgs": hook.FullValues()["extraArgs"]},
		Class: "{clusterConfiguration: {apiServer: {extraArgs: {event-ttl: 1m, profiling: 'false'}}}}",
	}
	pods := install(t, controlPlane(t, cluster)).StaticPods()
	for component, arguments := range map[string][]string{
		"kube-apiserver":          {"--event-ttl=2h", "--profiling=false"},
		"kube-controller-manager": {"--terminated-pod-gc-threshold=100"},
		"kube-scheduler":          {"--profiling=false"},
		"etcd":                    {"--quota-backend-bytes=8589934592"},
	} {
		command := pods[component].Spec.Containers[0].Command
		for _, argument := range arguments {
			if !slices.Contains(command, argument) || slices.Contains(command, "--event-ttl=1m") {
				t.Errorf("%s lacks %s, or keeps the class's: %v", component, argument, command)
			}
		}
	}
	cluster.Class = ""
	machine := worker(t, cluster)
	if _, flags := startKubelet(t, machine); !strings.Contains(flags, "--v=2") || machine.Spec.ClusterConfiguration.IsDefined() {
		t.Errorf("a worker has %s and %+v", flags, machine.Spec.ClusterConfiguration)
	}
}

func TestFlagThatWouldBeAlteredOnTheNodeIsRefused(t *testing.T) {
	hook.Refusals(t, "extraArgs", map[string]string{
		"{apiServer: {--v: '2'}}":       "without the leading dashes",
		"{apiServer: {a: '{{ b }}'}}":   "apiServer[a]: holds {{",
		"{scheduler: {a: 'pa$$word'}}":  "scheduler[a]: holds $$",
		"{kubelet: {a: 'two words'}}":   "kubelet[a]: holds a space",
		`{etcd: {a: "line\u2028more"}}`: "etcd[a]: holds a line break",
	})
	hook.Cluster{Values: hook.Values{"extraArgs": "{etcd: {a: b}}"}, Class: "{clusterConfiguration: {etcd: {external: {endpoints: [a]}}}}"}.
		Refused(t, "extraArgs.etcd[a]: configures etcd, and the class uses an external one")
}
