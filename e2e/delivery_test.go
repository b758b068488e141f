package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
)

// createDeliveringCluster creates a Cluster with these workloadSecrets, in which NS stands for the test's
// namespace, and connects it to the workload cluster.
func createDeliveringCluster(t *testing.T, ns *fixture.Namespace, name, entries string) clusterCondition {
	t.Helper()
	cluster := fixture.Cluster{Name: name, Variables: fixture.Variables{"workloadSecrets": strings.ReplaceAll(entries, "NS", ns.Name)}}.Object()
	ns.Create(cluster)
	ns.ProvisionAt(cluster, fixture.Workload(t))
	return watchDelivery(t, ns, cluster)
}

func TestSourceWithAnotherOwnerIsDeliveredAndRotated(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "workloadSecrets"})
	operator := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "operator"}}
	ns.Create(operator)
	data := map[string]string{"token": "first", "binary": "\x00\xff\xfe\n", "empty": ""}
	source := deliverable("source", data)
	source.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: operator.Name, UID: operator.UID, Controller: new(true)}}
	ns.Create(source)
	unwritten := func() {
		t.Helper()
		current := &corev1.Secret{}
		ns.Get(source.Name, current)
		fixture.Must(t, sameAs(source.ResourceVersion, current.ResourceVersion))
	}

	// The longest name that a Cluster can have.
	w := createDeliveringCluster(t, ns, strings.Repeat("long.", 12)+"est", `[{secretName: source, target: {namespace: NS}}]`)
	w.waitReason("Delivered")
	waitCopy(t, ns.Name, "source", data)
	unwritten()

	data = map[string]string{"token": "second"}
	ns.Update(source, func() { source.Data = secretData(data) })
	waitCopy(t, ns.Name, "source", data)
	unwritten()

	w.pause(true)
	ns.Update(source, func() { source.Data["token"] = []byte("third") })
	before, _ := w.payloads()
	fixture.Consistently(t, 2*time.Second, "a paused Cluster's payloads stay", func() error {
		now, _ := w.payloads()
		return sameAs(before, now)
	})
	w.pause(false)
	data["token"] = "third"
	waitCopy(t, ns.Name, "source", data)

	w.set("workloadSecrets", "")
	w.waitPayloads(0)
	w.waitReason("")
	w.waitEvent(corev1.EventTypeNormal, "DeliveryStopped", "Secret "+ns.Name+"/source. The copy in the workload cluster stays")
	copied := waitCopy(t, ns.Name, "source", data)

	// The binding must have forgotten the entry, or the same content would count as applied.
	fixture.Must(t, fixture.Workload(t).Client.Delete(t.Context(), copied))
	w.set("workloadSecrets", `[{secretName: source, target: {namespace: `+ns.Name+`}}]`)
	waitCopy(t, ns.Name, "source", data)
	unwritten()
}

func TestDeliveryKeepsTypesNamespacesAndManifests(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "workloadSecrets"})
	workload := fixture.Workload(t).Client
	existing := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: ns.Name, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}, Annotations: map[string]string{"a": "b"},
	}}
	fixture.Must(t, workload.Create(t.Context(), existing))
	pair := deliverable("pair", map[string]string{"tls.crt": "certificate", "tls.key": "key"})
	pair.Type = corev1.SecretTypeTLS
	manifests := deliverable("manifests", map[string]string{
		"a.yaml": "---\n# A comment.\napiVersion: v1\nkind: Secret\nmetadata: {namespace: " + ns.Name + ", name: from-yaml}\nstringData: {a: b}\n",
		"b.json": `[{"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "` + ns.Name + `", "name": "from-json"}}]`,
		"empty":  "",
		"_raw":   `{"data": {"as": "Vault Secrets Operator adds it"}}`,
	})
	manifests.Type = addonsv1.ClusterResourceSetSecretType
	ns.Create(pair, manifests)

	w := createDeliveringCluster(t, ns, "test", `
- {secretName: pair, target: {namespace: NS, name: whole}}
- {secretName: pair, target: {namespace: NS, name: public}, keys: [tls.crt]}
- {secretName: manifests, format: Manifests}`)
	w.waitReason("Delivered")
	fixture.Must(t, errors.Join(
		sameAs(corev1.SecretTypeTLS, waitCopy(t, ns.Name, "whole", map[string]string{"tls.crt": "certificate", "tls.key": "key"}).Type),
		sameAs(corev1.SecretTypeOpaque, waitCopy(t, ns.Name, "public", map[string]string{"tls.crt": "certificate"}).Type),
	))
	waitCopy(t, ns.Name, "from-yaml", map[string]string{"a": "b"})
	waitCopy(t, ns.Name, "from-json", nil)
	now := &corev1.Namespace{}
	fixture.Must(t, workload.Get(t.Context(), client.ObjectKeyFromObject(existing), now))
	fixture.Must(t, sameAs(existing.ResourceVersion, now.ResourceVersion))

	// The documented way to have a deleted copy applied again.
	fixture.Must(t, workload.Delete(t.Context(), waitCopy(t, ns.Name, "whole", nil)))
	_, sets := w.payloads()
	for _, set := range sets {
		if strings.HasSuffix(set.Annotations["capivara.dev/delivers"], "/whole") {
			fixture.Must(t, ns.Client.Delete(t.Context(), &set))
		}
	}
	waitCopy(t, ns.Name, "whole", nil)
	w.waitReason("Delivered")
}

