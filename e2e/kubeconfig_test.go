package e2e

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/testutil/fixture"
)

type metadataKeys = map[string]string

// kubeconfigHas checks all the Secret's labels, apart from Cluster API's one, and all its annotations.
func (w clusterCondition) kubeconfigHas(labels, annotations metadataKeys) func() error {
	return func() error {
		secret := w.kubeconfig()
		want := metadataKeys{clusterv1.ClusterNameLabel: w.cluster.Name}
		maps.Copy(want, labels)
		return errors.Join(sameAs(want, secret.Labels), sameAs(annotations, secret.Annotations))
	}
}

func (w clusterCondition) kubeconfig() *corev1.Secret {
	w.t.Helper()
	secret := &corev1.Secret{}
	w.ns.Get(w.cluster.Name+"-kubeconfig", secret)
	return secret
}

// otherProvidersSecret is a Secret of the Cluster test, as providers other than kubeadm's make it.
func otherProvidersSecret(name string) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: metadataKeys{clusterv1.ClusterNameLabel: "test"}},
		Type:       corev1.SecretTypeOpaque,
		StringData: map[string]string{"value": "not a kubeconfig"},
	}
}

func TestKubeconfigMetadataThroughTheLifeOfTheSecret(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "kubeconfig,workloadSecrets"})
	cluster := ns.CreateCluster(fixture.Cluster{Variables: fixture.Variables{"kubeconfig": `
metadata: {labels: {team: payments}, annotations: {example.com/note: "a: b # ç"}}
fromCluster: {labels: ["*"], annotations: [example.com/*, kubectl.*]}`}})
	w := watchKubeconfig(t, ns, cluster)

	w.waitReason("WaitingForSecret")
	if err := ns.Client.Get(t.Context(), ns.Key("test-kubeconfig"), &corev1.Secret{}); !apierrors.IsNotFound(err) {
		t.Fatalf("before there is a control plane, reading the Secret gave %v", err)
	}
	ns.Provision(cluster)
	labels, annotations := metadataKeys{"team": "payments"}, metadataKeys{"example.com/note": "a: b # ç"}
	fixture.Eventually(t, "the keys are set, without Cluster API's", w.kubeconfigHas(labels, annotations))
	w.waitReason("Applied")
	w.waitEvent(corev1.EventTypeNormal, "KubeconfigMetadataUpdated", "test-kubeconfig")

	ns.Update(cluster, func() {
		maps.Copy(cluster.Labels, metadataKeys{"env": "prod", "team": "loses", "capivara.dev/deliver": "true", "clusterctl.cluster.x-k8s.io": ""})
		cluster.Annotations = metadataKeys{"example.com/owner": "ana", "example.org/other": "x", corev1.LastAppliedConfigAnnotation: "{}"}
	})
	labels["env"], annotations["example.com/owner"] = "prod", "ana"
	fixture.Eventually(t, "the Cluster's own keys follow", w.kubeconfigHas(labels, annotations))

	first := w.kubeconfig()
	fixture.Must(t, ns.Client.Delete(t.Context(), first))
	// The control plane does not watch its Secret, and with no workload cluster it retries ever more slowly.
	controlPlane := ns.KubeadmControlPlane(cluster)
	fixture.Eventually(t, "the control plane makes the Secret again", func() error {
		ns.Update(controlPlane, func() {
			metav1.SetMetaDataAnnotation(&controlPlane.ObjectMeta, "example.com/wake", time.Now().Format(time.RFC3339))
		})
		return ns.Client.Get(t.Context(), ns.Key(first.Name), &corev1.Secret{})
	})
	fixture.Eventually(t, "the new Secret has the keys", w.kubeconfigHas(labels, annotations))
	secret := w.kubeconfig()
	if secret.UID == first.UID || len(secret.Data["value"]) == 0 {
		t.Fatalf("the Secret was not created again by the control plane: %+v", secret.ObjectMeta)
	}

	ns.Update(secret, func() {
		secret.Labels["team"], secret.Labels["theirs"], secret.Annotations["theirs"] = "edited", "1", "2"
		delete(secret.Annotations, "example.com/note")
	})
	before := secret.DeepCopy()
	labels["theirs"], annotations["theirs"] = "1", "2"
	fixture.Eventually(t, "edits are repaired and other keys stay", w.kubeconfigHas(labels, annotations))

	w.pause(true)
	w.set("kubeconfig", `{metadata: {labels: {team: search}}}`)
	fixture.Consistently(t, 2*time.Second, "a paused Cluster's Secret is left alone", w.kubeconfigHas(labels, annotations))
	w.pause(false)
	fixture.Eventually(t, "dropped keys go", w.kubeconfigHas(metadataKeys{"team": "search", "theirs": "1"}, metadataKeys{"theirs": "2"}))

	w.waitReason("Applied")
	version := w.kubeconfig().ResourceVersion
	ns.Update(cluster, func() { cluster.Labels["unselected"] = "x" })
	fixture.Consistently(t, 2*time.Second, "nothing is written while nothing changes", func() error { return sameAs(version, w.kubeconfig().ResourceVersion) })

	w.set("kubeconfig", "")
	fixture.Eventually(t, "exactly our keys go", w.kubeconfigHas(metadataKeys{"theirs": "1"}, metadataKeys{"theirs": "2"}))
	w.waitReason("")
	watchDelivery(t, ns, cluster).waitReason("")
	after := w.kubeconfig()
	fixture.Must(t, errors.Join(sameAs(before.Data, after.Data), sameAs(before.OwnerReferences, after.OwnerReferences), sameAs(nil, after.Finalizers)))
	if slices.ContainsFunc(after.ManagedFields, func(e metav1.ManagedFieldsEntry) bool { return e.Manager == "capivara" }) {
		t.Errorf("the Secret still has our field manager: %+v", after.ManagedFields)
	}
	if slices.ContainsFunc(cluster.Finalizers, func(f string) bool { return strings.Contains(f, "capivara") }) {
		t.Errorf("the Cluster has the finalizers %q", cluster.Finalizers)
	}
}

