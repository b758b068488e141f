package server

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"k8s.io/klog/v2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"

	"capivara.dev/capivara/handlers"
)

// calls is what surrounds every hook call: limits before it, and metrics and a log line after it.
type calls struct {
	draining <-chan struct{}
	limits   *limits
	metrics  *metrics
}

func (c *calls) wrap(name string, sdk http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		var outcome handlers.Outcome
		var response answer
		refused := c.limits.admit(r, func(body []byte) {
			admitted := r.WithContext(context.WithValue(r.Context(), outcomeKey{}, &outcome))
			admitted.Body = io.NopCloser(bytes.NewReader(body))
			response = capture(sdk, admitted)
		})

		select {
		case <-c.draining:
			// The caller's next connection goes through the Service, to another replica.
			w.Header().Set("Connection", "close")
		default:
		}
		if refused != nil {
			c.metrics.count(name, resultRefused, 0, nil)
			ctrl.Log.Info("Refused a request", "handler", name, "from", r.RemoteAddr, "reason", refused.reason)
			http.Error(w, refused.reason, refused.status)
			return
		}
		c.report(name, r, outcome, response, time.Since(started))
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(response.status)
		_, _ = w.Write(response.body) // a caller that has gone needs no answer
	})
}

// report leaves a failure's message out of the log, since it may quote a value. Cluster API shows it on the Cluster.
func (c *calls) report(name string, r *http.Request, outcome handlers.Outcome, response answer, took time.Duration) {
	log := ctrl.Log.WithValues("handler", name)
	if outcome.Cluster.Name != "" {
		log = log.WithValues("Cluster", klog.KRef(outcome.Cluster.Namespace, outcome.Cluster.Name))
	}
	ended := resultSuccess
	switch {
	case outcome.Panic != "":
		ended = resultPanic
		log.Error(nil, "A hook panicked", "stack", outcome.Panic)
	case outcome.Failed:
		ended = resultFailure
		log.Info("A hook call failed", "variables", outcome.FailedVariables)
	case outcome.Handler == "" && !response.succeeded():
		ended = resultRefused
		log.Info("Refused a request", "from", r.RemoteAddr, "reason", "the body is not this hook's request in JSON")
	default:
		log.V(2).Info("Answered a hook call", "took", took)
	}
	c.metrics.count(name, ended, took, outcome.FailedVariables)
}

type outcomeKey struct{}

// outcomeIn returns the place that carries a handler's outcome through the SDK, back to wrap.
func outcomeIn(ctx context.Context) *handlers.Outcome {
	return ctx.Value(outcomeKey{}).(*handlers.Outcome)
}

func noteOutcome(ctx context.Context, outcome handlers.Outcome) { *outcomeIn(ctx) = outcome }

// answer is a response kept in memory, so that a caller who reads slowly holds no share of the limits.
type answer struct {
	status int
	body   []byte
}

func capture(handler http.Handler, r *http.Request) answer {
	a := answer{status: http.StatusOK}
	handler.ServeHTTP(&a, r)
	return a
}

func (a *answer) Header() http.Header    { return http.Header{} }
func (a *answer) WriteHeader(status int) { a.status = status }
func (a *answer) Write(p []byte) (int, error) {
	a.body = append(a.body, p...)
	return len(p), nil
}

func (a *answer) succeeded() bool {
	var response runtimehooksv1.CommonResponse
	return json.Unmarshal(a.body, &response) == nil && response.Status == runtimehooksv1.ResponseStatusSuccess
}
