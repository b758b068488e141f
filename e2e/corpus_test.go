//go:build corpus

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/internal/cli/plan"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

// publicClass holds what is special about one class of the corpus.
type publicClass struct {
	// variables switch on the class's own patches.
	variables fixture.Variables
	// skipWorkerClasses is Capivara's setting.
	skipWorkerClasses string
	// conflicts holds the message for each variable that cannot work there.
	conflicts map[string]string
	// hosted has no kubeadm control plane, and noNodes no kubeadm template that a node reads.
	hosted, noNodes bool
	// docker has the machines of the Docker provider.
	docker bool
	// users are the class's own, which must stay.
	users []string
	// stuck is Cluster API's refusal to remove a section from the control plane. The docs have its remedy.
	stuck string
}

var (
	evictionConflict = map[string]string{"kubelet": "kubelet.evictionHard: cannot be used with the kubelet's --eviction-hard from the class"}
	dockerConflicts  = map[string]string{
		"kubelet": "kubelet.evictionHard: has no effect with the Docker provider",
		"ntp":     "ntp.servers: has no effect with the Docker provider",
		"users":   "users[ops]: has no effect with the Docker provider",
	}
	publicClasses = map[string]publicClass{
		"capd-in-memory":       {conflicts: evictionConflict},
		"capd-quick-start":     {conflicts: dockerConflicts, docker: true},
		"capo-dev-test":        {variables: fixture.Variables{"injectIgnitionSysext": "true"}, stuck: "clusterConfiguration: Forbidden: cannot be modified"},
		"capa-simple":          {stuck: `clusterConfiguration.dns: Invalid value: "null"`},
		"scs-openstack-scs2":   {stuck: `clusterConfiguration.dns: Invalid value: "null"`},
		"capv-govmomi":         {users: []string{"capv"}},
		"kamaji-kubevirt":      {hosted: true},
		"turtles-vsphere-rke2": {hosted: true, noNodes: true},
		"capz-aks":             {hosted: true, noNodes: true, skipWorkerClasses: "default-system,default-worker"},
	}
)

func TestPublicClassesAdoptCapivaraAndTakeEachVariable(t *testing.T) {
	t.Parallel()
	for _, name := range fixture.CorpusNames(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ns, class := fixture.NewNamespace(t), publicClasses[name]
			example := fixture.LoadCorpus(t, name).SetVariables(class.variables)
			cluster := ns.ApplyExample(example)
			ns.Provision(cluster)
			if !class.hosted {
				ns.FirstMachine(cluster)
			}
			before := readOwned(t, ns, cluster)

			ns.ApplyClass(example.AddCapivara(map[string]string{"variables": testhook.AllVariables(), "skipWorkerClasses": class.skipWorkerClasses}))
			trial := &variableSteps{t: t, ns: ns, cluster: cluster}
			trial.want("", fixture.Variables{"kubeconfig": testhook.Examples(variables.ScopeCluster)["kubeconfig"]})
			if changed := before.changedIn(readOwned(t, ns, cluster)); len(changed) > 0 {
				t.Fatalf("adopting Capivara changed %v", changed)
			}

			if class.noNodes {
				trial.ntpAndUsers(class, before)
				return
			}
			accepted := eachAlone(t, ns, class, cluster)
			if !class.docker {
				trial.ntpAndUsers(class, before)
			}
			trial.allTogether(class, accepted)
			if class.stuck != "" {
				trial.want(class.stuck, nil)
			} else {
				trial.wantRestored(before)
			}
		})
	}
}

// variableSteps sets one group of variables after another on a Cluster.
type variableSteps struct {
	t       *testing.T
	ns      *fixture.Namespace
	cluster *clusterv1.Cluster
	last    fixture.Variables
}

var referenceExamples = testhook.Examples(variables.ScopeNode, variables.ScopeControlPlane)

