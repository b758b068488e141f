package e2e

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/testhook"
)

// applyAsAnotherManager applies a part of the Cluster's topology, as a tool beside the pipeline would.
func applyAsAnotherManager(t *testing.T, ns *fixture.Namespace, topology string) {
	t.Helper()
	_, err := ns.Kubectl("---\n{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: prod}, spec: {topology: "+topology+"}}",
		"apply", "--server-side", "--field-manager=other", "-f", "-")
	fixture.Must(t, err)
}

func TestPlanKeepsWhatAnotherManagerOwns(t *testing.T) {
	t.Parallel()
	const ntp = "    - name: ntp\n      value: {servers: [time.example.com]}\n"
	ns := fixture.NewNamespace(t)
	s, _ := provisionShop(t, ns, leanShopFiles(t))
	applyAsAnotherManager(t, ns, `{classRef: {name: shop},
		variables: [{name: ntp, value: {servers: [time.example.com]}}, {name: kubeconfig, value: {metadata: {labels: {a: b}}}}],
		workers: {machineDeployments: [
			{name: md-0, failureDomain: b},
			{name: md-1, variables: {overrides: [{name: users, value: [{name: ops}]}]}}]}}`)
	s.waitUntilDone(t, ns, verdictsByTarget{"Kubeconfig": plan.InPlace, "md-0": plan.Rollout, "md-1": plan.Rollout})

	for _, change := range []plannedChange{
		{name: "what the file never had", edit: []string{"replicas: 5", "replicas: 6"}, want: verdictsByTarget{"mp-0": plan.InPlace}},
		{
			name: "a variable that both had", edit: []string{ntp, ""}, want: verdictsByTarget{},
			fromFiles: verdictsByTarget{"ControlPlane": plan.Rollout, "md-0": plan.Rollout, "md-1": plan.Rollout, "mp-0": plan.Unknown},
		},
		{
			name: "the same variable's other field", edit: shopVariable("kubeconfig", "{fromCluster: {annotations: [absent]}}"),
			want: verdictsByTarget{},
		},
	} {
		if !t.Run(change.name, func(t *testing.T) { s.planAndApply(t, ns.For(t), change) }) {
			return
		}
	}
}

func TestPlanOfAClientSideApplyReplacesAnotherManagersVariables(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	class, manifest := splitShop(leanShopFiles(t))
	ns.ApplyYAML(class)
	ns.WaitClassReady("shop")
	apply := func() {
		_, err := ns.Kubectl(manifest, "apply", "-f", "-")
		fixture.Must(t, err)
	}
	apply()
	// A patch, because kubectl apply --server-side would take over all that client-side apply owns.
	_, err := ns.Kubectl("", "patch", "cluster", "prod", "--field-manager=other", "--type=json",
		"-p", `[{"op": "add", "path": "/spec/topology/variables/-", "value": {"name": "users", "value": [{"name": "ops"}]}}]`)
	fixture.Must(t, err)
	cluster := ns.WaitReconciled("prod")
	before := ns.BootstrapTemplate(cluster, "md-0")

	want := verdictsByTarget{"Cluster": plan.InPlace, "ControlPlane": plan.Rollout, "md-0": plan.Rollout, "md-1": plan.Rollout, "mp-0": plan.Unknown}
	result := planLive(t, ns, plannerKubeconfig(t, ns), manifest)
	if wantVerdicts(t, want, result); !strings.Contains(fmt.Sprint(result.Warnings), "was not applied server-side") {
		t.Errorf("the warnings are %q", result.Warnings)
	}
	apply()
	if after := ns.BootstrapTemplate(ns.WaitReconciled("prod"), "md-0"); after.Name == before.Name || len(after.Spec.Template.Spec.Users) > 0 {
		t.Errorf("the template is %+v", after)
	}
}

