package kinds

import (
	"testing"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestWebhooksLogNothing(t *testing.T) {
	logger := funcr.New(func(_, line string) { t.Errorf("a webhook logged %s", line) }, funcr.Options{Verbosity: 10})
	deployment := &unstructured.Unstructured{}
	deployment.SetGroupVersionKind(MachineDeployment.WithVersion(HubVersion))
	stored, err := Definitions{}.Store(logr.NewContext(t.Context(), logger), deployment)
	if err != nil {
		t.Fatal(err)
	}
	// This is the default that the webhook would log.
	if replicas, _, _ := unstructured.NestedInt64(stored.Object, "spec", "replicas"); replicas != 1 {
		t.Errorf("the replicas are %d", replicas)
	}
}
