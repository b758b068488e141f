// Package packcache hands VariablePacks and CRDs to the hooks and the controllers of `capivara serve`.
//
// Every replica runs it, apart from the controllers' manager. It holds all packs, the name and generation of every CRD,
// and the content of only those CRDs that packs need. Until it has synced, the calls that need it fail, and no others.
package packcache

import (
	"context"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/dynamic"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/utils/lru"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/watchcache"
)

// +kubebuilder:rbac:groups=capivara.dev,resources=variablepacks,verbs=list;watch
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;list;watch

var (
	packResource = v1alpha1.GroupVersion.WithResource("variablepacks")
	crdResource  = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")
)

// Cache is a variables.PackSource.
type Cache struct {
	packWatch *watchcache.Cache[Object]
	crdWatch  *watchcache.Cache[crdVersion]
	crdClient dynamic.ResourceInterface
	// loading limits the CRDs that are being read at once.
	loading   chan struct{}
	agreement agreement
	// specsChanged wakes keepAgreeing.
	specsChanged chan struct{}

	mu sync.Mutex
	// watched has all packs. agreed has the digests of those that are in this replica's record since agreedAt, and
	// withheld says why others are not.
	watched          map[string]Object
	agreed, withheld map[string]string
	agreedAt         time.Time
	agreeErr         error
	// attempt ends when the last change of the packs has been proposed, or when readers should no longer wait for that.
	attempt    context.Context
	endAttempt context.CancelFunc

	// packs and crdVersions are replaced and never edited.
	packs       map[string]*v1alpha1.VariablePack
	crdVersions map[string]crdVersion
	// targeted has the CRDs that the VariablePacks target, and recent the others that were asked for.
	targeted    map[string]*loadedCRD
	recent      *lru.Cache
	revision    int
	subscribers map[*func()]bool
}

// New returns a cache that is not yet running. It does not connect.
func New(config *rest.Config, replica Replica) (*Cache, error) {
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	names, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	coordination, err := coordinationclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	c := &Cache{
		agreement:    agreement{replica, coordination.Leases(replica.Lease.Namespace)},
		specsChanged: make(chan struct{}, 1),
		agreeErr:     errNotAgreed,
		crdClient:    objects.Resource(crdResource),
		loading:      make(chan struct{}, 4),
		recent:       lru.New(maxRecentCRDs),
		subscribers:  map[*func()]bool{},
	}
	c.attempt, c.endAttempt = context.WithCancel(context.Background())
	c.endAttempt()
	c.packWatch = watchcache.New(packResource.GroupResource(), objects.Resource(packResource), decodePack, c.setPacks)
	c.crdWatch = watchcache.New(crdResource.GroupResource(), names.Resource(crdResource), versionOf, c.setCRDVersions)
	return c, nil
}

// Run keeps the cache up to date until ctx ends.
func (c *Cache) Run(ctx context.Context) {
	var watches sync.WaitGroup
	watches.Go(func() { c.packWatch.Run(ctx) })
	watches.Go(func() { c.crdWatch.Run(ctx) })
	watches.Go(func() { c.keepAgreeing(ctx) })
	watches.Wait()
}

// Revision changes whenever a pack comes or goes, or the spec of a CRD changes. Until then, what was derived from them holds.
func (c *Cache) Revision() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.revision
}

// Subscribe calls changed after each change to a pack or to the spec of a CRD, until ctx ends. changed must return at
// once, and must not call the cache.
func (c *Cache) Subscribe(ctx context.Context, changed func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.subscribers[&changed] = true
	context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.subscribers, &changed)
	})
}

func (c *Cache) notify() {
	for changed := range c.subscribers {
		(*changed)()
	}
}