// A client-side tool owns only what it has changed, so it looks like another manager in objects that it did not create.
func TestPlanRemovesWhatAClientSideToolAddedToObjectsThatItDidNotCreate(t *testing.T) {
	t.Parallel()
	const (
		command    = "      postKubeadmCommands: [echo done]\n"
		apiServer  = "    - {name: apiServer, value: {certSANs: [api.example.com]}}\n"
		addCommand = `{"spec": {"template": {"spec": {"postKubeadmCommands": ["echo done"]}}}}`
	)
	ns, files := fixture.NewNamespace(t), leanShopFiles(t)
	s, _ := provisionShop(t, ns, files)
	kubectl := func(stdin string, args ...string) {
		_, err := ns.Kubectl(stdin, args...)
		fixture.Must(t, err)
	}
	rolled := verdictsByTarget{"md-0": plan.Rollout, "md-1": plan.Rollout}

	more := edited(t, files, "[echo worker]\n", "[echo worker]\n"+command, shopVariables, apiServer)
	kubectl(editedDocuments(files, more), "apply", "-f", "-")
	s.waitUntilDone(t, ns, verdictsByTarget{"ControlPlane": plan.Rollout, "md-0": plan.Rollout, "md-1": plan.Rollout})
	want := verdictsByTarget{"ControlPlane": plan.InPlace, "md-0": plan.Rollout, "md-1": plan.Rollout}
	result := planLive(t, ns, s.kubeconfig, files)
	kubectl(editedDocuments(more, files), "apply", "-f", "-")
	s.waitUntilDone(t, ns, want)
	want["Cluster"] = plan.InPlace
	wantVerdicts(t, want, result)

	// Helm leaves no annotation, and sends merge patches.
	template, _ := splitShop(editedDocuments(more, files))
	kubectl(template, "delete", "-f", "-")
	kubectl(template, "create", "-f", "-")
	kubectl("", "patch", "kubeadmconfigtemplate", "shop-worker", "--field-manager=helm", "--type=merge", "-p", addCommand)
	s.waitUntilDone(t, ns, rolled)
	wantVerdicts(t, rolled, planLive(t, ns, s.kubeconfig, template))
}

func TestPlanKeepsWhatAnotherManagerOwnsInAClassATemplateAndAnExtensionConfig(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	config := ns.NewExtensionConfig(nil)
	extension := "---\n" + testhook.JSON(map[string]any{
		"apiVersion": "runtime.cluster.x-k8s.io/v1beta2", "kind": "ExtensionConfig", "metadata": map[string]string{"name": config.Name}, "spec": config.Spec,
	}) + "\n"
	ns.ApplyYAML(extension)
	s, _ := provisionShop(t, ns, edited(t, leanShopFiles(t), ".capivara\n", "."+config.Name+"\n"))
	_, err := ns.Kubectl(`---
{apiVersion: runtime.cluster.x-k8s.io/v1beta2, kind: ExtensionConfig, metadata: {name: `+config.Name+`},
 spec: {settings: {values.certificateRenewal: "{daysBeforeExpiry: 30}"}}}
---
{apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, metadata: {name: shop-worker},
 spec: {template: {spec: {postKubeadmCommands: [echo done]}}}}
---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {name: shop}, spec: {
 workers: {machineDeployments: [{class: worker, minReadySeconds: 5}, {class: spare,
  bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: shop-worker}},
  infrastructure: {templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, name: shop-worker}}}]}}}
`, "apply", "--server-side", "--field-manager=other", "-f", "-")
	fixture.Must(t, err)
	s.waitUntilDone(t, ns, verdictsByTarget{"ControlPlane": plan.InPlace, "md-0": plan.Rollout, "md-1": plan.Rollout})

	// Only this edit of the class may have an effect.
	files := edited(t, s.files, "Seconds: 900", "Seconds: 600") + extension
	want := verdictsByTarget{"md-0": plan.InPlace, "md-1": plan.InPlace}
	result := planLive(t, ns, s.kubeconfig, files)
	wantVerdicts(t, want, result)
	for _, kept := range []string{"owns: spec.settings", "owns: spec.template.spec.postKubeadmCommands", `[class="worker"].minReadySeconds`, `[class="spare"]`} {
		if !strings.Contains(fmt.Sprint(result.Warnings), kept) {
			t.Errorf("no warning names %s: %q", kept, result.Warnings)
		}
	}
	ns.ApplyYAML(files)
	s.waitUntilDone(t, ns, want)
}

var patchCommand = regexp.MustCompile(`(?m)^kubectl (patch .*) -p '(.*)'$`)

// printedPatch returns the arguments of the command that a plan gives to free its blocked Cluster.
func printedPatch(t *testing.T, result *plan.Plan) []string {
	t.Helper()
	target := result.Clusters[0].Targets[0]
	match := patchCommand.FindStringSubmatch(strings.Join(target.Reasons, "\n"))
	if target.Verdict != plan.Blocked || match == nil {
		t.Fatalf("got %+v", result)
	}
	return append(strings.Fields(match[1]), "-p", match[2])
}

