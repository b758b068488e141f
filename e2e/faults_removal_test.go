package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/rollout"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testhook"
)

const capivaraUser = "system:serviceaccount:" + stack.SystemNamespace + ":capivara"

func (in *installation) deleteAfterWithdrawal(t *testing.T) {
	ns := fixture.NewNamespaceIn(t, in.Management)
	class := ns.CreateClass(fixture.Class{Variables: "ntp"})
	cluster := ns.CreateCluster(fixture.Cluster{Variables: fixture.Variables{"ntp": "{servers: [a]}"}})
	ns.Update(class, func() { class.Spec.Patches[0].External.Settings["variables"] = "none" })
	waitFailure(t, ns, cluster, clusterv1.ClusterTopologyReconciledCondition, "variable is not defined")
	fixture.Must(t, ns.Client.Delete(t.Context(), cluster))
	waitClusterGone(t, ns, cluster.Name)
	fixture.Must(t, ns.Client.Delete(t.Context(), class))
}

func (in *installation) joinAndLeaveArgoCD(t *testing.T) {
	fixture.Must(t, in.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: argoCDNamespace}}))
	argoCD := argoCDInstallation{in.Management, fixture.Workload(t)}
	ns := argoCD.newClass(t, nil)
	r := argoCD.register(t, ns, "test")
	r.deleteCluster()
	fixture.Eventually(t, "the Secret and the Lease go with the Cluster", func() error { return errors.Join(r.hasNoSecret(), sameAs(0, len(r.leases()))) })
	fixture.Must(t, ns.Client.Delete(t.Context(), ns.WaitClassReady(fixture.ClassName)))
}

// admitToChange leaves the probe under a policy, so that the removal meets SettingsRevisions that are in use.
func (in *installation) admitToChange(t *testing.T) {
	ns := in.probe.ns.For(t)
	cluster := in.probe.cluster
	policy := &v1alpha1.RolloutPolicy{ObjectMeta: metav1.ObjectMeta{Name: "fleet", Annotations: map[string]string{v1alpha1.RetryAnnotation: "true"}}}
	policy.Spec.Paused = true
	fixture.Must(t, in.Client.Create(t.Context(), policy))
	class := ns.WaitClassReady(fixture.ClassName)
	ns.Update(class, func() { class.Spec.Patches[0].External.Settings["rolloutPolicy"] = policy.Name })
	ns.WaitCondition(cluster, v1alpha1.UpToDateCondition, metav1.ConditionTrue)

	// A Cluster that loses its annotation gets it back from the objects of all its pools, which takes each right to read them.
	ns.WaitReconciled(cluster.Name)
	var first string
	fixture.Eventually(t, "the control plane has its stamp", func() error {
		first = ns.KubeadmControlPlane(cluster).Annotations[rollout.RevisionAnnotation]
		return sameAs(true, first != "")
	})
	ns.Update(cluster, func() {
		delete(cluster.Annotations, rollout.StateAnnotation)
		cluster.Spec.Topology.Workers.MachinePools = []clusterv1.MachinePoolTopology{{Class: fixture.WorkerClass, Name: "mp-0", Replicas: new(int32(0))}}
	})
	fixture.Eventually(t, "the annotation is back", func() error {
		stored := &clusterv1.Cluster{}
		ns.Get(cluster.Name, stored)
		return sameAs(true, stored.Annotations[rollout.StateAnnotation] != "")
	})
	ns.Update(cluster, func() { cluster.Spec.Topology.Workers.MachinePools = nil })

	ns.SetVariables(cluster, fixture.Variables{"ntp": ""})
	ns.Update(class, func() { class.Spec.Patches[0].External.Settings["values.ntp"] = "{servers: [class.example.com]}" })
	fixture.Eventually(t, "the policy has the change", func() error {
		err := in.Client.Get(t.Context(), client.ObjectKeyFromObject(policy), policy)
		return errors.Join(err, sameAs(true, len(policy.Status.Classes) == 1 && policy.Status.Classes[0].Revision != first))
	})
	runCapivara(t, "", "rollout", "admit", ns.Key(cluster.Name).String(), "--kubeconfig", in.Kubeconfig)
	fixture.Eventually(t, "the control plane has the change", func() error {
		return wantError(errors.New(testhook.JSON(ns.KubeadmControlPlane(cluster).Spec)), "class.example.com")
	})
}

