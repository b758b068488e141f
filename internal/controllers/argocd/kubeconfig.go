package argocd

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	certutil "k8s.io/client-go/util/cert"
)

// connection is all that is copied from a kubeconfig.
type connection struct {
	// server and config are the values of those keys in Argo CD's Secret.
	server string
	config []byte

	address address
	// roots is nil if the kubeconfig has no CA, and the system's are then trusted.
	roots *x509.CertPool
}

// clusterConfig is the part of Argo CD's format that Capivara writes. It has no field for a command, a proxy or a file.
type clusterConfig struct {
	BearerToken string `json:"bearerToken,omitempty"`
	TLS         struct {
		Insecure bool   `json:"insecure"`
		CertData []byte `json:"certData,omitempty"`
		KeyData  []byte `json:"keyData,omitempty"`
		CAData   []byte `json:"caData,omitempty"`
	} `json:"tlsClientConfig"`
}

var (
	// validServer is narrow, because Argo CD matches the destinations of a project as patterns, and a cluster that is
	// scoped to the project adds its server to them.
	validServer = regexp.MustCompile(`^https://(\[[0-9A-Fa-f:.]+\]|[A-Za-z0-9][-A-Za-z0-9.]*)(:[0-9]{1,5})?(/[-A-Za-z0-9._~:]*)*$`)
	validToken  = regexp.MustCompile(`^[[:graph:]]*$`)
)

// parseKubeconfig reads the current context. Its error completes "The kubeconfig ...", and quotes nothing of it.
func parseKubeconfig(text []byte) (*connection, error) {
	kubeconfig, err := clientcmd.Load(text)
	if err != nil || len(text) == 0 {
		return nil, errors.New("cannot be read: the key value must hold a kubeconfig")
	}
	current := kubeconfig.Contexts[kubeconfig.CurrentContext]
	if current == nil || kubeconfig.Clusters[current.Cluster] == nil || kubeconfig.AuthInfos[current.AuthInfo] == nil {
		return nil, errors.New("has no current-context with a cluster and a user")
	}
	cluster := kubeconfig.Clusters[current.Cluster]
	user := kubeconfig.AuthInfos[current.AuthInfo]
	if fields := uncopiedFields(cluster, user); len(fields) > 0 {
		return nil, fmt.Errorf("has %s, and Argo CD is given only a server, an embedded CA, and an embedded client certificate or token", strings.Join(fields, ", "))
	}

	conn := &connection{server: strings.TrimRight(cluster.Server, "/")}
	var ok bool
	if conn.address, ok = parseAddress(conn.server); !ok || !validServer.MatchString(conn.server) {
		return nil, errors.New("has a server that is not https:// with a host, and at most a port and a plain path")
	}
	if len(cluster.CertificateAuthorityData) > 0 {
		if conn.roots, err = certutil.NewPoolFromBytes(cluster.CertificateAuthorityData); err != nil {
			return nil, errors.New("has certificate-authority-data that is not a certificate in PEM")
		}
	}
	if err := checkCredentials(user); err != nil {
		return nil, err
	}
	config := clusterConfig{BearerToken: user.Token}
	config.TLS.CAData = cluster.CertificateAuthorityData
	config.TLS.CertData = user.ClientCertificateData
	config.TLS.KeyData = user.ClientKeyData
	conn.config, err = json.Marshal(config)
	return conn, err
}

// uncopiedFields names the fields that change how a client connects. Leaving one out would give Argo CD another
// connection than the kubeconfig describes, so the kubeconfig is refused.
func uncopiedFields(cluster *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) (names []string) {
	for _, field := range []struct {
		name  string
		isSet bool
	}{
		{"exec", user.Exec != nil},
		{"auth-provider", user.AuthProvider != nil},
		{"proxy-url", cluster.ProxyURL != ""},
		{"insecure-skip-tls-verify", cluster.InsecureSkipTLSVerify},
		{"tls-server-name", cluster.TLSServerName != ""},
		{"certificate-authority", cluster.CertificateAuthority != ""},
		{"client-certificate", user.ClientCertificate != ""},
		{"client-key", user.ClientKey != ""},
		{"tokenFile", user.TokenFile != ""},
		{"username", user.Username != ""},
		{"password", user.Password != ""},
		{"as", user.Impersonate != ""},
		{"as-uid", user.ImpersonateUID != ""},
		{"as-groups", len(user.ImpersonateGroups) > 0},
		{"as-user-extra", len(user.ImpersonateUserExtra) > 0},
	} {
		if field.isSet {
			names = append(names, field.name)
		}
	}
	return names
}

// checkCredentials refuses what Argo CD could not build a client from. Some of its versions panic on that.
func checkCredentials(user *clientcmdapi.AuthInfo) error {
	hasCertificate := len(user.ClientCertificateData)+len(user.ClientKeyData) > 0
	if !hasCertificate && user.Token == "" {
		return errors.New("has neither client-certificate-data nor a token")
	}
	if _, err := tls.X509KeyPair(user.ClientCertificateData, user.ClientKeyData); hasCertificate && err != nil {
		return errors.New("has client-certificate-data and client-key-data that are not a certificate and its key in PEM")
	}
	if !validToken.MatchString(user.Token) {
		return errors.New("has a token with a space, a line break or another character that no token has")
	}
	return nil
}
