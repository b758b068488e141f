package pack_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

const enforced = `
  enforce: true
  set:
    kubelet: {podPidsLimit: 4096, cpuManagerPolicy: none, serializeImagePulls: false}
    users: [{name: ops, sshAuthorizedKeys: ["ssh-ed25519 AAAA \"ops\""]}]
    node: {sysctls: {vm.max_map_count: "262144"}, taints: [{key: a, effect: NoSchedule}], kernelModules: [a]}
    encryptionAtRest: {configFrom: {name: a, key: b}}
    kubeconfig: {metadata: {labels: {example.com/owner: platform}}}
    openstack: {cloudConfig: {credentials: {secretName: a}, sections: {Global: {a: b}}}}
    flavor: small
    cpuShare: 1
    disk: {type: ssd}
    tags: [a]
`

func TestAdmissionAndTheHookRefuseTheSameContradictions(t *testing.T) {
	everyCluster := withValues("\n- name: base"+enforced, nil)
	selected := withValues("\n- name: base\n  clusterSelector: {matchLabels: {env: prod}}"+enforced, nil)
	forEveryCluster, forSelected := mustDiscover(t, everyCluster), mustDiscover(t, selected)
	for _, tc := range []struct{ variable, value, field string }{
		{"kubelet", "{maxPods: 200, podPidsLimit: 4096}", ""},
		{"kubelet", "{}", ""},
		{"kubelet", "{podPidsLimit: 1024}", ".podPidsLimit"},
		{"kubelet", "{serializeImagePulls: true}", ".serializeImagePulls"},
		{"kubelet", "{cpuManagerPolicy: static, reservedSystemCPUs: '0'}", ".cpuManagerPolicy"},
		{"users", `[{name: dev}, {name: ops, sshAuthorizedKeys: ["ssh-ed25519 AAAA \"ops\""]}]`, ""},
		{"users", "[]", ""},
		{"users", "[{name: ops}]", "[ops]"},
		{"users", `[{name: ops, shell: /bin/sh, sshAuthorizedKeys: ["ssh-ed25519 AAAA \"ops\""]}]`, "[ops]"},
		{"users", `[{name: ops, sshAuthorizedKeys: ["ssh-ed25519 AAAA \"ops\"", "ssh-ed25519 BBBB"]}]`, "[ops]"},
		{"node", "{sysctls: {vm.swappiness: '1'}, taints: [{key: a, effect: NoExecute}], kernelModules: [b]}", ""},
		{"node", "{sysctls: {vm.max_map_count: '1'}}", `.sysctls["vm.max_map_count"]`},
		{"node", "{taints: [{key: a, value: b, effect: NoSchedule}]}", ".taints[a:NoSchedule]"},
		{"encryptionAtRest", "{configFrom: {name: a, key: b, encoding: base64}}", ".configFrom"},
		{"kubeconfig", "{metadata: {labels: {example.com/owner: me}}}", `.metadata.labels["example.com/owner"]`},
		{"openstack", "{cloudConfig: {sections: {Global: {c: d}}}}", ""},
		{"openstack", "{cloudConfig: {sections: {Global: {a: c}}}}", ".cloudConfig.sections.Global.a"},
		{"flavor", "large", " "},
		{"cpuShare", "1.0", ""},
		{"cpuShare", "0.5", " "},
		{"disk", "{sizeGiB: 20}", ""},
		{"disk", "{type: hdd}", ".type"},
		{"tags", "[b]", ""},
	} {
		t.Run(tc.variable+" "+tc.value, func(t *testing.T) {
			values, message := hook.Values{tc.variable: tc.value}, ""
			atAdmission := ""
			if tc.field != "" {
				name := tc.variable + strings.TrimSpace(tc.field)
				message, atAdmission = name+": is enforced by entry base of VariablePack acme;", name+" is enforced by entry base of VariablePack acme;"
			}
			// Admission knows only the enforced numbers, booleans and choices.
			before, isRuled := hook.Values{"kubelet": "{}", "cpuShare": "1"}[tc.variable]
			old := hook.Values{tc.variable: before}
			if !isRuled {
				old, atAdmission = nil, ""
			}
			_, err := admitUpdate(t, forEveryCluster, old, values)
			expectError(t, err, atAdmission)
			_, err = admitUpdate(t, forSelected, old, values)
			expectError(t, err, "")
			// A Cluster that has the value already can still be paused and deleted.
			_, err = admitUpdate(t, forEveryCluster, values, values)
			expectError(t, err, "")

			c := selected
			c.Values, c.Labels = values, map[string]string{"env": "prod"}
			_, err = hook.CallWith(c.Packs, c.Request())
			expectError(t, err, message)
			if v, _ := variables.Lookup(tc.variable); tc.field != "" && v.Scope != variables.ScopeCluster && v.Scope != variables.ScopeControlPlane {
				c.Values = nil
				withOverride(c, values).Refused(t, "[MachineDeployment md-0] "+message)
			}
		})
	}
}

