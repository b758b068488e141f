package packcache

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/cluster-api/util/contract"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// maxRecentCRDs limits the CRDs that no VariablePack targets, because any caller can name more in the setting pack.
	maxRecentCRDs = 32
	// loadWait is how long after the start of a load its readers give up. A load that failed is not repeated sooner.
	loadWait    = 3 * time.Second
	loadTimeout = 30 * time.Second
)

var errNotLoaded = errors.New("it is not in the cache yet")

// crdVersion changes with a CRD's spec.
type crdVersion struct {
	uid        types.UID
	generation int64
}

func versionOf(crd metav1.Object) (crdVersion, error) {
	return crdVersion{crd.GetUID(), crd.GetGeneration()}, nil
}

// loadedCRD is one attempt to read a CRD. crd and err are set before done is closed.
type loadedCRD struct {
	version crdVersion
	started time.Time
	done    chan struct{}
	crd     *apiextensionsv1.CustomResourceDefinition
	err     error
}

// CRDNames implements variables.PackSource.
func (c *Cache) CRDNames(ctx context.Context) ([]string, bool, error) {
	versions, err := c.crdWatch.Objects(ctx)
	return slices.Collect(maps.Keys(versions)), false, err
}

// CRD implements variables.PackSource. If the cache lacks the CRD, it is loaded in the background, once for all callers.
func (c *Cache) CRD(ctx context.Context, name string) (*apiextensionsv1.CustomResourceDefinition, error) {
	if _, err := c.crdWatch.Objects(ctx); err != nil {
		return nil, err
	}
	loaded := c.findOrLoad(name)
	if loaded == nil {
		return nil, nil
	}
	select {
	case <-loaded.done:
	case <-ctx.Done():
	case <-time.After(time.Until(loaded.started.Add(loadWait))):
	}
	if !loaded.isDone() {
		return nil, errNotLoaded
	}
	return loaded.crd, loaded.err
}

// findOrLoad returns nil if the CRD is not installed.
func (c *Cache) findOrLoad(name string) *loadedCRD {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, installed := c.crdVersions[name]; !installed {
		return nil
	}
	if loaded, found := c.targeted[name]; found {
		c.targeted[name] = c.loadIfOutdated(name, loaded)
		return c.targeted[name]
	}
	cached, _ := c.recent.Get(name)
	loaded, _ := cached.(*loadedCRD)
	loaded = c.loadIfOutdated(name, loaded)
	c.recent.Add(name, loaded)
	return loaded
}

func (c *Cache) setCRDVersions(versions map[string]crdVersion) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.crdVersions != nil && maps.Equal(c.crdVersions, versions) {
		return
	}
	// For some seconds after an upgrade of our own CRD, an open watch still drops the fields that the old schema lacked.
	own := packResource.GroupResource().String()
	if before, found := c.crdVersions[own]; found && before != versions[own] {
		go c.packWatch.ListAgain()
	}
	c.crdVersions = versions
	c.revision++
	c.loadTargetedCRDs()
	c.notify()
}

// loadTargetedCRDs loads the CRDs of the packs' targets before a hook asks for them, and drops those that no pack targets any more.
func (c *Cache) loadTargetedCRDs() {
	targeted := map[string]*loadedCRD{}
	for _, pack := range c.packs {
		for _, target := range pack.Spec.Targets {
			name := contract.CalculateCRDName(schema.FromAPIVersionAndKind(target.APIVersion, target.Kind).Group, target.Kind)
			if _, installed := c.crdVersions[name]; installed && targeted[name] == nil {
				targeted[name] = c.loadIfOutdated(name, c.targeted[name])
				c.recent.Remove(name)
			}
		}
	}
	c.targeted = targeted
}

// loadIfOutdated returns last, which may be nil, or else a new attempt.
func (c *Cache) loadIfOutdated(name string, last *loadedCRD) *loadedCRD {
	if last != nil && last.version == c.crdVersions[name] && (!last.isDone() || last.err == nil || time.Since(last.started) < loadWait) {
		return last
	}
	loaded := &loadedCRD{version: c.crdVersions[name], started: time.Now(), done: make(chan struct{})}
	go func() {
		defer close(loaded.done)
		loaded.crd, loaded.err = c.load(name)
	}()
	return loaded
}

func (c *Cache) load(name string) (*apiextensionsv1.CustomResourceDefinition, error) {
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	select {
	case c.loading <- struct{}{}:
		defer func() { <-c.loading }()
	case <-ctx.Done():
		return nil, errNotLoaded
	}
	object, err := c.crdClient.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	crd := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: name}}
	spec, _ := object.Object["spec"].(map[string]any)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(spec, &crd.Spec); err != nil {
		return nil, err
	}
	return crd, nil
}

func (l *loadedCRD) isDone() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}
