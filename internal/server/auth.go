package server

import (
	"context"
	"net/http"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authentication/authenticator"
	tokencache "k8s.io/apiserver/pkg/authentication/token/cache"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	authenticationclient "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	ctrl "sigs.k8s.io/controller-runtime"
)

// auth has the API server check each caller, with a TokenReview and a SubjectAccessReview.
//
// controller-runtime's filters.WithAuthenticationAndAuthorization does the same, but its authenticator returns an
// error for a bad token too. So it answers 500 in place of 401, and anyone can make it log errors.
type auth struct {
	tokens authenticator.Token
	access authorizer.Authorizer
}

func newAuth(o Options) (*auth, error) {
	config, _, err := o.apiServer()
	if err != nil {
		return nil, err
	}
	// Anyone can cause a review, so reviews are rate-limited to protect the API server.
	config.QPS = 5
	config.Burst = 20
	config.Timeout = requestTimeout
	authentication, err := authenticationclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	authorization, err := authorizationclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	access, err := authorizerfactory.DelegatingAuthorizerConfig{
		SubjectAccessReviewClient: authorization,
		AllowCacheTTL:             5 * time.Minute,
		DenyCacheTTL:              30 * time.Second,
		WebhookRetryBackoff:       &wait.Backoff{Steps: 1},
	}.New()
	if err != nil {
		return nil, err
	}
	return &auth{tokens: tokencache.New(reviewToken(authentication.TokenReviews()), false, time.Minute, time.Minute), access: access}, nil
}

// reviewToken returns an authenticator whose only error is that the review could not be made.
func reviewToken(reviews authenticationclient.TokenReviewInterface) authenticator.TokenFunc {
	return func(ctx context.Context, token string) (*authenticator.Response, bool, error) {
		review, err := reviews.Create(ctx, &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}, metav1.CreateOptions{})
		if err != nil || !review.Status.Authenticated {
			return nil, false, err
		}
		found := review.Status.User
		caller := &user.DefaultInfo{Name: found.Username, UID: found.UID, Groups: found.Groups, Extra: map[string][]string{}}
		for key, values := range found.Extra {
			caller.Extra[key] = values
		}
		return &authenticator.Response{User: caller}, true, nil
	}
}

func (a *auth) protect(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status, err := a.check(r)
		if err != nil {
			ctrl.Log.Error(err, "The API server could not check a caller of the diagnostics")
			status = http.StatusInternalServerError
		}
		if status != http.StatusOK {
			http.Error(w, http.StatusText(status), status)
			return
		}
		next(w, r)
	}
}

func (a *auth) check(r *http.Request) (status int, err error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		return http.StatusUnauthorized, nil
	}
	caller, known, err := a.tokens.AuthenticateToken(r.Context(), token)
	if !known {
		return http.StatusUnauthorized, err
	}
	decision, _, err := a.access.Authorize(r.Context(), authorizer.AttributesRecord{User: caller.User, Verb: strings.ToLower(r.Method), Path: r.URL.Path})
	if decision != authorizer.DecisionAllow {
		return http.StatusForbidden, err
	}
	return http.StatusOK, nil
}
