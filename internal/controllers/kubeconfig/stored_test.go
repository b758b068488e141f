package kubeconfig

import (
	"fmt"
	"testing"

	"capivara.dev/capivara/internal/controllers/percluster"
)

// These names are in users' clusters and alert rules. Change one only together with a migration.
func TestTheConditionAndTheFieldManagerKeepTheirNames(t *testing.T) {
	if Condition != "KubeconfigMetadataApplied" || percluster.FieldManager != "capivara" {
		t.Errorf("the condition is %s and the field manager is %s", Condition, percluster.FieldManager)
	}
	for want, r := range map[string]percluster.Reason{
		"Applied=True": reasonApplied, "OpenToAllNamespaces=True": reasonOpenToAllNamespaces, "WaitingForSecret=False": reasonWaitingForSecret,
	} {
		if got := fmt.Sprintf("%s=%s", r.Name, r.Status); got != want {
			t.Errorf("%s became %s", want, got)
		}
	}
}
