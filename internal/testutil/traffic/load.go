package traffic

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Load is a number of callers that repeat a call until stopped.
type Load struct {
	calls, failures atomic.Int64
	firstFailure    atomic.Pointer[error]
	stopped         atomic.Bool
	callers         sync.WaitGroup
}

// StartLoad starts callers that each wait for pause between calls, and go on until Stop or the end of ctx.
func StartLoad(ctx context.Context, callers int, pause time.Duration, call func(context.Context) error) *Load {
	l := &Load{}
	for range callers {
		l.callers.Go(func() {
			for ; !l.stopped.Load() && ctx.Err() == nil; time.Sleep(pause) {
				if err := call(ctx); err != nil {
					l.failures.Add(1)
					l.firstFailure.CompareAndSwap(nil, &err)
				}
				l.calls.Add(1)
			}
		})
	}
	return l
}

// Calls is how many have ended so far.
func (l *Load) Calls() int64 { return l.calls.Load() }

// Stop waits for the calls in progress. It returns an error if any call failed, or none was made.
func (l *Load) Stop() error {
	l.stopped.Store(true)
	l.callers.Wait()
	if first := l.firstFailure.Load(); first != nil {
		return fmt.Errorf("%d of %d calls failed, the first with: %w", l.failures.Load(), l.Calls(), *first)
	}
	if l.Calls() == 0 {
		return errors.New("no call was made")
	}
	return nil
}
