package delivery

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/client-go/tools/events"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/internal/controllers/percluster"
)

// environment runs the delivery controller on a fake client, to test moments that a test under the real
// controllers cannot choose, such as between two writes, or before a class has its status.
type environment struct {
	t *testing.T
	client.WithWatch
	class   *clusterv1.ClusterClass
	cluster *clusterv1.Cluster
	// applied is what the binding says about every payload.
	applied bool
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// discoveredStatus returns the status of a class with these settings. It offers only the variables that the controller
// reads, because the fake client encodes all schemas on each read.
func discoveredStatus(t *testing.T, settings map[string]string) (status clusterv1.ClusterClassStatus) {
	settings = labels.Merge(settings, labels.Set{"variables": "workloadSecrets,openstack"})
	var discovered runtimehooksv1.DiscoverVariablesResponse
	request := &runtimehooksv1.DiscoverVariablesRequest{CommonRequest: runtimehooksv1.CommonRequest{Settings: settings}}
	handlers.Hooks{}.DiscoverVariables(t.Context(), request, &discovered)
	for _, v := range discovered.Variables {
		status.Variables = append(status.Variables, clusterv1.ClusterClassStatusVariable{
			Name: v.Name, Definitions: []clusterv1.ClusterClassStatusVariableDefinition{{From: "capivara", Schema: v.Schema}},
		})
	}
	return status
}

func newEnvironment(t *testing.T, entries string) *environment {
	scheme := runtime.NewScheme()
	must(t, errors.Join(corev1.AddToScheme(scheme), clusterv1.AddToScheme(scheme), addonsv1.AddToScheme(scheme)))
	class := &clusterv1.ClusterClass{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "class"}}
	class.Status = discoveredStatus(t, nil)
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "prod", UID: "uid"}}
	cluster.Spec.Topology.ClassRef.Name = class.Name
	cluster.Spec.InfrastructureRef.Name, cluster.Spec.ControlPlaneRef.Name = "prod-abcde", "prod-fghij"
	source := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "source", Labels: map[string]string{deliverLabel: "true"}},
		Type:       corev1.SecretTypeOpaque,
		Data:       map[string][]byte{"b": {0xff}, "a": nil},
	}
	// The default tracker keeps managed fields, which the controller does not read, and is much slower.
	tracker := clienttesting.NewObjectTracker(scheme, serializer.NewCodecFactory(scheme).UniversalDecoder())
	env := &environment{t: t, class: class, cluster: cluster, applied: true, WithWatch: fake.NewClientBuilder().WithScheme(scheme).
		WithObjectTracker(tracker).
		WithObjects(class, cluster, source).WithStatusSubresource(cluster).
		WithIndex(percluster.SecretMetadata(), clusterIndex, clusterOf).WithIndex(&addonsv1.ClusterResourceSet{}, clusterIndex, clusterOf).Build()}
	env.setEntries(entries)
	return env
}

func (env *environment) setEntries(entries string) {
	raw, err := yaml.YAMLToJSON([]byte(entries))
	must(env.t, err)
	env.editCluster(func(c *clusterv1.Cluster) {
		c.Spec.Topology.Variables = []clusterv1.ClusterVariable{{Name: "workloadSecrets", Value: apiextensionsv1.JSON{Raw: raw}}}
	})
}

var errKilled = errors.New("killed")

// run starts a new controller and lets it work until it has nothing to do or has made limit writes. It
// returns the number of writes. Before each reconcile it records every set as applied, as Cluster API would.
func (env *environment) run(limit int) (writes int) {
	write := func(do func() error) error {
		if writes == limit {
			return errKilled
		}
		writes++
		return do()
	}
	limited := interceptor.NewClient(env.WithWatch, interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.CreateOption) error {
			return write(func() error { return c.Create(ctx, o, opts...) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, o client.Object, p client.Patch, opts ...client.PatchOption) error {
			return write(func() error { return c.Patch(ctx, o, p, opts...) })
		},
		Delete: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.DeleteOption) error {
			return write(func() error { return c.Delete(ctx, o, opts...) })
		},
		SubResourcePatch: func(ctx context.Context, c client.Client, _ string, o client.Object, p client.Patch, opts ...client.SubResourcePatchOption) error {
			return write(func() error { return c.Status().Patch(ctx, o, p, opts...) })
		},
	})
	r := reconciler{Base: percluster.Base{Client: limited, APIReader: limited, Recorder: &events.FakeRecorder{}, ConditionType: Condition}, watched: newWatchedSecrets()}
	for before := -1; before != writes; {
		before = writes
		env.writeBinding()
		if _, err := r.Reconcile(env.t.Context(), percluster.Request("ns", "prod")); !errors.Is(err, errKilled) {
			must(env.t, err)
		}
	}
	return writes
}

const noLimit = 1000

func (env *environment) writeBinding() {
	binding := &addonsv1.ClusterResourceSetBinding{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "prod"}}
	must(env.t, client.IgnoreNotFound(env.Delete(env.t.Context(), binding)))
	state := env.state()
	for name, set := range state.Sets {
		binding.Spec.Bindings = append(binding.Spec.Bindings, addonsv1.ResourceSetBinding{
			ClusterResourceSetName: name,
			Resources:              []addonsv1.ResourceBinding{{ResourceRef: set.Spec.Resources[0], Hash: payloadData(state.Payloads[name].Data).hash(), Applied: &env.applied}},
		})
	}
	must(env.t, env.Create(env.t.Context(), binding))
}

// state is all that the controller has written, without what an API server adds.
type state struct {
	Payloads map[string]corev1.Secret
	Sets     map[string]addonsv1.ClusterResourceSet
	Reason   string
}

func (env *environment) state() state {
	var payloads corev1.SecretList
	var sets addonsv1.ClusterResourceSetList
	cluster := &clusterv1.Cluster{}
	ctx := env.t.Context()
	ours := client.HasLabels{clusterLabel}
	must(env.t, errors.Join(env.List(ctx, &payloads, ours), env.List(ctx, &sets, ours), env.Get(ctx, client.ObjectKeyFromObject(env.cluster), cluster)))
	s := state{map[string]corev1.Secret{}, map[string]addonsv1.ClusterResourceSet{}, conditions.GetReason(cluster, Condition)}
	for _, secret := range payloads.Items {
		secret.ResourceVersion = ""
		s.Payloads[secret.Name] = secret
	}
	for _, set := range sets.Items {
		set.ResourceVersion = ""
		s.Sets[set.Name] = set
	}
	return s
}
