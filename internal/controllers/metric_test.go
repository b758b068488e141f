package controllers

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/prometheus/client_golang/prometheus/testutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"capivara.dev/capivara/internal/controllers/percluster"
)

func TestClustersAreCountedOnlyWhileLeading(t *testing.T) {
	scheme := runtime.NewScheme()
	must(t, AddToScheme(scheme))
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "prod"}}
	cluster.Status.Conditions = []metav1.Condition{{Type: "WorkloadSecretsDelivered", Status: metav1.ConditionFalse}}
	clusters := fake.NewClientBuilder().WithScheme(scheme).WithObjects(cluster).Build()
	const leading = `# HELP capivara_clusters Number of Clusters by the status of Capivara's conditions. Only the leader reports it.
# TYPE capivara_clusters gauge
capivara_clusters{condition="ArgoCDRegistered",status="False"} 0
capivara_clusters{condition="ArgoCDRegistered",status="True"} 0
capivara_clusters{condition="ArgoCDRegistered",status="Unknown"} 0
capivara_clusters{condition="CapivaraUpToDate",status="False"} 0
capivara_clusters{condition="CapivaraUpToDate",status="True"} 0
capivara_clusters{condition="CapivaraUpToDate",status="Unknown"} 0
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
			go func() { stopped <- percluster.WhileLeading(conditionMetric{clusters: clusters}).Start(lease) }()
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