func TestNothingOptsOutOfAnEnforcedValue(t *testing.T) {
	const entries = "[{name: weak, set: {users: [{name: guest}]}}, {name: base, enforce: true, set: {users: [{name: ops}], addresses: [10.0.0.1], kubelet: {maxPods: 9}}}]"
	c := withValues(entries, settings{"values.kubelet": "{maxPods: 1, podPidsLimit: 1024}"})
	c.Values = hook.Values{"users": "[]", "addresses": "[]"}
	expectValue(t, c, "users", "[{name: ops}]")
	expectValue(t, c, "addresses", "[10.0.0.1]")
	expectValue(t, c, "kubelet", "{maxPods: 9, podPidsLimit: 1024}")
	if want := "values.kubelet.maxPods is skipped: entry base of VariablePack acme enforces another value"; !slices.Contains(c.Patch(t).Outcome.Skipped, want) {
		t.Errorf("got %q", c.Patch(t).Outcome.Skipped)
	}
	expectValue(t, withOverride(c, hook.Values{"kubelet": "{}"}), "kubelet", "{maxPods: 9}")
}

func TestALaterPackCannotUndoAnEnforcedValue(t *testing.T) {
	c := withValues("[{name: base, enforce: true, set: {kubelet: {maxPods: 9}}}]", settings{"pack": "values: [{name: mine, set: {kubelet: {maxPods: 1}}}]"})
	expectValue(t, c, "kubelet", "{maxPods: 9}")
	c.Settings["pack"] = "values: [{name: mine, enforce: true, set: {kubelet: {maxPods: 1}}}]"
	c.Refused(t, "kubelet.maxPods (from entry base of VariablePack acme): is enforced with another value by entry mine of the setting pack")
}

// One schema that Cluster API refuses would stop every Cluster of the class.
func TestClusterAPIAcceptsTheSchemasWithEverythingEnforced(t *testing.T) {
	sysctls := map[string]string{}
	for i := range 60 {
		sysctls[fmt.Sprintf("a.b%d", i)] = "1"
	}
	large := hook.Values{
		"node":      hook.JSON(map[string]map[string]string{"sysctls": sysctls}),
		"nodeSetup": `{files: [{path: /a, content: ` + strings.Repeat("x", 6000) + `}]}`,
		"proxy":     "{http: 'http://user:hunter2@proxy'}",
		"extraArgs": "{apiServer: {a: hunter2}}",
		"kubelet":   "{maxPods: 9}",

		"credentialProviders": "[{name: a, matchImages: [a.example.com], args: [hunter2], env: [{name: A, value: hunter2}]}]",
	}
	for _, values := range []hook.Values{hook.FullValues(), hook.Examples(variables.ScopeCluster, variables.ScopeNode, variables.ScopeControlPlane), large} {
		entries, all := "\n- name: all\n  enforce: true\n  set:", "default"
		for _, name := range slices.Sorted(maps.Keys(values)) {
			entries += "\n    " + name + ":\n      " + strings.ReplaceAll(strings.TrimSpace(values[name]), "\n", "\n      ")
			all += "," + name
		}
		discovered := mustDiscover(t, withValues(entries, settings{"variables": all, "overrides": "Merge", "secretNames": "*"}))
		old := hook.Values{}
		for name := range values {
			old[name] = "{}"
		}
		// That variable cannot change at all.
		delete(old, "kubeProxy")
		if _, err := admitUpdate(t, discovered, old, values); err != nil {
			t.Errorf("a Cluster that repeats the enforced values is refused: %v", err)
		}
		if text := hook.JSON(discovered); strings.Contains(text, "hunter2") || !strings.Contains(text, "is enforced by") {
			t.Error("the class's status would hold a password, or no rule")
		}
	}
}

