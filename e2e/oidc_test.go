package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/issuer"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
)

// checkReview waits until the API server says want of a token: its user's name, ID, groups and extra, or why it is refused.
func checkReview(t *testing.T, server *stack.APIServer, token, want string) {
	t.Helper()
	fixture.Eventually(t, "the review of a token has "+want, func() error {
		review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
		fixture.Must(t, server.Client.Create(t.Context(), review))
		user := review.Status.User
		if got := fmt.Sprintf("%s %s %v %v %s", user.Username, user.UID, user.Groups, user.Extra, review.Status.Error); !strings.Contains(got, want) {
			return fmt.Errorf("it is %q", got)
		}
		return nil
	})
}

func TestAPIServerMapsAndChecksTokensByExpressions(t *testing.T) {
	t.Parallel()
	realm, plain, listed := issuer.Start(t), issuer.Start(t), issuer.Start(t)
	machine := testnode.Machine{Secrets: map[string]string{"realm/ca": realm.CA}, Spec: testhook.Cluster{Values: testhook.Values{"oidc": fmt.Sprintf(`
issuers:
- url: %q
  discoveryURL: %q
  caFrom: {name: realm, key: ca}
  audiences: [k]
  audienceMatchPolicy: MatchAny
  username: {expression: '"oidc:" + claims.sub'}
  groups: {expression: 'dyn(claims.realm_access.roles).map(r, "oidc:" + r)'}
  uid: {claim: sub}
  extra: [{key: example.com/team, valueExpression: 'claims.?team.orValue("")'}]
  requiredGroups: ['oidc:a', 'oidc:"b\ {{']
  requiredClaims: {hd: example.com}
  claimValidationRules:
  - message: the user has no second factor
    expression: |
      has(claims.mfa) &&
        claims.mfa == true
  userValidationRules: [{expression: 'user.uid != "root"', message: root may not log in}]
- {url: %q, ca: %q, audiences: [k], username: {claim: sub, prefix: ""}, groups: {expression: claims.realm_access.roles}, requiredGroups: [a]}
- {url: %q, ca: %q, audiences: [k], username: {claim: sub, prefix: ""}, requiredClaims: {teams: g1}}`,
		realm.URL, realm.URL+"/.well-known/openid-configuration", plain.URL, plain.CA, listed.URL, listed.CA),
	}}.Unwarned(t).Kubeadm(testhook.ControlPlane)}
	server := fixture.NewAPIServer(t, flagsWithHostPaths(t, testnode.NewRoot(t).Install(machine.Read(t)).MustBoot(), machine)...)

	const claims = `"aud": "k", "sub": "ana", "hd": "example.com", "mfa": true, "team": "shop", "realm_access": {"roles": ["a", "z"]}`
	for _, tc := range []struct{ old, replacement, want string }{
		{"", "", "oidc:ana ana [oidc:a oidc:z system:authenticated] map[example.com/team:[shop]]"},
		{`"team": "shop", `, "", "oidc:ana ana [oidc:a oidc:z system:authenticated] map[]"},
		{`"a", "z"`, `"\"b\\ {{"`, `oidc:ana ana [oidc:"b\ {{ system:authenticated]`},
		{`"a", `, "", "the user is in none of the required groups"},
		{`"mfa": true, `, "", "the user has no second factor"},
		{`"ana"`, `"root"`, "root may not log in"},
		{"example.com", "example.org", "required claim hd value does not match"},
	} {
		checkReview(t, server, realm.TokenWith(strings.Replace(claims, tc.old, tc.replacement, 1)), tc.want)
	}
	checkReview(t, server, plain.TokenWith(claims), "ana  [a z system:authenticated]")
	checkReview(t, server, plain.TokenWith(strings.Replace(claims, `["a", "z"]`, `"a"`, 1)), "ana  [a system:authenticated]")

	// This is why requiredClaims is refused for the claims that are known not to be strings.
	checkReview(t, server, listed.TokenWith(claims+`, "teams": "g1"`), "ana  [system:authenticated]")
	checkReview(t, server, listed.TokenWith(claims+`, "teams": ["g1"]`), "parse claim teams")
	checkReview(t, server, listed.TokenWith(claims+`, "teams": true`), "parse claim teams")
}

func TestTheGuideToEntraID(t *testing.T) {
	t.Parallel()
	const platform, developers = "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa", "bbbbbbbb-bbbb-bbbb-bbbb-bbbbbbbbbbbb"
	blocks, tenant := codeBlocks(t, "docs/entra-id.md", "yaml"), issuer.Start(t)
	variable := blockAs[[]clusterv1.ClusterVariable](t, blocks[0])[0]
	testhook.Cluster{Values: testhook.Values{variable.Name: string(variable.Value.Raw)}}.Unwarned(t)

	// An issuer on loopback takes the place of the tenant.
	local := regexp.MustCompile(`"url":"[^"]*"`).ReplaceAllLiteralString(string(variable.Value.Raw), fmt.Sprintf(`"url":%q,"ca":%q`, tenant.URL, tenant.CA))
	if strings.Contains(local, "microsoftonline") {
		t.Fatalf("the API server would call the real issuer: %s", local)
	}
	server, _ := apiServerFor(t, testhook.Cluster{Values: testhook.Values{variable.Name: local}})
	_, err := server.Kubectl(t.Context(), blocks[1], "create", "-f", "-")
	fixture.Must(t, err)

	token := func(groups string) string {
		return tenant.TokenWith(`"aud": "22222222-2222-2222-2222-222222222222", "sub": "s", "oid": "1234", "preferred_username": "ana@example.com"` + groups)
	}
	admin, developer, stranger := token(`, "groups": ["other", "`+platform+`"]`), token(`, "groups": ["`+developers+`"]`), token(`, "groups": ["other"]`)
	checkReview(t, server, admin, "entra:1234  [entra:other entra:"+platform+" system:authenticated] map[example.com/login:[ana@example.com]]")
	checkReview(t, server, stranger, "the user is in none of the required groups")

	for who, tc := range map[string]struct {
		token    string
		expected func(error) bool
	}{
		"the platform's member is let through": {admin, func(err error) bool { return err == nil }},
		"the developer is known, with no role": {developer, apierrors.IsForbidden},
		"another group's member is refused":    {stranger, apierrors.IsUnauthorized},
		"a token with no groups is refused":    {token(""), apierrors.IsUnauthorized},
	} {
		config := rest.AnonymousClientConfig(server.Config)
		config.BearerToken = tc.token
		user, err := client.New(config, client.Options{Mapper: server.Client.RESTMapper()})
		fixture.Must(t, err)
		fixture.Eventually(t, who, func() error {
			if err := user.List(t.Context(), &corev1.NodeList{}); !tc.expected(err) {
				return fmt.Errorf("the answer is: %w", err)
			}
			return nil
		})
	}
}
