package cli_test

import (
	"strings"
	"testing"

	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	kubeadm "sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg"
)

func TestPlanSaysHowToUndoAnImageSetting(t *testing.T) {
	// apiServer keeps the section clusterConfiguration, which a control plane may not lose.
	whole := wholeFleet(t).with(moreVariables, variable("apiServer", "{certSANs: [a.example]}"))
	images := func(value string) text { return whole.with("{coreDNS: {tag: v1.12.1}}", value) }
	for _, test := range []struct{ before, after, want string }{
		{"{repository: a.example/k8s}", "{}", "goes on pulling from a.example/k8s; to go back, set controlPlaneImages.repository, or the class's imageRepository, to registry.k8s.io"},
		{"{repository: a.example/k8s}", "{repository: registry.k8s.io}", ""},
		{"{coreDNS: {repository: a.example/dns}}", "{}", "CoreDNS is still pulled from a.example/dns; to go back, set it to registry.k8s.io/coredns"},
		{"{repository: a.example/k8s, coreDNS: {repository: a.example/dns}}", "{repository: a.example/k8s}", ""},
		{"{coreDNS: {tag: v1.12.1}}", "{}", "CoreDNS stays at v1.12.1"},
		{"{etcd: {repository: a.example/etcd}}", "{}", ""},
	} {
		t.Run(test.before+" to "+test.after, func(t *testing.T) {
			t.Parallel()
			got := reasons(mustPlan(t, images(test.before), images(test.after)))
			if !strings.Contains(got, test.want) || test.want == "" && got != "" {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestClusterAPIKeepsARemovedImageRepository(t *testing.T) {
	for repository, want := range map[string]string{"": "a.example/k8s", "registry.k8s.io": "registry.k8s.io"} {
		inTheCluster := bootstrapv1.ClusterConfiguration{ImageRepository: "a.example/k8s"}
		(&kubeadm.Workload{}).UpdateImageRepositoryInKubeadmConfigMap(repository)(&inTheCluster)
		if inTheCluster.ImageRepository != want {
			t.Errorf("%q leaves %q in kubeadm-config, want %q", repository, inTheCluster.ImageRepository, want)
		}
	}
}
