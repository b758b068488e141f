package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/cli/values"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/provider"
)

const companyPack = `
variables: [{name: team, schema: {type: string}, default: nobody}]
values:
- name: company
  set:
    node: {sysctls: {vm.max_map_count: "262144"}}
    nodeSetup: {preKubeadmCommands: [harden]}
    proxy: {http: "http://proxy.example.com"}
    workloadSecrets: [{secretName: company-pull}]
    elsewhere: a
  compute: {kubeconfig.metadata.labels.owner: "vars.team + '.' + builtin.cluster.name"}
- name: security
  enforce: true
  set: {users: [{name: ops}], kubelet: {podPidsLimit: 4096}}
- name: production
  clusterSelector: {matchLabels: {env: prod}}
  enforce: true
  set: {kubeconfig: {metadata: {labels: {audited: "true"}}}, kubelet: {maxPods: 110}}
`

func TestLayeredValuesUnderTheRealControllers(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)

	// The pack has a value for a variable of another pack, and is not ready until that exists.
	pack := fixture.CreatePack(t, ns.APIServer, ns.Name, companyPack)
	fixture.WaitPack(t, ns.APIServer, ns.Name, v1alpha1.ReadyCondition, v1alpha1.InvalidReason, `values company: there is no variable "elsewhere"`)
	fixture.CreatePack(t, ns.APIServer, ns.Name+"-other", "variables: [{name: elsewhere, schema: {type: string}}]")
	fixture.WaitPack(t, ns.APIServer, ns.Name, v1alpha1.ReadyCondition, v1alpha1.ValidReason, "")
	fixture.CreatePack(t, ns.APIServer, ns.Name+"-bad", "values: [{name: a, set: {kubelet: {maxpods: 1}}}]")
	fixture.WaitPack(t, ns.APIServer, ns.Name+"-bad", v1alpha1.ReadyCondition, v1alpha1.InvalidReason, `kubelet.maxpods: is not a field; did you mean "maxPods"?`)
	fixture.Must(t, wantError(ns.TryUpdate(pack, func() {
		pack.Spec.Values[1].Set["kubelet"] = apiextensionsv1.JSON{Raw: []byte(`{"podPidsLimit": 8192}`)}
	}), "cannot be changed"))

	ns.CreateClass(fixture.Class{
		Variables: "users,kubelet,proxy,node,kubeconfig,workloadSecrets",
		Settings:  map[string]string{"packs": ns.Name, "overrides": "Merge", "kubeconfigMetadataKeys": "mine"},
	})
	ns.Create(&corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "company-pull", Labels: map[string]string{"capivara.dev/deliver": "true"}}, StringData: map[string]string{"token": "a"},
	})
	cluster := ns.CreateCluster(fixture.Cluster{
		Variables: fixture.Variables{
			"team": "shop", "users": "[{name: ana}]", "kubelet": "{maxPods: 200}", "proxy": "{noProxy: [.shop.example.com]}", "kubeconfig": "{metadata: {labels: {mine: a}}}",
		},
		MachineDeployments: map[string]fixture.Variables{"gpu": {"node": "{taints: [{key: gpu, effect: NoSchedule}]}", "kubelet": "{registryBurst: 7}"}},
	})
	poolHas := func(fragments ...string) func() error {
		return func() error { return bootstrapHas(ns.BootstrapTemplate(cluster, "gpu").Spec.Template.Spec, fragments) }
	}
	fixture.Must(t, poolHas(`"name":"ana"`, `"name":"ops"`, "podPidsLimit", "maxPods\\\": 200", "registryBurst", "vm.max_map_count", `"key":"gpu"`, "harden", ".shop.example.com")())
	ns.Provision(cluster)
	w := watchKubeconfig(t, ns, cluster)
	fixture.Eventually(t, "the kubeconfig has the computed label", w.kubeconfigHas(metadataKeys{"mine": "a", "owner": "shop.test"}, nil))
	fixture.Eventually(t, "the pack's Secret has a payload", func() error {
		var payloads corev1.SecretList
		if err := ns.Client.List(t.Context(), &payloads, client.InNamespace(ns.Name), client.HasLabels{"capivara.dev/cluster"}); err != nil || len(payloads.Items) != 1 {
			return fmt.Errorf("there are %d payloads: %w", len(payloads.Items), err)
		}
		return nil
	})

	// Admission refuses an edit that contradicts an entry for all Clusters.
	fixture.Must(t, wantError(ns.TryUpdate(cluster, func() {
		cluster.Spec.Topology.Workers.MachineDeployments[0].Variables.Overrides = fixture.Variables{"kubelet": "{podPidsLimit: 8192}"}.List()
	}), "kubelet.podPidsLimit is enforced by entry security of VariablePack "+ns.Name))

	// In production the Cluster's maxPods is a contradiction, which plan foresees and only the hook can see.
	const contradiction = "kubelet.maxPods: is enforced by entry production"
	kubeconfig := plannerKubeconfig(t, ns)
	labelled, err := ns.Kubectl("", "label", "cluster", "test", "env=prod", "--dry-run=client", "-o", "yaml")
	fixture.Must(t, err)
	if result := runPlan(t, labelled, "--kubeconfig", kubeconfig, "-f", "-"); result.Summary.Verdicts[plan.Blocked] == 0 || !strings.Contains(fmt.Sprint(result.Clusters), contradiction) {
		t.Errorf("the plan is %+v", result)
	}
	before := ns.MachineSpecs()
	ns.Update(cluster, func() { cluster.Labels["env"] = "prod" })
	waitFailure(t, ns, cluster, clusterv1.ClusterTopologyReconciledCondition, contradiction)
	fixture.Eventually(t, "the kubeconfig has the enforced label", w.kubeconfigHas(metadataKeys{"mine": "a", "owner": "shop.test", "audited": "true"}, nil))
	fixture.Consistently(t, time.Second, "the refused Cluster keeps its machines", ns.Unchanged(before))
	ns.SetVariables(cluster, fixture.Variables{"kubelet": ""})
	fixture.Eventually(t, "the pool has the enforced value", poolHas("maxPods\\\": 110", "registryBurst"))

	var report values.Report
	fixture.Must(t, json.Unmarshal(runCapivara(t, "", "values", ns.Name+"/test", "--kubeconfig", kubeconfig, "-o", "json"), &report))
	pool := report.Clusters[0].Parts[2]
	kubelet := pool.Variables[slices.IndexFunc(pool.Variables, func(v values.Variable) bool { return v.Name == "kubelet" })]
	if f := kubelet.Fields[0]; pool.Name != "gpu" || f.Path != "kubelet.maxPods" || f.Origin.Entry != "production" || !f.Origin.Enforced {
		t.Errorf("capivara values gives %+v", pool)
	}
	if schema := runCapivara(t, "", "schema", ns.Name+"/"+fixture.ClassName, "--kubeconfig", kubeconfig); !strings.Contains(string(schema), `"team"`) {
		t.Error("the schema lacks the pack's variable")
	}
}

func bootstrapHas(spec bootstrapv1.KubeadmConfigSpec, fragments []string) error {
	text, err := json.Marshal(spec)
	for _, fragment := range fragments {
		if !strings.Contains(string(text), fragment) {
			return fmt.Errorf("%s is not in %s", fragment, text)
		}
	}
	return err
}

func TestTheGuideToABaseline(t *testing.T) {
	t.Parallel()
	followGuide(t, "docs/baseline.md", "examples/baseline/pack.yaml", "examples/baseline/class.yaml", "examples/baseline/cluster.yaml")
}

func TestTheGuideToRotation(t *testing.T) {
	t.Parallel()
	const page = "docs/rotation.md"
	wantQuotedFrom(t, codeBlocks(t, page, "yaml"), "examples/rotation/pack-v1.yaml")
	f := fixture.NewFleet(t)
	shellIn(t, f.Namespace).follow(t, codeBlocks(t, page, "sh|console")...)
	f.WantMachinesWith("", []*provider.Cluster{f.Provider.Cluster("prod")}, "prod", "prod", "prod", "prod")
}
