package e2e

import (
	"crypto/rand"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
)

// probe is a running Cluster that uses the hooks and both controllers, to show after a fault that they work.
type probe struct {
	ns       *fixture.Namespace
	cluster  *clusterv1.Cluster
	workload *stack.APIServer
}

// probeClass offers only the variables of a probe.
var probeClass = fixture.Class{Variables: "ntp,kubeconfig,workloadSecrets"}

func newProbe(t *testing.T, m *stack.Management, workload *stack.APIServer, class fixture.Class) *probe {
	t.Helper()
	ns := fixture.NewNamespaceIn(t, m)
	ns.CreateClass(class)
	source := deliverable("source", map[string]string{"token": "first"})
	source.Labels["clusterctl.cluster.x-k8s.io/move"] = ""
	ns.Create(source)
	cluster := fixture.Cluster{
		Variables: fixture.Variables{
			"ntp":             "{servers: [time.example.com]}",
			"kubeconfig":      "{fromCluster: {labels: [revision]}}",
			"workloadSecrets": fmt.Sprintf("[{secretName: source, target: {namespace: default, name: %s}}]", ns.Name),
		},
		MachineDeployments: map[string]fixture.Variables{"md-0": nil},
	}.Object()
	// A worker would never get a node, and clusterctl moves no Cluster with such a Machine.
	cluster.Spec.Topology.Workers.MachineDeployments[0].Replicas = new(int32(0))
	ns.Create(cluster)
	ns.ProvisionAt(cluster, workload)
	return &probe{ns: ns, cluster: ns.WaitReconciled(cluster.Name), workload: workload}
}

// wantControllersWork changes a label and rotates the source, and waits until both have arrived.
func (p *probe) wantControllersWork(t *testing.T) {
	t.Helper()
	ns, revision := p.ns.For(t), rand.Text()
	source := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: "source"}}
	ns.Update(source, func() { source.Data["token"] = []byte(revision) })
	ns.Update(p.cluster, func() { metav1.SetMetaDataLabel(&p.cluster.ObjectMeta, "revision", revision) })

	fixture.Eventually(t, "the label is on the kubeconfig Secret", func() error {
		kubeconfig := &corev1.Secret{}
		if err := ns.Client.Get(t.Context(), ns.Key(p.cluster.Name+"-kubeconfig"), kubeconfig); err != nil || kubeconfig.Labels["revision"] == revision {
			return err
		}
		return fmt.Errorf("it has %v", kubeconfig.Labels)
	})
	p.wantDelivered(t, ns.Name, revision)
}

func (p *probe) wantDelivered(t *testing.T, name, token string) {
	t.Helper()
	fixture.Eventually(t, "the workload cluster has the current "+name, func() error {
		copied := &corev1.Secret{}
		if err := p.workload.Client.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: name}, copied); err != nil || string(copied.Data["token"]) == token {
			return err
		}
		return fmt.Errorf("it has %q", copied.Data)
	})
	p.ns.For(t).WaitCondition(p.cluster, "WorkloadSecretsDelivered", metav1.ConditionTrue)
}

// wantPayloads waits until Capivara has that many payloads and as many sets, all owned by the Cluster as it is now.
func (p *probe) wantPayloads(t *testing.T, want int) {
	t.Helper()
	delivery := watchDelivery(t, p.ns.For(t), p.cluster)
	delivery.waitPayloads(want)
	payloads, sets := delivery.payloads()
	for i := range want {
		for _, owners := range [][]metav1.OwnerReference{payloads[i].OwnerReferences, sets[i].OwnerReferences} {
			if !slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool { return owner.UID == p.cluster.UID }) {
				t.Errorf("%s belongs to %v", sets[i].Name, owners)
			}
		}
	}
}
