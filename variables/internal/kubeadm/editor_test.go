package kubeadm

import (
	"testing"

	"capivara.dev/capivara/variables/internal/definition"
	"capivara.dev/capivara/variables/internal/document"
)

func TestTwoDeclarationsOfAnObjectConflictOnlyIfTheyDiffer(t *testing.T) {
	for second, wantProblems := range map[string]int{"same": 0, "other": 1} {
		e := NewEditor(document.New("{}", false), WorkerTemplate.WithVersion("v1beta2"), "v1.34.0", Network{})
		e.declareField(definition.Origin{Label: "a"}, document.Path{"field"}, object{"key": "same"})
		e.declareField(definition.Origin{Label: "b"}, document.Path{"field"}, object{"key": second})
		if problems := e.Apply(); len(problems) != wantProblems {
			t.Errorf("with %q, the problems are %v", second, problems)
		}
	}
}
