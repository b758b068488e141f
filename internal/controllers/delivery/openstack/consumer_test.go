package openstack_test

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2"
	gopherstack "github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"
	"gopkg.in/gcfg.v1"
	"k8s.io/client-go/util/cert"

	"capivara.dev/capivara/variables/cluster"
)

var formats = []cluster.CloudConfigFormat{cluster.FormatCloudsYAML, cluster.FormatCloudConf}

func config(c cluster.CloudConfig) cluster.CloudConfig {
	variable := cluster.OpenStack{Credentials: &cluster.OpenStackCredentials{SecretName: "source"}, CloudConfig: &c}
	return *variable.CloudConfigWithDefaults()
}

// conf has the options of cloud.conf as the cloud controller manager names them.
type conf struct {
	Global struct {
		UseClouds                   bool   `gcfg:"use-clouds"`
		CloudsFile                  string `gcfg:"clouds-file"`
		Cloud                       string
		Region                      string
		CAFile                      string `gcfg:"ca-file"`
		TLSInsecure                 string `gcfg:"tls-insecure"`
		EndpointType                string `gcfg:"os-endpoint-type"`
		AuthURL                     string `gcfg:"auth-url"`
		Username, Password          string
		UserID                      string `gcfg:"user-id"`
		UserDomainID                string `gcfg:"user-domain-id"`
		UserDomainName              string `gcfg:"user-domain-name"`
		TenantID                    string `gcfg:"tenant-id"`
		TenantName                  string `gcfg:"tenant-name"`
		TenantDomainID              string `gcfg:"tenant-domain-id"`
		TenantDomainName            string `gcfg:"tenant-domain-name"`
		DomainID                    string `gcfg:"domain-id"`
		DomainName                  string `gcfg:"domain-name"`
		TrustID                     string `gcfg:"trust-id"`
		ApplicationCredentialID     string `gcfg:"application-credential-id"`
		ApplicationCredentialName   string `gcfg:"application-credential-name"`
		ApplicationCredentialSecret string `gcfg:"application-credential-secret"`
	}
	LoadBalancer struct {
		Provider             string `gcfg:"lb-provider"`
		Method               string `gcfg:"lb-method"`
		FloatingNetworkID    string `gcfg:"floating-network-id"`
		FloatingSubnetID     string `gcfg:"floating-subnet-id"`
		SubnetID             string `gcfg:"subnet-id"`
		Internal             *bool  `gcfg:"internal-lb"`
		CreateMonitor        *bool  `gcfg:"create-monitor"`
		ManageSecurityGroups *bool  `gcfg:"manage-security-groups"`
		MonitorDelay         string `gcfg:"monitor-delay"`
	}
	LoadBalancerClass map[string]*struct {
		SubnetID string `gcfg:"subnet-id"`
	}
	Networking struct {
		PublicNetworkNames   []string `gcfg:"public-network-name"`
		InternalNetworkNames []string `gcfg:"internal-network-name"`
	}
	BlockStorage struct {
		IgnoreVolumeAZ bool `gcfg:"ignore-volume-az"`
	}
}

// readConf is stricter than the real readers: an unknown option is an error.
func readConf(files map[string][]byte) (conf, error) {
	var c conf
	err := gcfg.ReadStringInto(&c, string(files["cloud.conf"]))
	return c, err
}

