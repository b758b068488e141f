package variables_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/core/webhooks/admission"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables/internal/builtin"
)

// admitted says whether Cluster API lets a Cluster change its one variable from an old value.
func admitted(t *testing.T, cluster hook.Cluster, old string) bool {
	t.Helper()
	class := &clusterv1.ClusterClass{}
	for _, d := range definitions(t, cluster.Settings) {
		class.Status.Variables = append(class.Status.Variables, clusterv1.ClusterClassStatusVariable{
			Name: d.Name, Definitions: []clusterv1.ClusterClassStatusVariableDefinition{{From: "capivara", Schema: d.Schema}},
		})
	}
	before := clusterWith(hook.Values{cluster.Request().Variables[0].Name: old})
	return len((&admission.Cluster{}).DefaultAndValidateVariables(t.Context(), clusterWith(cluster.Values), before, class)) == 0
}

func TestAdmissionAndTheHookApplyTheSameLimits(t *testing.T) {
	secrets := settings{"secretNames": "exact, team-*", "variables": "default,nodeSetup"}
	keys := settings{"kubeconfigMetadataKeys": "team, example.com/*"}
	argoCD := settings{"variables": "argoCD", "argoCDProjects": "exact, team-*", "kubeconfigMetadataKeys": "team"}
	anyArgoCD := settings{"variables": "argoCD"}
	oldValues := hook.Values{"kubeconfig": "{metadata: {labels: {}, annotations: {}}}"}
	for _, tc := range []struct {
		settings             settings
		name, value, refusal string
	}{
		{secrets, "trustedCAs", "[{name: a, pemFrom: {name: team-ca, key: ca.crt}}]", ""},
		{secrets, "trustedCAs", "[{name: a, pemFrom: {name: exactly, key: ca.crt}}]", "trustedCAs[0].pemFrom.name: names a Secret that"},
		{secrets, "registries", "{pullSecretName: other}", "registries.pullSecretName: names a Secret that"},
		{secrets, "registries", "{hosts: [{host: a, mirrors: [{url: 'https://m', caFrom: {name: other, key: a}}]}]}", "hosts[0].mirrors[0].caFrom.name"},
		{secrets, "registries", "{hosts: [{host: a, mirrors: [{url: 'https://m', credentialsSecretName: other}]}]}", "hosts[0].mirrors[0].credentialsSecretName"},
		{secrets, "users", "[{name: a, passwordHashFrom: {name: other, key: a}}]", "users[0].passwordHashFrom.name"},
		{secrets, "workloadSecrets", "[{secretName: other}]", "workloadSecrets[0].secretName"},
		{secrets, "openstack", "{cloudConfig: {credentials: {secretName: other}}}", "cloudConfig.credentials.secretName"},
		{settings{"secretNames": ""}, "registries", "{pullSecretName: any}", "names a Secret that"},
		{settings{"secretNames": "*"}, "registries", "{pullSecretName: any}", ""},

		{settings{}, "encryptionAtRest", "{configFrom: {name: prod-kubeconfig, key: value}}", "encryptionAtRest.configFrom: takes the key value or tls.key"},
		{secrets, "nodeSetup", "{files: [{path: /a, contentFrom: {name: team-ca, key: tls.key}}]}", "files[0].contentFrom: takes the key"},
		{secrets, "nodeSetup", "{files: [{path: /a, contentFrom: {name: exact, key: tls.key}}]}", ""},
		{secrets, "workloadSecrets", "[{secretName: team-tls, keys: [tls.key]}]", ""},

		{keys, "kubeconfig", "{metadata: {labels: {team: a, example.com/b: c}}, fromCluster: {labels: ['*', team]}}", ""},
		{keys, "kubeconfig", "{metadata: {annotations: {teams: a}}}", "kubeconfig.metadata.annotations[teams]: has a key that"},
		{keys, "kubeconfig", "{fromCluster: {labels: [env]}}", "kubeconfig.fromCluster.labels[env]: has a key that"},

		{argoCD, "argoCD", "{project: team-a, labels: {team: a}, fromCluster: {labels: ['*']}}", ""},
		{argoCD, "argoCD", "{enabled: true}", ""},
		{argoCD, "argoCD", "{project: exactly}", "argoCD.project: names a project that"},
		{argoCD, "argoCD", "{labels: {env: prod}}", "argoCD.labels[env]: has a key that"},
		{argoCD, "argoCD", "{annotations: {env: prod}}", "argoCD.annotations[env]: has a key that"},
		{argoCD, "argoCD", "{fromCluster: {labels: [env]}}", "argoCD.fromCluster.labels[env]: has a key that"},
		{settings{"variables": "argoCD", "argoCDProjects": ""}, "argoCD", "{project: any}", "names a project that"},
		{anyArgoCD, "argoCD", "{project: any, labels: {notargoproj.io/a: b, app.kubernetes.io/name: a}}", ""},
		{anyArgoCD, "argoCD", "{project: '*'}", "must be the name of an AppProject"},
		{anyArgoCD, "argoCD", "{labels: {argocd.argoproj.io/secret-type: repository}}", "must not belong to Argo CD"},
		{anyArgoCD, "argoCD", "{labels: {capivara.dev/cluster-namespace: other}}", "must not belong to Argo CD"},
		{anyArgoCD, "argoCD", "{labels: {app.kubernetes.io/instance: a}}", "which Argo CD reads"},
		{anyArgoCD, "argoCD", "{annotations: {Argocd.Argoproj.io/tracking-id: a}}", "must not belong to Argo CD"},
		{anyArgoCD, "argoCD", "{fromCluster: {labels: [app.kubernetes.io/part-of]}}", "must not name a key of Argo CD"},
		{anyArgoCD, "argoCD", "{fromCluster: {annotations: [argocd.argoproj.io/*]}}", "must not name a key of Argo CD"},

		{settings{"locked": "users"}, "users", "[]", "users: is locked"},
		{settings{"locked": "users"}, "users", "[{name: a}]", "users: is locked"},
		{settings{"locked": "kubeconfig"}, "kubeconfig", "{metadata: {}}", "kubeconfig: is locked"},
	} {
		t.Run(tc.name+" "+tc.value, func(t *testing.T) {
			cluster := hook.Cluster{Settings: tc.settings, Values: hook.Values{tc.name: tc.value}}
			// No rule can stand on a variable that is a list.
			if got := admitted(t, cluster, cmp.Or(oldValues[tc.name], "{}")); got != (tc.refusal == "" || tc.value[0] == '[') {
				t.Errorf("admitted: %v", got)
			}
			if isLimit := !strings.HasPrefix(tc.refusal, "must") && !strings.HasPrefix(tc.refusal, "which"); isLimit && !admitted(t, cluster, tc.value) {
				t.Error("a Cluster that was stored with the value can be neither paused nor deleted")
			}
			if tc.refusal == "" {
				cluster.Patch(t)
			} else {
				cluster.Refused(t, tc.refusal)
			}
		})
	}
}

