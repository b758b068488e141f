package stack

import (
	"context"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// InstallPackCRD installs the CRD of VariablePack as config/default has it, and waits until it is served.
func (s *APIServer) InstallPackCRD(ctx context.Context) error {
	manifests, err := defaultManifests()
	if err != nil {
		return err
	}
	crd, err := Find[apiextensionsv1.CustomResourceDefinition](manifests, "CustomResourceDefinition")
	if err != nil {
		return err
	}
	return s.InstallCRDs(ctx, crd)
}
