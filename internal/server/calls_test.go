package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/internal/version"
)

// No request is known to make a hook panic, so this plays the handler's part.
func TestAPanicIsCountedAndItsAnswerPassedOn(t *testing.T) {
	c := &calls{limits: newLimits(), metrics: newMetrics(prometheus.NewRegistry(), version.Info{}, time.Now)}
	const failure = `{"status":"Failure"}`
	handler := c.wrap(handlers.GeneratePatchesName, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		noteOutcome(r.Context(), handlers.Outcome{Handler: handlers.GeneratePatchesName, Failed: true, Panic: "a stack"})
		fmt.Fprint(w, failure)
	}))
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, post(strings.NewReader("{}")))

	if recorder.Code != http.StatusOK || recorder.Body.String() != failure {
		t.Errorf("got %d %s", recorder.Code, recorder.Body)
	}
	if got := testutil.ToFloat64(c.metrics.calls.WithLabelValues(handlers.GeneratePatchesName, "panic")); got != 1 {
		t.Errorf("counted %v panics", got)
	}
}
