package kinds

import (
	"context"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/cluster-api/util/contract"

	"capivara.dev/capivara/internal/openapi"
)

// Definitions are the CustomResourceDefinitions that were given or could be read. None is needed, but each one makes the
// defaults and the limits of its kind exact.
type Definitions map[schema.GroupKind]*resource

type resource struct {
	crd      *apiextensionsv1.CustomResourceDefinition
	versions map[string]func() *definition
}

// Add adds a CustomResourceDefinition. Its schemas are compiled when they are first used.
func (d Definitions) Add(object *unstructured.Unstructured) error {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, crd); err != nil {
		return err
	}
	added := &resource{crd: crd, versions: map[string]func() *definition{}}
	for _, version := range crd.Spec.Versions {
		if version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
			added.versions[version.Name] = sync.OnceValue(func() *definition {
				// A schema that does not compile is ignored, because no API server would have accepted it.
				compiled, _ := openapi.Compile(version.Schema.OpenAPIV3Schema, true)
				return (*definition)(compiled)
			})
		}
	}
	d[schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}] = added
	return nil
}

// Labels returns the labels of a kind's definition, which say what Cluster API contract each version follows.
func (d Definitions) Labels(kind schema.GroupKind) map[string]string {
	if found := d[kind]; found != nil {
		return found.crd.Labels
	}
	return nil
}

// ByName returns the CustomResourceDefinitions themselves.
func (d Definitions) ByName() map[string]*apiextensionsv1.CustomResourceDefinition {
	crds := make(map[string]*apiextensionsv1.CustomResourceDefinition, len(d))
	for kind, found := range d {
		crds[contract.CalculateCRDName(kind.Group, kind.Kind)] = found.crd
	}
	return crds
}

func (d Definitions) lookup(gvk schema.GroupVersionKind) *definition {
	if found := d[gvk.GroupKind()]; found != nil && found.versions[gvk.Version] != nil {
		return found.versions[gvk.Version]()
	}
	return nil
}

// definition is one version's schema. A nil one defaults nothing and accepts everything.
type definition openapi.Schema

func (d *definition) applyDefaults(object map[string]any) {
	if d != nil && object != nil {
		defaulting.PruneNonNullableNullsWithoutDefaults(object, d.Structural)
		defaulting.Default(object, d.Structural)
	}
}

// validate returns the object's validation errors, except those that the old object has too. It ignores missing
// fields, because a webhook may still fill them in.
func (d *definition) validate(ctx context.Context, object, old map[string]any) field.ErrorList {
	if d == nil {
		return nil
	}
	object = runtime.DeepCopyJSON(object)
	old = runtime.DeepCopyJSON(old)
	d.applyDefaults(object)
	d.applyDefaults(old)
	errs := d.check(ctx, object, old)
	if old != nil && len(errs) > 0 {
		errs = NewErrors(errs, d.check(ctx, old, nil))
	}
	return slices.DeleteFunc(errs, func(err *field.Error) bool { return err.Type == field.ErrorTypeRequired })
}

func (d *definition) check(ctx context.Context, object, old map[string]any) field.ErrorList {
	errs := validation.ValidateCustomResource(nil, object, d.OpenAPI)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, d.Structural, object)...)
	options := structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	for _, path := range pruning.PruneWithOptions(runtime.DeepCopyJSON(object), d.Structural, true, options) {
		errs = append(errs, field.Forbidden(field.NewPath(path), "unknown field"))
	}
	if len(errs) > 0 {
		return errs
	}
	var previous any
	if old != nil {
		previous = old
	}
	errs, _ = d.Rules().Validate(ctx, nil, d.Structural, object, previous, celconfig.RuntimeCELCostBudget)
	return errs
}
