package e2e

import (
	"strings"
	"testing"

	"capivara.dev/capivara/e2e/demo/tour"
	"capivara.dev/capivara/internal/testutil/fixture"
)

func TestDemoShowsWhatItPromises(t *testing.T) {
	t.Parallel()
	ns := fixture.NewNamespace(t)
	var out strings.Builder
	if err := tour.Take(t.Context(), &out, ns.Management, fixture.Workload(t), ns.Name); err != nil {
		t.Fatalf("%v, after:\n%s", err, &out)
	}

	rest := out.String()
	for _, want := range []string{
		"== 1.", " ntp ",
		"== 2.", `"server" field(s) are not specified`,
		"== 3.", "- localhost\n    - api.example.com", "- time.example.com", "name: ops",
		"== 4.", "env: dev", "team: payments", "reflection-allowed-namespaces: flux-system",
		"== 5.", "\nnot-a-real-token\n", "\nrotated\n",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing, or out of place, in:\n%s", want, &out)
		}
	}
}