func TestKubeconfigMetadataFollowsTheClassUnderAnyProviderAndPrefix(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	class := ns.CreateClass(fixture.Class{Variables: "kubeconfig", Settings: map[string]string{
		"variablePrefix": "acme", "values.kubeconfig": "{metadata: {labels: {fleet: blue}}}",
	}})
	setting := func(key, value string) {
		ns.Update(class, func() { class.Spec.Patches[0].External.Settings[key] = value })
	}
	secret, lookAlike := otherProvidersSecret("test-kubeconfig"), otherProvidersSecret("test-user-kubeconfig")
	secret.Labels["fleet"] = "theirs"
	ns.Create(secret, lookAlike)
	w := watchKubeconfig(t, ns, ns.CreateCluster(fixture.Cluster{}))
	fixture.Eventually(t, "the class's value wins over another's", w.kubeconfigHas(metadataKeys{"fleet": "blue"}, nil))

	setting("values.kubeconfig", "{metadata: {labels: {fleet: green}}}")
	fixture.Eventually(t, "an edit of the class arrives", w.kubeconfigHas(metadataKeys{"fleet": "green"}, nil))

	w.set("acmeKubeconfig", "{}")
	fixture.Eventually(t, "an empty value opts out", w.kubeconfigHas(nil, nil))
	w.waitReason("")

	ns.Update(w.cluster, func() { maps.Copy(w.cluster.Labels, metadataKeys{"example.com/a": "1", "example.com/b": "2"}) })
	w.set("acmeKubeconfig", "{metadata: {labels: {own: x}}, fromCluster: {labels: [example.com/*]}}")
	fixture.Eventually(t, "its own value replaces the class's", w.kubeconfigHas(metadataKeys{"own": "x", "example.com/a": "1", "example.com/b": "2"}, nil))

	setting("kubeconfigMetadataKeys", "fleet,own,example.com/a")
	fixture.Eventually(t, "a wildcard selects only allowed keys", w.kubeconfigHas(metadataKeys{"own": "x", "example.com/a": "1"}, nil))
	setting("kubeconfigMetadataKeys", "fleet,example.com/a")
	w.waitReason("InvalidVariable", "acmeKubeconfig", "kubeconfigMetadataKeys")
	fixture.Eventually(t, "only the forbidden key goes", w.kubeconfigHas(metadataKeys{"example.com/a": "1"}, nil))

	untouched := &corev1.Secret{}
	ns.Get(lookAlike.Name, untouched)
	fixture.Must(t, sameAs(lookAlike.ResourceVersion, untouched.ResourceVersion))
}

