package e2e

import (
	"strings"
	"testing"

	"capivara.dev/capivara/e2e/demo/tour"
	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/provider"
)

// These run in turn, because each applies the example's CRD and pack, which belong to no namespace.
func TestExamples(t *testing.T) {
	t.Parallel()
	t.Run("the demo shows what it promises", testDemo)
	t.Run("the guide and the README show what their commands print", testCommandsInTheDocs)
}

func testDemo(t *testing.T) {
	ns := fixture.NewFleet(t)
	var out strings.Builder
	if err := tour.Take(t.Context(), &out, ns.Management, fixture.Workload(t), ns.Provider, ns.Name); err != nil {
		t.Fatalf("%v, after:\n%s", err, &out)
	}

	rest := out.String()
	for _, want := range []string{
		"== 1.", "{name: diskGiB, sets: [machines.disk.sizeGiB]}", "maximum: 2000\nminimum: 20\n",
		"== 2.", "should be greater than or equal to 20",
		"== 3.", "size: medium", "sizeGiB: 100\n  type: ssd", "size: large",
		"== 4.", " ntp ",
		"== 5.", `"server" field(s) are not specified`,
		"== 6.", "- localhost\n    - api.example.com", "- time.example.com", "name: ops",
		"== 7.", "env: dev", "team: payments", "reflection-allowed-namespaces: flux-system",
		"== 8.", "\nnot-a-real-token\n", "\nrotated\n",
		"== 9.", "/canary failed: the control plane missed the deadline of 20s", "Failed\nprod-1   1          Waiting\nprod-2   1          Waiting",
		"== 10.", "UpToDate\nprod-1   1          UpToDate\nprod-2   1          UpToDate",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing, or out of place, in:\n%s", want, &out)
		}
	}
	ns.WantMachinesWith(provider.NeverBoots, []*provider.Cluster{ns.Provider.Cluster("prod-1"), ns.Provider.Cluster("prod-2")})
}
