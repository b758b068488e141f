package e2e

import (
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/testutil/fixture"
)

func TestClusterScopeValuesAreCheckedAtAdmission(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	ns.CreateClass(fixture.Class{Variables: "kubeconfig,workloadSecrets,openstack"})
	cloudConfig := func(fields string) string { return "{credentials: {secretName: a}, cloudConfig: {" + fields + "}}" }
	admit := func(variable, value string) error {
		cluster := fixture.Cluster{Variables: fixture.Variables{variable: value}}.Object()
		cluster.Namespace = ns.Name
		return ns.Client.Create(t.Context(), cluster, client.DryRunAll)
	}
	fixture.Eventually(t, "the webhook knows the class", func() error {
		return sameAs(true, admit("kubeconfig", "{unknown: 1}") != nil)
	})

	for _, tc := range []struct{ variable, value, refusal string }{
		{"kubeconfig", `{}`, ""},
		{"kubeconfig", `{metadata: {labels: {notcluster.x-k8s.io/a: ""}, annotations: {Example.com/A: "any: thing"}}, fromCluster: {labels: ["*", a.b/*, c*]}}`, ""},
		{"kubeconfig", `{metadata: {labels: {ok: a, "not a key": a}}}`, "not a key is not a valid label key"},
		{"kubeconfig", `{metadata: {labels: {a: "not a value"}}}`, "must be a label value"},
		{"kubeconfig", `{metadata: {annotations: {a/b/c: a}}}`, "a/b/c is not a valid annotation key"},
		{"kubeconfig", `{metadata: {labels: {cluster.x-k8s.io/cluster-name: a}}}`, "cluster.x-k8s.io/cluster-name belongs to Cluster API"},
		{"kubeconfig", `{metadata: {labels: {clusterctl.cluster.x-k8s.io: ""}}}`, "clusterctl.cluster.x-k8s.io belongs to"},
		{"kubeconfig", `{metadata: {labels: {capivara.dev/deliver: "true"}}}`, "capivara.dev/deliver belongs to"},
		{"kubeconfig", `{metadata: {annotations: {Cluster.X-k8s.io/paused: ""}}}`, "Cluster.X-k8s.io/paused belongs to"},
		{"kubeconfig", `{metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: ""}}}`, "belongs to kubectl"},
		{"kubeconfig", `{fromCluster: {labels: [topology.cluster.x-k8s.io/*]}}`, "must not be a key of Cluster API"},
		{"kubeconfig", `{fromCluster: {annotations: ["a*b"]}}`, "fromCluster.annotations[0]"},

		{"workloadSecrets", `[]`, ""},
		{"workloadSecrets", `[{secretName: a}, {secretName: a, format: Manifests, keys: [.b_c]}]`, ""},
		{"workloadSecrets", `[{target: {name: a}}]`, "secretName"},
		{"workloadSecrets", `[{secretName: other/a}]`, "secretName"},
		{"workloadSecrets", `[{secretName: a, keys: []}]`, "keys"},
		{"workloadSecrets", `[{secretName: a, format: Manifests, target: {name: b}}]`, "target must not be set with format Manifests"},

		{"openstack", `{}`, ""},
		{"openstack", `{cloudConfig: {credentials: {secretName: a}}}`, ""},
		{"openstack", cloudConfig(`region: a, loadBalancer: {provider: ovn, internal: true}, sections: {Global: {region: a}, LoadBalancer: {lb-provider: ovn, internal-lb: "true", flavor-id: b}, 'LoadBalancerClass "x"': {}}`), ""},
		{"openstack", `{cloudConfig: {}}`, "cloudConfig needs credentials"},
		{"openstack", cloudConfig(`mountPath: etc`), "mountPath"},
		{"openstack", cloudConfig(`loadBalancer: {provider: ovn, method: ROUND_ROBIN}`), "method must be SOURCE_IP_PORT"},
		{"openstack", cloudConfig(`loadBalancer: {provider: ovn}, sections: {LoadBalancer: {lb-method: ROUND_ROBIN}}`), "must be SOURCE_IP_PORT"},
		{"openstack", cloudConfig(`loadBalancer: {provider: ovn}, sections: {LoadBalancer: {lb-provider: amphora}}`), "must not contradict loadBalancer.provider"},
		{"openstack", cloudConfig(`loadBalancer: {createMonitor: false}, sections: {LoadBalancer: {create-monitor: "true"}}`), "must not contradict loadBalancer.createMonitor"},
		{"openstack", cloudConfig(`region: a, sections: {Global: {region: b}}`), "must not contradict region"},
		{"openstack", cloudConfig(`sections: {Global: {password: a}}`), "must not set the cloud or the credential"},
		{"openstack", cloudConfig(`repeatedOptions: {global: {password: [a]}}`), "no option of Global or LoadBalancer repeats"},
		{"openstack", cloudConfig(`repeatedOptions: {Networking: {"a = b": [c]}}`), "an option's name"},
		{"openstack", cloudConfig(`sections: {global: {password: a}}`), "must be spelt with those capitals"},
		{"openstack", cloudConfig(`sections: {"A]\n[Global": {}}`), "a section's name"},
		{"openstack", cloudConfig(`sections: {Global: {Password: a}}`), "an option's name"},
		{"openstack", cloudConfig(`sections: {Metadata: {search-order: "a\rb"}}`), "search-order"},
	} {
		err := admit(tc.variable, tc.value)
		if (err == nil) != (tc.refusal == "") || err != nil && !strings.Contains(err.Error(), tc.refusal) {
			t.Errorf("%s: %s gave %v, want the refusal %q", tc.variable, tc.value, err, tc.refusal)
		}
	}
}
