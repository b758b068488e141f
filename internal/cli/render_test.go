package cli_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/render"
)

func printed(t *testing.T, rendering *render.Rendering) string {
	t.Helper()
	var out bytes.Buffer
	if err := cli.PrintObjectsYAML(&out, rendering.Objects); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestRenderGivesTheSameBytesWhateverSurroundsTheObjects(t *testing.T) {
	plain := wholeFleet(t)
	want := printed(t, mustRender(t, plain))
	const fromServer = `
  namespace: default
  uid: 0a1b
  resourceVersion: "7"
  generation: 2
  creationTimestamp: "2025-01-01T00:00:00Z"
  managedFields: [{manager: kubectl, fieldsV1: {"f:spec": {}}}]
  annotations: {kubectl.kubernetes.io/last-applied-configuration: "${NOT_A_VALUE}"}
`
	for name, files := range map[string]text{
		"again":         plain,
		"other order":   fixture(t, "cluster").and(fixture(t, "class")),
		"kubectl get":   plain.with("\nmetadata:\n", "\nstatus: {fromANewerRelease: true}\nmetadata:"+fromServer),
		"other objects": plain.and("{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: prod}}").and("{apiVersion: v1, kind: Secret, data: {a: '${B}'}}"),
		"duplicate keys in what is ignored": plain.and("{apiVersion: v1, kind: ConfigMap, data: {a: b, a: c}}").and("replicas: 1\nreplicas: 2").
			and("{apiVersion: v1, kind: List, items: [{apiVersion: a.io/v1, kind: ATemplate, metadata: {name: a, name: b}}]}"),
		"unused templates": plain.and("{apiVersion: a.io/v1, kind: ATemplate, metadata: {name: '${A}'}}").
			and("{apiVersion: a.io/v1, kind: ATemplate, metadata: {name: '${A}'}}"),
	} {
		if diff := cmp.Diff(want, printed(t, mustRender(t, files))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestGeneratedNamesFollowTheClassAndDoNotCollide(t *testing.T) {
	long := strings.Repeat("c", 62)
	rendering := mustRender(t, wholeFleet(t).with("name: prod", "name: "+long, "- class: worker\n", "- class: worker\n      naming: {template: 'pool-{{ .machineDeployment.topologyName }}'}\n"))
	seen := map[string]bool{}
	for _, object := range rendering.Objects {
		id := object.GetKind() + " " + object.GetName()
		if seen[id] || len(object.GetName()) > 63 {
			t.Errorf("%s is too long or there twice", id)
		}
		seen[id] = true
	}
	if !seen["MachineDeployment pool-md-1"] || !seen["MachineHealthCheck pool-md-1"] {
		t.Errorf("got %v", seen)
	}
}

func TestSettingsComeFromTheExtensionConfigUnlessTheClassHasThem(t *testing.T) {
	files := wholeFleet(t).with(settings, `settings: {values.apiServer: "{certSANs: [class.example.com]}"}`).and(extensionConfig(
		`{settings: {values.apiServer: "{certSANs: [fleet.example.com]}", values.users: "[{name: fleet-user}]", values.nodeSetup: "{preKubeadmCommands: [ls]}"}}`))
	rendering := mustRender(t, files)
	out := printed(t, rendering)
	if !strings.Contains(out, "class.example.com") || !strings.Contains(out, "fleet-user") || strings.Contains(out, "fleet.example.com") {
		t.Error(out)
	}
	if got := fmt.Sprint(rendering.Warnings); !strings.Contains(got, "values.nodeSetup is skipped") {
		t.Errorf("got warnings %s", got)
	}
}

func TestAnotherExtensionIsNamedAndItsVariablesAreAccepted(t *testing.T) {
	rendering := mustRender(t, wholeFleet(t).with(morePatches, otherExtensionPatch, moreVariables, variable("theirs", "{any: [thing]}")))
	want := []string{
		"ClusterClass default/shop: patch other belongs to another extension (generate-patches.other) and is not run; its variables are not validated",
		"ClusterClass default/shop: these variables are assumed to belong to another extension: theirs",
	}
	if diff := cmp.Diff(want, rendering.Warnings); diff != "" {
		t.Error(diff)
	}
	if out := printed(t, rendering); !strings.Contains(out, "- thing") || strings.Count(out, "time.example.com") != 5 {
		t.Error(out)
	}
}
