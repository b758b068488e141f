package fleet

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
)

// Each calls work with the index of every Cluster, on all cores, until one call fails. It calls progress, if that is
// not nil, after each Cluster and from one goroutine at a time.
func Each(ctx context.Context, clusters []types.NamespacedName, progress func(done, total int), work func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var mu sync.Mutex
	done := 0
	for i := range clusters {
		group.Go(func() (err error) {
			// A Go program that panics exits with status 2, which a pipeline would take for a verdict.
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("internal error at Cluster %s: %v\n%s", clusters[i], cause, debug.Stack())
				}
			}()
			if err := ctx.Err(); err != nil {
				return err
			}
			err = work(ctx, i)
			mu.Lock()
			defer mu.Unlock()
			if done++; progress != nil {
				progress(done, len(clusters))
			}
			return err
		})
	}
	return group.Wait()
}