// remove follows the order in docs/operations.md.
func (in *installation) remove(t *testing.T) {
	ns, cluster := in.probe.ns.For(t), in.probe.cluster

	ns.SetVariables(cluster, fixture.Variables{"ntp": "", "kubeconfig": "", "workloadSecrets": "", "commands": ""})
	class := ns.WaitClassReady(fixture.ClassName)
	ns.Update(class, func() {
		delete(class.Spec.Patches[0].External.Settings, "values.ntp")
		delete(class.Spec.Patches[0].External.Settings, "rolloutPolicy")
	})
	fixture.Eventually(t, "the Cluster has no condition "+v1alpha1.UpToDateCondition, func() error {
		stored := &clusterv1.Cluster{}
		ns.Get(cluster.Name, stored)
		return sameAs(nil, meta.FindStatusCondition(stored.Status.Conditions, v1alpha1.UpToDateCondition))
	})
	watchKubeconfig(t, ns, cluster).waitReason("")
	watchDelivery(t, ns, cluster).waitReason("")
	in.probe.wantPayloads(t, 0)
	kubeconfig := &corev1.Secret{}
	ns.Get(cluster.Name+"-kubeconfig", kubeconfig)
	if kubeconfig.Labels["revision"] != "" {
		t.Errorf("the conditions are gone, but the kubeconfig Secret has %v", kubeconfig.Labels)
	}

	ns.Update(class, func() { class.Spec.Patches = nil })
	if left := ns.WaitClassReady(class.Name).Status.Variables; len(left) > 0 {
		t.Fatalf("the class still offers %d variables", len(left))
	}
	_, err := ns.Kubectl("", "delete", "extensionconfig", stack.ExtensionName)
	fixture.Must(t, err)
	_, err = ns.Kubectl("", "delete", "rolloutpolicies,settingsrevisions,variablepacks", "--all", "--timeout=2m")
	fixture.Must(t, err)
	// A pack that nothing uses does not need Capivara to be deleted.
	unused := fixture.CreatePack(t, in.APIServer, "unused", commandsPack)
	fixture.WaitPack(t, in.APIServer, unused.Name, v1alpha1.InUseCondition, v1alpha1.NotUsedReason, "")
	for _, replica := range in.replicas {
		fixture.Must(t, replica.Stop())
	}
	_, err = ns.Kubectl("", "delete", "crd", "rolloutpolicies.capivara.dev", "settingsrevisions.capivara.dev", "variablepacks.capivara.dev", "--timeout=2m")
	fixture.Must(t, err)

	// The core manager starts, and the Cluster can be changed and deleted.
	in.Core.Kill()
	fixture.Must(t, in.Core.Start(t.Context()))
	ns.Update(cluster, func() { cluster.Spec.Topology.Workers.MachineDeployments[0].MinReadySeconds = new(int32(7)) })
	if pool := ns.MachineDeployment(ns.WaitReconciled(cluster.Name), "md-0"); ptr.Deref(pool.Spec.Template.Spec.MinReadySeconds, 0) != 7 {
		t.Error("the change did not reach the pool")
	}
	fixture.Must(t, ns.Client.Delete(t.Context(), cluster))
	waitClusterGone(t, ns, cluster.Name)
	ns.Get("source", &corev1.Secret{})
}

// auditCapivara returns kube-apiserver's arguments for logging each request of Capivara's, and the log's path.
func auditCapivara(t *testing.T) (args []string, log string) {
	t.Helper()
	dir := t.TempDir()
	policy, log := filepath.Join(dir, "policy.yaml"), filepath.Join(dir, "audit.log")
	fixture.Must(t, os.WriteFile(policy, fmt.Appendf(nil,
		"apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata, users: [%q]}]\n", capivaraUser), 0o600))
	return []string{"--audit-policy-file=" + policy, "--audit-log-path=" + log}, log
}

func (in *installation) checkRightsWereUsed(t *testing.T) {
	log, err := os.ReadFile(in.auditLog)
	fixture.Must(t, err)
	// Kubernetes' recorder needs this as soon as an Event repeats, which no step here causes.
	used := map[string]bool{"patch events.k8s.io/events": true}
	for line := range strings.Lines(string(log)) {
		// Killing the API server may have cut a line short.
		if event := (auditv1.Event{}); json.Unmarshal([]byte(line), &event) == nil && event.ObjectRef != nil {
			used[event.Verb+" "+path.Join(event.ObjectRef.APIGroup, event.ObjectRef.Resource, event.ObjectRef.Subresource)] = true
			used[event.Verb+" "+path.Join(event.ObjectRef.APIGroup, rbacv1.ResourceAll)] = true
		}
	}
	for _, object := range kustomize(t, "config/default") {
		if !strings.HasSuffix(object.GetKind(), "Role") {
			continue
		}
		for _, rule := range shipped[rbacv1.ClusterRole](t, []*unstructured.Unstructured{object}, object.GetKind()).Rules {
			for _, resource := range rule.Resources {
				for _, verb := range rule.Verbs {
					// An informer lists only where the API server cannot stream the list through its watch.
					name := path.Join(rule.APIGroups[0], resource)
					if !used[verb+" "+name] && (verb != "list" || !used["watch "+name]) {
						t.Errorf("%s grants %s on %s, which was never used", object.GetName(), verb, name)
					}
				}
			}
		}
	}
}
