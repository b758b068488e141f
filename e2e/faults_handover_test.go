package e2e

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/testutil/fixture"
)

// killLeaderBetweenWrites kills the leader after it has written a payload, at the moment that it asks for the set.
func (in *installation) killLeaderBetweenWrites(t *testing.T) {
	leader, other := in.roles(t)
	in.service.Route(other.HookPort)
	ns := in.probe.ns.For(t)

	killed := make(chan struct{})
	kill := sync.OnceFunc(func() { leader.Kill(); close(killed) })
	url := serveTLS(t, in.CA, func(w http.ResponseWriter, _ *http.Request) {
		kill()
		http.Error(w, "this write is lost", http.StatusInternalServerError)
	})
	webhook := &admissionv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "kill-leader"},
		Webhooks: []admissionv1.ValidatingWebhook{{
			Name:                    "kill-leader.example.com",
			ClientConfig:            admissionv1.WebhookClientConfig{URL: &url, CABundle: in.CA.Cert},
			AdmissionReviewVersions: []string{"v1"},
			SideEffects:             new(admissionv1.SideEffectClassNone),
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Create},
				Rule:       admissionv1.Rule{APIGroups: []string{addonsv1.GroupVersion.Group}, APIVersions: []string{"*"}, Resources: []string{"clusterresourcesets"}},
			}},
		}},
	}
	fixture.Must(t, in.Client.Create(t.Context(), webhook))
	time.Sleep(time.Second) // The API server gives no sign of when a webhook takes effect.

	ns.Create(deliverable("second", map[string]string{"token": "late"}))
	entries := fmt.Sprintf("{secretName: source, target: {namespace: default, name: %s}}", ns.Name)
	ns.SetVariables(in.probe.cluster, fixture.Variables{"workloadSecrets": "[" + entries + ", {secretName: second, target: {namespace: default, name: second}}]"})
	select {
	case <-killed:
	case <-time.After(2 * time.Minute):
		t.Fatal("the leader never asked for the set")
	}
	if payloads, sets := watchDelivery(t, ns, in.probe.cluster).payloads(); len(payloads) != 2 || len(sets) != 1 {
		t.Fatalf("the leader did not die between the two writes: %d payloads, %d sets", len(payloads), len(sets))
	}
	fixture.Must(t, in.Client.Delete(t.Context(), webhook))

	in.probe.wantDelivered(t, "second", "late")
	in.probe.wantPayloads(t, 2)

	// The new leader also repairs the objects that the old leader made.
	_, err := ns.Kubectl("", "annotate", "clusterresourcesets", "--all", "capivara.dev/delivers-")
	fixture.Must(t, err)
	fixture.Eventually(t, "each set says again what it delivers", func() error {
		_, sets := watchDelivery(t, ns, in.probe.cluster).payloads()
		for _, set := range sets {
			if set.Annotations["capivara.dev/delivers"] == "" {
				return fmt.Errorf("%s does not", set.Name)
			}
		}
		return nil
	})
	ns.SetVariables(in.probe.cluster, fixture.Variables{"workloadSecrets": "[" + entries + "]"})
	in.probe.wantPayloads(t, 1)
	fixture.Must(t, leader.Start(t.Context()))
}

// move takes a Cluster of its own to the shared management cluster.
func (in *installation) move(t *testing.T) {
	p := newProbe(t, in.Management, in.APIServer, probeClass)
	p.namePack(t)
	p.setPackVariable(t)
	source := p.ns
	machine := source.FirstMachine(p.cluster)
	source.UserData(p.cluster)
	fixture.Must(t, in.Boot(t.Context(), machine, p.workload))
	source.WaitCondition(machine, clusterv1.MachineUpToDateCondition, metav1.ConditionTrue)
	source.WaitCondition(p.cluster, clusterv1.ClusterControlPlaneInitializedCondition, metav1.ConditionTrue)
	p.wantControllersWork(t)
	before := source.MachineSpecs()

	// One payload has no source any more, so only the move can bring it along.
	deleted := deliverable("deleted", map[string]string{"token": "kept"})
	source.Create(deleted)
	entry := fmt.Sprintf("{secretName: source, target: {namespace: default, name: %s}}", source.Name)
	source.SetVariables(p.cluster, fixture.Variables{"workloadSecrets": "[" + entry + ", {secretName: deleted, target: {namespace: default}}]"})
	p.wantDelivered(t, "deleted", "kept")
	fixture.Must(t, source.Client.Delete(t.Context(), deleted))
	watchDelivery(t, source, p.cluster).waitReason("SourceMissing")

	target := fixture.Management(t)
	fixture.Clusterctl(t, "", "move", "--namespace", source.Name, "--kubeconfig", in.Kubeconfig, "--to-kubeconfig", target.Kubeconfig)
	if left, err := source.Kubectl("", "get", "clusters,clusterresourcesets,secrets", "-o", "name"); err != nil || left != "" {
		t.Errorf("the old management cluster keeps %q, %v", left, err)
	}

	// The pack is copied, because the classes of other namespaces may still use it.
	fixture.WaitPack(t, target.APIServer, probePack, v1alpha1.InUseCondition, v1alpha1.UsedReason, source.Name)
	fixture.WaitPack(t, in.APIServer, probePack, v1alpha1.InUseCondition, v1alpha1.UsedReason, "Used by ClusterClass "+in.probe.ns.Name)

	// Status does not move, so the provider reports again.
	p.ns = source.In(target)
	p.ns.ProvisionAt(p.cluster, p.workload)
	fixture.Must(t, target.Boot(t.Context(), machine, p.workload))
	p.cluster = p.ns.WaitReconciled(p.cluster.Name)
	watchDelivery(t, p.ns, p.cluster).waitReason("SourceMissing")
	p.wantPayloads(t, 2)
	p.ns.SetVariables(p.cluster, fixture.Variables{"workloadSecrets": "[" + entry + "]"})
	p.wantControllersWork(t)
	p.wantPayloads(t, 1)

	fixture.Must(t, p.ns.Unchanged(before)())
	moved := &clusterv1.Machine{ObjectMeta: metav1.ObjectMeta{Namespace: machine.Namespace, Name: machine.Name}}
	p.ns.WaitCondition(moved, clusterv1.MachineUpToDateCondition, metav1.ConditionTrue)
	p.ns.Update(p.cluster, func() { p.cluster.Spec.Paused = new(true) })
}
