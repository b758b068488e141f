package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/testhook"
)

const refusedByAdmissionPolicy = "only those who may patch RolloutPolicies"

// installAdmissionPolicy also makes the owner, who may do anything in the namespace. It takes the right to patch
// RolloutPolicies from the core manager, which is an administrator in other tests.
func (s *steeredFleet) installAdmissionPolicy(t *testing.T) {
	// The second manager would meet a conflict if the API server had added a default.
	for _, manager := range []string{"one", "another"} {
		_, err := s.Kubectl("", "apply", "--server-side", "--field-manager="+manager, "-k", "../config/admission")
		fixture.Must(t, err)
	}
	everything := []string{"*"}
	groups := []string{"", "apiextensions.k8s.io", "events.k8s.io", "cluster.x-k8s.io"}
	for _, prefix := range []string{"addons", "bootstrap", "controlplane", "infrastructure", "ipam", "runtime"} {
		groups = append(groups, prefix+".cluster.x-k8s.io")
	}
	s.Core.Env = append(s.Core.Env, "KUBECONFIG="+s.kubeconfigWithRules(t, "core", rbacv1.PolicyRule{APIGroups: groups, Resources: everything, Verbs: everything}))
	s.Core.Kill()
	fixture.Must(t, s.Core.Start(t.Context()))

	s.owner = s.kubeconfigWithRules(t, "owner")
	s.Create(&rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "owner"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: s.Name, Name: "owner"}},
	})
}

// asOwner runs kubectl. A controller's write between its read and its own write is no answer, so it then runs again.
func (s *steeredFleet) asOwner(t *testing.T, stdin, line string) (err error) {
	t.Helper()
	fixture.Eventually(t, "kubectl "+line+" meets no newer version", func() error {
		_, err = s.For(t).Kubectl(stdin, append(strings.Fields(line), "--kubeconfig="+s.owner)...)
		if err != nil && strings.Contains(err.Error(), "the object has been modified") {
			return err
		}
		return nil
	})
	return err
}

// firstManifest returns the first Cluster as its owner would keep it in a file.
func (s *steeredFleet) firstManifest(t *testing.T, annotations map[string]string) string {
	t.Helper()
	stored := &clusterv1.Cluster{}
	s.For(t).Get("first", stored)
	return testhook.JSON(&clusterv1.Cluster{
		TypeMeta:   metav1.TypeMeta{APIVersion: clusterv1.GroupVersion.String(), Kind: clusterv1.ClusterKind},
		ObjectMeta: metav1.ObjectMeta{Name: stored.Name, Labels: stored.Labels, Annotations: annotations},
		Spec:       stored.Spec,
	})
}

func (s *steeredFleet) editAsOwner(t *testing.T) {
	f := s.fleet(t)
	before := rolloutState(t, f, s.first)
	wanted := rolloutState(t, f, s.canary).Taking
	jump := rollout.Encode(&rollout.State{Class: before.Class, Revision: wanted})
	withJump := s.firstManifest(t, map[string]string{rollout.StateAnnotation: jump})
	copied := strings.Replace(withJump, `"name":"first"`, `"name":"copy"`, 1)
	admitted := s.firstManifest(t, map[string]string{v1alpha1.AdmitAnnotation: wanted})
	for _, refused := range []struct{ line, stdin string }{
		{"annotate --overwrite cluster first capivara.dev/rollout=" + jump, ""},
		{"annotate --overwrite cluster canary capivara.dev/rollout=" + rollout.Encode(before), ""},
		{"annotate cluster first capivara.dev/rollout-", ""},
		{"annotate cluster first capivara.dev/admit=", ""},
		{"annotate clusters.v1beta1.cluster.x-k8s.io first capivara.dev/admit=" + wanted, ""},
		{`patch cluster first --type=merge -p {"metadata":{"annotations":null}}`, ""},
		{"replace -f -", s.firstManifest(t, nil)},
		{"apply -f -", withJump},
		{"apply --server-side --force-conflicts -f -", withJump},
		{"apply --server-side -f -", admitted},
		{"create -f -", copied},
		{"apply --server-side -f -", strings.Replace(admitted, `"name":"first"`, `"name":"copy"`, 1)},
	} {
		if err := wantError(s.asOwner(t, refused.stdin, refused.line), refusedByAdmissionPolicy); err != nil {
			t.Errorf("kubectl %s: %v", refused.line, err)
		}
	}
	// An operator's copy is what a move or a restore creates.
	_, err := f.Kubectl(copied, "create", "--dry-run=server", "-f", "-")
	fixture.Must(t, err)
	forged := testhook.JSON(map[string]any{"apiVersion": v1alpha1.GroupVersion.String(), "kind": v1alpha1.SettingsRevisionKind, "metadata": map[string]string{"name": "own"}, "spec": struct{}{}})
	fixture.Must(t, wantError(s.asOwner(t, forged, "create -f -"), "at the cluster scope"))

	annotations, err := json.Marshal(map[string]string{rollout.StateAnnotation: jump, v1alpha1.AdmitAnnotation: wanted})
	fixture.Must(t, err)
	for _, allowed := range []struct{ line, stdin string }{
		{"annotate cluster first team=a", ""},
		{"label clusters.v1beta1.cluster.x-k8s.io first team=a", ""},
		{"apply -f -", s.firstManifest(t, map[string]string{"applied": "a"})},
		{"apply -f -", s.firstManifest(t, nil)},
		{"apply --server-side -f -", s.firstManifest(t, map[string]string{"applied": "b"})},
		{"apply --server-side -f -", s.firstManifest(t, nil)},
		{"apply --server-side --field-manager=other -f -", `{"apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "Cluster", "metadata": {"name": "first", "labels": {"old": "a"}}}`},
		{"create --dry-run=server -f -", fixture.Cluster{Name: "new"}.YAML()},
		// The API server drops all of this patch.
		{fmt.Sprintf(`patch cluster first --subresource=status --type=merge -p {"metadata":{"annotations":%s}}`, annotations), ""},
	} {
		if err := s.asOwner(t, allowed.stdin, allowed.line); err != nil {
			t.Errorf("kubectl %s: %v", allowed.line, err)
		}
	}
	stored := &clusterv1.Cluster{}
	f.Get("first", stored)
	fixture.Must(t, errors.Join(sameAs(before.Revisions(), rolloutState(t, f, s.first).Revisions()), sameAs("", stored.Annotations[v1alpha1.AdmitAnnotation])))
}

func (s *steeredFleet) deleteAsOwner(t *testing.T) {
	f := s.fleet(t)
	f.EditCluster(s.later, func(c *clusterv1.Cluster) { c.Finalizers = append(c.Finalizers, "example.com/owner") })
	fixture.Must(t, s.asOwner(t, "", "delete cluster later --wait=false"))
	fixture.Eventually(t, "Cluster API has removed its finalizer", func() error {
		stored := &clusterv1.Cluster{}
		f.Get("later", stored)
		return sameAs([]string{"example.com/owner"}, stored.Finalizers)
	})
	fixture.Must(t, s.asOwner(t, "", `patch cluster later --type=merge -p {"metadata":{"finalizers":null,"annotations":null}}`))
	waitClusterGone(t, f.Namespace, "later")
	if log := s.Core.Log(); strings.Contains(log, refusedByAdmissionPolicy) {
		t.Errorf("the admission policy refused a write of the core manager:\n%s", s.Core.LogTail(20))
	}
}
