package plan

import (
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

func TestRemovalOfTheLastVariableFailsOnceThereIsAnother(t *testing.T) {
	for name, listOf := range map[string]func(*clusterv1.Cluster) *[]clusterv1.ClusterVariable{
		"variables": func(c *clusterv1.Cluster) *[]clusterv1.ClusterVariable { return &c.Spec.Topology.Variables },
		"overrides": func(c *clusterv1.Cluster) *[]clusterv1.ClusterVariable {
			return &c.Spec.Topology.ControlPlane.Variables.Overrides
		},
	} {
		cluster, one := &clusterv1.Cluster{}, apiextensionsv1.JSON{Raw: []byte("1")}
		*listOf(cluster) = []clusterv1.ClusterVariable{{Name: "old", Value: one}}
		operations := removalOf(cluster, findLeftovers(contentOf(cluster), smdpath.NewSet(), nil))
		if left := *listOf(patched(cluster, operations)); left != nil {
			t.Errorf("%s: the patch leaves %v", name, left)
		}

		*listOf(cluster) = append(*listOf(cluster), clusterv1.ClusterVariable{Name: "added", Value: one})
		patch, err := jsonpatch.DecodePatch(mustMarshal(operations))
		if err != nil {
			t.Fatal(err)
		}
		if result, err := patch.Apply(mustMarshal(cluster)); err == nil {
			t.Errorf("%s: the patch gives %s", name, result)
		}
	}
}
