package stack

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/testutil/pki"
	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/programs"
)

// Scheme holds Kubernetes' types, Cluster API's v1beta2 ones, and VariablePack.
var Scheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, clusterv1.AddToScheme,
		addonsv1.AddToScheme, bootstrapv1.AddToScheme, controlplanev1.AddToScheme, runtimev1.AddToScheme, v1alpha1.AddToScheme)
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
}()

// collectRarely is in the environment of other projects' servers. By default they spend a quarter of their processor time
// on collecting garbage.
const collectRarely = "GOGC=400"

// APIServer is a kube-apiserver with its own etcd. Close ends it and all that was started for it.
type APIServer struct {
	*process.Group

	// Client, Config and the file at Kubeconfig are an administrator's.
	Client     client.WithWatch
	Config     *rest.Config
	Kubeconfig string
	// CA signs its serving and client certificates, and those of the webhooks that it calls.
	CA   *pki.CA
	Port process.Port
	// Endpoint is where the machines of its cluster reach it. It starts as Port on loopback.
	Endpoint clusterv1.APIEndpoint

	Etcd, KubeAPIServer *process.Process

	programs string
}

// StartAPIServer starts an empty API server. Args are added to kube-apiserver's.
func StartAPIServer(ctx context.Context, args ...string) (*APIServer, error) {
	s, err := ExpectAPIServer()
	if err != nil {
		return nil, err
	}
	if err := s.start(ctx, args); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// ExpectAPIServer returns the CA, the port and the clients of an API server that something else will start, such as a guest.
func ExpectAPIServer() (*APIServer, error) {
	dir, err := programs.Kubernetes()
	if err != nil {
		return nil, err
	}
	group, err := process.NewGroup()
	if err != nil {
		return nil, err
	}
	s := &APIServer{Group: group, CA: pki.NewCA(), Port: process.FreePort(), programs: dir}
	s.Endpoint = clusterv1.APIEndpoint{Host: "127.0.0.1", Port: int32(s.Port)}
	if err := s.makeClients(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *APIServer) start(ctx context.Context, args []string) (err error) {
	etcdURL, peerURL := "http://"+process.FreePort().Address(), "http://"+process.FreePort().Address()
	s.Etcd, err = s.run(ctx, process.Spec{
		Name: "etcd",
		Path: s.program("etcd"),
		Args: []string{
			"--data-dir=" + filepath.Join(s.Dir, "etcd"), "--unsafe-no-fsync",
			"--listen-client-urls=" + etcdURL, "--advertise-client-urls=" + etcdURL,
			"--listen-peer-urls=" + peerURL, "--initial-advertise-peer-urls=" + peerURL, "--initial-cluster=default=" + peerURL,
		},
		Env:   []string{collectRarely},
		Ready: process.Answers(http.DefaultClient, etcdURL+"/health"),
	})
	if err != nil {
		return err
	}

	if err := s.CA.WriteServing(s.Dir); err != nil {
		return err
	}
	key := filepath.Join(s.Dir, "tls.key")
	s.KubeAPIServer, err = s.run(ctx, process.Spec{
		Name: "kube-apiserver",
		Path: s.program("kube-apiserver"),
		Args: append([]string{
			"--etcd-servers=" + etcdURL,
			"--bind-address=127.0.0.1", "--secure-port=" + s.Port.String(),
			// No Service leads here, and a machine without a default route has no address to advertise.
			"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
			"--tls-cert-file=" + filepath.Join(s.Dir, "tls.crt"), "--tls-private-key-file=" + key,
			"--client-ca-file=" + filepath.Join(s.Dir, "ca.crt"), "--authorization-mode=RBAC",
			"--service-account-issuer=" + s.url(), "--service-account-key-file=" + key, "--service-account-signing-key-file=" + key,
			"--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged",
			// No controller gives namespaces their default ServiceAccount.
			"--disable-admission-plugins=ServiceAccount",
			// All callers are trusted, and none needs protection from another.
			"--enable-priority-and-fairness=false",
		}, args...),
		Env:   []string{collectRarely, "GOMEMLIMIT=3GiB"},
		Ready: process.Answers(s.CA.HTTPClient(s.Admin()), s.url()+"/readyz"),
	})
	return err
}

// Admin returns a new certificate of an administrator.
func (s *APIServer) Admin() pki.Pair { return s.CA.Client("admin", "system:masters") }

func (s *APIServer) makeClients() (err error) {
	admin := s.Admin()
	s.Kubeconfig, err = s.WriteKubeconfig(&clientcmdapi.AuthInfo{ClientCertificateData: admin.Cert, ClientKeyData: admin.Key}, "default")
	if err != nil {
		return err
	}
	if s.Config, err = clientcmd.BuildConfigFromFlags("", s.Kubeconfig); err != nil {
		return err
	}
	s.Config.QPS = -1
	s.Config.WarningHandler = rest.NoWarnings{}
	s.Client, err = client.NewWithWatch(s.Config, client.Options{Scheme: Scheme})
	return err
}

// WriteKubeconfig returns the path of a new kubeconfig for this server.
func (s *APIServer) WriteKubeconfig(user *clientcmdapi.AuthInfo, namespace string) (string, error) {
	dir, err := s.Subdir("user")
	if err != nil {
		return "", err
	}
	const name = "local"
	path := filepath.Join(dir, "kubeconfig")
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: s.url(), CertificateAuthorityData: s.CA.Cert}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: user},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	}, path)
}

// Kubectl runs the real kubectl as administrator and returns its standard output. An error holds its standard error.
func (s *APIServer) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, s.program("kubectl"), args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+s.Kubeconfig, "KUBECACHEDIR="+filepath.Join(s.Dir, "kubectl-cache"))
	cmd.Stdin = strings.NewReader(stdin)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s (%w)", bytes.TrimSpace(stderr.Bytes()), err)
	}
	return string(stdout), err
}

func (s *APIServer) url() string { return "https://" + s.Port.Address() }

func (s *APIServer) program(name string) string { return filepath.Join(s.programs, name) }

func (s *APIServer) run(ctx context.Context, spec process.Spec) (*process.Process, error) {
	p, err := s.Add(spec)
	if err != nil {
		return nil, err
	}
	return p, p.Start(ctx)
}
