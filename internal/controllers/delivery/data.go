package delivery

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"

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

// vaultRawKey is the key in which Vault Secrets Operator repeats Vault's whole response. It never holds a manifest.
const vaultRawKey = "_raw"

// manifestsData returns the values that hold manifests, unchanged. They are parsed here first, because Cluster API
// logs the content of a document that it cannot parse, and ignores a broken JSON list.
func (e *entry) manifestsData(values map[string][]byte, entries []*entry) (payloadData, error) {
	data := payloadData{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if key == vaultRawKey {
			continue
		}
		objects, err := parseManifests(values[key])
		if err != nil {
			return nil, e.failSource(reasonUnparsable, "key %s is not valid YAML or JSON manifests: fix it, or leave it out with the field keys", key)
		}
		for i, object := range objects {
			if object.GetAPIVersion() == "" || object.GetKind() == "" || object.GetName() == "" {
				return nil, e.failSource(reasonUnparsable, "manifest %d of key %s lacks apiVersion, kind or metadata.name: "+
					"fix it, or leave the key out with the field keys", i+1, key)
			}
			if other := entryThatWrites(object, entries); other != "" {
				return nil, e.failSource(reasonDuplicateTarget, "manifest %d of key %s is the target of %s: remove one of the two", i+1, key, other)
			}
		}
		// Cluster API fails on a value too short to hold a manifest, such as an empty one.
		if len(objects) > 0 {
			data[key] = values[key]
		}
	}
	if len(data) == 0 {
		return nil, e.failSource(reasonUnparsable, "it holds no manifests: add some, or remove format Manifests")
	}
	return data, nil
}

// parseManifests accepts what a ClusterResourceSet does. Its error may quote the value.
func parseManifests(value []byte) ([]unstructured.Unstructured, error) {
	const peek = 32 // How far Cluster API looks for the start of a JSON list.
	if !bytes.HasPrefix(bytes.TrimSpace(value[:min(peek, len(value))]), []byte("[")) {
		return utilyaml.ToUnstructured(value)
	}
	var list []unstructured.Unstructured
	err := json.Unmarshal(value, &list)
	return list, err
}

func entryThatWrites(object unstructured.Unstructured, entries []*entry) string {
	if object.GroupVersionKind() == corev1.SchemeGroupVersion.WithKind("Secret") {
		for _, entry := range entries {
			if entry.Target == (cluster.Target{Namespace: object.GetNamespace(), Name: object.GetName()}) {
				return entry.Field
			}
		}
	}
	return ""
}
