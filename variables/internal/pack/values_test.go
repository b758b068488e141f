package pack_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/handlers"
	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

// machineVariables are pack variables of each shape that merges in its own way.
const machineVariables = `
variables:
- {name: flavor, sets: [machines.flavor]}
- {name: tags, sets: [machines.tags], append: true}
- {name: addresses, sets: [machines.addresses]}
- {name: labels, sets: [machines.labels]}
- {name: disk, sets: [workers.rootVolume]}
- {name: cpuShare, sets: [machines.cpuShare]}
- {name: team, schema: {type: string}}
`

// withValues returns a Cluster whose class offers every built-in variable, and uses a pack with these entries.
func withValues(entries string, more settings) hook.Cluster {
	given := settings{"variables": "default,nodeSetup,extraArgs,kubeProxy"}
	maps.Copy(given, more)
	return withSpec(targets+machineVariables+"values: "+entries, given)
}

// explain calls GeneratePatches as the CLI does.
func explain(c hook.Cluster) (explanation *variables.Explanation, outcome handlers.Outcome, err error) {
	var response runtimehooksv1.GeneratePatchesResponse
	handlers.Hooks{
		Packs: c.Packs, WarnOfOverrides: true,
		Explain: func(_ context.Context, e *variables.Explanation) { explanation = e },
		Observe: func(_ context.Context, o handlers.Outcome) { outcome = o },
	}.GeneratePatches(context.Background(), c.Request(), &response)
	if outcome.Failed {
		return nil, outcome, errors.New(response.Message + outcome.Panic)
	}
	return explanation, outcome, nil
}

// inEffect returns a variable in the pool hook.Worker, or else in the first part that has it.
func inEffect(t hook.T, c hook.Cluster, name string) variables.Explained {
	t.Helper()
	explanation, _, err := explain(c)
	if err != nil {
		t.Fatalf("%v", err)
	}
	var found variables.Explained
	for _, part := range explanation.Parts {
		for _, v := range part.Variables {
			if v.Name == name && (found.Name == "" || part.Pool == hook.Worker) {
				found = v
			}
		}
	}
	return found
}

func expectValue(t *testing.T, c hook.Cluster, name, want string) {
	t.Helper()
	wanted, err := yaml.YAMLToJSON([]byte(want))
	if err != nil {
		t.Fatal(err)
	}
	if got := hook.JSON(inEffect(t, c, name).Value); got != string(wanted) {
		t.Errorf("%s is %s\nwant %s", name, got, wanted)
	}
}

func withOverride(c hook.Cluster, overrides hook.Values) hook.Cluster {
	c.Pools = []hook.Template{{Name: hook.Worker, Overrides: overrides}, {Name: "other"}}
	return c
}

