package controlplane

import (
	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/value"
)

// EncryptionAtRest has the API server encrypt what it stores in etcd, by your own EncryptionConfiguration. Only root
// can read the file on the node, and the keys are in no template. It replaces a configuration of the class.
//
// A machine reads the Secret once, when it is made, and machines that disagree on the keys cannot read each other's
// data. So never edit the Secret: make a new one for each step below, name it in configFrom, and wait for the control
// plane to finish rolling before the next.
//
// To rotate a key: (1) add the new key second; (2) move it first; (3) rewrite the data, as with
// `kubectl get secrets -A -o json | kubectl replace -f -`; (4) remove the old key.
//
// To turn encryption on in a running cluster, take the same steps with `identity` as the old key. To turn it off, take
// them with `identity` as the new key, and only then remove this variable. Removing it sooner makes the data unreadable.
// +capivara:variable
type EncryptionAtRest struct {
	// configFrom is the EncryptionConfiguration. For a KMS provider, the class has to mount the plugin's socket.
	ConfigFrom *value.SecretFile `json:"configFrom,omitempty"`
}

// Declare mounts the configuration.
func (e EncryptionAtRest) Declare(controlPlane *kubeadm.ControlPlane) {
	controlPlane.APIServerFile("encryption-provider-config", kubeadm.File{Path: configFolder + "encryption.yaml", From: e.ConfigFrom})
}

// AboutEncryptionAtRest completes the reference.
var AboutEncryptionAtRest = value.About{
	Rollout:  value.RollsControlPlane + " A change inside the Secret rolls nothing and reaches new machines only.",
	Verified: "Under kube-apiserver 1.34 a Secret is ciphertext in etcd. A rotation across several control plane nodes was not run.",
	Example:  `configFrom: {name: encryption, key: config.yaml}`,
}
