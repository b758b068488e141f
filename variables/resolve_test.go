package variables_test

import (
	"fmt"
	"strings"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

// discovered returns a class whose status is what Cluster API makes of our answer.
func discovered(t *testing.T, given settings) *clusterv1.ClusterClass {
	t.Helper()
	class := &clusterv1.ClusterClass{}
	for _, d := range definitions(t, given) {
		class.Status.Variables = append(class.Status.Variables, clusterv1.ClusterClassStatusVariable{
			Name: d.Name, Definitions: []clusterv1.ClusterClassStatusVariableDefinition{{From: "capivara", Schema: d.Schema}},
		})
	}
	return class
}

func clusterWith(values hook.Values) *clusterv1.Cluster {
	cluster := &clusterv1.Cluster{}
	for _, v := range (hook.Cluster{Values: values}).Request().Variables {
		if v.Name != "builtin" {
			cluster.Spec.Topology.Variables = append(cluster.Spec.Topology.Variables, clusterv1.ClusterVariable{Name: v.Name, Value: v.Value})
		}
	}
	return cluster
}

func TestControllersResolveWhatTheHookWould(t *testing.T) {
	const fleet, own = "{metadata: {labels: {team: fleet}}}", "{metadata: {labels: {team: own}}}"
	for _, tc := range []struct {
		name      string
		settings  settings
		values    hook.Values
		team, err string
	}{
		{name: "unset"},
		{name: "own value under a prefix", settings: settings{"variablePrefix": "acme", "values.kubeconfig": fleet}, values: hook.Values{"acmeKubeconfig": own}, team: "own"},
		{name: "the class's variable of our name", settings: settings{"variablePrefix": "acme"}, values: hook.Values{"kubeconfig": own}},
		{name: "class value", settings: settings{"values.kubeconfig": fleet, "kubeconfigMetadataKeys": "other"}, team: "fleet"},
		{name: "opted out", settings: settings{"values.kubeconfig": fleet}, values: hook.Values{"kubeconfig": "{}"}},
		{name: "not offered", settings: settings{"variables": "ntp", "values.kubeconfig": fleet}, values: hook.Values{"kubeconfig": own}},
		{name: "locked", settings: settings{"locked": "kubeconfig"}, values: hook.Values{"kubeconfig": own}, err: "is locked"},
		{name: "admitted unchecked", values: hook.Values{"kubeconfig": "{metdata: {}}"}, err: `did you mean "metadata"`},
		{name: "a wildcard for no allowed key", settings: settings{"kubeconfigMetadataKeys": "env,b/*"}, values: hook.Values{"kubeconfig": "{fromCluster: {labels: [a/*]}}"}, err: "labels[a/*]: has a key"},
		{name: "wildcards for allowed keys", settings: settings{"kubeconfigMetadataKeys": "env,b/*"}, values: hook.Values{"kubeconfig": "{fromCluster: {labels: [e*, b*, b/c*, '*']}}"}},
		{name: "key not allowed", settings: settings{"kubeconfigMetadataKeys": ""}, values: hook.Values{"kubeconfig": own}, err: "kubeconfigMetadataKeys"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			values := variables.ResolveCluster(discovered(t, tc.settings), clusterWith(tc.values))
			team := ""
			if kubeconfig := values.Kubeconfig.Value; kubeconfig != nil {
				team = string(kubeconfig.Metadata.Labels["team"])
			}
			if err := values.Kubeconfig.Err; team != tc.team || (err == nil) != (tc.err == "") || !strings.Contains(fmt.Sprint(err), tc.err) {
				t.Errorf("got the team %q and the error %v; want %q and %q", team, err, tc.team, tc.err)
			}
		})
	}
}

func TestControllersLearnTheClassLimits(t *testing.T) {
	values := variables.ResolveCluster(discovered(t, settings{"secretNames": "team-*", "kubeconfigMetadataKeys": "env"}), clusterWith(nil))
	if values.CheckSecretName("team-a") != nil || values.CheckSecretName("other") == nil || !values.AllowsKubeconfigKey("env") || values.AllowsKubeconfigKey("team") {
		t.Errorf("the limits were lost: %+v", values)
	}
}

func TestOnlyAnOptionThatRepeatsMayHaveSeveralValues(t *testing.T) {
	for options, refused := range map[string]bool{
		"repeatedOptions: {Networking: {internal-network-name: [a, b]}, Newer: {a: [a, b]}}": false,
		"repeatedOptions: {Route: {router-id: [a]}}, sections: {Route: {router-id: a}}":      false,
		"repeatedOptions: {Route: {router-id: [a]}}, sections: {Route: {router-id: b}}":      true,
		"repeatedOptions: {Networking: {address-sort-order: [a, b]}}":                        true,
		`repeatedOptions: {'LoadBalancerClass "a"': {subnet-id: [a, b]}}`:                    true,
	} {
		own := hook.Values{"openstack": "{cloudConfig: {credentials: {secretName: a}, " + options + "}}"}
		err := variables.ResolveCluster(discovered(t, nil), clusterWith(own)).OpenStack.Err
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "only the last would count") {
			t.Errorf("%s: got %v", options, err)
		}
	}
}

func TestFleetOpenStackCredentialsAreNotDeliveredToOtherProviders(t *testing.T) {
	class := discovered(t, settings{"values.openstack": "{credentials: {secretName: a}, cloudConfig: {}}"})
	for kind, want := range map[string]bool{"OpenStackClusterTemplate": true, "AWSClusterTemplate": false} {
		class.Spec.Infrastructure.TemplateRef = clusterv1.ClusterClassTemplateReference{APIVersion: "infrastructure.cluster.x-k8s.io/v1beta1", Kind: kind}
		if got := variables.ResolveCluster(class, clusterWith(nil)).OpenStack.Value != nil; got != want {
			t.Errorf("%s resolves the value: %v", kind, got)
		}
	}
}
