package variables_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/handlers"
	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

// answer calls the hook without applying its patches, which takes longer than making them.
func answer(t hook.T, request *runtimehooksv1.GeneratePatchesRequest) (response runtimehooksv1.GeneratePatchesResponse) {
	t.Helper()
	handlers.Hooks{Observe: func(_ context.Context, outcome handlers.Outcome) {
		if outcome.Panic != "" {
			t.Fatalf("the hook panics: %s", outcome.Panic)
		}
	}}.GeneratePatches(context.Background(), request, &response)
	return response
}

// sameFailure returns the message of a failure, or "". Cluster API writes it into the Cluster, and each change of it
// starts another reconcile, so it must not depend on the order of a map or of the request's items.
func sameFailure(t hook.T, cluster hook.Cluster) string {
	t.Helper()
	var first string
	request := cluster.Request()
	for call := range 8 {
		slices.Reverse(request.Items)
		slices.Reverse(request.Variables)
		if message := answer(t, request).Message; call == 0 {
			first = message
		} else if message != first {
			t.Fatalf("two calls give different messages:\n%s\n\n%s", first, message)
		}
	}
	return first
}

func numbered(count int, prefix string) map[string]string {
	entries := map[string]string{}
	for i := range count {
		entries[fmt.Sprint(prefix, i)] = "a"
	}
	return entries
}

func TestFailuresWithSeveralCausesHaveOneMessage(t *testing.T) {
	classFlags := func(count int) string {
		return "clusterConfiguration: {apiServer: {extraArgs: " + hook.JSON(numbered(count, "class-")) + "}}"
	}
	for name, cluster := range map[string]hook.Cluster{
		"too many flags":          {APIVersion: "v1beta1", Class: classFlags(70), Values: hook.Values{"extraArgs": `{"apiServer":` + hook.JSON(numbered(40, "own-")) + "}"}},
		"too many flags of audit": {APIVersion: "v1beta1", Class: classFlags(99), Values: hook.Values{"audit": hook.FullValues()["audit"]}},
		"bad label keys":          {Values: hook.Values{"kubeconfig": `{"metadata": {"labels":` + hook.JSON(numbered(9, "not a key ")) + "}}"}},
		"reserved annotations":    {Values: hook.Values{"kubeconfig": `{"metadata": {"annotations":` + hook.JSON(numbered(9, "capivara.dev/a")) + "}}"}},
		"wrong types in the class": {
			Class: "{files: a, users: b, ntp: {servers: c}, clusterConfiguration: {apiServer: {certSANs: d}, dns: e, etcd: f}}", Values: hook.FullValues(),
		},
	} {
		t.Run(name, func(t *testing.T) {
			if sameFailure(t, cluster) == "" {
				t.Error("the call did not fail")
			}
		})
	}
}

// spoil puts mistakes into several places of a valid value at once.
func spoil(t *rapid.T, value any) any {
	if rapid.IntRange(0, 11).Draw(t, "replace") == 11 {
		return rapid.SampledFrom([]any{"not valid {{ $(\n", "", -1, true, []any{"a", "a"}, numbered(3, "bad key ")}).Draw(t, "with")
	}
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = spoil(t, value[i])
		}
		if rapid.IntRange(0, 5).Draw(t, "repeat") == 5 {
			return slices.Concat(value, value)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			value[name] = spoil(t, value[name])
			for _, prefix := range rapid.SampledFrom([][]string{nil, nil, nil, nil, {"a", "b", "c"}, {"a b", "c d"}, {"a.kubernetes.io/", "b.kubernetes.io/"}}).Draw(t, "copies") {
				value[prefix+name] = value[name]
			}
		}
	}
	return value
}

func TestEveryFailureHasTheSameMessageOnEveryCall(outer *testing.T) {
	valid := hook.Examples(variables.ScopeCluster)
	maps.Copy(valid, hook.FullValues())
	spoiled := func(t *rapid.T, text string) string {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		raw, _ := json.Marshal(spoil(t, value))
		return string(raw)
	}
	// A report keeps ten messages, so each case has few variables.
	names := rapid.SliceOfNDistinct(rapid.SampledFrom(slices.Sorted(maps.Keys(valid))), 1, 3, rapid.ID)
	messages := map[string]bool{}
	rapid.Check(outer, func(t *rapid.T) {
		cluster := drawCluster(t)(apiVersions.Draw(t, "version"))
		badClass := cluster
		var class map[string]any
		if err := yaml.Unmarshal([]byte(cluster.Class), &class); err != nil {
			t.Fatal(err)
		}
		for _, name := range slices.Sorted(maps.Keys(class)) {
			class[name] = spoil(t, class[name])
		}
		if len(class) > 0 {
			badClass.Class = hook.JSON(class)
			messages[sameFailure(t, badClass)] = true
		}

		cluster.Values, cluster.Pools[1].Overrides = hook.Values{}, hook.Values{}
		for _, name := range names.Draw(t, "names") {
			cluster.Values[name], cluster.Pools[1].Overrides[name] = spoiled(t, valid[name]), spoiled(t, valid[name])
		}
		messages[sameFailure(t, cluster)] = true
	})
	if len(messages) < 50 {
		outer.Errorf("there were only %d distinct failures", len(messages))
	}
}
