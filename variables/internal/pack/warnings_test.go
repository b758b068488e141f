package pack_test

import (
	"strings"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

func TestAPacksValueWarnsOfTheFlagsThatItReplaces(t *testing.T) {
	const class = `
clusterConfiguration:
  apiServer:
    extraArgs:
    - {name: tls-min-version, value: VersionTLS12}
    - {name: request-timeout, value: 2m}
    - {name: audit-log-path, value: /var/log/audit.log}
    - {name: enable-admission-plugins, value: PodNodeSelector}
joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: v, value: "4"}, {name: node-labels, value: a=b}]}}`
	for set, warning := range map[string]string{
		"{extraArgs: {apiServer: {request-timeout: 3m}}}": "replaces the API server's --request-timeout from the class",
		"{audit: {preset: Metadata}}":                     "replaces the API server's --audit-log-path from the class",
		"{extraArgs: {kubelet: {v: '2'}}}":                "replaces the kubelet's --v from the class",

		"{extraArgs: {apiServer: {tls-min-version: VersionTLS13, profiling: 'false'}}}": "",
		"{admission: {enable: [AlwaysPullImages]}, node: {labels: {c: d}}}":             "",
	} {
		c := withValues("[{name: fleet, set: "+set+"}]", nil)
		c.Class = class
		if warning == "" {
			c.Unwarned(t)
			continue
		}
		c.Warned(t, warning, "entry fleet")
		c.Values = hook.Values{"extraArgs": "{apiServer: {event-ttl: 2h}}"}
		c.Warned(t, warning, "entry fleet")
	}

	// A Cluster that asks for another value knows its class.
	c := withValues("[]", nil)
	c.Class, c.Values = class, hook.Values{"extraArgs": "{apiServer: {request-timeout: 3m}}"}
	c.Unwarned(t)
}

func TestAnOverrideThatChangesNoComputedValueIsReported(t *testing.T) {
	const warning = "team: is read only by computed values here, and the override changes none of them"
	for _, overrides := range []string{"Replace", "Merge"} {
		for condition, wantWarning := range map[string]bool{"has(builtin.controlPlane)": true, "!has(builtin.controlPlane)": false} {
			c := withValues(`[{name: a, compute: {nodeSetup.preKubeadmCommands: "has(vars.team) && `+condition+` ? [vars.team] : []"}}]`, settings{"overrides": overrides})
			c.Pools = []hook.Template{{Name: hook.Worker, Overrides: hook.Values{"team": "payments"}}}
			_, outcome, err := explain(c)
			if err != nil || strings.Contains(strings.Join(outcome.Warnings, "\n"), "[MachineDeployment md-0] "+warning) != wantWarning {
				t.Errorf("with %s and overrides: %s, got %v and the warnings %q", condition, overrides, err, outcome.Warnings)
			}
		}
	}
}
