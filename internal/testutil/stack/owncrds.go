package stack

import (
	"context"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// InstallOwnCRDs installs Capivara's CRDs as config/default has them, and waits until they are served.
func (s *APIServer) InstallOwnCRDs(ctx context.Context) error {
	manifests, err := defaultManifests()
	if err != nil {
		return err
	}
	var crds []*apiextensionsv1.CustomResourceDefinition
	for i := range manifests {
		// Find fails for the objects of other kinds.
		if crd, err := Find[apiextensionsv1.CustomResourceDefinition](manifests[i:i+1], "CustomResourceDefinition"); err == nil {
			crds = append(crds, crd)
		}
	}
	return s.InstallCRDs(ctx, crds...)
}
