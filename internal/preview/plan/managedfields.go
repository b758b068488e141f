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

// child returns the fields below the named one.
func (s fieldSet) child(name string) fieldSet {
	return fieldSet{*s.WithPrefix(fieldpath.FieldNameElement(name))}
}

// owns reports whether the manager owns the named field, or anything below it.
func (s fieldSet) owns(name string) bool {
	below := s.child(name)
	return s.Members.Has(fieldpath.FieldNameElement(name)) || !below.Empty()
}

// item finds an item of a list whose items have managers of their own, by its keys or by its value.
func (s fieldSet) item(item any) (fieldSet, bool) {
	object, _ := item.(map[string]any)
	differs := func(key value.Field) bool { return !value.Equals(key.Value, value.NewValueInterface(object[key.Name])) }
	for _, element := range slices.AppendSeq(slices.Collect(s.Members.All()), s.Children.All()) {
		if element.Key != nil && !slices.ContainsFunc(*element.Key, differs) ||
			element.Value != nil && value.Equals(*element.Value, value.NewValueInterface(item)) {
			return fieldSet{*s.WithPrefix(element)}, true
		}
	}
	return fieldSet{}, false
}
