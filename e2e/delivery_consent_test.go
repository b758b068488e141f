package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
)

// createWaitingCluster is like createDeliveringCluster, but the Cluster is not provisioned, so nothing is applied yet.
func createWaitingCluster(t *testing.T, ns *fixture.Namespace, entries string) clusterCondition {
	t.Helper()
	variables := fixture.Variables{"workloadSecrets": strings.ReplaceAll(entries, "NS", ns.Name)}
	return watchDelivery(t, ns, ns.CreateCluster(fixture.Cluster{Variables: variables}))
}

func wantNoCopy(t *testing.T, namespace, name string) {
	t.Helper()
	fixture.Consistently(t, time.Second, "the workload cluster has no "+name, func() error {
		if err := fixture.Workload(t).Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &corev1.Secret{}); !apierrors.IsNotFound(err) {
			return fmt.Errorf("reading it gave %v", err) //nolint:errorlint // err may be nil.
		}
		return nil
	})
}

func TestRemovingTheLabelStopsDeliveryAndLeavesTheCopy(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "workloadSecrets"})
	data := map[string]string{"token": "t"}
	source, other := deliverable("source", data), deliverable("other", data)
	ns.Create(source, other)
	w := createWaitingCluster(t, ns, `[{secretName: source, target: {namespace: NS}}, {secretName: other, target: {namespace: NS}}]`)
	w.waitReason("WaitingForControlPlane")

	ns.Update(source, func() { source.Labels = nil })
	w.waitReason("LabelMissing")
	ns.ProvisionAt(w.cluster, fixture.Workload(t))
	waitCopy(t, ns.Name, "other", data)
	wantNoCopy(t, ns.Name, "source")

	ns.Update(source, func() { source.Labels = other.Labels })
	w.waitReason("Delivered")
	w.waitPayloads(3)
	ns.Update(source, func() { source.Labels = nil })
	w.waitPayloads(2)
	w.waitEvent(corev1.EventTypeNormal, "DeliveryStopped", "Secret "+ns.Name+"/source")
	waitCopy(t, ns.Name, "source", data)
}

func TestNarrowingSecretNamesStopsDeliveryAndNotDeletion(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	class := ns.CreateClass(fixture.Class{Variables: "workloadSecrets,ntp"})
	ns.Create(deliverable("source", map[string]string{"token": "t"}))
	w := createWaitingCluster(t, ns, `[{secretName: source, target: {name: NS}}]`)
	w.set("ntp", "{servers: [time.example.com]}")
	w.waitPayloads(1)

	ns.Update(class, func() { class.Spec.Patches[0].External.Settings["secretNames"] = "other" })
	w.waitReason("SourceNotAllowed")
	w.waitPayloads(0)

	fixture.Must(t, ns.Client.Delete(t.Context(), w.cluster))
	waitClusterGone(t, ns, w.cluster.Name)
}

func waitClusterGone(t *testing.T, ns *fixture.Namespace, name string) {
	t.Helper()
	fixture.Eventually(t, "the Cluster is gone", func() error {
		cluster := &clusterv1.Cluster{}
		if err := ns.Client.Get(t.Context(), ns.Key(name), cluster); !apierrors.IsNotFound(err) {
			return fmt.Errorf("it has the finalizers %q and %+v: %w", cluster.Finalizers, cluster.Status.Conditions, err)
		}
		return nil
	})
}

func TestKeptPayloadDoesNotPassToAnotherSourceOrKeyList(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "workloadSecrets"})
	source := deliverable("source", map[string]string{"public": "a", "private": "b"})
	ns.Create(source)
	w := createWaitingCluster(t, ns, `
- {secretName: source, target: {name: NS-same}}
- {secretName: source, target: {name: NS-source}}
- {secretName: source, target: {name: NS-keys}}`)
	w.waitPayloads(3)
	fixture.Must(t, ns.Client.Delete(t.Context(), source))
	w.waitReason("SourceMissing")

	w.set("workloadSecrets", strings.ReplaceAll(`
- {secretName: source, target: {name: NS-same}}
- {secretName: missing, target: {name: NS-source}}
- {secretName: source, target: {name: NS-keys}, keys: [public]}`, "NS", ns.Name))
	w.waitReason("SourceMissing", "Secret missing")
	ns.ProvisionAt(w.cluster, fixture.Workload(t))
	waitCopy(t, "kube-system", ns.Name+"-same", map[string]string{"public": "a", "private": "b"})
	wantNoCopy(t, "kube-system", ns.Name+"-source")
	wantNoCopy(t, "kube-system", ns.Name+"-keys")
	w.waitPayloads(1)
}

