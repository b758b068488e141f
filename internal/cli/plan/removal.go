package plan

import (
	"encoding/json"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// operation is a step of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// removalOf returns a JSON patch that removes the leftovers, which are in the order of the Cluster. It tests each
// variable's name first, so that it can only fail, and do no harm, if the variables have moved or been added to.
func removalOf(cluster *clusterv1.Cluster, leftovers []leftover) []operation {
	// Without any manifest, every variable is a leftover.
	remaining := map[string]int{}
	for _, variable := range findLeftovers(contentOf(cluster), smdpath.NewSet(), nil) {
		remaining[variable.item.Parent().Pointer()]++
	}
	var operations []operation
	for _, l := range slices.Backward(leftovers) {
		list := l.item.Parent().Pointer()
		operations = append(operations, operation{Op: "test", Path: l.item.Child("name").Pointer(), Value: l.variable}, operation{Op: "remove", Path: l.pointer()})
		if len(l.fields) == 0 {
			remaining[list]--
		}
		// The server refuses an empty list, and an empty object in place of a pool's variables.
		if remaining[list] == 0 {
			operations = append(operations, operation{Op: "test", Path: list, Value: []any{}}, operation{Op: "remove", Path: strings.TrimSuffix(list, "/overrides")})
		}
	}
	return operations
}

// patched applies a patch that removalOf made for this Cluster.
func patched(cluster *clusterv1.Cluster, operations []operation) *clusterv1.Cluster {
	if len(operations) == 0 {
		return cluster
	}
	patch, err := jsonpatch.DecodePatch(mustMarshal(operations))
	utilruntime.Must(err)
	data, err := patch.Apply(mustMarshal(cluster))
	utilruntime.Must(err)
	result := &clusterv1.Cluster{}
	utilruntime.Must(json.Unmarshal(data, result))
	return result
}

func mustMarshal(value any) []byte {
	data, err := json.Marshal(value)
	utilruntime.Must(err) // The values came from JSON.
	return data
}
