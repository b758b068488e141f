package e2e

import (
	"strings"
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/stack"
	"capivara.dev/capivara/internal/testutil/testhook"
)

const emptyValuesPack = `
variables:
- {name: tags, schema: {type: object, additionalProperties: {type: string}}}
- {name: free, schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`

const policyVersion = "admissionregistration.k8s.io/v1"

// chartsEmptyValuesPolicy returns the policy and its binding, which the chart must have only where they are served and wanted.
func chartsEmptyValuesPolicy(t *testing.T) string {
	t.Helper()
	args := []string{"template", chartDir, "--set=image.repository=capivara", "--show-only=templates/empty-values.yaml"}
	_, err := helm(t, nil, "", args...)
	fixture.Must(t, wantError(err, "could not find template"))
	args = append(args, "--api-versions="+policyVersion+"/MutatingAdmissionPolicy")
	_, err = helm(t, nil, "emptyValuesPolicy: false", args...)
	fixture.Must(t, wantError(err, "could not find template"))
	policy, err := helm(t, nil, "", args...)
	fixture.Must(t, err)
	return policy
}

// This test has a management cluster of its own, because Kubernetes 1.34 needs a feature gate for the policy.
func TestServerSideApplyCanEmptyAValue(t *testing.T) {
	t.Parallel()
	m := &stack.Management{APIServer: fixture.NewAPIServer(t,
		"--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true")}
	fixture.Must(t, m.StartClusterAPI(t.Context()))
	fixture.Must(t, m.InstallOwnCRDs(t.Context()))
	m.Capivara = fixture.StartCapivara(t, m.APIServer)
	_, err := m.Register(t.Context(), stack.ExtensionName, m.Capivara.HookURL(), nil)
	fixture.Must(t, err)
	ns := fixture.NewNamespaceIn(t, m)
	ns.CreateClass(fixture.Class{Variables: "ntp,kubelet,node", Settings: map[string]string{"pack": emptyValuesPack}})

	apply := func(c fixture.Cluster, args ...string) error {
		_, err := ns.Kubectl(c.YAML(), append([]string{"apply", "--server-side", "-f", "-"}, args...)...)
		return err
	}
	wantStored := func(c fixture.Cluster) {
		t.Helper()
		stored := &clusterv1.Cluster{}
		ns.Get("test", stored)
		fixture.Must(t, sameAs(testhook.JSON(c.Object().Spec.Topology), testhook.JSON(stored.Spec.Topology)))
	}
	everywhere := func(variables, overrides fixture.Variables) fixture.Cluster {
		return fixture.Cluster{
			Variables: variables, ControlPlaneOverrides: overrides,
			MachineDeployments: map[string]fixture.Variables{"a": nil, "b": overrides}, MachinePools: map[string]fixture.Variables{"c": overrides},
		}
	}
	full := everywhere(
		fixture.Variables{"ntp": "{servers: [a]}", "kubelet": "{maxPods: 9, kubeReserved: {cpu: '1'}}", "tags": "{a: b}", "free": "{a/b: {b: {c: {d: {e: 1}}}}, own: null}"},
		fixture.Variables{"kubelet": "{maxPods: 8}", "node": "{labels: {a: b}}"})
	emptied := everywhere(
		fixture.Variables{"ntp": "{}", "kubelet": "{maxPods: 9, kubeReserved: {}}", "tags": "{}", "free": "{a/b: {b: {c: {d: {}}}}, own: null}"},
		fixture.Variables{"kubelet": "{}", "node": "{labels: {}}"})
	fixture.Must(t, apply(full))
	fixture.Must(t, wantError(apply(emptied), `must be of type object: "null"`))

	// Without the policy, one edit of another kind gets past that.
	_, err = ns.Kubectl("", "patch", "cluster", "test", "--type=merge", "--patch", testhook.JSON(emptied.Object()))
	fixture.Must(t, err)
	fixture.Must(t, apply(emptied))
	wantStored(emptied)

	_, err = ns.Kubectl(strings.ReplaceAll(chartsEmptyValuesPolicy(t), policyVersion, policyVersion+"beta1"), "create", "-f", "-")
	fixture.Must(t, err)
	fixture.Must(t, apply(full, "--force-conflicts"))
	fixture.Eventually(t, "the policy is in effect", func() error { return apply(emptied) })
	wantStored(emptied)
}
