package desired_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/controllers/desired"
	"capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

type keys = map[string]string

// resolve returns a Cluster's values as the controllers get them from its class's status.
func resolve(t *testing.T, settings keys, values testhook.Values) (variables.ClusterValues, *clusterv1.Cluster) {
	t.Helper()
	parsed, err := variables.ParseSettings(settings)
	if err != nil {
		t.Fatal(err)
	}
	class := &clusterv1.ClusterClass{}
	cluster := &clusterv1.Cluster{}
	for _, d := range parsed.Definitions() {
		class.Status.Variables = append(class.Status.Variables, clusterv1.ClusterClassStatusVariable{
			Name: d.Name, Definitions: []clusterv1.ClusterClassStatusVariableDefinition{{From: "capivara", Schema: d.Schema}},
		})
	}
	cluster.Labels = keys{"env": "prod", "stage": "1", "private": "x"}
	for _, v := range (testhook.Cluster{Values: values}).Request().Variables {
		cluster.Spec.Topology.Variables = append(cluster.Spec.Topology.Variables, clusterv1.ClusterVariable{Name: v.Name, Value: v.Value})
	}
	return variables.ResolveCluster(class, cluster), cluster
}

func TestEnforcedLabelsHoldWhileTheClustersValueIsInvalid(t *testing.T) {
	settings := keys{"variables": "default,argoCD", "kubeconfigMetadataKeys": "own,audit", "argoCDProjects": "team", "locked": "tier", "pack": `
variables: [{name: tier, schema: {type: string}, default: gold}]
values:
- {name: weak, set: {kubeconfig: {metadata: {labels: {weak: a}}}, argoCD: {labels: {weak: a}}}}
- name: platform
  enforce: true
  set:
    kubeconfig: {metadata: {labels: {audit: "on"}}, fromCluster: {labels: [env]}}
    argoCD: {project: platform, labels: {audit: "on"}, fromCluster: {labels: [env]}}
  compute: {kubeconfig.metadata.labels.tier: vars.tier, argoCD.labels.tier: vars.tier}`}
	current := desired.Metadata{Labels: keys{"own": "kept", "audit": "old", "weak": "a", "forbidden": "x"}}
	want := desired.Metadata{Labels: keys{"own": "kept", "audit": "on", "weak": "a", "env": "prod", "tier": "gold"}}
	for name, own := range map[string]testhook.Values{
		"a contradiction":  {"kubeconfig": "{metadata: {labels: {audit: 'off'}}}", "argoCD": "{project: team}"},
		"a refused key":    {"kubeconfig": "{metadata: {labels: {forbidden: x}}}", "argoCD": "{labels: {forbidden: x}}"},
		"an unknown field": {"kubeconfig": "{metdata: {}}", "argoCD": "{lables: {}}"},
		"another type":     {"kubeconfig": "[a]", "argoCD": "a"},
		"a locked input":   {"tier": "tin"},
	} {
		t.Run(name, func(t *testing.T) {
			values, cluster := resolve(t, settings, own)
			if values.Kubeconfig.Err == nil || values.ArgoCD.Err == nil {
				t.Errorf("want two errors, got %v and %v", values.Kubeconfig.Err, values.ArgoCD.Err)
			}
			if diff := cmp.Diff(want, desired.KubeconfigMetadata(values, cluster, current), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("kubeconfig (-want +got):\n%s", diff)
			}
			got := desired.ArgoCD(values, cluster, &desired.Registration{Project: "team", Metadata: current})
			if diff := cmp.Diff(&desired.Registration{Project: "platform", Metadata: want}, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("argoCD (-want +got):\n%s", diff)
			}
		})
	}
}

func TestOnlyWhatIsEnforcedRegistersOrUnregistersAnInvalidCluster(t *testing.T) {
	for _, tc := range []struct {
		entry, own    string
		before, after bool
	}{
		{"set: {argoCD: {project: a}}", "{lables: {}}", false, false},
		{"set: {argoCD: {project: a}}", "{lables: {}, enabled: false}", true, true},
		{"enforce: true, set: {argoCD: {project: a}}", "{project: b}", false, true},
		{"enforce: true, set: {argoCD: {project: a}}", "{enabled: false}", false, true},
		{"enforce: true, set: {argoCD: {enabled: true}}", "{enabled: false}", false, true},
		{"enforce: true, set: {argoCD: {enabled: false}}", "{enabled: true}", true, false},
	} {
		values, cluster := resolve(t, keys{"variables": "argoCD", "pack": "{values: [{name: a, " + tc.entry + "}]}"}, testhook.Values{"argoCD": tc.own})
		var current *desired.Registration
		if tc.before {
			current = &desired.Registration{}
		}
		if got := desired.ArgoCD(values, cluster, current); values.ArgoCD.Err == nil || (got != nil) != tc.after {
			t.Errorf("%+v: got %+v and the error %v", tc, got, values.ArgoCD.Err)
		}
	}
}

func TestTheLimitOnKeysAppliesToWildcardsAndNotToTheClass(t *testing.T) {
	values, cluster := resolve(t, keys{
		"kubeconfigMetadataKeys": "stage",
		"pack":                   "{values: [{name: a, set: {kubeconfig: {metadata: {labels: {fixed: a}}, fromCluster: {labels: [env]}}}}]}",
	}, testhook.Values{"kubeconfig": "{fromCluster: {labels: ['*']}}"})
	got := desired.KubeconfigMetadata(values, cluster, desired.Metadata{})
	if diff := cmp.Diff(keys{"fixed": "a", "env": "prod", "stage": "1"}, got.Labels); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
