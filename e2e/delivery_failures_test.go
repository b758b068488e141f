package e2e

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
)

func TestEachDeliveryFailureIsReportedAndClears(t *testing.T) {
	t.Parallel()
	const canary = "canary-of-the-source"
	ns := fixture.NewNamespace(t)
	class := ns.CreateClass(fixture.Class{Variables: "workloadSecrets"})
	workload := fixture.Workload(t)
	healthy := deliverable("healthy", map[string]string{"a": "1"})
	manifest := "apiVersion: v1\nkind: Secret\nmetadata: {namespace: default, name: " + ns.Name + "}\nstringData: {a: " + canary + "}\n"
	manifests := deliverable("manifests", map[string]string{"m": manifest})
	ns.Create(healthy, manifests)
	w := watchDelivery(t, ns, ns.CreateCluster(fixture.Cluster{Variables: fixture.Variables{"workloadSecrets": strings.ReplaceAll(`
- {secretName: source, target: {namespace: NS}, keys: [token]}
- {secretName: healthy, target: {namespace: NS}}
- {secretName: manifests, format: Manifests}`, "NS", ns.Name)}}))

	w.waitReason("SourceMissing", "workloadSecrets[0]: Secret source does not exist")
	w.waitEvent(corev1.EventTypeWarning, "SourceMissing", "create it")
	source := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "source"}, StringData: map[string]string{"other": canary}}
	ns.Create(source)
	w.waitReason("LabelMissing", "capivara.dev/deliver=true")
	ns.Update(source, func() { source.Labels = healthy.Labels })
	w.waitReason("KeyMissing", "no key token", "other")
	good := map[string]string{"token": canary}
	ns.Update(source, func() { source.Data = secretData(good) })
	w.waitReason("WaitingForControlPlane")
	ns.ProvisionAt(w.cluster, workload)
	w.waitReason("Delivered")
	w.waitEvent(corev1.EventTypeNormal, "Delivered", "")

	ns.Update(source, func() { source.Data["token"] = []byte(strings.Repeat("x", 900_000)) })
	w.waitReason("TooLarge", "Secret source", "at most 1048576")
	ns.Update(manifests, func() { manifests.Data["m"] = []byte(manifest + "\t[") })
	w.waitReason("TooLarge", "workloadSecrets[0]", "workloadSecrets[2]")
	ns.Update(healthy, func() { healthy.Data["a"] = []byte("2") })
	waitCopy(t, ns.Name, "healthy", map[string]string{"a": "2"})
	waitCopy(t, ns.Name, "source", good)
	w.waitPayloads(4)
	ns.Update(source, func() { source.Data = secretData(good) })
	w.waitReason("Unparsable", "Secret manifests: key m")
	ns.Update(manifests, func() { manifests.Data["m"] = []byte(manifest) })
	w.waitReason("Delivered")

	ns.Update(class, func() { class.Spec.Patches[0].External.Settings["secretNames"] = "healthy,manifests" })
	w.waitReason("SourceNotAllowed", "workloadSecrets[0]", "secretNames")
	ns.Update(class, func() { delete(class.Spec.Patches[0].External.Settings, "secretNames") })
	w.waitReason("Delivered")

	// A Secret's type cannot change, so one of another type blocks the delivery.
	blocking := waitCopy(t, ns.Name, "source", good)
	fixture.Must(t, workload.Client.Delete(t.Context(), blocking))
	blocking = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: "source"}, Type: "example.com/other"}
	fixture.Must(t, workload.Client.Create(t.Context(), blocking))
	good["token"] += "-rotated"
	ns.Update(source, func() { source.Data = secretData(good) })
	w.waitReason("ApplyFailed", "Secret "+ns.Name+"/source", "another type")
	fixture.Must(t, workload.Client.Delete(t.Context(), blocking))
	w.waitReason("Delivered")
	waitCopy(t, ns.Name, "source", good)

	if named := `"Cluster":{"name":"test","namespace":"` + ns.Name + `"}`; !strings.Contains(ns.Capivara.Log(), named) {
		t.Errorf("no line of Capivara's log has %s", named)
	}
	for place, text := range map[string]string{"an Event": fmt.Sprint(w.events()), "Capivara's log": ns.Capivara.Log(), "Cluster API's log": ns.Core.Log()} {
		if strings.Contains(text, canary) {
			t.Errorf("%s holds a value of a source", place)
		}
	}
}

func TestObjectWithOurNameIsReportedNotTaken(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "workloadSecrets"})
	const name = "test-capivara-37231aae4a4d6f91"
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: map[string]string{"theirs": "a"}}
	set := &addonsv1.ClusterResourceSet{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: addonsv1.ClusterResourceSetSpec{
		ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{"theirs": "true"}},
		Resources:       []addonsv1.ResourceRef{{Kind: "Secret", Name: name}},
	}}
	ns.Create(deliverable("source", map[string]string{"a": "b"}), set)
	w := watchDelivery(t, ns, ns.CreateCluster(fixture.Cluster{Variables: fixture.Variables{"workloadSecrets": `[{secretName: source}]`}}))

	w.waitReason("NameConflict", "ClusterResourceSet "+name)
	w.waitPayloads(0)
	ns.Create(secret)
	fixture.Must(t, ns.Client.Delete(t.Context(), set))
	w.waitReason("NameConflict", "Secret "+name)
	current := &corev1.Secret{}
	ns.Get(name, current)
	fixture.Must(t, sameAs(secret.ResourceVersion, current.ResourceVersion))

	fixture.Must(t, ns.Client.Delete(t.Context(), secret))
	w.waitReason("WaitingForControlPlane")
	w.waitPayloads(1)
}

func TestTwoEntriesWithOneTargetAreRefused(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "workloadSecrets,openstack"})
	ns.Create(deliverable("a", map[string]string{"clouds.yaml": sharedClouds}))
	w := watchDelivery(t, ns, ns.CreateCluster(fixture.Cluster{Variables: fixture.Variables{"openstack": `{cloudConfig: {credentials: {secretName: a}}}`}}))

	w.set("workloadSecrets", `[{secretName: a, target: {name: cloud-config}}]`)
	w.waitReason("DuplicateTarget", "workloadSecrets[0]: cannot deliver kube-system/cloud-config", "cloudConfig has the same target")
	waitFailure(t, ns, w.cluster, clusterv1.ClusterTopologyReconciledCondition, "has the same target")
	w.set("workloadSecrets", `[{secretName: a}]`)
	w.waitReason("WaitingForControlPlane")
}

func TestDeletedClusterLeavesNoDeliveryBehind(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.RequireGarbageCollector()
	ns.CreateClass(fixture.Class{Variables: "workloadSecrets"})
	source := deliverable("source", map[string]string{"a": "b"})
	ns.Create(source)
	w := createDeliveringCluster(t, ns, "test", `[{secretName: source, target: {namespace: NS}}]`)
	w.waitReason("Delivered")
	w.waitPayloads(2)

	fixture.Must(t, ns.Client.Delete(t.Context(), w.cluster))
	w.waitPayloads(0)
	fixture.Eventually(t, "the binding is gone too", func() error {
		var bindings addonsv1.ClusterResourceSetBindingList
		fixture.Must(t, ns.Client.List(t.Context(), &bindings, client.InNamespace(ns.Name)))
		return sameAs(0, len(bindings.Items))
	})
	fixture.Must(t, ns.Client.Get(t.Context(), ns.Key(source.Name), source))
}