var mergeCases = []struct{ name, variable, weaker, stronger, want string }{
	{"objects by key", "kubelet", "{podPidsLimit: 4096, maxPods: 50, featureGates: {A: true}}", "{maxPods: 200, featureGates: {B: false}}",
		"{podPidsLimit: 4096, maxPods: 200, featureGates: {A: true, B: false}}"},
	{"DNS servers as a whole", "kubelet", "{clusterDNS: [10.96.0.10]}", "{clusterDNS: [169.254.20.10]}", "{clusterDNS: [169.254.20.10]}"},
	{"an empty section opts out", "kubeProxy", "{mode: IPVS, ipvs: {strictARP: true}}", "{mode: NFTables, ipvs: {}}", "{mode: NFTables, ipvs: {}}"},
	{"users by name", "users", "[{name: ops, shell: /bin/sh}, {name: audit}]", "[{name: dev}, {name: ops, groups: [adm]}]", "[{name: ops, groups: [adm]}, {name: audit}, {name: dev}]"},
	{"taints by key and effect", "node", "{taints: [{key: a, value: old, effect: NoSchedule}, {key: a, effect: NoExecute}]}", "{taints: [{key: a, value: new, effect: NoSchedule}]}",
		"{taints: [{key: a, value: new, effect: NoSchedule}, {key: a, effect: NoExecute}]}"},
	{"files by path", "nodeSetup", "{files: [{path: /a, content: x}, {path: /b, content: x}]}", "{files: [{path: /a, contentFrom: {name: s, key: k}}]}",
		"{files: [{path: /a, contentFrom: {name: s, key: k}}, {path: /b, content: x}]}"},
	{"registries by host", "registries", "{hosts: [{host: a.io, insecureSkipVerify: true}], pullSecretName: s}", "{hosts: [{host: b.io, insecureSkipVerify: true}]}",
		"{hosts: [{host: a.io, insecureSkipVerify: true}, {host: b.io, insecureSkipVerify: true}], pullSecretName: s}"},
	{"other lists without duplicates", "ntp", "{servers: [b, a]}", "{servers: [c, a]}", "{servers: [b, a, c]}"},
	{"a command that one layer repeats", "nodeSetup", "{preKubeadmCommands: [a, b, a]}", "{preKubeadmCommands: [b, c, c]}", "{preKubeadmCommands: [a, b, a, c, c]}"},
	{"a Secret as a whole", "encryptionAtRest", "{configFrom: {name: a, key: k, encoding: base64}}", "{configFrom: {name: b, key: k}}", "{configFrom: {name: b, key: k}}"},
	{"an audit policy as a whole", "audit", "{policy: {omitStages: [Panic], rules: [{level: None}]}}", "{policy: {rules: [{level: Metadata}]}}", "{policy: {rules: [{level: Metadata}]}}"},
	{"a layer that needs another", "proxy", "{http: 'http://p'}", "{noProxy: [a]}", "{http: 'http://p', noProxy: [a]}"},
	{"a layer that needs another, in code", "audit", "{preset: Metadata}", "{log: {maxBackups: 2}}", "{preset: Metadata, log: {maxBackups: 2}}"},
	{"opting out of a list", "node", "{sysctls: {a.b: '1'}, kernelModules: [a]}", "{kernelModules: []}", "{sysctls: {a.b: '1'}, kernelModules: []}"},
	{"opting out", "users", "[{name: ops}]", "[]", "[]"},
	{"a pack's object", "disk", "{sizeGiB: 20, type: ssd}", "{iops: 5}", "{sizeGiB: 20, type: ssd, iops: 5}"},
	{"a pack's list with append", "tags", "[a, b]", "[c, a]", "[a, b, c]"},
	{"an item that the stronger layer has more often", "nodeSetup", "{preKubeadmCommands: [a]}", "{preKubeadmCommands: [a, b, a]}", "{preKubeadmCommands: [a, b, a]}"},
	{"a pack's list without append", "addresses", "[10.0.0.1]", "[10.0.0.2]", "[10.0.0.2]"},
	{"a pack's scalar", "flavor", "small", "large", "large"},
}

func TestEachPairOfLayersMergesTheSameWay(t *testing.T) {
	for _, tc := range mergeCases {
		t.Run(tc.name, func(t *testing.T) {
			entry := func(name, value string) string {
				return "{name: " + name + ", set: {" + tc.variable + ": " + value + "}}"
			}
			company, own := "["+entry("company", tc.weaker)+"]", hook.Values{tc.variable: tc.stronger}

			cluster := withValues(company, nil)
			cluster.Values = own
			if _, err := admit(t, mustDiscover(t, cluster), own); err != nil {
				t.Errorf("admission refuses the layer: %v", err)
			}
			override := withValues("[]", settings{"overrides": "Merge"})
			override.Values = hook.Values{tc.variable: tc.weaker}
			// That one is for workers only.
			if tc.variable != "disk" {
				override.ControlPlane.Overrides = own
			}
			if v, _ := variables.Lookup(tc.variable); v.Scope != variables.ScopeControlPlane {
				override.Pools = []hook.Template{{Name: hook.Worker, Overrides: own}}
			}
			whole := withValues("[]", nil)
			whole.Values = hook.Values{tc.variable: tc.want}
			want := whole.Patch(t)

			for _, c := range []hook.Cluster{
				cluster, override,
				withValues(company, settings{"values." + tc.variable: tc.stronger}),
				withValues("["+entry("company", tc.weaker)+", "+entry("stage", tc.stronger)+"]", nil),
			} {
				expectValue(t, c, tc.variable, tc.want)
				got := c.Patch(t)
				for _, uid := range []string{hook.ControlPlane, hook.Worker, workerMachine} {
					if diff := cmp.Diff(want.Spec(uid), got.Spec(uid)); diff != "" {
						t.Errorf("%s differs from that of the whole value:\n%s", uid, diff)
					}
				}
			}
		})
	}
}

