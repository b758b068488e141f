package server

import (
	"context"
	"net/http"
	"time"

	"k8s.io/klog/v2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"

	"capivara.dev/capivara/handlers"
)

// calls applies the limits before each hook call, and writes metrics and a log line after it.
type calls struct {
	draining <-chan struct{}
	limits   *limits
	metrics  *metrics
	// hooks has the fields that are the same for each call.
	hooks handlers.Hooks
}

func (c *calls) handler(name string, call hookFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		// The request's context ends when the caller leaves, and that stops the hook.
		ctx, cancel := context.WithTimeout(r.Context(), callTimeout)
		defer cancel()
		answer := c.limits.newAnswer(w)
		defer answer.release()

		var outcome handlers.Outcome
		var response runtimehooksv1.ResponseObject
		var malformed error
		refused := c.limits.admit(ctx, w, r, answer, func(body []byte) {
			hooks := c.hooks
			hooks.Reserve = answer.reserve
			hooks.Observe = func(_ context.Context, o handlers.Outcome) { outcome = o }
			response, malformed = call(ctx, hooks, body)
		})

		select {
		case <-c.draining:
			// The caller's next connection goes through the Service, to another replica.
			w.Header().Set("Connection", "close")
		default:
		}
		if refused != nil {
			c.reportRefusal(name, r, refused.reason)
			http.Error(w, refused.reason, refused.status)
			return
		}
		if malformed != nil {
			c.reportRefusal(name, r, "the body is not this hook's request in JSON")
		} else {
			c.report(ctx, name, outcome, time.Since(started))
		}
		if err := answer.send(response); err != nil && ctx.Err() == nil {
			ctrl.Log.Info("The caller did not read the whole answer", "handler", name, "from", r.RemoteAddr, "reason", err.Error())
		}
	})
}

func (c *calls) reportRefusal(name string, r *http.Request, reason string) {
	ctrl.Log.Info("Refused a request", "handler", name, "from", r.RemoteAddr, "reason", reason)
	c.metrics.count(name, resultRefused, 0, nil)
}

// report does not log a failure's message, because it may quote a value. Cluster API shows it on the Cluster.
func (c *calls) report(ctx context.Context, name string, outcome handlers.Outcome, took time.Duration) {
	log := ctrl.Log.WithValues("handler", name)
	if outcome.Cluster.Name != "" {
		log = log.WithValues("Cluster", klog.KRef(outcome.Cluster.Namespace, outcome.Cluster.Name))
	}
	ended := resultSuccess
	switch {
	case outcome.Panic != "":
		ended = resultPanic
		log.Error(nil, "A hook panicked", "stack", outcome.Panic)
	case outcome.Failed && ctx.Err() != nil:
		ended = resultFailure
		log.Info("Stopped a hook call, because its caller left or it took too long", "took", took)
	case outcome.Failed:
		ended = resultFailure
		log.Info("A hook call failed", "variables", outcome.FailedVariables)
	default:
		log.V(2).Info("Answered a hook call", "took", took)
	}
	c.metrics.count(name, ended, took, outcome.FailedVariables)
}
