package plan

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/topology"
	"capivara.dev/capivara/internal/fieldpath"
)

// encryptionFlag is the API server's, whether encryptionAtRest sets it or the class does.
const encryptionFlag = "encryption-provider-config"

// encryptionSource says where a control plane gets its EncryptionConfiguration.
type encryptionSource struct {
	enabled bool
	// secretKey is empty if the file does not come from a Secret.
	secretKey
}

func encryptionSourceOf(controlPlane *unstructured.Unstructured) encryptionSource {
	config := fieldpath.New("spec", "kubeadmConfigSpec")
	// The flags are a map in v1beta1, and a list in v1beta2.
	flags := config.Child("clusterConfiguration", "apiServer", "extraArgs").Get(controlPlane.Object)
	byName, _ := flags.(map[string]any)
	path, enabled := byName[encryptionFlag].(string)
	if flag := findItem(flags, "name", encryptionFlag); flag != nil {
		path, enabled = flag["value"].(string)
	}
	contentFrom, _ := findItem(config.Child("files").Get(controlPlane.Object), "path", path)["contentFrom"].(map[string]any)
	return encryptionSource{enabled, secretKeyIn(contentFrom)}
}

// findItem returns the object of a list whose field has that value, or nil.
func findItem(list any, field, value string) map[string]any {
	items, _ := list.([]any)
	for _, item := range items {
		if object, _ := item.(map[string]any); object[field] == value {
			return object
		}
	}
	return nil
}

// checkEncryption reports a control plane that can no longer read what it has stored.
func (c *comparison) checkEncryption(target *Target, before, after *topology.Part) {
	const guide = "as `capivara variables encryptionAtRest` explains"
	was, is := encryptionSourceOf(before.Object), encryptionSourceOf(after.Object)
	// If nothing rolls, the live Machines already have what the change asks for.
	if was == is || target.Verdict == InPlace {
		return
	}
	if !is.enabled {
		target.addDanger("encryption at rest is removed, and everything that is still encrypted in etcd becomes unreadable; " +
			"first make identity the first provider and rewrite the data, " + guide)
		return
	}
	name := types.NamespacedName{Namespace: c.after.cluster.Namespace, Name: is.name}
	old := &fleet.Encryption{}
	next := c.After.Secrets[name].Encryption(is.key)
	if was.enabled {
		oldName := types.NamespacedName{Namespace: name.Namespace, Name: was.name}
		old = cmp.Or(c.Before.Secrets[oldName], c.After.Secrets[oldName]).Encryption(was.key)
	}
	switch {
	case old != nil && next != nil && !next.Reads(old):
		target.addDanger("the encryption configuration in Secret %s lacks a key or provider that data in etcd is written with now, "+
			"and that data becomes unreadable; keep it until the data is rewritten, "+guide, name)
	case old != nil && next != nil && !old.Reads(next):
		c.warn(fmt.Sprintf("Cluster %s/%s starts to write with a key that its running API servers lack, so they fail to read new data until the "+
			"rollout ends; first add the key in second place, "+guide, name.Namespace, c.after.cluster.Name))
	case was.enabled && (old == nil || next == nil):
		c.warn(fmt.Sprintf("Cluster %s/%s gets another encryption configuration, and the files do not show the keys of both; "+
			"if the new one lacks a key that is in use, data in etcd becomes unreadable", name.Namespace, c.after.cluster.Name))
	}
}
