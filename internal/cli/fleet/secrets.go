package fleet

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

var secretKind = schema.GroupKind{Kind: "Secret"}

// Secret is a Secret from a file. It holds only digests of its values, so that nothing can print one.
type Secret struct {
	digests     map[string]digest
	encryptions map[string]*Encryption
}

type digest = [sha256.Size]byte

// newSecret accepts anything, because a Secret in a repository may be encrypted or incomplete.
func newSecret(object *unstructured.Unstructured) *Secret {
	secret := &Secret{digests: map[string]digest{}, encryptions: map[string]*Encryption{}}
	for _, field := range []string{"data", "stringData"} {
		values, _ := object.Object[field].(map[string]any)
		for key, value := range values {
			content := fmt.Append(nil, value)
			if decoded, err := base64.StdEncoding.DecodeString(string(content)); err == nil && field == "data" {
				content = decoded
			}
			secret.digests[key] = sha256.Sum256(content)
			secret.encryptions[key] = parseEncryption(content)
		}
	}
	return secret
}

// Has reports whether the Secret has a value of that key.
func (s *Secret) Has(key string) bool {
	_, ok := s.digests[key]
	return ok
}

// Encryption returns the value of that key if it is an EncryptionConfiguration, and otherwise nil. The Secret may be nil.
func (s *Secret) Encryption(key string) *Encryption {
	if s == nil {
		return nil
	}
	return s.encryptions[key]
}

// SameValue reports whether both Secrets have the same value of that key, or both have none.
func (s *Secret) SameValue(other *Secret, key string) bool {
	return s.digests[key] == other.digests[key]
}

// Equal reports whether the other Secret, which may be nil, has the same keys and values.
func (s *Secret) Equal(other *Secret) bool {
	return other != nil && maps.Equal(s.digests, other.digests)
}

// BesideChangedSecrets returns the fleet's Clusters in the namespaces where the changes edit a Secret. Only generating
// a Cluster shows whether it uses one.
func (f *Fleet) BesideChangedSecrets(changes *Fleet) []types.NamespacedName {
	namespaces := map[string]bool{}
	for key, secret := range changes.Secrets {
		if old := f.Secrets[key]; old != nil && !secret.Equal(old) {
			namespaces[key.Namespace] = true
		}
	}
	return Sorted(only(f.Clusters, func(key types.NamespacedName) bool { return namespaces[key.Namespace] }))
}
