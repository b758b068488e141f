package e2e

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testprogram"
	"capivara.dev/capivara/internal/testutil/traffic"
)

// startMeasuredServer starts a hook server. CAPIVARA_LOAD_BINARY names another build to compare with.
func startMeasuredServer(t *testing.T) *stack.Capivara {
	t.Helper()
	server := fixture.NewHookServer(t)
	server.Path = cmp.Or(os.Getenv("CAPIVARA_LOAD_BINARY"), server.Path)
	fixture.Must(t, server.Start(t.Context()))
	return server
}

func wantPeakBelow(t *testing.T, server *stack.Capivara, mebibytes int) {
	t.Helper()
	peak := peakResidentMiB(t, server.PID())
	t.Logf("peak resident memory: %d MiB", peak)
	if peak > mebibytes {
		t.Errorf("the server grew to %d MiB, and should stay below %d", peak, mebibytes)
	}
}

// peakResidentMiB is the most memory that a running process has had. Only Linux reports that.
func peakResidentMiB(t testing.TB, pid int) int {
	t.Helper()
	if _, err := os.Stat("/proc/self/status"); err != nil {
		testprogram.Missing(t, "/proc, to read a process's peak memory")
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	fixture.Must(t, err)
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int
	if _, err := fmt.Sscanf(line, "%d kB", &kibibytes); err != nil {
		t.Fatalf("process %d reports no peak memory: %v\n%s", pid, err, status)
	}
	return kibibytes >> 10
}

// manyUsers returns a value of the variable users, in which each key has about keyLength bytes.
func manyUsers(users, keys, keyLength int) string {
	key := fmt.Sprintf(`"ssh-rsa %s %%d"`, strings.Repeat("A", keyLength))
	var list []string
	for i := range users {
		var own []string
		for k := range keys {
			own = append(own, fmt.Sprintf(key, k))
		}
		list = append(list, fmt.Sprintf(`{"name": "user%d", "sshAuthorizedKeys": [%s]}`, i, strings.Join(own, ",")))
	}
	return "[" + strings.Join(list, ",") + "]"
}

func largeAnswerRequest() []byte {
	return traffic.PatchRequest(30, map[string]string{"users": manyUsers(64, 16, 716)})
}

// overridesRequest has 700 pools. Each has a different override, so each needs a patch of its own.
func overridesRequest() []byte {
	return traffic.PatchRequestWithOverrides(700, map[string]string{"users": manyUsers(64, 16, 716)}, func(pool int) map[string]string {
		return map[string]string{"ntp": fmt.Sprintf(`{"servers": ["time-%d.example.com"]}`, pool)}
	})
}

// These tests do not run in parallel with others, because they keep the processors busy.

func TestManyLargeAnswersAtOnceFitInMemory(t *testing.T) {
	server := startMeasuredServer(t)
	small, request := fixture.Caller(server), largeAnswerRequest()
	load := traffic.StartLoad(t.Context(), 1, 50*time.Millisecond, func(ctx context.Context) error { return small.Patch(ctx, traffic.SmallRequest()) })
	started := time.Now()
	var calls sync.WaitGroup
	for range 16 {
		calls.Go(func() {
			response, err := fixture.Caller(server).Client.Post(server.HookURL()+traffic.GeneratePatchesPath, "application/json", bytes.NewReader(request))
			if err != nil {
				t.Error(err)
				return
			}
			defer response.Body.Close()
			if size, err := io.Copy(io.Discard, response.Body); err != nil || size < 29e6 {
				t.Errorf("a request of %d bytes got %s with %d bytes, %v", len(request), response.Status, size, err)
			}
		})
	}
	calls.Wait()
	t.Logf("16 requests of %d KB took %s", len(request)/1000, time.Since(started).Round(100*time.Millisecond))
	fixture.Must(t, load.Stop())
	wantPeakBelow(t, server, 400)
}

func TestAnAnswerIsCutOffWhileItIsBuilt(t *testing.T) {
	server := startMeasuredServer(t)
	if err := fixture.Caller(server).Patch(t.Context(), overridesRequest()); err == nil || !strings.Contains(err.Error(), "the patches of all pools come to") {
		t.Errorf("got %v", err)
	}
	t.Logf("processor time: %.1f s", fixture.Metric(t, server, "process_cpu_seconds_total"))
	wantPeakBelow(t, server, 300)
}

func TestStalledSendersDoNotFailSmallCalls(t *testing.T) {
	server := startMeasuredServer(t)
	// Together they send twice the budget, and each stops one byte before its end.
	const size = 1 << 20
	for range 64 {
		conn := sendRaw(t, server, fmt.Sprintf("POST %s HTTP/1.1\r\nHost: capivara\r\nContent-Length: %d\r\n\r\n", traffic.GeneratePatchesPath, size+1))
		_, _ = conn.Write(make([]byte, size)) // The server may cut it off.
	}
	caller := fixture.Caller(server)
	fixture.Consistently(t, 2*time.Second, "small calls succeed", func() error { return caller.Patch(t.Context(), traffic.SmallRequest()) })
}

func TestStalledReadersDoNotFailOtherCalls(t *testing.T) {
	server := startMeasuredServer(t)
	request := largeAnswerRequest()
	post := func() *http.Response {
		response, err := fixture.Caller(server).Client.Post(server.HookURL()+traffic.GeneratePatchesPath, "application/json", bytes.NewReader(request))
		fixture.Must(t, err)
		return response
	}
	// Their answers use the whole budget for large answers, and they read none of it.
	first, second := post(), post()
	defer first.Body.Close()
	defer second.Body.Close()
	fixture.Must(t, fixture.Caller(server).Patch(t.Context(), traffic.SmallRequest()))
	fixture.Must(t, fixture.Caller(server).Patch(t.Context(), request))
}
