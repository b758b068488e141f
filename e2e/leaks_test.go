package e2e

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/testhook"
)

// A value with PRIVATE may be only where it was written, and in the templates. One with SCHEMA is a part of a variable's
// schema, so the class's status has it too. No other test uses these words, so the shared logs can be searched for them.
var (
	privateMarker = regexp.MustCompile(`PRIVATE\w+`)
	anyMarker     = regexp.MustCompile(`(PRIVATE|SCHEMA)\w+`)
)

// packWithSecrets has a secret in each place of a pack. Its variables copy them to fields whose names give nothing away.
func packWithSecrets(prefix string) string {
	return strings.ReplaceAll(`
targets: [{name: m, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate}]
variables:
- {name: _DefaultPassword, sets: [m._1], default: SCHEMA_1, schema: {type: string, example: SCHEMA_2, enum: [SCHEMA_1, SCHEMA_2, SCHEMA_3]}}
- {name: _Database, sets: [m._2], default: {host: a}, schema: {type: object, properties: {host: {type: string}, password: {type: string, default: SCHEMA_4}}}}
- {name: _Tokens, sets: [m._3], schema: {type: array, items: {type: string, example: SCHEMA_5}}, default: [SCHEMA_6]}
- {name: _Upstream, sets: [m._4], schema: {type: string}, default: "https://ops:SCHEMA_7@example.com"}
- {name: _SetPassword, sets: [m._5], schema: {type: string}}
- {name: _EnforcedPassword, sets: [m._6], schema: {type: string}}
- {name: _ComputedPassword, sets: [m._7], schema: {type: string}}
- {name: _ClassPassword, sets: [m._8], schema: {type: string}}
- {name: _SaltedPassword, sets: [m._9], schema: {type: string}, default: SCHEMA_8, value: "'PRIVATE_1' + self"}
values:
- {name: weak, set: {_SetPassword: PRIVATE_2}, compute: {_ComputedPassword: "'PRIVATE_3'"}}
- {name: enforced, enforce: true, set: {_EnforcedPassword: PRIVATE_4}}
`, "_", prefix)
}

func TestNoSecretOfAPackOrASettingLeaks(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	search := func(where, text string, marker *regexp.Regexp) {
		t.Helper()
		for line := range strings.Lines(text) {
			if at := marker.FindStringIndex(line); at != nil {
				t.Errorf("%s has a secret: %s", where, line[max(at[0]-300, 0):at[1]])
				return
			}
		}
	}
	// run searches all that a command prints, which must have the given text.
	run := func(want string, args ...string) {
		t.Helper()
		out, _ := exec.CommandContext(t.Context(), fixture.CapivaraBinary(t), append(args, "--kubeconfig", ns.Kubeconfig, "-n", ns.Name)...).CombinedOutput()
		search(fmt.Sprint(args), string(out), anyMarker)
		if !strings.Contains(string(out), want) {
			t.Errorf("%v does not print %q:\n%s", args, want, out)
		}
	}
	const offered = "ntp,proxy,credentialProviders"
	plain := ns.CreateClass(fixture.Class{Variables: offered})
	running := ns.CreateCluster(fixture.Cluster{MachineDeployments: map[string]fixture.Variables{"md": nil}})
	planOf := func(settings map[string]string) []string {
		class := plain.DeepCopy()
		class.APIVersion, class.Kind = clusterv1.GroupVersion.String(), clusterv1.ClusterClassKind
		class.ManagedFields, class.Status, class.Spec.Patches[0].External.Settings = nil, clusterv1.ClusterClassStatus{}, settings
		return []string{"plan", "-f", writeManifests(t, testhook.JSON(class))}
	}

	// What packs' variables hold is masked by each command, and stays out of the class's status.
	pack := fixture.CreatePack(t, ns.APIServer, ns.Name, packWithSecrets("named"))
	valid := map[string]string{
		"variables": offered, "packs": pack.Name, "pack": packWithSecrets("own"), "values.namedClassPassword": "PRIVATE5", "values.ownClassPassword": "PRIVATE6",
	}
	ns.CreateClass(fixture.Class{Name: "secrets", Settings: valid})
	ns.CreateCluster(fixture.Cluster{Name: "secrets", Class: "secrets"})
	for _, format := range []string{"text", "json", "markdown"} {
		run("own9", append(planOf(valid), "-o", format)...)
	}
	for _, args := range [][]string{{"values"}, {"values", "-o", "json"}, {"variables", "--class=secrets", "-o", "yaml"}, {"variables", "--class=secrets", "-o", "json"}} {
		run("***", args...)
	}
	run(`"***"`, "variables", "--class=secrets", "ownDefaultPassword")
	run(`"***"`, "variables", "--class=secrets", "namedDatabase.password")
	run("ownDefaultPassword", "schema", "secrets")

	// A refusal does not quote what it refuses.
	wrong := ns.CreateClassNoWait(fixture.Class{Name: "wrong", Settings: map[string]string{
		"variables": "none", "pack": "{variables: [{name: password, default: PRIVATE7, schema: {type: string, format: uuid}}]}",
	}})
	waitFailure(t, ns, wrong, clusterv1.ClusterClassVariablesReadyCondition, "must be of type uuid")

	// Cluster API logs each change of a template, so a built-in variable's credential must not get into one.
	ns.SetVariables(running, fixture.Variables{"ntp": "{servers: [logged.example.com]}"})
	fixture.Eventually(t, "the core manager logs a change", func() error { return sameAs(true, strings.Contains(ns.Core.Log(), "logged.example.com")) })
	refused := map[string]string{"variables": offered, "values.proxy": "{http: 'http://ops:PRIVATE8@proxy.example.com'}", "pack": `
values:
- name: a
  enforce: true
  set:
    proxy: {https: 'http://ops:PRIVATE9@proxy.example.com'}
    credentialProviders: [{name: a, matchImages: [a], args: [--token=PRIVATE10], env: [{name: AWS_SECRET_ACCESS_KEY, value: PRIVATE11}]}]`}
	run("blocked", planOf(refused)...)
	ns.Update(plain, func() { plain.Spec.Patches[0].External.Settings = refused })
	ns.WaitClassReady(plain.Name)
	waitFailure(t, ns, running, clusterv1.ClusterTopologyReconciledCondition, "Cluster API would write to its log")

	for _, settings := range []map[string]string{valid, refused} {
		answer, err := discover(t, ns.Capivara, settings)
		fixture.Must(t, err)
		search("the answer of DiscoverVariables", testhook.JSON(answer), privateMarker)
	}
	for _, query := range [][]string{
		{"clusterclasses,clusters", "-o=jsonpath={.items[*].status}"}, {"variablepack", pack.Name, "-o=jsonpath={.status}"}, {"events", "-o=json"},
	} {
		out, err := ns.Kubectl("", append([]string{"get"}, query...)...)
		fixture.Must(t, err)
		search(query[0], out, privateMarker)
	}
	for _, process := range append(ns.Managers(), ns.Capivara.Process) {
		search("the log of "+process.Name, process.Log(), anyMarker)
	}
}
