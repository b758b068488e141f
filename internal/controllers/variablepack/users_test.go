package variablepack

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"

	"capivara.dev/capivara/api/v1alpha1"

	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

func classWith(name string, external clusterv1.ExternalPatchDefinition) clusterv1.ClusterClass {
	class := clusterv1.ClusterClass{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name}}
	class.Spec.Patches = []clusterv1.ClusterClassPatch{{Name: "inline"}, {Name: "ours", External: &external}}
	return class
}

// discover fills the class's status as Cluster API does, and returns the settings.
func discover(t *testing.T, class *clusterv1.ClusterClass, pack string) *variables.Settings {
	t.Helper()
	var installed testhook.Installed
	installed.AddPack(pack, "{variables: [{name: size, schema: {type: string}}]}")
	settings, err := variables.NewPacks(&installed).ForDiscovery(t.Context(), map[string]string{"packs": pack, "variables": "none"})
	if err != nil {
		t.Fatal(err)
	}
	class.Status.Variables = nil
	for _, v := range settings.Definitions() {
		class.Status.Variables = append(class.Status.Variables, clusterv1.ClusterClassStatusVariable{
			Name: v.Name, Definitions: []clusterv1.ClusterClassStatusVariableDefinition{{From: "ours", Schema: v.Schema}},
		})
	}
	return settings
}

func TestUsersOfPacks(t *testing.T) {
	type external = clusterv1.ExternalPatchDefinition
	config := &runtimev1.ExtensionConfig{ObjectMeta: metav1.ObjectMeta{Name: "capivara"}}
	config.Spec.Settings = map[string]string{"fleetPacks": "fleet", "packs": "usual"}
	patchRemoved := clusterv1.ClusterClass{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "patch-removed"}}
	discover(t, &patchRemoved, "former")
	classes := []clusterv1.ClusterClass{
		classWith("plain", external{DiscoverVariablesExtension: "discover-variables.capivara", GeneratePatchesExtension: "generate-patches.capivara"}),
		classWith("own", external{GeneratePatchesExtension: "generate-patches.capivara", Settings: map[string]string{"packs": "own"}}),
		classWith("no-config", external{DiscoverVariablesExtension: "discover-variables.gone", Settings: map[string]string{"packs": "waiting"}}),
		classWith("foreign", external{GeneratePatchesExtension: "patch.other", Settings: map[string]string{"packs": "foreign"}}),
		patchRemoved,
	}
	for i := range 12 {
		classes = append(classes, classWith(fmt.Sprintf("%c", 'l'-i), external{GeneratePatchesExtension: "generate-patches.gone", Settings: map[string]string{"packs": "popular"}}))
	}

	revisions := []v1alpha1.SettingsRevision{{Spec: v1alpha1.SettingsRevisionSpec{Packs: []v1alpha1.PackDigest{{Name: "earlier"}}}}}
	revisions[0].Name = "0abc"

	got := map[string]string{}
	for pack, u := range findUsers(classes, map[string]*runtimev1.ExtensionConfig{config.Name: config}, revisions) {
		got[pack] = u.String()
	}
	want := map[string]string{
		"fleet":   "ExtensionConfig capivara, and by ClusterClass ns/own, ns/plain",
		"usual":   "ExtensionConfig capivara, and by ClusterClass ns/plain",
		"earlier": "the Clusters that have SettingsRevision 0abc",
		"own":     "ClusterClass ns/own",
		"waiting": "ClusterClass ns/no-config",
		"former":  "ClusterClass ns/patch-removed",
		"popular": "ClusterClass ns/a, ns/b, ns/c, ns/d, ns/e, ns/f, ns/g, ns/h, ns/i, ns/j, and 2 more",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