func TestOverridesAndClassValuesObeySecretNames(t *testing.T) {
	const value = "{pullSecretName: other}"
	hook.Cluster{Settings: settings{"secretNames": "a"}, Pools: []hook.Template{{Name: "gpu", Overrides: hook.Values{"registries": value}}}}.
		Refused(t, "[MachineDeployment gpu] registries.pullSecretName")
	hook.Cluster{Settings: settings{"secretNames": "a", "values.registries": value}}.Refused(t, "values.registries.pullSecretName")
}

// A field that named a Secret without its tag would slip past secretNames.
func TestEveryFieldThatNamesASecretIsLimited(t *testing.T) {
	found := 0
	for _, d := range builtin.Catalogue() {
		var limited []string
		for _, path := range d.SecretNames {
			limited = append(limited, d.Name+path.Suffix())
		}
		walkSchema(d.Name, d.Schema(), func(path string, _ clusterv1.JSONSchemaProps) {
			if !strings.HasSuffix(path, "From.name") && !strings.HasSuffix(strings.ToLower(path), "secretname") {
				return
			}
			found++
			if !slices.Contains(limited, path) {
				t.Errorf("%s is not among %v", path, limited)
			}
		})
	}
	if found < 10 {
		t.Errorf("only %d fields name a Secret", found)
	}
}