func (v *variableSteps) ntpAndUsers(class publicClass, before ownedObjects) {
	set := fixture.Variables{"ntp": referenceExamples["ntp"], "users": referenceExamples["users"]}
	if class.noNodes {
		v.want("ntp: needs a KubeadmControlPlaneTemplate, or a KubeadmConfigTemplate outside skipWorkerClasses, and this Cluster has none; remove it from the Cluster\nusers: needs", set)
		return
	}
	v.want("", set)
	for role, spec := range readOwned(v.t, v.ns, v.cluster).specs() {
		inScope := role == "control plane" && !class.hosted || strings.HasSuffix(role, " bootstrap")
		if diff := cmp.Diff(before.specs()[role], spec); (diff != "") != inScope {
			v.t.Errorf("%s is a kubeadm template: %v, and changed by:\n%s", role, inScope, diff)
		}
		for _, text := range append([]string{"time.example.com", "ops"}, class.users...) {
			if inScope && !strings.Contains(testhook.JSON(spec), `"`+text+`"`) {
				v.t.Errorf("%s lacks %s", role, text)
			}
		}
	}
	// For other classes, the last step checks this with all variables.
	if class.stuck != "" {
		v.wantRestored(before)
	}
}

func (v *variableSteps) wantRestored(before ownedObjects) {
	v.want("", nil)
	if diff := cmp.Diff(before.specs(), readOwned(v.t, v.ns, v.cluster).specs()); diff != "" {
		v.t.Errorf("turning the variables off did not restore the specs:\n%s", diff)
	}
}

func (v *variableSteps) allTogether(class publicClass, accepted fixture.Variables) {
	for name, message := range class.conflicts {
		v.want(message, fixture.Variables{name: referenceExamples[name]})
	}
	v.want("", accepted)
}

// eachAlone patches what the class made with one variable at a time, and has the real webhooks validate each result in a
// dry run, which costs a small part of a reconcile. It returns the variables that the class can take.
func eachAlone(t *testing.T, ns *fixture.Namespace, class publicClass, cluster *clusterv1.Cluster) fixture.Variables {
	workers := ns.BootstrapTemplate(cluster, cluster.Spec.Topology.Workers.MachineDeployments[0].Name).Spec.Template.Spec
	version := cluster.Spec.Topology.Version
	request := testhook.Cluster{
		ControlPlane: testhook.Template{Kind: cluster.Spec.ControlPlaneRef.Kind + "Template", Version: version},
		Pools:        []testhook.Template{{Name: testhook.Worker, Version: version, Spec: testhook.JSON(workers)}},
	}
	if !class.hosted {
		request.ControlPlane.Spec = testhook.JSON(ns.KubeadmControlPlane(cluster).Spec)
	}
	if class.docker {
		request.Machine.Kind = "DockerMachineTemplate"
	}
	accepted := fixture.Variables{}
	for _, variable := range variables.Catalogue() {
		name := variable.Name
		if variable.Scope == variables.ScopeCluster {
			continue
		}
		request.Values = testhook.Values{name: referenceExamples[name]}
		if class.hosted && (variable.Scope == variables.ScopeControlPlane || name == "extraArgs") {
			request.Refused(t, "needs a KubeadmControlPlaneTemplate")
			continue
		}
		if class.conflicts[name] != "" {
			request.Refused(t, class.conflicts[name])
			continue
		}
		accepted[name] = referenceExamples[name]

		patched := request.Patch(t)
		for _, uid := range patched.Changed {
			var object client.Object
			if uid == testhook.ControlPlane {
				controlPlane := &controlplanev1.KubeadmControlPlane{}
				fixture.Must(t, yaml.UnmarshalStrict([]byte(patched.Spec(uid)), &controlPlane.Spec))
				object = controlPlane
			} else {
				object = &bootstrapv1.KubeadmConfig{Spec: patched.Kubeadm(uid)}
			}
			object.SetNamespace(ns.Name)
			object.SetName("alone")
			if err := ns.Client.Create(t.Context(), object, client.DryRunAll); err != nil {
				t.Errorf("%s on %s: %v", name, uid, err)
			}
		}
	}
	return accepted
}

