package controlplane_test

import (
	"crypto/x509"
	"encoding/pem"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
)

func machine(t *testing.T, cluster hook.Cluster) testnode.Machine {
	t.Helper()
	return testnode.Machine{Spec: cluster.Patch(t).Kubeadm(hook.ControlPlane)}
}

func install(t *testing.T, cluster hook.Cluster) *testnode.Root {
	t.Helper()
	return testnode.NewRoot(t).Install(machine(t, cluster).Read(t))
}

func full(name string) hook.Values { return hook.Values{name: hook.FullValues()[name]} }

func TestKubeadmPutsTheNamesIntoTheCertificate(t *testing.T) {
	root := install(t, hook.Cluster{Values: full("apiServer"), Class: "{clusterConfiguration: {encryptionAlgorithm: ECDSA-P256, apiServer: {certSANs: [class.example.com]}}}"})
	root.Kubeadm("init", "phase", "certs", "all")
	block, _ := pem.Decode([]byte(root.Text(testnode.DryRunFolder + "apiserver.crt")))
	if block == nil {
		t.Fatal("kubeadm wrote no certificate")
	}
	certificate, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"class.example.com", "api.example.com", "a.api.example.com", "203.0.113.10", "2001:db8::10"} {
		if err := certificate.VerifyHostname(name); err != nil {
			t.Error(err)
		}
	}
	hook.Refusals(t, "apiServer", map[string]string{"{certSANs: ['api.example.com:6443']}": "certSANs[0]: must be a host name"})
}

func TestKubeadmBindsEachComponentAsAsked(t *testing.T) {
	for family, tc := range map[string]struct {
		services []string
		want     []string
	}{
		"IPv4":       {[]string{"10.96.0.0/12", "fd00::/108"}, []string{"--bind-address=0.0.0.0", "--bind-address=127.0.0.1", "--listen-metrics-urls=http://0.0.0.0:2381"}},
		"IPv6 first": {[]string{"fd00::/108", "10.96.0.0/12"}, []string{"--bind-address=::", "--bind-address=::1", "--listen-metrics-urls=http://[::]:2381"}},
	} {
		pods := install(t, hook.Cluster{
			Values: full("controlPlaneMetrics"), Network: runtimehooksv1.ClusterNetworkBuiltins{Services: tc.services},
			Class: "{clusterConfiguration: {scheduler: {extraArgs: [{name: bind-address, value: 0.0.0.0}]}}}",
		}).StaticPods()
		for i, component := range []string{"kube-controller-manager", "kube-scheduler", "etcd"} {
			if command := pods[component].Spec.Containers[0].Command; !slices.Contains(command, tc.want[i]) {
				t.Errorf("%s: %s lacks %s: %v", family, component, tc.want[i], command)
			}
		}
	}
	if spec := machine(t, hook.Cluster{Values: hook.Values{"controlPlaneMetrics": "{etcd: Localhost}"}}).Spec; spec.ClusterConfiguration.Scheduler.ExtraArgs != nil {
		t.Errorf("the scheduler was not named, and has %v", spec.ClusterConfiguration.Scheduler.ExtraArgs)
	}
}

func TestKubeadmListsTheImages(t *testing.T) {
	got := strings.Fields(install(t, hook.Cluster{Values: full("controlPlaneImages")}).Kubeadm("config", "images", "list"))
	want := []string{
		"registry.example.com/k8s/kube-apiserver:v1.34.1", "registry.example.com/k8s/kube-controller-manager:v1.34.1",
		"registry.example.com/k8s/kube-scheduler:v1.34.1", "registry.example.com/k8s/kube-proxy:v1.34.1",
		"registry.example.com/dns/coredns:v1.12.1", "registry.example.com/k8s/pause:3.10.1", "registry.example.com/etcd/etcd:3.6.4-0",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	hook.Refusals(t, "controlPlaneImages", map[string]string{
		"{repository: 'https://registry.example.com'}": "repository: must be a repository",
		"{coreDNS: {tag: latest}}":                     "tag must start with a version",
	})
}

func TestRenewalWindowMustEndBeforeTheCertificatesDo(t *testing.T) {
	for _, version := range []string{"v1beta1", "v1beta2"} {
		cluster := hook.Cluster{APIVersion: version, Values: full("certificateRenewal")}
		if got := cluster.Patch(t).ControlPlane().Rollout.Before.CertificatesExpiryDays; got != 30 {
			t.Errorf("%s: the window is %d days", version, got)
		}
		cluster.Class = "{clusterConfiguration: {certificateValidityPeriodDays: 30}}"
		cluster.Refused(t, "certificateRenewal.daysBeforeExpiry: is not less than the 30 days")
	}
	hook.Refusals(t, "certificateRenewal", map[string]string{"{daysBeforeExpiry: 365}": "the 365 days", "{daysBeforeExpiry: 6}": "greater than or equal to 7"})
}
