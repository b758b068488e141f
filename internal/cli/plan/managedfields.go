package plan

import (
	"bytes"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// fieldSet holds the fields that one field manager owns. The zero value is empty.
type fieldSet struct{ fieldpath.Set }

func fieldsOf(entry metav1.ManagedFieldsEntry) fieldSet {
	var fields fieldSet
	if entry.FieldsV1 == nil || fields.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())) != nil {
		return fieldSet{}
	}
	return fields
}

// below returns the fields below a field or an item.
func (s fieldSet) below(element fieldpath.PathElement) fieldSet {
	return fieldSet{*s.WithPrefix(element)}
}

// has reports whether the manager owns a field or an item, or anything below it.
func (s fieldSet) has(element fieldpath.PathElement) bool {
	return s.Members.Has(element) || !s.WithPrefix(element).Empty()
}

func (s fieldSet) child(name string) fieldSet { return s.below(fieldpath.FieldNameElement(name)) }

func (s fieldSet) owns(name string) bool { return s.has(fieldpath.FieldNameElement(name)) }

// item returns the fields below an item of a list whose items have managers of their own.
func (s fieldSet) item(item any) (fieldSet, bool) {
	if element, found := s.elementOf(item); found {
		return s.below(element), true
	}
	return fieldSet{}, false
}

func (s fieldSet) elementOf(item any) (fieldpath.PathElement, bool) {
	for _, element := range slices.AppendSeq(slices.Collect(s.Members.All()), s.Children.All()) {
		if identifies(element, item) {
			return element, true
		}
	}
	return fieldpath.PathElement{}, false
}

// identifies reports whether the element names this item of a list, by its keys or by its value.
func identifies(element fieldpath.PathElement, item any) bool {
	object, _ := item.(map[string]any)
	differs := func(key value.Field) bool { return !value.Equals(key.Value, value.NewValueInterface(object[key.Name])) }
	return element.Key != nil && !slices.ContainsFunc(*element.Key, differs) ||
		element.Value != nil && value.Equals(*element.Value, value.NewValueInterface(item))
}

// count returns how many of the fields and items in the content the manager owns.
func (s fieldSet) count(content any) int {
	owned := 0
	object, _ := content.(map[string]any)
	for name, field := range object {
		if s.owns(name) {
			owned += 1 + s.child(name).count(field)
		}
	}
	list, _ := content.([]any)
	for _, item := range list {
		if fields, found := s.item(item); found {
			owned += 1 + fields.count(item)
		}
	}
	return owned
}
