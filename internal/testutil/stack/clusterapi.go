package stack

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/testutil/process"
	"capivara.dev/capivara/internal/testutil/programs"
)

// clusterctlLabel marks the CRDs whose objects `clusterctl move` takes along.
const clusterctlLabel = "clusterctl.cluster.x-k8s.io"

// provider is one of Cluster API's managers.
type provider struct {
	name      string
	sourceDir string
	program   func() (string, error)
	args      []string
}

var (
	// Compiling the rules of ten classes at once can take a small machine longer than the minute that a reconcile may last.
	coreProvider = provider{"cluster-api", programs.CoreFolder(), programs.CoreManager,
		[]string{"--feature-gates=ClusterTopology=true,RuntimeSDK=true", "--clusterclass-concurrency=3"}}
	bootstrapProvider = provider{"bootstrap-kubeadm", "bootstrap/kubeadm", programs.BootstrapManager,
		[]string{"--feature-gates=KubeadmBootstrapFormatIgnition=true"}}
	controlPlaneProvider = provider{"control-plane-kubeadm", "controlplane/kubeadm", programs.ControlPlaneManager,
		[]string{"--feature-gates=ClusterTopology=true,KubeadmBootstrapFormatIgnition=true"}}
)

// InstallCoreCRDs installs the core provider's CRDs with no webhook and no manager. Only v1beta2 is usable then.
func (s *APIServer) InstallCoreCRDs(ctx context.Context) error {
	return s.installCRDs(ctx, coreProvider, nil)
}

// install installs a provider's CRDs and webhooks, and returns its manager, not yet started.
func (s *APIServer) install(ctx context.Context, p provider) (*process.Process, error) {
	path, err := p.program()
	if err != nil {
		return nil, err
	}
	webhookPort, healthPort := process.FreePort(), process.FreePort()
	webhookURL := "https://" + webhookPort.Address()
	err = s.installCRDs(ctx, p, &apiextensionsv1.CustomResourceConversion{
		Strategy: apiextensionsv1.WebhookConverter,
		Webhook: &apiextensionsv1.WebhookConversion{
			ConversionReviewVersions: []string{"v1"},
			ClientConfig:             &apiextensionsv1.WebhookClientConfig{URL: new(webhookURL + "/convert"), CABundle: s.CA.Cert},
		},
	})
	if err != nil {
		return nil, err
	}
	if err := s.installWebhooks(ctx, p, webhookURL); err != nil {
		return nil, err
	}
	return s.Add(process.Spec{
		Name: p.name,
		Path: path,
		Args: append([]string{
			"--webhook-port=" + webhookPort.String(), "--webhook-cert-dir=" + s.Dir,
			"--health-addr=" + healthPort.Address(), "--diagnostics-address=0",
			"--skip-crd-migration-phases=StorageVersionMigration,CleanupManagedFields",
		}, p.args...),
		Env:   []string{"KUBECONFIG=" + s.Kubeconfig},
		Ready: process.Answers(http.DefaultClient, "http://"+healthPort.Address()+"/readyz"),
	})
}

func (s *APIServer) installCRDs(ctx context.Context, p provider, conversion *apiextensionsv1.CustomResourceConversion) error {
	objects, err := p.manifests("crd/bases/*.yaml")
	if err != nil {
		return err
	}
	crds := make([]*apiextensionsv1.CustomResourceDefinition, len(objects))
	for i, object := range objects {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, crd); err != nil {
			return err
		}
		crd.Labels = map[string]string{
			"cluster.x-k8s.io/v1beta1":  "v1beta1",
			"cluster.x-k8s.io/v1beta2":  "v1beta2",
			clusterv1.ProviderNameLabel: p.name,
			clusterctlLabel:             "",
		}
		crd.Spec.Conversion = conversion
		crds[i] = crd
	}
	return s.InstallCRDs(ctx, crds...)
}

// InstallCRDs creates those that are missing, and waits until all are served.
func (s *APIServer) InstallCRDs(ctx context.Context, crds ...*apiextensionsv1.CustomResourceDefinition) error {
	for _, crd := range crds {
		if err := s.createIfMissing(ctx, crd); err != nil {
			return fmt.Errorf("creating CRD %s: %w", crd.Name, err)
		}
	}
	return Poll(ctx, func() error {
		for _, crd := range crds {
			for _, version := range crd.Spec.Versions {
				if !version.Served {
					continue
				}
				kind := schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
				if _, err := s.Client.RESTMapper().RESTMapping(kind, version.Name); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// installWebhooks applies a provider's admission webhooks, with url in place of their Service.
func (s *APIServer) installWebhooks(ctx context.Context, p provider, url string) error {
	configurations, err := p.manifests("webhook/manifests.yaml")
	if err != nil {
		return err
	}
	for _, configuration := range configurations {
		configuration.SetName(p.name)
		webhooks, _ := configuration.Object["webhooks"].([]any)
		for _, item := range webhooks {
			webhook, _ := item.(map[string]any)
			// Ten seconds are too few while other tests load a small machine.
			webhook["timeoutSeconds"] = int64(30)
			path, _, _ := unstructured.NestedString(webhook, "clientConfig", "service", "path")
			webhook["clientConfig"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(
				&admissionv1.WebhookClientConfig{URL: new(url + path), CABundle: s.CA.Cert})
			if err != nil {
				return err
			}
		}
	}
	return s.Apply(ctx, configurations...)
}

func (p provider) manifests(pattern string) ([]*unstructured.Unstructured, error) {
	source, err := programs.ClusterAPISource()
	if err != nil {
		return nil, err
	}
	pattern = filepath.Join(source, p.sourceDir, "config", pattern)
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		return nil, fmt.Errorf("no manifests at %s", pattern)
	}
	return ReadFiles(paths...)
}
