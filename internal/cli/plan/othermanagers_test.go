package plan

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/cli/diff"
)

func TestOnlyWhatAnotherManagerOwnsStaysInASpec(t *testing.T) {
	const applier = `{"f:a": {}, "f:b": {}, "f:c": {}, "f:list": {'k:{"id":1}': {".": {}, "f:id": {}, "f:own": {}}}}`
	for name, test := range map[string]struct {
		stored, other, want string
		kept                []string
	}{
		"an item that both had": {
			stored: "{a: 1, b: 1, c: 1, list: [{id: 1, own: 1, theirs: 1}]}", other: `{"f:list": {'k:{"id":1}': {".": {}, "f:id": {}, "f:theirs": {}}}}`,
			want: "{a: 2, b: 1, c: 1, list: [{id: 1, theirs: 1}]}", kept: []string{"spec.list"},
		},
		"a field of an item that goes": {
			stored: "{a: 1, b: 1, c: 1, list: [{id: 1, own: 1, theirs: 1}]}", other: `{"f:list": {'k:{"id":1}': {"f:theirs": {}}}}`,
			want: "{a: 2, b: 1, c: 1}",
		},
		"items of different shapes": {
			stored: "{a: 1, b: 1, c: 1, list: [{id: 1, own: 1}, {id: 2, own: {d: 1}}]}", other: `{"f:list": {'k:{"id":2}': {".": {}, "f:id": {}, "f:own": {"f:d": {}}}}}`,
			want: "{a: 2, b: 1, c: 1, list: [{id: 2, own: {d: 1}}]}", kept: []string{"spec.list"},
		},
		"a set, and an object with its defaults": {
			stored: "{a: 1, b: 1, c: 1, set: [d], object: {e: 1, default: 1}}", other: `{"f:set": {'v:"d"': {}}, "f:object": {"f:e": {}}}`,
			want: "{a: 2, b: 1, c: 1, set: [d], object: {e: 1, default: 1}}", kept: []string{"spec.object", "spec.set"},
		},
	} {
		var input struct {
			Managers            []metav1.ManagedFieldsEntry
			Stored, Given, Want map[string]any
		}
		must(t, yaml.Unmarshal([]byte(`{managers: [{operation: Apply, fieldsV1: {"f:spec": `+applier+`}}, {operation: Apply, fieldsV1: {"f:spec": `+test.other+`}}], `+
			"stored: "+test.stored+", given: {a: 2, b: 1, c: 1}, want: "+test.want+"}"), &input))
		got, kept, err := applySpec(input.Managers, input.Stored, input.Given)
		if err != nil || !diff.Equal(got, input.Want) || !slices.Equal(kept, test.kept) {
			t.Errorf("%s: got %v, the paths %q and the error %v", name, got, kept, err)
		}
	}
}
