package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/semaphore"
)

// A request for a Cluster with 300 pools has about 1.3 MB and 60,000 JSON values.
const (
	// maxBodyBytes is the same limit as in Cluster API's SDK.
	maxBodyBytes = 20 << 20
	// ordinaryBodyBytes is the size up to which a request is not large. Large requests have their own budget, so
	// many of them at once leave room for the others.
	ordinaryBodyBytes = 2 << 20
	bodyBudgetBytes   = 32 << 20
	// bodyWaitTimeout is long enough for stalled senders to be interrupted. It must not be much longer, because
	// requests that are only partly read can use up the budget and then wait for each other.
	bodyWaitTimeout = 2 * stallTimeout
	// A request of up to smallBodyBytes waits twice as long, so that larger ones give up first and make room for it.
	smallBodyBytes = 256 << 10

	// maxValues bounds what is decoded at one time, over all requests: `{},` is 3 bytes, but decodes into hundreds.
	maxValues = 400_000
	// A request with up to fewValues does not wait behind larger ones. The answers' budget bounds how many run at once.
	fewValues = 5_000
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
	errStalled       = &refusal{http.StatusRequestTimeout, "the request stalled while other requests needed its memory"}
	errTruncated     = &refusal{http.StatusBadRequest, "the request ended before its body was complete"}
	errBusy          = &refusal{http.StatusServiceUnavailable, "too many requests of this size are in progress; try again"}
)

// limits bound the memory that calls take, however many arrive and whatever they hold. http.MaxBytesReader and a limit
// on concurrent requests would bound only their product, which is gigabytes.
type limits struct {
	ordinaryBodies, largeBodies   *budget
	ordinaryAnswers, largeAnswers *budget
	values                        *semaphore.Weighted
}

func newLimits() *limits {
	return &limits{
		ordinaryBodies: newBudget(bodyBudgetBytes), largeBodies: newBudget(bodyBudgetBytes),
		ordinaryAnswers: newBudget(answerBudgetBytes), largeAnswers: newBudget(answerBudgetBytes),
		values: semaphore.NewWeighted(maxValues),
	}
}

// admit reads the request's body and calls handle with it once there is room for its answer, or returns the reason
// for refusing it.
func (l *limits) admit(ctx context.Context, w http.ResponseWriter, r *http.Request, a *answer, handle func(body []byte)) *refusal {
	if r.ContentLength > maxBodyBytes {
		return errTooLarge
	}
	share := &share{budget: l.largeBodies, setDeadline: http.NewResponseController(w).SetReadDeadline}
	if r.ContentLength >= 0 && r.ContentLength <= ordinaryBodyBytes {
		share.budget = l.ordinaryBodies
	}
	defer share.release()
	timeout := bodyWaitTimeout
	if r.ContentLength >= 0 && r.ContentLength <= smallBodyBytes {
		timeout *= 2
	}

	body, err := io.ReadAll(chargedReader{ctx, r.Body, share, timeout})
	switch refused, isRefusal := errors.AsType[*refusal](err); {
	case isRefusal:
		return refused
	case share.interrupted:
		return errStalled
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errTooSlow
	case err != nil:
		return errTruncated
	}

	if values := countValues(body); values > maxValues {
		return errTooManyValues
	} else if values > fewValues {
		if l.values.Acquire(ctx, values) != nil {
			return errBusy
		}
		defer l.values.Release(values)
	}
	if a.ordinary.take(ctx, ordinaryAnswerBytes, callTimeout) != nil {
		return errBusy
	}
	handle(body)
	return nil
}

// countValues returns an upper bound for the number of JSON values. Every value except the first follows one of these bytes.
func countValues(body []byte) int64 {
	return int64(1 + bytes.Count(body, []byte(",")) + bytes.Count(body, []byte("[")) + bytes.Count(body, []byte("{")))
}

// chargedReader takes from a budget as bytes arrive, so a caller that announces a body and does not send it uses none of it.
type chargedReader struct {
	ctx    context.Context
	source io.Reader
	share  *share
	// timeout is how long one read may wait for room in the budget.
	timeout time.Duration
}

func (c chargedReader) Read(p []byte) (int, error) {
	n, err := c.share.transfer(c.source.Read, p)
	if c.share.taken+int64(n) > maxBodyBytes {
		return 0, errTooLarge
	}
	if n > 0 {
		if err := c.share.take(c.ctx, int64(n), c.timeout); err != nil {
			return 0, err
		}
	}
	return n, err
}
