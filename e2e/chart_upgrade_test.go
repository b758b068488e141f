package e2e

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"capivara.dev/capivara/internal/testutil/fixture"
	"capivara.dev/capivara/internal/testutil/programs"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

// upgradeFromTheRelease runs no Job and no replica, because it is about the objects that Helm itself creates and keeps.
func (c chartCluster) upgradeFromTheRelease(t *testing.T) {
	dir := t.TempDir()
	if err := programs.ExtractRelease(dir); err != nil {
		testprogram.Missing(t, err.Error())
	}
	run := func(line string) {
		t.Helper()
		_, err := helm(t, c.APIServer, "", strings.Fields(line+" --no-hooks")...)
		fixture.Must(t, err)
	}
	wantAdmissionPolicies := func(names string) {
		t.Helper()
		fixture.Must(t, errors.Join(sameAs(names, c.kubectl(t, "get validatingadmissionpolicies -o jsonpath={.items[*].metadata.name}")),
			sameAs(names, c.kubectl(t, "get validatingadmissionpolicybindings -o jsonpath={.items[*].spec.policyName}"))))
	}
	const crds = "crd/rolloutpolicies.capivara.dev crd/settingsrevisions.capivara.dev crd/variablepacks.capivara.dev"
	const listCRDs = "get " + crds + " -o jsonpath={.items[*].metadata.uid}{.items[*].metadata.deletionTimestamp}"
	const inPlatform = "platform-capivara-rollout-annotations"

	run("install old " + filepath.Join(dir, "charts", "capivara") + " -n platform --set=image.repository=capivara")
	run("upgrade old " + chartDir + " -n platform --reuse-values")
	wantAdmissionPolicies(inPlatform)
	created := c.kubectl(t, listCRDs)

	run("rollback old 1 -n platform")
	wantAdmissionPolicies("")
	run("upgrade old " + chartDir + " -n platform")

	// A second installation adds nothing if it is hooks-only. Otherwise it has an admission policy of its own.
	second := "upgrade --install second " + chartDir + " -n second --set=image.repository=capivara"
	run(second + " --set=hooksOnly=true")
	wantAdmissionPolicies(inPlatform)
	run(second + " --take-ownership")
	wantAdmissionPolicies(inPlatform + " second-capivara-rollout-annotations")
	run("uninstall second -n second")
	wantAdmissionPolicies(inPlatform)

	run("uninstall old -n platform")
	wantAdmissionPolicies("")
	fixture.Must(t, sameAs(created, c.kubectl(t, listCRDs)))
	c.kubectl(t, "delete "+crds)
}
