package variablepack

import (
	"errors"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
)

func TestWhetherAClassShowsTheAnswer(t *testing.T) {
	const failed = "VariableDiscovery failed: failed to call DiscoverVariables for patch "
	missing := errors.New("VariablePack new: was not found")
	for name, test := range map[string]struct {
		discovered, failure string
		refusal             error
		want                bool
	}{
		"it has the variables":              {discovered: "new", want: true},
		"it has other variables":            {discovered: "old"},
		"it has a failure that is over":     {discovered: "new", failure: failed + "ours: " + missing.Error()},
		"another extension fails":           {discovered: "old", failure: failed + "ours-too: timeout", want: true},
		"it has the refusal":                {discovered: "old", failure: failed + "ours: " + missing.Error(), refusal: missing, want: true},
		"it has an earlier refusal":         {discovered: "old", failure: failed + "ours: the CRD is not installed", refusal: missing},
		"it has a refusal without its text": {discovered: "old", failure: failed + "ours: " + refusalWithoutMessage, refusal: missing, want: true},
		"only another extension refuses":    {discovered: "old", failure: failed + "ours-too: " + refusalWithoutMessage, refusal: missing},
		"it is ready, but would be refused": {discovered: "new", refusal: missing},
	} {
		class := classWith("class", clusterv1.ExternalPatchDefinition{})
		settings := discover(t, &class, "new")
		discover(t, &class, test.discovered)
		ready := metav1.Condition{Type: clusterv1.ClusterClassVariablesReadyCondition, Status: metav1.ConditionTrue, Message: test.failure}
		if test.failure != "" {
			ready.Status = metav1.ConditionFalse
		}
		class.Status.Conditions = []metav1.Condition{ready}
		if got := showsAnswer(&class, "ours", settings, test.refusal); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestOnlyCapivarasPatchesAreChecked(t *testing.T) {
	config := &runtimev1.ExtensionConfig{ObjectMeta: metav1.ObjectMeta{Name: "any"}}
	for name, test := range map[string]struct {
		annotations, settings map[string]string
		want                  int
	}{
		"it has built-in variables":           {annotations: map[string]string{"capivara.dev/settings-digest": "0123"}, want: 1},
		"it names a pack":                     {settings: map[string]string{"packs": "new"}, want: 1},
		"it has another extension's variable": {settings: map[string]string{"flavor": "small"}},
	} {
		class := classWith("class", clusterv1.ExternalPatchDefinition{DiscoverVariablesExtension: "discover-variables.any", Settings: test.settings})
		definition := clusterv1.ClusterClassStatusVariableDefinition{From: "ours"}
		definition.Schema.OpenAPIV3Schema.XMetadata.Annotations = test.annotations
		class.Status.Variables = []clusterv1.ClusterClassStatusVariable{{Name: "ntp", Definitions: []clusterv1.ClusterClassStatusVariableDefinition{definition}}}
		class.Status.Conditions = []metav1.Condition{{Type: clusterv1.ClusterClassVariablesReadyCondition, Status: metav1.ConditionTrue}}
		if got := len(patchesToCheck(&class, config)); got != test.want {
			t.Errorf("%s: %d patches are checked", name, got)
		}
	}
}
