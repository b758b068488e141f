package delivery

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"capivara.dev/capivara/variables/cluster"
)

// payloadData is the data of a payload Secret. Each value holds manifests.
type payloadData map[string][]byte

// hash is what Cluster API records in the binding for this data.
func (d payloadData) hash() string {
	digest := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(d)) {
		digest.Write(d[key])
	}
	return fmt.Sprintf("sha256:%x", digest.Sum(nil))
}

func (d payloadData) size() (total int) {
	for _, value := range d {
		total += len(value)
	}
	return total
}

// manifest is used instead of corev1's types, whose encoding may change when a dependency is updated.
// If one byte changed, an upgrade of Capivara would write to every workload cluster again.
type manifest struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Metadata   manifestMetadata  `json:"metadata"`
	Type       corev1.SecretType `json:"type,omitempty"`
	Data       map[string]string `json:"data,omitempty"`
}

type manifestMetadata struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (m manifest) encode(key string) payloadData {
	encoded, err := json.Marshal(m)
	utilruntime.Must(err) // Encoding strings cannot fail.
	return payloadData{key: encoded}
}

func namespaceData(name string) payloadData {
	return manifest{APIVersion: "v1", Kind: "Namespace", Metadata: manifestMetadata{Name: name}}.encode("namespace.json")
}

func secretData(target cluster.Target, secretType corev1.SecretType, data map[string][]byte) payloadData {
	secret := manifest{APIVersion: "v1", Kind: "Secret", Metadata: manifestMetadata(target), Type: secretType, Data: map[string]string{}}
	for key, value := range data {
		// encoding/json would write a nil value as null, and null in a patch removes the key.
		secret.Data[key] = base64.StdEncoding.EncodeToString(value)
	}
	return secret.encode("secret.json")
}
