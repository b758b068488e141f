package fleet_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"capivara.dev/capivara/internal/cli/diff"
	"capivara.dev/capivara/internal/cli/fleet"
	"capivara.dev/capivara/internal/cli/manifest"
)

// FuzzRead covers all the code between a user's bytes and Cluster API's types.
func FuzzRead(f *testing.F) {
	cluster, err := os.ReadFile("../testdata/fleet/cluster.yaml")
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{
		string(cluster),
		"apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: a}\nspec: {topology: {class: b, version: v1, workers: {machineDeployments: [{name: c, machineHealthCheck: {}}]}}}",
		"apiVersion: cluster.x-k8s.io/v1beta1\nkind: ClusterClass\nmetadata: {name: b}\nspec: {controlPlane: {ref: {kind: ATemplate}, machineInfrastructure: {}}, workers: {machinePools: [{template: {}}]}}",
		"apiVersion: bootstrap.cluster.x-k8s.io/v1beta1\nkind: KubeadmConfigTemplate\nmetadata: {name: c}\nspec: {template: {spec: {files: [{contentFrom: {}}]}}}",
		"%YAML 1.1\n---\na: &a {b: [1, 2]}\nkind: List\nitems:\n- {<<: *a, kind: A, c: ${D}}\n...\n--- !!map\n? x\n: |\n  y\r\n",
		`[{"apiVersion": "runtime.cluster.x-k8s.io/v1alpha1", "kind": "ExtensionConfig", "metadata": {"name": "e"}}] {"kind": "AList", "items": [{}]}`,
		"\xff\xfek\x00i\x00n\x00d\x00:\x00 \x00A\x00",
	} {
		f.Add([]byte(seed))
	}
	read := func(data []byte) ([]manifest.Object, error) {
		return manifest.Read([]string{manifest.Stdin}, bytes.NewReader(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		objects, readErr := read(data)
		for _, object := range objects {
			encoded, err := json.Marshal(object.Object)
			if err != nil {
				t.Fatal(err)
			}
			if again, err := read(encoded); err != nil || len(again) != 1 || !diff.Equal(object.Object, again[0].Object) {
				t.Errorf("%s reads back as %v, with error %v", encoded, again, err)
			}
		}
		loaded, loadErr := fleet.Load(objects, "default")
		clusters, classes := loaded.AffectedBy(loaded)
		checkErr := loaded.Check(clusters, classes, readErr)
		for _, err := range []error{readErr, loadErr, checkErr} {
			if err != nil && !strings.HasPrefix(err.Error(), "standard input") {
				t.Errorf("the error does not name the file: %v", err)
			}
		}
	})
}