func TestAnOverrideReplacesOnlyTheClustersLayer(t *testing.T) {
	for overrides, want := range map[string]string{
		"Replace": "{podPidsLimit: 4096, registryBurst: 3, containerLogMaxFiles: 4}",
		"Merge":   "{podPidsLimit: 4096, maxPods: 200, registryBurst: 3, containerLogMaxFiles: 4}",
	} {
		c := withValues("[{name: last, enforce: true, set: {kubelet: {containerLogMaxFiles: 4}}}, {name: company, set: {kubelet: {podPidsLimit: 4096, containerLogMaxFiles: 9}}}]",
			settings{"overrides": overrides, "values.kubelet": "{registryPullQPS: 1}"})
		c.Values = hook.Values{"kubelet": "{maxPods: 200}"}
		c = withOverride(c, hook.Values{"kubelet": "{registryBurst: 3}"})
		expectValue(t, c, "kubelet", want)
		if other := c.Patch(t).Spec("other"); strings.Contains(other, "registryBurst") || !strings.Contains(other, "maxPods") {
			t.Errorf("the other pool has:\n%s", other)
		}
	}
	withValues("[]", settings{"overrides": "merge"}).Refused(t, `setting overrides: must be Replace or Merge, and is "merge"`)
}

func TestPacksRankInTheirOrder(t *testing.T) {
	installed := &hook.Installed{}
	for _, name := range []string{"fleet", "a", "b"} {
		installed.AddPack(name, "values: [{name: all, set: {ntp: {servers: ["+name+"]}}}]")
	}
	c := hook.Cluster{Packs: variables.NewPacks(installed), Settings: settings{"fleetPacks": "fleet", "packs": "b,a", "pack": "values: [{name: all, set: {ntp: {servers: [own]}}}]"}}
	expectValue(t, c, "ntp", "{servers: [fleet, b, a, own]}")
}

func TestTheMergedValueIsValidatedAsAWhole(t *testing.T) {
	c := withValues("[{name: company, set: {kubelet: {imageGCLowThresholdPercent: 70}, proxy: {noProxy: [a]}}}]", settings{"variablePrefix": "acme"})
	c.Values = hook.Values{"acmeKubelet": "{imageGCHighThresholdPercent: 60}"}
	c.Refused(t, "acmeKubelet (merged from entry company of VariablePack acme, the Cluster): imageGCLowThresholdPercent",
		"proxy (from entry company of VariablePack acme): noProxy and apiServer need http or https")

	c = withValues("[]", settings{"overrides": "Merge"})
	c.Values = hook.Values{"kubelet": "{imageGCLowThresholdPercent: 70}"}
	withOverride(c, hook.Values{"kubelet": "{imageGCHighThresholdPercent: 60}"}).Refused(t, "[MachineDeployment md-0] kubelet (merged from the Cluster, the override): imageGCLow")
	// No other layer could correct this one.
	_, err := admit(t, mustDiscover(t, c), hook.Values{"kubelet": "{imageGCLowThresholdPercent: 70, imageGCHighThresholdPercent: 60}"})
	expectError(t, err, "must be less than")
}

