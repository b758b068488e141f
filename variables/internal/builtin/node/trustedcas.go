package node

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// TrustedCAs adds CA certificates to every node's trust store. They are trusted before the class's own commands run. This
// works on images of the Debian, Red Hat, SUSE and Flatcar families. On any other image the boot stops.
// +capivara:variable
// +kubebuilder:validation:MaxItems=32
type TrustedCAs []TrustedCA

// TrustedCA is one CA certificate, or a bundle of them.
// +kubebuilder:validation:XValidation:rule=`has(self.pem) != has(self.pemFrom)`,message="set exactly one of pem and pemFrom"
type TrustedCA struct {
	// name is the name of the certificate's file on the node. Use letters, digits, hyphens, underscores and dots.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')`,message="must be a file name such as corp-root; use letters, digits, hyphens, underscores and dots, and start with a letter or digit"
	Name string `json:"name" merge:"key"`

	// pem is one or more certificates in PEM, with no private key. Set exactly one of pem and pemFrom.
	PEM shared.Certificates `json:"pem,omitempty"`

	// pemFrom takes the certificates from a Secret. The boot stops if it holds none.
	PEMFrom *shared.SecretFile `json:"pemFrom,omitempty"`
}

var trustScript = kubeadm.ReadScript(scripts, "trust.sh")

// Validate refuses an invalid certificate, and a name that is listed twice.
func (t TrustedCAs) Validate() field.ErrorList {
	var root *field.Path
	errs := shared.Duplicates(root, t, "name", func(ca TrustedCA) string { return ca.Name })
	for i, ca := range t {
		errs = append(errs, ca.PEM.Validate(root.Index(i).Child("pem"))...)
	}
	return errs
}

// Declare writes the certificates, and a script that installs them on each family of images.
func (t TrustedCAs) Declare(node *kubeadm.Node) {
	for i, ca := range t {
		node.At("[%d].pem", i).File(kubeadm.File{
			Path: "/etc/capivara/trusted-cas/" + ca.Name + ".crt", Content: ca.PEM.File(), From: ca.PEMFrom, FromField: "pemFrom",
		})
	}
	node.Script(kubeadm.Trust, trustScript)
	node.RestartRuntime()
}

// Bypasses has nothing, since an enforced CA stays trusted.
func (TrustedCAs) Bypasses() shared.Bypasses { return shared.Bypasses{"": nil} }

// AboutTrustedCAs holds the documentation that does not come from the schema.
var AboutTrustedCAs = shared.About{
	Rollout: shared.RollsNodes + " A change inside a Secret reaches new machines only.",
	Verified: "The script runs in temporary folders that are laid out like each family's images. On a Debian guest, containerd then trusts a registry. " +
		"The tools of the other families are fakes.",
	Example: `
- name: corp
  pemFrom: {name: corp-ca, key: ca.crt}`,
}
