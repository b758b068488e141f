package pack_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

func TestAdmissionRefusesWhatTheProviderWould(t *testing.T) {
	for entry, values := range map[string]map[string]string{
		"sets: [machines.flavor]":                  {"large": "", "huge": `supported values: "small", "large"`, "1": "must be of type string"},
		"sets: [machines.sshKeyName]":              {"abc": "", "ABC": "should match", strings.Repeat("a", 21): "may not be more than 20"},
		"sets: [machines.memoryMiB]":               {"8": "", "6": "must be a multiple of 4", "-4": "greater than or equal to 0"},
		"sets: [machines.cpuShare]":                {"0.25": "", "1": "", "0.2": "must be 0.25 or more", "1.5": "less than or equal to 1"},
		"sets: [machines.port]":                    {"1": "", "http": "", "true": "must be of type"},
		"sets: [machines.extra]":                   {"1": "", "{any: [thing]}": ""},
		"sets: [machines.extra.a.b]":               {"1": ""},
		"sets: [machines.tags]":                    {"[a, b]": "", "[a, a]": "duplicates", "[]": "at least 1 items"},
		"sets: [machines.image]":                   {"{id: a}": "", "{id: a, filter: {}}": "give an id or a filter", "{id: a, name: b}": "not specified in the variable schema"},
		"sets: [machines.network]":                 {"{ports: [{name: a}, {name: b}]}": "", "{ports: [{name: a}, {name: a, mtu: 1}]}": "two items with the same name"},
		"sets: [machines.addresses]":               {"[10.0.0.1]": "", "[10.0.0.1, a]": "must be addresses"},
		"sets: [machines.addresses], append: true": {"[10.0.0.1]": "", "[a]": "must be addresses"},
		// The type is required, but has a default. The rule counts on that default.
		"sets: [machines.rootVolume]":   {"{sizeGiB: 8}": "", "{sizeGiB: 8, type: ssd, iops: 1}": "", "{sizeGiB: 8, iops: 1}": "only ssd has iops", "{}": "sizeGiB: Required"},
		"sets: [cluster.resourceGroup]": {"short": "", "longer": "may not be more than 5"},

		"sets: [machines.tags], append: true":                         {"[]": "", "[more-than-ten]": "may not be more than 10"},
		"sets: [machines.sshKeyName, machines.flavor]":                {"other": ""},
		"sets: [machines], fields: [spot, rootVolume.sizeGiB]":        {"{}": "", "{rootVolume: {}}": "", "{rootVolume: {sizeGiB: 1}}": "greater than or equal to 8", "{flavor: small}": "not specified"},
		`sets: [machines], fields: ["*"]`:                             {"{}": "", "{flavor: huge}": "supported values", "{flavr: small}": "not specified"},
		"sets: [machines.rootVolume.sizeGiB], schema: {maximum: 500}": {"500": "", "501": "less than or equal to 500", "7": "greater than or equal to 8"},
		"sets: [machines.flavor], schema: {type: string}":             {"huge": ""},
		"sets: [machines.image], schema: {properties: {id: {minLength: 2}}, x-kubernetes-validations: [{rule: has(self.id), message: ours}]}": {
			"{id: ab}": "", "{id: a}": "at least 2", "{filter: {}}": "ours", "{id: ab, filter: {}}": "give an id or a filter",
		},
	} {
		t.Run(entry, func(t *testing.T) {
			discovered := mustDiscover(t, withPack("[{name: v, "+entry+"}]", nil))
			for value, message := range values {
				_, err := admit(t, discovered, hook.Values{"v": value})
				expectError(t, err, message)
			}
		})
	}
}

func TestOnlyThePacksOwnDefaultsAreWrittenIntoClusters(t *testing.T) {
	c := withPack(`
- {name: flavor, sets: [machines.flavor], required: true}
- {name: spot, sets: [machines.spot]}
- {name: volume, sets: [machines.rootVolume]}
- {name: memory, sets: [machines.memoryMiB], default: 8, required: true, description: Ours.}
- {name: network.region, sets: [cluster.region], default: north}
- {name: optional, description: Its fields count only if it is set.}
- {name: optional.key, sets: [machines.sshKeyName], required: true}`, nil)
	discovered := mustDiscover(t, c)
	got, err := admit(t, discovered, hook.Values{"flavor": "small", "volume": "{sizeGiB: 8}"})
	if diff := cmp.Diff(hook.Values{"flavor": `"small"`, "volume": `{"sizeGiB":8}`, "memory": "8", "network": `{"region":"north"}`}, got); diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	_, err = admit(t, discovered, hook.Values{"optional": "{}"})
	expectError(t, err, `required variable "flavor" must be set`)
	expectError(t, err, "key: Required")

	flavor, memory := discovered[0].Schema.OpenAPIV3Schema, discovered[3].Schema.OpenAPIV3Schema
	if flavor.Description != "flavor is the size of the machine." || len(flavor.XValidations) > 0 || memory.Description != "Ours." {
		t.Errorf("got %+v and %+v", flavor, memory)
	}
}