func TestLabelsChooseTheEntries(t *testing.T) {
	c := withValues(`
- {name: company, set: {ntp: {servers: [all]}}}
- {name: prod, clusterSelector: {matchLabels: {env: prod}}, set: {ntp: {servers: [prod]}}}
- {name: rest, clusterSelector: {matchExpressions: [{key: env, operator: NotIn, values: [prod]}]}, set: {ntp: {servers: [rest]}}}`, nil)
	expectValue(t, c, "ntp", "{servers: [all, rest]}")
	c.Labels = map[string]string{"env": "prod"}
	expectValue(t, c, "ntp", "{servers: [all, prod]}")
	explanation, _, _ := explain(c)
	if want := []string{"entry rest of VariablePack acme is skipped: the Cluster's labels do not match env notin (prod)"}; !slices.Equal(explanation.Skipped, want) {
		t.Errorf("got %q", explanation.Skipped)
	}
}

func TestValuesForWhatTheClassDoesNotOffer(t *testing.T) {
	const entries = `[{name: company, set: {nodeSetup: {preKubeadmCommands: [harden]}, audit: {preset: Metadata}, kubeconfig: {metadata: {labels: {a: b}}}, flavor: large}}]`
	c := withValues(entries, settings{"variables": "none,-flavor"})
	patched := c.Patch(t)
	if !strings.Contains(patched.Spec(hook.Worker), "harden") || !strings.Contains(patched.Spec(hook.ControlPlane), "audit-policy-file") || patched.Spec(workerMachine) != "{}\n" {
		t.Errorf("got:\n%s\n%s", patched.Spec(hook.ControlPlane), patched.Spec(workerMachine))
	}
	if diff := cmp.Diff([]string{
		"flavor (from entry company of VariablePack acme) is skipped: the class does not offer that variable",
		"kubeconfig (from entry company of VariablePack acme) is skipped: the class does not offer that variable",
	}, patched.Outcome.Skipped); diff != "" {
		t.Error(diff)
	}
	_, err := admit(t, mustDiscover(t, c), hook.Values{"nodeSetup": "{}"})
	expectError(t, err, "variable is not defined")
}

func TestAValueThatNoTemplateTakesIsSkipped(t *testing.T) {
	installed := demoProvider()
	installed.AddPack("unused", "variables: [{name: zone, schema: {type: string}}]")
	installed.AddPack("fleet", `values:
- name: all
  enforce: true
  set: {audit: {preset: Metadata}, openstack: {credentials: {secretName: a}}, zone: a, ntp: {servers: [a]}}
  compute: {apiServer.certSANs: "[builtin.controlPlane.name]"}`)
	c := hook.Cluster{Packs: variables.NewPacks(installed), Settings: settings{"fleetPacks": "fleet"}, ControlPlane: hook.Template{Kind: "HostedControlPlaneTemplate", Spec: "{}"}}
	patched := c.Patch(t)
	var skipped []string
	for _, sentence := range patched.Outcome.Skipped {
		name, _, _ := strings.Cut(sentence, " (from entry all of VariablePack fleet) is skipped: ")
		skipped = append(skipped, name)
	}
	if !slices.Equal(skipped, []string{"apiServer", "audit", "openstack", "zone"}) || !slices.Equal(patched.Changed, []string{hook.Worker}) {
		t.Errorf("patched %v, and skipped %q", patched.Changed, patched.Outcome.Skipped)
	}
}

func TestAPacksValuesKeepToSecretNames(t *testing.T) {
	for entry, message := range map[string]string{
		"set: {registries: {pullSecretName: team-a}}":                                "",
		"set: {registries: {pullSecretName: other}}":                                 "registries.pullSecretName (from entry a of VariablePack acme): names a Secret that",
		"enforce: true, set: {workloadSecrets: [{secretName: other}]}":               "workloadSecrets[0].secretName (from entry a of VariablePack acme): names a Secret that",
		"compute: {registries.pullSecretName: builtin.cluster.name}":                 "registries.pullSecretName (from entry a of VariablePack acme): names a Secret that",
		"set: {encryptionAtRest: {configFrom: {name: team-kubeconfig, key: value}}}": "where Cluster API keeps credentials",
	} {
		c := withValues("[{name: a, "+entry+"}]", settings{"secretNames": "team-*", "variables": "workloadSecrets"})
		_, err := hook.CallWith(c.Packs, c.Request())
		expectError(t, err, message)
	}
}

