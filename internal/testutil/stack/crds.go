package stack

import (
	"context"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ReadCRDs returns the CRDs in other projects' files. It leaves out their descriptions, which are most of their size, and
// which the API server would encode again whenever any CRD is added.
func ReadCRDs(paths ...string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	objects, err := ReadFiles(paths...)
	if err != nil {
		return nil, err
	}
	crds := make([]*apiextensionsv1.CustomResourceDefinition, len(objects))
	for i, object := range objects {
		dropDescriptions(object.Object)
		crds[i] = &apiextensionsv1.CustomResourceDefinition{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, crds[i]); err != nil {
			return nil, err
		}
	}
	return crds, nil
}

func dropDescriptions(value any) {
	switch value := value.(type) {
	case map[string]any:
		// A field that is named description has a schema here, and stays.
		if _, isText := value["description"].(string); isText {
			delete(value, "description")
		}
		for _, child := range value {
			dropDescriptions(child)
		}
	case []any:
		for _, child := range value {
			dropDescriptions(child)
		}
	}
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
