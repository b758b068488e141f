package pack_test

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/cluster-api/core/webhooks/admission"
	"sigs.k8s.io/cluster-api/feature"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/handlers"
	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

func TestMain(m *testing.M) {
	// Cluster API's webhook refuses every class without this gate.
	if err := feature.MutableGates.Set("ClusterTopology=true"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type settings = map[string]string

// The UIDs of the machine templates in a request.
const (
	controlPlaneMachine = hook.ControlPlane + "-machine"
	workerMachine       = hook.Worker + "-machine"
)

const targets = `
targets:
- {name: cluster, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoClusterTemplate}
- {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate}
- {name: controlPlane, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, role: ControlPlane}
- {name: workers, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, role: Workers}
- {name: gpu, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, classes: ["gpu-*"]}
`

var demoCRDs = sync.OnceValue(func() []*apiextensionsv1.CustomResourceDefinition { return hook.ReadCRDs("testdata/*.yaml") })

// demoProvider has the CRDs in testdata.
func demoProvider() *hook.Installed {
	installed := &hook.Installed{}
	for _, crd := range demoCRDs() {
		installed.AddCRD(crd.DeepCopy())
	}
	return installed
}

// withPack returns a Cluster whose class uses one pack. The pack has the targets above, and these variables.
func withPack(entries string, more settings) hook.Cluster {
	return withSpec(targets+"variables: "+entries, more)
}

func withSpec(spec string, more settings) hook.Cluster {
	installed := demoProvider()
	installed.AddPack("acme", spec)
	given := settings{"packs": "acme", "variables": "none"}
	maps.Copy(given, more)
	return hook.Cluster{Packs: variables.NewPacks(installed), Settings: given, Machine: hook.Template{Spec: "{}"}}
}

// discover calls DiscoverVariables, and has Cluster API's own webhook check the schemas.
func discover(t testing.TB, c hook.Cluster) ([]clusterv1.ClusterClassVariable, error) {
	t.Helper()
	var response runtimehooksv1.DiscoverVariablesResponse
	handlers.Hooks{Packs: c.Packs}.DiscoverVariables(t.Context(), &runtimehooksv1.DiscoverVariablesRequest{CommonRequest: runtimehooksv1.CommonRequest{Settings: c.Settings}}, &response)
	if response.Status != runtimehooksv1.ResponseStatusSuccess {
		return nil, errors.New(response.Message)
	}
	reference := clusterv1.ClusterClassTemplateReference{APIVersion: "example.com/v1", Kind: "SomeTemplate", Name: "some"}
	class := &clusterv1.ClusterClass{}
	class.Spec.Infrastructure.TemplateRef = reference
	class.Spec.ControlPlane.TemplateRef = reference
	class.Spec.Variables = slices.Clone(response.Variables)
	for i, v := range response.Variables {
		if _, isAccepted := acceptedSchemas.Load(schemaKey(v)); isAccepted {
			class.Spec.Variables[i].Schema.OpenAPIV3Schema = clusterv1.JSONSchemaProps{Type: "string"}
		}
	}
	if _, err := (&admission.ClusterClass{}).ValidateCreate(t.Context(), class); err != nil {
		t.Fatalf("Cluster API refuses the schemas: %s", strings.ReplaceAll(err.Error(), ", spec.variables", "\nspec.variables"))
	}
	for _, v := range response.Variables {
		acceptedSchemas.Store(schemaKey(v), true)
	}
	return response.Variables, nil
}

// acceptedSchemas keeps the webhook from compiling the same rules for each test. It checks each schema on its own.
var acceptedSchemas sync.Map

// schemaKey is a variable's schema without the digest of its class's settings.
func schemaKey(v clusterv1.ClusterClassVariable) string {
	digest := v.Schema.OpenAPIV3Schema.XMetadata.Annotations["capivara.dev/settings-digest"]
	return strings.ReplaceAll(hook.JSON(v.Schema), digest, "")
}

func mustDiscover(t testing.TB, c hook.Cluster) []clusterv1.ClusterClassVariable {
	t.Helper()
	discovered, err := discover(t, c)
	if err != nil {
		t.Fatal(err)
	}
	return discovered
}

// admit has Cluster API's own code default and validate a Cluster's values, and returns them.
func admit(t *testing.T, discovered []clusterv1.ClusterClassVariable, values hook.Values) (hook.Values, error) {
	t.Helper()
	return admitUpdate(t, discovered, nil, values)
}

func clusterWith(values hook.Values) *clusterv1.Cluster {
	cluster := &clusterv1.Cluster{}
	for _, v := range (hook.Cluster{Values: values}).Request().Variables {
		if v.Name != runtimehooksv1.BuiltinsName {
			cluster.Spec.Topology.Variables = append(cluster.Spec.Topology.Variables, clusterv1.ClusterVariable{Name: v.Name, Value: v.Value})
		}
	}
	return cluster
}

// admitUpdate is like admit, for a Cluster that had other values before.
func admitUpdate(t *testing.T, discovered []clusterv1.ClusterClassVariable, old, values hook.Values) (hook.Values, error) {
	t.Helper()
	class, cluster := &clusterv1.ClusterClass{}, clusterWith(values)
	for _, d := range discovered {
		class.Status.Variables = append(class.Status.Variables, clusterv1.ClusterClassStatusVariable{
			Name: d.Name, Definitions: []clusterv1.ClusterClassStatusVariableDefinition{{From: "capivara", Required: d.Required, Schema: d.Schema}},
		})
	}
	if errs := (&admission.Cluster{}).DefaultAndValidateVariables(t.Context(), cluster, clusterWith(old), class); len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	admitted := hook.Values{}
	for _, v := range cluster.Spec.Topology.Variables {
		admitted[v.Name] = string(v.Value.Raw)
	}
	return admitted, nil
}

// expectSpecs compares templates' specs with YAML, by their UIDs.
func expectSpecs(t *testing.T, patched hook.Patched, want map[string]string) {
	t.Helper()
	for uid, spec := range want {
		var got, wanted any
		if err := errors.Join(yaml.Unmarshal([]byte(patched.Spec(uid)), &got), yaml.Unmarshal([]byte(spec), &wanted)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(wanted, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", uid, diff)
		}
	}
}

// expectError wants no error if fragment is empty.
func expectError(t *testing.T, err error, fragment string) {
	t.Helper()
	if (err == nil) != (fragment == "") || err != nil && !strings.Contains(err.Error(), fragment) {
		t.Errorf("got the error %v\nwant %q", err, fragment)
	}
}
