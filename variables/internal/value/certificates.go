package value

import (
	"crypto/x509"
	"encoding/pem"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Certificates is one or more certificates in PEM.
// +kubebuilder:validation:MaxLength=65536
// +kubebuilder:validation:XValidation:rule="self.contains('-----BEGIN CERTIFICATE-----') && !self.contains('PRIVATE KEY-----')",message="must be a certificate in PEM, with no private key"
// +kubebuilder:validation:XValidation:rule="self.size() <= 10240",message="is longer than the 10240 characters that Cluster API allows in a file; put it in a Secret and use pemFrom or caFrom"
type Certificates string

// Validate refuses anything but certificates. Comments between them are allowed, as in bundles.
func (c Certificates) Validate(path *field.Path) field.ErrorList {
	parsed := 0
	for block, rest := pem.Decode([]byte(c)); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err == nil && block.Type == "CERTIFICATE" {
			parsed++
		}
	}
	// pem.Decode skips a damaged block without an error, so count the blocks too.
	if parsed != strings.Count(string(c), "-----BEGIN") {
		return field.ErrorList{field.Forbidden(path, "holds PEM that is not a whole certificate; paste each one from BEGIN to END, with its line breaks")}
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
