package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/api/v1alpha1"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testhook"
)

// newField is a value that the latest release does not know.
var newField = fixture.Variables{"registries": "{hosts: [{host: docker.io, mirrors: [{url: 'https://m', forwardCredentials: true}]}]}"}

// upgradeFleet is a management cluster with two running Clusters that the latest release has set up. Its API server is also
// their workload cluster.
type upgradeFleet struct {
	*rollouts
	released, next capivaraVersion
	// small has a class without settings. full is on revision 2, and has a pack and the variables of the release.
	small, full *probe
	// The rest is how things were before the upgrade.
	specs      map[*probe]fixture.MachineSpecs
	deliveries map[string]string
	config     *runtimev1.ExtensionConfig
}

// TestUpgradeFromTheLatestRelease applies the manifests and does nothing else. Each step begins where the last one ended.
func TestUpgradeFromTheLatestRelease(t *testing.T) {
	t.Parallel()
	released := latestRelease(t)
	f := &upgradeFleet{rollouts: newRollouts(t), released: released, next: capivaraVersion{fixture.CapivaraBinary(t), kustomize(t, "config/default")}}
	f.rollOut(t, released)
	_, err := f.Register(t.Context(), stack.ExtensionName, f.service.URL(), nil)
	fixture.Must(t, err)
	f.small = newProbe(t, f.Management, f.APIServer, fixture.Class{})
	f.full = f.newFullCluster(t)
	f.recordState(t)

	_ = t.Run("upgrade", f.upgrade) && t.Run("roll back", f.rollBack) && t.Run("upgrade again", f.upgradeAgain)
}

const upgradePack = `
targets: [{name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate}]
variables:
- {name: zone, schema: {type: string}, sets: [machines.zone], value: "self + '-' + builtin.cluster.name", default: b}
- {name: tags, schema: {type: array, items: {type: string}}, sets: [machines.tags], append: true}
values:
- {name: company, set: {tags: [company], ntp: {servers: [company.example.com]}}}
- {name: security, enforce: true, set: {users: [{name: auditor}], kubelet: {readOnlyPort: 0}}}
`

func (f *upgradeFleet) newFullCluster(t *testing.T) *probe {
	// A frozen file starts with values that the release has accepted.
	input, _, _ := strings.Cut(readFromRoot(t, "variables/testdata/frozen/outputs/all-examples.yaml"), "\n--- #")
	var examples testhook.Cluster
	fixture.Must(t, yaml.Unmarshal([]byte(input), &examples))
	values := fixture.Variables{
		"kubeconfig": "{metadata: {labels: {team: a}}}",
		"openstack":  "{credentials: {secretName: openstack}, cloudConfig: {loadBalancer: {provider: ovn}}}",
		"workloadSecrets": `[{secretName: clouds, target: {namespace: made-for-it}, keys: [clouds.yaml]},
		  {secretName: manifests, format: Manifests}]`,
	}
	// The release's manifests name no namespace of Argo CD.
	delete(examples.Values, "argoCD")
	// The example's pull Secret needs a consent that the release does not know.
	examples.Values["registries"] = "{hosts: [{host: docker.io, mirrors: [{url: 'https://mirror.example.com'}]}]}"
	for name, value := range examples.Values {
		values[name] = cmp.Or(values[name], value)
	}

	ns := fixture.NewNamespaceIn(t, f.Management)
	fixture.CreatePack(t, f.APIServer, "company-v1", upgradePack)
	fixture.WaitPack(t, f.APIServer, "company-v1", v1alpha1.ReadyCondition, v1alpha1.ValidReason, "")
	ns.CreateClass(fixture.Class{
		Infrastructure: schema.GroupVersionKind{Group: "infrastructure.cluster.x-k8s.io", Version: "v1beta2", Kind: "OpenStackClusterTemplate"},
		// With several settings, Cluster API caches several answers for one class.
		Settings: map[string]string{
			"variables": strings.Join(slices.Sorted(maps.Keys(values)), ","), "skipWorkerClasses": "windows", "kubeconfigMetadataKeys": "team",
			"outputRevision": "2", "packs": "company-v1", "overrides": "Merge",
		},
	})
	clouds := map[string]string{"clouds.yaml": sharedClouds}
	ns.Create(deliverable("openstack", clouds), deliverable("clouds", clouds),
		deliverable("manifests", map[string]string{"a.yaml": "{apiVersion: v1, kind: Secret, metadata: {namespace: default, name: from-manifest}, stringData: {a: b}}\n"}))
	// The first machine's user data needs the Secrets that the values name.
	for _, name := range []string{"ops-password", "lab-ca", "corp-ca", "encryption"} {
		ns.Create(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: map[string]string{
			"hash": "x", "ca.crt": "x", "config.yaml": "{}",
		}})
	}
	cluster := ns.CreateCluster(fixture.Cluster{
		Variables: values, MachineDeployments: map[string]fixture.Variables{"md-0": nil, "md-1": {"kubelet": "{maxPods: 50}"}},
	})
	ns.ProvisionAt(cluster, f.APIServer)
	return &probe{ns: ns, cluster: cluster, workload: f.APIServer}
}

