package e2e

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/traffic"
)

func TestBadRequestsAreRefusedWhileOtherCallsGoOn(t *testing.T) {
	t.Parallel()
	server := fixture.StartHookServer(t)
	good := fixture.Caller(server)
	load := traffic.StartLoad(t.Context(), 2, 50*time.Millisecond, func(ctx context.Context) error { return good.Patch(ctx, traffic.SmallRequest()) })

	// The slow clients come first, and stall through all the rest.
	const header = "POST " + traffic.GeneratePatchesPath + " HTTP/1.1\r\nHost: capivara\r\n"
	slowHeader := sendRaw(t, server, header)
	var slowBodies []*tls.Conn
	for range 50 {
		slowBodies = append(slowBodies, sendRaw(t, server, header+"Content-Length: 2000000\r\n\r\n{"))
	}

	valid := string(traffic.SmallRequest())
	deep := func(levels int) string {
		return strings.Replace(valid, `{"servers":["time.example.com"]}`, strings.Repeat("[", levels)+strings.Repeat("]", levels), 1)
	}
	repeated := string(traffic.PatchRequest(1500, map[string]string{"users": manyUsers(16, 1, 2000)}))
	for _, c := range []struct {
		name, body string
		status     int
		message    string
	}{
		{"empty", "", 200, "unexpected end of JSON input"},
		{"cut short", valid[:len(valid)/2], 200, "unexpected end of JSON input"},
		{"not JSON", "\xff\x00<html>", 200, "invalid character"},
		{"another shape", `{"items": 3}`, 200, "cannot unmarshal number"},
		{"deeply nested", deep(100_000), 200, "exceeded max depth"},
		{"as deep as JSON may be", deep(9_000), 200, "ntp"},
		{"a large value in many pools", repeated, 200, "the patches of all pools come to"},
		{"many small values", `{"items": [` + strings.Repeat("{},", 500_000) + `{}]}`, 413, "more than 400000 JSON values"},
	} {
		status, answer, err := fixture.Caller(server).Post(t.Context(), traffic.GeneratePatchesPath, strings.NewReader(c.body))
		failed := status != http.StatusOK || bytes.Contains(answer, []byte(`"status":"Failure"`))
		if err != nil || status != c.status || !failed || !bytes.Contains(answer, []byte(c.message)) || len(answer) > 2000 {
			t.Errorf("%s: want a short refusal with status %d and %q, got %d %.300s (%d bytes), %v", c.name, c.status, c.message, status, answer, len(answer), err)
		}
	}

	wantRawAnswer(t, sendRaw(t, server, header+"Content-Length: 30000000\r\n\r\n"), 413, "larger than 20 MiB")
	truncated := sendRaw(t, server, header+"Content-Length: 1000\r\n\r\n{")
	fixture.Must(t, truncated.CloseWrite())
	wantRawAnswer(t, truncated, 400, "ended before its body was complete")

	var flood sync.WaitGroup
	for range 16 {
		flood.Go(func() {
			status, answer, err := fixture.Caller(server).Post(t.Context(), traffic.GeneratePatchesPath, endless{})
			if err != nil || !slices.Contains([]int{408, 413, 503}, status) {
				t.Errorf("an endless body: want it refused as too slow, too large or because the server is busy, got %d %s, %v", status, answer, err)
			}
		})
	}
	flood.Wait()
	justAllowed := `{"items": [` + strings.Repeat("{},", 190_000) + `{}]}`
	for range 8 {
		flood.Go(func() {
			if _, _, err := fixture.Caller(server).Post(t.Context(), traffic.GeneratePatchesPath, strings.NewReader(justAllowed)); err != nil {
				t.Error(err)
			}
		})
	}
	flood.Wait()

	if rest, err := io.ReadAll(slowHeader); os.IsTimeout(err) {
		t.Errorf("a client that never ends its header is kept, with %q", rest)
	}
	for _, conn := range slowBodies {
		wantRawAnswer(t, conn, 408, "did not arrive within 10s")
	}
	fixture.Must(t, load.Stop())
	fixture.WaitMetric(t, server, 50+6+2+16, "capivara_hook_calls_total", "result=refused")

	// Without the limits, the endless bodies alone would take 320 MiB and twice that in copies.
	wantPeakBelow(t, server, 400)
}

// endless is a body of unknown length that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func sendRaw(t *testing.T, server *stack.Capivara, text string) *tls.Conn {
	t.Helper()
	conn, err := tls.Dial("tcp", server.HookPort.Address(), server.CA.TLSConfig())
	fixture.Must(t, err)
	t.Cleanup(func() { conn.Close() })
	fixture.Must(t, conn.SetDeadline(time.Now().Add(2*time.Minute)))
	_, err = fmt.Fprint(conn, text)
	fixture.Must(t, err)
	return conn
}

func wantRawAnswer(t *testing.T, conn *tls.Conn, status int, message string) {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	fixture.Must(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if response.StatusCode != status || !bytes.Contains(body, []byte(message)) {
		t.Errorf("want %d and %q, got %s %s", status, message, response.Status, body)
	}
}
