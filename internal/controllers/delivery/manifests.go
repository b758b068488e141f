package delivery

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"

	"capivara.dev/capivara/internal/controllers/percluster"
	"capivara.dev/capivara/variables/cluster"
)

// vaultRawKey is the key in which Vault Secrets Operator repeats Vault's whole response. It never holds a manifest.
const vaultRawKey = "_raw"

// manifestsData returns the values that hold manifests, unchanged. They are parsed here first, because Cluster API
// logs the content of a document that it cannot parse, and ignores a broken JSON list.
func (e *entry) manifestsData(values map[string][]byte) (payloadData, error) {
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

// objectID identifies an object of the workload cluster, in any API version.
type objectID struct {
	kind            schema.GroupKind
	namespace, name string
}

func idOf(object unstructured.Unstructured) objectID {
	kind := object.GroupVersionKind().GroupKind()
	kind.Kind = strings.ToLower(kind.Kind) // Kubernetes' client finds a kind in lower case too.
	return objectID{kind, object.GetNamespace(), object.GetName()}
}

// writer is an entry that writes an object.
type writer struct {
	field string
	// manifest is nil if the object is the entry's target.
	manifest *unstructured.Unstructured
}

// claimTargets records that the entries write their targets, unless the manifests of an enforced entry have them.
func (s *reconcileState) claimTargets(entries []*entry) {
	for _, e := range entries {
		if e.Err != nil || e.Target.Name == "" {
			continue
		}
		id := objectID{schema.GroupKind{Kind: "secret"}, e.Target.Namespace, e.Target.Name}
		if other, taken := s.writers[id]; taken {
			e.Err = e.DuplicateOf(other.field)
		} else {
			s.writers[id] = writer{field: e.Field}
		}
	}
}

// claimObjects records that the entry writes the objects in data, and marks it if another entry writes one of them.
// If the two would write that object differently, it records nothing and returns false.
func (s *reconcileState) claimObjects(e *entry, data payloadData) bool {
	if e.Secret == nil || e.Secret.Format != cluster.FormatManifests {
		return true // claimTargets has claimed its target.
	}
	const duplicate = "Secret %s: manifest %d of key %s is the target of %s too: remove the object from one of the two"
	var conflict percluster.Status
	// The reason for which a payload was kept comes before a conflict in that payload.
	defer func() { e.status = cmp.Or(e.status, conflict) }()

	claimed := map[objectID]writer{}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		objects, _ := parseManifests(data[key]) // manifestsData has checked that it parses.
		for i, object := range objects {
			other, taken := s.writers[idOf(object)]
			if !taken {
				claimed[idOf(object)] = writer{e.Field, &object}
				continue
			}
			conflict.Mark(reasonDuplicateTarget, duplicate, e.Source, i+1, key, other.field)
			if !reflect.DeepEqual(other.manifest, &object) {
				return false
			}
		}
	}
	maps.Copy(s.writers, claimed)
	return true
}