func resolveAsController(t *testing.T, c hook.Cluster) variables.ClusterValues {
	t.Helper()
	class, cluster := &clusterv1.ClusterClass{}, &clusterv1.Cluster{}
	for _, d := range mustDiscover(t, c) {
		class.Status.Variables = append(class.Status.Variables, clusterv1.ClusterClassStatusVariable{
			Name: d.Name, Definitions: []clusterv1.ClusterClassStatusVariableDefinition{{From: "capivara", Schema: d.Schema}},
		})
	}
	cluster.Name, cluster.Labels = "test", c.Labels
	for _, v := range c.Request().Variables {
		cluster.Spec.Topology.Variables = append(cluster.Spec.Topology.Variables, clusterv1.ClusterVariable{Name: v.Name, Value: v.Value})
	}
	return variables.ResolveCluster(class, cluster)
}

func TestTheControllersGetWhatTheHookResolves(t *testing.T) {
	const spec = `
variables:
- {name: owner.team, schema: {type: string}, default: nobody}
- {name: owner.tier, schema: {type: string}, default: free}
values:
- name: company
  set:
    workloadSecrets: [{secretName: pull}, {secretName: ccm, format: Manifests}]
    openstack: {credentials: {secretName: a}, cloudConfig: {}}
  compute: {kubeconfig.metadata.labels.owner: "builtin.cluster.name + '.' + vars.owner.team + '.' + vars.owner.tier"}
- name: prod
  clusterSelector: {matchLabels: {env: prod}}
  enforce: true
  set: {kubeconfig: {metadata: {labels: {audited: "true"}}}, owner: {tier: gold}}
`
	for _, tc := range []struct {
		env      string
		settings settings
		values   hook.Values
		labels   string
	}{
		{labels: `{"owner":"test.nobody.free"}`},
		{env: "prod", settings: settings{"values.owner": "{team: class}"}, labels: `{"audited":"true","owner":"test.class.gold"}`},
		{env: "prod", values: hook.Values{"acmeOwner": "{team: a}", "acmeKubeconfig": "{metadata: {labels: {own: b}}}"}, labels: `{"audited":"true","own":"b","owner":"test.a.gold"}`},
		{env: "prod", values: hook.Values{"acmeKubeconfig": "{}"}, labels: `{"audited":"true"}`},
	} {
		given := settings{"variables": "default", "variablePrefix": "acme", "kubeconfigMetadataKeys": "own"}
		maps.Copy(given, tc.settings)
		c := withSpec(spec, given)
		c.Values, c.Labels = tc.values, map[string]string{"env": tc.env}
		expectValue(t, c, "acmeKubeconfig", `{metadata: {labels: `+tc.labels+`}}`)
		resolved := resolveAsController(t, c)
		if resolved.Kubeconfig.Err != nil {
			t.Fatal(resolved.Kubeconfig.Err)
		}
		labels := resolved.Kubeconfig.Value.Labels(nil)
		if hook.JSON(labels) != tc.labels || resolved.OpenStack.Value != nil {
			t.Errorf("got the labels %v and %v; want %s, and no OpenStack", labels, resolved.OpenStack.Value, tc.labels)
		}
	}

	c := withSpec(spec, settings{"variables": "default"})
	c.Labels = map[string]string{"env": "prod"}
	c.Values = hook.Values{"kubeconfig": "{metadata: {labels: {audited: 'no'}}}", "workloadSecrets": "[{secretName: mine, target: {name: pull}}, {secretName: more}]"}
	resolved := resolveAsController(t, c)
	expectError(t, resolved.Kubeconfig.Err, "kubeconfig.metadata.labels.audited: is enforced by entry prod of VariablePack acme")
	if diff := cmp.Diff(`[{"secretName":"mine","target":{"name":"pull"}},{"secretName":"ccm","format":"Manifests"},{"secretName":"more"}]`, hook.JSON(resolved.WorkloadSecrets.Value)); diff != "" {
		t.Error(diff)
	}
}

// Nothing else makes Cluster API reconcile the Clusters when a pack is deleted and made again with other values.
func TestValuesChangeTheClassStatus(t *testing.T) {
	status := func(server string) string {
		return hook.JSON(mustDiscover(t, withValues("[{name: a, set: {ntp: {servers: ["+server+"]}}}]", nil)))
	}
	if first := status("a"); first != status("a") || first == status("b") {
		t.Error("the status must change with the values, and only with them")
	}
}
