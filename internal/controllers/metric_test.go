package controllers

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

func TestClustersAreCountedOnlyWhileLeading(t *testing.T) {
	w := newWorld(t, `[{secretName: missing}]`)
	w.run(noLimit)
	const leading = `# HELP capivara_clusters Number of Clusters by the status of Capivara's conditions. Only the leader reports it.
# TYPE capivara_clusters gauge
capivara_clusters{condition="KubeconfigMetadataApplied",status="False"} 0
capivara_clusters{condition="KubeconfigMetadataApplied",status="True"} 0
capivara_clusters{condition="KubeconfigMetadataApplied",status="Unknown"} 0
capivara_clusters{condition="WorkloadSecretsDelivered",status="False"} 1
capivara_clusters{condition="WorkloadSecretsDelivered",status="True"} 0
capivara_clusters{condition="WorkloadSecretsDelivered",status="Unknown"} 0
`
	synctest.Test(t, func(t *testing.T) {
		// One process may win the lease twice.
		for range 2 {
			lease, lose := context.WithCancel(t.Context())
			stopped := make(chan error, 1)
			go func() { stopped <- conditionMetric{clusters: w}.Start(lease) }()
			synctest.Wait()
			must(t, testutil.GatherAndCompare(metrics.Registry, strings.NewReader(leading), "capivara_clusters"))
			lose()
			must(t, <-stopped)
			if count, err := testutil.GatherAndCount(metrics.Registry, "capivara_clusters"); count != 0 || err != nil {
				t.Fatalf("without the lease there are %d samples, %v", count, err)
			}
		}
	})
}
