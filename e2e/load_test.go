package e2e

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/traffic"
)

func TestSustainedLoad(t *testing.T) {
	if os.Getenv("CAPIVARA_LOAD") == "" {
		t.Skip("make load and make load-race run this")
	}
	period, err := time.ParseDuration(os.Getenv("CAPIVARA_LOAD"))
	fixture.Must(t, err)
	server := startMeasuredServer(t)

	caller := fixture.Caller(server)
	request := traffic.PatchRequest(30, map[string]string{
		"ntp":   `{"servers": ["time.example.com"]}`,
		"users": `[{"name": "ops", "sudo": "ALL=(ALL) NOPASSWD: ALL"}]`,
		"proxy": `{"https": "http://proxy.example.com:3128"}`,
	})
	patches := traffic.StartLoad(t.Context(), 16, 0, func(ctx context.Context) error { return caller.Patch(ctx, request) })
	discoveries := traffic.StartLoad(t.Context(), 1, 200*time.Millisecond, func(ctx context.Context) error {
		return caller.Call(ctx, traffic.DiscoverVariablesPath, []byte(`{"settings": {"variablePrefix": "acme"}}`), &runtimehooksv1.DiscoverVariablesResponse{})
	})

	// The live heap is what the last collection could not free, so it shows a leak long before resident memory does.
	const samples = 60
	var live, resident []float64
	for range samples {
		time.Sleep(period / samples)
		live = append(live, fixture.Metric(t, server, "go_gc_heap_live_bytes")/(1<<20))
		resident = append(resident, fixture.Metric(t, server, "process_resident_memory_bytes")/(1<<20))
	}
	fixture.Must(t, patches.Stop())
	fixture.Must(t, discoveries.Stop())

	// The first quarter is for warming up.
	median := func(values []float64, quarter int) float64 {
		return slices.Sorted(slices.Values(values[quarter*samples/4:][:samples/4]))[samples/8]
	}
	t.Logf("%d calls of %d KB in %s, none failed", patches.Calls(), len(request)/1000, period)
	t.Logf("%.1f ms of the server's processor time for each, TLS included", 1000*fixture.Metric(t, server, "process_cpu_seconds_total")/float64(patches.Calls()))
	for name, values := range map[string][]float64{"live heap": live, "resident memory": resident} {
		early, late := median(values, 1), median(values, 3)
		t.Logf("%s: %.1f MiB in the second quarter, %.1f MiB in the last", name, early, late)
		if late > early*1.1+2 {
			t.Errorf("%s grew", name)
		}
	}
	if err := server.Stop(); err != nil || strings.Contains(server.Log(), "DATA RACE") {
		t.Errorf("the server did not end cleanly: %v\n%s", err, server.Log())
	}
}
