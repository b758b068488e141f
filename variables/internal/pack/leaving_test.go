package pack_test

import (
	"context"
	"strings"
	"testing"

	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/handlers"
	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testwork"
	"capivara.dev/capivara/variables"
)

// The caller leaves at each point in turn. What was cut short must not be kept for the next one.
func TestACallStopsWhenItsCallerLeavesAndSpoilsNoOther(t *testing.T) {
	const spec = targets + `variables:
- {name: flavor, sets: [machines.flavor], schema: {type: string, maxLength: 9, enum: [a, b], x-kubernetes-validations: [{rule: "[1, 2].all(n, self != '')"}]}, default: a}
- {name: key, sets: [machines.sshKeyName], value: "[self].map(s, s)[0]"}
values: [{name: e, set: {flavor: b}, compute: {key: "'k'"}}]
`
	for looks := 1; ; looks++ {
		c := withSpec(spec+patchOf(everyMachine, "true", addTemplate("{{ range 2 }}a{{ end }}")), settings{"variables": "ntp", "values.ntp": "{servers: [a]}"})
		ctx := testwork.LeaveAfter(t, looks)
		var response runtimehooksv1.GeneratePatchesResponse
		handlers.Hooks{Packs: c.Packs}.GeneratePatches(ctx, c.Request(), &response)
		if response.Status == runtimehooksv1.ResponseStatusSuccess {
			if ctx.Looks <= 0 {
				t.Errorf("the call went on after %d looks", looks)
			}
			return
		}
		if !strings.Contains(response.Message, context.Canceled.Error()) {
			t.Errorf("after %d looks it says: %s", looks, response.Message)
		}
		expectSpecs(t, c.Patch(t), map[string]string{workerMachine: "{flavor: b, sshKeyName: k, result: aa}"})
	}
}

func TestARuleStopsWhenItsCallerLeaves(t *testing.T) {
	c := ownSchema(`{type: object, properties: {a: {type: array, maxItems: 300, items: {type: integer}}}, x-kubernetes-validations: [{rule: "self.a.all(x, self.a.all(y, true))"}]}`)
	c.Values = hook.Values{"v": hook.JSON(map[string]any{"a": numbersUpTo(300)})}
	request := c.Request()
	parsed, err := c.Packs.ForPatches(t.Context(), request.Settings)
	if err != nil {
		t.Fatal(err)
	}
	allocations := func(ctx context.Context) float64 {
		return testing.AllocsPerRun(1, func() { _, _ = parsed.PatchContext(ctx, variables.Topology{Values: request.Variables}, nil) })
	}
	left, leave := context.WithCancel(t.Context())
	leave()
	if stopped, whole := allocations(left), allocations(t.Context()); stopped > whole/10 {
		t.Errorf("it allocates %v times, and %v if its caller stays", stopped, whole)
	}
}
