package stack

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"

	"capivara.dev/capivara/internal/testutil/pki"
	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/programs"
)

// The names in the shipped manifests.
const (
	ExtensionName   = "capivara"
	SystemNamespace = "capivara-system"
)

// Capivara is one replica of `capivara serve`.
type Capivara struct {
	*process.Process

	HookPort, HealthPort, DiagnosticsPort process.Port
	// CertDir holds its serving certificate, which CA signed.
	CertDir string
	CA      *pki.CA
}

// Kustomize builds a folder, given from the repository's root or as an absolute path.
func Kustomize(dir string) ([]*unstructured.Unstructured, error) {
	root, err := programs.Root()
	if err != nil {
		return nil, err
	}
	bin, err := programs.Kubernetes()
	if err != nil {
		return nil, err
	}
	build := exec.Command(filepath.Join(bin, "kubectl"), "kustomize", dir)
	build.Dir = root
	manifests, err := programs.Run("Building "+dir, build)
	if err != nil {
		return nil, err
	}
	return Decode([]byte(manifests))
}

var defaultManifests = sync.OnceValues(func() ([]*unstructured.Unstructured, error) { return Kustomize("config/default") })

// Find converts the first of objects that has the kind into a T.
func Find[T any](objects []*unstructured.Unstructured, kind string) (*T, error) {
	i := slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == kind })
	if i < 0 {
		return nil, fmt.Errorf("the manifests have no %s", kind)
	}
	typed := new(T)
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(objects[i].Object, typed)
}

// NewCapivara returns a replica, not yet started, as config/default would run it. Args are added to its own.
func (s *APIServer) NewCapivara(ctx context.Context, args ...string) (*Capivara, error) {
	manifests, err := defaultManifests()
	if err != nil {
		return nil, err
	}
	return s.NewCapivaraFrom(ctx, manifests, args...)
}

// NewCapivaraFrom applies the roles among manifests, and returns a replica that runs as their Deployment's
// ServiceAccount and with its arguments, apart from addresses and paths.
func (s *APIServer) NewCapivaraFrom(ctx context.Context, manifests []*unstructured.Unstructured, args ...string) (*Capivara, error) {
	identity := []string{"Namespace", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"}
	for _, object := range manifests {
		if slices.Contains(identity, object.GetKind()) {
			if err := s.Apply(ctx, object); err != nil {
				return nil, err
			}
		}
	}
	deployment, err := Find[appsv1.Deployment](manifests, "Deployment")
	if err != nil {
		return nil, err
	}
	pod := deployment.Spec.Template.Spec
	token, err := s.Token(ctx, deployment.Namespace, pod.ServiceAccountName)
	if err != nil {
		return nil, err
	}
	kubeconfig, err := s.WriteKubeconfig(&clientcmdapi.AuthInfo{Token: token}, deployment.Namespace)
	if err != nil {
		return nil, err
	}
	c, err := NewServer(s.Group, s.CA, pod.Containers[0].Args...)
	if err != nil {
		return nil, err
	}
	c.Args = append(append(c.Args, "--kubeconfig="+kubeconfig), args...)
	c.RunIn(&corev1.Pod{ObjectMeta: deployment.ObjectMeta, Spec: pod})
	return c, nil
}

// RunIn gives the replica the environment variables that a kubelet would take from the pod's name and namespace.
func (c *Capivara) RunIn(pod *corev1.Pod) {
	fields := map[string]string{"metadata.name": pod.Name, "metadata.namespace": pod.Namespace}
	for _, variable := range pod.Spec.Containers[0].Env {
		if from := variable.ValueFrom; from != nil && from.FieldRef != nil {
			c.Env = append(c.Env, variable.Name+"="+fields[from.FieldRef.FieldPath])
		}
	}
}

// NewServer returns `capivara` with args, which begin with `serve`, and with local addresses and paths after them.
// It is not yet started, and has no kubeconfig.
func NewServer(group *process.Group, ca *pki.CA, args ...string) (*Capivara, error) {
	path, err := programs.Capivara()
	if err != nil {
		return nil, err
	}
	c := &Capivara{HookPort: process.FreePort(), HealthPort: process.FreePort(), DiagnosticsPort: process.FreePort(), CA: ca}
	if c.CertDir, err = group.Subdir("certificate"); err != nil {
		return nil, err
	}
	if err := ca.WriteServing(c.CertDir); err != nil {
		return nil, err
	}
	c.Process, err = group.Add(process.Spec{
		Name: "capivara",
		Path: path,
		Args: slices.Concat(args, []string{
			"--webhook-host=127.0.0.1", "--webhook-port=" + c.HookPort.String(), "--webhook-cert-dir=" + c.CertDir,
			"--health-addr=" + c.HealthPort.Address(), "--diagnostics-address=localhost:" + c.DiagnosticsPort.String(),
		}),
		// It stays away from the developer's own clusters, and collects garbage as it would in a pod.
		Env:   []string{"KUBECONFIG=" + filepath.Join(c.CertDir, "no-kubeconfig"), "KUBERNETES_SERVICE_HOST=", "GOGC=100"},
		Ready: process.Answers(http.DefaultClient, "http://"+c.HealthPort.Address()+"/readyz"),
	})
	return c, err
}

// HookURL is what an ExtensionConfig names.
func (c *Capivara) HookURL() string { return "https://" + c.HookPort.Address() }

// Metrics scrapes the replica, and returns the families by name.
func (c *Capivara) Metrics(ctx context.Context) (map[string]*dto.MetricFamily, error) {
	text, err := process.Get(ctx, http.DefaultClient, "http://"+c.DiagnosticsPort.Address()+"/metrics")
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	return parser.TextToMetricFamilies(bytes.NewReader(text))
}

// Token returns a token of a ServiceAccount, good for a day.
func (s *APIServer) Token(ctx context.Context, namespace, name string) (string, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * 60 * 60))}}
	err := s.Client.SubResource("token").Create(ctx, account, request)
	return request.Status.Token, err
}

// Register creates the shipped ExtensionConfig under name, with url in place of its Service, and waits until it is
// discovered. Cluster API injects the CA from the Secret that cert-manager would have written.
func (m *Management) Register(ctx context.Context, name, url string, settings map[string]string) (*runtimev1.ExtensionConfig, error) {
	manifests, err := defaultManifests()
	if err != nil {
		return nil, err
	}
	config, err := Find[runtimev1.ExtensionConfig](manifests, "ExtensionConfig")
	if err != nil {
		return nil, err
	}
	namespace, secret, _ := strings.Cut(config.Annotations[runtimev1.InjectCAFromSecretAnnotation], "/")
	err = m.createIfMissing(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: secret},
		Data:       map[string][]byte{"ca.crt": m.CA.Cert},
	})
	if err != nil {
		return nil, err
	}

	config.Name = name
	config.Spec.ClientConfig = runtimev1.ClientConfig{URL: url}
	config.Spec.Settings = settings
	if err := m.Client.Create(ctx, config); err != nil {
		return nil, err
	}
	_, err = m.WaitCondition(ctx, config, runtimev1.ExtensionConfigDiscoveredCondition, metav1.ConditionTrue)
	return config, err
}
