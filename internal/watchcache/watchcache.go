// Package watchcache keeps a copy of all objects of a cluster-scoped resource that may be absent or forbidden.
//
// client-go's reflector does the listing and watching. This package is the store that it writes to, and tells readers
// why the resource cannot be read. A manager's cache does not suit such a resource: it stops all controllers if one
// kind does not sync, and it ends with its manager. An informer does not either: it waits up to a minute between two
// attempts, cannot be made to list again, and tells its handlers of a change only after readers can see it.
package watchcache

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
)

const (
	retryPause = 3 * time.Second
	// startWait is how long after the start a reader waits for the first list. Later readers get an error at once.
	startWait = 5 * time.Second
)

var errNotSynced = errors.New("the cache has not synced with the API server yet")

// Client lists and watches one resource, as client-go's dynamic and metadata clients do.
type Client[List runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (List, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// Cache holds a T for each object. Once it has synced, it keeps its content while the API server is away.
type Cache[T any] struct {
	resource schema.GroupResource
	source   toolscache.ListerWatcher
	convert  func(metav1.Object) (T, error)
	changed  func(map[string]T)

	// started ends when readers should no longer wait.
	started     context.Context
	stopWaiting context.CancelFunc

	mu sync.RWMutex
	// objects is nil until the first list. It is replaced and never edited, so readers share it.
	objects map[string]T
	err     error
	// stopWatch ends the current list and watch.
	stopWatch context.CancelFunc
}

// New returns a cache that is not yet running. convert gets objects without annotations and managed fields.
// changed gets each new content before any reader does, and must not call the cache.
func New[T any, List runtime.Object](resource schema.GroupResource, client Client[List], convert func(metav1.Object) (T, error), changed func(map[string]T)) *Cache[T] {
	c := &Cache[T]{resource: resource, convert: convert, changed: changed, err: errNotSynced, stopWatch: func() {}}
	c.started, c.stopWaiting = context.WithCancel(context.Background())
	c.source = &toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// The first list asks for any version, however old, and an old one may lack an object that others have seen.
			options.ResourceVersion = ""
			return client.List(ctx, options)
		},
		WatchFuncWithContext: client.Watch,
	}
	return c
}

// Run keeps the cache up to date until ctx ends.
func (c *Cache[T]) Run(ctx context.Context) {
	defer c.stopWaiting()
	time.AfterFunc(startWait, c.stopWaiting)
	reflector := toolscache.NewReflectorWithOptions(c.source, nil, store[T]{c}, toolscache.ReflectorOptions{
		Name: c.resource.String(), TypeDescription: c.resource.String(), Backoff: &wait.Backoff{Duration: retryPause},
	})
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		c.mu.Lock()
		c.stopWatch = cancel
		c.mu.Unlock()
		if err := reflector.ListAndWatchWithContext(ctx); err != nil && ctx.Err() == nil {
			c.fail(err)
		}
	}, retryPause)
}

// ListAgain makes the cache read all objects again, after a pause.
func (c *Cache[T]) ListAgain() {
	c.mu.RLock()
	defer c.mu.RUnlock()
	c.stopWatch()
}

// Objects returns the content by name, which must not be changed. It fails until the cache has synced.
func (c *Cache[T]) Objects(ctx context.Context) (map[string]T, error) {
	select {
	case <-c.started.Done():
	case <-ctx.Done():
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.objects == nil {
		return nil, c.err
	}
	return c.objects, nil
}

// fail logs an error once, however often it repeats.
func (c *Cache[T]) fail(err error) {
	defer c.stopWaiting()
	if apierrors.IsNotFound(err) {
		err = fmt.Errorf("the CRD %s is not installed", c.resource)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil || c.err.Error() != err.Error() {
		ctrl.Log.Info("Cannot watch a resource that packs need, and will keep trying", "resource", c.resource.String(), "reason", err.Error())
	}
	c.err = err
}

// store is the side of a Cache that the reflector writes to, from one goroutine.
type store[T any] struct{ *Cache[T] }

func (s store[T]) Add(object any) error { return s.Update(object) }

func (s store[T]) Update(object any) error { return s.publish(maps.Clone(s.objects), object) }

func (s store[T]) Replace(objects []any, _ string) error {
	return s.publish(make(map[string]T, len(objects)), objects...)
}

func (s store[T]) Delete(object any) error {
	next := maps.Clone(s.objects)
	delete(next, object.(metav1.Object).GetName())
	return s.publish(next)
}

func (store[T]) Resync() error { return nil }

// Transformer lets the reflector trim each object of a streamed list as it arrives.
func (store[T]) Transformer() toolscache.TransformFunc {
	return func(object any) (any, error) { return trim(object), nil }
}

// trim drops the annotations, because kubectl keeps a copy of the whole object in one.
func trim(object any) metav1.Object {
	trimmed := object.(metav1.Object)
	trimmed.SetAnnotations(nil)
	trimmed.SetManagedFields(nil)
	return trimmed
}

// publish adds objects to next, and makes that the content.
func (s store[T]) publish(next map[string]T, objects ...any) error {
	for _, object := range objects {
		trimmed := trim(object)
		converted, err := s.convert(trimmed)
		if err != nil {
			return fmt.Errorf("reading %s %s: %w", s.resource, trimmed.GetName(), err)
		}
		next[trimmed.GetName()] = converted
	}
	defer s.stopWaiting()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changed(next)
	s.objects = next
	s.err = nil
	return nil
}
