package kinds

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// Definitions are the CustomResourceDefinitions that happen to be at hand. None is needed; each one makes the
// defaults and the limits of its kind exact.
type Definitions map[schema.GroupKind]*resource

type resource struct {
	labels   map[string]string
	versions map[string]func() *definition
}

// Add takes in a CustomResourceDefinition. Its schemas are compiled when they are first used.
func (d Definitions) Add(object *unstructured.Unstructured) error {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, crd); err != nil {
		return err
	}
	added := &resource{labels: crd.Labels, versions: map[string]func() *definition{}}
	for _, version := range crd.Spec.Versions {
		if version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
			added.versions[version.Name] = sync.OnceValue(func() *definition { return compile(version.Schema.OpenAPIV3Schema) })
		}
	}
	d[schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}] = added
	return nil
}

// Labels returns the labels of a kind's definition, which say what Cluster API contract each version follows.
func (d Definitions) Labels(kind schema.GroupKind) map[string]string {
	if found := d[kind]; found != nil {
		return found.labels
	}
	return nil
}

func (d Definitions) of(gvk schema.GroupVersionKind) *definition {
	if found := d[gvk.GroupKind()]; found != nil && found.versions[gvk.Version] != nil {
		return found.versions[gvk.Version]()
	}
	return nil
}

// definition is one version's schema. A nil one defaults nothing and accepts everything.
type definition struct {
	structural *structuralschema.Structural
	openAPI    validation.SchemaValidator
	rules      func() *cel.Validator
}

// compile returns nil for a schema that no API server would have accepted.
func compile(props *apiextensionsv1.JSONSchemaProps) *definition {
	internal := &apiextensions.JSONSchemaProps{}
	if apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(props, internal, nil) != nil {
		return nil
	}
	structural, err := structuralschema.NewStructural(internal)
	if err != nil {
		return nil
	}
	openAPI, _, err := validation.NewSchemaValidator(internal)
	if err != nil {
		return nil
	}
	rules := sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structural, true, celconfig.PerCallLimit) })
	return &definition{structural, openAPI, rules}
}

// Accepts compiles a schema, and returns a function that reports whether an object meets it.
func Accepts(props *apiextensionsv1.JSONSchemaProps) func(context.Context, map[string]any) bool {
	d := compile(props)
	return func(ctx context.Context, object map[string]any) bool {
		return d != nil && len(d.check(ctx, object, nil)) == 0
	}
}

func (d *definition) applyDefaults(object map[string]any) {
	if d != nil && object != nil {
		defaulting.PruneNonNullableNullsWithoutDefaults(object, d.structural)
		defaulting.Default(object, d.structural)
	}
}

// validate returns what the schema has against the object and did not have against the old one. A missing field is
// not held against it, since a webhook may yet fill that in.
func (d *definition) validate(ctx context.Context, object, old map[string]any) field.ErrorList {
	if d == nil {
		return nil
	}
	object, old = runtime.DeepCopyJSON(object), runtime.DeepCopyJSON(old)
	d.applyDefaults(object)
	d.applyDefaults(old)
	errs := d.check(ctx, object, old)
	tolerated := map[string]bool{}
	if old != nil && len(errs) > 0 {
		for _, err := range d.check(ctx, old, nil) {
			tolerated[err.Error()] = true
		}
	}
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		return tolerated[err.Error()] || err.Type == field.ErrorTypeRequired
	})
}

func (d *definition) check(ctx context.Context, object, old map[string]any) field.ErrorList {
	errs := validation.ValidateCustomResource(nil, object, d.openAPI)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, d.structural, object)...)
	options := structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	for _, path := range pruning.PruneWithOptions(runtime.DeepCopyJSON(object), d.structural, true, options) {
		errs = append(errs, field.Forbidden(field.NewPath(path), "unknown field"))
	}
	if len(errs) > 0 {
		return errs
	}
	var previous any
	if old != nil {
		previous = old
	}
	errs, _ = d.rules().Validate(ctx, nil, d.structural, object, previous, celconfig.RuntimeCELCostBudget)
	return errs
}