// want replaces the last step's variables, and fails unless the Cluster reconciles, or stops with the refusal. To
// reconcile, each patched template has to pass the providers' real webhooks.
func (v *variableSteps) want(refusal string, set fixture.Variables) {
	v.t.Helper()
	change := fixture.Variables{}
	for name := range v.last {
		change[name] = ""
	}
	maps.Copy(change, set)
	v.ns.SetVariables(v.cluster, change)
	v.last = set

	fixture.Eventually(v.t, fmt.Sprintf("%v give %q", slices.Sorted(maps.Keys(set)), refusal), func() error {
		v.ns.Get(v.cluster.Name, v.cluster)
		condition := meta.FindStatusCondition(v.cluster.Status.Conditions, clusterv1.ClusterTopologyReconciledCondition)
		message := v.ns.Message(v.cluster, condition.Type)
		if condition.ObservedGeneration != v.cluster.Generation || (condition.Status == metav1.ConditionTrue) != (refusal == "") || !strings.Contains(message, refusal) {
			return fmt.Errorf("the condition is %+v, and the message %q", condition, message)
		}
		return nil
	})
}

func TestRenderEqualsWhatTheControllersCreate(t *testing.T) {
	t.Parallel()
	for _, name := range fixture.CorpusNames(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// A class's value is skipped where no template can take it, so one setting suits them all.
			example := fixture.LoadCorpus(t, name).AddCapivara(map[string]string{
				"variables":  "ntp,users,kubelet",
				"values.ntp": "{servers: [time.example.com]}", "values.users": "[{name: ops}]", "values.kubelet": "{maxPods: 200}",
			})
			ns := fixture.NewNamespace(t)
			cluster := ns.ApplyExample(example)
			files, err := json.Marshal(append([]*unstructured.Unstructured{example.Class, example.Cluster}, example.Templates...))
			fixture.Must(t, err)

			rendered := &unstructured.UnstructuredList{}
			fixture.Must(t, rendered.UnmarshalJSON(runCapivara(t, string(files), "render", "-f", "-", "-o", "json")))
			fixture.Eventually(t, "the live objects equal the rendered ones", func() error {
				return compareWithLive(t, ns, cluster.Name, rendered.Items)
			})

			kubeconfig := plannerKubeconfig(t, ns)
			for _, result := range []*plan.Plan{runPlan(t, "", "--kubeconfig", kubeconfig), runPlan(t, string(files), "--kubeconfig", kubeconfig, "-f", "-")} {
				if got := changedTargets(result); len(got) > 0 || len(result.Clusters) != 1 {
					t.Errorf("the unchanged Cluster plans as %+v", result)
				}
			}
		})
	}
}

func TestRunningClusterAdoptsOpenStackAndNothingRolls(t *testing.T) {
	t.Parallel()
	example := fixture.LoadCorpus(t, "scs-openstack-scs2")
	ns := fixture.NewNamespace(t)
	w := watchDelivery(t, ns, ns.ApplyExample(example))
	ns.ProvisionAt(w.cluster, fixture.Workload(t))
	before := w.rolloutState()

	identity, _, _ := unstructured.NestedStringMap(w.infrastructure().Object, "spec", "identityRef")
	ns.Create(deliverable(identity["name"], map[string]string{"clouds.yaml": strings.Replace(sharedClouds, "openstack:", identity["cloudName"]+":", 1)}))
	ns.ApplyClass(example.AddCapivara(map[string]string{"variables": "openstack"}))
	variable := fixture.Variables{"openstack": fmt.Sprintf(`{credentials: {secretName: %s, cloud: %s}, cloudConfig: {target: {namespace: %s}}}`,
		identity["name"], identity["cloudName"], ns.Name)}
	fixture.Eventually(t, "the webhook knows the variable", func() error {
		return ns.TryUpdate(w.cluster, func() {
			w.cluster.Spec.Topology.Variables = append(w.cluster.Spec.Topology.Variables, variable.List()...)
		})
	})
	w.waitReason("Delivered")
	waitCloudFiles(t, ns.Name, "cloud-config", "CloudsYAML", "")
	w.nothingRolledSince(before)
}
