package plan

import (
	"bytes"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// fieldsOf returns the fields that a manager owns.
func fieldsOf(entry metav1.ManagedFieldsEntry) *smdpath.Set {
	fields := smdpath.NewSet()
	if entry.FieldsV1 == nil || fields.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())) != nil {
		return smdpath.NewSet()
	}
	return fields
}

// below returns the fields below a field.
func below(fields *smdpath.Set, name string) *smdpath.Set {
	return fields.WithPrefix(smdpath.FieldNameElement(name))
}

// owns reports whether the fields include a field, or anything below it.
func owns(fields *smdpath.Set, name string) bool {
	return fields.Members.Has(smdpath.FieldNameElement(name)) || !below(fields, name).Empty()
}

// elementsOf returns the first steps of the fields' paths. A step may be there twice.
func elementsOf(fields *smdpath.Set) []smdpath.PathElement {
	return slices.AppendSeq(slices.Collect(fields.Members.All()), fields.Children.All())
}

// belowItem returns the fields below an item of a list, and whether the item is among the list's fields at all.
func belowItem(fields *smdpath.Set, item any) (*smdpath.Set, bool) {
	object, _ := item.(map[string]any)
	differs := func(key value.Field) bool { return !value.Equals(key.Value, value.NewValueInterface(object[key.Name])) }
	for _, element := range elementsOf(fields) {
		if element.Key != nil && !slices.ContainsFunc(*element.Key, differs) ||
			element.Value != nil && value.Equals(*element.Value, value.NewValueInterface(item)) {
			return fields.WithPrefix(element), true
		}
	}
	return smdpath.NewSet(), false
}

// schemaOf returns as much of a schema as an object's managed fields show: which lists are merged by which keys, and
// what is replaced whole. The server takes it from the CustomResourceDefinition, which a plan may not be allowed to read.
func schemaOf(fields *smdpath.Set) typed.ParseableType {
	return typed.ParseableType{Schema: typed.DeducedParseableType.Schema, TypeRef: typeOf(fields)}
}

func typeOf(fields *smdpath.Set) schema.TypeRef {
	elements := elementsOf(fields)
	if len(elements) == 0 {
		return schema.TypeRef{NamedType: new("__untyped_atomic_")}
	}
	// The type stays open to other values, since the same field may hold a scalar in another item of a list.
	atom, _ := typed.DeducedParseableType.Schema.Resolve(typed.DeducedParseableType.TypeRef)
	if elements[0].FieldName != nil {
		atom.Map = &schema.Map{ElementType: typed.DeducedParseableType.TypeRef}
		for _, element := range elements {
			if name := element.FieldName; name != nil {
				atom.Fields = append(atom.Fields, schema.StructField{Name: *name, Type: typeOf(below(fields, *name))})
			}
		}
		return schema.TypeRef{Inlined: atom}
	}

	list := &schema.List{ElementRelationship: schema.Associative}
	inItems := smdpath.NewSet()
	for _, element := range elements {
		inItems = inItems.Union(fields.WithPrefix(element))
		for _, key := range ptr.Deref(element.Key, nil) {
			if !slices.Contains(list.Keys, key.Name) {
				list.Keys = append(list.Keys, key.Name)
				inItems.Members.Insert(smdpath.FieldNameElement(key.Name))
			}
		}
	}
	list.ElementType = typeOf(inItems)
	atom.List = list
	return schema.TypeRef{Inlined: atom}
}