func (f *upgradeFleet) probes() []*probe { return []*probe{f.small, f.full} }

// copies are the delivered Secrets.
func (f *upgradeFleet) copies() []client.ObjectKey {
	return []client.ObjectKey{
		{Namespace: "default", Name: f.small.ns.Name}, {Namespace: "default", Name: "from-manifest"},
		{Namespace: "kube-system", Name: "cloud-config"}, {Namespace: "made-for-it", Name: "clouds"},
	}
}

func (f *upgradeFleet) recordState(t *testing.T) {
	ns := f.small.ns
	// The Clusters share their API server, so booting one initialises both.
	for _, p := range f.probes() {
		p.ns.UserData(p.cluster)
	}
	f.specs = map[*probe]fixture.MachineSpecs{}
	for _, p := range f.probes() {
		machine := p.ns.FirstMachine(p.cluster)
		fixture.Must(t, f.Boot(t.Context(), machine, f.APIServer))
		p.ns.WaitCondition(p.cluster, clusterv1.ClusterControlPlaneInitializedCondition, metav1.ConditionTrue)
		p.ns.WaitCondition(machine, clusterv1.MachineUpToDateCondition, metav1.ConditionTrue)
		watchDelivery(t, p.ns, p.cluster).waitReason("Delivered")
		watchKubeconfig(t, p.ns, p.cluster).waitReason("Applied")
		f.specs[p] = p.ns.MachineSpecs()
	}
	// Cluster API would remove this key if it applied a Secret again.
	for _, key := range f.copies() {
		copied := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
		ns.Update(copied, func() { copied.Data["added-by-hand"] = []byte("x") })
	}
	f.deliveries, f.config = f.readDeliveries(t), waitUntilDiscoveryRests(t, ns, stack.ExtensionName)
}

// readDeliveries returns all that changes when something is delivered again.
func (f *upgradeFleet) readDeliveries(t *testing.T) map[string]string {
	state := map[string]string{}
	for _, key := range f.copies() {
		copied := &corev1.Secret{}
		fixture.Must(t, f.Client.Get(t.Context(), key, copied))
		state["copy "+key.String()] = copied.ResourceVersion
	}
	for _, p := range f.probes() {
		ns := p.ns.For(t)
		payloads, sets := watchDelivery(t, ns, p.cluster).payloads()
		for _, payload := range payloads {
			state["payload "+ns.Key(payload.Name).String()] = string(payload.UID) + testhook.JSON(payload.Data)
		}
		for _, set := range sets {
			state["set "+ns.Key(set.Name).String()] = string(set.UID) + testhook.JSON(set.Spec)
		}
		binding := &addonsv1.ClusterResourceSetBinding{}
		ns.Get(p.cluster.Name, binding)
		for _, set := range binding.Spec.Bindings {
			state["binding "+ns.Key(set.ClusterResourceSetName).String()] = testhook.JSON(set.Resources)
		}
	}
	return state
}

// wantNothingChanged has the current pods reconcile both Clusters, and compares the result with that of the latest release.
func (f *upgradeFleet) wantNothingChanged(t *testing.T) {
	t.Helper()
	for _, p := range f.probes() {
		ns := p.ns.For(t)
		p.wantSameTopology(t, f.specs[p])
		watchDelivery(t, ns, p.cluster).waitReason("Delivered")
		watchKubeconfig(t, ns, p.cluster).waitReason("Applied")
		ns.WaitCondition(ns.FirstMachine(p.cluster), clusterv1.MachineUpToDateCondition, metav1.ConditionTrue)
	}
	fixture.Consistently(t, 3*time.Second, "nothing rolls, and nothing is delivered again", func() error {
		return errors.Join(f.small.ns.For(t).Unchanged(f.specs[f.small])(), f.full.ns.For(t).Unchanged(f.specs[f.full])(),
			sameAs(f.deliveries, f.readDeliveries(t)))
	})
}

