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
	cluster.Mistaken(t, "oidc.issuers[0].username.prefix: is put before each name", `write "" for no prefix`)
	cluster.Mistaken(t, "oidc.issuers[0].groups.prefix: is put before each name")
	hook.Cluster{Values: full("oidc")}.AtRevision(2).Unwarned(t)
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
