//go:build corpus

package pack_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testprogram"
	"capivara.dev/capivara/variables"
)

// A pack refuses no patch that a published class has.
func TestPatchesOfPublicClassesCompile(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testprogram.Corpus(t), "*", "class.yaml"))
	var patches int
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for document := range strings.SplitSeq(string(text), "\n---") {
			var class struct {
				Kind string
				Spec struct {
					Patches   []clusterv1.ClusterClassPatch
					Variables []struct {
						Name   string
						Schema struct{ OpenAPIV3Schema json.RawMessage }
					}
				}
			}
			if yaml.Unmarshal([]byte(document), &class) != nil || class.Kind != clusterv1.ClusterClassKind {
				continue
			}
			var entries []string
			for _, v := range class.Spec.Variables {
				entries = append(entries, fmt.Sprintf(`{"name": %q, "schema": %s}`, v.Name, v.Schema.OpenAPIV3Schema))
			}
			own := slices.DeleteFunc(class.Spec.Patches, func(patch clusterv1.ClusterClassPatch) bool { return patch.External != nil })
			patches += len(own)
			installed := &hook.Installed{}
			installed.AddPack("class", fmt.Sprintf(`{"variables": [%s], "patches": %s}`, strings.Join(entries, ","), hook.JSON(own)))
			if _, err := discover(t, hook.Cluster{Packs: variables.NewPacks(installed), Settings: settings{"packs": "class", "variables": "none"}}); err != nil {
				t.Errorf("%s: %v", filepath.Base(filepath.Dir(path)), err)
			}
		}
	}
	if patches == 0 {
		t.Error("the corpus has no inline patch")
	}
}
