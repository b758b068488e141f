package shared

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/internal/certificates"
)

// Certificates is one or more certificates in PEM.
// +kubebuilder:validation:MaxLength=65536
// +kubebuilder:validation:XValidation:rule="self.contains('-----BEGIN CERTIFICATE-----') && !self.contains('PRIVATE KEY-----')",message="must be a certificate in PEM, with no private key"
// +kubebuilder:validation:XValidation:rule="self.size() <= 10240",message="is longer than the 10240 characters that Cluster API allows in a file; put it in a Secret and use pemFrom or caFrom"
type Certificates string

// Validate refuses anything but certificates. Comments between them are allowed, as in bundles.
func (c Certificates) Validate(path *field.Path) field.ErrorList {
	if fault := certificates.Fault(string(c)); fault != "" {
		return field.ErrorList{field.Forbidden(path, "holds PEM whose "+fault)}
	}
	return nil
}

// File returns the text to write, which ends in one line break like any PEM file.
func (c Certificates) File() string {
	if c == "" {
		return ""
	}
	return strings.TrimRight(string(c), "\n") + "\n"
}
