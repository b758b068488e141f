package packcache

import (
	"context"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Source lets a controller watch the cache. After each change to a pack or to the spec of a CRD, enqueue gets an event with no object.
func (c *Cache) Source(enqueue handler.EventHandler) source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		// One waiting event is enough. The first is for what has happened so far.
		changed := make(chan event.GenericEvent, 1)
		changed <- event.GenericEvent{}
		c.Subscribe(ctx, func() {
			select {
			case changed <- event.GenericEvent{}:
			default:
			}
		})
		return source.Channel(changed, enqueue).Start(ctx, queue)
	})
}
