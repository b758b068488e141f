//go:build corpus

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

const (
	providerCRD  = "openstackmachinetemplates.real.cluster.x-k8s.io"
	providerPack = `
targets:
- {name: machines, apiVersion: real.cluster.x-k8s.io/v1beta2, kind: OpenStackMachineTemplate}
- {name: bootstrap, apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate}
variables:
- {name: flavor, sets: [machines.flavor.filter.name], required: true}
- {name: disk, sets: [machines.rootVolume.sizeGiB]}
- {name: diskZone, sets: [machines.rootVolume.availabilityZone]}
- {name: commands, sets: [bootstrap.postKubeadmCommands], append: true}
`
)

// providerClass is a class whose variables all come from a pack for a provider's real CRD. Its pack and its
// ExtensionConfig have the name of the namespace.
type providerClass struct {
	ns      *fixture.Namespace
	files   string
	cluster *clusterv1.Cluster
}

// TestPackForARealProvider has steps that each begin where the last one ended.
func TestPackForARealProvider(t *testing.T) {
	t.Parallel()
	crd := testhook.ReadCRDs(filepath.Join(testprogram.CRDs(t, "openstack"), "*_openstackmachinetemplates.yaml"))[0]
	crd.Name, crd.Spec.Group, crd.Labels = providerCRD, "real.cluster.x-k8s.io", map[string]string{"cluster.x-k8s.io/v1beta2": "v1beta2"}
	ns := fixture.NewNamespace(t)

	fixture.CreatePack(t, ns.APIServer, ns.Name, providerPack)
	fixture.WaitPack(t, ns.APIServer, ns.Name, v1alpha1.ReadyCondition, v1alpha1.InvalidReason, "no CRD of the kind OpenStackMachineTemplate")
	fixture.Must(t, ns.InstallCRDs(t.Context(), crd))
	fixture.WaitPack(t, ns.APIServer, ns.Name, v1alpha1.ReadyCondition, v1alpha1.ValidReason, "")

	files, err := os.ReadFile("testdata/pack-class.yaml")
	fixture.Must(t, err)
	p := &providerClass{ns: ns, files: strings.ReplaceAll(string(files), "NAME", ns.Name)}
	ns.NewExtensionConfig(nil)
	ns.ApplyYAML(p.files)
	ns.WaitClassReady(fixture.ClassName)

	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"admission refuses what the provider would", p.refuseValues},
		{"values and overrides reach the templates", p.applyValues},
		{"the CLI reads the pack and the CRD", p.runCLI},
		{"the provider is upgraded", p.upgradeProvider},
		{"an upgrade refuses a value that is in use", p.narrowLimit},
		{"an upgrade removes a field of the pack", p.removeField},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

func (p *providerClass) tryCreate(t *testing.T, c fixture.Cluster) error {
	cluster := c.Object()
	cluster.Namespace, cluster.Name = p.ns.Name, "dry-run"
	return p.ns.Client.Create(t.Context(), cluster, client.DryRunAll)
}

func (p *providerClass) refuseValues(t *testing.T) {
	// The webhook's cache may not have the class's status yet.
	fixture.Eventually(t, "a Cluster needs the required variable", func() error {
		return wantError(p.tryCreate(t, fixture.Cluster{}), `required variable "flavor"`)
	})
	for _, test := range []struct{ variable, value, rootVolume, want string }{
		{"disk", "0", "{sizeGiB: %s}", "greater than or equal to 1"},
		{"disk", "large", "{sizeGiB: %s}", "must be of type integer"},
		{"diskZone", "{from: Elsewhere}", "{sizeGiB: 1, availabilityZone: %s}", "Unsupported value"},
		{"diskZone", "{name: two words}", "{sizeGiB: 1, availabilityZone: %s}", "should match"},
		{"diskZone", "{from: Name}", "{sizeGiB: 1, availabilityZone: %s}", "name is required when from is 'Name' or default"},
	} {
		template := "apiVersion: real.cluster.x-k8s.io/v1beta2\nkind: OpenStackMachineTemplate\nmetadata: {name: direct}\n" +
			"spec: {template: {spec: {flavor: {id: a}, image: {filter: {name: a}}, rootVolume: " + fmt.Sprintf(test.rootVolume, test.value) + "}}}"
		_, err := p.ns.For(t).Kubectl(template, "create", "--dry-run=server", "-f", "-")
		value := fixture.Variables{test.variable: test.value}
		for where, err := range map[string]error{
			"the provider's template": err,
			"the Cluster":             p.tryCreate(t, fixture.Cluster{Variables: fixture.Variables{"flavor": "small", test.variable: test.value}}),
			"the control plane":       p.tryCreate(t, fixture.Cluster{Variables: fixture.Variables{"flavor": "small"}, ControlPlaneOverrides: value}),
			"a pool":                  p.tryCreate(t, fixture.Cluster{Variables: fixture.Variables{"flavor": "small"}, MachineDeployments: map[string]fixture.Variables{"md-0": value}}),
		} {
			if err := wantError(err, test.want); err != nil {
				t.Errorf("%s: %s in %s: %v", test.variable, test.value, where, err)
			}
		}
	}
}