func TestMistakesNameThePlaceAndTheNearestValidName(t *testing.T) {
	target := func(fields string) string { return "targets: [{name: machines, " + fields + "}]" }
	entries := func(list string) string { return targets + "variables: [" + list + "]" }
	const group = "infrastructure.cluster.x-k8s.io"
	for spec, message := range map[string]string{
		target("apiVersion: " + group + "/v1beta2, kind: DemoMachneTemplate"):      `target machines: there is no CRD of the kind DemoMachneTemplate in ` + group + `; did you mean "DemoMachineTemplate"`,
		target("apiVersion: " + group + "/v1beta2, kind: DEMOMachineTemplate"):     `did you mean "DemoMachineTemplate"`,
		target("apiVersion: " + group + "/v1beta2, kind: DemoMachine"):             `did you mean "DemoMachineTemplate"`,
		target("apiVersion: " + group + "/v1beta2, kind: DemoMachineTemplat"):      `did you mean "DemoMachineTemplate"`,
		target("apiVersion: " + group + "/v1beta2, kind: AWSMachineTemplate"):      "no CRD of the kind AWSMachineTemplate is installed",
		target("apiVersion: infra.example.com/v1beta2, kind: DemoMachineTemplate"): `did you mean "DemoMachineTemplate" in ` + group,
		target("apiVersion: " + group + "/v1alpha1, kind: DemoMachineTemplate"):    `does not serve the version v1alpha1; did you mean "v1beta2"?`,
		target("apiVersion: v1beta2, kind: DemoMachineTemplate"):                   "apiVersion must be a group and a version",
		target("apiVersion: a.b/v1, kind: ATemplate, role: Worker"):                `spec.targets[0].role: supported values: "ControlPlane", "Workers"`,
		targets + "- {name: gpu, apiVersion: a.b/v1, kind: ATemplate}":             "target gpu: is defined twice",

		entries("{name: v, sets: [machine.flavor]}"):                         `variable v: sets machine.flavor: there is no target "machine"; did you mean "machines"?`,
		entries("{name: v, sets: [machines.flavr]}"):                         `variable v: sets machines.flavr: in DemoMachineTemplate, the spec has no field "flavr"; did you mean "flavor"?`,
		entries("{name: v, sets: [machines.flavor, machines.image.idd]}"):    `image has no field "idd"; did you mean "id"?`,
		entries("{name: v, sets: [cluster.resourceGrup]}"):                   `did you mean "resourceGroup"?`,
		entries("{name: v, sets: [machines], fields: [rootVolume.size]}"):    `did you mean "sizeGiB"?`,
		entries("{name: v, sets: [machines.network.ports.name]}"):            "network.ports is a list; name one item, as in network.ports[0]",
		entries(`{name: v, sets: ["machines.flavor[0]"]}`):                   "flavor is not a list",
		entries(`{name: v, sets: ["machines..flavor"]}`):                     "is not a path",
		entries("{name: v, sets: [machines.flavor, machines.spot]}"):         "sets machines.spot: the value has the type string, and the field has the type boolean",
		entries("{name: v, sets: [machines.image], schema: {type: string}}"): "the value has the type string, and the field has the type object",
		entries("{name: v, sets: [machines.flavor], append: true}"):          "append needs a list",
		entries(`{name: v, sets: [machines.flavor], fields: ["*"]}`):         "fields needs an object",
		entries("{name: v}"): "variable v: needs sets, or a schema of its own",
		entries("{name: v, schema: {type: string}, value: self}"): "have no effect without sets",
		entries("{name: builtin, sets: [machines.flavor]}"):       "keeps the name builtin",
		entries("{name: 'a b', sets: [machines.flavor]}"):         "the name must be made of",

		entries("{name: v, sets: [machines.flavor]}, {name: v, sets: [machines.spot]}"):                     "variable v: is defined twice",
		entries("{name: v, sets: [machines], fields: [spot]}, {name: v.spot, sets: [machines.spot]}"):       "v.spot is defined twice",
		entries("{name: v, sets: [machines.flavor]}, {name: v.spot, sets: [machines.spot]}"):                "cannot have the field spot",
		entries("{name: v, sets: [machines.image]}, {name: v.spot, sets: [machines.spot]}"):                 `the value has the field "spot", which the CRD does not have`,
		entries("{name: v, sets: [machines.flavor], default: huge}"):                                        "schema.default: Unsupported value",
		entries("{name: v, sets: [machines.memoryMiB], schema: {maximun: 1}}"):                              `did you mean "maximum"?`,
		entries("{name: v, sets: [machines.image], schema: {properties: {ID: {minLength: 1}}}}"):            `did you mean "id"?`,
		entries("{name: v, schema: {type: text}}"):                                                          `Unsupported value: "text"`,
		entries("{name: v, schema: {type: string, pattern: '('}}"):                                          "must be a valid regular expression",
		entries("{name: v, schema: {type: string, x-kubernetes-validations: [{rule: self > 1}]}}"):          "does not compile",
		entries("{name: v, sets: [machines.tags], schema: {x-kubernetes-validations: [{rule: 'true'}]}}"):   "on a variable that is itself a list",
		entries("{name: v, schema: {type: string, x-metadata: {annotations: {capivara.dev/variable: a}}}}"): "belongs to Capivara",

		entries(`{name: v, sets: [machines.flavor], when: "self =="}`):                       "variable v: when: line 1, column 8: Syntax error",
		entries(`{name: v, sets: [machines.flavor], when: self}`):                            "when: the result must be true or false",
		entries(`{name: v, sets: [machines.flavor], when: "self > 1"}`):                      "no matching overload for '_>_' applied to '(string, int)'",
		entries(`{name: v, sets: [machines.flavor], value: slef}`):                           "undeclared reference to 'slef'; an expression can read self, vars, builtin and version",
		entries(`{name: v, sets: [machines.image], when: has(self.filtr)}`):                  `undefined field 'filtr'; did you mean "filter"?`,
		entries(`{name: v, sets: [machines.flavor], value: builtin.cluster.nam}`):            `did you mean "name"?`,
		entries(`{name: flavor, sets: [machines.flavor], value: vars.flavr}`):                `reads the variable "flavr", which is not defined; did you mean "flavor"?`,
		entries(`{name: v, sets: [machines.flavor], value: "size(self)"}`):                   "the value has the type integer, and the field has the type string",
		entries(`{name: v, sets: [machines.image], value: "{'filter': {'nam': 'a'}}"}`):      `the value.filter has the field "nam", which the CRD does not have; did you mean "name"?`,
		entries(`{name: v, sets: [machines.image], value: "true ? {} : {'id': 1}"}`):         "the value.id has the type integer",
		entries(`{name: v, sets: [machines.network.ports], value: "self.map(p, {'a': 1})"}`): `the value[] has the field "a"`,
	} {
		t.Run(message, func(t *testing.T) {
			installed := demoProvider()
			object := installed.AddPack("acme", spec)
			packs := variables.NewPacks(installed)
			_, _, err := packs.Check(t.Context(), object)
			expectError(t, err, message)
			if _, isPackError := errors.AsType[*variables.PackError](err); !isPackError {
				t.Errorf("the error is a %T", err)
			}
			_, err = discover(t, hook.Cluster{Packs: packs, Settings: settings{"packs": "acme"}})
			expectError(t, err, "VariablePack acme: ")
			expectError(t, err, message)
		})
	}
}

