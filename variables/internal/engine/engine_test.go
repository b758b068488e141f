package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/engine"
	"capivara.dev/capivara/variables/internal/settings"
	"capivara.dev/capivara/variables/internal/values"
)

// These tests bring their own variables and their own kind of template, which shows that the engine needs to know neither.
func textVariables(t *testing.T, names ...string) *settings.Settings {
	t.Helper()
	var catalogue values.Catalogue
	for _, name := range names {
		catalogue = append(catalogue, values.NewDefinition(values.Definition{
			Name: name, Scope: values.ScopeNode,
			Schema: func() clusterv1.JSONSchemaProps { return clusterv1.JSONSchemaProps{Type: "string"} },
		}))
	}
	s, err := settings.Parse(t.Context(), nil, catalogue)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func set(name, text string) []runtimehooksv1.Variable {
	return []runtimehooksv1.Variable{{Name: name, Value: apiextensionsv1.JSON{Raw: fmt.Appendf(nil, "%q", text)}}}
}

func machines(pool, version, spec string, overrides []runtimehooksv1.Variable) engine.Template {
	return engine.Template{
		Role: engine.RoleMachineDeployment, Machine: true, Pool: pool, KubernetesVersion: version, Overrides: overrides,
		Object: fmt.Appendf(nil, `{"apiVersion": "example.com/v1", "kind": "BoxTemplate", "spec": {"template": {"spec": %s}}}`, spec),
	}
}

// copyInputs writes all that it is given into the field seen.
func copyInputs(reads engine.Reads, calls *int) engine.Mutator {
	return engine.Mutator{
		Matches: func(t engine.Target) bool { return t.Machine && t.Kind == "BoxTemplate" },
		Reads:   reads,
		Mutate: func(doc *document.Document, in engine.Input) []values.Problem {
			*calls++
			seen := document.Read[string](doc, fieldpath.New("seen")) + in.KubernetesVersion
			for _, v := range in.Values {
				seen += " " + v.Plain.(string)
			}
			doc.Set(fieldpath.New("seen"), seen)
			return nil
		},
	}
}

var pools = engine.Topology{Values: slices.Concat(set("size", "small"), set("colour", "red")), Templates: []engine.Template{
	machines("plain", "v1", "{}", nil),
	machines("same", "v1", "{}", nil),
	machines("newer", "v2", "{}", nil),
	machines("large", "v1", "{}", set("size", "large")),
	machines("blue", "v1", "{}", set("colour", "blue")),
	machines("other-template", "v1", `{"seen": "class"}`, nil),
	{Role: engine.RoleInfrastructure, Object: []byte(`{"apiVersion": "example.com/v1", "kind": "NetworkTemplate"}`)},
}}

func TestPatchIsReusedOnlyWhenAllThatWasReadIsEqual(t *testing.T) {
	for name, tc := range map[string]struct {
		reads engine.Reads
		seen  []string
		calls int
	}{
		"one variable": {engine.Reads{Variables: []string{"size"}}, []string{" small", " small", " small", " large", " small", "class small"}, 3},
		"the version":  {engine.Reads{KubernetesVersion: true}, []string{"v1", "v1", "v2", "v1", "v1", "classv1"}, 3},
		"everything": {
			engine.Reads{Variables: []string{"size", "colour"}, KubernetesVersion: true},
			[]string{"v1 small red", "v1 small red", "v2 small red", "v1 large red", "v1 small blue", "classv1 small red"}, 5,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var calls int
			result, err := engine.Run(t.Context(), textVariables(t, "size", "colour"), []engine.Mutator{copyInputs(tc.reads, &calls)}, pools, nil)
			if err != nil {
				t.Fatal(err)
			}
			var want [][]byte
			for _, seen := range tc.seen {
				want = append(want, fmt.Appendf(nil, `{"spec":{"template":{"spec":{"seen":%q}}}}`, seen))
			}
			if diff := cmp.Diff(append(want, nil), result.Patches); diff != "" || calls != tc.calls {
				t.Errorf("the mutator ran %d times, want %d\n%s", calls, tc.calls, diff)
			}
		})
	}
}

func TestMutatorSeesTheResultOfThoseBeforeIt(t *testing.T) {
	var calls int
	mutators := []engine.Mutator{copyInputs(engine.Reads{Variables: []string{"size"}}, &calls), copyInputs(engine.Reads{Variables: []string{"colour"}}, &calls)}
	result, err := engine.Run(t.Context(), textVariables(t, "size", "colour"), mutators, pools, nil)
	if want := `{"spec":{"template":{"spec":{"seen":" small blue"}}}}`; err != nil || string(result.Patches[4]) != want {
		t.Errorf("got %s and %v, want %s", result.Patches, err, want)
	}
}

func TestRunStopsWhenTheCallerLeavesOrHasNoRoom(t *testing.T) {
	errFull := errors.New("no room")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for want, reserve := range map[error]func(int) error{
		errFull:          func(int) error { return errFull },
		context.Canceled: func(int) error { cancel(); return nil },
	} {
		var calls int
		mutators := []engine.Mutator{copyInputs(engine.Reads{KubernetesVersion: true}, &calls)}
		callCtx := t.Context()
		if errors.Is(want, context.Canceled) {
			callCtx = ctx
		}
		if _, err := engine.Run(callCtx, textVariables(t, "size", "colour"), mutators, pools, reserve); !errors.Is(err, want) || calls != 1 {
			t.Errorf("got %v after %d templates, want %v after the first", err, calls, want)
		}
	}
}
