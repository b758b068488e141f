package extract

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

type (
	ownSchema = clusterv1.JSONSchemaProps
	crdSchema = apiextensionsv1.JSONSchemaProps
)

// takesSchemaFromCRD reports whether the CRD's schema can stand in for the class's. It must accept every value that
// worked, and offer no field that the class did not.
func (c *conversion) takesSchemaFromCRD(e *entry) bool {
	first := e.writes[0]
	own := e.self.Schema()
	provider := first.templates[0].schemaAt(first.path)
	if e.Value != "" || c.ownSchema[e.name()] != "" || !hasSameShape(own, provider) {
		return false
	}
	// A value that reaches the template worked only if the provider accepted it.
	isOverwritten := slices.ContainsFunc(c.operations[c.indexOf(first.operation)+1:], func(later *operation) bool { return later.overlaps(first.place) })
	return !hasLimits(*provider) || !isOverwritten && !c.isForSomeWorkers(e.destinations()[0]) && (e.When == "" || e.OnlyIfNonEmpty && acceptsEmpty(own, *provider))
}

// isForSomeWorkers reports whether a place is in only some worker classes. A Cluster with no such pool can give any value.
func (s *source) isForSomeWorkers(at place) bool {
	lacksIt := func(t *template) bool {
		return t.isWorker() && !slices.ContainsFunc(at.templates, func(own *template) bool { return own.part == t.part && own.workerClass == t.workerClass })
	}
	return !slices.ContainsFunc(at.templates, func(t *template) bool { return !t.isWorker() }) && slices.ContainsFunc(s.templates, lacksIt)
}

func hasSameShape(own ownSchema, provider *crdSchema) bool {
	if provider == nil || own.Type == "" || own.Type != provider.Type || len(own.Properties) != len(provider.Properties) ||
		ptr.Deref(own.XPreserveUnknownFields, false) != ptr.Deref(provider.XPreserveUnknownFields, false) ||
		len(own.AllOf)+len(own.AnyOf)+len(own.OneOf) > 0 || own.Not != nil {
		return false
	}
	for name, property := range own.Properties {
		if theirs, found := provider.Properties[name]; !found || !hasSameShape(property, &theirs) {
			return false
		}
	}
	items, values := itemsAndValues(*provider)
	matches := func(own *ownSchema, theirs *crdSchema) bool {
		return own == nil && theirs == nil || own != nil && hasSameShape(*own, theirs)
	}
	return matches(own.Items, items) && matches(own.AdditionalProperties, values)
}

func itemsAndValues(s crdSchema) (items, values *crdSchema) {
	return ptr.Deref(s.Items, apiextensionsv1.JSONSchemaPropsOrArray{}).Schema, ptr.Deref(s.AdditionalProperties, apiextensionsv1.JSONSchemaPropsOrBool{}).Schema
}

// hasLimits reports whether a schema refuses any value of its shape.
func hasLimits(s crdSchema) bool {
	items, values := itemsAndValues(s)
	for _, property := range s.Properties {
		if hasLimits(property) {
			return true
		}
	}
	if items != nil && hasLimits(*items) || values != nil && hasLimits(*values) {
		return true
	}
	if ptr.Deref(s.XListType, "atomic") == "atomic" {
		s.XListType = nil
	}
	return !reflect.DeepEqual(s, crdSchema{
		Type: s.Type, Description: s.Description, Default: s.Default, Example: s.Example, XMapType: s.XMapType,
		Properties: s.Properties, Items: s.Items, AdditionalProperties: s.AdditionalProperties,
	})
}

// acceptsEmpty reports whether "", 0, false or an empty list stays valid. A limit of the class's replaces the same limit of the provider's.
func acceptsEmpty(own ownSchema, provider crdSchema) bool {
	isPositive := func(limit *int64) bool { return ptr.Deref(limit, 0) > 0 }
	return len(provider.Enum)+len(provider.XValidations)+len(provider.Required)+len(provider.AnyOf)+len(provider.OneOf)+len(provider.AllOf) == 0 &&
		provider.Pattern == "" && (provider.Format == "" || provider.Type != "string") && !provider.ExclusiveMinimum && !isPositive(provider.MinProperties) &&
		(own.MinLength != nil || !isPositive(provider.MinLength)) && (own.MinItems != nil || !isPositive(provider.MinItems)) &&
		(own.Minimum != nil || ptr.Deref(provider.Minimum, 0) <= 0)
}
