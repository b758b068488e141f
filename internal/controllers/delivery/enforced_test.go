package delivery

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"capivara.dev/capivara/internal/controllers/percluster"
	"capivara.dev/capivara/internal/testutil/testhook"
)

func (env *environment) setSettings(settings map[string]string) {
	env.class.Status = discoveredStatus(env.t, settings)
	env.class.Spec.Infrastructure.TemplateRef = clusterv1.ClusterClassTemplateReference{APIVersion: "infrastructure.cluster.x-k8s.io/v1beta1", Kind: "OpenStackClusterTemplate"}
	must(env.t, env.Update(env.t.Context(), env.class))
}

func (env *environment) setValues(values testhook.Values) {
	env.editCluster(func(c *clusterv1.Cluster) {
		c.Spec.Topology.Variables = nil
		for _, v := range (testhook.Cluster{Values: values}).Request().Variables {
			c.Spec.Topology.Variables = append(c.Spec.Topology.Variables, clusterv1.ClusterVariable{Name: v.Name, Value: v.Value})
		}
	})
}

// written returns the data of each manifest in the payloads that writes the Secret kube-system/guarded.
func (env *environment) written() (contents []string) {
	for _, payload := range env.state().Payloads {
		for _, manifest := range payload.Data {
			var secret corev1.Secret
			must(env.t, json.Unmarshal(manifest, &secret))
			if secret.Namespace == "kube-system" && secret.Name == "guarded" {
				contents = append(contents, string(slices.Concat(slices.Collect(maps.Values(secret.Data))...))+secret.StringData["a"])
			}
		}
	}
	return contents
}

func guardedManifest(kind, content string) string {
	return `{"apiVersion": "v1", "kind": "` + kind + `", "metadata": {"namespace": "kube-system", "name": "guarded"}, "stringData": {"a": "` + content + `"}}`
}

func cloudsYAML(secret string) string {
	return "clouds: {openstack: {region_name: GRA, auth: {auth_url: 'https://keystone.test', application_credential_id: a, application_credential_secret: " + secret + "}}}"
}

func enforcing(set string) map[string]string {
	return map[string]string{"pack": "{values: [{name: platform, enforce: true, set: " + set + "}]}", "secretNames": "platform,own*"}
}

const (
	enforcedSecret    = "{workloadSecrets: [{secretName: platform, target: {name: guarded}}]}"
	enforcedManifests = "{workloadSecrets: [{secretName: platform, format: Manifests}]}"
	enforcedCloud     = "{openstack: {credentials: {secretName: platform}, cloudConfig: {target: {name: guarded}}}}"
)

func TestAnEnforcedSecretRotatesWhateverTheClusterSays(t *testing.T) {
	type values = testhook.Values
	sources := map[string]struct {
		settings map[string]string
		key      string
		content  func(string) string
	}{
		"Secret":      {enforcing(enforcedSecret), "a", strings.Clone},
		"Manifests":   {enforcing(enforcedManifests), "m", func(text string) string { return guardedManifest("Secret", text) }},
		"cloudConfig": {enforcing(enforcedCloud), "clouds.yaml", cloudsYAML},
		"locked":      {map[string]string{"locked": "workloadSecrets", "values.workloadSecrets": "[{secretName: platform, target: {name: guarded}}]"}, "a", strings.Clone},
	}
	for name, tc := range map[string]struct {
		own values
		// only limits the case to one of the sources.
		only string
	}{
		"another source":          {own: values{"workloadSecrets": "[{secretName: own, target: {name: guarded}}]"}},
		"manifests":               {own: values{"workloadSecrets": "[{secretName: own-manifests, format: Manifests}]"}},
		"a kind in lower case":    {own: values{"workloadSecrets": "[{secretName: own-lower, format: Manifests}]"}},
		"a cloudConfig":           {own: values{"openstack": "{credentials: {secretName: own-cloud}, cloudConfig: {target: {name: guarded}}}"}},
		"an invalid entry":        {own: values{"workloadSecrets": "[{secretName: Not_A_Name}]"}},
		"an invalid cloudConfig":  {own: values{"openstack": "{cloudConfig: {mountPath: relative}}"}},
		"values of another type":  {own: values{"workloadSecrets": "a", "openstack": "[1]"}},
		"a name that is refused":  {own: values{"workloadSecrets": "[{secretName: refused}]"}},
		"too many entries":        {own: values{"workloadSecrets": "[" + strings.Repeat("{secretName: own},", 32) + "]"}},
		"fewer keys":              {own: values{"workloadSecrets": "[{secretName: platform, format: Manifests, keys: [other]}]"}, only: "Manifests"},
		"another namespace":       {own: values{"openstack": "{cloudConfig: {target: {namespace: elsewhere}}}"}, only: "cloudConfig"},
		"an option of the source": {own: values{"openstack": "{cloudConfig: {sections: {Global: {region: SBG}}}}"}, only: "cloudConfig"},
	} {
		for kind, source := range sources {
			if tc.only != "" && tc.only != kind {
				continue
			}
			t.Run(kind+" against "+name, func(t *testing.T) {
				t.Parallel()
				env := newEnvironment(t, "[]")
				env.setSettings(source.settings)
				env.createSource("platform", source.key, source.content("first"))
				env.createSource("own", "a", "tenant")
				env.createSource("own-manifests", "m", guardedManifest("Secret", "tenant"))
				env.createSource("own-lower", "m", guardedManifest("secret", "tenant"))
				env.createSource("own-cloud", "clouds.yaml", cloudsYAML("tenant"))
				env.setValues(tc.own)
				for _, version := range []string{"first", "rotated"} {
					env.editSecret("platform", func(s *corev1.Secret) { s.Data[source.key] = []byte(source.content(version)) })
					env.run(noLimit)
					if got := env.written(); len(got) != 1 || !strings.Contains(got[0], version) {
						t.Fatalf("want only the platform's %s Secret, got %q", version, got)
					}
				}
				if reason := env.state().Reason; !slices.Contains([]string{"InvalidVariable", "DuplicateTarget", "SourceNotAllowed"}, reason) {
					t.Errorf("the condition has the reason %s", reason)
				}
			})
		}
	}
}