func TestDeliveryPicksUpItsObjectsAfterARestore(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "workloadSecrets"})
	source := deliverable("source", map[string]string{"token": "first"})
	ns.Create(source)
	w := createDeliveringCluster(t, ns, "test", `[{secretName: source, target: {name: NS}}]`)
	w.waitReason("Delivered")

	// A backup brings the objects back with new UIDs, and without owners or field managers.
	w.pause(true)
	payloads, sets := w.payloads()
	saved := []client.Object{&sets[0], &payloads[0]}
	for _, object := range saved {
		fixture.Must(t, ns.Client.Delete(t.Context(), object))
	}
	w.waitPayloads(0)
	for _, object := range saved {
		object.SetResourceVersion("")
		object.SetUID("")
		object.SetOwnerReferences(nil)
		object.SetManagedFields(nil)
		ns.Create(object)
	}
	fixture.Must(t, ns.Client.Delete(t.Context(), source))
	w.pause(false)

	w.waitReason("SourceMissing")
	fixture.Eventually(t, "the restored objects belong to the Cluster", func() error {
		payloads, sets := w.payloads()
		if len(payloads) != 1 || len(sets) != 1 {
			return fmt.Errorf("there are %d payloads and %d sets", len(payloads), len(sets))
		}
		var errs []error
		for i, object := range []client.Object{&sets[0], &payloads[0]} {
			errs = append(errs, sameAs(saved[i].GetUID(), object.GetUID()),
				sameAs(true, strings.Contains(fmt.Sprint(object.GetOwnerReferences()), string(w.cluster.UID))))
		}
		return errors.Join(errs...)
	})
	ns.Create(deliverable("source", map[string]string{"token": "second"}))
	waitCopy(t, "kube-system", ns.Name, map[string]string{"token": "second"})
}

// The operators themselves do not run here. Their Secrets are made from the names and labels in the examples.
func TestVaultExampleDelivers(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	objects, err := stack.ReadFiles("../examples/vault/vault-static-secret.yaml", "../examples/vault/external-secret.yaml", "../examples/vault/cluster.yaml")
	fixture.Must(t, err)
	vault, external, cluster := objects[0].Object, objects[1].Object, objects[2]

	fromVault := &corev1.Secret{StringData: map[string]string{"token": "t", "_raw": `{"token": "t"}`}}
	fromVault.Name, _, _ = unstructured.NestedString(vault, "spec", "destination", "name")
	fromVault.Labels, _, _ = unstructured.NestedStringMap(vault, "spec", "destination", "labels")
	fromExternal := &corev1.Secret{}
	fromExternal.Name, _, _ = unstructured.NestedString(external, "spec", "target", "name")
	fromExternal.Labels, _, _ = unstructured.NestedStringMap(external, "spec", "target", "template", "metadata", "labels")
	fromExternal.StringData, _, _ = unstructured.NestedStringMap(external, "spec", "target", "template", "data")
	for key, template := range fromExternal.StringData {
		fromExternal.StringData[key] = strings.ReplaceAll(template, "{{ .key | b64enc }}", "aw==")
	}
	ns.Create(fromVault, fromExternal)

	class, _, _ := unstructured.NestedString(cluster.Object, "spec", "topology", "classRef", "name")
	ns.CreateClass(fixture.Class{Name: class, Variables: "workloadSecrets"})
	ns.ApplyObjects(cluster)
	w := watchDelivery(t, ns, ns.WaitReconciled(cluster.GetName()))
	ns.ProvisionAt(w.cluster, fixture.Workload(t))
	w.waitReason("Delivered")
	listing, err := ns.Kubectl("", "get", "clusterresourcesets", "-l", "capivara.dev/cluster=builds",
		"-o", `custom-columns=NAME:.metadata.name,DELIVERS:.metadata.annotations.capivara\.dev/delivers`)
	if err != nil || !strings.Contains(listing, "Secret builds/image-credentials") {
		t.Errorf("the guide's listing gave %q, %v", listing, err)
	}
	waitCopy(t, "builds", "image-credentials", map[string]string{"token": "t"})
	waitCopy(t, "kube-system", "backup-key", map[string]string{"key": "k"})
}
