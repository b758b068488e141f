package controlplane_test

import (
	"strings"
	"testing"

	apiserverv1 "k8s.io/apiserver/pkg/apis/apiserver/v1"
	"sigs.k8s.io/yaml"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
)

const authenticationConfig = "/etc/kubernetes/capivara/authentication.yaml"

func TestOIDCFollowsTheControlPlanesOwnVersion(t *testing.T) {
	cluster := hook.Cluster{Values: full("oidc")}
	for version, want := range map[string]string{"v1.30.0": "v1beta1", "v1.33.9": "v1beta1", "v1.34.0-rc.1": "v1", "v1.35.2": "v1"} {
		cluster.ControlPlane.Version = version
		if got := machine(t, cluster).Read(t).Text(authenticationConfig); !strings.HasPrefix(got, "apiVersion: apiserver.config.k8s.io/"+want+"\n") {
			t.Errorf("%s gets:\n%s", version, got)
		}
	}
	cluster.ControlPlane.Version = "v1.29.9"
	cluster.Refused(t, "oidc: needs Kubernetes 1.30")
}

func TestOIDCCAFromASecretCannotBecomeConfiguration(t *testing.T) {
	m := machine(t, hook.Cluster{Values: full("oidc")})
	m.Secrets = map[string]string{"lab-ca/ca.crt": "anonymous: {enabled: true}\n" + strings.ReplaceAll(hook.Certificate, "\n", "\r\n")}
	root := testnode.NewRoot(t).Install(m.Read(t))
	for range 2 {
		var got apiserverv1.AuthenticationConfiguration
		if err := yaml.UnmarshalStrict([]byte(root.MustBoot().Text(authenticationConfig)), &got); err != nil {
			t.Fatal(err)
		}
		if got.Anonymous != nil || got.JWT[0].Issuer.CertificateAuthority != hook.Certificate || got.JWT[1].Issuer.CertificateAuthority != hook.Certificate {
			t.Errorf("the configuration is:\n%s", root.Text(authenticationConfig))
		}
	}

	m.Secrets["lab-ca/ca.crt"] = "not a certificate"
	testnode.NewRoot(t).Install(m.Read(t)).BootFails("oidc-ca-1.crt holds no PEM certificate")
}

func TestOIDCConflictsWithOtherWaysToConfigureIt(t *testing.T) {
	for arguments, want := range map[string]string{
		"{oidc-issuer-url: 'https://a'}":                     "oidc: cannot be used with the API server's --oidc-issuer-url from the class",
		"{service-account-issuer: 'https://id.example.com'}": "which names one of its issuers",
		"{authentication-config: /a.yaml}":                   "oidc: would replace the class's own --authentication-config",
	} {
		hook.Cluster{APIVersion: "v1beta1", Values: full("oidc"), Class: "{clusterConfiguration: {apiServer: {extraArgs: " + arguments + "}}}"}.Refused(t, want)
	}
	values := full("oidc")
	values["extraArgs"] = "{apiServer: {oidc-client-id: a}}"
	hook.Cluster{Values: values}.Refused(t, "--oidc-client-id from extraArgs.apiServer[oidc-client-id]")
}

func TestDashAsAPrefixIsAMistake(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{"oidc": "{issuers: [{url: 'https://a', audiences: [a], username: {claim: sub, prefix: '-'}, groups: {claim: g, prefix: '-'}}]}"}}
	cluster.Refused(t, "oidc.issuers[0].username.prefix: is put before each name", `write "" for no prefix`)
	cluster.Refused(t, "oidc.issuers[0].groups.prefix: is put before each name")
	hook.Cluster{Values: full("oidc")}.Unwarned(t)
}

func TestOIDCRefusals(t *testing.T) {
	const issuer = "{url: 'https://a', audiences: [a], username: {claim: sub, prefix: ''}}"
	hook.Refusals(t, "oidc", map[string]string{
		"{issuers: [{url: 'http://a', audiences: [a], username: {claim: sub, prefix: ''}}]}":     "issuers[0].url: must be an https URL",
		"{issuers: [{url: 'https://a', audiences: [a], username: {claim: sub}}]}":                "issuers[0].username.prefix: required",
		"{issuers: [{url: 'https://a', audiences: [a, a], username: {claim: sub, prefix: ''}}]}": "issuers[0].audiences[1]: has the same value",
		"{issuers: [" + issuer + ", " + issuer + "]}":                                            "issuers[1]: has the same url",
	})
}

