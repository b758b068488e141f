package variables_test

import (
	"encoding/json"
	"strings"
	"testing"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
	"capivara.dev/capivara/variables/internal/schema"
)

// admitted says whether the advertised schema accepts the Cluster's one value.
func admitted(t *testing.T, cluster hook.Cluster) bool {
	t.Helper()
	variable := cluster.Request().Variables[0]
	for _, definition := range definitions(t, cluster.Settings) {
		if definition.Name != variable.Name {
			continue
		}
		validator, err := schema.NewValidator(definition.Schema.OpenAPIV3Schema)
		if err != nil {
			t.Fatal(err)
		}
		var plain any
		if err := utiljson.Unmarshal(variable.Value.Raw, &plain); err != nil {
			t.Fatal(err)
		}
		return len(validator.Validate(t.Context(), plain)) == 0
	}
	t.Fatalf("%s is not offered", variable.Name)
	return false
}

func TestAdmissionAndTheHookApplyTheSameLimits(t *testing.T) {
	secrets := settings{"secretNames": "exact, team-*", "variables": "default,nodeSetup"}
	keys := settings{"kubeconfigMetadataKeys": "team, example.com/*"}
	argoCD := settings{"variables": "argoCD", "argoCDProjects": "exact, team-*", "kubeconfigMetadataKeys": "team"}
	anyArgoCD := settings{"variables": "argoCD"}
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
		{settings{"locked": "kubeconfig"}, "kubeconfig", "{}", "kubeconfig: is locked"},
	} {
		t.Run(tc.name+" "+tc.value, func(t *testing.T) {
			cluster := hook.Cluster{Settings: tc.settings, Values: hook.Values{tc.name: tc.value}}
			if got := admitted(t, cluster); got != (tc.refusal == "") {
				t.Errorf("admitted: %v", got)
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
	all := ""
	for _, v := range variables.Catalogue() {
		all += v.Name + ","
	}
	found := 0
	for _, definition := range definitions(t, settings{"variables": all, "secretNames": "marker"}) {
		walkSchema(definition.Name, definition.Schema.OpenAPIV3Schema, func(path string, s clusterv1.JSONSchemaProps) {
			if !strings.HasSuffix(path, "From.name") && !strings.HasSuffix(strings.ToLower(path), "secretname") {
				return
			}
			found++
			if rules, _ := json.Marshal(s.XValidations); !strings.Contains(string(rules), "marker") {
				t.Errorf("%s is not limited", path)
			}
		})
	}
	if found < 10 {
		t.Errorf("only %d fields name a Secret", found)
	}
}
