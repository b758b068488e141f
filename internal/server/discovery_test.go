package server

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/internal/version"
)

func TestDiscoveryIsTheSameAfterEveryStart(t *testing.T) {
	metrics := newMetrics(prometheus.NewRegistry(), version.Info{}, time.Now)
	for range 100 {
		handler := newHookHandler(t.Context(), metrics, handlers.Hooks{})
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, "/hooks.runtime.cluster.x-k8s.io/v1alpha1/discovery", strings.NewReader("{}")))
		var response runtimehooksv1.DiscoveryResponse
		if err := json.Unmarshal(recorder.Body.Bytes(), &response); err != nil {
			t.Fatalf("%v: %s", err, recorder.Body)
		}
		got := []string{string(response.Status)}
		for _, h := range response.Handlers {
			got = append(got, h.Name+" "+h.RequestHook.Hook)
		}
		if diff := cmp.Diff([]string{"Success", "discover-variables DiscoverVariables", "generate-patches GeneratePatches"}, got); diff != "" {
			t.Fatalf("(-want +got):\n%s", diff)
		}
	}
}