func TestDefaultsAndRequiredFieldsWaitForTheMergedValue(t *testing.T) {
	const spec = targets + `
variables:
- {name: flavor, sets: [machines.flavor], default: small}
- {name: key, sets: [machines.sshKeyName], required: true}
- {name: disk.size, sets: [machines.rootVolume.sizeGiB], default: 20}
- {name: disk.type, sets: [machines.rootVolume.type], default: hdd}
`
	c := withSpec(spec+"values: [{name: prod, clusterSelector: {matchLabels: {env: prod}}, set: {flavor: large, key: prod, disk: {size: 90}}}]", nil)
	admitted, err := admit(t, mustDiscover(t, c), hook.Values{"disk": "{type: ssd}"})
	if diff := cmp.Diff(hook.Values{"disk": `{"type":"ssd"}`}, admitted); err != nil || diff != "" {
		t.Fatalf("Cluster API wrote defaults that would hide the pack's values: %v\n%s", err, diff)
	}
	c.Values = admitted
	c.Refused(t, "key: is required")
	c.Values["key"] = "own"
	expectSpecs(t, c.Patch(t), map[string]string{workerMachine: "{flavor: small, sshKeyName: own, rootVolume: {sizeGiB: 20, type: ssd}}"})
	c.Labels, c.Settings["locked"] = map[string]string{"env": "prod"}, "key"
	delete(c.Values, "key")
	expectSpecs(t, c.Patch(t), map[string]string{workerMachine: "{flavor: large, sshKeyName: prod, rootVolume: {sizeGiB: 90, type: ssd}}"})

	c = withSpec(spec, settings{"overrides": "Merge"})
	// An override is defaulted like any value.
	admitted, err = admit(t, mustDiscover(t, c), hook.Values{"key": "a", "disk": "{type: ssd}"})
	if diff := cmp.Diff(hook.Values{"disk": `{"type":"ssd"}`, "key": `"a"`, "flavor": `"small"`}, admitted); err != nil || diff != "" {
		t.Fatalf("%v\n%s", err, diff)
	}
	c.Values = hook.Values{"key": "a", "disk": "{size: 50}"}
	expectSpecs(t, withOverride(c, hook.Values{"disk": admitted["disk"]}).Patch(t), map[string]string{
		workerMachine: "{flavor: small, sshKeyName: a, rootVolume: {sizeGiB: 50, type: ssd}}", "other-machine": "{flavor: small, sshKeyName: a, rootVolume: {sizeGiB: 50, type: hdd}}",
	})
}