func (p *providerClass) applyValues(t *testing.T) {
	ns := p.ns.For(t)
	p.cluster = ns.CreateCluster(fixture.Cluster{
		Variables:             fixture.Variables{"flavor": "small", "disk": "20", "commands": "[echo cluster]"},
		ControlPlaneOverrides: fixture.Variables{"flavor": "large"},
		MachineDeployments:    map[string]fixture.Variables{"md-0": nil, "md-1": {"flavor": "gpu", "disk": "90", "diskZone": "{name: east}"}},
		MachinePools:          map[string]fixture.Variables{"mp-0": {"commands": "[echo pool]"}},
	})
	const image = "image: {filter: {name: ubuntu}}, "
	for want, ref := range map[string]clusterv1.ContractVersionedObjectReference{
		"{" + image + "flavor: {filter: {name: large}}, rootVolume: {sizeGiB: 20, type: ssd}}": ns.KubeadmControlPlane(p.cluster).Spec.MachineTemplate.Spec.InfrastructureRef,
		"{" + image + "flavor: {filter: {name: small}}, rootVolume: {sizeGiB: 20, type: ssd}}": ns.MachineDeployment(p.cluster, "md-0").Spec.Template.Spec.InfrastructureRef,
		// The CRD's default for from is applied to the template, and not to the Cluster.
		"{" + image + "flavor: {filter: {name: gpu}}, rootVolume: {sizeGiB: 90, type: ssd, availabilityZone: {from: Name, name: east}}}": ns.MachineDeployment(p.cluster, "md-1").Spec.Template.Spec.InfrastructureRef,
	} {
		template := &unstructured.Unstructured{}
		template.SetGroupVersionKind(ref.GroupKind().WithVersion("v1beta2"))
		ns.Get(ref.Name, template)
		spec, _, _ := unstructured.NestedMap(template.Object, "spec", "template", "spec")
		var wantSpec map[string]any
		fixture.Must(t, utilyaml.Unmarshal([]byte(want), &wantSpec))
		if diff := cmp.Diff(wantSpec, spec); diff != "" {
			t.Errorf("%s (-want +got):\n%s", ref.Name, diff)
		}
	}
	got := [][]string{ns.BootstrapTemplate(p.cluster, "md-0").Spec.Template.Spec.PostKubeadmCommands, ns.MachinePoolBootstrap(p.cluster, "mp-0").Spec.PostKubeadmCommands}
	if diff := cmp.Diff([][]string{{"echo class", "echo cluster"}, {"echo class", "echo pool"}}, got); diff != "" {
		t.Errorf("the commands of md-0 and mp-0 (-want +got):\n%s", diff)
	}

	fixture.WaitPack(t, ns.APIServer, ns.Name, v1alpha1.InUseCondition, v1alpha1.UsedReason, "Used by ClusterClass "+ns.Name+"/small")
	table, err := ns.Kubectl("", "get", "variablepack", ns.Name)
	fixture.Must(t, err)
	if want := "NAME READY VARIABLES CLASSES AGE " + ns.Name + " True 4 1 "; !strings.HasPrefix(strings.Join(strings.Fields(table), " "), want) {
		t.Errorf("want %q, got\n%s", want, table)
	}
}

func (p *providerClass) runCLI(t *testing.T) {
	ns := p.ns.For(t)
	kubeconfig, extension := "--kubeconfig="+plannerKubeconfig(t, ns), "--extension-config="+ns.Name
	// The guide says to add the groups of other providers.
	for _, args := range []string{
		"create role real --verb=get,list --resource=openstackmachinetemplates.real.cluster.x-k8s.io",
		"create rolebinding real --role=real --serviceaccount=" + ns.Name + ":planner",
	} {
		_, err := ns.Kubectl("", strings.Fields(args)...)
		fixture.Must(t, err)
	}
	explained := string(runCapivara(t, "", "variables", kubeconfig, extension, "--class", fixture.ClassName, "-o", "yaml", "diskZone"))
	if !strings.Contains(explained, "name is required when from is") {
		t.Errorf("the schema lacks the provider's rule:\n%s", explained)
	}
	result := runPlan(t, "", kubeconfig, extension)
	wantVerdicts(t, verdictsByTarget{}, result)
	if strings.Contains(fmt.Sprint(result), "unchecked") {
		t.Errorf("the plan did not read the CRD: %+v", result)
	}

	// The pack's next version is installed, and the plan shows what moving the class to it would roll.
	fixture.CreatePack(t, ns.APIServer, ns.Name+"-v2", edited(t, providerPack, "[machines.rootVolume.sizeGiB]", `[machines.rootVolume.sizeGiB], value: "self < 50 ? self : 50"`))
	next := editedDocuments(p.files, edited(t, p.files, "{packs: "+ns.Name, "{packs: "+ns.Name+"-v2"))
	wantVerdicts(t, verdictsByTarget{"md-1": plan.Rollout}, runPlan(t, next, kubeconfig, extension, "-f", "-"))
}

