package cli_test

import (
	"strings"
	"testing"
)

func TestAClassThatDropsADefaultedVariableBlocksItsClusters(t *testing.T) {
	const (
		size   = "  - name: size\n    required"
		legacy = "  - {name: legacy, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}\n"
		patch  = `kubectl patch clusters.cluster.x-k8s.io prod -n default --type=json -p '[` +
			`{"op":"test","path":"/spec/topology/variables/2/name","value":"legacy"},{"op":"remove","path":"/spec/topology/variables/2"}]'`
	)
	before := wholeFleet(t).with(size, legacy+size)
	for name, changes := range map[string]text{
		"the class alone":        fixture(t, "class"),
		"with the same Cluster":  wholeFleet(t),
		"with an edited Cluster": wholeFleet(t).with("replicas: 2", "replicas: 3"),
	} {
		result := mustPlan(t, before, changes)
		if got := verdicts(result.Clusters[0]); got != "Cluster blocked" || !strings.Contains(reasons(result), patch) {
			t.Errorf("%s: got %s\n%s", name, got, reasons(result))
		}
	}

	// A value that the manifest had is removed by applying the manifest.
	result := mustPlan(t, before.with(moreVariables, variable("legacy", "a")), wholeFleet(t))
	if got := verdicts(result.Clusters[0]); got != "Cluster in-place" {
		t.Errorf("got %s\n%s", got, reasons(result))
	}
}