func TestComputedFields(t *testing.T) {
	c := withValues(`
- name: company
  set: {encryptionAtRest: {configFrom: {key: config.yaml}}, kubelet: {maxPods: 100}}
  compute:
    encryptionAtRest.configFrom.name: builtin.cluster.name + '-encryption'
    node.labels["example.com/pool"]: "has(builtin.machineDeployment) ? builtin.machineDeployment.topologyName : 'none'"
    node.labels.team: vars.team
    labels: "{'version': version, 'pool': vars.node.labels['example.com/pool']}"
    disk: "{'sizeGiB': builtin.machineDeployment.topologyName.size() * 10, 'type': 'ssd'}"
    kubelet.podPidsLimit: vars.kubelet.maxPods * 10
    kubelet.registryBurst: "self == null ? 7 : self"`, nil)
	c.Values = hook.Values{"team": "payments"}
	c.Pools = []hook.Template{{Name: hook.Worker, Overrides: hook.Values{"team": "ml", "kubelet": "{maxPods: 30}"}}, {Name: "other", Version: "v1.33.0"}}
	mustDiscover(t, c)
	expectValue(t, c, "encryptionAtRest", "{configFrom: {name: test-encryption, key: config.yaml}}")
	expectValue(t, c, "node", "{labels: {example.com/pool: md-0, team: ml}}")
	expectValue(t, c, "kubelet", "{maxPods: 30, podPidsLimit: 300, registryBurst: 7}")
	patched := c.Patch(t)
	expectSpecs(t, patched, map[string]string{
		controlPlaneMachine: "labels: {version: v1.34.1, pool: none}",
		workerMachine:       "{labels: {version: v1.34.1, pool: md-0}, rootVolume: {sizeGiB: 40, type: ssd}}",
		"other-machine":     "{labels: {version: v1.33.0, pool: other}, rootVolume: {sizeGiB: 50, type: ssd}}",
	})
	if other := patched.Spec("other"); !strings.Contains(other, "team=payments") {
		t.Errorf("the other pool has:\n%s", other)
	}
	if len(patched.Outcome.Warnings) > 0 {
		t.Errorf("a variable that only an expression reads is reported: %q", patched.Outcome.Warnings)
	}

	c.Values, c.Pools = nil, nil
	c.Refused(t, "node.labels.team (from entry company of VariablePack acme): cannot be computed: team is not set")
	c.Values = hook.Values{"team": "not a label"}
	c.Refused(t, "node.labels", "(from entry company of VariablePack acme): must be a label value")
}

func TestMergedValuesCountAgainstTheServersMemory(t *testing.T) {
	c := withValues("[]", settings{"overrides": "Merge"})
	c.Values = hook.Values{"nodeSetup": "{files: [{path: /a, content: " + strings.Repeat("x", 5000) + "}]}"}
	for name := range strings.SplitSeq("abcdefghijklmnopqrst", "") {
		c.Pools = append(c.Pools, hook.Template{Name: name, Kind: "KubeadmConfigTemplate", Overrides: hook.Values{"nodeSetup": "{preKubeadmCommands: [" + name + "x]}"}})
	}
	var reserved []int
	var response runtimehooksv1.GeneratePatchesResponse
	handlers.Hooks{Packs: c.Packs, Reserve: func(_ context.Context, bytes int) error {
		if reserved = append(reserved, bytes); len(reserved) == 3 {
			return errors.New("no memory is left")
		}
		return nil
	}}.GeneratePatches(t.Context(), c.Request(), &response)
	if response.Message != "no memory is left" || len(reserved) != 3 || reserved[0] < 15000 {
		t.Errorf("got %q after reserving %v", response.Message, reserved)
	}

	withValues(`[{name: a, compute: {team: "lists.range(3000).map(i, '`+strings.Repeat("x", 100)+`').join()"}}, {name: b, compute: {labels.a: vars.team}}]`, nil).Refused(t, "more than 256 KiB")
}

