package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/controllers/variablepack"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
)

// commandsPack takes its schema from kubeadm's real CRD, which every management cluster has.
const commandsPack = `
targets: [{name: workers, apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate}]
variables: [{name: commands, sets: [workers.postKubeadmCommands]}]
`

// wantError returns nil if err has the text.
func wantError(err error, text string) error {
	if err == nil {
		return fmt.Errorf("want an error with %q, got none", text)
	}
	if !strings.Contains(err.Error(), text) {
		return fmt.Errorf("want an error with %q, got: %w", text, err)
	}
	return nil
}

// waitUntilDiscoveryRests waits until Capivara has taken its condition off an ExtensionConfig, and returns that.
func waitUntilDiscoveryRests(t *testing.T, ns *fixture.Namespace, name string) (config *runtimev1.ExtensionConfig) {
	t.Helper()
	fixture.Eventually(t, "the ExtensionConfig has only Cluster API's conditions", func() error {
		config = &runtimev1.ExtensionConfig{ObjectMeta: metav1.ObjectMeta{Name: name}}
		if err := ns.Client.Get(t.Context(), client.ObjectKeyFromObject(config), config); err != nil {
			return err
		}
		if conditions.Has(config, variablepack.DiscoveryCondition) || !conditions.IsTrue(config, runtimev1.ExtensionConfigDiscoveredCondition) {
			return fmt.Errorf("it has %+v", config.Status.Conditions)
		}
		return nil
	})
	return config
}

// waitFailure waits until a condition of an object is false, with that text in its message.
func waitFailure(t *testing.T, ns *fixture.Namespace, object stack.Conditioned, conditionType, text string) {
	t.Helper()
	fixture.Eventually(t, fmt.Sprintf("%s says %q", conditionType, text), func() error {
		ns.For(t).WaitCondition(object, conditionType, metav1.ConditionFalse)
		if message := ns.Message(object, conditionType); !strings.Contains(message, text) {
			return fmt.Errorf("it says %q", message)
		}
		return nil
	})
}

func waitPackGone(t *testing.T, s *stack.APIServer, name string) {
	t.Helper()
	fixture.Eventually(t, "pack "+name+" is gone", func() error {
		pack := &v1alpha1.VariablePack{}
		if err := s.Client.Get(t.Context(), client.ObjectKey{Name: name}, pack); !apierrors.IsNotFound(err) {
			return fmt.Errorf("it has %v and %+v: %w", pack.Finalizers, pack.Status, err)
		}
		return nil
	})
}

func TestMistakesInAPackShowInItsStatusAndInTheClass(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.NewExtensionConfig(nil)
	for name, test := range map[string]struct{ from, to, want string }{
		"path":       {"workers.postKubeadmCommands", "workers.postKubeadmComands", `has no field "postKubeadmComands"; did you mean "postKubeadmCommands"?`},
		"kind":       {"KubeadmConfigTemplate", "KubeadmConfgTemplate", `did you mean "KubeadmConfigTemplate"`},
		"version":    {"v1beta2", "v2beta2", `does not serve the version v2beta2; did you mean "v1beta2"?`},
		"type":       {"name: commands,", "name: commands, schema: {type: integer},", "variable commands: "},
		"expression": {"name: commands,", `name: commands, when: "self.size() >",`, "Syntax error"},
		"twice":      {"variables: [", "variables: [{name: commands, schema: {type: string}}, ", "is defined twice"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ns, pack := ns.For(t), ns.Name+"-"+name
			fixture.CreatePack(t, ns.APIServer, pack, edited(t, commandsPack, test.from, test.to))
			fixture.WaitPack(t, ns.APIServer, pack, v1alpha1.ReadyCondition, v1alpha1.InvalidReason, test.want)
			class := ns.CreateClassNoWait(fixture.Class{Name: name, Extension: ns.Name, Settings: map[string]string{"packs": pack}})
			waitFailure(t, ns, class, clusterv1.ClusterClassVariablesReadyCondition, test.want)
			// Cluster API would go on calling for it.
			fixture.Must(t, ns.Client.Delete(t.Context(), class))
		})
	}
}

