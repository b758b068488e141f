package server

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func post(body io.Reader) *http.Request { return httptest.NewRequest(http.MethodPost, "/", body) }

func TestLargeRequestsLeaveRoomForOrdinaryOnes(t *testing.T) {
	l := newLimits()
	large := func() *http.Request { return post(bytes.NewReader(make([]byte, maxBodyBytes))) }
	ignore := func([]byte) {}

	refused := l.admit(large(), func([]byte) {
		if got := l.admit(large(), ignore); got != errBusy {
			t.Errorf("a second large request: want %v, got %v", errBusy, got)
		}
		if got := l.admit(post(strings.NewReader("{}")), ignore); got != nil {
			t.Errorf("an ordinary request: %v", got)
		}
	})
	if refused != nil {
		t.Fatalf("a request of exactly the limit: %v", refused)
	}
	if !l.largeBytes.TryAcquire(budgetBytes) || !l.ordinaryBytes.TryAcquire(budgetBytes) || !l.values.TryAcquire(maxValues) {
		t.Error("the requests are over, but part of a budget is still taken")
	}
}

func TestABodyOfUnknownLengthIsCutOffAtTheLimit(t *testing.T) {
	body := io.MultiReader(bytes.NewReader(make([]byte, maxBodyBytes)), strings.NewReader("x"))
	if got := newLimits().admit(post(body), func([]byte) { t.Error("it was handled") }); got != errTooLarge {
		t.Errorf("want %v, got %v", errTooLarge, got)
	}
}
