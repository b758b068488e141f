package provider

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/pki"
	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/stack"
)

const (
	// workloadLabel tells the Nodes of the workload clusters apart.
	workloadLabel = "provider.capivara.test/workload"
	kubeadmConfig = "kubeadm-config"
)

// workload is a workload cluster: a proxy on loopback for an API server that all share. It hides the other clusters'
// Nodes, because a KubeadmControlPlane is unhealthy if it sees a control plane Node that is not its own.
type workload struct {
	storage *stack.APIServer
	id      string
	ca      *pki.CA
	// port is zero until it is served.
	port process.Port
	// initialized says whether it shows kubeadm's ConfigMap, from which Cluster API concludes that `kubeadm init` has run.
	initialized atomic.Bool
}

func newWorkload(storage *stack.APIServer) *workload {
	return &workload{storage: storage, id: strings.ToLower(rand.Text()[:10]), ca: pki.NewCA()}
}

// serve starts the proxy, unless it runs already. It ends with ctx.
func (w *workload) serve(ctx context.Context) error {
	if w.port != 0 {
		return nil
	}
	handler, err := w.handler()
	if err != nil {
		return err
	}
	config := w.ca.TLSConfig(w.ca.Serving())
	config.ClientCAs = config.RootCAs
	config.ClientAuth = tls.RequireAndVerifyClientCert
	config.NextProtos = []string{"h2", "http/1.1"}
	port := process.FreePort()
	listener, err := tls.Listen("tcp", port.Address(), config)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: silent}
	context.AfterFunc(ctx, func() { server.Close() })
	go func() { _ = server.Serve(listener) }()
	w.port = port
	return nil
}

// silent drops the line that each watch would log when it ends.
var silent = log.New(io.Discard, "", 0)

func (w *workload) handler() (http.Handler, error) {
	target, err := url.Parse(w.storage.Config.Host)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(w.storage.Config)
	if err != nil {
		return nil, err
	}
	proxy := &httputil.ReverseProxy{Transport: transport, ErrorLog: silent, Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}

	mux := http.NewServeMux()
	mux.Handle("/", proxy)
	mux.HandleFunc("GET /api/v1/nodes", func(response http.ResponseWriter, request *http.Request) {
		query := request.URL.Query()
		query.Set("labelSelector", strings.TrimSuffix(workloadLabel+"="+w.id+","+query.Get("labelSelector"), ","))
		request.URL.RawQuery = query.Encode()
		proxy.ServeHTTP(response, request)
	})
	mux.HandleFunc("GET /api/v1/namespaces/kube-system/configmaps/"+kubeadmConfig, func(response http.ResponseWriter, request *http.Request) {
		if !w.initialized.Load() {
			http.NotFound(response, request)
			return
		}
		proxy.ServeHTTP(response, request)
	})
	return mux, nil
}

func (w *workload) endpoint() clusterv1.APIEndpoint {
	return clusterv1.APIEndpoint{Host: "127.0.0.1", Port: int32(w.port)}
}

// secrets returns the Cluster's kubeconfig and certificates. One CA stands for all, which saves generating RSA keys.
func (w *workload) secrets(cluster client.ObjectKey) ([]*corev1.Secret, error) {
	admin := w.ca.Client("kubernetes-admin", "system:masters")
	kubeconfig, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{cluster.Name: {Server: "https://" + w.port.Address(), CertificateAuthorityData: w.ca.Cert}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{cluster.Name: {ClientCertificateData: admin.Cert, ClientKeyData: admin.Key}},
		Contexts:       map[string]*clientcmdapi.Context{cluster.Name: {Cluster: cluster.Name, AuthInfo: cluster.Name}},
		CurrentContext: cluster.Name,
	})
	if err != nil {
		return nil, err
	}
	pair := map[string][]byte{corev1.TLSCertKey: w.ca.Cert, corev1.TLSPrivateKeyKey: w.ca.Key}
	var secrets []*corev1.Secret
	for suffix, data := range map[string]map[string][]byte{
		"kubeconfig":            {"value": kubeconfig},
		"ca":                    pair,
		"sa":                    pair,
		"proxy":                 pair,
		"apiserver-etcd-client": pair,
		"etcd":                  {corev1.TLSCertKey: w.ca.Cert},
	} {
		secrets = append(secrets, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: cluster.Namespace,
				Name:      cluster.Name + "-" + suffix,
				Labels:    map[string]string{clusterv1.ClusterNameLabel: cluster.Name},
			},
			Type: clusterv1.ClusterSecretType,
			Data: data,
		})
	}
	return secrets, nil
}
