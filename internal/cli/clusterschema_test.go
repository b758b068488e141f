package cli_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/cli/schema"
	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testprogram"
	"capivara.dev/capivara/variables"
)

// validate has python-jsonschema check the class's schema, and then each Cluster. It returns the errors of each.
func validate(t *testing.T, class text, clusters []text) []string {
	t.Helper()
	program, dir := testprogram.Find(t, "jsonschema"), t.TempDir()
	document, _, err := schema.OfClass(t.Context(), class.input(), nil, "shop")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{"schema": []byte(testhook.JSON(document))}
	args := []string{"schema", "--error-format", "{file_name}|{error.message}\n"}
	for i, cluster := range clusters {
		if files[fmt.Sprint(i)], err = yaml.YAMLToJSON([]byte(cluster)); err != nil {
			t.Fatal(err)
		}
		args = append(args, "-i", fmt.Sprint(i))
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PYTHONWARNINGS=ignore::DeprecationWarning")
	output, _ := cmd.CombinedOutput() // It fails for each Cluster that it refuses.
	messages := make([]string, len(clusters))
	for line := range strings.Lines(string(output)) {
		var i int
		if _, err := fmt.Sscanf(line, "%d|", &i); err != nil {
			t.Fatalf("jsonschema says:\n%s", output)
		}
		messages[i] += line
	}
	return messages
}

func wantValidation(t *testing.T, class text, cases map[text]string) {
	t.Helper()
	clusters := slices.Sorted(maps.Keys(cases))
	for i, got := range validate(t, class, clusters) {
		if want := cases[clusters[i]]; (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("got %q, want %q, for:\n%s", got, want, clusters[i])
		}
	}
}

func TestARealValidatorAppliesTheSchema(t *testing.T) {
	cluster := fixture(t, "cluster").with(moreVariables, variable("acmeImage", "a"), "name: ntp", "name: acmeNtp", "name: controlPlaneImages", "name: acmeControlPlaneImages")
	setting := func(name, value string) text { return cluster.with(moreVariables, variable(name, value)) }
	override := func(name, value string) text {
		return cluster.with("name: md-1,", "name: md-1, variables: {overrides: [{name: "+name+", value: "+value+"}]},")
	}
	old := cluster.with("v1beta2", "v1beta1", "classRef: {name: shop}", "class: shop")
	class := fixture(t, "class").with(settings, "settings: {packs: shop-v1, variablePrefix: acme, locked: audit}").and(flavorsCRD).
		and(pack("shop-v1", workerFlavor+", {name: image, sets: [machines.image], required: true}, {name: disks, sets: [machines.disks], required: true, default: 1}") +
			"  values: [{name: a, set: {openstack: {credentials: {secretName: a}}}}]")
	wantValidation(t, class, map[text]string{
		cluster: "", old: "",
		setting("acmeKubelet", "{maxPods: 200}"):                  "",
		setting("acmeKubelet", "{maxpods: 200}"):                  "'maxpods' was unexpected",
		setting("acmeKubelet", "{maxPods: many}"):                 "is not of type 'integer'",
		setting("kubelet", "{}"):                                  "'kubelet' is not one of",
		setting("acmeNodeSetup", "{}"):                            "'acmeNodeSetup' is not one of",
		setting("acmeAudit", "{}"):                                "'acmeAudit' is not one of",
		setting("acmeUsers", "[{shell: /bin/sh}]"):                "'name' is a required property",
		setting("acmeUsers", "[{name: 'Not A Name'}]"):            "does not match",
		setting("acmeOpenstack", "{credentials: {cloud: a}}"):     "",
		setting("acmeFlavor", "m2"):                               "",
		setting("acmeFlavor", "m3"):                               "'m3' is not one of",
		setting("acmeDisks", "{any: [thing]}"):                    "",
		setting("size", "large"):                                  "",
		setting("size", "huge"):                                   "'huge' is not one of",
		override("acmeKubelet", "{maxPods: 200}"):                 "",
		override("acmeKubelet", "{maxpods: 200}"):                 "'maxpods' was unexpected",
		override("acmeApiServer", "{}"):                           "'acmeApiServer' is not one of",
		cluster.with("name: acmeImage", "name: acmeDisks"):        "None of",
		cluster.with("{name: shop}", "{name: other}"):             "'other' is not one of",
		cluster.with("class: pooled", "class: worker"):            "'worker' is not one of",
		cluster.with("    variables:", "    variablez:"):          "'variablez' was unexpected",
		old.with(moreVariables, variable("acmeNode", "{lbl: a}")): "'lbl' was unexpected",
	})
}

func TestTheSchemaAcceptsEveryBuiltInValueAndOtherExtensions(t *testing.T) {
	cases, all := map[text]string{}, "default"
	for _, values := range []testhook.Values{testhook.FullValues(), testhook.Examples(variables.ScopeCluster, variables.ScopeNode, variables.ScopeControlPlane)} {
		for name, value := range values {
			asJSON, err := yaml.YAMLToJSON([]byte(value))
			if err != nil {
				t.Fatal(err)
			}
			cases[fixture(t, "cluster").with(moreVariables, variable(name, string(asJSON)))], all = "", all+","+name
		}
	}
	cases[fixture(t, "cluster").with(moreVariables, variable("theirs", "1"))] = ""
	wantValidation(t, fixture(t, "class").with(settings, `settings: {variables: "`+all+`"}`, morePatches, otherExtensionPatch), cases)
}
