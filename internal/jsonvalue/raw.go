package jsonvalue

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// FromRaw decodes a field of an API type, such as a variable's value. It returns nil if the field is unset or malformed.
func FromRaw(raw *apiextensionsv1.JSON) (value any) {
	if raw == nil || utiljson.Unmarshal(raw.Raw, &value) != nil {
		return nil
	}
	return value
}
