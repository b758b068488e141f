package rolloutpolicy

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"capivara.dev/capivara/internal/rollout"
)

// clusters holds what each Cluster says about its rollout. A policy looks at all its Clusters whenever one of them takes
// a step, so that look must cost almost nothing: the objects are read once, as they arrive. It is safe for concurrent use.
type clusters struct {
	mu sync.Mutex
	// all is sorted by name.
	all []*entry
	// settled counts the Clusters of each class by the revision that they are known to work with.
	settled map[string]map[string]int
	// changed is told the class of each Cluster that changes.
	changed func(class string)
}

type entry struct {
	// The Cluster is replaced and never edited.
	*rollout.Cluster
	// wave is the Cluster's in the version of a policy that is named by waveOf.
	wave   int
	waveOf policyVersion
}

type policyVersion struct {
	uid        types.UID
	generation int64
}

func newClusters() *clusters {
	return &clusters{settled: map[string]map[string]int{}, changed: func(string) {}}
}

// watch returns once all Clusters are there.
func (c *clusters) watch(ctx context.Context, informers cache.Informers) error {
	informer, err := informers.GetInformer(ctx, &clusterv1.Cluster{})
	if err != nil {
		return err
	}
	registration, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { c.set(object.(*clusterv1.Cluster)) },
		UpdateFunc: func(_, object any) { c.set(object.(*clusterv1.Cluster)) },
		DeleteFunc: func(object any) {
			name, _ := toolscache.DeletionHandlingMetaNamespaceKeyFunc(object) // Every object has a key.
			c.replace(name, nil)
		},
	})
	if err != nil {
		return err
	}
	toolscache.WaitForCacheSync(ctx.Done(), registration.HasSynced)
	return ctx.Err()
}

func (c *clusters) set(object *clusterv1.Cluster) {
	if !object.Spec.Topology.IsDefined() {
		return
	}
	c.replace(object.Namespace+"/"+object.Name, new(rollout.ReadCluster(object)))
}

func (c *clusters) replace(name string, cluster *rollout.Cluster) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i, found := slices.BinarySearchFunc(c.all, name, func(e *entry, name string) int { return strings.Compare(e.Name, name) })
	if found {
		c.count(c.all[i].Cluster, -1)
	}
	switch {
	case found && cluster == nil:
		c.all = slices.Delete(c.all, i, i+1)
	case found:
		c.all[i] = &entry{Cluster: cluster}
	case cluster != nil:
		c.all = slices.Insert(c.all, i, &entry{Cluster: cluster})
	}
	if cluster != nil {
		c.count(cluster, 1)
	}
}

func (c *clusters) count(cluster *rollout.Cluster, by int) {
	c.changed(cluster.Class)
	if cluster.State == nil {
		return
	}
	counts := c.settled[cluster.State.Class]
	if counts == nil {
		counts = map[string]int{}
		c.settled[cluster.State.Class] = counts
	}
	counts[cluster.State.Settled()] += by
	maps.DeleteFunc(counts, func(_ string, count int) bool { return count == 0 })
}

// settledRevisions returns the revisions that the Clusters of a class are known to work with.
func (c *clusters) settledRevisions(class string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.settled[class]))
}

// subscribe sets the function that is told of changes. It must return at once, and must not call c.
func (c *clusters) subscribe(changed func(class string)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changed = changed
}

// members returns the Clusters of some classes, in order, except those that are being deleted. wanted has each class's revision.
func (c *clusters) members(policy *rollout.Policy, wanted map[string]string) []rollout.Member {
	c.mu.Lock()
	defer c.mu.Unlock()
	version := policyVersion{policy.UID, policy.Generation}
	members := make([]rollout.Member, 0, policy.Status.Clusters)
	for _, e := range c.all {
		revision, isMember := wanted[e.Class]
		if !isMember || e.Deleting {
			continue
		}
		if e.waveOf != version || version.uid == "" {
			e.wave = policy.WaveOf(e.Labels)
			e.waveOf = version
		}
		members = append(members, rollout.Member{Cluster: e.Cluster, Wave: e.wave, Wanted: revision})
	}
	return members
}

// each calls visit for all Clusters. It must not call c.
func (c *clusters) each(visit func(*rollout.Cluster)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.all {
		visit(e.Cluster)
	}
}
