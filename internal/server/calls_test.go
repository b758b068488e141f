package server

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/handlers"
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
