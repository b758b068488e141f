package argocd

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/controllers/percluster"
)

// These names are in users' alert rules and ApplicationSets. Change one only together with a migration.
func TestTheConditionAndTheSecretKeepTheirNames(t *testing.T) {
	r := &reconciler{namespace: "argocd", ownNamespace: "own"}
	cluster := client.ObjectKey{Namespace: "team", Name: "prod"}
	got := []string{
		Condition, r.secretKey(cluster).String(), namespaceLabel, nameLabel, pausedLabel, uidAnnotation, labelKeysAnnotation, annotationKeysAnnotation,
		namespaceUIDAnnotation, markerKey(cluster).String(), MarkerLabel, r.leaseKey("prod.test:443/").String(),
	}
	for _, r := range []percluster.Reason{
		reasonRegistered, reasonWaitingForSecret, reasonNotConfigured, reasonKubeconfigRefused, reasonManagementCluster, reasonServerConflict, reasonNameConflict,
	} {
		got = append(got, fmt.Sprintf("%s=%s", r.Name, r.Status))
	}
	want := strings.Fields(`ArgoCDRegistered argocd/capivara.team.prod
		capivara.dev/cluster-namespace capivara.dev/cluster-name capivara.dev/cluster-paused
		capivara.dev/cluster-uid capivara.dev/label-keys capivara.dev/annotation-keys
		capivara.dev/cluster-namespace-uid team/prod-capivara-argocd capivara.dev/argocd-marker own/capivara-argocd-234040359a648684cf85318ca829d69f
		Registered=True WaitingForSecret=False NotConfigured=False KubeconfigRefused=False ManagementCluster=False ServerConflict=False NameConflict=False`)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestANameLeadsBackToItsOwnCluster(t *testing.T) {
	for _, cluster := range []client.ObjectKey{{Namespace: "a-b", Name: "c"}, {Namespace: "a", Name: "b-c"}, {Namespace: "a", Name: "b.c"}} {
		if got, ok := clusterNamed(argoCDName(cluster)); !ok || got != cluster {
			t.Errorf("%s leads to %s", cluster, got)
		}
	}
}

func TestTheCacheKeepsNoCredential(t *testing.T) {
	for secretType, want := range map[string]string{clusterType: "prod.test:443/", "repository": ""} {
		secret := &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{
				Labels: map[string]string{typeLabel: secretType}, Annotations: map[string]string{corev1.LastAppliedConfigAnnotation: "s3cret"},
			},
			Data: map[string][]byte{serverKey: []byte("https://prod.test"), configKey: []byte("s3cret"), "password": []byte("s3cret")},
		}
		trimSecret(secret)
		trimSecret(secret)
		metadata, err := json.Marshal(secret.ObjectMeta)
		must(t, err)
		if held := fmt.Sprintf("%s %s", metadata, secret.Data); strings.Contains(held, "s3cret") || serverOf(secret) != want {
			t.Errorf("of a %s, the cache holds %s", secretType, held)
		}
	}
}
