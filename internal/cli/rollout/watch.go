package rollout

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
)

// watchPeriod gathers the writes to a policy and to its Clusters into one status.
const watchPeriod = time.Second

// Watch calls show with the status, and again whenever that changes, until ctx ends. Only the first read can fail it: after
// that it warns, and keeps trying.
func (c *Client) Watch(ctx context.Context, name string, show func(*Status) error) error {
	shown, err := c.Status(ctx, name)
	if err != nil {
		return err
	}
	if err := show(shown); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var changed atomic.Bool
	objects, err := c.startCache(ctx, func() { changed.Store(true) })
	if err != nil {
		return err
	}

	warned := ""
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(watchPeriod):
		}
		if !changed.Swap(false) && warned == "" {
			continue
		}
		status, err := c.cachedStatus(ctx, name, objects)
		if err != nil {
			if err.Error() != warned && ctx.Err() == nil {
				c.warn(err.Error())
			}
			warned = err.Error()
			continue
		}
		warned = ""
		if !equality.Semantic.DeepEqual(status, shown) {
			shown = status
			if err := show(status); err != nil {
				return err
			}
		}
	}
}

func (c *Client) cachedStatus(ctx context.Context, name string, objects cache.Cache) (*Status, error) {
	if !objects.WaitForCacheSync(ctx) {
		return nil, ctx.Err()
	}
	policies, err := listPolicies(ctx, objects)
	if err != nil {
		return nil, err
	}
	var clusters clusterv1.ClusterList
	if err := objects.List(ctx, &clusters, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	return c.statusOf(ctx, name, policies, readClusters(clusters.Items))
}

// startCache watches the policies and the Clusters until ctx ends. The informers connect again by themselves.
func (c *Client) startCache(ctx context.Context, changed func()) (cache.Cache, error) {
	config := rest.CopyConfig(c.config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &outageReporter{next: next, warn: c.warn} })
	var refused sync.Once
	objects, err := cache.New(config, cache.Options{
		Scheme: c.api.Scheme(),
		Mapper: c.api.RESTMapper(),
		DefaultTransform: func(object any) (any, error) {
			if cluster, ok := object.(*clusterv1.Cluster); ok {
				trim(cluster)
			}
			return object, nil
		},
		DefaultWatchErrorHandler: func(_ context.Context, _ *toolscache.Reflector, err error) {
			if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
				refused.Do(func() { c.warn(fmt.Sprintf("changes may show late or not at all: %s", err)) })
			}
		},
	})
	if err != nil {
		return nil, err
	}
	for _, kind := range []client.Object{&v1alpha1.RolloutPolicy{}, &clusterv1.Cluster{}} {
		informer, err := objects.GetInformer(ctx, kind)
		if err != nil {
			return nil, err
		}
		_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc:    func(any) { changed() },
			UpdateFunc: func(_, _ any) { changed() },
			DeleteFunc: func(any) { changed() },
		})
		if err != nil {
			return nil, err
		}
	}
	go func() { _ = objects.Start(ctx) }() // It fails only if it was started before.
	return objects, nil
}

// outageReporter warns once for each time that the API server is away. An informer would try again in silence, and the last
// status would look current.
type outageReporter struct {
	next   http.RoundTripper
	warn   func(string)
	isAway atomic.Bool
}

func (r *outageReporter) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.next.RoundTrip(request)
	failed := err != nil && !errors.Is(request.Context().Err(), context.Canceled)
	if wasAway := r.isAway.Swap(failed); failed && !wasAway {
		r.warn(fmt.Sprintf("the API server does not answer, so the status may be out of date until it does: %s", err))
	}
	return response, err
}