func TestThePrintedPatchFreesAClusterFromItsOldDefaults(t *testing.T) {
	t.Parallel()
	const (
		classVariables = "  variables:\n  - name: size"
		legacy         = "  - {name: legacy, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}\n"
		zone           = "  - {name: zone, required: false, schema: {openAPIV3Schema: {type: string}}}\n"
		disk           = "  - {name: disk, required: false, schema: {openAPIV3Schema: {type: object, properties: {" +
			"label: {type: string}, kind: {type: string, default: ssd}, cached: {type: boolean, default: true}}}}}\n"
		setZone      = "    - {name: zone, value: north}\n"
		setDisk      = "    - {name: disk, value: {label: data}}\n"
		overrideDisk = "name: md-1, replicas: 4, variables: {overrides: [{name: disk, value: {label: logs}}]}"
	)
	files := edited(t, leanShopFiles(t), classVariables, "  variables:\n"+legacy+zone+disk+"  - name: size",
		shopVariables, setZone+setDisk, "name: md-1, replicas: 4", overrideDisk,
		"    - name: controlPlaneImages\n      value: {coreDNS: {tag: v1.12.1}}\n", "")
	_, onlyCluster := splitShop(files)
	variables := regexp.MustCompile(`(?s)    variables:\n.*`).FindString(onlyCluster)

	for name, test := range map[string]struct {
		both, edit []string
		// clusterFirst applies the Cluster while the class still accepts it, so that it stops later.
		clusterFirst bool
		class, kept  string
	}{
		"dropped variable":        {edit: []string{legacy, ""}},
		"already stopped":         {edit: []string{legacy, "", setZone, ""}, clusterFirst: true},
		"with one that was given": {edit: []string{legacy, "", zone, "", setZone, ""}},
		"default now refused":     {edit: []string{"{type: string, default: a}", "{type: string, enum: [b], default: b}"}, kept: `"legacy","value":"b"`},
		"dropped field":           {edit: []string{", cached: {type: boolean, default: true}", "", "default: ssd", "default: hdd"}, kept: `{"kind":"ssd","label":"logs"}`},
		"another class":           {edit: []string{legacy, "", "name: shop\nspec:\n  infra", "name: store\nspec:\n  infra", "{name: shop}", "{name: store}"}, class: "store"},
		"last variable":           {both: []string{variables, "", ", default: small", "", "valueFrom: {variable: size}", "value: small"}, edit: []string{legacy, ""}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ns, before := fixture.NewNamespace(t), edited(t, files, test.both...)
			startShop(ns, before)
			kubeconfig, after := plannerKubeconfig(t, ns), edited(t, before, append(test.edit, "replicas: 2", "replicas: 3")...)
			class, cluster := splitShop(after)
			patch := printedPatch(t, planLive(t, ns, kubeconfig, after))
			if fromFiles := printedPatch(t, planFiles(t, ns, before, after)); fmt.Sprint(fromFiles) != fmt.Sprint(patch) {
				t.Errorf("the live plan gives %q, and the one from files %q", patch, fromFiles)
			}

			if test.clusterFirst {
				ns.ApplyYAML(cluster)
			}
			ns.ApplyYAML(class)
			ns.WaitClassReady(cmp.Or(test.class, "shop"))
			if test.clusterFirst {
				waitNotReconciled(t, ns, "variable is not defined")
				patch = printedPatch(t, planLive(t, ns, kubeconfig, ""))
			} else {
				// The webhook reads the class from a cache, so the first attempts are dry runs.
				fixture.Eventually(t, "the Cluster is refused", func() error {
					_, err := ns.Kubectl(cluster, "apply", "--server-side", "--field-manager=e2e", "--dry-run=server", "-f", "-")
					if !strings.Contains(fmt.Sprint(err), "is invalid") {
						return fmt.Errorf("applying it gave %w", err)
					}
					return nil
				})
			}

			_, err := ns.Kubectl("", patch...)
			fixture.Must(t, err)
			ns.ApplyYAML(cluster)
			if stored := testhook.JSON(ns.WaitReconciled("prod").Spec.Topology); !strings.Contains(stored, test.kept) {
				t.Errorf("the Cluster has %s", stored)
			}
			wantVerdicts(t, verdictsByTarget{}, planLive(t, ns, kubeconfig, after))
		})
	}

	t.Run("no variables left in the manifest", func(t *testing.T) {
		t.Parallel()
		// Server-side apply removes a list with its last owner, and the defaults in it too.
		ns, after := fixture.NewNamespace(t), edited(t, files, variables, "", legacy, "")
		startShop(ns, files)
		for _, result := range []*plan.Plan{planLive(t, ns, plannerKubeconfig(t, ns), after), planFiles(t, ns, files, after)} {
			if verdict := changedTargets(result)["Cluster"]; verdict != plan.InPlace {
				t.Errorf("got %+v", result)
			}
		}
		class, cluster := splitShop(after)
		ns.ApplyYAML(class)
		waitNotReconciled(t, ns, "variable is not defined")
		ns.ApplyYAML(cluster)
		ns.WaitReconciled("prod")
	})
}