// logIn does what a pod does with the files mounted at dir, and returns the URL of the compute service.
// Like the real readers it takes the region, the interface and the TLS settings from cloud.conf.
func logIn(t *testing.T, dir string, files map[string][]byte) (string, error) {
	t.Helper()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := readConf(files)
	if err != nil {
		return "", err
	}
	g := c.Global
	options := gophercloud.AuthOptions{
		IdentityEndpoint: g.AuthURL, Username: g.Username, UserID: g.UserID, Password: g.Password,
		DomainID: g.UserDomainID, DomainName: g.UserDomainName,
		ApplicationCredentialID: g.ApplicationCredentialID, ApplicationCredentialName: g.ApplicationCredentialName,
		ApplicationCredentialSecret: g.ApplicationCredentialSecret,
		Scope:                       &gophercloud.AuthScope{ProjectID: g.TenantID, TrustID: g.TrustID},
	}
	if g.TenantID == "" && g.TenantName != "" {
		options.Scope = &gophercloud.AuthScope{ProjectName: g.TenantName, DomainID: g.TenantDomainID, DomainName: g.TenantDomainName}
	}
	if g.UseClouds {
		if options, _, _, err = clouds.Parse(clouds.WithLocations(g.CloudsFile), clouds.WithCloudName(g.Cloud)); err != nil {
			return "", err
		}
	}
	tlsConfig := &tls.Config{InsecureSkipVerify: g.TLSInsecure == "true"}
	if g.CAFile != "" {
		if tlsConfig.RootCAs, err = cert.NewPool(g.CAFile); err != nil {
			return "", err
		}
	}

	provider, err := gopherstack.NewClient(options.IdentityEndpoint)
	if err != nil {
		return "", err
	}
	provider.HTTPClient.Transport = &http.Transport{TLSClientConfig: tlsConfig, DisableKeepAlives: true}
	if err := gopherstack.Authenticate(t.Context(), provider, options); err != nil {
		return "", err
	}
	return provider.EndpointLocator(gophercloud.EndpointOpts{
		Type: "compute", Region: g.Region, Availability: gophercloud.Availability(cmp.Or(g.EndpointType, "public")),
	})
}

// keystone is a fake identity service, served over TLS. It knows one user and one application credential.
type keystone struct {
	*httptest.Server
	ca []byte
}

func newKeystone(t *testing.T) keystone {
	mux := http.NewServeMux()
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusMultipleChoices)
		_, _ = fmt.Fprintf(w, `{"versions": {"values": [{"id": "v3.14", "status": "stable", "links": [{"rel": "self", "href": "%s/v3/"}]}]}}`, server.URL)
	})
	mux.HandleFunc("POST /v3/auth/tokens", issueToken)
	return keystone{server, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})}
}

// at replaces the URL in a clouds.yaml with that of the fake service.
func (k keystone) at(file string) []byte {
	return []byte(strings.ReplaceAll(file, "https://keystone.example.com:5000", k.URL))
}

type entity struct {
	ID, Name, Password, Secret string
	Domain, User               *entity
}

func (e *entity) is(id, name string) bool {
	inCorp := e != nil && e.Domain != nil && (e.Domain.ID == "007" || e.Domain.Name == "Corp")
	return e != nil && (e.ID == id || e.Name == name && inCorp)
}

func issueToken(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Auth struct {
			Identity struct {
				Password    entity
				Application *entity `json:"application_credential"`
			}
			Scope *struct {
				Project *entity
				Trust   entity `json:"OS-TRUST:trust"`
			}
		}
	}
	valid := json.NewDecoder(r.Body).Decode(&request) == nil
	identity, scope := request.Auth.Identity, request.Auth.Scope
	if app := identity.Application; app != nil {
		known := app.ID == "21dced0fd20347869b93710d2b98aae0" || app.Name == "ccm" && app.User.is("1e5", "ana")
		valid = valid && known && app.Secret == "s3cret-of-the-application" && scope == nil
	} else {
		user := identity.Password.User
		valid = valid && user.is("1e5", "ana") && user.Password == `s3cret #;\"pass` &&
			scope != nil && (scope.Project.is("0123456701234567", "payments") || scope.Trust.ID == "yes")
	}
	if !valid {
		http.Error(w, "not authorized", http.StatusUnauthorized)
		return
	}
	var endpoints []string
	for _, region := range []string{"RegionOne", "RegionTwo"} {
		for _, via := range []string{"public", "internal"} {
			endpoints = append(endpoints, fmt.Sprintf(`{"region": %q, "interface": %q, "url": "https://127.0.0.1/%[1]s/%[2]s/"}`, region, via))
		}
	}
	w.Header().Set("X-Subject-Token", "token")
	w.WriteHeader(http.StatusCreated)
	_, _ = fmt.Fprintf(w, `{"token": {"catalog": [{"type": "compute", "endpoints": [%s]}]}}`, strings.Join(endpoints, ","))
}
