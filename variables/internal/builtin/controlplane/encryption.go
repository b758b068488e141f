package controlplane

import (
	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// EncryptionAtRest makes the API server encrypt what it stores in etcd, with your own EncryptionConfiguration. It replaces
// any such configuration of the class. Only root can read the file on the node, and no template contains the keys.
//
// Never edit the Secret. A machine reads it only once, when it is created, and machines with different keys cannot read each
// other's data. For each change of keys, create a new Secret, name it in configFrom, and wait until the control plane has
// rolled.
//
// To rotate a key: (1) add the new key in second place; (2) move it to first place; (3) rewrite the data, for example with
// `kubectl get secrets -A -o json | kubectl replace -f -`; (4) remove the old key.
//
// To turn encryption on in a running cluster, take the same steps with `identity` as the old key. To turn it off, take them
// with `identity` as the new key, and only then remove this variable. Removing it sooner makes the data unreadable.
// +capivara:variable
type EncryptionAtRest struct {
	// configFrom names the Secret with the EncryptionConfiguration. For a KMS provider, the class must mount the plugin's socket.
	ConfigFrom *shared.SecretFile `json:"configFrom,omitempty"`
}

// Declare mounts the configuration.
func (e EncryptionAtRest) Declare(controlPlane *kubeadm.ControlPlane) {
	controlPlane.APIServerFile("encryption-provider-config", kubeadm.File{Path: configFolder + "encryption.yaml", From: e.ConfigFrom})
}

// Bypasses has nothing but the variable's own flag.
func (EncryptionAtRest) Bypasses() shared.Bypasses {
	return shared.Bypasses{"configFrom": shared.ByFlags("apiServer", "encryption-provider-config")}
}

// AboutEncryptionAtRest holds the documentation that does not come from the schema.
var AboutEncryptionAtRest = shared.About{
	Rollout:  shared.RollsControlPlane + " A change inside the Secret rolls nothing and reaches new machines only.",
	Verified: "kube-apiserver 1.34 stores a Secret in etcd encrypted, also on a guest. Key rotation across several control plane nodes is not tested.",
	Example:  `configFrom: {name: encryption, key: config.yaml}`,
}
