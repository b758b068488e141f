package server

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/util/wait"
)

// A caller has stalled if it takes longer than stallTimeout to send or to read progressBytes.
const (
	stallTimeout  = time.Second
	progressBytes = 64 << 10
)

// budget is an amount of memory that calls share. While a call waits for its part, the calls whose callers have
// stalled are interrupted, and give theirs back.
type budget struct {
	bytes *semaphore.Weighted

	mu sync.Mutex
	// blocked holds the shares that are waiting for their caller, with the time at which each counts as stalled.
	blocked map[*share]time.Time
}

func newBudget(bytes int64) *budget {
	return &budget{bytes: semaphore.NewWeighted(bytes), blocked: map[*share]time.Time{}}
}

func (b *budget) interruptStalled(context.Context) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for s, stalledAt := range b.blocked {
		if now := time.Now(); now.After(stalledAt) {
			s.interrupted = true
			_ = s.setDeadline(now) // It fails only if the connection is already closed.
			delete(b.blocked, s)
		}
	}
}

// share is one call's part of a budget.
type share struct {
	budget *budget
	// setDeadline sets the read or the write deadline of the call's connection.
	setDeadline func(time.Time) error
	taken       int64
	interrupted bool

	// waited and moved are the time and the bytes since the caller last made progress.
	waited time.Duration
	moved  int
}

// take adds to the share. If the budget is used up, it waits in line for at most timeout.
func (s *share) take(ctx context.Context, bytes int64, timeout time.Duration) error {
	if !s.budget.bytes.TryAcquire(bytes) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		go wait.UntilWithContext(ctx, s.budget.interruptStalled, stallTimeout/10)
		if s.budget.bytes.Acquire(ctx, bytes) != nil {
			return errBusy
		}
	}
	s.taken += bytes
	return nil
}

func (s *share) release() {
	s.budget.bytes.Release(s.taken)
	s.taken = 0
}

// transfer calls the Read or the Write of the call's connection, which can be interrupted if the caller stalls.
func (s *share) transfer(readOrWrite func([]byte) (int, error), p []byte) (int, error) {
	started := time.Now()
	s.budget.mu.Lock()
	s.budget.blocked[s] = started.Add(stallTimeout - s.waited)
	s.budget.mu.Unlock()

	n, err := readOrWrite(p)

	s.budget.mu.Lock()
	delete(s.budget.blocked, s)
	s.budget.mu.Unlock()
	s.waited += time.Since(started)
	s.moved += n
	if s.moved >= progressBytes {
		s.waited, s.moved = 0, 0
	}
	return n, err
}