func TestAnInvalidValueLeavesTheOtherDeliveriesAsTheyAre(t *testing.T) {
	env := newEnvironment(t, "[{secretName: own, target: {name: other}}]")
	env.setSettings(map[string]string{"pack": "{values: [{name: weak, set: {workloadSecrets: [{secretName: platform, target: {name: other}}]}}, " +
		"{name: platform, enforce: true, set: " + enforcedSecret + "}]}"})
	env.createSource("platform", "a", "first")
	env.createSource("own", "a", "tenant")
	env.run(noLimit)
	env.setEntries("[{secretName: own, target: {name: other}}, {secretName: own, target: {name: guarded}}]")
	if writes := env.run(noLimit); writes != 1 || env.state().Reason != "InvalidVariable" || len(env.state().Sets) != 2 {
		t.Errorf("want only the condition written, got %d writes and %+v", writes, env.state())
	}
}

func TestAnEnforcedCloudConfigKeepsTheClustersValidFields(t *testing.T) {
	env := newEnvironment(t, "[]")
	env.setSettings(enforcing("{openstack: {cloudConfig: {target: {name: guarded}, loadBalancer: {provider: ovn}}}}"))
	env.createSource("own", "clouds.yaml", cloudsYAML("rotated"))
	env.setValues(testhook.Values{"openstack": "{credentials: {secretName: own}, cloudConfig: {loadBalancer: {provider: f5}}}"})
	env.run(noLimit)
	if got := env.written(); len(got) != 1 || !strings.Contains(got[0], `"ovn"`) || !strings.Contains(got[0], "rotated") || env.state().Reason != "InvalidVariable" {
		t.Errorf("got %q with the reason %s", got, env.state().Reason)
	}
}

func TestNothingOverwritesEnforcedManifestsThatCannotBeRead(t *testing.T) {
	env := newEnvironment(t, "[{secretName: own, target: {name: guarded}}]")
	env.setSettings(enforcing(enforcedManifests))
	env.createSource("platform", "m", guardedManifest("Secret", "first"))
	env.createSource("own", "a", "tenant")
	failing := interceptor.NewClient(env.WithWatch, interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, o client.Object, opts ...client.GetOption) error {
			if key.Name == "platform" {
				return errKilled
			}
			return c.Get(ctx, key, o, opts...)
		},
	})
	r := reconciler{Base: percluster.Base{Client: env, APIReader: failing, Recorder: &events.FakeRecorder{}, ConditionType: Condition}, watched: newWatchedSecrets()}
	if _, err := r.Reconcile(t.Context(), percluster.Request("ns", "prod")); !errors.Is(err, errKilled) || len(env.written()) > 0 {
		t.Errorf("got the error %v, and the payloads %q", err, env.written())
	}
}
