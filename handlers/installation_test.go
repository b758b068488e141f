package handlers_test

import (
	"maps"
	"strings"
	"testing"

	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/handlers"
	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

func TestAValueThatNoControllerWouldActOnIsRefused(t *testing.T) {
	const labels, secrets = "{metadata: {labels: {a: b}}}", "[{secretName: a}]"
	hooksOnly, noArgoCD := variables.Installation{WithoutControllers: true}, variables.Installation{WithoutArgoCD: true}
	for name, tc := range map[string]struct {
		installation   variables.Installation
		classNamespace string
		settings       map[string]string
		values         hook.Values
		want           string
	}{
		"kubeconfig":      {installation: hooksOnly, values: hook.Values{"kubeconfig": labels}, want: "kubeconfig: would have no effect, because Capivara runs without its controllers"},
		"workloadSecrets": {installation: hooksOnly, values: hook.Values{"workloadSecrets": secrets}, want: "workloadSecrets: would have no effect"},
		"argoCD":          {installation: hooksOnly, values: hook.Values{"argoCD": "{project: a}"}, want: "argoCD: would have no effect"},
		"cloudConfig":     {installation: hooksOnly, values: hook.Values{"openstack": "{cloudConfig: {credentials: {secretName: a}}}"}, want: "openstack.cloudConfig: would have no effect"},
		"a setting":       {installation: hooksOnly, settings: map[string]string{"values.kubeconfig": labels}, want: "values.kubeconfig: would have no effect"},
		"a pack": {
			installation: hooksOnly, settings: map[string]string{"pack": "{values: [{name: all, enforce: true, set: {workloadSecrets: " + secrets + "}}]}"},
			want: "workloadSecrets (from entry all of the setting pack): would have no effect",
		},
		"an entry for other Clusters": {
			installation: hooksOnly, settings: map[string]string{"pack": "{values: [{name: a, clusterSelector: {matchLabels: {a: b}}, set: {kubeconfig: " + labels + "}}]}"},
		},
		"values that ask for nothing": {
			installation: hooksOnly, settings: map[string]string{"values.kubeconfig": labels},
			values: hook.Values{"kubeconfig": "{}", "workloadSecrets": "[]", "argoCD": "{enabled: false, project: a}", "openstack": "{}"},
		},
		"credentials for the provider": {installation: hooksOnly, values: hook.Values{"openstack": "{credentials: {secretName: a}}"}},

		"no namespace for Argo CD":   {installation: noArgoCD, values: hook.Values{"argoCD": "{enabled: true}"}, want: "without --argocd-namespace"},
		"the others without Argo CD": {installation: noArgoCD, values: hook.Values{"kubeconfig": labels, "workloadSecrets": secrets}},

		"the watched namespace": {installation: variables.Installation{Namespace: "team"}, classNamespace: "team", values: hook.Values{"kubeconfig": labels}},
		"another namespace": {
			installation: variables.Installation{Namespace: "other"}, classNamespace: "other", values: hook.Values{"kubeconfig": labels}, want: "in the namespace other",
		},
		"a class in another namespace": {
			installation: variables.Installation{Namespace: "team"}, classNamespace: "other", values: hook.Values{"kubeconfig": labels}, want: "in the namespace team",
		},
	} {
		t.Run(name, func(t *testing.T) {
			request := hook.Cluster{Values: tc.values, Infrastructure: hook.Template{Kind: "OpenStackClusterTemplate"}}.Request()
			request.Settings = map[string]string{"variables": "default,argoCD"}
			maps.Copy(request.Settings, tc.settings)
			for i := range request.Variables {
				if v := &request.Variables[i]; v.Name == runtimehooksv1.BuiltinsName {
					v.Value.Raw = []byte(`{"cluster": {"namespace": "team", "topology": {"classRef": {"namespace": "` + tc.classNamespace + `"}}}}`)
				}
			}
			var response runtimehooksv1.GeneratePatchesResponse
			handlers.Hooks{Installation: tc.installation}.GeneratePatches(t.Context(), request, &response)
			if (response.Message == "") != (tc.want == "") || !strings.Contains(response.Message, tc.want) {
				t.Errorf("got %q, want %q", response.Message, tc.want)
			}
		})
	}
}
