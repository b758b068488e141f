package delivery

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"

	"capivara.dev/capivara/internal/controllers/percluster"
)

// The tests of this file pin what earlier releases have left in users' clusters and alert rules.
// Change an expectation only together with a migration.

func TestStoredObjectsKeepTheirFormat(t *testing.T) {
	const manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a} # as typed\n"
	env := newEnvironment(t, `[{secretName: source, target: {namespace: apps, name: copy}}, {secretName: manifests, format: Manifests}]`)
	env.createSource("manifests", "m.yaml", manifest)
	env.run(noLimit)

	want := state{map[string]corev1.Secret{}, map[string]addonsv1.ClusterResourceSet{}, "Delivered"}
	for _, p := range []struct{ name, delivers, strategy, key, content string }{
		{
			"prod-capivara-8ebd0dcb19a95ebc", "Secret apps/copy", "Reconcile", "secret.json",
			`{"apiVersion":"v1","kind":"Secret","metadata":{"namespace":"apps","name":"copy"},"type":"Opaque","data":{"a":"","b":"/w=="}}`,
		},
		{"prod-capivara-8fa362e24611ae88", "Namespace apps", "ApplyOnce", "namespace.json", `{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"apps"}}`},
		{"prod-capivara-d5df9376a0db3798", "manifests of manifests", "Reconcile", "m.yaml", manifest},
	} {
		meta := metav1.ObjectMeta{
			Namespace: "ns", Name: p.name,
			Labels:          map[string]string{"capivara.dev/cluster": "prod"},
			Annotations:     map[string]string{"capivara.dev/delivers": p.delivers},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "cluster.x-k8s.io/v1beta2", Kind: "Cluster", Name: "prod", UID: "uid"}},
		}
		want.Payloads[p.name] = corev1.Secret{ObjectMeta: meta, Type: "addons.cluster.x-k8s.io/resource-set", Data: map[string][]byte{p.key: []byte(p.content)}}
		want.Sets[p.name] = addonsv1.ClusterResourceSet{ObjectMeta: meta, Spec: addonsv1.ClusterResourceSetSpec{
			ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{"cluster.x-k8s.io/cluster-name": "prod", "topology.cluster.x-k8s.io/owned": ""}},
			Resources:       []addonsv1.ResourceRef{{Kind: "Secret", Name: p.name}},
			Strategy:        p.strategy,
		}}
	}
	// The first release wrote these objects, and the payloads of entries have gained their origin since.
	for name, source := range map[string]string{"prod-capivara-8ebd0dcb19a95ebc": "source", "prod-capivara-d5df9376a0db3798": "manifests"} {
		payload := want.Payloads[name]
		payload.Annotations = map[string]string{
			"capivara.dev/delivers": payload.Annotations["capivara.dev/delivers"],
			"capivara.dev/source":   source, "capivara.dev/selection": "keys=*", "capivara.dev/cluster-refs": "prod-abcde,prod-fghij",
		}
		want.Payloads[name] = payload
	}
	if diff := cmp.Diff(want, env.state()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	asFirstRelease(env)
	if writes := env.run(noLimit); writes != 2 {
		t.Errorf("an upgrade made %d writes, and should only annotate the two payloads", writes)
	}
	if diff := cmp.Diff(want, env.state()); diff != "" {
		t.Errorf("after an upgrade (-want +got):\n%s", diff)
	}
}

func TestTheConditionKeepsItsNames(t *testing.T) {
	if Condition != "WorkloadSecretsDelivered" {
		t.Errorf("the condition is %s", Condition)
	}
	for want, r := range map[string]percluster.Reason{
		"Delivered=True": reasonDelivered, "WaitingForClass=Unknown": percluster.WaitingForClass,
		"WaitingForControlPlane=False": reasonWaitingForControlPlane, "Applying=False": reasonApplying,
		"InvalidVariable=False": percluster.InvalidVariable, "WriteFailed=False": percluster.WriteFailed,
		"SourceNotAllowed=False": reasonSourceNotAllowed, "SourceMissing=False": reasonSourceMissing,
		"LabelMissing=False": reasonLabelMissing, "KeyMissing=False": reasonKeyMissing, "Unparsable=False": reasonUnparsable,
		"CloudUnusable=False": reasonCloudUnusable, "TooLarge=False": reasonTooLarge, "DuplicateTarget=False": reasonDuplicateTarget,
		"NameConflict=False": reasonNameConflict, "ApplyFailed=False": reasonApplyFailed,
	} {
		if got := fmt.Sprintf("%s=%s", r.Name, r.Status); got != want {
			t.Errorf("%s became %s", want, got)
		}
	}
}