func TestKeptPayloadDoesNotPassToANewClusterOfTheSameName(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.RequireGarbageCollector()
	ns.CreateClass(fixture.Class{Variables: "workloadSecrets"})
	source := deliverable("source", map[string]string{"token": "t"})
	ns.Create(source)
	const entries = `[{secretName: source, target: {name: NS}}]`
	w := createWaitingCluster(t, ns, entries)
	w.waitReason("WaitingForControlPlane")
	fixture.Must(t, ns.Client.Delete(t.Context(), source))
	w.waitReason("SourceMissing")

	// This leaves the payload and its set without an owner, as a restore does.
	_, err := ns.Kubectl("", "delete", "cluster", w.cluster.Name, "--cascade=orphan", "--wait=false")
	fixture.Must(t, err)
	waitClusterGone(t, ns, w.cluster.Name)
	w.waitPayloads(1)

	w = createWaitingCluster(t, ns, entries)
	w.waitReason("SourceMissing")
	if payloads, _ := w.payloads(); len(payloads) > 0 {
		t.Fatalf("the new Cluster has the payload %s", payloads[0].Name)
	}
	w.waitPayloads(0)
}

func TestKeptPayloadIsDeliveredToARestoredCluster(t *testing.T) {
	t.Parallel()
	ns, restored := fixture.NewNamespace(t), fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "workloadSecrets"})
	restored.CreateClass(fixture.Class{Variables: "workloadSecrets"})
	data := map[string]string{"token": "t"}
	ns.Create(deliverable("source", data))
	w := createWaitingCluster(t, ns, `[{secretName: source, target: {name: NS}}]`)
	w.waitReason("WaitingForControlPlane")
	w.waitPayloads(1)

	// Every object gets a new UID and loses its owners. The source is not in the backup.
	payloads, sets := w.payloads()
	cluster := ns.WaitReconciled(w.cluster.Name)
	for _, object := range []client.Object{&payloads[0], &sets[0], w.infrastructure(), ns.KubeadmControlPlane(cluster), cluster} {
		object.SetResourceVersion("")
		object.SetUID("")
		object.SetOwnerReferences(nil)
		object.SetManagedFields(nil)
		restored.Create(object)
	}
	watchDelivery(t, restored, cluster).waitReason("SourceMissing")
	restored.ProvisionAt(cluster, fixture.Workload(t))
	waitCopy(t, "kube-system", ns.Name, data)
}

func TestPayloadsOfTheFirstReleaseAreAdoptedAndNotDeliveredAgain(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "workloadSecrets"})
	deleted := deliverable("deleted", map[string]string{"a": "b"})
	ns.Create(deliverable("present", map[string]string{"a": "b"}), deleted)
	w := createDeliveringCluster(t, ns, "test", `[{secretName: present, target: {name: NS-1}}, {secretName: deleted, target: {name: NS-2}}]`)
	w.waitReason("Delivered")
	bindings := func() []addonsv1.ResourceSetBinding {
		binding := &addonsv1.ClusterResourceSetBinding{}
		ns.Get(w.cluster.Name, binding)
		return binding.Spec.Bindings
	}
	applied := bindings()
	// Cluster API does not notice a deleted copy, so one that comes back was delivered again.
	for _, name := range []string{ns.Name + "-1", ns.Name + "-2"} {
		fixture.Must(t, fixture.Workload(t).Client.Delete(t.Context(), waitCopy(t, "kube-system", name, nil)))
	}

	w.pause(true)
	payloads, _ := w.payloads()
	annotations := []map[string]string{payloads[0].Annotations, payloads[1].Annotations}
	for _, payload := range payloads {
		ns.Update(&payload, func() {
			payload.Annotations = map[string]string{"capivara.dev/delivers": payload.Annotations["capivara.dev/delivers"]}
		})
	}
	fixture.Must(t, ns.Client.Delete(t.Context(), deleted))
	w.pause(false)

	w.waitReason("SourceMissing")
	w.waitPayloads(2)
	now, _ := w.payloads()
	for i := range now {
		fixture.Must(t, sameAs(payloads[i].UID, now[i].UID))
		fixture.Must(t, sameAs(annotations[i], now[i].Annotations))
	}
	wantNoCopy(t, "kube-system", ns.Name+"-1")
	wantNoCopy(t, "kube-system", ns.Name+"-2")
	fixture.Must(t, sameAs(applied, bindings()))
}

func TestTwoManifestsEntriesWithOneObjectConflict(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "workloadSecrets"})
	manifest := func(name, value string) map[string]string {
		return map[string]string{"m": "apiVersion: v1\nkind: Secret\nmetadata: {namespace: default, name: " + name + "}\nstringData: {a: " + value + "}\n"}
	}
	second := deliverable("second", manifest(ns.Name, "second"))
	ns.Create(deliverable("first", manifest(ns.Name, "first")), second)
	w := createDeliveringCluster(t, ns, "test", `[{secretName: first, format: Manifests}, {secretName: second, format: Manifests}]`)
	waitCopy(t, "default", ns.Name, nil)
	if payloads, _ := w.payloads(); len(payloads) != 1 {
		t.Fatalf("%d payloads write the object", len(payloads))
	}
	w.waitReason("DuplicateTarget", "workloadSecrets[1]: Secret second: manifest 1 of key m", "workloadSecrets[0]")
	waitCopy(t, "default", ns.Name, map[string]string{"a": "first"})

	ns.Update(second, func() { second.Data = secretData(manifest(ns.Name+"-2", "second")) })
	w.waitReason("Delivered")
}
