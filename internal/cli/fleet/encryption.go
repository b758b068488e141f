package fleet

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	apiserverv1 "k8s.io/apiserver/pkg/apis/apiserver/v1"
	"sigs.k8s.io/yaml"
)

// Encryption is an API server's EncryptionConfiguration, with digests in place of its keys. The zero value encrypts nothing.
type Encryption struct {
	rules []encryptionRule
}

// encryptionRule has the keys that can read some resources. The first key writes them.
type encryptionRule struct {
	resources []string
	keys      []digest
}

// identityKey stands for the provider that reads and writes plain data.
var identityKey digest

// parseEncryption returns nil for any other content.
func parseEncryption(content []byte) *Encryption {
	const kind = "EncryptionConfiguration"
	var config apiserverv1.EncryptionConfiguration
	if !bytes.Contains(content, []byte(kind)) || yaml.Unmarshal(content, &config) != nil || config.Kind != kind {
		return nil
	}
	encryption := &Encryption{}
	for _, group := range config.Resources {
		rule := encryptionRule{resources: group.Resources}
		for _, provider := range group.Providers {
			rule.keys = append(rule.keys, keysOf(provider)...)
		}
		if len(rule.keys) == 0 {
			return nil
		}
		encryption.rules = append(encryption.rules, rule)
	}
	return encryption
}

// keysOf digests each key with its provider and its name, because the API server needs all three to read a value.
func keysOf(provider apiserverv1.ProviderConfiguration) []digest {
	var kind string
	var keys []apiserverv1.Key
	switch {
	case provider.Identity != nil:
		return []digest{identityKey}
	case provider.AESCBC != nil:
		kind = "aescbc"
		keys = provider.AESCBC.Keys
	case provider.AESGCM != nil:
		kind = "aesgcm"
		keys = provider.AESGCM.Keys
	case provider.Secretbox != nil:
		kind = "secretbox"
		keys = provider.Secretbox.Keys
	case provider.KMS != nil && provider.KMS.APIVersion == "v2":
		kind = "kms v2"
		keys = []apiserverv1.Key{{Name: provider.KMS.Name}}
	case provider.KMS != nil:
		kind = "kms v1"
		keys = []apiserverv1.Key{{Name: provider.KMS.Name}}
	}
	var digests []digest
	for _, key := range keys {
		digests = append(digests, sha256.Sum256(fmt.Appendf(nil, "%q", []string{kind, key.Name, key.Secret})))
	}
	return digests
}

// keysFor takes a resource or a wildcard, and returns the keys of the first rule that covers it.
func (e *Encryption) keysFor(resource string) []digest {
	_, group, _ := strings.Cut(resource, ".")
	covers := func(name string) bool { return name == resource || name == "*."+group || name == "*.*" }
	for _, rule := range e.rules {
		if slices.ContainsFunc(rule.resources, covers) {
			return rule.keys
		}
	}
	return []digest{identityKey}
}

// Reads reports whether an API server with this configuration can read all that one with the other writes.
func (e *Encryption) Reads(other *Encryption) bool {
	resources := sets.New[string]()
	for _, rule := range slices.Concat(e.rules, other.rules) {
		resources.Insert(rule.resources...)
	}
	for resource := range resources {
		if !slices.Contains(e.keysFor(resource), other.keysFor(resource)[0]) {
			return false
		}
	}
	return true
}
