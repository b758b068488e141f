package handlers_test

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/handlers"
	hook "capivara.dev/capivara/internal/testutil/testhook"
)

func TestPanicBecomesAFailure(t *testing.T) {
	var outcome handlers.Outcome
	hooks := handlers.Hooks{Observe: func(_ context.Context, o handlers.Outcome) { outcome = o }}
	var patches runtimehooksv1.GeneratePatchesResponse
	var discovery runtimehooksv1.DiscoverVariablesResponse
	// No server passes a nil request, which makes it a sure way to a real panic.
	hooks.GeneratePatches(t.Context(), nil, &patches)
	hooks.DiscoverVariables(t.Context(), nil, &discovery)
	for _, response := range []runtimehooksv1.ResponseObject{&patches, &discovery} {
		if response.GetStatus() != runtimehooksv1.ResponseStatusFailure || !strings.Contains(response.GetMessage(), "internal error") {
			t.Errorf("got %+v", response)
		}
	}
	if !outcome.Failed || !strings.Contains(outcome.Panic, "DiscoverVariables") {
		t.Errorf("the outcome has no stack: %+v", outcome)
	}
}

func TestFailureHasNoPatchesAndNamesTheClusterAndVariable(t *testing.T) {
	request := hook.Cluster{Values: hook.Values{"ntp": "{servers: [a]}", "certificateRenewal": "{daysBeforeExpiry: 400}"}}.Request()
	var got handlers.Outcome
	var response runtimehooksv1.GeneratePatchesResponse
	handlers.Hooks{Observe: func(_ context.Context, o handlers.Outcome) { got = o }}.GeneratePatches(t.Context(), request, &response)
	want := handlers.Outcome{
		Handler: "generate-patches", Cluster: types.NamespacedName{Namespace: "default", Name: "test"}, Failed: true, FailedVariables: []string{"certificateRenewal"},
	}
	if diff := cmp.Diff(want, got); diff != "" || response.Items != nil {
		t.Errorf("%s\npatches: %v", diff, response.Items)
	}
}

func TestBadSettingFailsBothHooks(t *testing.T) {
	settings := map[string]string{"lock": "ntp"}
	var response runtimehooksv1.DiscoverVariablesResponse
	handlers.Hooks{}.DiscoverVariables(t.Context(), &runtimehooksv1.DiscoverVariablesRequest{CommonRequest: runtimehooksv1.CommonRequest{Settings: settings}}, &response)
	if message := (hook.Cluster{Settings: settings}).Refused(t, `did you mean "locked"`); response.Message != message || response.Variables != nil {
		t.Errorf("discovery answered %q with %d variables", response.Message, len(response.Variables))
	}
}

func TestPoolsNameDoesNotReachItsPatch(t *testing.T) {
	patched := hook.Cluster{Values: hook.FullValues(), Pools: []hook.Template{{Name: "a"}}}.Patch(t)
	renamed := hook.Cluster{Values: hook.FullValues(), Pools: []hook.Template{{Name: "other"}, {Name: "b", MachinePool: true, WorkerClass: "b"}}}.Patch(t)
	if diff := cmp.Diff(patched.Spec("a"), renamed.Spec("b")); diff != "" {
		t.Error(diff)
	}
}

func FuzzGeneratePatches(f *testing.F) {
	for name, value := range hook.FullValues() {
		f.Add([]byte(hook.JSON(hook.Cluster{
			APIVersion: "v1beta1", Values: hook.Values{name: value},
			Class: "{files: [{path: /a, content: b}], clusterConfiguration: {apiServer: {extraArgs: {admission-control-config-file: /a}}}}",
		}.Request())))
	}
	f.Add([]byte(`{"items": [{"holderReference": {"fieldPath": "spec.controlPlaneRef"}, "object": 1, "variables": [{"name": "builtin"}]}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var request runtimehooksv1.GeneratePatchesRequest
		if json.Unmarshal(body, &request) != nil {
			return
		}
		hooks := handlers.Hooks{Observe: func(_ context.Context, outcome handlers.Outcome) {
			if outcome.Panic != "" {
				t.Fatal(outcome.Panic)
			}
		}}
		var first, second runtimehooksv1.GeneratePatchesResponse
		hooks.GeneratePatches(t.Context(), &request, &first)
		hooks.GeneratePatches(t.Context(), &request, &second)
		if !reflect.DeepEqual(first, second) {
			t.Fatalf("two answers differ: %s", cmp.Diff(first, second))
		}
		if failed := first.Status == runtimehooksv1.ResponseStatusFailure; failed != (first.Message != "") || failed && first.Items != nil {
			t.Fatalf("the answer is neither a success nor a failure: %+v", first)
		}
		for _, item := range first.Items {
			if !json.Valid(item.Patch) {
				t.Fatalf("the patch is not JSON: %s", item.Patch)
			}
		}
	})
}
