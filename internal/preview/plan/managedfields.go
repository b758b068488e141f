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

// item finds an item of a list whose items have managers of their own, by its keys or by its value.
func (s fieldSet) item(item any) (fieldSet, bool) {
	object, _ := item.(map[string]any)
	differs := func(key value.Field) bool { return !value.Equals(key.Value, value.NewValueInterface(object[key.Name])) }
	for _, element := range slices.AppendSeq(slices.Collect(s.Members.All()), s.Children.All()) {
		if element.Key != nil && !slices.ContainsFunc(*element.Key, differs) ||
			element.Value != nil && value.Equals(*element.Value, value.NewValueInterface(item)) {
			return s.below(element), true
		}
	}
	return fieldSet{}, false
}
