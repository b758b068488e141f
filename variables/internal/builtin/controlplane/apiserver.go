package controlplane

import (
	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// APIServer adds names to the API server's certificate.
// +capivara:variable
type APIServer struct {
	// certSANs are lower-case host names and IP addresses, which are added to those of the class. A name may start with
	// `*.`.
	// +kubebuilder:validation:MaxItems=64
	CertSANs []CertificateName `json:"certSANs,omitempty"`
}

// CertificateName is a name that kubeadm accepts for a certificate.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:XValidation:rule=`isIP(self) || self.matches('^([*][.])?[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')`,message="must be a host name in lower case or an IP address, with no scheme or port"
type CertificateName string

// Declare adds the names.
func (a APIServer) Declare(controlPlane *kubeadm.ControlPlane) {
	controlPlane.At("certSANs").CertSANs(shared.Strings(a.CertSANs))
}

// Bypasses has the flags with which the API server presents another certificate.
func (APIServer) Bypasses() shared.Bypasses {
	return shared.Bypasses{"certSANs": shared.ByFlags("apiServer", "tls-cert-file", "tls-sni-cert-key")}
}

// AboutAPIServer holds the documentation that does not come from the schema.
var AboutAPIServer = shared.About{
	Rollout:  shared.RollsControlPlane,
	Verified: "The names are in the certificate that kubeadm 1.34 creates. A client verifies a guest's API server under one of them.",
	Example:  `certSANs: [api.example.com, 203.0.113.10]`,
}