func TestProvidersUpgradeChangesSchemasAndNeverOutput(t *testing.T) {
	const spec = targets + `variables: [{name: v, sets: [machines], fields: ["*"]}, {name: w, sets: [machines.cpuShare], value: "self + self"}]`
	upgraded := demoProvider()
	for _, crd := range hook.ReadCRDs("testdata/demomachinetemplates.yaml") {
		fields := crd.Spec.Versions[1].Schema.OpenAPIV3Schema.Properties["spec"].Properties["template"].Properties["spec"].Properties
		fields["flavor"], fields["cpuShare"], fields["added"] = fields["sshKeyName"], fields["memoryMiB"], fields["spot"]
		upgraded.AddCRD(crd)
	}
	var digests []string
	for name, installed := range map[string]*hook.Installed{"before": demoProvider(), "after": upgraded, "no CRD at all": {Partial: true}} {
		installed.AddPack("acme", spec)
		c := hook.Cluster{Packs: variables.NewPacks(installed), Settings: settings{"packs": "acme", "variables": "none"}, Values: hook.Values{"v": "{flavor: small}", "w": "1"}}
		expectSpecs(t, c.Patch(t), map[string]string{workerMachine: "{flavor: small, cpuShare: 2}"})

		discovered := mustDiscover(t, c)
		if _, err := admit(t, discovered, hook.Values{"v": "{flavor: huge, added: true}"}); (err != nil) != (name == "before") {
			t.Errorf("%s, admission gives %v", name, err)
		}
		digests = append(digests, discovered[0].Schema.OpenAPIV3Schema.XMetadata.Annotations["capivara.dev/settings-digest"])
	}
	if digests[0] == digests[1] || digests[1] == digests[2] || digests[0] == digests[2] {
		t.Errorf("the digests do not tell the schemas apart: %v", digests)
	}
}

