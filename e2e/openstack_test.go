package e2e

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"gopkg.in/gcfg.v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
)

const sharedClouds = `clouds:
  openstack:
    auth: {auth_url: "https://keystone.example.com/v3", application_credential_id: 0123, application_credential_secret: "chosen #1"}
  other:
    auth: {auth_url: "https://keystone.example.com/v3", application_credential_id: 0456, application_credential_secret: not-chosen}
`

// cloudFiles is what a pod finds in a delivered cloud configuration.
type cloudFiles struct {
	Names  []string
	Global struct {
		CloudsFile string `gcfg:"clouds-file"`
		Secret     string `gcfg:"application-credential-secret"`
	}
	LoadBalancer struct {
		Provider string `gcfg:"lb-provider"`
		Method   string `gcfg:"lb-method"`
	}
}

func waitCloudFiles(t *testing.T, namespace, name, format, provider string) {
	t.Helper()
	want := cloudFiles{Names: []string{"cloud.conf"}}
	if format == "CloudsYAML" {
		want.Names, want.Global.CloudsFile = append(want.Names, "clouds.yaml"), "/etc/config/clouds.yaml"
	} else {
		want.Global.Secret = "chosen #1"
	}
	want.LoadBalancer.Provider = provider
	if provider == "ovn" {
		want.LoadBalancer.Method = "SOURCE_IP_PORT"
	}
	fixture.Eventually(t, name+" is in the format "+format, func() error {
		data := waitCopy(t, namespace, name, nil).Data
		got := cloudFiles{Names: slices.Sorted(maps.Keys(data))}
		err := gcfg.FatalOnly(gcfg.ReadStringInto(&got, string(data["cloud.conf"])))
		if strings.Contains(string(data["clouds.yaml"]), "not-chosen") {
			t.Fatal("another cloud's credential was delivered")
		}
		return errors.Join(err, sameAs(want, got))
	})
}

// rolloutState returns all that must change for a machine of the Cluster to be replaced.
func (w clusterCondition) rolloutState() map[string]any {
	w.t.Helper()
	cluster := w.ns.WaitReconciled(w.cluster.Name)
	machine := w.ns.FirstMachine(cluster)
	state := map[string]any{"control plane": w.ns.KubeadmControlPlane(cluster).Spec, "machine": machine.UID}
	var pools clusterv1.MachineDeploymentList
	fixture.Must(w.t, w.ns.Client.List(w.t.Context(), &pools, client.InNamespace(w.ns.Name), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.Name}))
	for _, pool := range pools.Items {
		state[pool.Name] = pool.Spec.Template
	}
	state["infrastructure"] = w.infrastructure().Object["spec"]
	return state
}

func (w clusterCondition) infrastructure() *unstructured.Unstructured {
	w.t.Helper()
	infrastructure, err := w.ns.Referent(w.t.Context(), w.ns.Name, w.cluster.Spec.InfrastructureRef)
	fixture.Must(w.t, err)
	return infrastructure
}

func (w clusterCondition) nothingRolledSince(before map[string]any) {
	w.t.Helper()
	fixture.Consistently(w.t, 2*time.Second, "nothing rolls", func() error { return sameAs(before, w.rolloutState()) })
	w.ns.WaitCondition(w.ns.FirstMachine(w.cluster), clusterv1.MachineUpToDateCondition, metav1.ConditionTrue)
}

func TestClustersShareOneCloudsYAMLAndGetTheirOwnFiles(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "openstack", Infrastructure: clusterv1.GroupVersionInfrastructure.WithKind("OpenStackClusterTemplate")})
	source := deliverable("openstack", map[string]string{"clouds.yaml": sharedClouds})
	ns.Create(source)
	value := func(name, format, provider string) string {
		return fmt.Sprintf(`{credentials: {secretName: openstack}, cloudConfig: {target: {namespace: %s, name: %s}, format: %s, loadBalancer: {provider: %s}}}`,
			ns.Name, name, format, provider)
	}
	create := func(name, format, provider string) clusterCondition {
		cluster := ns.CreateCluster(fixture.Cluster{
			Name: name, Variables: fixture.Variables{"openstack": value(name, format, provider)},
			MachineDeployments: map[string]fixture.Variables{"md-0": nil},
		})
		ns.ProvisionAt(cluster, fixture.Workload(t))
		return watchDelivery(t, ns, cluster)
	}
	modern, older := create("modern", "CloudsYAML", "ovn"), create("older", "CloudConf", "amphora")
	modern.waitReason("Delivered")
	older.waitReason("Delivered")
	waitCloudFiles(t, ns.Name, "modern", "CloudsYAML", "ovn")
	waitCloudFiles(t, ns.Name, "older", "CloudConf", "amphora")

	before := modern.rolloutState()
	modern.set("openstack", value("modern", "CloudConf", "ovn"))
	waitCloudFiles(t, ns.Name, "modern", "CloudConf", "ovn")
	modern.nothingRolledSince(before)

	ns.Update(source, func() {
		source.Data["clouds.yaml"] = []byte(strings.Replace(sharedClouds, "openstack:", "renamed:", 1))
	})
	older.waitReason("CloudUnusable", "openstack.cloudConfig", "other, renamed")
	ns.Update(source, func() { source.Data["clouds.yaml"] = []byte("\t") })
	older.waitReason("Unparsable", "clouds.yaml")
	waitCloudFiles(t, ns.Name, "older", "CloudConf", "amphora")
	ns.Update(source, func() { source.Data["clouds.yaml"] = []byte(sharedClouds) })
	older.waitReason("Delivered")
}

func TestOpenStackExampleDelivers(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	w := watchDelivery(t, ns, ns.ApplyExample(fixture.LoadExample(t, "../examples/openstack")))
	identity, _, _ := unstructured.NestedStringMap(w.infrastructure().Object, "spec", "identityRef")
	fixture.Must(t, sameAs(map[string]string{"name": "openstack", "cloudName": "openstack"}, identity))

	secret, err := stack.ReadFiles("../examples/openstack/secret.yaml")
	fixture.Must(t, err)
	ns.ApplyObjects(secret...)
	ns.ProvisionAt(w.cluster, fixture.Workload(t))
	w.waitReason("Delivered")
	waitCloudFiles(t, "kube-system", "cloud-config", "CloudsYAML", "ovn")

	// Alone, credentials need no Secret and give no condition.
	w.set("openstack", `{credentials: {secretName: absent}}`)
	w.waitReason("")
	w.waitPayloads(0)
}
