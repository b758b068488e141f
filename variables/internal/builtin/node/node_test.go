package node_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

func TestKubeadmRegistersOurLabelsAndTaintsWithThoseOfTheClass(t *testing.T) {
	cluster := hook.Cluster{
		Values: hook.Values{"node": "{labels: {tier: gold, zone: b}, taints: [{key: dedicated, value: batch, effect: NoSchedule}]}"},
		Class: `
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs: [{name: node-labels, value: "zone=a,host={{ local_hostname }}"}]
    taints: [{key: dedicated, value: class, effect: NoSchedule}, {key: class, effect: NoExecute}]`,
	}
	_, flags := startKubelet(t, worker(t, cluster))
	for _, want := range []string{"--node-labels=zone=b,host=node-1,tier=gold", "--register-with-taints=dedicated=batch:NoSchedule,class:NoExecute"} {
		if !strings.Contains(flags, want) {
			t.Errorf("the kubelet lacks %s: %s", want, flags)
		}
	}
}

func TestControlPlaneKeepsItsTaintUnlessTheClassDroppedIt(t *testing.T) {
	ours := corev1.Taint{Key: "a", Effect: corev1.TaintEffectNoExecute}
	spec := controlPlane(t, hook.Cluster{
		Values: hook.Values{"node": "{taints: [{key: a, effect: NoExecute}]}"}, Class: "{joinConfiguration: {nodeRegistration: {taints: []}}}",
	}).Spec
	kept := []corev1.Taint{{Key: "node-role.kubernetes.io/control-plane", Effect: corev1.TaintEffectNoSchedule}, ours}
	if diff := cmp.Diff(kept, *spec.InitConfiguration.NodeRegistration.Taints) + cmp.Diff(kept[1:], *spec.JoinConfiguration.NodeRegistration.Taints); diff != "" {
		t.Error(diff)
	}
}

func TestTaintWithKubeadmsKeyReplacesTheDefault(t *testing.T) {
	const key = "node-role.kubernetes.io/control-plane"
	cluster := hook.Cluster{Values: hook.Values{"node": "{taints: [{key: " + key + ", value: 'true', effect: NoSchedule}, {key: a, effect: NoExecute}]}"}}
	want := []corev1.Taint{{Key: key, Value: "true", Effect: corev1.TaintEffectNoSchedule}, {Key: "a", Effect: corev1.TaintEffectNoExecute}}
	if diff := cmp.Diff(want, *controlPlane(t, cluster).Spec.InitConfiguration.NodeRegistration.Taints); diff != "" {
		t.Error(diff)
	}
}

func TestWeAgreeWithTheKubeletOnWhichLabelsItMaySet(t *testing.T) {
	for _, key := range []string{
		"example.com/tier", "notkubernetes.io/a", "node.kubernetes.io/pool", "a.kubelet.kubernetes.io/b", "topology.kubernetes.io/zone", "kubernetes.io/os",
		"node-role.kubernetes.io/worker", "kubernetes.io/role", "k8s.io/a", "a.k8s.io/b", "topology.kubernetes.io/rack", "mynode.kubernetes.io/a",
	} {
		t.Run(key, func(t *testing.T) {
			t.Parallel()
			_, err := hook.Call(hook.Cluster{Values: hook.Values{"node": "{labels: {" + key + ": a}}"}}.Request())
			problems := kubeletErrors(t, "---\n{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration}", "--node-labels="+key+"=a")
			if (err == nil) != (problems == "") {
				t.Errorf("we say %v, and the kubelet says %q", err, problems)
			}
		})
	}
}

func TestKernelIsSetUpNowAndOnReboot(t *testing.T) {
	eachFormat(t, hook.Cluster{Values: hook.Values{"node": hook.FullValues()["node"]}}, func(t *testing.T, cluster hook.Cluster) {
		root := install(t, worker(t, cluster)).MustBoot()
		got := []string{root.Text("/etc/modules-load.d/capivara.conf"), root.Text("/etc/sysctl.d/zz-capivara.conf"), strings.Split(root.Calls(), "kubeadm join")[0]}
		want := []string{
			"br_netfilter\nip_vs\n", "net.ipv4.ip_local_port_range = 1024 65000\nvm.max_map_count = 262144\n",
			"modprobe -a br_netfilter ip_vs\nsysctl -p " + root.Path("/etc/sysctl.d/zz-capivara.conf") + "\n",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}

		root = install(t, worker(t, cluster))
		root.Program("modprobe", "exit 1")
		root.BootFails("capivara: modprobe failed")
	})
}

func TestNodeRefusals(t *testing.T) {
	hook.Refusals(t, "node", map[string]string{
		"{labels: {'a b': c}}":                   "labels: keys must be valid",
		"{labels: {a: 'b,c'}}":                   "labels[a]: must be a label value",
		"{sysctls: {vm/overcommit_memory: '2'}}": "is set back to 1 by the kubelet",
		"{taints: [{key: a}]}":                   "taints[0].effect: required",
		"{sysctls: {vm.a: 1}}":                   "must be of type string",
		`{sysctls: {vm.a: "1\nb"}}`:              "must be one line",
		"{taints: [{key: a, effect: NoExecute}, {key: a, value: b, effect: NoExecute}]}": "taints[1]: has the same key and effect",
	})
}