func TestKubeconfigKeySetBeforeIsSharedUntilRemovedOnce(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "kubeconfig"})
	secret := otherProvidersSecret("test-kubeconfig")
	both := metadataKeys{"shared": "1", "handed-over": "2"}
	secret.Annotations = both
	ns.Create(secret)
	w := watchKubeconfig(t, ns, ns.CreateCluster(fixture.Cluster{Variables: fixture.Variables{
		"kubeconfig": `{metadata: {annotations: {shared: "1", handed-over: "2"}}}`,
	}}))
	w.waitReason("Applied")

	_, err := ns.Kubectl("", "annotate", "secret", secret.Name, "handed-over-")
	fixture.Must(t, err)
	fixture.Eventually(t, "the key is back", w.kubeconfigHas(nil, both))
	w.set("kubeconfig", "")
	fixture.Eventually(t, "only the other writer's key stays", w.kubeconfigHas(nil, metadataKeys{"shared": "1"}))
}

func TestKubeconfigOpenToAllNamespacesIsWarnedOf(t *testing.T) {
	t.Parallel()
	const reflector = "reflector.v1.k8s.emberstack.com/reflection-allowed"
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "kubeconfig"})
	secret := otherProvidersSecret("test-kubeconfig")
	ns.Create(secret)
	w := watchKubeconfig(t, ns, ns.CreateCluster(fixture.Cluster{Variables: fixture.Variables{
		"kubeconfig": `{metadata: {annotations: {` + reflector + `: "true"}}}`,
	}}))
	w.waitReason("OpenToAllNamespaces", reflector+"-namespaces")
	w.waitEvent(corev1.EventTypeWarning, "OpenToAllNamespaces", "every namespace")

	// Reflector reads the Secret, whoever wrote the annotation.
	ns.Update(secret, func() { secret.Annotations[reflector+"-namespaces"] = "flux-system" })
	w.waitReason("Applied")
}

func TestValueAdmittedBeforeItsClassIsCheckedByTheControllers(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	cluster := fixture.Cluster{Variables: fixture.Variables{
		"kubeconfig":      `{metadata: {labels: {capivara.dev/deliver: "true"}}}`,
		"workloadSecrets": `[{secretName: test-kubeconfig, target: {name: Not_A_Name}}]`,
	}}.Object()
	ns.Create(otherProvidersSecret("test-kubeconfig"), cluster)
	ns.CreateClass(fixture.Class{Variables: "kubeconfig,workloadSecrets"})

	w := watchKubeconfig(t, ns, cluster)
	w.waitReason("InvalidVariable", "kubeconfig", "capivara.dev/deliver")
	fixture.Must(t, w.kubeconfigHas(nil, nil)())
	watchDelivery(t, ns, cluster).waitReason("InvalidVariable", "workloadSecrets", "target.name")
	w.waitPayloads(0)
}

func TestRefusedWritesAreReportedAndClear(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "kubeconfig,workloadSecrets"})
	full, source := otherProvidersSecret("test-kubeconfig"), deliverable("source", map[string]string{"a": "1"})
	full.Annotations = metadataKeys{"a": strings.Repeat("x", 256<<10-1)}
	ns.Create(full, source)
	cluster := ns.CreateCluster(fixture.Cluster{Variables: fixture.Variables{
		"kubeconfig": `{metadata: {annotations: {one: too-many}}}`, "workloadSecrets": `[{secretName: source}]`,
	}})

	w := watchKubeconfig(t, ns, cluster)
	w.waitReason("WriteFailed", "Secret test-kubeconfig", "Too long")
	ns.Update(full, func() { full.Annotations = nil })
	w.waitReason("Applied")

	w = watchDelivery(t, ns, cluster)
	w.waitPayloads(1)
	payloads, _ := w.payloads()
	ns.Update(&payloads[0], func() { payloads[0].Immutable = new(true) })
	ns.Update(source, func() { source.Data["a"] = []byte("2") })
	w.waitReason("WriteFailed", payloads[0].Name, "immutable")
	fixture.Must(t, ns.Client.Delete(t.Context(), &payloads[0]))
	w.waitReason("WaitingForControlPlane")
}
