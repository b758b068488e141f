package server

import (
	"context"
	"encoding/json"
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
}

func (c *calls) handler(name string, answer hookFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		var outcome handlers.Outcome
		var response runtimehooksv1.ResponseObject
		var malformed error
		refused := c.limits.admit(r, func(body []byte) {
			hooks := handlers.Hooks{Observe: func(_ context.Context, o handlers.Outcome) { outcome = o }}
			response, malformed = answer(r.Context(), hooks, body)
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
			outcome.Failed = response.GetStatus() != runtimehooksv1.ResponseStatusSuccess
			c.report(name, outcome, time.Since(started))
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(response) // It fails only if the caller has gone.
	})
}

func (c *calls) reportRefusal(name string, r *http.Request, reason string) {
	ctrl.Log.Info("Refused a request", "handler", name, "from", r.RemoteAddr, "reason", reason)
	c.metrics.count(name, resultRefused, 0, nil)
}

// report does not log a failure's message, because it may quote a value. Cluster API shows it on the Cluster.
func (c *calls) report(name string, outcome handlers.Outcome, took time.Duration) {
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
	default:
		log.V(2).Info("Answered a hook call", "took", took)
	}
	c.metrics.count(name, ended, took, outcome.FailedVariables)
}
