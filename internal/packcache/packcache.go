// Package packcache hands VariablePacks and CRDs to the hooks and the controllers of `capivara serve`.
//
// Every replica runs it, apart from the controllers' manager. It holds all packs, the name and generation of every CRD,
// and the content of only those CRDs that packs need. Until it has synced, the calls that need it fail, and no others.
package packcache

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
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

// Object is a VariablePack as the API server has it. It must not be changed.
type Object struct {
	*v1alpha1.VariablePack
	// Err is set if the spec has fields of a later version of Capivara. The hooks do not get such a pack: during an
	// upgrade, one replica would ignore what the other applies, and machines would roll back and forth.
	Err error
}

// Cache is a variables.PackSource.
type Cache struct {
	packWatch *watchcache.Cache[Object]
	crdWatch  *watchcache.Cache[crdVersion]
	crdClient dynamic.ResourceInterface
	// loading limits the CRDs that are being read at once.
	loading chan struct{}

	mu sync.Mutex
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
func New(config *rest.Config) (*Cache, error) {
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	names, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	c := &Cache{
		crdClient:   objects.Resource(crdResource),
		loading:     make(chan struct{}, 4),
		recent:      lru.New(maxRecentCRDs),
		subscribers: map[*func()]bool{},
	}
	c.packWatch = watchcache.New(packResource.GroupResource(), objects.Resource(packResource), decodePack, c.setPacks)
	c.crdWatch = watchcache.New(crdResource.GroupResource(), names.Resource(crdResource), versionOf, c.setCRDVersions)
	return c, nil
}

// Run keeps the cache up to date until ctx ends.
func (c *Cache) Run(ctx context.Context) {
	var watches sync.WaitGroup
	watches.Go(func() { c.packWatch.Run(ctx) })
	watches.Go(func() { c.crdWatch.Run(ctx) })
	watches.Wait()
}

// Packs implements variables.PackSource. A pack keeps its pointer for as long as it exists, so its metadata and status
// are left out. A pack that is being deleted is still among them.
func (c *Cache) Packs(ctx context.Context) (map[string]*v1alpha1.VariablePack, error) {
	if _, err := c.packWatch.Objects(ctx); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.packs, nil
}

// Objects returns all packs by name, with their current metadata and status.
func (c *Cache) Objects(ctx context.Context) (map[string]Object, error) {
	return c.packWatch.Objects(ctx)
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

// decodePack never fails, so that one pack cannot keep the others out of the cache.
func decodePack(object metav1.Object) (Object, error) {
	content := object.(*unstructured.Unstructured).Object
	spec, _ := content["spec"].(map[string]any)
	delete(content, "spec")
	pack := Object{VariablePack: &v1alpha1.VariablePack{}}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(content, pack.VariablePack)
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(spec, &pack.Spec, true)
	}
	if err != nil {
		pack.Err = fmt.Errorf("this version of Capivara cannot read the pack, so classes do not find it; upgrade Capivara to the version of its CRD: %w", err)
	}
	return pack, nil
}

func (c *Cache) setPacks(objects map[string]Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	packs := make(map[string]*v1alpha1.VariablePack, len(objects))
	for name, object := range objects {
		switch known := c.packs[name]; {
		case object.Err != nil:
		case known != nil && known.UID == object.UID && reflect.DeepEqual(known.Spec, object.Spec):
			packs[name] = known
		default:
			packs[name] = &v1alpha1.VariablePack{ObjectMeta: metav1.ObjectMeta{Name: name, UID: object.UID}, Spec: object.Spec}
		}
	}
	if c.packs == nil || !maps.Equal(c.packs, packs) {
		c.packs = packs
		c.revision++
		c.loadTargetedCRDs()
	}
	c.notify()
}
