package server

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/internal/testutil/traffic"
	"capivara.dev/capivara/internal/version"
)

// No request is known to make a hook panic, so this test uses a fake hook.
func TestAPanicIsCountedAndItsAnswerPassedOn(t *testing.T) {
	c := &calls{limits: newLimits(), metrics: newMetrics(prometheus.NewRegistry(), version.Info{}, time.Now)}
	const failure = `"status":"Failure"`
	handler := c.handler(handlers.GeneratePatchesName, func(ctx context.Context, hooks handlers.Hooks, _ []byte) (runtimehooksv1.ResponseObject, error) {
		hooks.Observe(ctx, handlers.Outcome{Handler: handlers.GeneratePatchesName, Failed: true, Panic: "a stack"})
		return &runtimehooksv1.GeneratePatchesResponse{CommonResponse: runtimehooksv1.CommonResponse{Status: runtimehooksv1.ResponseStatusFailure}}, nil
	})
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, post(strings.NewReader("{}")))

	if recorder.Code != http.StatusOK || !strings.Contains(recorder.Body.String(), failure) {
		t.Errorf("got %d %s", recorder.Code, recorder.Body)
	}
	if got := testutil.ToFloat64(c.metrics.calls.WithLabelValues(handlers.GeneratePatchesName, "panic")); got != 1 {
		t.Errorf("counted %v panics", got)
	}
}

func TestWorkStopsWhenTheCallerLeaves(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		caller, leave := context.WithCancel(t.Context())
		var patches atomic.Int64
		c := &calls{limits: newLimits(), metrics: newMetrics(prometheus.NewRegistry(), version.Info{}, time.Now)}
		// The real hook runs. Its caller leaves during the first patch, and the hook is held until the server has noticed.
		server := httptest.NewUnstartedServer(c.handler(handlers.GeneratePatchesName,
			func(ctx context.Context, hooks handlers.Hooks, body []byte) (runtimehooksv1.ResponseObject, error) {
				hooks.Reserve = func(ctx context.Context, _ int) error {
					patches.Add(1)
					leave()
					<-ctx.Done()
					if !errors.Is(ctx.Err(), context.Canceled) {
						t.Errorf("the server did not notice that the caller left: %v", ctx.Err())
					}
					return nil
				}
				return decodeFor(handlers.Hooks.GeneratePatches)(ctx, hooks, body)
			}))
		server.EnableHTTP2 = http2
		server.StartTLS()
		err := traffic.Caller{Client: server.Client(), URL: server.URL}.Patch(caller, traffic.PatchRequest(700, map[string]string{"ntp": `{"servers": ["a"]}`}))
		server.Close()

		// Taking the budget waits for the call to end.
		if err := c.limits.ordinaryAnswers.bytes.Acquire(t.Context(), answerBudgetBytes); err != nil {
			t.Fatal(err)
		}
		if !errors.Is(err, context.Canceled) || patches.Load() != 1 {
			t.Errorf("HTTP/2 %t: the caller got %v, and %d patches were made", http2, err, patches.Load())
		}
	}
}