// patchCRD applies the operations of a JSON patch, in which ROOT_VOLUME is the path of that field's properties.
func (p *providerClass) patchCRD(t *testing.T, operations string) {
	t.Helper()
	const rootVolume = "/spec/versions/1/schema/openAPIV3Schema/properties/spec/properties/template/properties/spec/properties/rootVolume/properties"
	_, err := p.ns.For(t).Kubectl("", "patch", "crd", providerCRD, "--type=json", "-p", "["+strings.ReplaceAll(operations, "ROOT_VOLUME", rootVolume)+"]")
	fixture.Must(t, err)
}

func (p *providerClass) upgradeProvider(t *testing.T) {
	ns := p.ns.For(t)
	before := ns.MachineSpecs()
	large := fixture.Cluster{Variables: fixture.Variables{"flavor": "small", "disk": "200"}}
	fixture.Must(t, p.tryCreate(t, large))

	p.patchCRD(t, `{"op": "add", "path": "ROOT_VOLUME/sizeGiB/maximum", "value": 100},
		{"op": "add", "path": "ROOT_VOLUME/availabilityZone/properties/rack", "value": {"type": "string"}}`)
	fixture.Eventually(t, "the new limit holds", func() error { return wantError(p.tryCreate(t, large), "less than or equal to 100") })
	fixture.Must(t, p.tryCreate(t, fixture.Cluster{Variables: fixture.Variables{"flavor": "small", "diskZone": "{name: east, rack: a}"}}))

	config := waitUntilDiscoveryRests(t, ns, ns.Name)
	// A new generation proves that the Cluster was reconciled after the upgrade.
	ns.SetVariables(p.cluster, fixture.Variables{"commands": "[echo cluster, echo class]"})
	ns.WaitReconciled(p.cluster.Name)
	fixture.Consistently(t, time.Second, "nothing is written any more", func() error {
		if now := waitUntilDiscoveryRests(t, ns, ns.Name); now.ResourceVersion != config.ResourceVersion {
			return fmt.Errorf("the ExtensionConfig changed:\n%s", cmp.Diff(config, now))
		}
		return ns.Unchanged(before)()
	})
}

func (p *providerClass) narrowLimit(t *testing.T) {
	ns := p.ns.For(t)
	before := ns.MachineSpecs()
	p.patchCRD(t, `{"op": "replace", "path": "ROOT_VOLUME/sizeGiB/maximum", "value": 80}`)
	waitFailure(t, ns, p.cluster, clusterv1.ClusterTopologyReconciledCondition, "less than or equal to 80")
	fixture.Must(t, ns.Unchanged(before)())

	ns.Update(p.cluster, func() {
		p.cluster.Spec.Topology.Workers.MachineDeployments[1].Variables.Overrides = fixture.Variables{"flavor": "gpu", "disk": "80"}.List()
	})
	ns.WaitReconciled(p.cluster.Name)
}

func (p *providerClass) removeField(t *testing.T) {
	ns := p.ns.For(t)
	before, class := ns.MachineSpecs(), ns.WaitClassReady(fixture.ClassName)
	const missing = `has no field "availabilityZone"`
	p.patchCRD(t, `{"op": "remove", "path": "ROOT_VOLUME/availabilityZone"}`)
	// A pack falls back on the object's CRD, and until now that is a stand-in which accepts every field.
	_, err := ns.Kubectl("", "patch", "crd", "openstackmachines.real.cluster.x-k8s.io", "--type=json", "-p", `[{"op": "add",
		"path": "/spec/versions/1/schema/openAPIV3Schema/properties",
		"value": {"spec": {"type": "object", "properties": {"rootVolume": {"type": "object", "properties": {"sizeGiB": {"type": "integer"}}}}}}}]`)
	fixture.Must(t, err)
	fixture.WaitPack(t, ns.APIServer, ns.Name, v1alpha1.ReadyCondition, v1alpha1.InvalidReason, missing)
	waitFailure(t, ns, class, clusterv1.ClusterClassVariablesReadyCondition, missing)
	waitFailure(t, ns, p.cluster, clusterv1.ClusterTopologyReconciledCondition, "VariablesReady")

	next := ns.Name + "-v3"
	fixture.CreatePack(t, ns.APIServer, next, edited(t, providerPack, "- {name: diskZone, sets: [machines.rootVolume.availabilityZone]}\n", ""))
	ns.Update(class, func() { class.Spec.Patches[0].External.Settings["packs"] = next })
	ns.WaitReconciled(p.cluster.Name)
	fixture.Must(t, ns.Unchanged(before)())
	fixture.WaitPack(t, ns.APIServer, ns.Name, v1alpha1.InUseCondition, v1alpha1.NotUsedReason, "")
}
