package node_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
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

func TestCloudInitExpandsTheFlagsThatAskForIt(t *testing.T) {
	long := strings.Repeat("a", 70)
	for _, version := range []string{"v1beta1", "v1beta2"} {
		cluster := hook.Cluster{APIVersion: version, Values: hook.Values{"extraArgs": `
kubeletJinja:
  provider-id: "openstack:///{{ v1.instance_id }}"
  hostname-override: "{{ ds.meta_data['hostname'] | upper }}"
  node-labels: 'a` + long + `={{ ds["meta_data"].hostname }},b={{v1.instance_id}}'`}}
		for _, machine := range []testnode.Machine{worker(t, cluster), controlPlane(t, cluster)} {
			_, flags := startKubelet(t, machine)
			for _, want := range []string{"--provider-id=openstack:///i-1", "--hostname-override=NODE-1", long + "=node-1,b=i-1"} {
				if !strings.Contains(flags, want) {
					t.Errorf("the kubelet lacks %s: %s", want, flags)
				}
			}
		}
		cluster.Ignition = true
		cluster.Refused(t, "extraArgs.kubeletJinja[provider-id]: asks for Jinja, which only cloud-init expands, and this template uses Ignition")
	}
	hook.Refusals(t, "extraArgs", map[string]string{
		"{kubelet: {a: '{{ b }}'}}":                         "use extraArgs.kubeletJinja",
		"{kubeletJinja: {a: '{{ b }'}}":                     "[a]: holds a Jinja tag that is not just a variable",
		"{kubeletJinja: {b: '{% if b %}'}}":                 "[b]: holds a Jinja tag",
		"{kubeletJinja: {c: '{{ meta.instance-id }}'}}":     "[c]: holds a Jinja tag",
		"{kubeletJinja: {d: '{{{ b }}'}}":                   "[d]: holds a Jinja tag",
		"{kubeletJinja: {a: '{{ b }} c'}}":                  "holds a space",
		"{kubeletJinja: {a: '{{ b }}😀'}}":                   "not ASCII",
		"{kubeletJinja: {a: '{{ b }}'}, kubelet: {a: own}}": "sets it differently",
	})
}

func TestKubeadmMountsTheFilesThatFlagsName(t *testing.T) {
	pods := install(t, controlPlane(t, hook.Cluster{Values: hook.Values{"extraArgs": `
mounts:
  apiServer: [{path: /etc/kubernetes/tracing.yaml}]
  controllerManager: [{path: /etc/cloud, type: Directory}]
  scheduler: [{path: /var/log/scheduler, type: DirectoryOrCreate, writable: true}]`}})).StaticPods()
	for component, want := range map[string]string{
		"kube-apiserver":          "File /etc/kubernetes/tracing.yaml at /etc/kubernetes/tracing.yaml, read-only true",
		"kube-controller-manager": "Directory /etc/cloud at /etc/cloud, read-only true",
		"kube-scheduler":          "DirectoryOrCreate /var/log/scheduler at /var/log/scheduler, read-only false",
	} {
		var got []string
		for _, mount := range pods[component].Spec.Containers[0].VolumeMounts {
			for _, volume := range pods[component].Spec.Volumes {
				if volume.Name == mount.Name {
					got = append(got, fmt.Sprintf("%s %s at %s, read-only %v", *volume.HostPath.Type, volume.HostPath.Path, mount.MountPath, mount.ReadOnly))
				}
			}
		}
		if !slices.Contains(got, want) {
			t.Errorf("%s has %q", component, got)
		}
	}

	hook.Refusals(t, "extraArgs", map[string]string{
		"{mounts: {apiServer: [{path: /etc/../a}]}}":           "must be an absolute path",
		"{mounts: {apiServer: [{path: /etc/kubernetes/pki}]}}": "kubeadm already mounts",
		"{mounts: {scheduler: [{path: /a}, {path: /a}]}}":      "mounts.scheduler[1]: has the same path",
	})
	mount := hook.Values{"extraArgs": "{mounts: {scheduler: [{path: /a}]}}"}
	hook.Cluster{Values: mount, Class: "{clusterConfiguration: {scheduler: {extraVolumes: [{name: own, hostPath: /b, mountPath: /a/}]}}}"}.Refused(t, "already has the volume own")
	hook.Cluster{Pools: []hook.Template{{Name: "a", Overrides: mount}}}.Refused(t, "extraArgs.mounts.scheduler: applies to the control plane only")
}

func TestFlagThatNamesAFileOutsideThePodIsRefused(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{
		"nodeSetup": "{files: [{path: /etc/scheduler/config.yaml, content: a}]}", "extraArgs": "{scheduler: {config: /etc/scheduler/config.yaml}}",
	}}
	const message = "extraArgs.scheduler[config]: names a file of the node that is not mounted in the scheduler; add it to mounts.scheduler"
	cluster.Refused(t, message)
	cluster.Class = "{joinConfiguration: {patches: {directory: /may-mount-it}}}"
	cluster.Warned(t, message)
	for _, path := range []string{"/etc/scheduler", "/etc/scheduler/config.yaml"} {
		cluster.Values["extraArgs"] = "{scheduler: {config: /etc/scheduler/config.yaml}, mounts: {scheduler: [{path: " + path + "}]}}"
		cluster.Unwarned(t)
	}
}
