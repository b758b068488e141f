package topology

import (
	"bytes"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	kjson "sigs.k8s.io/json"
)

// removedLists holds the lists that were taken out of merge patches, by the markers that replace them.
//
// Cluster API's patch engine encodes and decodes a patched template about ten times, and most of the bytes in our
// patches are in lists, such as files and commands. A merge patch replaces a list whole, and the engine never looks
// into one. So if no other patch follows, the engine can move a short marker to where the list belongs, and the list is
// put back afterwards.
type removedLists map[string][]any

// markerPrefix begins with a NUL character, which no Kubernetes object can usefully hold.
const markerPrefix = "\x00list "

// lastPatchHandler returns the handler of the last patch, or "" if that is inline or an earlier patch has the same one.
func lastPatchHandler(patches []clusterv1.ClusterClassPatch) string {
	handlers := []string{""}
	for _, patch := range patches {
		handlers = append(handlers, ptr.Deref(patch.External, clusterv1.ExternalPatchDefinition{}).GeneratePatchesExtension)
	}
	if last := handlers[len(patches)]; slices.Index(handlers, last) == len(patches) {
		return last
	}
	return ""
}

// shorten replaces the lists in the response's merge patches with markers.
func (r removedLists) shorten(response *runtimehooksv1.GeneratePatchesResponse) {
	shortened := map[string][]byte{}
	for i, item := range response.Items {
		if item.PatchType != runtimehooksv1.JSONMergePatchType {
			continue
		}
		if shortened[string(item.Patch)] == nil {
			shortened[string(item.Patch)] = r.shortenPatch(item.Patch)
		}
		response.Items[i].Patch = shortened[string(item.Patch)]
	}
}

func (r removedLists) shortenPatch(patch []byte) []byte {
	var decoded map[string]any
	// The engine drops null fields from a list's items, so it has to see a patch that has any.
	if bytes.Contains(patch, []byte(":null")) || kjson.UnmarshalCaseSensitivePreserveInts(patch, &decoded) != nil {
		return patch
	}
	replaceLists(decoded, func(list []any) []any {
		marker := fmt.Sprint(markerPrefix, len(r))
		r[marker] = list
		return []any{marker}
	})
	return mustMarshal(decoded)
}

// restore puts the lists back into a generated object.
func (r removedLists) restore(object map[string]any) {
	replaceLists(object, func(list []any) []any {
		if len(list) == 1 {
			if marker, _ := list[0].(string); r[marker] != nil {
				return runtime.DeepCopyJSONValue(r[marker]).([]any)
			}
		}
		return list
	})
}

func replaceLists(object map[string]any, replace func([]any) []any) {
	for key, value := range object {
		switch value := value.(type) {
		case map[string]any:
			replaceLists(value, replace)
		case []any:
			object[key] = replace(value)
		}
	}
}
