package cli_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/cli/render"
)

func TestErrorsNameTheMistakeAndItsPlace(t *testing.T) {
	const cluster, class = "Cluster default/prod: ", "ClusterClass default/shop: "
	plain := wholeFleet(t)
	place := regexp.MustCompile(`(?m)^standard input:\d+: `)
	for name, test := range map[string]struct {
		files text
		want  []string
	}{
		"missing template": {
			plain.with("\n  name: shop-pooled\nspec:\n  template:\n    spec: {", "\n  name: shop-pooled\n  namespace: other\nspec:\n  template:\n    spec: {"),
			[]string{class + "spec.workers.machinePools[pooled].infrastructure: the template DemoMachinePoolTemplate default/shop-pooled is missing (namespace other has one of that name)"},
		},
		"missing class":    {fixture(t, "cluster"), []string{cluster + "spec.topology: the ClusterClass default/shop is missing"}},
		"duplicate object": {fixture(t, "cluster").and(plain), []string{cluster + "duplicate object, first defined at standard input:1"}},
		"placeholders": {
			plain.with("replicas: 1}", "replicas: '${COUNT}'}", "image: pooled-1", "image: '${IMAGE}'", "echo worker", "'echo ${HOME}'"),
			[]string{
				cluster + "spec.topology.controlPlane.replicas: ${COUNT} is not filled in; substitute it first, for example with clusterctl generate yaml",
				"DemoMachinePoolTemplate default/shop-pooled: spec.template.spec.image: ${IMAGE} is not filled in; substitute it first, for example with clusterctl generate yaml",
			},
		},
		"fields and types": {
			plain.with("version: v1.34.1", "version: 1.34", "replicas: 4", "replica: 4", "replicas: 5", "replicas: five", "[echo worker]", "echo worker"),
			[]string{
				cluster + "spec.topology.version: must be a string, not a decimal number; put it in quotes",
				cluster + `spec.topology.workers.machineDeployments[1].replica: unknown field; the nearest is "replicas"`,
				cluster + "spec.topology.workers.machinePools[0].replicas: must be a whole number, not a string",
				"KubeadmConfigTemplate default/shop-worker: spec.template.spec.preKubeadmCommands: must be a list, not a string",
			},
		},
		"unreadable template, which is not also missing": {
			plain.with("image: pooled-1", "image: ${IMAGE}"),
			[]string{"${IMAGE} is not filled in; substitute it first, for example with clusterctl generate yaml"},
		},
		"mistakes of every stage": {
			fixture(t, "cluster").with("name: prod", "name: stage\n  name: stage", "shop", "gone").and("kind: Secret\na: b: c").and(plain.with("name: ntp", "name: npt")),
			[]string{
				"not valid YAML: mapping values are not allowed in this context",
				"Cluster stage: metadata.name: duplicate key, first set on line 4",
				"Cluster default/stage: spec.topology: the ClusterClass default/gone is missing",
				cluster + "spec.topology.variables[npt]: variable is not defined by ClusterClass shop; the nearest name is ntp",
			},
		},
		"duplicate key in a template": {
			plain.with("region: north", "region: north, region: south"),
			[]string{"DemoClusterTemplate shop: spec.template.spec.region: duplicate key, first set on line 56"},
		},
		"old API version": {
			plain.with("v1beta2\nkind: Cluster\n", "v1alpha4\nkind: Cluster\n"),
			[]string{cluster + "apiVersion: v1alpha4 is not served; use cluster.x-k8s.io/v1beta1 or cluster.x-k8s.io/v1beta2"},
		},
		"misspelt group": {
			plain.with("cluster.x-k8s.io/v1beta2\nkind: Cluster\n", "cluster.k8s.io/v1beta2\nkind: Cluster\n"),
			[]string{"Cluster prod: apiVersion: must be cluster.x-k8s.io/v1beta2"},
		},
		"variable and worker class": {
			plain.with("name: ntp", "name: npt", "class: pooled, name", "class: gone, name"),
			[]string{
				cluster + "spec.topology.variables[npt]: variable is not defined by ClusterClass shop; the nearest name is ntp",
				cluster + `spec.topology.workers.machinePools[0].class: Invalid value: "gone": MachinePoolClass with name "gone" does not exist in ClusterClass "shop"`,
			},
		},
		"a class's mistake, once for all its Clusters": {
			plain.and(fixture(t, "cluster").with("name: prod", "name: stage")).with("  variables:\n  - name: size", "  variables:\n  - {name: users, required: false, schema: {openAPIV3Schema: {type: string}}}\n  - name: size"),
			[]string{class + "variable users has conflicting schemas in spec.variables and patch capivara; rename it, or change Capivara's setting variables or variablePrefix"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := render.Render(t.Context(), test.files.input())
			if got := len(place.FindAllString(fmt.Sprint(err), -1)); got != len(test.want) {
				t.Errorf("%d lines name the file, want %d", got, len(test.want))
			}
			if diff := cmp.Diff(test.want, strings.Split(place.ReplaceAllString(fmt.Sprint(err), ""), "\n")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestInputWithNothingToPreviewIsAnError(t *testing.T) {
	if _, err := render.Render(t.Context(), fixture(t, "class").input()); !strings.Contains(fmt.Sprint(err), "holds no Cluster") {
		t.Errorf("render: got %v", err)
	}
	_, err := plan.Files(t.Context(), text("{apiVersion: v1, kind: Secret}").input(), []string{wholeFleet(t).file(t)}, cli.Affected)
	if !strings.Contains(fmt.Sprint(err), "-f holds no Cluster") {
		t.Errorf("plan: got %v", err)
	}
}
