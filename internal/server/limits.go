package server

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"golang.org/x/sync/semaphore"
)

// A request for a Cluster with 300 pools has about 1.3 MB and 60,000 JSON values.
const (
	// maxBodyBytes is the same limit as in Cluster API's SDK.
	maxBodyBytes = 20 << 20
	// ordinaryBodyBytes is the size up to which a request is not large. Large requests have their own budget, so
	// many of them at once leave room for the others.
	ordinaryBodyBytes = 2 << 20
	budgetBytes       = 32 << 20
	// maxValues bounds what is decoded at one time, over all requests: `{},` is 3 bytes, but decodes into hundreds.
	maxValues = 400_000
	// maxPatchBytes bounds one answer.
	maxPatchBytes = 32 << 20
)

// refusal is the answer to a request that reaches no handler.
type refusal struct {
	status int
	reason string
}

func (r *refusal) Error() string { return r.reason }

var (
	errTooLarge      = &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is larger than %d MiB", maxBodyBytes>>20)}
	errTooManyValues = &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the request has more than %d JSON values", maxValues)}
	errTooSlow       = &refusal{http.StatusRequestTimeout, fmt.Sprintf("the request did not arrive within %s", requestTimeout)}
	errTruncated     = &refusal{http.StatusBadRequest, "the request ended before its body was complete"}
	errBusy          = &refusal{http.StatusServiceUnavailable, "too many requests of this size are in progress; try again"}
)

// limits bound the memory that requests take, however many arrive and whatever they hold.
type limits struct {
	ordinaryBytes, largeBytes, values *semaphore.Weighted
}

func newLimits() *limits {
	return &limits{
		ordinaryBytes: semaphore.NewWeighted(budgetBytes),
		largeBytes:    semaphore.NewWeighted(budgetBytes),
		values:        semaphore.NewWeighted(maxValues),
	}
}

// admit reads the request's body and calls handle with it, or returns the reason for refusing it.
func (l *limits) admit(r *http.Request, handle func(body []byte)) *refusal {
	if r.ContentLength > maxBodyBytes {
		return errTooLarge
	}
	reader := &chargedReader{source: r.Body, budget: l.largeBytes}
	if r.ContentLength >= 0 && r.ContentLength <= ordinaryBodyBytes {
		reader.budget = l.ordinaryBytes
	}
	defer reader.refund()

	body, err := io.ReadAll(reader)
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return errTooSlow
	}
	if err != nil {
		return errTruncated
	}

	values := countValues(body)
	if values > maxValues {
		return errTooManyValues
	}
	// The calls ahead of this one need only the processor, so waiting for them is short.
	if l.values.Acquire(r.Context(), values) != nil {
		return errBusy
	}
	defer l.values.Release(values)
	handle(body)
	return nil
}

// countValues returns an upper bound for the number of JSON values. Every value except the first follows one of these bytes.
func countValues(body []byte) int64 {
	return int64(1 + bytes.Count(body, []byte(",")) + bytes.Count(body, []byte("[")) + bytes.Count(body, []byte("{")))
}

// chargedReader takes from a budget as bytes arrive, so a caller that announces a body and does not send it uses none of it.
type chargedReader struct {
	source  io.Reader
	budget  *semaphore.Weighted
	charged int64
}

func (c *chargedReader) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	if c.charged+int64(n) > maxBodyBytes {
		return 0, errTooLarge
	}
	if !c.budget.TryAcquire(int64(n)) {
		return 0, errBusy
	}
	c.charged += int64(n)
	return n, err
}

func (c *chargedReader) refund() { c.budget.Release(c.charged) }