func TestBadValuesAreFoundBeforeAClassNamesThePack(t *testing.T) {
	for entries, message := range map[string]string{
		"{name: a, set: {proxy: {noProxy: [a]}, zone: a, disk: {iops: 1}}}": "",
		"{name: a}": "values a: needs set or compute",
		"{name: a, set: {team: a}}, {name: a, set: {team: a}}":                                 "values a: is defined twice",
		"{name: a, set: {kubelett: {}}}":                                                       `did you mean "kubelet"?`,
		"{name: a, set: {kubelet.maxPods: 1}}":                                                 "write a field inside its variable",
		"{name: a, set: {ntp: null}}":                                                          "ntp has no value",
		"{name: a, set: {kubelet: {maxpods: 1}}}":                                              `values a: kubelet.maxpods: is not a field; did you mean "maxPods"?`,
		"{name: a, set: {users: [{shell: /bin/sh}]}}":                                          "users[0].name: required",
		"{name: a, set: {users: [{name: a}, {name: a}]}}":                                      "has the same name",
		"{name: a, set: {audit: {preset: Metadata, policyFrom: {name: a, key: b}}}}":           "set only one of",
		"{name: a, set: {flavor: huge}}":                                                       `flavor: supported values: "small", "large"`,
		"{name: a, set: {zone: 1}}":                                                            "zone: must be of type string",
		"{name: a, enforce: true, set: {users: []}}":                                           "enforces nothing",
		"{name: a, enforce: true, set: {podSecurity: {exemptNamespaces: []}}}":                 "podSecurity.exemptNamespaces: is empty, so it enforces nothing",
		"{name: a, enforce: true, set: {node: {labels: {}, kernelModules: [a]}}}":              "node.labels: is empty, so it enforces nothing",
		"{name: a, enforce: true, set: {kubeconfig: {metadata: {}}}}":                          "kubeconfig.metadata: is empty, so it enforces nothing",
		"{name: a, enforce: true, set: {tags: []}}":                                            "tags: is empty, so it enforces nothing",
		"{name: a, enforce: true, set: {labels: {}}}":                                          "labels: is empty, so it enforces nothing",
		"{name: a, enforce: true, set: {labels: {}}, compute: {labels.a: version}}":            "",
		"{name: a, enforce: true, set: {addresses: [], openstack: {cloudConfig: {}}}}":         "",
		"{name: a, clusterSelector: {matchLabels: {'a b': c}}, set: {team: a}}":                "values a: clusterSelector:",
		"{name: a, compute: {kubelet.maxpods: '1'}}":                                           `maxpods is not a field; did you mean "maxPods"?`,
		"{name: a, compute: {kubelet.maxPods: builtin.cluster.name}}":                          "compute kubelet.maxPods: the value has the type string",
		"{name: a, compute: {team: builtin.cluster.nam}}":                                      `did you mean "name"?`,
		"{name: a, compute: {team: vars.zoen}}":                                                `reads the variable "zoen"`,
		"{name: a, compute: {team: '1 +'}}":                                                    "compute team: line 1",
		"{name: a, compute: {team: 'string(size(vars))'}}":                                     "must name each variable",
		"{name: a, compute: {'users[0].name': version}}":                                       "must lead through objects only",
		"{name: a, set: {kubelet: {maxPods: 1}}, compute: {kubelet.maxPods: '2'}}":             "overlaps",
		"{name: a, compute: {team: vars.flavor, flavor: vars.team}}":                           "are computed from each other",
		"{name: a, compute: {team: vars.proxy.http, kubeconfig.metadata.labels.a: vars.team}}": "cannot be computed from proxy",
		"{name: a, enforce: true, set: {team: a}}, {name: b, enforce: true, set: {team: b}}":   "values b: team: contradicts what entry a enforces",
	} {
		installed := demoProvider()
		installed.AddPack("zones", "variables: [{name: zone, schema: {type: string}}]")
		pack := installed.AddPack("acme", targets+machineVariables+"values: ["+entries+"]")
		packs := variables.NewPacks(installed)
		_, _, err := packs.Check(t.Context(), pack)
		expectError(t, err, message)
		if _, isPackError := errors.AsType[*variables.PackError](err); message != "" && !isPackError {
			t.Errorf("%s: the error does not blame the pack: %v", entries, err)
		}
		// A class that names the pack all the same is stopped.
		c := hook.Cluster{Packs: packs, Settings: settings{"packs": "zones,acme"}, Machine: hook.Template{Spec: "{}"}}
		_, discoveryErr := discover(t, c)
		if _, patchErr := hook.CallWith(packs, c.Request()); message != "" && discoveryErr == nil && patchErr == nil {
			t.Errorf("%s: the hooks accept it", entries)
		}
	}
}

func TestAliasesInASettingCannotFillTheMemory(t *testing.T) {
	text := "[&a " + strings.Repeat("a", 30_000) + strings.Repeat(", *a", 7_000) + "]"
	for _, key := range []string{"values.tags", "pack"} {
		withValues("[]", settings{key: text}).Refused(t, "its YAML aliases repeat more than 6 MiB")
	}
}
