package node

import (
	_ "embed"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/value"
)

// TrustedCAs adds certificate authorities to every node's trust store. They are trusted before the class's own
// commands run, on images of the Debian, Red Hat, SUSE and Flatcar families. On any other the boot stops.
// +capivara:variable
// +kubebuilder:validation:MaxItems=32
type TrustedCAs []TrustedCA

// TrustedCA is one authority, or a bundle of them.
// +kubebuilder:validation:XValidation:rule=`has(self.pem) != has(self.pemFrom)`,message="set exactly one of pem and pemFrom"
type TrustedCA struct {
	// name names its file on the node.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-A-Za-z0-9_.]*$`
	Name string `json:"name"`

	// pem is one or more certificates.
	PEM value.Certificates `json:"pem,omitempty"`

	// pemFrom takes the certificates from a Secret. The boot stops if it holds none.
	PEMFrom *value.SecretFile `json:"pemFrom,omitempty"`
}

//go:embed scripts/trust.sh
var trustSource string

var trustScript = kubeadm.NewScript("trust.sh", trustSource)

// Validate refuses what is not a certificate, and a name that is listed twice.
func (t TrustedCAs) Validate() field.ErrorList {
	var root *field.Path
	errs := value.Duplicates(root, t, "name", func(ca TrustedCA) string { return ca.Name })
	for i, ca := range t {
		errs = append(errs, ca.PEM.Validate(root.Index(i).Child("pem"))...)
	}
	return errs
}

// Declare writes the certificates, and the script that knows where each family of images wants them.
func (t TrustedCAs) Declare(node *kubeadm.Node) {
	for i, ca := range t {
		node.At("[%d].pem", i).File(kubeadm.File{
			Path: "/etc/capivara/trusted-cas/" + ca.Name + ".crt", Content: ca.PEM.File(), From: ca.PEMFrom, FromField: "pemFrom",
		})
	}
	node.Script(kubeadm.Trust, trustScript)
	node.RestartRuntime()
}

// AboutTrustedCAs completes the reference.
var AboutTrustedCAs = value.About{
	Rollout: value.RollsNodes + " A change inside a Secret reaches new machines only.",
	Verified: "The script runs in scratch roots laid out like each family's. For Debian the real update-ca-certificates builds the bundle; " +
		"the tools of the other families are stand-ins.",
	Example: `
- name: corp
  pemFrom: {name: corp-ca, key: ca.crt}`,
}
