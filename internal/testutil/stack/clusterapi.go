package stack

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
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

// kindsInV1Beta1 are the kinds that users write in v1beta1, and those that Cluster API then makes in that version.
var kindsInV1Beta1 = []string{
	"Cluster", "ClusterClass", "KubeadmConfig", "KubeadmConfigTemplate", "KubeadmControlPlane", "KubeadmControlPlaneTemplate",
}

// InstallCoreCRDs installs the core provider's CRDs in v1beta2, with no webhook and no manager.
func (s *APIServer) InstallCoreCRDs(ctx context.Context) error {
	return s.installCRDs(ctx, coreProvider, nil)
}

// install installs a provider's CRDs and webhooks, and returns its manager, not yet started.
func (m *Management) install(ctx context.Context, p provider) (*process.Process, error) {
	path, err := p.program()
	if err != nil {
		return nil, err
	}
	webhookPort, healthPort := process.FreePort(), process.FreePort()
	webhookURL := "https://" + webhookPort.Address()
	var conversion *apiextensionsv1.WebhookClientConfig
	if m.V1Beta1 {
		conversion = &apiextensionsv1.WebhookClientConfig{URL: new(webhookURL + "/convert"), CABundle: m.CA.Cert}
	}
	if err := m.installCRDs(ctx, p, conversion); err != nil {
		return nil, err
	}
	if err := m.installWebhooks(ctx, p, webhookURL); err != nil {
		return nil, err
	}
	return m.Add(process.Spec{
		Name: p.name,
		Path: path,
		Args: append([]string{
			"--webhook-port=" + webhookPort.String(), "--webhook-cert-dir=" + m.Dir,
			"--health-addr=" + healthPort.Address(), "--diagnostics-address=0",
			"--skip-crd-migration-phases=StorageVersionMigration,CleanupManagedFields",
		}, p.args...),
		Env:   []string{"KUBECONFIG=" + m.Kubeconfig, collectRarely},
		Ready: process.Answers(http.DefaultClient, "http://"+healthPort.Address()+"/readyz"),
	})
}

// installCRDs installs a provider's CRDs in v1beta2. If there is a conversion webhook, kindsInV1Beta1 have that version too.
func (s *APIServer) installCRDs(ctx context.Context, p provider, conversion *apiextensionsv1.WebhookClientConfig) error {
	paths, err := p.files("crd/bases/*.yaml")
	if err != nil {
		return err
	}
	crds, err := ReadCRDs(paths...)
	if err != nil {
		return err
	}
	for _, crd := range crds {
		crd.Labels = map[string]string{"cluster.x-k8s.io/v1beta2": "v1beta2", clusterv1.ProviderNameLabel: p.name, clusterctlLabel: ""}
		if conversion == nil || !slices.Contains(kindsInV1Beta1, crd.Spec.Names.Kind) {
			crd.Spec.Versions = slices.DeleteFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return !v.Storage })
			continue
		}
		crd.Labels["cluster.x-k8s.io/v1beta1"] = "v1beta1"
		crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
			Strategy: apiextensionsv1.WebhookConverter,
			Webhook:  &apiextensionsv1.WebhookConversion{ConversionReviewVersions: []string{"v1"}, ClientConfig: conversion},
		}
	}
	return s.InstallCRDs(ctx, crds...)
}

// installWebhooks applies a provider's admission webhooks, with url in place of their Service.
func (s *APIServer) installWebhooks(ctx context.Context, p provider, url string) error {
	paths, err := p.files("webhook/manifests.yaml")
	if err != nil {
		return err
	}
	configurations, err := ReadFiles(paths...)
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

func (p provider) files(pattern string) ([]string, error) {
	source, err := programs.ClusterAPISource()
	if err != nil {
		return nil, err
	}
	pattern = filepath.Join(source, p.sourceDir, "config", pattern)
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		return nil, fmt.Errorf("no manifests at %s", pattern)
	}
	return paths, nil
}
