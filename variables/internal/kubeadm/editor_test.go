package kubeadm

import (
	"testing"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/values"
)

func TestTwoDeclarationsOfAnObjectConflictOnlyIfTheyDiffer(t *testing.T) {
	for second, wantProblems := range map[string]int{"same": 0, "other": 1} {
		e := NewEditor(document.New("{}", false), engine.Input{Target: engine.Target{GroupVersionKind: WorkerTemplate.WithVersion("v1beta2")}})
		e.declareField(values.Origin{Label: "a"}, fieldpath.New("field"), object{"key": "same"})
		e.declareField(values.Origin{Label: "b"}, fieldpath.New("field"), object{"key": second})
		if problems := e.Apply(); len(problems) != wantProblems {
			t.Errorf("with %q, the problems are %v", second, problems)
		}
	}
}
