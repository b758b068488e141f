package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
)

func post(body io.Reader) *http.Request { return httptest.NewRequest(http.MethodPost, "/", body) }

// admit passes one request through the limits, and releases what it took.
func admit(l *limits, w http.ResponseWriter, r *http.Request, handle func()) *refusal {
	a := l.newAnswer(w)
	defer a.release()
	return l.admit(r.Context(), w, r, a, func([]byte) { handle() })
}

func admitSmall(l *limits) *refusal {
	return admit(l, httptest.NewRecorder(), post(strings.NewReader("{}")), func() {})
}

func wantAllReleased(t *testing.T, l *limits) {
	t.Helper()
	if !l.largeBodies.bytes.TryAcquire(bodyBudgetBytes) || !l.ordinaryBodies.bytes.TryAcquire(bodyBudgetBytes) || !l.values.TryAcquire(maxValues) ||
		!l.largeAnswers.bytes.TryAcquire(answerBudgetBytes) || !l.ordinaryAnswers.bytes.TryAcquire(answerBudgetBytes) {
		t.Error("the calls are over, but part of a budget is still taken")
	}
}

func TestLargeRequestsLeaveRoomForOrdinaryOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLimits()
		body := make([]byte, maxBodyBytes)
		copy(body, strings.Repeat(",", maxValues-1))
		refused := admit(l, httptest.NewRecorder(), post(bytes.NewReader(body)), func() {
			if got := admit(l, httptest.NewRecorder(), post(bytes.NewReader(body)), func() {}); got != errBusy {
				t.Errorf("a second large request: want %v, got %v", errBusy, got)
			}
			if got := admitSmall(l); got != nil {
				t.Errorf("an ordinary request: %v", got)
			}
		})
		if refused != nil {
			t.Fatalf("a request at both limits: %v", refused)
		}
		wantAllReleased(t, l)
	})
}

func TestABodyOfUnknownLengthIsCutOffAtTheLimit(t *testing.T) {
	body := io.MultiReader(bytes.NewReader(make([]byte, maxBodyBytes)), strings.NewReader("x"))
	if got := admit(newLimits(), httptest.NewRecorder(), post(body), func() { t.Error("it was handled") }); got != errTooLarge {
		t.Errorf("want %v, got %v", errTooLarge, got)
	}
}

// pipeConnection is a call whose body comes from a pipe. Setting a read deadline ends the pipe at once.
type pipeConnection struct {
	http.ResponseWriter
	sender *io.PipeWriter
}

func (c pipeConnection) SetReadDeadline(time.Time) error {
	return c.sender.CloseWithError(os.ErrDeadlineExceeded)
}

func TestSlowSendersAreInterruptedOnlyWhenTheirMemoryIsNeeded(t *testing.T) {
	for name, trickle := range map[string]int{"stopped": 0, "sending a byte now and then": 1} {
		synctest.Test(t, func(t *testing.T) {
			l := newLimits()
			const senders = bodyBudgetBytes / ordinaryBodyBytes
			refusals := make(chan *refusal, senders)
			for range senders {
				body, sender := io.Pipe()
				r := post(body)
				r.ContentLength = ordinaryBodyBytes
				go func() { refusals <- admit(l, pipeConnection{httptest.NewRecorder(), sender}, r, func() {}) }()
				go func() {
					for _, err := sender.Write(make([]byte, ordinaryBodyBytes-100)); err == nil; _, err = sender.Write(make([]byte, trickle)) {
						time.Sleep(stallTimeout / 3)
					}
				}()
			}
			time.Sleep(3 * stallTimeout)
			if len(refusals) > 0 {
				t.Errorf("%s: a sender was refused although no other call was waiting", name)
			}
			if got := admit(l, httptest.NewRecorder(), post(bytes.NewReader(make([]byte, 10_000))), func() {}); got != nil {
				t.Errorf("%s: a small call: %v", name, got)
			}
			for range senders {
				if got := <-refusals; got != errStalled {
					t.Errorf("%s: want %v, got %v", name, errStalled, got)
				}
			}
			wantAllReleased(t, l)
			time.Sleep(stallTimeout) // Lets the senders end.
		})
	}
}

func TestASmallCallOutlastsRequestsThatWaitForEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLimits()
		// These requests fill the budget while they are half read. Their second halves join the line behind the small call.
		for range 2 * bodyBudgetBytes / ordinaryBodyBytes {
			body, sender := io.Pipe()
			r := post(body)
			r.ContentLength = ordinaryBodyBytes
			go func() {
				_ = admit(l, pipeConnection{httptest.NewRecorder(), sender}, r, func() {}) // Some are refused, and some then fit.
				body.Close()
			}()
			go func() {
				for range 2 {
					_, _ = sender.Write(make([]byte, ordinaryBodyBytes/2)) // It fails once the request is refused.
					time.Sleep(stallTimeout / 10)
				}
				sender.Close()
			}()
		}
		synctest.Wait()
		if got := admitSmall(l); got != nil {
			t.Errorf("a small call: %v", got)
		}
		time.Sleep(requestTimeout)
		wantAllReleased(t, l)
	})
}

func TestLargeAnswersWaitForEachOtherUntilTheirCallerLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLimits()
		results := make(chan error, 4)
		startLarge := func(ctx context.Context) *answer {
			a := l.newAnswer(httptest.NewRecorder())
			go func() { results <- a.reserve(ctx, ordinaryAnswerBytes+1) }()
			synctest.Wait()
			return a
		}
		first, second := startLarge(t.Context()), startLarge(t.Context())
		if err := errors.Join(<-results, <-results); err != nil {
			t.Fatal(err)
		}
		caller, leave := context.WithCancel(t.Context())
		startLarge(caller)
		fourth := startLarge(t.Context())
		if refused := admitSmall(l); len(results) > 0 || refused != nil {
			t.Errorf("%d large answers did not wait, and a small call got %v", len(results), refused)
		}

		leave()
		if <-results == nil {
			t.Error("an answer got room although none was free")
		}
		first.release()
		if err := <-results; err != nil {
			t.Errorf("the next answer in line: %v", err)
		}
		if err := fourth.reserve(t.Context(), maxPatchBytes); !errors.Is(err, errAnswerTooLarge) {
			t.Errorf("want %v, got %v", errAnswerTooLarge, err)
		}
		second.release()
		fourth.release()
		wantAllReleased(t, l)
	})
}

func TestPatchesAreSentAsTheyWouldBeEncodedWhole(t *testing.T) {
	for items := range 4 {
		var want, got runtimehooksv1.GeneratePatchesResponse
		want.Status = runtimehooksv1.ResponseStatusSuccess
		for i := range items {
			want.Items = append(want.Items, runtimehooksv1.GeneratePatchesResponseItem{
				UID: `a "uid"`, PatchType: runtimehooksv1.JSONMergePatchType, Patch: bytes.Repeat([]byte("x"), 1+i*progressBytes),
			})
		}
		recorder := httptest.NewRecorder()
		if err := errors.Join(newLimits().newAnswer(recorder).send(&want), json.Unmarshal(recorder.Body.Bytes(), &got)); err != nil {
			t.Fatal(err)
		}
		// cmp takes a second for this many bytes.
		if !reflect.DeepEqual(want, got) {
			t.Errorf("%d patches (-want +got):\n%s", items, cmp.Diff(want, got))
		}
	}
}
