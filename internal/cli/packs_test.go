package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"capivara.dev/capivara/internal/cli/render"
	"capivara.dev/capivara/internal/cli/variables"
)

const flavorsCRD text = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: demomachinetemplates.infrastructure.cluster.x-k8s.io}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: DemoMachineTemplate}
  versions:
  - name: v1beta2
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              template:
                type: object
                properties:
                  spec:
                    type: object
                    properties:
                      flavor: {type: string, enum: [m1, m2], description: flavor is the machine's size.}
                      size: {type: string}
                      image: {type: string}
                      disks: {x-kubernetes-preserve-unknown-fields: true}
`

func pack(name, entries string) text {
	return text(fmt.Sprintf(`apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata: {name: %s}
spec:
  targets:
  - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate}
  - {name: workers, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, role: Workers}
  variables: [%s]
`, name, entries))
}

const workerFlavor = "{name: flavor, sets: [workers.flavor]}"

// fleetWithPack is a class that names the pack shop-v1, and a Cluster that sets its variable.
func fleetWithPack(t *testing.T) text {
	return wholeFleet(t).with(settings, "settings: {packs: shop-v1}", moreVariables, variable("flavor", "m1")).and(pack("shop-v1", workerFlavor))
}

func TestRenderPatchesWithOrWithoutTheCRD(t *testing.T) {
	for name, files := range map[string]text{"with": fleetWithPack(t).and(flavorsCRD), "without": fleetWithPack(t)} {
		rendering := mustRender(t, files.with("name: md-1, replicas: 4", "name: md-1, replicas: 4, variables: {overrides: [{name: flavor, value: m2}]}"))
		var flavors []string
		for _, object := range rendering.Objects {
			if object.GetKind() == "DemoMachineTemplate" {
				flavor, _, _ := unstructured.NestedString(object.Object, "spec", "template", "spec", "flavor")
				flavors = append(flavors, flavor)
			}
		}
		warned := strings.Contains(strings.Join(rendering.Warnings, "\n"), "VariablePack shop-v1: values for DemoMachineTemplate went unchecked")
		if !slices.Equal(flavors, []string{"", "m1", "m2"}) || warned != (name == "without") {
			t.Errorf("%s the CRD, the flavors are %q and the warnings %q", name, flavors, rendering.Warnings)
		}
	}
}

func TestRenderReportsMistakesAroundPacks(t *testing.T) {
	for message, edit := range map[string][]string{
		`Unsupported value: "\"m9\"": supported values: "m1", "m2"`: {"value: m1", "value: m9"},
		`the spec has no field "flavr"; did you mean "flavor"?`:     {"workers.flavor", "workers.flavr"},
		`did you mean "DemoMachineTemplate"`:                        {"kind: DemoMachineTemplate, role", "kind: DemoMachneTemplate, role"},
		`VariablePack shop-v2: was not found`:                       {"packs: shop-v1", "packs: shop-v2"},
		`spec.variables[0].set: unknown field`:                      {"sets:", "set:"},
		`apiVersion: must be capivara.dev/v1alpha1`:                 {"capivara.dev/v1alpha1", "capivara.io/v1alpha1"},
		`did you mean VariablePack or`:                              {"kind: VariablePack", "kind: Pack"},
	} {
		_, err := render.Render(t.Context(), fleetWithPack(t).and(flavorsCRD).with(edit...).input())
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v\nwant %s", err, message)
		}
	}
}

func TestRenderAndPlanWarnOfWhatHasNoEffect(t *testing.T) {
	const pools = "      machineDeployments:\n      - {class: worker, name: md-0, replicas: 2}\n      - {class: worker, name: md-1, replicas: 4}\n"
	files := fleetWithPack(t).with(pools, "").and(flavorsCRD).and(pack("unused", "{name: a, sets: [machines.imag]}"))
	for command, warnings := range map[string][]string{"render": mustRender(t, files).Warnings, "plan": mustPlan(t, wholeFleet(t), files).Warnings} {
		for _, want := range []string{"Cluster default/prod: flavor: reaches no template here", `VariablePack unused: variable a: sets machines.imag: `} {
			if !strings.Contains(strings.Join(warnings, "\n"), want) {
				t.Errorf("%s warns of %q, and not of %q", command, warnings, want)
			}
		}
	}
}

func TestPlanChecksAPackThatNoClassUses(t *testing.T) {
	before := wholeFleet(t).and(flavorsCRD).and(pack("spare", workerFlavor))
	for want, changes := range map[string]text{
		`did you mean "flavor"`:   pack("new", "{name: flavor, sets: [workers.flavr]}"),
		"spec: cannot be changed": pack("spare", "{name: flavor, sets: [machines.flavor]}"),
	} {
		if got := reasons(mustPlan(t, before, changes)); !strings.Contains(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestPlanShowsWhatAPacksNextVersionRolls(t *testing.T) {
	class := func(packs string) text { return fixture(t, "class").with(settings, "settings: {packs: "+packs+"}") }
	fleetPacks := func(names string) text { return extensionConfig("{settings: {fleetPacks: '" + names + "'}}") }
	const image = "{name: image, sets: [workers.image], default: worker-2}"
	for name, test := range map[string]struct {
		changes      text
		want, reason string
	}{
		"a new variable that nobody sets": {changes: class("shop-v2").and(pack("shop-v2", workerFlavor+", {name: image, sets: [machines.image]}"))},
		"the same pack again":             {changes: pack("shop-v1", workerFlavor)},
		"a wider target": {
			changes: class("shop-v2").and(pack("shop-v2", "{name: flavor, sets: [machines.flavor]}")), want: "ControlPlane rollout 1",
		},
		"a default for the fleet": {
			changes: fleetPacks("fleet-v1").and(pack("fleet-v1", image)), want: "Cluster in-place, md-0 rollout 2, md-1 rollout 4",
		},
		"a variable that is gone": {changes: class("shop-v2").and(pack("shop-v2", image)), want: "Cluster blocked", reason: "flavor"},
		"a pack that is missing":  {changes: class("shop-v2"), want: "Cluster blocked", reason: "VariablePack shop-v2: was not found"},
		"an edit of the pack":     {changes: pack("shop-v1", workerFlavor+", "+image), want: "Cluster blocked", reason: "spec: cannot be changed"},
	} {
		t.Run(name, func(t *testing.T) {
			result := mustPlan(t, fleetWithPack(t).and(flavorsCRD).and(fleetPacks("")), test.changes)
			if got := verdicts(result.Clusters[0]); got != test.want || !strings.Contains(reasons(result), test.reason) {
				t.Errorf("got %q, want %q\n%s", got, test.want, reasons(result))
			}
		})
	}
}

func TestVariablesOfAClass(t *testing.T) {
	files := fleetWithPack(t).with("packs: shop-v1", "packs: shop-v1, variablePrefix: acme, locked: ntp", morePatches, otherExtensionPatch).
		and(flavorsCRD).and(extensionConfig("{settings: {variables: ntp}}"))
	offer, err := variables.OfClass(t.Context(), files.input(), nil, "shop")
	if err != nil || len(offer.Warnings) != 1 || !strings.Contains(offer.Warnings[0], "patch other") {
		t.Fatalf("got %v and the warnings %q", err, offer.Warnings)
	}
	list := strings.Join(strings.Fields(offer.Variables.List()), " ")
	for _, row := range []string{"SUMMARY acmeNtp Node default, locked", "acmeFlavor Pack by shop-v1 flavor is the machine's size. size Class by the class"} {
		if !strings.Contains(list, row) {
			t.Errorf("the list lacks %q: %s", row, list)
		}
	}
	flavor, err := offer.Variables.Find("acmeFlavor")
	if err != nil || !strings.Contains(flavor.Text(), "one of m1, m2") || !strings.Contains(flavor.Text(), "values.flavor") {
		t.Errorf("got %v and\n%s", err, flavor.Text())
	}
	if _, err := variables.OfClass(t.Context(), files.input(), nil, "shp"); err == nil || !strings.Contains(err.Error(), `did you mean "default/shop"?`) {
		t.Errorf("got %v", err)
	}
}

func TestPlanOfACRDAloneFindsThePacksThatItBreaks(t *testing.T) {
	result := mustPlan(t, fleetWithPack(t).and(flavorsCRD), flavorsCRD.with("flavor: {", "flavour: {"))
	if got := reasons(result); len(result.Clusters) != 1 || !strings.Contains(got, `has no field "flavor"`) {
		t.Errorf("got %s", got)
	}
}

func TestRenderWarnsOfAMisspeltSelector(t *testing.T) {
	const patches = `  patches: [{name: p, definitions: [{jsonPatches: [{op: add, path: /spec/template/spec/size, value: a}],
    selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachinTemplate, matchResources: {controlPlane: true}}}]}]
`
	files := fleetWithPack(t).with("role: Workers}\n", "classes: [wroker, database, 'work*']}\n"+patches).and(flavorsCRD)
	want := []string{
		`ClusterClass default/shop: VariablePack shop-v1: patch p selects the kind "DemoMachinTemplate", which the class does not have; did you mean "DemoMachineTemplate"?`,
		`ClusterClass default/shop: VariablePack shop-v1: target workers selects the worker class "wroker", which the class does not have; did you mean "worker"?`,
	}
	if got := mustRender(t, files).Warnings; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestValuesAreListedOnceWhereAPackRemovesAField(t *testing.T) {
	files := fleetWithPack(t) + `  patches: [{name: p, definitions: [{jsonPatches: [{op: remove, path: /spec/template/spec/size}],
    selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, matchResources: {controlPlane: true}}}]}]
`
	if _, got := mustExplain(t, files); strings.Count(got, "controlPlaneImages.coreDNS.tag") != 1 {
		t.Errorf("got %s", got)
	}
}
