package percluster

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

const unreadableRetry = 3 * time.Second

// WhenReadable calls start in the leader, once the kinds of these lists can be read. Controllers that watch a kind whose
// CRD or role may be missing are added in start, because a watch that fails would stop all the manager's controllers.
func WhenReadable(mgr ctrl.Manager, start func(context.Context) error, lists ...client.ObjectList) error {
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		logged := ""
		err := wait.PollUntilContextCancel(ctx, unreadableRetry, true, func(ctx context.Context) (bool, error) {
			err := readEach(ctx, mgr.GetAPIReader(), lists)
			if err != nil && err.Error() != logged {
				logged = err.Error()
				ctrl.Log.Info("Cannot read a resource that some controllers need, and will keep trying", "reason", logged)
			}
			return err == nil, nil
		})
		if err == nil {
			err = start(ctx)
		}
		if ctx.Err() != nil {
			return nil //nolint:nilerr // The manager is stopping.
		}
		return err
	}))
}

func readEach(ctx context.Context, reader client.Reader, lists []client.ObjectList) error {
	for _, list := range lists {
		if err := reader.List(ctx, list, client.Limit(1)); err != nil {
			return err
		}
	}
	return nil
}
