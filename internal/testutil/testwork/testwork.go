// Package testwork lets a test bound the work that an input causes.
package testwork

import (
	"context"
	"runtime/metrics"
	"testing"
	"time"
)

const (
	// maxBytes counts all that is allocated, also what is freed again.
	maxBytes = 512 << 20
	// hangsAfter is far more than any bounded work takes on a slow machine.
	hangsAfter = time.Minute
)

// Bounded fails a test if work hangs, or allocates too much. The test must not be parallel.
func Bounded(t testing.TB, work func()) {
	t.Helper()
	before, done := allocated(), make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
	case <-time.After(hangsAfter):
		t.Fatal("it hangs")
	}
	if bytes := allocated() - before; bytes > maxBytes {
		t.Errorf("it allocated %d MiB", bytes>>20)
	}
}

func allocated() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

// Leaving is the context of a caller that leaves once the work has looked at it a number of times.
type Leaving struct {
	context.Context
	cancel context.CancelFunc
	// Looks is what remains of that number. It is negative by how often the work looked after that.
	Looks int
}

// LeaveAfter returns a [Leaving] for work on one goroutine.
func LeaveAfter(t testing.TB, looks int) *Leaving {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return &Leaving{ctx, cancel, looks}
}

// Err counts as a look.
func (l *Leaving) Err() error {
	l.look()
	return l.Context.Err()
}

// Done counts as a look.
func (l *Leaving) Done() <-chan struct{} {
	l.look()
	return l.Context.Done()
}

func (l *Leaving) look() {
	if l.Looks--; l.Looks <= 0 {
		l.cancel()
	}
}
