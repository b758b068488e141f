package preview_test

import (
	"strings"
	"testing"
)

const revision2 = `settings: {outputRevision: "2"}`

func TestTakingRevision2RollsOnlyWhatItCorrects(t *testing.T) {
	whole := wholeFleet(t)
	for name, test := range map[string]struct {
		before text
		want   string
	}{
		"no value that it changes": {whole.with(moreVariables, variable("kubelet", "{maxPods: 200}")), ""},
		"a value of the control plane": {
			whole.with(moreVariables, variable("podSecurity", "{version: v1.30}")), "ControlPlane rollout 1",
		},
		"a value of one pool": {
			whole.with("md-1, replicas: 4", "md-1, replicas: 4, variables: {overrides: [{name: users, value: [{name: ops}]}]}"), "md-1 rollout 4",
		},
		"a value that it refuses": {
			whole.with(moreVariables, variable("proxy", "{https: 'http://proxy', noProxy: [10.0.0/8]}")), "Cluster blocked",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := mustPlan(t, test.before, test.before.with(settings, revision2))
			if got := verdicts(result.Clusters[0]); got != test.want {
				t.Errorf("got %q, want %q: %s", got, test.want, reasons(result))
			}
		})
	}
}

func TestRenderAndPlanWarnOfAMistakeThatRevision1Accepts(t *testing.T) {
	mistaken := wholeFleet(t).with(moreVariables, variable("proxy", "{https: 'http://proxy', noProxy: [10.0.0/8]}"))
	for command, warnings := range map[string][]string{"render": mustRender(t, mistaken).Warnings, "plan": mustPlan(t, wholeFleet(t), mistaken).Warnings} {
		if len(warnings) != 1 || !strings.Contains(warnings[0], "proxy.noProxy[0]: is not a whole address") || !strings.Contains(warnings[0], "outputRevision 2 refuses this") {
			t.Errorf("%s warns: %q", command, warnings)
		}
	}
}
