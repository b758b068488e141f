package controlplane

import (
	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// CertificateRenewal replaces each control plane machine before its certificates expire.
// +capivara:variable
type CertificateRenewal struct {
	// daysBeforeExpiry is how many days before the expiry a machine is replaced. It must be less than the certificates'
	// validity, which is 365 days unless the class changes it.
	// +kubebuilder:validation:Minimum=7
	// +kubebuilder:validation:Maximum=1094
	DaysBeforeExpiry int32 `json:"daysBeforeExpiry,omitempty"`
}

// Declare sets when machines are replaced.
func (r CertificateRenewal) Declare(controlPlane *kubeadm.ControlPlane) {
	days := int(r.DaysBeforeExpiry)
	if validity := controlPlane.CertificateValidityDays(); days >= validity {
		controlPlane.At("daysBeforeExpiry").Refuse("is not less than the %d days that certificates last, so machines would roll without end; lower it", validity)
	}
	controlPlane.RollBeforeCertificatesExpire(days)
}

// Bypasses has nothing.
func (CertificateRenewal) Bypasses() shared.Bypasses { return shared.Bypasses{"daysBeforeExpiry": nil} }

// AboutCertificateRenewal holds the documentation that does not come from the schema.
var AboutCertificateRenewal = shared.About{
	Rollout:  "Not by itself. A control plane machine whose certificates expire within that many days rolls at once.",
	Verified: "The real control plane's webhook accepts it, in v1beta1 and v1beta2. No test waits for a certificate to expire.",
	Example:  `daysBeforeExpiry: 30`,
}
