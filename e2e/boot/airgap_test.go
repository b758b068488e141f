//go:build boot

package boot

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/guest"
	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

// A Cluster of one machine, made from the examples of four guides: the air gap, hardening, the disk for etcd and Cilium.
// It reaches nothing but one mirror that needs a login.
func TestAirGap(t *testing.T) {
	t.Parallel()
	harbor := startRegistry(t, robot)
	harbor.addProgram("k8s", "etcd", etcdTag)
	standIns := []string{"k8s/coredns/coredns:v1.12.1", "k8s/pause:3.10.1", "hub/library/app:1", "team/app:1"}
	harbor.addSleeping(standIns...)
	wantImages := slices.Concat(harbor.addKubernetes("k8s"), standIns, []string{"k8s/etcd:" + etcdTag})

	ns := fixture.NewNamespace(t)
	ns.Create(secret("harbor", map[string]string{"username": robot.Username, "password": robot.Password, "ca.crt": harbor.ca}))
	for _, pack := range []string{"packs/hardening.yaml", "examples/etcd-disk/pack.yaml"} {
		_, err := ns.Kubectl("", "apply", "--filename", filepath.Join(testprogram.Root(), pack))
		fixture.Must(t, err)
	}
	class := fixture.Class{Settings: settings(), ControlPlane: slowControlPlane}
	class.Settings["packs"] = "hardening-v1,etcd-disk-v1"
	ns.CreateClass(class)
	api, userData := createControlPlane(t, ns, guest.Address, fixture.Variables{
		"registries":         strings.ReplaceAll(registriesOfTheGuide(t), "harbor.example.com", harbor.host()),
		"etcdDisk":           "device: /dev/vdb",
		"kubeProxy":          "mode: Disabled",
		"node":               "{schedulableControlPlane: true, controlPlaneInLoadBalancers: true}",
		"audit":              "log: {stdout: true}",
		"apiServer":          "certSANs: [127.0.0.1]",
		"controlPlaneImages": "etcd: {tag: " + etcdTag + "}",
	})
	m := bootNode(t, api, guest.Spec{Image: guest.Containerd1, UserData: userData, APIServer: api.Port, Servers: []process.Port{harbor.port}})

	// The scheduler places these, and they tolerate no taint.
	pods := []*corev1.Pod{newPod("app:1"), newPod(harbor.host() + "/team/app:1")}
	for _, pod := range pods {
		pod.Spec.NodeName, pod.Spec.Tolerations = "", nil
	}
	m.runPods(pods...)
	harbor.wantPulled(wantImages...)
	m.wantOnlyRootToKnow(robot)
	m.wantImagesAlwaysPulled()
	m.wantKubeletConfiguration("{protectKernelDefaults: true, seccompDefault: true, podPidsLimit: 4096, tlsMinVersion: VersionTLS12}")
	if labels := m.readyNode().Labels; labels[corev1.LabelHostname] == "" || hasKey(labels, corev1.LabelNodeExcludeBalancers) {
		t.Errorf("the Node has the labels %v", labels)
	}
	if found, err := api.Kubectl(t.Context(), "", "get", "daemonsets", "--all-namespaces", "--output=name"); found != "" || err != nil {
		t.Errorf("the DaemonSets are %q, %v", found, err)
	}
	if _, err := api.Kubectl(t.Context(), "", "get", "--raw=/debug/pprof/"); !strings.Contains(fmt.Sprint(err), "NotFound") {
		t.Errorf("the API server's answer for its profiles is %v", err)
	}
	outputs{
		"findmnt -no SOURCE,OPTIONS -T /var/lib/etcd/member":                                               "/dev/vdb .*noatime.*",
		`grep -c -m 1 'stdout . {"kind":"Event".*"level":"Metadata"' /var/log/pods/*/kube-apiserver/0.log`: "1",
		"grep -h ^Seccomp: /proc/$(pgrep -o kube-scheduler)/status":                                        `Seccomp:\s2`,
	}.check(t, m.Guest)

	missing := newPod("missing:1")
	fixture.Must(t, api.Client.Create(t.Context(), missing))
	m.waitForPod(missing, "an image that the mirror lacks is not found, and no other registry is tried", func(status string) bool {
		return strings.Contains(status, "missing:1: not found")
	})
}

func hasKey(labels map[string]string, key string) bool {
	_, found := labels[key]
	return found
}

// registriesOfTheGuide returns the value in the first example of docs/air-gap.md.
func registriesOfTheGuide(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testprogram.Root(), "docs", "air-gap.md"))
	fixture.Must(t, err)
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	var variables []clusterv1.ClusterVariable
	fixture.Must(t, yaml.UnmarshalStrict([]byte(example), &variables))
	return string(variables[0].Value.Raw)
}
