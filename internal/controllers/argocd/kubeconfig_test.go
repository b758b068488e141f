package argocd

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"capivara.dev/capivara/internal/testutil/pki"
)

type (
	clusterEntry = clientcmdapi.Cluster
	userEntry    = clientcmdapi.AuthInfo
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// kubeconfigOf returns a kubeconfig that also has a context which is not in use, and which would be refused.
func kubeconfigOf(t *testing.T, cluster clusterEntry, user userEntry) []byte {
	t.Helper()
	text, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clusterEntry{"used": &cluster, "other": {Server: "https://other.test", ProxyURL: "http://proxy.test"}},
		AuthInfos:      map[string]*userEntry{"used": &user, "other": {Exec: &clientcmdapi.ExecConfig{Command: "plugin"}}},
		Contexts:       map[string]*clientcmdapi.Context{"used": {Cluster: "used", AuthInfo: "used"}, "other": {Cluster: "other", AuthInfo: "other"}},
		CurrentContext: "used",
	})
	must(t, err)
	return text
}

func TestOnlyTheServerTheCAAndTheCredentialAreCopied(t *testing.T) {
	ca := pki.NewCA()
	admin := ca.Client("admin")
	encode := base64.StdEncoding.EncodeToString
	cluster := clusterEntry{Server: "https://prod.test:6443/", CertificateAuthorityData: ca.Cert, DisableCompression: true}
	for want, user := range map[string]userEntry{
		fmt.Sprintf(`{"bearerToken":"a.b-c","tlsClientConfig":{"insecure":false,"caData":%q}}`, encode(ca.Cert)): {Token: "a.b-c"},
		fmt.Sprintf(`{"tlsClientConfig":{"insecure":false,"certData":%q,"keyData":%q,"caData":%q}}`, encode(admin.Cert), encode(admin.Key), encode(ca.Cert)): {
			ClientCertificateData: admin.Cert, ClientKeyData: admin.Key,
		},
	} {
		conn, err := parseKubeconfig(kubeconfigOf(t, cluster, user))
		must(t, err)
		if conn.server != "https://prod.test:6443" || string(conn.config) != want {
			t.Errorf("got %s and %s, want %s", conn.server, conn.config, want)
		}
	}
}

func TestRefusedKubeconfigsAreExplainedAndNotQuoted(t *testing.T) {
	const private = "s3cret"
	ca := pki.NewCA()
	valid := clusterEntry{Server: "https://prod.test"}
	token := userEntry{Token: private}
	withServer := func(server string) []byte { return kubeconfigOf(t, clusterEntry{Server: server}, token) }
	for i, tc := range []struct {
		text []byte
		want string
	}{
		{nil, "cannot be read"},
		{[]byte("users: " + private), "cannot be read"},
		{[]byte("current-context: " + private), "has no current-context"},
		{[]byte("{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}]}"), "has no current-context"},
		{kubeconfigOf(t, valid, userEntry{Token: private, Exec: &clientcmdapi.ExecConfig{Command: private}, TokenFile: private}), "has exec, tokenFile, and"},
		{kubeconfigOf(t, valid, userEntry{}), "has neither"},
		{kubeconfigOf(t, valid, userEntry{Token: private + "\n"}), "has a token with"},
		{kubeconfigOf(t, valid, userEntry{Token: private, ClientKeyData: ca.Key}), "not a certificate and its key"},
		{kubeconfigOf(t, valid, userEntry{ClientCertificateData: ca.Client("a").Cert, ClientKeyData: ca.Key}), "not a certificate and its key"},
		{kubeconfigOf(t, clusterEntry{Server: valid.Server, CertificateAuthorityData: []byte(private)}, token), "not a certificate in PEM"},
		{withServer(""), "has a server"},
		{withServer("prod.test"), "has a server"},
		{withServer("http://prod.test"), "has a server"},
		{withServer("https://*"), "has a server"},
		{withServer("https://prod.test/{a,b}"), "has a server"},
		{withServer("https://user:" + private + "@prod.test"), "has a server"},
		{withServer("https://prod.test?" + private), "has a server"},
		{withServer("https://prod.test#" + private), "has a server"},
		{withServer("https://prod.test\n"), "has a server"},
	} {
		if _, err := parseKubeconfig(tc.text); err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), private) {
			t.Errorf("case %d: got %v, want %q", i, err, tc.want)
		}
	}
}

// A field that Kubernetes adds to the kubeconfig fails this test until it is copied, refused or known to be harmless.
func TestEveryFieldOfAKubeconfigIsCopiedOrRefused(t *testing.T) {
	copied := []string{"Server", "CertificateAuthorityData", "ClientCertificateData", "ClientKeyData", "Token"}
	harmless := []string{"LocationOfOrigin", "Extensions", "DisableCompression"}
	var cluster clusterEntry
	var user userEntry
	for _, entry := range []any{&cluster, &user} {
		for field, value := range reflect.ValueOf(entry).Elem().Fields() {
			if slices.Contains(copied, field.Name) || slices.Contains(harmless, field.Name) {
				continue
			}
			switch value.Kind() {
			case reflect.String:
				value.SetString("a")
			case reflect.Bool:
				value.SetBool(true)
			case reflect.Pointer:
				value.Set(reflect.New(field.Type.Elem()))
			case reflect.Slice:
				value.Set(reflect.MakeSlice(field.Type, 1, 1))
			default:
				value.Set(reflect.ValueOf(map[string][]string{"a": nil}))
			}
			if refused := uncopiedFields(&cluster, &user); len(refused) != 1 {
				t.Errorf("%s is refused as %q", field.Name, refused)
			}
			value.SetZero()
		}
	}
}