func TestPackIsImmutableAndLimited(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	pack := fixture.CreatePack(t, ns.APIServer, ns.Name, commandsPack)
	fixture.Must(t, wantError(ns.TryUpdate(pack, func() { pack.Spec.Variables[0].Required = true }), "the spec of a VariablePack cannot be changed"))
	fixture.Must(t, wantError(ns.TryUpdate(pack, func() { pack.Spec = v1alpha1.VariablePackSpec{} }), "the spec of a VariablePack cannot be changed"))
	ns.Update(pack, func() { pack.Labels = map[string]string{"team": "platform"} })

	withVariables := func(count, description int) *v1alpha1.VariablePack {
		large := &v1alpha1.VariablePack{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s-%d-%d", ns.Name, count, description)}}
		for i := range count {
			variable := v1alpha1.Variable{Name: fmt.Sprint("limit", i), Description: strings.Repeat("x", description)}
			fixture.Must(t, yaml.Unmarshal([]byte("schema: {type: string}"), &variable))
			large.Spec.Variables = append(large.Spec.Variables, variable)
		}
		return large
	}
	fixture.Must(t, wantError(ns.Client.Create(t.Context(), withVariables(257, 0)), "must have at most 256 items"))
	fixture.Must(t, wantError(ns.Client.Create(t.Context(), withVariables(1, 4097)), "may not be more than 4096"))
	most, tooLarge := withVariables(256, 0), withVariables(64, 4096)
	fixture.Must(t, ns.Client.Create(t.Context(), most))
	fixture.Must(t, ns.Client.Create(t.Context(), tooLarge))
	if status := fixture.WaitPack(t, ns.APIServer, most.Name, v1alpha1.ReadyCondition, v1alpha1.ValidReason, "").Status; *status.Variables != 256 || *status.Classes != 0 {
		t.Errorf("it has %d variables and %d classes", *status.Variables, *status.Classes)
	}
	fixture.WaitPack(t, ns.APIServer, tooLarge.Name, v1alpha1.ReadyCondition, v1alpha1.InvalidReason, "the limit is 256; split it")
}

func TestPackIsProtectedWhileItIsUsed(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	pack := fixture.CreatePack(t, ns.APIServer, ns.Name, commandsPack)
	waitUsers := func(reason, users string) {
		t.Helper()
		pack = fixture.WaitPack(t, ns.APIServer, pack.Name, v1alpha1.InUseCondition, reason, users)
		if protected := slices.Contains(pack.Finalizers, v1alpha1.InUseFinalizer); protected != (users != "") {
			t.Fatalf("with the users %q, the finalizers are %v", users, pack.Finalizers)
		}
	}
	waitUsers(v1alpha1.NotUsedReason, "")
	config := ns.NewExtensionConfig(map[string]string{"fleetPacks": pack.Name})
	waitUsers(v1alpha1.UsedReason, "Used by ExtensionConfig "+config.Name)
	class := ns.CreateClass(fixture.Class{Extension: config.Name, Variables: "none"})

	fixture.Must(t, ns.Client.Delete(t.Context(), pack))
	byClass := "by ClusterClass " + ns.Name + "/" + class.Name
	waitUsers(v1alpha1.DeletionBlockedReason, "by ExtensionConfig "+config.Name+", and "+byClass)
	cluster := ns.CreateCluster(fixture.Cluster{Variables: fixture.Variables{"commands": "[echo pack]"}, MachineDeployments: map[string]fixture.Variables{"md-0": nil}})
	if got := ns.BootstrapTemplate(cluster, "md-0").Spec.Template.Spec.PostKubeadmCommands; !slices.Equal(got, []string{"echo pack"}) {
		t.Errorf("the pack that is being deleted gave %v", got)
	}
	ns.SetVariables(cluster, fixture.Variables{"commands": ""})

	// The pause keeps the pack's variables in the class's status, after the settings have stopped naming it.
	ns.Update(class, func() { class.Annotations = map[string]string{clusterv1.PausedAnnotation: ""} })
	ns.WaitCondition(class, clusterv1.PausedCondition, metav1.ConditionTrue)
	ns.Update(config, func() { config.Spec.Settings = nil })
	waitUsers(v1alpha1.DeletionBlockedReason, "no longer used "+byClass)
	ns.Update(class, func() { class.Annotations = nil })
	waitPackGone(t, ns.APIServer, pack.Name)
}

func TestPackInASettingFollowsItsProvider(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	kind := schema.GroupVersionKind{Group: "late.example.com", Version: "v1", Kind: "LateMachineTemplate"}
	class := ns.CreateClassNoWait(fixture.Class{Extension: ns.NewExtensionConfig(nil).Name, Variables: "none", Settings: map[string]string{
		"pack": "{targets: [{name: m, apiVersion: late.example.com/v1, kind: LateMachineTemplate}], variables: [{name: size, sets: [m.size]}]}",
	}})
	waitFailure(t, ns, class, clusterv1.ClusterClassVariablesReadyCondition, "no CRD of the kind LateMachineTemplate is installed")
	fixture.Must(t, ns.InstallSchemaless(t.Context(), kind))
	ns.WaitClassReady(class.Name)

	upgrade := func(field string) {
		t.Helper()
		properties, err := yaml.YAMLToJSON([]byte("{spec: {type: object, properties: {template: {type: object, properties: {spec: {type: object, properties: {" + field + "}}}}}}}"))
		fixture.Must(t, err)
		_, err = ns.Kubectl("", "patch", "crd", "latemachinetemplates.late.example.com", "--type=json", "-p",
			fmt.Sprintf(`[{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/properties", "value": %s}]`, properties))
		fixture.Must(t, err)
	}
	// Cluster API has the last answer in its cache, so it would not notice either upgrade by itself.
	upgrade("sizes: {type: string}")
	waitFailure(t, ns, class, clusterv1.ClusterClassVariablesReadyCondition, `has no field "size"; did you mean "sizes"?`)
	upgrade("size: {type: string, description: Upgraded.}")
	fixture.Eventually(t, "the class has the new schema", func() error {
		variables := ns.WaitClassReady(class.Name).Status.Variables
		size := variables[slices.IndexFunc(variables, func(v clusterv1.ClusterClassStatusVariable) bool { return v.Name == "size" })]
		if got := size.Definitions[0].Schema.OpenAPIV3Schema; got.Description != "Upgraded." {
			return fmt.Errorf("it has %+v", got)
		}
		return nil
	})
	waitUntilDiscoveryRests(t, ns, ns.Name)
}
