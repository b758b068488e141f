//go:build scale

package scale

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
)

const namespace = metav1.NamespaceDefault

// fleet fills an API server with Clusters, and writes what Cluster API's managers would.
type fleet struct {
	t *testing.T
	*stack.APIServer
	size int
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: namespace, Name: name} }

func clusterName(i int) string { return fmt.Sprintf("cluster-%04d", i) }

func newFleet(t *testing.T) *fleet {
	f := &fleet{t: t, APIServer: fixture.NewAPIServer(t)}
	fixture.Must(t, f.InstallCoreCRDs(t.Context()))

	class := &clusterv1.ClusterClass{ObjectMeta: named(fixture.ClassName)}
	template := clusterv1.ClusterClassTemplateReference{APIVersion: "example.com/v1", Kind: "UnusedTemplate", Name: "unused"}
	class.Spec.Infrastructure.TemplateRef, class.Spec.ControlPlane.TemplateRef = template, template
	fixture.Must(t, f.Client.Create(t.Context(), class))
	var discovered runtimehooksv1.DiscoverVariablesResponse
	handlers.Hooks{}.DiscoverVariables(t.Context(), &runtimehooksv1.DiscoverVariablesRequest{}, &discovered)
	f.setVariables(discovered)

	source := &corev1.Secret{ObjectMeta: named("source"), StringData: map[string]string{"token": strings.Repeat("a", 2000)}}
	source.Labels = map[string]string{"capivara.dev/deliver": "true"}
	fixture.Must(t, f.Client.Create(t.Context(), source))
	return f
}

// setVariables writes an answer of DiscoverVariables into the class's status.
func (f *fleet) setVariables(discovered runtimehooksv1.DiscoverVariablesResponse) {
	class := &clusterv1.ClusterClass{ObjectMeta: named(fixture.ClassName)}
	fixture.Must(f.t, f.Client.Get(f.t.Context(), client.ObjectKeyFromObject(class), class))
	class.Status.Variables = nil
	for _, v := range discovered.Variables {
		class.Status.Variables = append(class.Status.Variables, clusterv1.ClusterClassStatusVariable{
			Name:        v.Name,
			Definitions: []clusterv1.ClusterClassStatusVariableDefinition{{From: "capivara", Required: v.Required, Schema: v.Schema}},
		})
	}
	fixture.Must(f.t, f.Client.Status().Update(f.t.Context(), class))
}

func (f *fleet) each(from, to int, do func(i int) error) {
	f.t.Helper()
	var group errgroup.Group
	group.SetLimit(8)
	for i := from; i < to; i++ {
		group.Go(func() error { return do(i) })
	}
	fixture.Must(f.t, group.Wait())
}

// putUnrelated creates or replaces Secrets as kubectl apply does, with a second copy of the data in an annotation.
func (f *fleet) putUnrelated(count, size int) {
	value := strings.Repeat("x", size)
	f.each(0, count, func(i int) error {
		secret := &corev1.Secret{ObjectMeta: named(fmt.Sprint("unrelated-", i)), StringData: map[string]string{"value": value}}
		secret.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: value}
		if err := f.Client.Update(f.t.Context(), secret.DeepCopy()); err == nil || client.IgnoreNotFound(err) != nil {
			return err
		}
		return f.Client.Create(f.t.Context(), secret)
	})
}

// grow adds Clusters, each with its kubeconfig Secret and a status of the usual size.
func (f *fleet) grow(size int) {
	ctx := f.t.Context()
	f.each(f.size, size, func(i int) error {
		cluster := fixture.Cluster{
			Name: clusterName(i),
			Variables: fixture.Variables{
				"kubeconfig":      `{metadata: {labels: {team: payments}, annotations: {example.com/owner: ana}}, fromCluster: {labels: [env]}}`,
				"workloadSecrets": `[{secretName: source}]`,
			},
			MachineDeployments: map[string]fixture.Variables{"md-0": nil, "md-1": nil, "md-2": nil},
		}.Object()
		cluster.Namespace = namespace
		cluster.Labels = map[string]string{clusterv1.ClusterNameLabel: cluster.Name, clusterv1.ClusterTopologyOwnedLabel: "", "env": "prod"}
		kubeconfig := &corev1.Secret{ObjectMeta: named(cluster.Name + "-kubeconfig"), StringData: map[string]string{"value": strings.Repeat("k", 5500)}}
		kubeconfig.Labels = map[string]string{clusterv1.ClusterNameLabel: cluster.Name}
		if err := f.Client.Create(ctx, kubeconfig); err != nil {
			return err
		}
		if err := f.Client.Create(ctx, cluster); err != nil {
			return err
		}
		return f.setStatus(i, "Provisioned")
	})
	f.size = size
}

// setStatus changes the phase and fourteen conditions that are not Capivara's.
func (f *fleet) setStatus(i int, phase string) error {
	const condition = `{type: %s, status: "True", reason: %s, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"},`
	list := fmt.Sprintf(condition, clusterv1.ClusterRemoteConnectionProbeCondition, "Connected")
	for n := range 14 {
		list += fmt.Sprintf(condition, fmt.Sprint("Other", n), phase)
	}
	status := fmt.Sprintf("apiVersion: %s\nkind: Cluster\nstatus: {phase: %s, conditions: [%s]}", clusterv1.GroupVersion, phase, list)
	return f.Client.Status().Patch(f.t.Context(), &clusterv1.Cluster{ObjectMeta: named(clusterName(i))},
		client.RawPatch(types.ApplyPatchType, []byte(status)), client.FieldOwner("cluster-api"), client.ForceOwnership)
}

// bind waits for every payload, records it as applied, and waits until both conditions are true everywhere.
func (f *fleet) bind(r replica) {
	ctx := f.t.Context()
	var payloads corev1.SecretList
	pollSlowly(f.t, "every Cluster has its payload", func() bool {
		r.settle()
		fixture.Must(f.t, f.Client.List(ctx, &payloads, client.HasLabels{"capivara.dev/cluster"}))
		return len(payloads.Items) == f.size
	})
	f.each(0, f.size, func(i int) error {
		payload := payloads.Items[i]
		binding := &addonsv1.ClusterResourceSetBinding{ObjectMeta: named(payload.Labels["capivara.dev/cluster"])}
		binding.Spec.ClusterName = binding.Name
		binding.Spec.Bindings = []addonsv1.ResourceSetBinding{{ClusterResourceSetName: payload.Name, Resources: []addonsv1.ResourceBinding{{
			ResourceRef: addonsv1.ResourceRef{Kind: "Secret", Name: payload.Name},
			Hash:        fmt.Sprintf("sha256:%x", sha256.Sum256(payload.Data["secret.json"])), Applied: new(true),
		}}}}
		return client.IgnoreAlreadyExists(f.Client.Create(ctx, binding))
	})
	pollSlowly(f.t, "both conditions are true on every Cluster", func() bool { return r.sum("capivara_clusters", "True") == float64(2*f.size) })
}
