package cluster_test

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/variables/cluster"
)

func TestTwoEntriesWithOneTargetAreFound(t *testing.T) {
	for _, tc := range []struct{ openStack, secrets, want string }{
		{`null`, `[{secretName: a}, {secretName: a, target: {namespace: b}}, {secretName: a, format: Manifests}, {secretName: b, format: Manifests}]`, "[]"},
		{`{credentials: {secretName: a}}`, `[{secretName: cloud-config}]`, "[]"},
		{`null`, `[{secretName: a}, {secretName: b, target: {namespace: kube-system, name: a}}]`, "[1].target: Forbidden: entry 0 has the same target"},
		{`{cloudConfig: {}}`, `[{secretName: cloud-config}]`, "[0].target: Forbidden: the OpenStack cloudConfig has the same target"},
		{`null`, `[{secretName: a, format: Manifests}, {secretName: a, format: Manifests}]`, "[1].secretName: Forbidden: entry 0 already applies"},
	} {
		var value struct {
			OpenStack *cluster.OpenStack
			Secrets   cluster.WorkloadSecrets
		}
		if err := yaml.UnmarshalStrict(fmt.Appendf(nil, "{OpenStack: %s, Secrets: %s}", tc.openStack, tc.secrets), &value); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(cluster.ValidateTargets(value.OpenStack, value.Secrets)); !strings.Contains(got, tc.want) {
			t.Errorf("%s with %s gave %s, want %s", tc.secrets, tc.openStack, got, tc.want)
		}
	}
}
