//go:build corpus

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli/kinds"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
)

func TestExtractedClassesRollNothingThereAndBack(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"scs-openstack-scs2", "capd-quick-start", "capv-govmomi"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ns, example := fixture.NewNamespace(t), fixture.LoadCorpus(t, name)
			cluster := ns.ApplyExample(example)
			ns.Provision(cluster)
			ns.FirstMachine(cluster)
			before := generationsAfterReconcile(t, ns, cluster.Name)

			pack, class := runExtract(t, "", "--kubeconfig", plannerKubeconfig(t, ns), "--class", example.Class.GetName(), "--name", ns.Name)
			if class.GetAPIVersion() != example.Class.GetAPIVersion() {
				t.Errorf("the class was written in %s, and is printed in %s", example.Class.GetAPIVersion(), class.GetAPIVersion())
			}
			createReadyPack(t, ns, pack)
			for _, step := range []*unstructured.Unstructured{class, example.Class} {
				ns.ApplyObjects(step)
				stored := ns.WaitClassReady(step.GetName())
				if isExtracted := len(stored.Spec.Variables) == 0 && len(stored.Spec.Patches) == 1; isExtracted != (step == class) {
					t.Fatalf("the class has %d variables and %d patches", len(stored.Spec.Variables), len(stored.Spec.Patches))
				}
				if diff := cmp.Diff(before, generationsAfterReconcile(t, ns, cluster.Name)); diff != "" {
					t.Fatalf("with %d patches in the class (-before +after):\n%s", len(stored.Spec.Patches), diff)
				}
			}
			fixture.Must(t, ns.Client.Delete(t.Context(), pack))
		})
	}
}

func runExtract(t testing.TB, stdin string, args ...string) (pack, class *unstructured.Unstructured) {
	t.Helper()
	objects, err := stack.Decode(runCapivara(t, stdin, append([]string{"extract"}, args...)...))
	fixture.Must(t, err)
	if len(objects) != 2 {
		t.Fatalf("extract printed %d objects", len(objects))
	}
	return objects[0], objects[1]
}

func createReadyPack(t *testing.T, ns *fixture.Namespace, pack *unstructured.Unstructured) {
	t.Helper()
	fixture.Must(t, ns.Client.Create(t.Context(), pack))
	fixture.WaitPack(t, ns.APIServer, pack.GetName(), v1alpha1.ReadyCondition, v1alpha1.ValidReason, "")
}

// TestRecordRequestOfExtractedClass saves what the real topology controller sends, for the benchmark in the package extract.
func TestRecordRequestOfExtractedClass(t *testing.T) {
	if os.Getenv("CAPIVARA_REQUESTS") == "" {
		t.Skip("make bench runs this")
	}
	folder := filepath.Join(os.Getenv("CAPIVARA_REQUESTS"), "extracted")
	fixture.Must(t, os.MkdirAll(folder, 0o750))
	ns, example := fixture.NewNamespace(t), fixture.LoadCorpus(t, "scs-openstack-scs2")
	_, err := ns.Register(t.Context(), ns.Name, startRecorder(t, ns, folder), nil)
	fixture.Must(t, err)
	files, err := json.Marshal(slices.Concat(example.Templates, []*unstructured.Unstructured{example.Class, example.Cluster}))
	fixture.Must(t, err)
	pack, class := runExtract(t, string(files), "-f", "-", "--extension-config", ns.Name)
	ns.ApplyObjects(example.Templates...)
	createReadyPack(t, ns, pack)
	example.Class = class
	ns.ApplyClass(example)

	decoded, errs := kinds.Decode(example.Cluster)
	fixture.Must(t, errors.Join(errs...))
	cluster := decoded.(*clusterv1.Cluster)
	cluster.Name = "request"
	workers := &cluster.Spec.Topology.Workers
	workers.MachineDeployments = slices.Repeat(workers.MachineDeployments[:1], 300)
	for i := range workers.MachineDeployments {
		workers.MachineDeployments[i].Name = fmt.Sprint("md-", i)
	}
	ns.Create(cluster)
	fixture.Eventually(t, "the request is recorded", func() error { _, err := os.Stat(filepath.Join(folder, "request.json")); return err })
}
