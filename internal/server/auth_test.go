package server

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"k8s.io/apiserver/pkg/authentication/authenticator"
)

// The end-to-end tests have the answers of a real API server. This is the case in which it gives none.
func TestATokenThatCannotBeReviewedIsAServerError(t *testing.T) {
	a := &auth{tokens: authenticator.TokenFunc(func(context.Context, string) (*authenticator.Response, bool, error) {
		return nil, false, errors.New("connection refused")
	})}
	handler := a.protect(http.NotFound)
	for header, want := range map[string]int{"Bearer token": 500, "": 401, "Bearer ": 401, "Basic dXNlcg==": 401} {
		request := httptest.NewRequest(http.MethodGet, "/metrics", nil)
		recorder := httptest.NewRecorder()
		request.Header.Set("Authorization", header)
		handler.ServeHTTP(recorder, request)
		if recorder.Code != want {
			t.Errorf("%q: want %d, got %d", header, want, recorder.Code)
		}
	}
}