// issuerWith returns a value with one issuer. Its fields take the place of the usual username, if they have one.
func issuerWith(fields string) string {
	if !strings.Contains(fields, "username: ") {
		fields += ", username: {claim: sub, prefix: ''}"
	}
	return "{issuers: [{url: 'https://a', audiences: [a], " + fields + "}]}"
}

func TestTheEgressSelectorsFileMayComeFromExtraArgs(t *testing.T) {
	hook.Cluster{Values: hook.Values{
		"oidc": issuerWith("egressSelectorType: cluster"), "extraArgs": "{apiServer: {egress-selector-config-file: /etc/kubernetes/pki/egress.yaml}}",
	}}.Unwarned(t)
}

func TestOIDCRefusesWhatTheAPIServerWould(t *testing.T) {
	messages := map[string]string{}
	for fields, message := range map[string]string{
		"username: {prefix: a}":                                      "username.claim: required, unless expression",
		"username: {expression: claims.sub, prefix: a}":              "username: set either expression, or claim and prefix",
		"username: {expression: 'claims.sub +'}":                     "username.expression: compilation failed",
		"username: {expression: claims.email}":                       "username.expression: claims.email_verified must be used",
		"groups: {expression: user.groups}":                          "groups.expression: compilation failed: ERROR: <input>:1:1: undeclared reference to 'user'",
		"uid: {claim: a, expression: claims.a}":                      "uid: set exactly one",
		"uid: {expression: \"'ë'\"}":                                 "uid.expression: must be an expression in ASCII",
		"extra: [{key: tenant, valueExpression: claims.a}]":          "extra[0].key: must be a domain-prefixed path",
		"extra: [{key: k8s.io/a, valueExpression: claims.a}]":        "extra[0].key: k8s.io, kubernetes.io and their subdomains are reserved",
		"claimValidationRules: [{expression: claims.a}]":             "claimValidationRules[0].expression: must evaluate to bool",
		"claimValidationRules: [{claim: a, message: b}]":             "claimValidationRules[0]: set either claim and requiredValue",
		"claimValidationRules: [{claim: a}, {claim: a}]":             "claimValidationRules[1].claim: duplicate value",
		"claimValidationRules: [{claim: a}], requiredClaims: {a: b}": "claimValidationRules[0]: names a claim of requiredClaims",
		"userValidationRules: [{expression: \"user.name == 'a'\"}]":  "userValidationRules[0].expression: compilation failed",
		"groups: {claim: g, prefix: ''}, requiredGroups: []":         "at least 1",
		"requiredGroups: [a]":                                        "requiredGroups needs groups",
		"discoveryURL: 'https://a/'":                                 "discoveryURL: discoveryURL must be different from URL",
		"egressSelectorType: cluster":                                "egressSelectorType: needs the API server's --egress-selector-config-file",
	} {
		messages[issuerWith(fields)] = message
	}
	hook.Refusals(t, "oidc", messages)
}

func TestOIDCRefusesFunctionsThatTheControlPlaneLacks(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{"oidc": issuerWith(`userValidationRules: [{expression: "user.username in [user.uid, 'a']"}, {expression: "user.groups.sort()[0] == 'a'"}]`)}}
	cluster.Patch(t)
	cluster.ControlPlane.Version = "v1.33.2"
	if message := cluster.Refused(t, "oidc.issuers[0].userValidationRules[1].expression: uses a function that CEL lacks in Kubernetes 1.33"); strings.Contains(message, "Rules[0]") {
		t.Error(message)
	}
}

func TestOIDCRefusesRulesThatLockEveryoneOut(t *testing.T) {
	for fields, message := range map[string]string{
		"requiredClaims: {groups: g1}":                                  "requiredClaims[groups]: names a claim that is a list",
		"requiredClaims: {email_verified: 'true'}":                      "requiredClaims[email_verified]: names a claim that is a boolean",
		"requiredClaims: {teams: a}, groups: {claim: teams, prefix: a}": "requiredClaims[teams]: names the claim of the groups",
		"claimValidationRules: [{claim: roles, requiredValue: a}]":      "claimValidationRules[0].claim: names a claim that is a list",
		"username: {claim: groups, prefix: ''}":                         "username.claim: names a claim that is a list",
		"uid: {claim: iat}":                                             "uid.claim: names a claim that is a number",
		"groups: {claim: g, prefix: 'a:'}, requiredGroups: [b, 'a:b']":  "requiredGroups[1]: starts with groups.prefix",
	} {
		hook.Cluster{Values: hook.Values{"oidc": issuerWith(fields)}}.Refused(t, message)
	}
	hook.Cluster{Values: hook.Values{"oidc": issuerWith("requiredClaims: {hd: example.com}, groups: {claim: hd, prefix: a}")}}.Unwarned(t)
}
