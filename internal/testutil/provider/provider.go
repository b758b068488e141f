// Package provider is an infrastructure provider whose machines become Ready, so that Cluster API's own managers create,
// drain and replace them. A machine is only a Node and, on the control plane, three static Pods. The provider runs inside
// the program that uses it, and serves the Clusters of a [Class] in one namespace.
package provider

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"capivara.dev/capivara/internal/testutil/stack"
)

// NeverBoots keeps a machine whose user data contains it from ever getting a Node. It is a valid host name.
const NeverBoots = "never-boots.example.com"

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Provider runs the machines of one namespace.
type Provider struct {
	namespace string
	// storage holds the objects of all its workload clusters.
	storage *stack.APIServer

	closed   context.Context
	cancel   context.CancelFunc
	managers sync.WaitGroup

	mu       sync.Mutex
	clusters map[string]*Cluster
	queues   []queue
}

// Start installs the provider's kinds in a management cluster, and serves a namespace of it until Close.
func Start(ctx context.Context, management *stack.APIServer, namespace string) (*Provider, error) {
	p := &Provider{namespace: namespace, storage: management, clusters: map[string]*Cluster{}}
	p.closed, p.cancel = context.WithCancel(context.Background())
	if err := p.Serve(ctx, management); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Serve also serves the namespace in another management cluster. A Cluster that is paused, and then moved or restored
// there, keeps its machines.
func (p *Provider) Serve(ctx context.Context, management *stack.APIServer) error {
	if err := management.InstallStandIns(ctx, ClusterTemplate, MachineTemplate, MachinePoolTemplate, ControlPlaneTemplate); err != nil {
		return err
	}
	mgr, err := manager.New(management.Config, manager.Options{
		Scheme:  stack.Scheme,
		Metrics: metricsserver.Options{BindAddress: "0"},
		Cache:   cache.Options{DefaultNamespaces: map[string]cache.Config{p.namespace: {}}},
		Client:  client.Options{Cache: &client.CacheOptions{Unstructured: true}},
	})
	if err != nil {
		return err
	}
	watches := builder.ControllerManagedBy(mgr).
		For(&clusterv1.Cluster{}).
		WatchesRawSource(source.Func(p.addQueue)).
		WithOptions(controller.Options{
			SkipNameValidation:      new(true),
			MaxConcurrentReconciles: 4,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, 2*time.Second),
		})
	for _, kind := range []client.Object{
		&clusterv1.Machine{}, &clusterv1.MachinePool{}, &bootstrapv1.KubeadmConfig{}, &corev1.Secret{},
		madeFrom(ClusterTemplate), madeFrom(MachineTemplate), madeFrom(MachinePoolTemplate), madeFrom(ControlPlaneTemplate),
	} {
		watches = watches.Watches(kind, handler.EnqueueRequestsFromMapFunc(clusterOf))
	}
	if err := watches.Complete(&reconciler{clusterNamed: p.Cluster, server: management, cached: mgr.GetClient()}); err != nil {
		return err
	}
	p.managers.Go(func() {
		if err := mgr.Start(p.closed); err != nil && p.closed.Err() == nil {
			panic(err)
		}
	})
	return nil
}

// Close stops the provider. Its workload clusters then no longer answer.
func (p *Provider) Close() {
	p.cancel()
	p.managers.Wait()
}

// Cluster returns the provider's side of a Cluster, which need not exist yet.
func (p *Provider) Cluster(name string) *Cluster {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.clusters[name] == nil {
		p.clusters[name] = &Cluster{
			Key:        client.ObjectKey{Namespace: p.namespace, Name: name},
			provider:   p,
			management: p.storage,
			workload:   newWorkload(p.storage),
		}
	}
	return p.clusters[name]
}

func (p *Provider) addQueue(_ context.Context, q queue) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queues = append(p.queues, q)
	return nil
}

func (p *Provider) enqueue(cluster client.ObjectKey, delay time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, q := range p.queues {
		q.AddAfter(reconcile.Request{NamespacedName: cluster}, delay)
	}
}

func clusterOf(_ context.Context, object client.Object) []reconcile.Request {
	name := object.GetLabels()[clusterv1.ClusterNameLabel]
	if name == "" {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: name}}}
}
