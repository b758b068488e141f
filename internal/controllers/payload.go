package controllers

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

	"capivara.dev/capivara/internal/controllers/desired"
	"capivara.dev/capivara/variables/cluster"
)

// payload is the data of a Secret that a ClusterResourceSet lists: each value holds manifests.
type payload map[string][]byte

// hash is what Cluster API records in the binding for this payload.
func (p payload) hash() string {
	digest := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(p)) {
		digest.Write(p[key])
	}
	return fmt.Sprintf("sha256:%x", digest.Sum(nil))
}

func (p payload) size() (total int) {
	for _, value := range p {
		total += len(value)
	}
	return total
}

// manifest stands in for corev1's types, whose encoding may change with a dependency. A changed
// byte would have every workload cluster written to again after an upgrade.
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

func (m manifest) payload(key string) payload {
	encoded, err := json.Marshal(m)
	utilruntime.Must(err) // It holds nothing but strings.
	return payload{key: encoded}
}

func namespacePayload(name string) payload {
	return manifest{APIVersion: "v1", Kind: "Namespace", Metadata: manifestMetadata{Name: name}}.payload("namespace.json")
}

func secretPayload(target cluster.Target, secretType corev1.SecretType, data map[string][]byte) payload {
	secret := manifest{APIVersion: "v1", Kind: "Secret", Metadata: manifestMetadata(target), Type: secretType, Data: map[string]string{}}
	for key, value := range data {
		// Left to encoding/json an empty value could become null, which in a patch removes the key.
		secret.Data[key] = base64.StdEncoding.EncodeToString(value)
	}
	return secret.payload("secret.json")
}

// vaultRawKey is where Vault Secrets Operator repeats Vault's whole answer, which is no manifest.
const vaultRawKey = "_raw"

// manifestsPayload passes on the values that hold manifests, unchanged. They are parsed here first
// because Cluster API logs a document that it cannot parse, and ignores a broken JSON list.
func manifestsPayload(data map[string][]byte, entries []desired.Delivery) (payload, *outcome) {
	content := payload{}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if key == vaultRawKey {
			continue
		}
		objects, err := parseManifests(data[key])
		if err != nil {
			return nil, outcomef(reasonUnparsable, "key %s is not valid YAML or JSON manifests: mend it, or leave it out with keys", key)
		}
		for i, object := range objects {
			if object.GetAPIVersion() == "" || object.GetKind() == "" || object.GetName() == "" {
				return nil, outcomef(reasonUnparsable, "manifest %d of key %s lacks apiVersion, kind or metadata.name: "+
					"mend it, or leave the key out with keys", i+1, key)
			}
			if rival := entryThatWrites(object, entries); rival != "" {
				return nil, outcomef(reasonDuplicateTarget, "manifest %d of key %s is the target of %s: remove one of the two", i+1, key, rival)
			}
		}
		// Cluster API fails on a value too short to hold a manifest, such as an empty one.
		if len(objects) > 0 {
			content[key] = data[key]
		}
	}
	if len(content) == 0 {
		return nil, outcomef(reasonUnparsable, "it holds no manifests: add some, or remove format Manifests")
	}
	return content, nil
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

func entryThatWrites(object unstructured.Unstructured, entries []desired.Delivery) string {
	if object.GroupVersionKind() == corev1.SchemeGroupVersion.WithKind("Secret") {
		for _, entry := range entries {
			if entry.Target == (cluster.Target{Namespace: object.GetNamespace(), Name: object.GetName()}) {
				return entry.Field
			}
		}
	}
	return ""
}
