package rollout

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/variables"
)

// onePack is a PackSource of which only Packs is called.
type onePack struct {
	variables.PackSource
	pack *v1alpha1.VariablePack
}

func (s onePack) Packs(context.Context) (map[string]*v1alpha1.VariablePack, error) {
	return map[string]*v1alpha1.VariablePack{s.pack.Name: s.pack}, nil
}

func TestWhatARolloutStoredOpensWhole(t *testing.T) {
	var stored struct {
		Pack                                        v1alpha1.VariablePack
		Revision                                    v1alpha1.SettingsRevision
		Policy                                      v1alpha1.RolloutPolicy
		ClusterAnnotations, ControlPlaneAnnotations map[string]string
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	same := func(got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("got %q, and %q is stored", got, want)
		}
	}
	text, err := os.ReadFile("testdata/stored.yaml")
	must(err)
	must(yaml.UnmarshalStrict(text, &stored))

	revisions := NewRevisions(func(context.Context, string) (*v1alpha1.SettingsRevision, error) { return &stored.Revision, nil }, onePack{pack: &stored.Pack})
	loaded, err := revisions.Load(t.Context(), stored.Revision.Name, nil)
	must(err)
	if !maps.Equal(loaded.Settings, stored.Revision.Spec.Settings) {
		t.Errorf("the settings are %v", loaded.Settings)
	}
	// Another name for the same settings would start a rollout, and end each approval.
	class := &clusterv1.ClusterClass{Spec: clusterv1.ClusterClassSpec{Variables: []clusterv1.ClusterClassVariable{{Name: "region"}}}}
	made, err := revisions.Of(t.Context(), class, map[string]string{"fleetPacks": "company-v1", "variables": "ntp", "rolloutPolicy": "fleet", "secretNames": "a"})
	must(err)
	same(made.Name, stored.Revision.Name)
	same(v1alpha1.InUseFinalizer, stored.Revision.Finalizers[0])

	state, err := ReadState(stored.ClusterAnnotations)
	must(err)
	same(Encode(state), stored.ClusterAnnotations["capivara.dev/rollout"])
	for _, target := range []Target{ControlPlane, Pool(MachineDeployment, "a"), Pool(MachinePool, "b")} {
		same(state.RevisionOf(target), stored.ControlPlaneAnnotations[RevisionAnnotation])
	}
	same("next", stored.ClusterAnnotations[v1alpha1.AdmitAnnotation])
	var answer Comparison
	must(json.Unmarshal([]byte(stored.ControlPlaneAnnotations[ComparisonAnnotation]), &answer))
	same(string(Same)+" "+string(Refused), string(answer.Result)+" "+string(state.Comparison.Result))

	policy, err := NewPolicy(&stored.Policy)
	must(err)
	same(Encode(&policy.Halts), stored.Policy.Annotations["capivara.dev/halts"])
	same("true", stored.Policy.Annotations[v1alpha1.RetryAnnotation])
	if policy.Waves[0].needsApproval(&Member{Cluster: &Cluster{Class: state.Class}, Wanted: state.Taking}) {
		t.Errorf("the approvals are %v", policy.Waves[0].approved)
	}
}