func TestWithoutCRDsAmongTheFilesValuesGoUncheckedWithAWarning(t *testing.T) {
	installed := &hook.Installed{Partial: true}
	installed.AddPack("acme", targets+`variables:
- {name: disk, sets: [machines.rootVolume.sizeGiB], default: 50, schema: {maximum: 500, x-kubernetes-validations: [{rule: self > 1}]}}
- {name: ports, sets: [machines.network.ports], append: true, schema: {items: {properties: {mtu: {default: 1500}}}}}
- {name: machine, sets: [machines], fields: [flavor, image.id]}`)
	c := hook.Cluster{Packs: variables.NewPacks(installed), Settings: settings{"packs": "acme", "locked": "disk", "values.ports": "[{name: a}]"}}
	parsed, err := c.Packs.ForDiscovery(t.Context(), c.Settings)
	if err != nil || len(parsed.Warnings()) != 2 || !strings.Contains(parsed.Warnings()[1], "values for DemoMachineTemplate went unchecked") {
		t.Fatalf("got %v and the warnings %q", err, parsed.Warnings())
	}
	discovered := mustDiscover(t, c)
	for message, values := range map[string]hook.Values{"": {"machine": "{flavor: 1}"}, "less than or equal to 500": {"disk": "501"}, "not specified": {"machine": "{spot: true}"}} {
		_, err := admit(t, discovered, values)
		expectError(t, err, message)
	}
	expectSpecs(t, c.Patch(t), map[string]string{workerMachine: "{rootVolume: {sizeGiB: 50}, network: {ports: [{name: a, mtu: 1500}]}}"})
}

func TestLimitsOnAPacksSize(t *testing.T) {
	repeat := func(count int, format string) string {
		var items []string
		for i := range count {
			items = append(items, fmt.Sprintf(format, i))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	const entry = "{name: v%d, sets: [machines.flavor]}"
	described := "{name: v%d, sets: [machines.flavor], description: " + strings.Repeat("a", 4000) + "}"
	for name, tc := range map[string]struct {
		c       hook.Cluster
		message string
	}{
		"the most variables": {withPack(repeat(256, entry), nil), ""},
		"too many variables": {withPack(repeat(257, entry), nil), "spec.variables: must have at most 256 items"},
		"too many targets":   {withSpec("targets: "+repeat(33, "{name: t%d, apiVersion: a.b/v1, kind: ATemplate}"), nil), "spec.targets: must have at most 32 items"},
		"too many patches":   {withSpec("patches: "+repeat(257, "{name: p%d}"), nil), "spec.patches: must have at most 256 items"},
		"too many paths":     {withPack("[{name: v, sets: "+repeat(17, "machines.f%d")+"}]", nil), "sets: must have at most 16 items"},
		"too many fields":    {withPack("[{name: v, sets: [machines], fields: "+repeat(129, "f%d")+"}]", nil), "fields: must have at most 128 items"},
		"a long description": {withPack("[{name: v, sets: [machines.flavor], description: "+strings.Repeat("a", 4097)+"}]", nil), "may not be more than 4096"},
		"a long expression":  {withPack("[{name: v, sets: [machines.flavor], value: "+strings.Repeat("self + ", 600)+"self}]", nil), "may not be more than 4096"},
		"a large spec":       {withPack(repeat(70, described), nil), "as JSON, and the limit is 256"},
		"a large setting":    {hook.Cluster{Settings: settings{"pack": targets + "variables: " + repeat(17, described)}}, "setting pack: is longer than 64 KiB"},
		"too many packs":     {hook.Cluster{Settings: settings{"packs": repeat(17, "p%d")}}, "they name 17 packs, and the limit is 16"},
		"large schemas": {
			withPack(repeat(256, `{name: v%d, sets: [machines], fields: ["*"], description: `+strings.Repeat("a", 900)+"}"), nil), "and a class can hold 512",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := discover(t, tc.c)
			expectError(t, err, tc.message)
		})
	}
}

func TestAnotherProvidersCRDAmongTheFilesIsNoTypingMistake(t *testing.T) {
	installed := demoProvider()
	installed.Partial = true
	installed.AddPack("acme", strings.ReplaceAll(targets, "kind: DemoMachineTemplate", "kind: DellMachineTemplate")+"variables: [{name: v, sets: [machines.flavor]}]")
	parsed, err := variables.NewPacks(installed).ForDiscovery(t.Context(), settings{"packs": "acme"})
	if err != nil || !strings.Contains(fmt.Sprint(parsed.Warnings()), "values for DellMachineTemplate went unchecked") {
		t.Errorf("got %v", err)
	}
}
