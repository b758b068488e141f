package pack_test

import (
	"encoding/json"
	"fmt"
	"testing"

	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

// callWithNames calls the hook with the names of the templates that Cluster API has made.
func callWithNames(t *testing.T, c hook.Cluster) error {
	t.Helper()
	request := c.Request()
	for _, item := range request.Items {
		raw := &item.Variables[len(item.Variables)-1].Value.Raw
		var builtins runtimehooksv1.Builtins
		if err := json.Unmarshal(*raw, &builtins); err != nil {
			t.Fatal(err)
		}
		machine := &runtimehooksv1.MachineInfrastructureRefBuiltins{Name: "test-md-x7k2p"}
		bootstrap := &runtimehooksv1.MachineBootstrapBuiltins{ConfigRef: &runtimehooksv1.MachineBootstrapConfigRefBuiltins{Name: "test-md-b4c9z"}}
		switch {
		case builtins.ControlPlane != nil:
			builtins.ControlPlane.MachineTemplate = &runtimehooksv1.ControlPlaneMachineTemplateBuiltins{}
			builtins.ControlPlane.MachineTemplate.InfrastructureRef.Name = "test-q8w5r"
		case builtins.MachineDeployment != nil:
			builtins.MachineDeployment.InfrastructureRef, builtins.MachineDeployment.Bootstrap = machine, bootstrap
		case builtins.MachinePool != nil:
			builtins.MachinePool.InfrastructureRef, builtins.MachinePool.Bootstrap = machine, bootstrap
		}
		*raw = []byte(hook.JSON(builtins))
	}
	_, err := hook.CallWith(c.Packs, request)
	return err
}

func TestATemplateCannotDependOnItsOwnName(t *testing.T) {
	const (
		kubeadmTargets = targets + `- {name: bootstrap, apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate}
- {name: kubeadm, apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate}
`
		machine      = "builtin.machineDeployment.infrastructureRef.name"
		bootstrap    = "builtin.machineDeployment.bootstrap.configRef.name"
		controlPlane = "builtin.controlPlane.machineTemplate.infrastructureRef.name"
		own          = "and changes the template with that name"
		workers      = `{machineDeploymentClass: {names: ["*"]}}`
	)
	entry := func(name, target, value string) string {
		return fmt.Sprintf("\n- {name: %s, schema: {type: string}, default: a, sets: [%s.extra], value: %q}", name, target, value)
	}
	variable := func(target, value string) string { return "variables:" + entry("v", target, value) }
	patch := func(text string) string { return patchOf(workers, "true", addTemplate(text)) }
	for _, tc := range []struct{ spec, ofPack, ofCluster string }{
		{variable("workers", machine), "variable v: reads " + machine + ", " + own, own},
		{variable("gpu", "builtin['machineDeployment'].?infrastructureRef.name.orValue('')"), own, own},
		{variable("machines", controlPlane), own, own},
		{variable("bootstrap", bootstrap), own, own},
		{patch("{{ ." + machine + " }}"), "patch p: reads " + machine, own},
		{patchOf(workers, "true", "{op: add, path: /spec/template/spec/a, valueFrom: {variable: "+machine+"}}"), own, own},

		{variable("workers", "builtin"), "", "[MachineDeployment md-0] the variable v of VariablePack acme reads " + machine + ", " + own},
		{variable("controlPlane", "builtin.controlPlane.machineTemplate"), "", "[control plane] the variable v of VariablePack acme reads " + controlPlane},
		{variable("workers", "[builtin.machineDeployment].map(m, m.infrastructureRef.name.endsWith('p'))"), "", own},
		{patch("{{ toJson . | sha256sum }}"), "", "the patch p of VariablePack acme reads " + machine},
		{patch(`{{ index .builtin "machineDeployment" "infrastructureRef" "name" }}`), "", own},
		{patch("{{ with .builtin.machineDeployment }}{{ $ref := .infrastructureRef }}{{ $ref.name }}{{ end }}"), "", own},
		{variable("workers", "vars.w") + "\n- {name: w, schema: {type: string}}\nvalues: [{name: e, compute: {w: " + machine + "}}]", "", "entry e of VariablePack acme reads " + machine},
		{`values: [{name: e, compute: {node.labels.a: "has(builtin.machineDeployment) ? ` + bootstrap + ` : 'a'"}}]`, "", "entry e of VariablePack acme reads " + bootstrap},
		{variable("workers", bootstrap) + entry("w", "bootstrap", machine), "", "and changes a template whose name that one depends on"},

		{variable("bootstrap", "has(builtin.machineDeployment) ? "+machine+" : ''"), "", ""},
		{variable("workers", "has(builtin.machineDeployment) ? "+bootstrap+" : builtin.machinePool.infrastructureRef.name"), "", ""},
		{variable("kubeadm", controlPlane), "", ""},
		{variable("machines", "has(builtin.controlPlane) ? 'a' : 'b'"), "", ""},
		{patch("{{ with .builtin.machineDeployment }}{{ .version }}{{ end }}"), "", ""},
		{patch(`{{ $b := .builtin }}{{ if hasKey $b "machineDeployment" }}{{ index $b "cluster" "name" }}{{ end }}`), "", ""},
	} {
		t.Run(tc.spec, func(t *testing.T) {
			installed := &hook.Installed{Partial: true}
			installed.AddPack("acme", kubeadmTargets+tc.spec)
			c := hook.Cluster{Packs: variables.NewPacks(installed), Settings: settings{"packs": "acme", "variables": "node"}, Machine: hook.Template{Spec: "{}"}}
			if tc.ofCluster == "" {
				c.Pools = []hook.Template{{Name: hook.Worker}, {Name: "pool", MachinePool: true}}
			}
			_, err := discover(t, c)
			expectError(t, err, tc.ofPack)
			expectError(t, callWithNames(t, c), tc.ofCluster)
		})
	}
}