// classesHave returns a check that both classes have exactly the schemas that a replica answers with.
func (f *upgradeFleet) classesHave(t *testing.T, replica runningPod) func() error {
	decoded := func(schema clusterv1.VariableSchema) (value any) {
		// The CRD of ClusterClass gives the reason a default.
		for i := range schema.OpenAPIV3Schema.XValidations {
			schema.OpenAPIV3Schema.XValidations[i].Reason = ""
		}
		fixture.Must(t, json.Unmarshal([]byte(testhook.JSON(schema)), &value))
		return value
	}
	return func() error {
		config := f.readConfig(t)
		for _, p := range f.probes() {
			class, settings := &clusterv1.ClusterClass{}, map[string]string{}
			p.ns.For(t).Get(fixture.ClassName, class)
			maps.Copy(settings, config.Spec.Settings)
			maps.Copy(settings, class.Spec.Patches[0].External.Settings)
			answer, err := discover(t, replica.Capivara, settings)
			fixture.Must(t, err)
			want, got := map[string]any{}, map[string]any{}
			for _, variable := range answer {
				want[variable.Name] = decoded(variable.Schema)
			}
			for _, variable := range class.Status.Variables {
				got[variable.Name] = decoded(variable.Definitions[0].Schema)
			}
			if err := sameAs(want, got); err != nil {
				return fmt.Errorf("the class in %s: %.2000s", class.Namespace, err.Error())
			}
		}
		return nil
	}
}

func (f *upgradeFleet) readConfig(t *testing.T) *runtimev1.ExtensionConfig {
	config := &runtimev1.ExtensionConfig{}
	fixture.Must(t, f.Client.Get(t.Context(), client.ObjectKey{Name: stack.ExtensionName}, config))
	return config
}

// tryNewField returns the error with which a new Cluster is refused.
func (f *upgradeFleet) tryNewField(t *testing.T) error {
	_, err := f.small.ns.For(t).Kubectl(fixture.Cluster{Name: "new", Variables: newField}.YAML(), "create", "--dry-run=server", "-f", "-")
	return err
}

func (f *upgradeFleet) upgrade(t *testing.T) {
	old := f.rollOut(t, f.next)
	// The Deployment counts as rolled out, and a new pod leads, but the old pods still answer.
	_, err := f.Kubectl(t.Context(), "", "-n", stack.SystemNamespace, "rollout", "status", "deployment/capivara", "--timeout=2m")
	fixture.Must(t, err)
	f.waitLog(t, "Waiting for the rollout to end", old[0].pod.Name, old[1].pod.Name)
	f.remove(t, old[0])
	f.waitLog(t, "Waiting for the rollout to end", `["`+old[1].pod.Name+`"]`)
	fixture.Consistently(t, 4*time.Second, "the classes keep the schemas of the last old pod", func() error {
		return errors.Join(sameAs(f.config.ResourceVersion, f.readConfig(t).ResourceVersion), f.classesHave(t, old[1])())
	})
	fixture.Must(t, wantError(f.tryNewField(t), "forwardCredentials"))

	f.remove(t, old[1])
	ended := time.Now()
	fixture.Eventually(t, "the classes have the new schemas", f.classesHave(t, f.current[0]))
	t.Logf("The classes had the new schemas %s after the last old pod ended.", time.Since(ended).Round(100*time.Millisecond))
	fixture.Eventually(t, "a new field is accepted", func() error { return f.tryNewField(t) })
	config := waitUntilDiscoveryRests(t, f.small.ns.For(t), stack.ExtensionName)
	f.wantNothingChanged(t)
	fixture.Must(t, f.classesHave(t, f.current[1])())

	// A GitOps tool compares these.
	fixture.Must(t, sameAs(
		[]any{f.config.Generation, f.config.Spec, f.config.Labels, f.config.Annotations},
		[]any{config.Generation, config.Spec, config.Labels, config.Annotations}))
	for _, p := range f.probes() {
		fixture.Must(t, sameAs(1, p.ns.For(t).WaitClassReady(fixture.ClassName).Generation))
	}
}

// rollBack follows docs/operations.md.
func (f *upgradeFleet) rollBack(t *testing.T) {
	f.remove(t, f.rollOut(t, f.released)...)
	fixture.Eventually(t, "the classes have the old schemas", f.classesHave(t, f.current[0]))
	f.wantNothingChanged(t)
}

func (f *upgradeFleet) upgradeAgain(t *testing.T) {
	f.remove(t, f.rollOut(t, f.next)...)
	fixture.Eventually(t, "the classes have the new schemas", f.classesHave(t, f.current[0]))
	f.wantNothingChanged(t)
	f.small.wantControllersWork(t)
}
